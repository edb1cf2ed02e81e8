package kbot

import (
	"cmp"
	"context"
	"io"
	"slices"

	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/sim"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

// Match is a match of the simulation, to be played and recorded.
type Match struct {
	Game  *defs.Game
	Map   *defs.Map
	Setup sim.Setup
	Ticks uint32

	// Orders returns the orders of the next tick, given the world as it is now. It may be nil.
	Orders func(w *sim.World) []order.Order

	// Referee may be nil. With one, the recording ends as soon as the match is decided.
	Referee Referee
}

// Record plays the match and writes its replay, as [replay.Record] does. If the referee fails, the error
// is a [*Fault], and the replay is complete up to that tick.
func (m Match) Record(ctx context.Context, w io.Writer) error {
	header, err := NewHeader(m.Game, m.Map, m.Setup)
	if err != nil {
		return err
	}
	e, err := Open(header)
	if err != nil {
		return err
	}
	var fault error
	next := func(tick uint32) ([]replay.Order, error) {
		if _, over := e.world.Winner(); tick > m.Ticks || over && m.Referee != nil {
			return nil, replay.ErrOver
		}
		var orders []order.Order
		if m.Orders != nil {
			orders = m.Orders(e.world)
		}
		var ruled []order.Order
		if m.Referee != nil {
			ruled, fault = Ask("the referee", m.Referee, e.world)
		}
		if fault != nil {
			return nil, replay.ErrOver
		}
		return e.Play(tick, slices.Concat(orders, ruled))
	}
	return cmp.Or(replay.Record(ctx, w, header, 0, replay.Match{Engine: e, Next: next}), fault)
}

// Play runs one tick, and returns its orders as a replay stores them. It is for the Next of a [replay.Match].
func (e *Engine) Play(tick uint32, orders []order.Order) ([]replay.Order, error) {
	encoded := EncodeOrders(orders)
	if crash := replay.Guard(e, tick, func() { e.world.Step(orders) }); crash != nil {
		return encoded, crash
	}
	return encoded, nil
}
