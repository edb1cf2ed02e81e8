package sim

import (
	"strings"
	"testing"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/sim/defs"
	"github.com/kbot-replay/kbot-replay/sim/gamedata"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

func TestSites(t *testing.T) {
	a := newArena(t, plan{terrain: func(m *defs.Map) { coast(m); raise(m, 20, 20, 1, 1, 90) }})
	a.plant("vent", 512, 800)
	a.plant("rock", 512, 1000)
	a.put("solar", 1, 512, 1200)
	for _, c := range []struct {
		name string
		x, z int32
		ok   bool
	}{
		{"solar", 512, 512, true}, {"solar", 320, 320, false}, {"solar", 1500, 512, false}, {"solar", 520, 1000, false},
		{"solar", 540, 1200, false}, {"solar", 4, 512, false},
		{"geothermal", 520, 808, true}, {"geothermal", 512, 512, false},
		{"slipway", 1500, 512, true}, {"slipway", 512, 512, false}, {"tidemill", 1500, 512, true},
	} {
		if got := a.CanBuild(a.game.Unit(c.name), xz(c.x, c.z)); got != c.ok {
			t.Errorf("a %s at %d, %d: got %v", c.name, c.x, c.z, got)
		}
	}
}

func TestAssistingSpeedsWorkAtTheSameCost(t *testing.T) {
	var ticks [2]int
	for helpers := range 2 {
		a := newArena(t, plan{game: func(g *defs.Game) { g.Unit("mason").MetalMake = 0 }})
		orders := []order.Order{build(a.put("mason", 0, 512, 400), "foundry", 512, 512)}
		if helpers > 0 {
			orders = append(orders, on(order.Guard, a.put("mason", 0, 512, 620), 1))
		}
		a.step(orders...)
		ticks[helpers] = a.await("the factory", 900, a.saw(Finished))
		a.run(TicksPerSecond)
		want(t, "metal paid", (rich*fixed.One - a.Side(0).Metal.Stock + fixed.One/2).Floor(), 240)
	}
	if ticks[1] > ticks[0]*6/10 {
		t.Errorf("one builder takes %d ticks, and two take %d", ticks[0], ticks[1])
	}
}

func TestAStallSlowsWorkToTheIncome(t *testing.T) {
	a := newArena(t, plan{setup: Setup{Sides: []Side{{}}}})
	a.step(build(a.put("marshal", 0, 512, 440), "solar", 512, 512))
	// It costs 50 metal at 2 a second, and the last second's work is on credit.
	if seconds := a.await("the end", 1200, a.saw(Finished)) / TicksPerSecond; seconds < 16 || seconds > 25 {
		t.Errorf("it took %d seconds", seconds)
	}
}

func TestAnAbandonedFrameDecays(t *testing.T) {
	a := newArena(t, plan{})
	a.step(build(a.put("mason", 0, 512, 440), "windmill", 512, 512))
	a.await("half of it", 300, func() bool { return len(a.units) == 2 && a.get(2).WorkLeft < 300 })
	a.step(on(order.Stop, 1, 0))
	a.await("it to vanish", 400, a.gone(2))
	want(t, "wrecks", len(a.features), 0)
}

func TestABuilderClearsItsSite(t *testing.T) {
	a := newArena(t, plan{})
	id := a.put("mason", 0, 512, 512)
	a.put("jackal", 0, 540, 540)
	a.step(build(id, "foundry", 512, 512))
	a.await("the factory", 1500, a.saw(Finished))
}

func TestAWreckOfTheMapCanBeRaised(t *testing.T) {
	a := newArena(t, plan{terrain: func(m *defs.Map) {
		m.Features = []defs.MapFeature{{Name: "pike_dead", X: 32, Z: 28}}
	}})
	a.step(to(order.Resurrect, a.put("sexton", 0, 512, 512), 520, 456))
	a.await("the unit", 300, a.saw(Finished))
	want(t, "type", a.get(2).kind.Name, "pike")
}

func TestIncomeAndStorage(t *testing.T) {
	a := newArena(t, plan{terrain: coast, setup: Setup{Sides: []Side{{}}}})
	a.put("tidemill", 0, 1500, 512)
	a.put("geothermal", 0, 512, 512)
	a.run(5 * TicksPerSecond)
	want(t, "energy", a.Side(0).Energy, Resource{
		Stock:   700 * fixed.One,
		Storage: 700 * fixed.One,
		Income:  170 * fixed.One,
	})
}

func TestSensors(t *testing.T) {
	a := newArena(t, plan{terrain: coast})
	a.put("mast", 2, 1000, 300) // an ally's
	a.put("veil", 1, 300, 1100)
	for _, c := range []struct {
		what, name     string
		x, z           int32
		seen, detected bool
	}{
		{"in sight", "mason", 900, 500, true, true},
		{"on radar", "mason", 900, 1300, false, true},
		{"out of range", "mason", 900, 1900, false, false},
		{"stealthy", "sexton", 800, 1300, false, false},
		{"jammed", "mason", 350, 1000, false, false},
		{"cloaked", "beetle", 800, 400, false, true},
		{"on sonar", "moray", 1500, 600, false, true},
		{"submerged out of sonar's range", "moray", 1500, 1200, false, false},
	} {
		id := a.dummy(c.name, 1, c.x, c.z)
		a.run(2 * TicksPerSecond)
		want(t, c.what, [2]bool{a.Sees(0, id), a.get(id).Detected&1 != 0}, [2]bool{c.seen, c.detected})
	}
}

func TestAlliesHoldTheirFire(t *testing.T) {
	a := newArena(t, plan{})
	a.put("jackal", 0, 512, 512)
	a.put("jackal", 2, 512, 400)
	a.run(200)
	want(t, "shots", a.count(Fired), 0)
}

func TestVictory(t *testing.T) {
	for victory, overWithTheCommander := range map[Victory]bool{LastCommander: true, LastStanding: false} {
		a := newArena(t, plan{setup: Setup{Victory: victory, Sides: []Side{{Team: 3}, {Team: 5}}}})
		commander, other := a.put("marshal", 0, 200, 200), a.put("solar", 0, 900, 200)
		a.put("marshal", 1, 1800, 1800)
		a.step(on(order.Remove, commander, 0))
		a.run(2 * TicksPerSecond)
		if _, over := a.Winner(); over != overWithTheCommander {
			t.Fatalf("%s: over is %v once the commander is gone", victory, over)
		} else if !over {
			a.step(on(order.Remove, other, 0))
			a.run(TicksPerSecond)
		}
		want(t, "event", a.last(Ended).String(), "team 5 won")
		want(t, "the loser is out", a.Side(0).Defeated && a.gone(other)(), true)
	}
}

func TestARefereeCanAnswerALossOnAnyTick(t *testing.T) {
	for tick := range TicksPerSecond {
		a := newArena(t, plan{setup: Setup{Victory: LastCommander, Sides: []Side{{Team: 0}, {Team: 1}}}})
		commander := a.put("marshal", 0, 200, 200)
		a.put("marshal", 1, 1800, 1800)
		a.run(tick)
		a.step(on(order.Remove, commander, 0))
		a.step(order.Order{Kind: order.Spawn, Name: "marshal", SpawnAt: xz(200, 200)})
		a.run(TicksPerSecond)
		want(t, "endings", a.count(Ended), 0)
	}
}

func TestABadSetupIsRefused(t *testing.T) {
	game, _ := sharedGame()
	one := []Side{{}}
	for message, setup := range map[string]Setup{
		"0 sides":                {},
		"team below 16":          {Sides: []Side{{Team: 16}}},
		"victory is":             {Sides: one, Victory: "points"},
		"limit is negative":      {Sides: one, UnitLimit: -1},
		`did you mean "jackal"?`: {Sides: one, Units: []Placement{{Type: "jakal"}}},
		"no such side":           {Sides: one, Units: []Placement{{Type: "jackal", Side: 1}}},
		"off the map":            {Sides: one, Units: []Placement{{Type: "jackal", At: xz(-1, 0)}}},
	} {
		if _, err := New(game, gamedata.FlatMap(16, 16), setup); err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("got %v, want an error with %q", err, message)
		}
	}
}

