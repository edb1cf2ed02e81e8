package script_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kbot-replay/kbot-replay/cob"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
	"github.com/kbot-replay/kbot-replay/replay/scenario"
	"github.com/kbot-replay/kbot-replay/replay/script"
	"github.com/kbot-replay/kbot-replay/sim"
	"github.com/kbot-replay/kbot-replay/sim/gamedata"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

var allTicks = replay.Span{Last: math.MaxUint32}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func open(t *testing.T, data []byte) *replay.Reader {
	path := filepath.Join(t.TempDir(), "a.rep")
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	r := must(replay.Open(path))
	t.Cleanup(func() { r.Close() })
	return r
}

// showcase records a match in which units are built and killed.
func showcase(t *testing.T) []byte {
	var file bytes.Buffer
	must(must(scenario.Scene("showcase", scenario.Options{})).Record(t.Context(), &file, scenario.RecordOptions{}))
	return file.Bytes()
}

func entriesOf(t *testing.T, r *replay.Reader, o script.TraceOptions) (entries []script.Entry, ending script.Ending) {
	ending = must(must(script.NewTrace(t.Context(), r, o)).Run(t.Context(), func(e script.Entry) error {
		entries = append(entries, e)
		return nil
	}))
	return entries, ending
}

// Count traces every unit, and fails on a tick whose hash is not the recorded one.
func TestTracingChangesNoHash(t *testing.T) {
	paths := slices.Concat(must(filepath.Glob("../../testdata/golden/*.rep")),
		must(filepath.Glob("../../testdata/released/*/showcase.rep")))
	if len(paths) < 10 {
		t.Fatalf("found only %q", paths)
	}
	for _, path := range paths {
		if testing.Short() && !strings.Contains(path, "showcase") && !strings.Contains(path, "spring") {
			continue
		}
		counter, err := script.Count(t.Context(), open(t, must(os.ReadFile(path))))
		if err != nil {
			t.Fatalf("%s: %v", path, err)
		}
		var coverage script.Coverage
		coverage.Add(counter)
		if !slices.ContainsFunc(coverage.Files(), func(f *script.File) bool { return f.Run() > 0 }) {
			t.Errorf("%s: nothing has run", path)
		}
	}
}

func TestEveryDrawIsTold(t *testing.T) {
	r := open(t, showcase(t))
	draws := 0
	e := must(kbot.OpenTraced(r.Header(), func(*kbot.Scripts) cob.Tracer {
		return func(e *cob.Event) {
			if e.Kind == cob.Draws {
				draws++
			}
		}
	}))
	p := replay.NewPlayhead(r.Stretches()[0], e)
	if err := p.AdvanceTo(t.Context(), r.Last()); err != nil {
		t.Fatal(err)
	}
	want := must(e.State().Get(state.Path{Table: "world", Field: "scriptRngDraws"}))
	if want == 0 || int64(draws) != want {
		t.Errorf("told of %d draws, and the stream has given %d", draws, want)
	}
}

// lifeOf finds by a plain run the last unit that has both appeared and died in a match.
func lifeOf(t *testing.T, r *replay.Reader) (unit uint32, life replay.Span) {
	e := must(kbot.Open(r.Header()))
	born := map[uint32]uint32{}
	for p := replay.NewPlayhead(r.Stretches()[0], e); p.Tick() < r.Last(); {
		if err := p.Step(t.Context()); err != nil {
			t.Fatal(err)
		}
		for _, event := range e.World().Events() {
			if event.Kind == sim.Created {
				born[event.Unit] = p.Tick()
			} else if event.Kind == sim.Died && born[event.Unit] > 1 {
				unit, life = event.Unit, replay.Span{First: born[event.Unit], Last: p.Tick()}
			}
		}
	}
	if unit == 0 {
		t.Fatal("no unit both appears and dies")
	}
	return unit, life
}

func TestATraceKeepsToTheLifeOfItsUnit(t *testing.T) {
	r := open(t, showcase(t))
	unit, life := lifeOf(t, r)
	entries, ending := entriesOf(t, r, script.TraceOptions{Unit: unit, Ticks: allTicks})
	if first := entries[0]; first.Tick != life.First || first.Text != "Create() is started by the game" {
		t.Errorf("a life of %v starts with %+v", life, first)
	}
	if ending.To != life.Last || ending.Fate == "" {
		t.Errorf("a life of %v ends with %+v", life, ending)
	}
	after := replay.Span{First: life.Last + 1, Last: r.Last()}
	for want, ticks := range map[string]replay.Span{
		fmt.Sprint("does not appear until tick ", life.First):                    {Last: life.First - 1},
		fmt.Sprintf("lives only from tick %d to tick %d", life.First, life.Last): after,
	} {
		_, err := script.NewTrace(t.Context(), r, script.TraceOptions{Unit: unit, Ticks: ticks})
		if err == nil || !strings.HasSuffix(err.Error(), want) {
			t.Errorf("%v: got %v, want an error that ends with %q", ticks, err, want)
		}
	}
}

