package sim

import (
	"testing"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

// laden adds a transport with tanks aboard, whose ids follow its own.
func (a *arena) laden(name string, passengers int, x, z int32) uint32 {
	id := a.dummy(name, 0, x, z)
	for range passengers {
		cargo := a.dummy("jackal", 0, x, z)
		a.embark(a.get(id), a.get(cargo), -1)
	}
	return id
}

// crowd puts a square of units round a point, with gaps too narrow for a tank.
func (a *arena) crowd(name string, side uint8, x, z, across int32) (ids []uint32) {
	pitch := (a.kindNamed(name).Class.FootprintX + 1) * cellWU
	for n := range across * across {
		ids = append(ids, a.dummy(name, side, x+(n%across-across/2)*pitch, z+(n/across-across/2)*pitch))
	}
	return ids
}

// awaitUnloading wants every passenger of a laden transport set down within some distance of a point.
func (a *arena) awaitUnloading(id uint32, x, z, within int32) {
	a.t.Helper()
	passengers := uint32(a.passengers.Len(a.get(id).i))
	a.await("the end of the order", 6000, a.idle(id))
	want(a.t, "why it gave up", a.last(Abandoned).Reason, "")
	for cargo := id + 1; cargo <= id+passengers; cargo++ {
		u := a.get(cargo)
		want(a.t, "the carrier", u.Carrier, 0)
		want(a.t, "it has a place of its own", a.fits(u.kind).Get(u.kind.anchor(u.at())) && !a.overlaps(u), true)
		a.wantNear(cargo, x, z, within)
	}
}

// pit makes a square round the point 2400, 2000 too deep for a tank, with cliffs for shores.
func pit(cells int32) func(*defs.Map) {
	return func(m *defs.Map) {
		m.SeaLevel = 28
		raise(m, 150-cells/2, 125-cells/2, cells, cells, 0)
	}
}

func TestATransportUnloadsBesideWhatFillsItsPlace(t *testing.T) {
	const x, z = 2400, 2000
	crag := func(m *defs.Map) {
		for row := range int32(15) {
			raise(m, 135, 110+2*row, 30, 1, 200)
		}
	}
	for name, c := range map[string]struct {
		terrain        func(*defs.Map)
		filler         string
		side           uint8
		across, within int32
	}{
		"a crowd":         {nil, "mason", 0, 9, 350},
		"a great crowd":   {nil, "mason", 0, 31, 900},
		"enemies":         {nil, "mason", 1, 15, 500},
		"a host of those": {nil, "mason", 1, 31, 900},
		"buildings":       {nil, "solar", 0, 7, 450},
		"a lake":          {pit(40), "mason", 0, 0, 450},
		"cliffs":          {crag, "mason", 0, 0, 380},
	} {
		for transport, passengers := range map[string]int{"stork": 1, "dray": 4} {
			t.Run(name+"/"+transport, func(t *testing.T) {
				a := newArena(t, plan{cells: 256, terrain: c.terrain})
				id := a.laden(transport, passengers, 1000, z)
				a.crowd(c.filler, c.side, x, z, c.across)
				a.step(to(order.Unload, id, x, z))
				a.awaitUnloading(id, x, z, c.within)
			})
		}
	}
}

func TestAPlaceIsJudgedOnArrival(t *testing.T) {
	for _, transport := range []string{"stork", "dray"} {
		a := newArena(t, plan{})
		id := a.laden(transport, 1, 200, 1000)
		crowd := a.crowd("mason", 0, 1500, 1000, 9)
		a.step(to(order.Unload, id, 1500, 1000))
		a.run(30)
		for _, other := range crowd {
			a.doom(a.get(other), vanished)
		}
		a.awaitUnloading(id, 1500, 1000, cellWU)
	}
}

func TestManyAircraftUnloadAtOnePoint(t *testing.T) {
	a := newArena(t, plan{})
	o := order.Order{Kind: order.Unload, Target: xz(1500, 1000)}
	for n := range int32(120) {
		o.UnitIDs = append(o.UnitIDs, a.laden("stork", 1, 100+50*(n%10), 700+50*(n/10)))
	}
	a.step(o)
	a.await("all to unload", 600, func() bool { return a.count(Unloaded) == len(o.UnitIDs) })
	for _, id := range o.UnitIDs {
		want(t, "it shares a cell", a.overlaps(a.get(id+1)), false)
		a.wantNear(id+1, 1500, 1000, 250)
	}
}

func TestAnAircraftGivesUpOverOpenWater(t *testing.T) {
	a := newArena(t, plan{cells: 256, terrain: pit(100)})
	id := a.laden("stork", 1, 1000, 2000)
	a.step(to(order.Unload, id, 2400, 2000))
	a.await("it to give up", 900, a.saw(Abandoned))
	want(t, "reason", a.last(Abandoned).Reason, string(noRoom))
	a.wantNear(id, 2400, 2000, 170)
}

func TestCargoIsNotLeftOnTheWrongBank(t *testing.T) {
	a := newArena(t, plan{terrain: func(m *defs.Map) {
		m.Void = make([]bool, len(m.Heights))
		for i := range int32(len(m.Void)) {
			m.Void[i] = i%m.Width >= 60 && i%m.Width < 80
		}
	}})
	id := a.laden("dray", 1, 400, 1000)
	a.step(to(order.Unload, id, 1350, 1000))
	a.await("it to give up", 3000, a.saw(Abandoned))
	want(t, "reason", a.last(Abandoned).Reason, string(unreachable))
	want(t, "the carrier", a.get(id+1).Carrier, id)
}

func TestAShipUnloadsOnTheShoreForAPointInland(t *testing.T) {
	a := newArena(t, plan{terrain: coast, game: func(g *defs.Game) {
		ship := g.Unit("cutter")
		ship.CanLoad, ship.TransportSize, ship.TransportCapacity = true, 3, 2
	}})
	id := a.laden("cutter", 2, 1800, 1000)
	a.step(to(order.Unload, id, 600, 1000))
	a.awaitUnloading(id, 1000, 1000, 100)
}

func TestAWideAircraftUnloadsInACorner(t *testing.T) {
	a := newArena(t, plan{game: func(g *defs.Game) {
		class := &g.Unit("stork").Class
		class.FootprintX, class.FootprintZ = 8, 8
	}})
	id := a.laden("stork", 1, 400, 400)
	a.step(to(order.Unload, id, 0, 0))
	a.await("the drop", 900, a.saw(Unloaded))
	a.wantNear(id+1, 0, 0, 2*cellWU)
}

func TestAFullTransportTakesAnOrderToLoadLater(t *testing.T) {
	a := newArena(t, plan{})
	id, next := a.laden("stork", 1, 400, 400), a.dummy("jackal", 0, 900, 900)
	a.Step([]order.Order{on(order.Load, id, next)})
	want(t, "the reason to refuse it now", a.Events()[0].Reason, "it is full")
	a.step(to(order.Unload, id, 600, 400), queued(on(order.Load, id, next)))
	a.await("the second passenger", 1500, func() bool { return a.get(next).Carrier == id })
}

func TestCargoIsJudgedOnArrival(t *testing.T) {
	for surfaces, end := range map[bool]EventKind{true: Loaded, false: Abandoned} {
		a := newArena(t, plan{terrain: coast})
		id, cargo := a.dummy("stork", 0, 100, 100), a.dummy("newt", 0, 1150, 1500)
		want(t, "it is submerged", a.get(cargo).top() < fixed.FromInt(a.terrain.SeaLevel), true)
		a.step(on(order.Load, id, cargo))
		if surfaces {
			a.step(to(order.Move, cargo, 950, 1500))
		}
		a.await(string(end), 1500, a.saw(end))
		want(t, "it has gone there", a.get(id).near(a.get(cargo).at(), 200*fixed.One), true)
	}
}
