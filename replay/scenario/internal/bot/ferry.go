package bot

import (
	"slices"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/replay/scenario/internal/site"
	"github.com/kbot-replay/kbot-replay/sim"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

const (
	soldiersPerFerry = 8
	mostFerries      = 2
	ferryDistance    = 2 * rallyDistance // from home, at which a soldier that could walk is set down
)

// ferriesFor returns the transports on a factory's menu that could carry one of the side's soldiers.
func (t *turn) ferriesFor(plant *defs.Unit) []*defs.Unit {
	if t.have[ferry] >= min(t.have[soldier]/soldiersPerFerry, mostFerries) {
		return nil
	}
	return t.options(plant.Menu, ferry, soldierBudget, func(u *defs.Unit) bool {
		return t.affords(u, soldierBudget) && t.land.reaches(u, t.land.toward(ferryDistance)) &&
			slices.ContainsFunc(t.soldiers, func(s sim.UnitInfo) bool { return site.Fits(u, s.Type) })
	})
}

// runFerries has each idle transport take a soldier from home toward the enemy.
func (t *turn) runFerries() {
	for _, f := range t.ferries {
		if f.Orders > 0 {
			continue
		}
		delete(t.fares, f.ID)
		if i := slices.IndexFunc(t.aboard, func(s sim.UnitInfo) bool { return s.Carrier == f.ID }); i >= 0 {
			at := t.landing(f.Type, t.aboard[i].Type)
			t.give(order.Order{Kind: order.Unload, UnitIDs: []uint32{f.ID}, Target: at})
			continue
		}
		fare, found := nearest(t.soldiers, t.land.home, homeRange, func(s sim.UnitInfo) bool {
			return s.Orders == 0 && !t.raiders[s.ID] && !t.ferried[s.ID] && site.Fits(f.Type, s.Type)
		})
		if found {
			t.fares[f.ID], t.ferried[fare.ID] = fare.ID, true
			t.give(order.Order{Kind: order.Load, UnitIDs: []uint32{f.ID}, TargetUnit: fare.ID})
		}
	}
}

// landing returns where to set a soldier down: on the way, or by the enemy if it cannot walk there.
func (t *turn) landing(transport, cargo *defs.Unit) fixed.Vec2 {
	at := t.land.toward(ferryDistance)
	if enemy, ok := t.quarry(t.land.home); ok && transport.CanFly && !t.land.reaches(cargo, enemy.Pos.Flat()) {
		at = enemy.Pos.Flat()
	}
	// The jitter finds other ground after a try that has failed.
	return at.Add(fixed.Along(fixed.Angle(t.roll(fullTurn)), fixed.Num(t.roll(rallyDistance*fixed.One))))
}

// awaitsFerry reports whether a transport is on its way to a soldier.
func (t *turn) awaitsFerry(s sim.UnitInfo) bool {
	return slices.ContainsFunc(t.ferries, func(f sim.UnitInfo) bool { return t.fares[f.ID] == s.ID })
}
