package desync_test

// The kinds of desync in which a build disagrees with itself. The others are in
// faults_test.go.

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/replay/audit"
	"github.com/kbot-replay/kbot-replay/replay/desync"
	"github.com/kbot-replay/kbot-replay/replay/internal/testkit"
	"github.com/kbot-replay/kbot-replay/replay/scenario"
	"github.com/kbot-replay/kbot-replay/sim"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// auditWith wants exactly the named checks to fail, and returns the first of them.
func auditWith(t *testing.T, file string, f *faulty, failing ...string) (audit.Check, string) {
	t.Helper()
	r := must(audit.Run(t.Context(), file, f, audit.Options{}))
	f.firstFired(t)
	failed := slices.DeleteFunc(slices.Clone(r.Checks), func(c audit.Check) bool { return c.Result != audit.Failed })
	if r.Result != audit.Failed || !slices.EqualFunc(failed, failing, func(c audit.Check, name string) bool {
		return c.Name == name
	}) {
		t.Fatalf("want %v to fail; got:\n%s", failing, textOf(r))
	}
	return failed[0], textOf(r)
}

func TestFault01MapOrder(t *testing.T) {
	// The seeded shuffle stands for a map, whose order differs from run to run.
	shuffle := rand.New(rand.NewPCG(1, 1))
	f := &faulty{stepped: func(e *faultyEngine) {
		if e.tick() == 60 {
			for i, side := range shuffle.Perm(2) {
				e.add(fmt.Sprintf("side[%d].metalStock", side), []int64{3, 1}[i])
			}
		}
	}}
	clean := record(t, scene("battle", 8, 80))
	a := rerecord(t, clean, f, "")
	r := diff(t, a, rerecord(t, clean, f, ""))
	for r.Result == desync.Same { // one shuffle in two is the first one
		r = diff(t, a, rerecord(t, clean, f, ""))
	}
	diverged(t, r, desync.CauseState, f.firstFired(t))
	equal(t, "fields", r.Fields, []string{"side.metalStock"})
	equal(t, "rows", r.Rows, []string{"side[0]", "side[1]"})

	report := must(audit.Run(t.Context(), clean, f, audit.Options{}))
	contains(t, textOf(report), "this build disagrees with itself", "at tick 60", "metalStock")
}

func TestFault03MissingFromTheSave(t *testing.T) {
	t.Parallel()
	f := &faulty{restored: func(e *faultyEngine) {
		e.edit(func(s state.Snapshot) { check(s.Set(path("weapon[1:0].reload"), 0)) })
	}}
	c, text := auditWith(t, record(t, battle()), f, "restore", "rollback", "join")
	equal(t, "tick", *c.Tick, slices.Min(f.fired)) // the saves are not tried in order
	equal(t, "fields", c.Fields, []string{"weapon.reload"})
	equal(t, "rows", c.Rows, []string{"weapon[1:0]"})
	contains(t, text, "the restored state is not the saved one")
}

func TestFault04MissingFromTheHash(t *testing.T) {
	f := &faulty{stepped: func(e *faultyEngine) {
		e.hidden++
		if e.hidden == 45 {
			e.add("unit[2].health", -1)
		}
	}}
	c, text := auditWith(t, record(t, scene("battle", 8, 80)), f, "restore", "rollback", "join", "recorded")
	equal(t, "tick", *c.Tick, 45)
	equal(t, "changes", changes(c.Changes), []string{"unit[2].health 624 625"})
	contains(t, text, "the restored world goes another way")
}

func TestFault05StaleCache(t *testing.T) {
	s := scene("battle", 8, 900)
	s.Ticks, _ = firstEvent(t, s, sim.Died)
	file := record(t, s)
	run(t, 0, build(t, "sound"), "audit", file)
	contains(t, run(t, 1, build(t, "stale"), "audit", file),
		fmt.Sprintf("failed  at tick %d, the solid occupancy cache differs", s.Ticks),
		"in cell (", "it arose in phase ")
}

func TestFault06AnObserverWrites(t *testing.T) {
	f := &faulty{
		queried: func(e *faultyEngine) { e.hidden = 1 }, // it warms a cache
		stepped: func(e *faultyEngine) {
			if e.tick() == 40 { // the cache decides a tie
				e.edit(func(s state.Snapshot) { check(s.Set(path("unit[1].attacker"), 5+e.hidden)) })
			}
		},
	}
	c, text := auditWith(t, record(t, scene("battle", 8, 60)), f, "observers", "recorded")
	equal(t, "tick", *c.Tick, 40)
	equal(t, "changes", changes(c.Changes), []string{"unit[1].attacker 5 6"})
	contains(t, text, "the runs with and without observers differ")
}

