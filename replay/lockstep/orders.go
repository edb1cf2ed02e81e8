package lockstep

import (
	"maps"
	"slices"

	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/replay/scenario"
	"github.com/kbot-replay/kbot-replay/replay/wire"
	"github.com/kbot-replay/kbot-replay/sim"
)

// given is an order and the side that gave it, or -1 for the scenario's script.
type given struct {
	order order.Order
	side  int
}

func plain(all []given) (orders []order.Order) {
	for i := range all {
		orders = append(orders, all[i].order)
	}
	return orders
}

// horizon is the tick that an order given now is for.
func (m *match) horizon() uint32 { return m.world.Tick() + uint32(m.host.options.InputDelay) + 1 }

// take schedules a player's order, if it has the right.
func (m *match) take(p *member, o *order.Order, seq uint64) *wire.Error {
	s := p.seat
	switch {
	case s == nil:
		return refuse(wire.Forbidden, "a spectator cannot give orders")
	case seq != 0 && seq <= s.seq:
		return nil
	}
	s.seq = max(s.seq, seq)
	cost := 1 + len(o.UnitIDs)/idsPerOrder
	switch err := o.Validate(); {
	case err != nil:
		return refuse(wire.Malformed, "%v", err)
	case m.runner.over(): // it was on its way, like those that were scheduled past the end
		return nil
	case cost > s.allowance:
		return refuse(wire.Limited, "too many orders; the limit is %d a tick, or %d at once", ordersPerTick, orderBurst)
	}
	s.allowance -= cost
	if refusal := m.authorise(s.side, o); refusal != nil {
		return refusal
	}
	m.schedule(m.horizon(), s.side, []order.Order{*o})
	return nil
}

// authorise can decide now for a later tick, because an id never changes sides: a
// captured unit gets a new one.
func (m *match) authorise(side int, o *order.Order) *wire.Error {
	switch {
	case o.Kind == order.Spawn || o.Kind == order.Remove:
		if !m.host.options.Sandbox {
			return refuse(wire.Forbidden, "a %v order needs a sandbox", o.Kind)
		}
		return nil
	case o.Kind == order.Share && int(o.ShareFrom) != side:
		return refuse(wire.Forbidden, "side %d cannot give away what side %d has", side, o.ShareFrom)
	}
	for _, id := range o.Units() {
		switch owner := m.owner(id); {
		case owner < 0:
			return refuse(wire.NotFound, "there is no unit[%d]", id)
		case owner != side:
			return refuse(wire.Forbidden, "unit[%d] does not belong to side %d", id, side)
		}
	}
	return nil
}

// owner returns the side of a unit, living or dead, or -1.
func (m *match) owner(id uint32) int {
	if uint64(id) >= uint64(len(m.owners)) {
		return -1
	}
	return int(m.owners[id])
}

// noteOwners takes in the starting units, or those of the last tick.
func (m *match) noteOwners() {
	note := func(u sim.UnitInfo) {
		for len(m.owners) <= int(u.ID) {
			m.owners = append(m.owners, -1)
		}
		m.owners[u.ID] = int8(u.Side)
	}
	if m.world.Tick() == 0 {
		for u := range m.world.Units() {
			note(u)
		}
	}
	for _, e := range m.world.Events() {
		for _, id := range [...]uint32{e.Unit, e.Other} {
			if id != 0 && m.owner(id) < 0 {
				if u, alive := m.world.Unit(id); alive {
					note(u)
				}
			}
		}
	}
}

func (m *match) schedule(tick uint32, side int, orders []order.Order) {
	for _, o := range orders {
		m.scheduled[tick] = append(m.scheduled[tick], given{o, side})
	}
	if slices.ContainsFunc(m.members, stock) {
		m.sendCommands(tick, orders, stock)
	}
}

func (m *match) sendCommands(tick uint32, orders []order.Order, to func(*member) bool) {
	const perMessage = 10_000
	for some := range slices.Chunk(orders, perMessage) {
		data, err := wire.Encode(wire.ServerMessage{
			Type:    wire.TypeCommand,
			Command: &wire.Command{Tick: tick, Orders: some},
		})
		if m.check(err) {
			m.broadcast(data, to)
		}
	}
}

// sendScheduled follows a snapshot with the orders that are yet to apply.
func (m *match) sendScheduled(p *member) {
	for _, tick := range slices.Sorted(maps.Keys(m.scheduled)) {
		m.sendCommands(tick, plain(m.scheduled[tick]), func(other *member) bool { return other == p && stock(p) })
	}
}

// openScript schedules the scenario's orders as far as the horizon.
func (m *match) openScript() {
	s := m.offer
	m.scheduled, m.bots = map[uint32][]given{}, map[uint8]*scenario.Bot{}
	for _, side := range s.Bots {
		m.bots[side] = scenario.NewBot(side)
	}
	for tick := range m.horizon() {
		m.schedule(tick+1, -1, s.Orders[tick+1])
	}
}

// runScript moves the horizon on by a tick.
func (m *match) runScript() {
	m.schedule(m.horizon(), -1, m.offer.Orders[m.horizon()])
	for i := range m.seats {
		s := &m.seats[i]
		s.allowance = min(s.allowance+ordersPerTick, orderBurst)
		if bot := m.bots[uint8(i)]; bot != nil && !s.taken {
			m.schedule(m.horizon(), i, bot.Orders(m.world))
		}
	}
}
