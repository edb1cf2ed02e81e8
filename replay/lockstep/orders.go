package lockstep

import (
	"errors"
	"slices"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/replay/scenario"
	"github.com/kbot-replay/kbot-replay/replay/wire"
	"github.com/kbot-replay/kbot-replay/sim"
)

// noSide is the side of the orders of a script or a referee, and the owner of an unknown unit.
const noSide = -1

// maxLoggedRejections is how many different rejections one match logs.
const maxLoggedRejections = 100

// sideOrder is an order and the side that gave it.
type sideOrder struct {
	scenario.Given // a seat's order has no From
	side           int
}

func ordersOf(all []sideOrder) (orders []order.Order) {
	for i := range all {
		orders = append(orders, all[i].Order)
	}
	return orders
}

// orderTick is the tick at which an order that is given now applies.
func (m *match) orderTick() uint32 { return m.world.Tick() + uint32(m.host.options.InputDelay) + 1 }

// answerOrder is handleOrder for a client that wants to know the outcome. An order that is dropped, as a
// duplicate or because the match is over, gets no answer.
func (m *match) answerOrder(p *member, o *order.Order, seq uint64) {
	tick := m.orderTick()
	before := len(m.scheduled[tick])
	answer := wire.Answer{Seq: seq, Error: m.handleOrder(p, o, seq)}
	if answer.Error == nil && len(m.scheduled[tick]) == before {
		return
	}
	if answer.Error == nil {
		answer.Tick = tick
	}
	p.out.send(mustEncode(wire.ServerMessage{Type: wire.TypeAnswer, Answer: &answer}))
}

// handleOrder schedules a player's order, if the player may give it.
func (m *match) handleOrder(p *member, o *order.Order, seq uint64) *wire.Error {
	s := p.seat
	switch {
	case s == nil:
		return wire.Forbidden.Errorf("a spectator cannot give orders")
	case seq != 0 && seq <= s.seq: // it was sent again after a reconnect
		return nil
	}
	s.seq = max(s.seq, seq)
	cost := 1 + len(o.UnitIDs)/idsPerOrder
	switch err := o.Validate(); {
	case err != nil:
		return wire.Malformed.Errorf("%v", err)
	case m.runner.over(): // it is dropped, like those that were scheduled past the end
		return nil
	case cost > s.allowance:
		return wire.Limited.Errorf("too many orders; the limit is %d a tick, or %d at once", ordersPerTick, orderBurst)
	}
	s.allowance -= cost
	if refusal := m.authoriseOrder(s.side, o); refusal != nil {
		return refusal
	}
	m.schedule(m.orderTick(), s.side, []scenario.Given{{Order: *o}})
	return nil
}

// authoriseOrder checks that a side may give an order. The answer still holds when the order applies,
// because an id never changes sides: a captured unit gets a new one.
func (m *match) authoriseOrder(side int, o *order.Order) *wire.Error {
	if o.Kind == order.Spawn || o.Kind == order.Remove {
		if !m.host.options.Sandbox {
			return wire.Forbidden.Errorf("a %v order needs a sandbox", o.Kind)
		}
		return nil
	}
	switch err := o.Authorise(side, m.owner); {
	case errors.Is(err, order.ErrNoUnit):
		return wire.NotFound.Errorf("%v", err)
	case err != nil:
		return wire.Forbidden.Errorf("%v", err)
	}
	return nil
}

// owner returns the side of a unit, living or dead, or noSide.
func (m *match) owner(id uint32) int {
	if uint64(id) >= uint64(len(m.owners)) {
		return noSide
	}
	return int(m.owners[id])
}

func (m *match) noteOwner(u sim.UnitInfo) {
	for len(m.owners) <= int(u.ID) {
		m.owners = append(m.owners, noSide)
	}
	m.owners[u.ID] = int8(u.Side)
}

// noteNewOwners notes the owners of the units that the last tick made, which its events name.
func (m *match) noteNewOwners() {
	for _, e := range m.world.Events() {
		for _, id := range [...]uint32{e.Unit, e.Other} {
			if id != 0 && m.owner(id) == noSide {
				if u, alive := m.world.Unit(id); alive {
					m.noteOwner(u)
				}
			}
		}
	}
}

// logRejections logs the orders of the scenario and its referee that the last tick rejected.
func (m *match) logRejections(orders []sideOrder) {
	for _, e := range m.world.Events() {
		if e.Kind == sim.Rejected && orders[e.Value].side == noSide {
			m.logRejection(orders[e.Value].Rejection(e.Reason))
		}
	}
}

// logRejection logs a message the first time only, since a trigger or a bot may repeat its order on every tick.
func (m *match) logRejection(message string) {
	if !m.rejections[message] && len(m.rejections) < maxLoggedRejections {
		m.rejections[message] = true
		m.logf("tick %d: %s", m.world.Tick(), words.OneLine(message))
	}
}

// schedule adds orders to a later tick, and sends them to the members that want commands.
func (m *match) schedule(tick uint32, side int, orders []scenario.Given) {
	earlier := len(m.scheduled[tick])
	for _, o := range orders {
		m.scheduled[tick] = append(m.scheduled[tick], sideOrder{o, side})
	}
	if slices.ContainsFunc(m.members, (*member).wantsCommands) {
		m.sendCommands(tick, ordersOf(m.scheduled[tick][earlier:]), (*member).wantsCommands)
	}
}

func (m *match) sendCommands(tick uint32, orders []order.Order, to func(*member) bool) {
	const perMessage = 10_000
	for some := range slices.Chunk(orders, perMessage) {
		command := wire.Command{Tick: tick, Orders: some}
		if data, err := wire.Encode(wire.ServerMessage{Type: wire.TypeCommand, Command: &command}); m.check(err) {
			m.broadcast(data, to)
		}
	}
}
