package sim

import (
	"strings"
	"testing"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/order"
)

// outcomes has a test for every kind of order.
var outcomes = map[order.Kind]func(*arena){
	order.Move: func(a *arena) {
		id := a.put("jackal", 0, 200, 200)
		a.step(to(order.Move, id, 600, 200), queued(to(order.Move, id, 600, 600)))
		a.await("the first leg", 600, func() bool { return a.commands.Len(0) == 1 })
		a.wantNear(id, 600, 200, 8)
		a.await("the second", 600, a.idle(id))
		a.wantNear(id, 600, 600, 8)
	},
	order.Attack: func(a *arena) {
		id, target := a.dummy("jackal", 0, 200, 200), a.dummy("jackal", 1, 700, 500)
		a.step(on(order.Attack, id, target))
		a.await("the kill", 1200, a.gone(target))
		want(a.t, "kills", a.get(id).Kills, 1)
		want(a.t, "wreck", a.game.Features[a.features[0].Type].Name, "jackal_dead")
	},
	order.Stop: func(a *arena) {
		id := a.put("jackal", 0, 200, 900)
		a.step(to(order.Move, id, 200, 100), queued(to(order.Move, id, 900, 100)))
		a.run(30)
		a.step(on(order.Stop, id, 0))
		a.await("rest", 40, a.idle(id))
		a.wantNear(id, 200, 900, 20)
	},
	order.Fire: func(a *arena) {
		id := a.dummy("marshal", 0, 512, 512)
		near := a.dummy("jackal", 1, 512, 420)
		far := a.dummy("jackal", 1, 512, 350)
		o := on(order.Fire, id, far)
		o.Slot = 2
		a.step(o)
		a.await("the shot to pass through both", 120, func() bool { return a.gone(near)() && a.gone(far)() })
		a.run(90)
		want(a.t, "shots", a.count(Fired), 1)
	},
	order.Spawn: func(a *arena) {
		a.step(order.Order{Kind: order.Spawn, Name: "PIKE", Side: 1, SpawnAt: xz(300, 400), Heading: fixed.Quarter})
		u, _ := a.Unit(1)
		want(a.t, "unit", u, UnitInfo{
			ID:      1,
			Type:    a.game.Unit("pike"),
			Side:    1,
			Pos:     xz(300, 400).At(32 * fixed.One),
			Heading: fixed.Quarter,
			Health:  320,
		})
	},
	order.Remove: func(a *arena) {
		id, neighbour := a.put("bison", 0, 512, 512), a.put("jackal", 0, 552, 512)
		a.step(on(order.Remove, id, 0))
		want(a.t, "gone, without blast or wreck", a.gone(id)() && !a.hurt(neighbour)() && len(a.features) == 0, true)
	},
	order.Build: func(a *arena) {
		a.step(build(a.put("mason", 0, 200, 200), "foundry", 512, 512))
		a.await("the factory", 1500, a.saw(Finished))
		a.step(order.Order{Kind: order.Build, UnitID: 2, Name: "pike", Count: 2}, to(order.Move, 2, 800, 800))
		a.await("its products", 1200, func() bool { return a.count(Finished) == 3 })
		a.run(600)
		a.wantNear(3, 800, 800, 8)
		a.wantNear(4, 800, 800, 96)
		want(a.t, "the factory is shut", a.get(2).Active || a.get(2).YardOpen, false)
	},
	order.Patrol: func(a *arena) {
		id := a.put("pike", 0, 200, 200)
		a.step(to(order.Patrol, id, 900, 200))
		at := func(x int32) func() bool { return func() bool { return a.get(id).near(xz(x, 200), cellSize) } }
		a.await("the far end", 600, at(900))
		intruder := a.dummy("mast", 1, 550, 440)
		a.await("the fight on the way", 600, a.gone(intruder))
		a.await("the near end", 600, at(200))
		a.await("the far end again", 600, at(900))
	},
	order.Stance: func(a *arena) {
		id, target := a.put("jackal", 0, 512, 512), a.dummy("jackal", 1, 512, 380)
		a.step(order.Order{Kind: order.Stance, UnitIDs: []uint32{id}, FireMode: order.ReturnFire})
		a.run(120)
		want(a.t, "shots before it is hit", a.count(Fired), 0)
		a.step(on(order.Fire, target, id))
		a.await("its answer", 200, a.hurt(target))
		a.step(order.Order{Kind: order.Stance, UnitIDs: []uint32{id}, FireMode: order.HoldFire})
		a.run(15)
		shots := a.count(Fired)
		a.run(120)
		want(a.t, "shots on hold", a.count(Fired), shots)
	},
	order.SelfDestruct: func(a *arena) {
		id := a.put("bison", 0, 512, 512)
		spared := a.put("bison", 0, 900, 900)
		neighbour := a.put("jackal", 0, 552, 512)
		a.step(on(order.SelfDestruct, id, 0), on(order.SelfDestruct, spared, 0))
		a.step(on(order.SelfDestruct, spared, 0))
		want(a.t, "seconds", (a.await("the blast", 200, a.gone(id))+2)/TicksPerSecond, 5)
		a.run(30)
		want(a.t, "the neighbour is hurt and the other spared", a.hurt(neighbour)() && !a.hurt(spared)(), true)
	},
	order.Load: func(a *arena) {
		id := a.put("dray", 0, 200, 200)
		first := a.put("jackal", 0, 500, 200)
		second := a.put("pike", 0, 500, 400)
		a.step(on(order.Load, id, first), queued(on(order.Load, id, second)), queued(to(order.Move, id, 900, 900)))
		a.await("the trip", 2000, a.idle(id))
		want(a.t, "carriers", [2]uint32{a.get(first).Carrier, a.get(second).Carrier}, [2]uint32{id, id})
		a.wantNear(first, 900, 900, 64)
		a.doom(a.get(id), destroyed)
		a.run(2)
		want(a.t, "units left after the carrier dies", len(a.units), 0)
	},
	order.Unload: func(a *arena) {
		for i, name := range []string{"stork", "dray"} {
			z := 300 + 600*int32(i)
			id, cargo := a.put(name, 0, 200, z), a.put("jackal", 0, 400, z)
			a.step(on(order.Load, id, cargo), queued(to(order.Unload, id, 900, z)))
			a.await("the trip", 1500, func() bool { return a.count(Unloaded) > i })
			a.wantNear(cargo, 900, z, 32)
			a.step(to(order.Move, cargo, 900, z+200))
			a.await("the cargo to drive off", 600, a.idle(cargo))
			a.wantNear(cargo, 900, z+200, 8)
		}
	},
	order.Capture: func(a *arena) {
		id, target := a.dummy("marshal", 0, 200, 200), a.dummy("jackal", 1, 500, 200)
		a.get(target).Health, a.get(target).Kills = 400, 3
		a.step(on(order.Capture, id, target))
		a.await("the capture", 600, a.gone(target))
		prize := a.get(a.last(Captured).Other)
		want(a.t, "side, health and kills", [3]int32{
			int32(prize.Side), prize.Health, int32(prize.Kills),
		}, [3]int32{0, 400, 0})
	},
	order.Reclaim: func(a *arena) {
		id := a.put("sexton", 0, 200, 200)
		a.plant("rock", 512, 256)
		a.sides[0].Metal.Stock = 0
		a.step(to(order.Reclaim, id, 520, 260))
		a.await("the work", 600, a.idle(id))
		want(a.t, "metal", a.Side(0).Metal.Stock, 80*fixed.One)
		want(a.t, "what is left", a.game.Features[a.features[0].Type].Name, "gravel")
	},
	order.Cloak: func(a *arena) {
		id := a.dummy("marshal", 0, 512, 512)
		a.dummy("jackal", 1, 512, 350)
		for _, seen := range []bool{true, false, true} {
			a.run(60)
			want(a.t, "seen", a.Sees(1, id), seen)
			a.step(on(order.Cloak, id, 0))
		}
	},
	order.Kamikaze: func(a *arena) {
		id, target := a.dummy("beetle", 0, 200, 200), a.dummy("pike", 1, 600, 400)
		a.step(on(order.Kamikaze, id, target))
		a.await("both to die", 600, func() bool { return len(a.units) == 0 })
	},
	order.Share: func(a *arena) {
		a.sides[2].Metal.Stock, a.sides[2].Energy.Stock = 0, 0
		a.step(order.Order{
			Kind:        order.Share,
			ShareTo:     2,
			ShareMetal:  70 * fixed.One,
			ShareEnergy: 2 * rich * fixed.One,
		})
		stocks := [4]fixed.Wide{
			a.Side(0).Metal.Stock, a.Side(2).Metal.Stock, a.Side(0).Energy.Stock, a.Side(2).Energy.Stock,
		}
		want(a.t, "stocks", stocks, [4]fixed.Wide{(rich - 70) * fixed.One, 70 * fixed.One, 0, rich * fixed.One})
	},
	order.Unbuild: func(a *arena) {
		id := a.put("foundry", 0, 512, 512)
		a.step(order.Order{
			Kind:   order.Build,
			UnitID: id,
			Name:   "pike",
			Count:  3,
		}, order.Order{Kind: order.Build, UnitID: id, Name: "jackal"})
		a.await("a frame", 300, func() bool { return len(a.units) == 2 })
		a.step(order.Order{Kind: order.Unbuild, UnitID: id, Name: "pike", Count: 9})
		want(a.t, "the frame is gone", a.gone(2)(), true)
		a.await("the next in the queue", 600, a.saw(Finished))
		want(a.t, "product", a.get(a.last(Finished).Unit).kind.Name, "jackal")
	},
	order.Guard: func(a *arena) {
		id, ward := a.put("mason", 0, 200, 200), a.put("jackal", 2, 300, 200)
		a.get(ward).Health = 500
		a.step(on(order.Guard, id, ward), to(order.Move, ward, 900, 700))
		a.run(900)
		a.wantNear(id, 900, 700, 130)
		want(a.t, "the ward's health", a.get(ward).Health, 625)
	},
	order.Resurrect: func(a *arena) {
		id, fallen := a.put("sexton", 0, 200, 200), a.get(a.put("jackal", 1, 512, 256))
		fallen.Health = 0
		fallen.Sampled = 1
		a.doom(fallen, destroyed)
		a.step()
		a.step(to(order.Resurrect, id, 512, 256))
		a.await("the unit", 600, a.saw(Finished))
		u := a.get(a.last(Finished).Unit)
		want(a.t, "a jackal of side 0 with 1 health, and no wreck",
			u.kind.Name == "jackal" && u.Side == 0 && u.Health == 1 && len(a.features) == 0, true)
	},
	order.Activate: func(a *arena) {
		id := a.put("smelter", 0, 512, 512)
		a.activate(a.get(id), false)
		a.step(on(order.Activate, id, 0))
		a.run(TicksPerSecond)
		want(a.t, "metal made and energy used", [2]fixed.Wide{
			a.Side(0).Metal.Income, a.Side(0).Energy.Demand,
		}, [2]fixed.Wide{fixed.One, 40 * fixed.One})
	},
	order.Deactivate: func(a *arena) {
		id := a.put("solar", 0, 512, 512)
		a.run(TicksPerSecond)
		want(a.t, "income while on", a.Side(0).Energy.Income, 20*fixed.One)
		a.step(on(order.Deactivate, id, 0))
		a.run(3 * TicksPerSecond)
		want(a.t, "income while off", a.Side(0).Energy.Income, 0)
		want(a.t, "its script has armoured it", a.get(id).Armored, true)
	},
	order.Stockpile: func(a *arena) {
		id := a.put("silo", 0, 512, 512)
		a.step(order.Order{Kind: order.Stockpile, UnitIDs: []uint32{id}, Count: 2})
		a.run(20 * TicksPerSecond)
		want(a.t, "rounds", a.gun(id, 0).Rounds, 2)
		want(a.t, "metal paid", (rich*fixed.One - a.Side(0).Metal.Stock + fixed.One/2).Floor(), 400)
	},
	order.End: func(a *arena) {
		loser := a.put("jackal", 0, 200, 200)
		a.Step([]order.Order{{Kind: order.End, Team: 1}, {Kind: order.End, Team: order.Draw}})
		events := a.Events()
		want(a.t, "the first order's event", [2]any{events[0].Kind, events[0].Value}, [2]any{Ended, int32(1)})
		want(a.t, "the second's", events[1].Reason, "the match is already over")
		a.run(2 * TicksPerSecond)
		team, over := a.Winner()
		want(a.t, "winner, over, and a loser's unit gone", [3]any{team, over, a.gone(loser)()}, [3]any{1, true, false})
	},
}

