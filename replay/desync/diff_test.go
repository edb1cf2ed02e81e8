package desync_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/desync"
	"github.com/kbot-replay/kbot-replay/replay/internal/testkit"
	"github.com/kbot-replay/kbot-replay/replay/internal/testkit/toy"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
	"github.com/kbot-replay/kbot-replay/replay/scenario"
	"github.com/kbot-replay/kbot-replay/sim"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

func toyMatch(ticks uint32, pokes ...string) []byte {
	var parsed []replay.Poke
	for _, text := range pokes {
		parsed = append(parsed, must(replay.ParsePoke(toy.Schema(), text)))
	}
	return must(toy.Record(toy.Header(1, 4), ticks, parsed...))
}

func TestAnUnknownEngineIsDiffedFromItsEvidence(t *testing.T) {
	r := diff(t, save(t, toyMatch(100)), save(t, toyMatch(100, "42:walker[2].x+=5", "42:world[0].rolls+=2")))
	diverged(t, r, desync.CauseState, 42)
	equal(t, "fields", r.Fields, []string{"world.rolls", "walker.x"})
	equal(t, "rows", r.Rows, []string{"world[0]", "walker[2]"})
	equal(t, "offsets", r.Offsets, []desync.Offset{{Path: "world[0].rolls", By: 2}, {Path: "walker[2].x", By: 5}})
	if r.Exact || len(r.Changes) > 0 || r.Later.Tick != 100 || !r.Later.Exact {
		t.Errorf("want values only at the next keyframe:\n%s", textOf(r))
	}
}

// Damage must give the right answer or an error, whether or not the two differ.
func TestDamageNeverGivesAFalseAnswer(t *testing.T) {
	t.Parallel()
	stride := 67
	if testing.Short() {
		stride = 331
	}
	if os.Getenv("KBOT_LONG") != "" {
		stride = 1
	}
	a, b := save(t, toyMatch(280)), save(t, nil)
	for _, c := range []struct {
		whole []byte
		rows  []string
	}{{toyMatch(280), nil}, {toyMatch(280, "200:walker[3].score+=1"), []string{"walker[3]"}}} {
		for at := 0; at < len(c.whole); at += stride {
			flipped := slices.Clone(c.whole)
			flipped[at] ^= 1 << (at % 8)
			for kind, data := range map[string][]byte{"cut": c.whole[:at], "flip": flipped} {
				check(os.WriteFile(b, data, 0o600))
				switch r, err := desync.Diff(t.Context(), a, b, desync.Options{Driver: toy.Driver{}}); {
				case err != nil:
				case r.Result == desync.Same && c.rows == nil && kind == "flip" && r.TicksSame == 280:
				case r.Result == desync.Diverged && *r.Tick == 200 && slices.Equal(r.Rows, c.rows) && r.Exact:
				default:
					t.Fatalf("%s at %d:\n%s", kind, at, textOf(r))
				}
			}
		}
	}
}

// recordAs records the ticks from first to last of a replay again. At each tick
// adapt gives the state to record, and may do more to the recording.
func recordAs(
	t *testing.T, file string, first, last uint32, adapt func(uint32, replay.Engine, *replay.Recorder) state.Snapshot,
) string {
	r := open(t, file)
	e, s := must(r.Start(stock)), r.Stretches()[0]
	check(replay.NewPlayhead(s, e).Seek(t.Context(), first))
	var out bytes.Buffer
	recorder := must(replay.NewRecorder(&out, r.Header(), first, adapt(first, e, nil)))
	for tick := first + 1; tick <= last; tick++ {
		orders := must(s.Orders(tick))
		check(e.Step(orders))
		check(recorder.Record(orders, adapt(tick, e, nil)))
		adapt(tick, e, recorder)
	}
	check(recorder.Finish(state.Snapshot{}))
	return save(t, out.Bytes())
}

