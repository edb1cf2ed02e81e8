package engine

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/kbot-replay/kbot-replay/replay"
)

func openRequest(h *replay.Header) *request {
	if h.Import != nil {
		return &request{Op: OpOpen, Setup: h.Setup}
	}
	match := &matchInfo{Engine: h.Engine, Rules: h.Rules, TicksPerSecond: h.TicksPerSecond}
	return &request{Op: OpOpen, Match: match, SetupBytes: h.Setup, GameBytes: h.Game}
}

func stepRequest(orders []replay.Order, imported bool) *request {
	encoded := encodeOrders(orders, imported)
	return &request{Op: OpStep, Orders: encoded.Orders, OrderBytes: encoded.OrderBytes}
}

// line encodes a request as it is sent.
func (q *request) line() ([]byte, error) {
	q.Protocol = version
	line, err := json.Marshal(q)
	return append(line, '\n'), err
}

// CheckRequests returns an error unless the orders of a replay take a new engine to a tick.
// That may be the tick at which its recorder crashed.
func CheckRequests(r *replay.Reader, tick uint32) error {
	stretches := r.Stretches()
	first := stretches[0]
	switch imported := r.Header().Import; {
	case imported != nil && imported.OrdersKey == "":
		return errors.New("it was imported without its orders; import the dump again with --orders KEY " +
			"(a game that has none can write an empty list)")
	case !first.Fresh():
		return fmt.Errorf("it starts at tick %d, and an engine at tick 0; use a recording from the start of the match",
			first.First())
	case tick <= first.End():
		return nil
	}
	if _, err := r.At(tick); err != nil && tick != stretches[len(stretches)-1].End() {
		return err
	}
	return fmt.Errorf("its orders break off after tick %d, so they do not lead to tick %d", first.End(), tick)
}

// WriteRequests writes the lines that take a new engine to a tick of a replay: "open", and a "step" for each
// tick. With them on its standard input, an engine can run alone, for example in a debugger.
func WriteRequests(ctx context.Context, w io.Writer, r *replay.Reader, tick uint32) error {
	if err := CheckRequests(r, tick); err != nil {
		return err
	}
	buffered := bufio.NewWriter(w)
	q := openRequest(r.Header())
	for at := uint32(0); ; at++ {
		line, err := q.line()
		if err == nil {
			_, err = buffered.Write(line)
		}
		if err := errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		if at == tick {
			return buffered.Flush()
		}
		orders, err := r.Stretches()[0].Orders(at + 1)
		if err != nil {
			return errors.Join(err, buffered.Flush())
		}
		q = stepRequest(orders, r.Header().Import != nil)
	}
}