func TestEveryOrderHasItsOutcome(t *testing.T) {
	for _, kind := range order.Kinds() {
		t.Run(kind.String(), func(t *testing.T) {
			if outcomes[kind] == nil {
				t.Fatal("this kind of order has no test")
			}
			a := newArena(t, plan{})
			outcomes[kind](a)
			a.checkSound()
			want(t, "abandoned", a.last(Abandoned), Event{})
		})
	}
}

func TestARejectedOrderSaysWhyAndChangesNothing(t *testing.T) {
	const tank, mason, enemy, solar, factory, stork, marshal = 1, 2, 3, 4, 5, 6, 7
	world := func() *arena {
		a := newArena(t, plan{setup: Setup{UnitLimit: 6}})
		for i, name := range []string{"jackal", "mason", "jackal", "solar", "foundry", "stork", "marshal"} {
			a.dummy(name, uint8(flag(i+1 == enemy)), 200+200*int32(i), 200)
		}
		a.plant("vent", 800, 800)
		return a
	}
	untouched := world()
	untouched.step()
	for reason, o := range map[string]order.Order{
		"no such unit":         to(order.Move, 99, 0, 0),
		"no such unit type":    {Kind: order.Spawn, Name: "dragon"},
		"no such side":         {Kind: order.Spawn, Name: "pike", Side: 9},
		"unit limit":           {Kind: order.Spawn, Name: "pike"},
		"off the map":          build(mason, "solar", 9000, 0),
		"kind":                 {Kind: 200},
		"cannot move":          to(order.Move, solar, 0, 0),
		"cannot attack":        on(order.Attack, mason, enemy),
		"no other living unit": on(order.Attack, tank, tank),
		"no such weapon":       {Kind: order.Fire, UnitID: tank, Slot: 1},
		"not a kamikaze":       on(order.Kamikaze, tank, enemy),
		"cannot cloak":         on(order.Cloak, tank, 0),
		"cannot be switched":   on(order.Activate, tank, 0),
		"no stockpile":         on(order.Stockpile, tank, 0),
		"build menu":           build(factory, "kestrel", 0, 0),
		"none of that type":    {Kind: order.Unbuild, UnitID: factory, Name: "pike"},
		"not a builder":        on(order.Build, tank, solar),
		"not an ally":          on(order.Guard, tank, enemy),
		"not an enemy":         on(order.Capture, marshal, tank),
		"cannot be reclaimed":  to(order.Reclaim, mason, 800, 800),
		"no feature there":     to(order.Reclaim, mason, 100, 800),
		"cannot resurrect":     to(order.Resurrect, mason, 800, 800),
		"cannot be carried":    on(order.Load, stork, marshal),
		"not a transport":      to(order.Unload, tank, 0, 0),
		"no side is of that":   {Kind: order.End, Team: 9},
		"gives to itself":      {Kind: order.Share, ShareFrom: 1, ShareTo: 1, ShareMetal: 1},
	} {
		a := world()
		a.Step([]order.Order{o})
		if e := a.Events(); len(e) != 1 || e[0].Kind != Rejected || !strings.Contains(e[0].String(), reason) {
			t.Errorf("%v: got %v, want a rejection with %q", o, e, reason)
		}
		if a.State().Hash() != untouched.State().Hash() {
			t.Errorf("%v changed the world", o)
		}
	}
}

func TestAFullQueueRejects(t *testing.T) {
	a := newArena(t, plan{})
	id := a.put("jackal", 0, 200, 200)
	var orders []order.Order
	for range 2 * maxQueue {
		orders = append(orders, queued(to(order.Move, id, 900, 900)))
	}
	a.Step(orders)
	want(t, "orders queued or rejected", a.commands.Len(0)+len(a.Events()), len(orders))
	a.checkSound()
}