func unchanged(_ uint32, e replay.Engine, _ *replay.Recorder) state.Snapshot { return e.State() }

func poke(e replay.Engine, tick uint32, text string) {
	check(replay.Pokes{must(replay.ParsePoke(sim.Schema(), text))}.Apply(e, tick))
}

func TestALaterStartIsNoDifferenceAndAnEarlierEndIsAPrefix(t *testing.T) {
	a := record(t, battle())
	r := diff(t, a, recordAs(t, a, 100, 300, unchanged))
	contains(t, textOf(r), "Same: 200 identical ticks, up to tick 300.", "starts at tick 100")
	r = diff(t, recordAs(t, a, 0, 120, unchanged), a)
	equal(t, "result", r.Result, desync.Prefix)
	contains(t, textOf(r), "Same until a ends at tick 120")
	_, err := desync.Diff(t.Context(), recordAs(t, a, 0, 50, unchanged),
		recordAs(t, a, 60, 70, unchanged), desync.Options{})
	contains(t, fmt.Sprint(err), "no tick in common")
}

func TestAResyncHealsAndIsNotHeldAgainstTheNextStretch(t *testing.T) {
	a := record(t, scene("battle", 8, 100))
	b := recordAs(t, a, 0, 100, func(tick uint32, e replay.Engine, recorder *replay.Recorder) state.Snapshot {
		poke(e, tick, "30:unit[1].kills=1")
		poke(e, tick, "70:unit[2].kills=2")
		if tick == 50 && recorder != nil {
			poke(e, tick, "50:unit[1].kills=0")
			check(recorder.Resync(tick, e.State()))
		}
		return e.State()
	})
	r := diff(t, a, b)
	diverged(t, r, desync.CauseState, 30)
	contains(t, textOf(r), "they agree again at tick 50, after a resync, and part again at tick 70")

	r = explain(t, b, 70, stock)
	diverged(t, r, desync.CauseState, 70)
	equal(t, "changes", changes(r.Changes), []string{"unit[2].kills 2 0"})
	equal(t, "notes", r.Notes, nil)
}

// otherSchema has a field more in unit, and no table of features.
func otherSchema() state.Schema {
	s := sim.Schema()
	unit := &s[s.Index("unit")]
	unit.Fields = append(unit.Fields, state.Field{Name: "morale", Offset: unit.RowSize, Size: 4})
	unit.RowSize += 4
	return slices.Delete(s, s.Index("feature"), s.Index("feature")+1)
}

func TestOtherSchemasAreComparedOnSharedFields(t *testing.T) {
	a, schema := record(t, scene("battle", 8, 60)), otherSchema()
	with := func(fault string) string {
		return recordAs(t, a, 0, 60, func(tick uint32, e replay.Engine, _ *replay.Recorder) state.Snapshot {
			poke(e, tick, fault)
			return state.Project(e.State(), schema)
		})
	}
	b := with("1:unit[1].kills=0")
	r, err := desync.Diff(t.Context(), a, b, desync.Options{})
	equal(t, "result while each has fields of its own", r.Result, desync.Partial)
	contains(t, fmt.Sprint(err), "only a has feature.type", "only b has unit.morale; --ignore")
	r = must(desync.Diff(t.Context(), a, b, desync.Options{Fields: replay.Fields{Ignore: []string{"feature"}}}))
	equal(t, "result", r.Result, desync.Same)
	equal(t, "b's own fields", r.B.OwnFields, []string{"unit.morale"})
	contains(t, textOf(r), "Only in a", "feature.health")

	r = diff(t, a, with("33:unit[4].health=600"))
	diverged(t, r, desync.CauseRules, 33)
	equal(t, "changes", changes(r.Changes), []string{"unit[4].health 625 600"})
}