func TestFault09Leftovers(t *testing.T) {
	s := scene("battle", 8, 60)
	s.Orders[20] = []order.Order{{Kind: order.Remove, UnitID: 8}}
	s.Orders[30] = []order.Order{
		{Kind: order.Spawn, Name: "jackal", SpawnAt: fixed.Vec2{X: 100 * fixed.One, Z: 100 * fixed.One}},
	}
	clean := record(t, s)

	row := &faulty{stepped: func(e *faultyEngine) {
		if slices.ContainsFunc(e.World().Events(), func(e sim.Event) bool { return e.Kind == sim.Created }) {
			e.add("weapon[9:0].reload", 7)
		}
	}}
	r := diff(t, clean, rerecord(t, clean, row, ""))
	equal(t, "the fault's tick", row.firstFired(t), 30)
	diverged(t, r, desync.CauseState, 30)
	equal(t, "changes", changes(r.Changes), []string{"weapon[9:0].reload 0 7"})
	contains(t, textOf(r), "In a's tick  unit[9]")

	var matches int64
	counter := &faulty{opened: func(e *faultyEngine) {
		e.add("world[0].nextProjectile", matches)
		matches++
	}}
	c, text := auditWith(t, clean, counter, "twice")
	equal(t, "changes", changes(c.Changes), []string{"world[0].nextProjectile 1 2"})
	contains(t, text, "at tick 0, the second run differs from the first")
}

func TestAuditSavesMidMatchWhateverItIsTold(t *testing.T) {
	r := must(audit.Run(t.Context(), record(t, scene("battle", 2, 40)), stock, audit.Options{Every: 41}))
	contains(t, textOf(r), "saved and restored every 20 ticks")
}

func TestAuditPassesASoundBuild(t *testing.T) {
	t.Parallel()
	file := record(t, scene("showcase", 0, 200))
	r := must(audit.Run(t.Context(), file, scenario.Driver{}, audit.Options{}))
	if r.Ticks != 200 || len(r.Checks) != 8 || slices.ContainsFunc(r.Checks, func(c audit.Check) bool {
		return c.Result != audit.Passed
	}) {
		t.Error(textOf(r))
	}
}

func TestABuildThatGivesBothResultsIsSentToAudit(t *testing.T) {
	const note = "this build gave both results, so it disagrees with itself"
	// Every other run of tick 30 goes wrong.
	runs := 0
	f := &faulty{stepped: func(e *faultyEngine) {
		if e.tick() == 30 {
			runs++
			e.add("unit[2].health", -int64(runs%2))
		}
	}}
	a := record(t, scene("battle", 8, 40))
	b := rerecord(t, a, f, "")
	runs = 0
	r := must(desync.Diff(t.Context(), a, b, desync.Options{Driver: f}))
	diverged(t, r, desync.CauseState, 30)
	contains(t, textOf(r), note)
	equal(t, "next", r.Next, []string{"audit", a})

	// Two other builds may each be sound.
	other := testkit.HitsHarder.Command()
	a = record(t, battle())
	b = rerecord(t, a, testkit.HitsHarder, "")
	r = must(desync.Diff(t.Context(), a, b, desync.Options{Driver: stock, EngineB: other}))
	equal(t, "the note, with b's own build", strings.Contains(textOf(r), note), false)
	r = must(desync.Diff(t.Context(), b, a, desync.Options{Driver: stock, EngineA: other}))
	equal(t, "the note, with a's own build", strings.Contains(textOf(r), note), false)
}

func TestAuditKeepsGoing(t *testing.T) {
	file := record(t, scene("battle", 8, 30))
	var matches int64
	f := &faulty{opened: func(e *faultyEngine) {
		matches++
		e.add("world[0].nextProjectile", matches)
	}}
	for keepGoing, want := range map[bool]audit.Outcome{false: audit.Skipped, true: audit.Failed} {
		r := must(audit.Run(t.Context(), file, f, audit.Options{KeepGoing: keepGoing}))
		equal(t, "twice", r.Checks[0].Result, audit.Failed)
		equal(t, "restore", r.Checks[2].Result, want)
	}
}

func TestAuditHoldsABuildToTheFile(t *testing.T) {
	r := must(audit.Run(t.Context(), record(t, scene("battle", 8, 30), "20:unit[1].health+=-1"), stock,
		audit.Options{}))
	equal(t, "result", r.Result, audit.Failed)
	contains(t, textOf(r), "does not give what the file has recorded", "at tick 20", "health")
}
