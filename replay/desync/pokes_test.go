package desync_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/desync"
	"github.com/kbot-replay/kbot-replay/replay/scenario"
	"github.com/kbot-replay/kbot-replay/sim"
	"github.com/kbot-replay/kbot-replay/sim/gamedata"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// pokeLab makes short default recordings from the middle of the showcase, which
// between them have rows in every table.
type pokeLab struct {
	t       *testing.T
	random  *rand.Rand
	header  *replay.Header
	stretch *replay.Stretch
	engine  replay.Engine
	states  []state.Snapshot // by tick
	a, b    string
}

// A recording runs for so many ticks before and after its poke.
const lead, tail = 2, 2

// springSampler has rows in the tables that the showcase leaves empty.
func springSampler() *scenario.Scenario {
	const path = "../scenario/testdata/spring.yaml"
	return must(scenario.Parse(path, must(os.ReadFile(path)), scenario.Options{Game: must(gamedata.BuiltinSpring())}))
}

func newPokeLab(t *testing.T, s *scenario.Scenario) *pokeLab {
	r := open(t, record(t, s))
	lab := &pokeLab{
		t:       t,
		random:  rand.New(rand.NewPCG(4, 4)),
		header:  r.Header(),
		stretch: r.Stretches()[0],
		engine:  must(r.Start(stock)),
		a:       save(t, nil),
		b:       save(t, nil),
	}
	for p := replay.NewPlayhead(lab.stretch, lab.engine); p.Tick()+tail < lab.stretch.Last(); {
		lab.states = append(lab.states, lab.engine.State().Clone())
		check(p.Step(t.Context()))
	}
	return lab
}

// pick returns a tick and a row of a table.
func (lab *pokeLab) pick(table int) (uint32, state.ID) {
	for range 100_000 {
		tick := lead + lab.random.IntN(len(lab.states)-lead)
		if s := lab.states[tick]; s.Len(table) > 0 {
			return uint32(tick), s.Schema[table].ID(s.Row(table, lab.random.IntN(s.Len(table))))
		}
	}
	lab.t.Fatalf("the match has no rows in table %s", sim.Schema()[table].Name)
	return 0, 0
}

// change gives a field another value that it can hold, near the old one or far.
func (lab *pokeLab) change(s state.Snapshot, p state.Path) {
	for old := must(s.Get(p)); must(s.Get(p)) == old; {
		step := int64(lab.random.Uint64()) >> lab.random.IntN(64)
		if lab.random.IntN(2) == 0 {
			step = lab.random.Int64N(5) - 2
		}
		_ = s.Set(p, old+step) // a value that it cannot hold leaves the old one
	}
}

// record writes a recording whose state at a tick is the given one. If the engine
// refuses that state, the recording ends there.
func (lab *pokeLab) record(path string, tick uint32, s state.Snapshot) {
	var file bytes.Buffer
	recorder := must(replay.NewRecorder(&file, lab.header, tick-lead, lab.states[tick-lead]))
	for at := tick - lead + 1; at < tick; at++ {
		check(recorder.Record(must(lab.stretch.Orders(at)), lab.states[at]))
	}
	check(recorder.Record(must(lab.stretch.Orders(tick)), s))
	valid := lab.engine.Restore(s) == nil
	for at := tick + 1; valid && at <= tick+tail; at++ {
		orders := must(lab.stretch.Orders(at))
		check(lab.engine.Step(orders))
		check(recorder.Record(orders, lab.engine.State()))
	}
	check(recorder.Finish(state.Snapshot{}))
	check(os.WriteFile(path, file.Bytes(), 0o600))
}

// diff compares a clean recording with a poked one, and returns the true changes too.
func (lab *pokeLab) diff(tick uint32, poked state.Snapshot) (r *desync.Report, truth []string) {
	lab.record(lab.a, tick, lab.states[tick])
	lab.record(lab.b, tick, poked)
	r = diff(lab.t, lab.a, lab.b)
	diverged(lab.t, r, desync.CauseState, tick)
	for c := range state.Diff(lab.states[tick], poked) {
		truth = append(truth, fmt.Sprintf("%s %d %d", c.Path, c.A, c.B))
	}
	slices.Sort(truth)
	return r, truth
}