func TestOneTickCanBeAskedFor(t *testing.T) {
	a, b := record(t, battle()), record(t, battle(), "20:unit[1].kills=3")
	at := func(tick uint32) (*desync.Report, error) {
		return desync.Diff(t.Context(), a, b, desync.Options{Driver: stock, Tick: &tick})
	}
	contains(t, textOf(must(at(19))), "Same at tick 19", "They first differ at tick 20.")
	equal(t, "changes", changes(must(at(90)).Changes), []string{"unit[1].kills 0 3"})
	_, err := at(301)
	contains(t, fmt.Sprint(err), "ends at tick 300")
}

func TestNoPhaseIsBlamedForAnOlderDifference(t *testing.T) {
	a, b := record(t, battle()), record(t, battle(), "20:unit[1].kills=3")
	r := must(desync.Diff(t.Context(), a, b, desync.Options{Driver: stock, Tick: new(uint32(90))}))
	equal(t, "both are reproduced", *r.A.Reproduced && *r.B.Reproduced, true)
	equal(t, "phase", r.Phase, "")
	equal(t, "changes in the phase", len(r.PhaseChanges), 0)
}

func TestOrdersThatDifferAfterTheStateDoes(t *testing.T) {
	s := scene("battle", 8, 80)
	a := record(t, s)
	s.Orders[60] = []order.Order{{Kind: order.Stop, UnitIDs: []uint32{2}}}
	b := record(t, s, "20:unit[1].kills=1", "21:unit[1].kills=0")
	contains(t, textOf(diff(t, a, b)), "same orders up to there.", "the orders differ too, from tick 60")
	r := must(desync.Diff(t.Context(), a, b, desync.Options{Driver: stock, Tick: new(uint32(60))}))
	diverged(t, r, desync.CauseOrders, 60)
	equal(t, "notes", r.Notes, []string{"They first differ at tick 20."})
	contains(t, textOf(r), "this build reproduces that tick")
	contains(t, textOf(must(desync.Diff(t.Context(), a, a, desync.Options{EngineB: []string{"unused"}}))),
		"No engine was run")
}

func TestHashesAloneGiveTheTickAndTheNextKeyframe(t *testing.T) {
	f := &faulty{stepped: func(e *faultyEngine) { poke(e.Engine, e.tick(), "20:unit[1].kills=3") }}
	a := record(t, battle())
	r := diff(t, a, rerecord(t, a, f, replay.EvidenceHash))
	diverged(t, r, desync.CauseState, 20)
	if r.Exact || len(r.Fields) > 0 || r.Later.Tick != 256 || !slices.Contains(r.Later.Fields, "unit.kills") {
		t.Error(textOf(r))
	}
	r = must(desync.Diff(t.Context(), rerecord(t, a, stock, replay.EvidenceFull),
		rerecord(t, a, f, replay.EvidenceFull), desync.Options{}))
	equal(t, "changes at full evidence, with no engine", changes(r.Changes), []string{"unit[1].kills 0 3"})
}

func TestALateDifferenceIsRunFromAKeyframe(t *testing.T) {
	s, steps := scene("idle", 2, 3000), 0
	counting := &faulty{stepped: func(*faultyEngine) { steps++ }}
	r := must(desync.Diff(t.Context(), record(t, s), record(t, s, "2900:unit[1].kills=1"),
		desync.Options{Driver: counting}))
	if !r.Exact || steps > 256+1 {
		t.Errorf("it ran %d steps:\n%s", steps, textOf(r))
	}
}

func TestARowThatOneSideLacks(t *testing.T) {
	a := record(t, battle())
	tick, fired := firstEvent(t, battle(), sim.Fired)
	f := &faulty{stepped: func(e *faultyEngine) {
		e.edit(func(s state.Snapshot) {
			table := s.Schema.Index("projectile")
			if i, found := s.Find(table, state.RootID(fired.Projectile)); found {
				size := s.Schema[table].RowSize
				s.Tables[table] = slices.Delete(s.Tables[table], i*size, (i+1)*size)
			}
		})
	}}
	r := diff(t, a, rerecord(t, a, f, ""))
	diverged(t, r, desync.CauseState, tick)
	row := fmt.Sprintf("projectile[%d]", fired.Projectile)
	contains(t, strings.Join(changes(r.Changes), "\n"), row+" 1 0", fmt.Sprintf("%s.shooter %d null", row, fired.Unit))
	contains(t, textOf(r), "(only in a)")
}