// A unit that is killed after a tick's death phase runs Killed in the next tick.
func TestEveryDeathIsTraced(t *testing.T) {
	var file bytes.Buffer
	layers := []fs.FS{os.DirFS("../../sim/gamedata/builtin"), os.DirFS("../../sim/gamedata/builtin-spring")}
	melee := must(scenario.Scene("melee", scenario.Options{Layers: layers, Game: must(gamedata.Load(layers...))}))
	melee.Ticks = 30
	must(melee.Record(t.Context(), &file, scenario.RecordOptions{}))
	r := open(t, file.Bytes())
	e, deaths := must(kbot.Open(r.Header())), 0
	for p := replay.NewPlayhead(r.Stretches()[0], e); p.Tick() < r.Last(); {
		if err := p.Step(t.Context()); err != nil {
			t.Fatal(err)
		}
		for _, event := range e.World().Events() {
			if event.Kind != sim.Died {
				continue
			}
			deaths++
			for _, first := range []uint32{0, p.Tick()} {
				ticks := replay.Span{First: first, Last: r.Last()}
				_, ending := entriesOf(t, r, script.TraceOptions{Unit: event.Unit, Ticks: ticks})
				if ending.To != p.Tick() || ending.Fate != event.String() {
					t.Errorf("at tick %d, %v; a trace of %v ends with %+v", p.Tick(), event, ticks, ending)
				}
			}
		}
	}
	if deaths == 0 {
		t.Error("no unit dies")
	}
}

func TestATraceFromAnyTickIsPartOfTheWhole(t *testing.T) {
	r := open(t, showcase(t))
	o := script.TraceOptions{Unit: 1, Ticks: replay.Span{Last: 600}, Lines: true}
	whole, _ := entriesOf(t, r, o)
	for _, from := range []uint32{1, 2, 256, 257, 400} {
		o.Ticks.First = from
		part, _ := entriesOf(t, r, o)
		isEarlier := func(e script.Entry) bool { return e.Tick < from }
		want := slices.DeleteFunc(slices.Clone(whole), isEarlier)
		if diff := cmp.Diff(want, slices.DeleteFunc(part, isEarlier)); diff != "" || len(want) == 0 {
			t.Errorf("from tick %d, with %d entries: %s", from, len(want), diff)
		}
	}
}

func TestAReplayThatIsCutOffGivesItsGoodTicks(t *testing.T) {
	whole := showcase(t)
	r := open(t, whole[:len(whole)*2/3])
	counter, err := script.Count(t.Context(), r)
	if _, damaged := errors.AsType[*replay.Damage](err); !damaged || counter == nil {
		t.Errorf("got %v and %v, want counts and the damage", counter, err)
	}
	var text bytes.Buffer
	o := script.TraceOptions{Unit: 1, Ticks: allTicks}
	err = must(script.NewTrace(t.Context(), r, o)).WriteJSON(t.Context(), &text)
	var trace struct {
		Entries []script.Entry
		To      uint32
		Error   string
	}
	if json.Unmarshal(text.Bytes(), &trace) != nil || err == nil || trace.Error == "" {
		t.Errorf("got %v and %.200s, want JSON with the damage", err, &text)
	}
	if trace.To != r.Last() || len(trace.Entries) == 0 {
		t.Errorf("got %d entries up to tick %d, want some up to tick %d", len(trace.Entries), trace.To, r.Last())
	}
}

func TestCopiesOfSourcesStayInTheirFolderAndReplaceNothing(t *testing.T) {
	copies := filepath.Join(t.TempDir(), "copies")
	if _, err := script.Place([]*script.File{{Name: "../../a.bos", Text: []string{"a"}}}, nil, copies); err == nil {
		t.Error("a name that leads out of the game was copied")
	}
	versions := []*script.File{{Name: "a.bos", Text: []string{"1"}}, {Name: "a.bos", Text: []string{"2"}}}
	places := must(script.Place(versions, nil, copies))
	for _, f := range versions {
		if got := string(must(os.ReadFile(places.Paths[f]))); got != f.Text[0]+"\n" {
			t.Errorf("%s holds %q, want %q", places.Paths[f], got, f.Text)
		}
	}
	edited := places.Paths[versions[0]]
	if err := os.WriteFile(edited, []byte("mine"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := script.Place(versions, nil, copies); err == nil || string(must(os.ReadFile(edited))) != "mine" {
		t.Errorf("an edited copy gives %v, and holds %q", err, must(os.ReadFile(edited)))
	}
}
