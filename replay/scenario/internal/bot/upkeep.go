package bot

import (
	"slices"

	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/sim"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

// runSwitches turns on whatever is off, but has metal makers run only on energy to spare.
func (t *turn) runSwitches() {
	energy := t.stock.Energy
	for _, u := range t.switches {
		on := true
		if t.land.roleOf(u.Type) == maker {
			on = energy.Stock > energy.Storage/2 || u.Active && energy.Stock > energy.Storage/4
		}
		if on && !u.Active {
			t.give(order.Order{Kind: order.Activate, UnitIDs: []uint32{u.ID}})
		} else if !on && u.Active {
			t.give(order.Order{Kind: order.Deactivate, UnitIDs: []uint32{u.ID}})
		}
	}
}

// stockpileSlot returns the slot of a type's first weapon that fires from a stock, or -1.
func stockpileSlot(t *defs.Unit) int {
	return slices.IndexFunc(t.Mounts, func(m defs.Mount) bool { return m.Weapon != nil && m.Weapon.Stockpile })
}

// runStockpiles keeps a round on order for each such weapon, and fires those that wait to be told.
func (t *turn) runStockpiles() {
	const mostRounds = 2
	for _, u := range t.stockpiles {
		if u.RoundsOnOrder == 0 && u.Rounds < mostRounds {
			t.give(order.Order{Kind: order.Stockpile, UnitIDs: []uint32{u.ID}, Count: 1})
		}
		slot := stockpileSlot(u.Type)
		weapon := u.Type.Mounts[slot].Weapon
		if u.Rounds == 0 || u.Orders > 0 || weapon.Interceptor || !weapon.CommandFire || u.Type.Factory {
			continue
		}
		// The blast must not take in the bot's own base.
		enemy, found := nearest(t.enemies, u.Pos.Flat(), weapon.Range, func(e sim.UnitInfo) bool {
			return !e.Type.Mobile && !e.Pos.Flat().Sub(t.land.home).Within(homeRange+weapon.AreaOfEffect/2)
		})
		if found {
			t.give(order.Order{Kind: order.Fire, UnitID: u.ID, Slot: uint8(slot), TargetUnit: enemy.ID})
		}
	}
}