// rude is an engine whose names are markup and escape codes.
type rude struct{ *kbot.Engine }

func (e rude) Capabilities() replay.Capabilities {
	can := e.Engine.Capabilities()
	can.Labeller = rudeLabeller{can.Labeller}
	return can
}

type rudeLabeller struct{ replay.Labeller }

func (rudeLabeller) Label(state.Snapshot, state.Path) string {
	return "<script>x</script>\x1b[2J\nNext: rm"
}

type rudeDriver struct{ kbot.Driver }

func (rudeDriver) Open(h *replay.Header) (replay.Engine, error) { return rude{must(kbot.Open(h))}, nil }

func TestNamesStayText(t *testing.T) {
	s := scene("battle", 8, 40)
	r := must(desync.Diff(t.Context(), record(t, s), record(t, s, "9:unit[1].kills=1"),
		desync.Options{Driver: rudeDriver{}}))
	var page strings.Builder
	check(r.WriteHTML(&page))
	contains(t, page.String(), "&lt;script&gt;", "Diverged at tick 9", `class="ring"`, "<polyline")
	if text := textOf(r); strings.Contains(page.String(), "<script") ||
		strings.Contains(text, "\x1b") || strings.Contains(text, "\nNext: rm") {
		t.Errorf("a name got out:\n%s", text)
	}
}

func TestEngineProtocol(t *testing.T) {
	ask := func(request string) (string, error) {
		var out strings.Builder
		err := desync.ServeEngine(t.Context(), strings.NewReader(request), &out, toy.Driver{})
		return out.String(), err
	}
	setup := string(must(json.Marshal(open(t, save(t, toyMatch(10))).Header().Setup)))
	contains(t, must(ask(`{"protocol":99,"novel":true,"op":"open","setupBytes":`+setup+`}`)),
		`{"protocol":2,`, `"schema":`, `"hash":`)
	contains(t, must(ask(`{"protocol":2,"op":"step"}`)), `"error":"no match is open"`)
	contains(t, must(ask(`{"protocol":1,"tick":5,"replay":""}`)), "this engine speaks only protocol 2")
	_, err := ask("hello")
	contains(t, fmt.Sprint(err), "not a request")

	a, b := save(t, toyMatch(10)), save(t, toyMatch(10, "5:walker[1].x+=1"))
	_, err = desync.Diff(t.Context(), a, b, desync.Options{EngineB: testkit.Sound.Command("info")})
	contains(t, fmt.Sprint(err), "does not answer as 'kbot-replay engine' does", "it printed")
	_, err = desync.Diff(t.Context(), a, b, desync.Options{EngineB: []string{a + ".missing"}})
	if err == nil || errors.Is(err, replay.ErrNotReplay) {
		t.Errorf("a missing engine gives %v", err)
	}
}

func TestTheSketchIsSmall(t *testing.T) {
	measure := func(name string, units int, most int64) {
		fields := record(t, must(scenario.Scene(name, scenario.Options{Units: units})))
		hashes := rerecord(t, fields, stock, replay.EvidenceHash)
		perTick := (must(os.Stat(fields)).Size() - must(os.Stat(hashes)).Size()) / open(t, fields).Ticks()
		t.Logf("%s, --units %d: %d bytes a tick", name, units, perTick)
		if perTick > most {
			t.Errorf("want at most %d", most)
		}
	}
	measure("battle", 100, 448)
	if os.Getenv("KBOT_LONG") != "" {
		measure("battle", 10_000, 576)
		measure("skirmish", 0, 576)
	}
}
