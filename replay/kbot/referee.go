package kbot

import (
	"fmt"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/sim"
)

// Referee is a match's own rules. It is called before every step, from tick 0 on, when the world's Events
// are those of the step before. It must not change the world. The orders that it returns apply in that
// next step, after all others, and with the host's authority: they may command any unit, spawn, remove
// and end the match.
//
// The orders are recorded like any others, so a replay verifies without the referee, which need not be
// deterministic. An order that is invalid or cannot apply gives an event [sim.Rejected].
type Referee func(w *sim.World) []order.Order

// The limits of what one call of a [Referee] may return.
const (
	MaxRefereeOrders = 10_000
	maxRefereeBytes  = 512 << 10 // as a frame; with a bot for every side, a tick still fits in a replay
)

// Fault says that a referee or a user's bot has panicked or passed a limit. The engine is not at fault,
// so the match ends at Tick with a complete replay.
type Fault struct {
	Who   string // such as "the referee" or "the bot of side 1"
	Tick  uint32 // the last that was played
	Cause string
}

// Error says who failed, when and why.
func (f *Fault) Error() string {
	return words.OneLine(fmt.Sprintf("%s failed after tick %d: %s", f.Who, f.Tick, f.Cause))
}

// Ask calls a [Referee] or a bot, and returns a copy of its orders that a replay can hold. The error is a
// [*Fault] that names the function as who.
func Ask(who string, give func(*sim.World) []order.Order, w *sim.World) ([]order.Order, error) {
	tick := w.Tick()
	fault := func(format string, args ...any) error { return &Fault{who, tick, fmt.Sprintf(format, args...)} }
	var orders []order.Order
	if crash := replay.Guard(nil, tick, func() { orders = give(w) }); crash != nil {
		where := ""
		if len(crash.Calls) > 0 {
			where = fmt.Sprint(crash.Calls[0])
		}
		return nil, fault("it panicked: %s%s", crash.Message, words.Aside(where))
	}
	if len(orders) > MaxRefereeOrders {
		return nil, fault("it gave %d orders in one tick; the limit is %d", len(orders), MaxRefereeOrders)
	}
	frame := order.AppendFrame(nil, orders)
	if len(frame) > maxRefereeBytes {
		return nil, fault("its orders for one tick take %d bytes; the limit is %d", len(frame), maxRefereeBytes)
	}
	copied, err := order.DecodeFrame(frame)
	if err != nil {
		return nil, fault("it gave an order that no replay can hold: %v", err)
	}
	return copied, nil
}
