package sim

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

const (
	builds   = "Builder=1;WorkerTime=100;"
	openYard = "FootprintX=4;FootprintZ=4;YardMap=yyyy yyyy yyyy yyyy;"
	forEver  = "{ while (1) sleep 1000; return 0; }"
)

func TestAnAttackThatGetsNowhereSaysWhy(t *testing.T) {
	for reason, m := range map[string]mod{
		"its aim script refuses, or is killed": {script: "AimWeapon1(h, p) { return 0; }"},
		"its aim script does not return":       {a: drives, script: "AimWeapon1(h, p) " + forEver},
		"its BlockShot script blocks every shot": {
			script: "BlockShot1(id, block) { block = 1; return 0; }",
		},
		"its shells do not carry as far as the target": {gun: "weapontype=Cannon;weaponvelocity=50;"},
		"the target is outside the cone of its weapon": {a: "WeaponMainDir1=0 0 -1;MaxAngleDif1=90;"},
		"its weapon has no turret, and it does not face the target": {
			gun: "turret=0;", script: "Create() { set 82 to 0; return 0; }",
		},
	} {
		a := m.arena(t)
		a.duel()
		a.await(reason, 3000, a.saw(Abandoned))
		want(t, "reason", a.last(Abandoned).Reason, reason)
	}
}

func TestWorkThatGetsNowhereSaysWhy(t *testing.T) {
	for reason, m := range map[string]mod{
		"its StartBuilding script never sets INBUILDSTANCE": {a: builds, script: "StartBuilding() { return 0; }"},
		"its Activate script never sets INBUILDSTANCE": {
			a: builds + openYard, b: drives, script: "Activate() { return 0; }",
		},
		"a unit stays on its pad":           {a: builds + openYard, b: "MaxVelocity=0.00001;"},
		"the limit of that type is reached": {a: builds + openYard, b: drives + "UnitRestricted=1;"},
		"it is too slow to get there":       {a: builds + "MaxVelocity=0.00001;BuildDistance=1;"},
		"it is out of its reach":            {a: builds + "BuildDistance=1;"},
	} {
		a := m.arena(t)
		o := build(a.dummy("a", 0, 400, 600), "b", 400, 480)
		o.Count = 2
		a.step(o)
		a.await(reason, 3000, a.saw(Abandoned))
		want(t, "reason", a.last(Abandoned).Reason, reason)
	}
}

func TestASlowBuilderStillBuilds(t *testing.T) {
	a := mod{a: "Builder=1;WorkerTime=10;", b: "BuildTime=50;"}.arena(t)
	a.step(build(a.dummy("a", 0, 400, 600), "b", 400, 500))
	if ticks := a.await("the end", 200, a.saw(Finished)); ticks < 145 {
		t.Errorf("50 points at 10 a second took %d ticks", ticks)
	}
}

func TestProductsLeaveAYardWithoutADoor(t *testing.T) {
	a := mod{a: builds + "FootprintX=4;FootprintZ=4;YardMap=oooo oyyo oyyo oooo;", b: drives}.arena(t)
	o := build(a.dummy("a", 0, 400, 600), "b", 0, 0)
	o.Count = 3
	a.step(o)
	a.await("three products", 600, func() bool { return a.count(Finished) == 3 })
}

func TestAUnitClosesPastAWeaponThatNeverAnswers(t *testing.T) {
	a := mod{a: drives + "Weapon2=gun;", script: "AimWeapon1(h, p) " + forEver}.arena(t)
	far := *a.game.Weapon("gun")
	far.Range *= 2
	a.kindNamed("a").mounts[0].Weapon = &far
	gunner, target := a.dummy("a", 0, 400, 950), a.dummy("b", 1, 400, 400)
	a.step(on(order.Attack, gunner, target))
	a.await("the second weapon to hit", 900, a.hurt(target))
	want(t, "the second weapon's target", a.gun(gunner, 1).Target, target)
}

// Units of every trade are packed on a beach, and each is given one order there.
func TestEveryOrderInACrowdEnds(t *testing.T) {
	const units, limit = 24, 20 * 60 * TicksPerSecond
	types := strings.Fields("jackal pike bison mason newt dray stork buzzard hornet cutter moray")
	kinds := []order.Kind{order.Move, order.Attack, order.Load, order.Unload, order.Build, order.Reclaim}
	rapid.Check(t, func(t *rapid.T) {
		a := newArena(t, plan{terrain: coast})
		place := func() (x, z int32) {
			return rapid.Int32Range(900, 1200).Draw(t, "x"), rapid.Int32Range(900, 1100).Draw(t, "z")
		}
		for range units {
			x, z := place()
			a.dummy(rapid.SampledFrom(types).Draw(t, "type"), rapid.Uint8Range(0, 1).Draw(t, "side"), x, z)
		}
		var orders []order.Order
		for id := uint32(1); id <= units; id++ {
			x, z := place()
			switch kind := rapid.SampledFrom(kinds).Draw(t, "kind"); kind {
			case order.Build:
				orders = append(orders, build(id, "solar", x, z))
			case order.Move, order.Unload:
				orders = append(orders, to(kind, id, x, z))
			default:
				orders = append(orders, on(kind, id, rapid.Uint32Range(1, units).Draw(t, "target")))
			}
		}
		for a.Step(orders); a.busyUnit() != 0; a.Step(nil) {
			for _, e := range a.Events() {
				// An attack goes on for as long as it does harm, even if its target is mended as fast.
				if a.Tick() > limit/2 && e.Kind == Hit && e.Other != 0 && e.Other == a.busyUnit() {
					a.clearCommands(a.get(e.Other))
				}
			}
			if a.Tick() == limit {
				u := a.get(a.busyUnit())
				t.Fatalf("a %s is still at %+v\n%+v", u.kind.Name, *a.current(u), *u.unit)
			}
		}
	})
}

// busyUnit returns a unit that is free to work on an order that it was given, or 0.
func (a *arena) busyUnit() uint32 {
	for i := range a.units {
		if c := a.current(a.actor(i)); c != nil && !c.Auto && a.units[i].free() {
			return a.units[i].ID
		}
	}
	return 0
}

func TestAFrameCountsItsTicksApartFromOrders(t *testing.T) {
	for revision, counts := range map[int][2]uint16{2: {0, 100}, 3: {100, 0}} {
		a := newArena(t, plan{game: underRevision(revision)})
		frame := a.create(a.kindNamed("foundry"), 0, xz(400, 400), 0, 100).ID
		a.run(100)
		want(t, "untended and neglect", [2]uint16{a.get(frame).Untended, a.get(frame).Neglect}, counts)
		a.run(60)
		want(t, "the work left after 160 ticks", a.get(frame).WorkLeft, 100)
		a.step()
		want(t, "it has decayed after 161", a.get(frame).WorkLeft > 100, true)
	}
}

// underRevision has the simulation play a game by the rules of a revision.
func underRevision(revision int) func(*defs.Game) {
	return func(g *defs.Game) { g.Rules, g.Ruleset = revision, defs.RulesetOf(revision, g.Profile) }
}
