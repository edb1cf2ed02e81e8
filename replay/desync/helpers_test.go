package desync_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/desync"
	"github.com/kbot-replay/kbot-replay/replay/internal/testkit"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
	"github.com/kbot-replay/kbot-replay/replay/scenario"
	"github.com/kbot-replay/kbot-replay/sim"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

var (
	stock    = kbot.Driver{}
	buildDir string
)

func TestMain(m *testing.M) {
	testkit.ServeFaults()
	if len(os.Args) == 3 && os.Args[2] == "engine" {
		check(tallyGame(2, os.Args[1] == "tally-that-saves").Serve())
		return
	}
	buildDir = must(os.MkdirTemp("", "desync-test"))
	defer os.RemoveAll(buildDir)
	m.Run()
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

func textOf(r interface{ WriteText(io.Writer) error }) string {
	var text strings.Builder
	check(r.WriteText(&text))
	return text.String()
}

func save(t testing.TB, data []byte) string {
	path := filepath.Join(t.TempDir(), "match.rep")
	check(os.WriteFile(path, data, 0o600))
	return path
}

func open(t testing.TB, path string) *replay.Reader {
	r := must(replay.Open(path))
	t.Cleanup(func() { r.Close() })
	return r
}

func scene(name string, units int, ticks uint32) *scenario.Scenario {
	s := must(scenario.Scene(name, scenario.Options{Units: units}))
	s.Ticks = ticks
	return s
}

// battle is eight tanks that start to shoot near tick 120.
func battle() *scenario.Scenario { return scene("battle", 8, 300) }

func record(t testing.TB, s *scenario.Scenario, pokes ...string) string {
	var file bytes.Buffer
	var options scenario.RecordOptions
	for _, text := range pokes {
		options.Pokes = append(options.Pokes, must(replay.ParsePoke(sim.Schema(), text)))
	}
	must(s.Record(t.Context(), &file, options))
	return save(t, file.Bytes())
}

func rerecord(t testing.TB, path string, d replay.Driver, evidence replay.Evidence) string {
	var file bytes.Buffer
	check(replay.Rerecord(t.Context(), &file, open(t, path), d, replay.RerecordOptions{Evidence: evidence}))
	return save(t, file.Bytes())
}

func diff(t testing.TB, a, b string) *desync.Report {
	t.Helper()
	r := must(desync.Diff(t.Context(), a, b, desync.Options{Driver: stock}))
	survivesJSON(t, r)
	return r
}

func explain(t testing.TB, path string, tick uint32, d replay.Driver) *desync.Report {
	in := must(desync.Open(t.Context(), path))
	defer in.Close()
	return must(in.Explain(t.Context(), tick, d, replay.Fields{}))
}

// survivesJSON holds a report to being plain data.
func survivesJSON(t testing.TB, r *desync.Report) {
	t.Helper()
	var decoded desync.Report
	check(json.Unmarshal(must(json.Marshal(r)), &decoded))
	if diff := cmp.Diff(textOf(r), textOf(&decoded)); diff != "" {
		t.Errorf("text (-report +decoded):\n%s", diff)
	}
	var page, decodedPage strings.Builder
	check(r.WriteHTML(&page))
	check(decoded.WriteHTML(&decodedPage))
	if diff := cmp.Diff(page.String(), decodedPage.String()); diff != "" {
		t.Errorf("page (-report +decoded):\n%s", diff)
	}
}

func diverged(t *testing.T, r *desync.Report, cause desync.Cause, tick uint32) {
	t.Helper()
	if r.Result != desync.Diverged || r.Cause != cause || r.Tick == nil || *r.Tick != tick {
		t.Fatalf("want a divergence of %s at tick %d; got:\n%s", cause, tick, textOf(r))
	}
	survivesJSON(t, r)
}

// changes gives each change as "unit[7].health 209 201".
func changes(list []desync.Change) (lines []string) {
	for _, c := range list {
		lines = append(lines, fmt.Sprintf("%s %s %s", c.Path, must(json.Marshal(c.A)), must(json.Marshal(c.B))))
	}
	return lines
}

var schema = sim.Schema()

func path(text string) state.Path { return must(schema.ParsePath(text)) }

// stateAt runs a replay to a tick.
func stateAt(t *testing.T, file string, tick uint32) state.Snapshot {
	r := open(t, file)
	e := must(r.Start(stock))
	check(replay.NewPlayhead(must(r.At(tick)), e).Seek(t.Context(), tick))
	return e.State()
}

func valueAt(t *testing.T, file string, tick uint32, field string) int64 {
	return must(stateAt(t, file, tick).Get(path(field)))
}

// faulty is this build with a fault planted from outside. Each hook may be nil.
type faulty struct {
	kbot.Driver
	opened   func(*faultyEngine)
	stepped  func(*faultyEngine)
	restored func(*faultyEngine)
	queried  func(*faultyEngine)
	fired    []uint32 // the tick of each edit that changed something
}

type faultyEngine struct {
	*kbot.Engine
	fault  *faulty
	hidden int64 // state outside the tables
}

func (f *faulty) Open(h *replay.Header) (replay.Engine, error) {
	e := &faultyEngine{Engine: must(kbot.Open(h)), fault: f}
	e.hook(f.opened)
	return e, nil
}

func (e *faultyEngine) hook(f func(*faultyEngine)) {
	if f != nil {
		f(e)
	}
}

func (e *faultyEngine) Step(orders []replay.Order) error {
	defer e.hook(e.fault.stepped)
	return e.Engine.Step(orders)
}

func (e *faultyEngine) Restore(s state.Snapshot) error {
	defer e.hook(e.fault.restored)
	return e.Engine.Restore(s)
}

func (e *faultyEngine) Capabilities() replay.Capabilities {
	can := e.Engine.Capabilities()
	query := can.Query
	can.Query = func() error {
		defer e.hook(e.fault.queried)
		return query()
	}
	return can
}

func (e *faultyEngine) tick() uint32 { return e.World().Tick() }

// edit changes the world behind the engine's back.
func (e *faultyEngine) edit(change func(state.Snapshot)) {
	s := e.State().Clone()
	change(s)
	if s.Hash() != e.State().Hash() {
		e.fault.fired = append(e.fault.fired, e.tick())
		check(e.Engine.Restore(s))
	}
}

func (e *faultyEngine) add(field string, n int64) {
	e.edit(func(s state.Snapshot) { check(s.Set(path(field), must(s.Get(path(field)))+n)) })
}

// firstFired proves that the fault fired, and says when.
func (f *faulty) firstFired(t *testing.T) uint32 {
	t.Helper()
	if len(f.fired) == 0 {
		t.Fatal("the fault never fired")
	}
	return f.fired[0]
}

var plantedBuild = sync.OnceValue(func() []byte {
	overlay := filepath.Join(buildDir, "overlay.json")
	program := filepath.Join(buildDir, "planted.exe")
	check(os.WriteFile(overlay, must(json.Marshal(map[string]map[string]string{
		"Replace": {must(filepath.Abs("../../sim/planted.go")): must(filepath.Abs("testdata/planted.go"))},
	})), 0o600))
	if out, err := exec.Command("go", "build", "-overlay", overlay, "-o", program,
		"../../cmd/kbot-replay").CombinedOutput(); err != nil {
		panic(fmt.Sprintf("testdata/planted.go no longer fits package sim: %v\n%s", err, out))
	}
	return must(os.ReadFile(program))
})

var building sync.Mutex

// build returns a kbot-replay with one of the faults of testdata/planted.go, or
// for another name with none. A testkit.Fault is quicker, where the test needs only an engine.
func build(t *testing.T, fault string) string {
	if testing.Short() {
		t.Skip("needs the compiler; make test-all runs it")
	}
	building.Lock()
	defer building.Unlock()
	program := filepath.Join(buildDir, fault+".exe")
	if _, err := os.Stat(program); err != nil {
		check(os.WriteFile(program, plantedBuild(), 0o700))
	}
	return program
}

// run runs a program, and wants an exit code of it.
func run(t *testing.T, code int, program string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != code {
		t.Fatalf("%s: %v; want exit code %d\n%s", cmd, err, code, out)
	}
	return string(out)
}

// rerecordOn has another build run a replay's orders.
func rerecordOn(t *testing.T, program, file string) string {
	out := filepath.Join(t.TempDir(), "other.rep")
	run(t, 0, program, "rerecord", file, "-o", out)
	return out
}

// firstEvent returns the first tick with an event of a kind.
func firstEvent(t *testing.T, s *scenario.Scenario, kind sim.EventKind) (uint32, sim.Event) {
	t.Helper()
	for w, player := must(s.NewWorld()), s.Player(); !s.Done(w); {
		w.Step(player.Orders(w))
		for _, e := range w.Events() {
			if e.Kind == kind {
				return w.Tick(), e
			}
		}
	}
	t.Fatalf("%s has no %s event", s.Name, kind)
	return 0, sim.Event{}
}

func long(t *testing.T) {
	if os.Getenv("KBOT_LONG") == "" {
		t.Skip("set KBOT_LONG=1 to run it")
	}
}
