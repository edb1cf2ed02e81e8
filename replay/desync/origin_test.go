package desync_test

import (
	"bytes"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/desync"
	"github.com/kbot-replay/kbot-replay/replay/internal/testkit"
)

// diffWith diffs a recording against the same orders on a planted build, with both builds.
func diffWith(t *testing.T, a, fault string) *desync.Report {
	o := desync.Options{Driver: stock, EngineB: []string{build(t, fault)}}
	r := must(desync.Diff(t.Context(), a, rerecordOn(t, build(t, fault), a), o))
	survivesJSON(t, r)
	return r
}

// diffWithFault is diffWith for a fault that needs no compiler.
func diffWithFault(t *testing.T, a string, fault testkit.Fault) *desync.Report {
	o := desync.Options{Driver: stock, EngineB: fault.Command()}
	r := must(desync.Diff(t.Context(), a, rerecord(t, a, fault, ""), o))
	survivesJSON(t, r)
	return r
}

func TestDrawsAreSaidToLeadOrToFollow(t *testing.T) {
	a := record(t, scene("battle", 8, 5))
	r := diffWithFault(t, a, testkit.DrawsFirst)
	equal(t, "draws", r.Draws, []desync.Draws{{Stream: "world[0].combatRngDraws", Phase: "upkeep", B: 1}})
	contains(t, textOf(r), "the draws differ first", "in phase upkeep, a made 0 draws and b 1")
	equal(t, "the second line", strings.Split(textOf(r), "\n")[1], "It arose in phase upkeep.")

	r = diffWithFault(t, a, testkit.DrawsLast)
	contains(t, textOf(r), "the draws follow from the difference in phase upkeep", "in phase movement, a made 0")

	r = diff(t, a, r.B.Path)
	contains(t, textOf(r), "the order is unknown")
	equal(t, "the field to trace", r.Next[2], "unit[1].health")
}

func TestPhasesInAnotherOrder(t *testing.T) {
	r := diffWith(t, record(t, scene("showcase", 0, 5)), "reordered")
	equal(t, "a's phases", r.A.Phases, []string{"orders", "upkeep", "targeting", "weapons"})
	equal(t, "b's phases", r.B.Phases, []string{"upkeep", "targeting", "weapons", "orders"})
	equal(t, "phase", r.Phase, "")
	contains(t, textOf(r), "The phases run in another order")
}

func TestTheNextCommandRuns(t *testing.T) {
	a := record(t, scene("battle", 2, 200))
	b := rerecordOn(t, build(t, "rule"), a)
	hashes := filepath.Join(t.TempDir(), "hashes.rep")
	run(t, 0, build(t, "rule"), "rerecord", a, "-o", hashes, "--evidence", "hash")
	for want, r := range map[string]*desync.Report{
		"health 625":                    diff(t, b, a),
		"It arose in phase projectiles": diff(t, a, hashes),
		"Shrunk to small.rep":           diffWith(t, a, "rule"),
	} {
		args := slices.Clone(r.Next)
		if i := slices.Index(args, "BUILD_B"); i >= 0 {
			args[i] = build(t, "rule")
		}
		cmd := exec.CommandContext(t.Context(), build(t, "sound"), args...)
		cmd.Dir = t.TempDir()
		out, _ := cmd.CombinedOutput() // what it prints tells more than its exit code
		contains(t, string(out), want)
	}
}

// misrecord writes a replay again with other orders, and the states that it had.
func misrecord(t *testing.T, path string, orders func(s *replay.Stretch, tick uint32) []replay.Order) string {
	r := open(t, path)
	s, e := r.Stretches()[0], must(r.Start(stock))
	var file bytes.Buffer
	recorder := must(replay.NewRecorder(&file, r.Header(), 0, e.State()))
	for p := replay.NewPlayhead(s, e); p.Tick() < s.Last(); {
		check(p.Step(t.Context()))
		check(recorder.Record(orders(s, p.Tick()), e.State()))
	}
	check(recorder.Finish(e.State()))
	return save(t, file.Bytes())
}

func TestAFileThatDoesNotFollowFromItsOrders(t *testing.T) {
	s := scene("battle", 8, 60)
	move := func(unit uint32, x int32) order.Order {
		to := fixed.Vec2{X: fixed.FromInt(x), Z: fixed.One}
		return order.Order{Kind: order.Move, UnitIDs: []uint32{unit}, Target: to}
	}
	s.Orders[30] = []order.Order{move(1, 100), move(2, 200)} // their sequence does not matter
	s.Orders[40] = []order.Order{move(1, 100), move(1, 900)}
	a := record(t, s)
	for _, c := range []struct {
		tick    uint32
		applied string
		orders  func(s *replay.Stretch, tick uint32) []replay.Order
	}{
		{40, "those orders, last to first", func(s *replay.Stretch, tick uint32) []replay.Order {
			orders := must(s.Orders(tick))
			slices.Reverse(orders)
			return orders
		}},
		{1, "its orders of tick 2", func(s *replay.Stretch, tick uint32) []replay.Order {
			return must(s.Orders(tick - 1))
		}},
		{29, "no orders", func(s *replay.Stretch, tick uint32) []replay.Order {
			if tick == 29 {
				tick = 30
			}
			return must(s.Orders(tick))
		}},
	} {
		b := misrecord(t, a, c.orders)
		m := diff(t, a, b).Misapplied
		equal(t, "from both files", []string{m.Side, m.Applied}, []string{"b", "a's orders"})
		equal(t, "tick", m.Tick, c.tick)

		r := explain(t, b, c.tick, stock)
		equal(t, "from one", []string{r.Misapplied.Side, r.Misapplied.Applied}, []string{"a", c.applied})
		equal(t, "exact", r.Exact, true)
		contains(t, textOf(r), "a does not follow from its own orders", "a's orders of tick")
	}
	if m := diff(t, a, record(t, s, "40:unit[1].health+=-1")).Misapplied; m != nil {
		t.Errorf("a poke gives %+v", m)
	}
}
