package sim

import (
	"math"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

// Resource is a side's standing in metal or energy.
type Resource struct {
	Stock, Storage fixed.Wide
	Income, Demand fixed.Wide // in the last second
}

const (
	metal = iota
	energy
	resources
)

// amounts is a quantity of each resource.
type amounts [resources]fixed.Wide

func (s *side) resource(r int) *Resource {
	if r == metal {
		return &s.Metal
	}
	return &s.Energy
}

func (w *World) baseStorage(side uint8) amounts {
	const least = 200
	s := w.setup.Sides[side]
	return amounts{fixed.Wide(max(s.Metal, least)) * fixed.One, fixed.Wide(max(s.Energy, least)) * fixed.One}
}

// bill charges a unit for work that it has done. It pays at the next settlement.
func (w *World) bill(u actor, cost amounts) {
	for w.accounts.Len(u.i) < resources {
		w.accounts.push(u, account{})
	}
	for r, amount := range cost {
		w.accounts.Of(u.i)[r].Bill += amount
	}
}

// inDebt reports whether a unit's side could not pay its last bill, which stops
// it from running up another.
func (w *World) inDebt(u actor) bool { return w.owes(u, metal) || w.owes(u, energy) }

func (w *World) owes(u actor, r int) bool {
	accounts := w.accounts.Of(u.i)
	return len(accounts) > 0 && accounts[r].Debt > 0
}

// ledger totals one side's second.
type ledger struct{ income, storage, debts, bills amounts }

// extractionScale is what a unit type's ExtractsMetal is multiplied by.
const extractionScale = 1000

// settleEconomy, once a second, pays each side's old debts and then its new bills
// from its stock and income, each in proportion when there is too little.
func (w *World) settleEconomy() {
	if !w.due(0, TicksPerSecond) {
		return
	}
	var ledgers, unpaid [MaxSides]ledger
	for i := range w.units {
		u := w.actor(i)
		l := &ledgers[u.Side]
		if u.WorkLeft == 0 {
			w.earn(u, l)
		}
		for r, a := range w.accounts.Of(i) {
			l.debts[r] += a.Debt
			l.bills[r] += a.Bill
		}
	}
	for side := range w.sides {
		l, short := &ledgers[side], &unpaid[side]
		for r, base := range w.baseStorage(uint8(side)) {
			res := w.sides[side].resource(r)
			l.income[r] = w.setup.Sides[side].Difficulty.scale(l.income[r])
			pool := max(res.Stock, 0) + l.income[r]
			short.debts[r] = max(l.debts[r]-pool, 0)
			pool = max(pool-l.debts[r], 0)
			short.bills[r] = max(l.bills[r]-pool, 0)
			*res = Resource{
				min(max(pool-l.bills[r], 0), base+l.storage[r]), base + l.storage[r],
				l.income[r], l.debts[r] + l.bills[r],
			}
		}
	}
	for i := range w.units {
		u := w.actor(i)
		w.carryOver(u, &ledgers[u.Side], &unpaid[u.Side])
		w.buyCloak(u)
	}
}

// earn adds a finished unit's income and storage to a ledger, and bills its upkeep.
func (w *World) earn(u actor, l *ledger) {
	k := u.kind
	l.income[metal] += k.MetalMake
	l.income[energy] += k.EnergyMake
	l.storage[metal] += k.MetalStorage
	l.storage[energy] += k.EnergyStorage
	powered := !w.owes(u, energy)
	switch {
	case !u.Active && u.Speed == 0:
	case k.EnergyUse < 0:
		l.income[energy] -= k.EnergyUse
	case k.EnergyUse > 0 && powered:
		w.bill(u, amounts{energy: k.EnergyUse})
	}
	if u.Active && k.MetalUse < 0 {
		l.income[metal] -= k.MetalUse
	} else if u.Active && k.MetalUse > 0 && !w.owes(u, metal) {
		w.bill(u, amounts{metal: k.MetalUse})
	}
	switch {
	case !u.Active:
	case k.ExtractsMetal > 0 && powered:
		l.income[metal] += k.ExtractsMetal * fixed.Wide(w.metalUnder(u)) / extractionScale
	case k.MakesMetal > 0 && powered:
		l.income[metal] += k.MakesMetal
	case k.WindGenerator > 0:
		l.income[energy] += share(k.WindGenerator, min(max(w.global.WindSpeed, 0), defs.FullWind), defs.FullWind)
	default:
		l.income[energy] += k.TidalGenerator * w.terrain.Tidal >> fractionBits
	}
}

// metalUnder sums the metal of a unit's cells, each counted one higher. A deposit
// sets the metal of the cells that it covers.
func (w *World) metalUnder(u actor) (sum int64) {
	for c := range w.terrain.clip(u.footprint()).Cells {
		value := w.terrain.Metal[w.terrain.offset(c)]
		if f := w.findFeature(w.featureAt.Get(c)); f != nil {
			if def := w.game.Features[f.Type]; def.Indestructible && def.Metal != 0 {
				value = uint8(def.Metal)
			}
		}
		sum += int64(value) + 1
	}
	return sum
}

// carryOver turns a unit's share of what its side left unpaid into its debt.
func (w *World) carryOver(u actor, owed, unpaid *ledger) {
	part := func(own, short, all fixed.Wide) fixed.Wide { return portion(own, int64(short), int64(all)) }
	accounts := w.accounts.Of(u.i)
	for r := range accounts {
		a := &accounts[r]
		a.Debt = part(a.Debt, unpaid.debts[r], owed.debts[r]) + part(a.Bill, unpaid.bills[r], owed.bills[r])
		a.Bill = 0
		a.Overdue = (min(a.Overdue, math.MaxUint16-1) + 1) * uint16(flag(a.Debt > 0))
	}
	if !w.inDebt(u) {
		w.accounts.Truncate(u.i, 0)
	}
}

// buyCloak pays for a second of cloaking from stock, or drops the cloak.
func (w *World) buyCloak(u actor) {
	cost, stock := u.kind.CloakCost, &w.sides[u.Side].Energy.Stock
	if u.Speed > 0 {
		cost = u.kind.CloakCostMoving
	}
	u.Cloaked = u.CloakOn && u.kind.CanCloak && u.able() && u.Exposed == 0 && *stock >= cost
	if u.Cloaked {
		*stock -= cost
	}
}

// orderShare moves what the giver has of the amounts asked.
func (w *World) orderShare(o *order.Order) string {
	if int(max(o.ShareFrom, o.ShareTo)) >= len(w.sides) {
		return "there is no such side"
	}
	for r, asked := range (amounts{o.ShareMetal, o.ShareEnergy}) {
		from, to := w.sides[o.ShareFrom].resource(r), w.sides[o.ShareTo].resource(r)
		gift := max(min(asked, from.Stock), 0)
		from.Stock -= gift
		to.Stock += gift
	}
	return ""
}