// pokeField pokes one field of a row, and reports whether the engine takes that.
// One that it refuses is diffed only if asked for.
func (lab *pokeLab) pokeField(table int, field string, evenInvalid bool) (valid bool) {
	tick, id := lab.pick(table)
	poked := lab.states[tick].Clone()
	lab.change(poked, state.Path{Table: poked.Schema[table].Name, ID: id, Field: field})
	valid = lab.engine.Restore(poked) == nil
	if valid || evenInvalid {
		r, truth := lab.diff(tick, poked)
		if !r.Exact || !slices.Equal(changes(r.Changes), truth) {
			lab.t.Fatalf("want %v; got:\n%s", truth, textOf(r))
		}
	}
	return valid
}

// TestPokesAreFoundExactly goes through the schema once or, with KBOT_LONG, until
// the engine has taken 1,000 pokes. With -short it pokes every eighth field.
func TestPokesAreFoundExactly(t *testing.T) {
	t.Parallel()
	showcase, sampler := newPokeLab(t, scene("showcase", 0, 900)), newPokeLab(t, springSampler())
	want := 1
	if os.Getenv("KBOT_LONG") != "" {
		want = 1000
	}
	found, refused, never := 0, 0, map[string]bool{}
	for found < want {
		for table, layout := range sim.Schema() {
			lab := showcase
			if slices.Contains([]string{"condition", "gun", "fault"}, layout.Name) {
				lab = sampler
			}
			for i, f := range layout.Fields {
				if testing.Short() && i%8 > 0 {
					continue
				}
				name, tries := layout.Name+"."+f.Name, 0
				for ; tries < 100 && !never[name] && !lab.pokeField(table, f.Name, false); tries++ {
					refused++
				}
				if tries == 100 { // only a broken engine could record this
					never[name] = !lab.pokeField(table, f.Name, true)
				} else if !never[name] {
					found++
				}
			}
		}
	}
	t.Logf("%d pokes found exactly, and %d more refused as invalid; found too, though always refused: %v",
		found, refused, never)
}

func TestManyRowsAreNeverMisstated(t *testing.T) {
	t.Parallel()
	lab, rounds := newPokeLab(t, scene("showcase", 0, 900)), 60
	if testing.Short() {
		rounds = 12
	}
	if os.Getenv("KBOT_LONG") != "" {
		rounds = 1000
	}
	var few, exact, listed, rebuilt int
	for range rounds {
		tick, _ := lab.pick(0)
		poked := lab.states[tick].Clone()
		tables := lab.random.Perm(len(sim.Schema()))[:1+lab.random.IntN(3)]
		for range 1 + lab.random.IntN(16) {
			table := tables[lab.random.IntN(len(tables))]
			if layout := poked.Schema[table]; poked.Len(table) > 0 {
				id := layout.ID(poked.Row(table, lab.random.IntN(min(poked.Len(table), 6))))
				lab.change(poked, state.Path{
					Table: layout.Name,
					ID:    id,
					Field: layout.Fields[lab.random.IntN(len(layout.Fields))].Name,
				})
			}
		}
		if poked.Hash() == lab.states[tick].Hash() {
			continue
		}
		var rows, fields []string
		for c := range state.Diff(lab.states[tick], poked) {
			rows = append(rows, state.Path{Table: c.Path.Table, ID: c.Path.ID}.String())
			fields = append(fields, c.Path.Table+"."+c.Path.Field)
		}
		r, _ := lab.diff(tick, poked)
		checkFinding(t, &r.Finding, lab.states[tick], poked)
		equal(t, "fields", sorted(r.Fields), slices.Compact(sorted(fields)))
		switch isFew := len(slices.Compact(rows)) <= 4; {
		case isFew && r.Exact:
			few, exact = few+1, exact+1
		case isFew:
			few++
		case r.Exact:
			listed, rebuilt = listed+1, rebuilt+1
		case r.Owners != nil:
			listed++
		}
	}
	t.Logf("of %d rounds, %d changed at most 4 rows, and %d of those were rebuilt exactly; "+
		"%d more had their owners listed, and %d of those were rebuilt", rounds, few, exact, listed, rebuilt)
}
