package sim

import (
	"testing"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

// cliff runs from north to south at x = 1024, with a gap of some cells at z = 1600.
func cliff(gap int32) func(*defs.Map) {
	return func(m *defs.Map) {
		raise(m, 64, 0, 2, 100, 200)
		raise(m, 64, 101+gap, 2, m.Height-101-gap, 200)
	}
}

func TestEachClassKeepsToItsGround(t *testing.T) {
	for _, c := range []struct {
		name          string
		from, to, end int32 // along X
		height        int32
	}{
		{"jackal", 600, 1500, 1024, 24},
		{"newt", 600, 1500, 1500, 0},
		{"skater", 600, 1500, 1500, 28},
		{"cutter", 1500, 600, 1064, 25},
		{"moray", 1500, 600, 1072, 14},
		{"kestrel", 1500, 600, 600, 32},
	} {
		t.Run(c.name, func(t *testing.T) {
			a := newArena(t, plan{terrain: coast})
			id := a.put(c.name, 0, c.from, 512)
			a.step(to(order.Move, id, c.to, 512))
			a.await("the end", 1500, func() bool { return a.idle(id)() && !a.get(id).Airborne })
			a.wantNear(id, c.end, 512, 24)
			if y := a.get(id).Pos.Y.Floor(); y < c.height-4 || y > c.height+4 {
				t.Errorf("it ends at height %d, want about %d", y, c.height)
			}
		})
	}
}

func TestOnlyWalkersClimbASteepSlope(t *testing.T) {
	a := newArena(t, plan{terrain: func(m *defs.Map) { raise(m, 64, 0, 64, 128, 32+24) }})
	tank, walker := a.put("jackal", 0, 600, 300), a.put("pike", 0, 600, 900)
	a.step(to(order.Move, tank, 1400, 300), to(order.Move, walker, 1400, 900))
	a.run(900)
	a.wantNear(tank, 992, 300, 16)
	a.wantNear(walker, 1400, 900, 8)
}

func TestAGroupGetsThroughAGap(t *testing.T) {
	a := newArena(t, plan{terrain: cliff(4)})
	o := order.Order{Kind: order.Move, Target: xz(1500, 500)}
	for i := range int32(30) {
		o.UnitIDs = append(o.UnitIDs, a.put([]string{"jackal", "pike", "bison"}[i%3], 0, 300+64*(i%6), 400+64*(i/6)))
	}
	a.step(o)
	a.run(5000)
	for _, id := range o.UnitIDs {
		a.wantNear(id, 1500, 500, 260)
		want(t, "at rest", a.idle(id)(), true)
	}
}

func TestTwoGroupsPassInAGap(t *testing.T) {
	a := newArena(t, plan{terrain: cliff(3)})
	var orders []order.Order
	for i := range int32(6) {
		z := 1400 + 64*i
		orders = append(orders, to(order.Move, a.put("jackal", 0, 800, z), 1400, z),
			to(order.Move, a.put("jackal", 0, 1250, z), 600, z))
	}
	a.step(orders...)
	a.run(3000)
	for _, o := range orders {
		a.wantNear(o.UnitIDs[0], o.Target.X.Floor(), o.Target.Z.Floor(), 64)
	}
}

func TestAUnitGoesRoundWhatAppearsInItsWay(t *testing.T) {
	a := newArena(t, plan{})
	id := a.put("jackal", 0, 512, 1500)
	a.step(to(order.Move, id, 512, 300))
	a.run(30)
	for x := int32(200); x < 840; x += 32 {
		a.plant("jackal_dead", x, 1000)
	}
	a.put("foundry", 0, 512, 600)
	a.await("the end", 2500, a.idle(id))
	a.wantNear(id, 512, 300, 8)
}

func TestAUnitInsideABuildingGetsOut(t *testing.T) {
	a := newArena(t, plan{})
	a.put("silo", 0, 512, 512)
	id := a.put("jackal", 0, 512, 512)
	a.step(to(order.Move, id, 900, 900))
	a.await("the end", 900, a.idle(id))
	a.wantNear(id, 900, 900, 8)
}

func TestTheRouteBudgetIsSharedInTurn(t *testing.T) {
	a := newArena(t, plan{terrain: cliff(4)})
	o := order.Order{Kind: order.Move, Target: xz(1500, 200)}
	for i := range int32(100) {
		o.UnitIDs = append(o.UnitIDs, a.put("jackal", 0, 300+48*(i%10), 100+48*(i/10)))
	}
	waiting := func() (n int32) {
		for i := range a.units {
			n += flag(a.units[i].Travel == planning)
		}
		return n
	}
	a.step(o)
	want(t, "some wait after one tick", waiting() > 0, true)
	a.await("all to have routes", 30, func() bool { return waiting() == 0 })
}

func TestAnAircraftCruisesAboveHillsAndLands(t *testing.T) {
	a := newArena(t, plan{terrain: func(m *defs.Map) { raise(m, 56, 0, 16, 128, 92) }})
	id := a.put("stork", 0, 200, 512)
	a.step(to(order.Move, id, 1800, 512))
	a.await("the ridge", 600, func() bool { return a.get(id).Pos.X > 1024*fixed.One })
	want(t, "its height", a.get(id).Pos.Y, (92+80)*fixed.One)
	a.await("landing", 900, func() bool { return !a.get(id).Airborne })
	a.wantNear(id, 1800, 512, 32)
}

func TestAHurtWarplaneGoesToAPad(t *testing.T) {
	a := newArena(t, plan{})
	pad, id := a.put("roost", 0, 1200, 1200), a.put("kestrel", 0, 300, 300)
	a.get(id).Health = 100
	a.await("the pad", 900, func() bool { return a.get(id).Carrier == pad })
	a.await("take-off", 300, func() bool { return a.get(id).Carrier == 0 })
	want(t, "health", a.get(id).Health, 220)
}