func TestLabelsAndExplanations(t *testing.T) {
	a := newArena(t, plan{})
	a.plant("rock", 100, 100)
	a.step(to(order.Fire, a.put("jackal", 1, 512, 512), 512, 350))
	a.await("a shot", 60, a.saw(Fired))
	path := func(text string) state.Path {
		p, err := schema.ParsePath(text)
		want(t, "error", err, nil)
		return p
	}
	for row, label := range map[string]string{
		"unit[1]": "Jackal, side 1", "piece[1:1]": "turret of Jackal", "motion[1:14]": "turret of Jackal",
		"weapon[1:0]": "repeater of Jackal", "projectile[2]": "repeater, from unit[1]",
		"feature[1]": "rock", "unit[9]": "", "side[0]": "",
	} {
		want(t, row, a.Label(a.State(), path(row)), label)
	}
	want(t, "a type", a.Explain(a.State(), path("unit[1].type"), int64(a.get(1).Type)), "Jackal")
	thread := a.threads.Of(0)[0]
	field := state.Path{Table: "thread", ID: state.ChildID(1, thread.Slot), Field: "pc"}
	unitType, pc, isInstruction := InstructionIn(a.State(), field, int64(thread.PC))
	want(t, "a pc is an instruction", isInstruction, true)
	want(t, "its unit type", unitType, int64(a.get(1).Type))
	want(t, "its number", pc, thread.PC)
}
