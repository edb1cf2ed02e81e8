package reduce

import (
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// inputs is a match as a source. It has a start and orders, and no outcome.
type inputs struct{ match Match }

func (s inputs) First() uint32 { return s.match.First }
func (s inputs) Last() uint32  { return s.match.Last }
func (s inputs) Fresh() bool   { return s.match.start.Schema == nil }

func (s inputs) Orders(tick uint32) ([]replay.Order, error) {
	var orders []replay.Order
	for _, o := range s.match.orders[s.match.after(tick-1):s.match.after(tick)] {
		orders = append(orders, o.order)
	}
	return orders, nil
}

func (inputs) Schema() state.Schema                  { return nil }
func (inputs) Hash(uint32) (uint64, error)           { return 0, replay.ErrNotStored }
func (inputs) Sketch(uint32) (*replay.Sketch, error) { return nil, replay.ErrNotStored }

func (s inputs) Keyframes() []uint32 {
	if s.Fresh() {
		return nil
	}
	return []uint32{s.match.First}
}

func (s inputs) State(tick uint32) (state.Snapshot, error) {
	if s.Fresh() || tick != s.match.First {
		return state.Snapshot{}, replay.ErrNotStored
	}
	return s.match.start, nil
}
