package random

import (
	"math/rand/v2"
	"slices"

	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/replay/scenario"
	"github.com/kbot-replay/kbot-replay/sim"
)

// Player gives the orders of a match, for all its sides.
type Player struct {
	dice
	match   *Match
	opening uint32       // the first tick whose orders it generates
	kinds   []order.Kind // the kinds that it gives, each repeated by its weight
	pace    int          // ticks between orders, on average
	truce   bool         // it has every unit hold its fire at first
	bot     *scenario.Bot

	// What it sees in the present tick.
	world *sim.World
	units []sim.UnitInfo
}

// Player returns a player that generates the rest of the match's orders.
func (m *Match) Player(r *rand.Rand) *Player {
	d := dice{r}
	p := &Player{dice: d, match: m, opening: uint32(len(m.Orders)) + 1}
	p.pace = pick(d, 5, 15, 15, 40, 100)
	p.truce = d.oneIn(4)
	for _, kind := range order.Kinds() {
		weight := habits[kind].weight
		if d.oneIn(3) {
			weight = 0
		}
		p.kinds = append(p.kinds, slices.Repeat([]order.Kind{kind}, weight)...)
	}
	p.kinds = append(p.kinds, order.Stance) // which suits every unit
	if d.oneIn(10) {
		p.bot = scenario.NewBot(0)
	}
	return p
}

// Orders returns the orders of a world's next step, and keeps them in the match.
func (p *Player) Orders(w *sim.World) []order.Order {
	tick := w.Tick() + 1
	if tick >= p.opening {
		p.match.Orders = append(p.match.Orders, p.makeUp(w, tick == p.opening))
	}
	return p.match.Orders[tick-1]
}

func (p *Player) makeUp(w *sim.World, isOpening bool) (orders []order.Order) {
	if p.bot != nil {
		orders = slices.Clone(p.bot.Orders(w))
	}
	if !isOpening && !p.oneIn(p.pace) {
		return orders
	}
	p.world = w
	p.units = slices.AppendSeq(p.units[:0], w.Units())
	if len(p.units) == 0 {
		return append(orders, p.order(order.Spawn, sim.UnitInfo{Type: p.match.types[0]}))
	}
	if isOpening && p.truce {
		orders = append(orders, order.Order{Kind: order.Stance, UnitIDs: idsOf(p.units), FireMode: order.HoldFire})
	}
	count := pick(p.dice, 1, 1, 1, 2)
	if isOpening {
		count += p.IntN(min(len(p.units), 20))
	}
	for range count {
		orders = append(orders, p.instruct()...)
	}
	return orders
}

// instruct gives a unit something to do. Now and then it is something that the unit cannot.
func (p *Player) instruct() []order.Order {
	if p.oneIn(20) {
		return []order.Order{p.wildOrder()}
	}
	u := pick(p.dice, p.units...)
	if !p.oneIn(4) {
		u = prefer(p.dice, p.units, func(u sim.UnitInfo) bool { return u.Orders == 0 && u.Production == 0 })
	}
	kind := prefer(p.dice, p.kinds, func(kind order.Kind) bool { return habits[kind].suits(u.Type) })
	orders := []order.Order{p.order(kind, u)}
	if next := habits[kind].then; next != 0 && !p.oneIn(3) {
		sequel := p.order(next, u)
		sequel.Queued = slices.Contains(next.Form().May, "queued")
		orders = append(orders, sequel)
	}
	return orders
}

func idsOf(units []sim.UnitInfo) (ids []uint32) {
	for _, u := range units {
		ids = append(ids, u.ID)
	}
	return ids
}
