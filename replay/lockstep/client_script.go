package lockstep

import (
	"maps"
	"slices"

	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/sim"
)

// Script returns a function for [ClientOptions.Play] that gives orders by tick, as
// a scenario has them. Each is sent an input delay early, so it applies at its tick
// or as soon after as the network allows; those of ticks that have passed are sent
// at once. Orders for other sides are left out.
func Script(byTick map[uint32][]order.Order) func(*sim.World, Place) []order.Order {
	ticks := slices.Sorted(maps.Keys(byTick))
	return func(w *sim.World, place Place) (orders []order.Order) {
		for ; len(ticks) > 0 && ticks[0] <= w.Tick()+uint32(place.InputDelay)+1; ticks = ticks[1:] {
			for _, o := range byTick[ticks[0]] {
				if keepOwnUnits(&o, w, place.Side) {
					orders = append(orders, o)
				}
			}
		}
		return orders
	}
}

// keepOwnUnits removes other sides' units from an order, and reports whether the side can give what is left.
func keepOwnUnits(o *order.Order, w *sim.World, side int) bool {
	foreign := func(id uint32) bool {
		u, alive := w.Unit(id)
		return !alive || int(u.Side) != side
	}
	switch {
	case o.Kind == order.Spawn:
		return int(o.Side) == side
	case o.Kind == order.Share:
		return int(o.ShareFrom) == side
	case o.Kind.OneUnit():
		return !foreign(o.UnitID)
	}
	o.UnitIDs = slices.DeleteFunc(slices.Clone(o.UnitIDs), foreign)
	return len(o.UnitIDs) > 0
}
