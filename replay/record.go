package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
)

// Match is a match to be played and recorded.
type Match struct {
	Engine Engine

	// Next chooses the orders of a tick, runs that tick on the engine and returns the orders. It
	// mostly ends in a call of [Step]. It returns [ErrOver] once the match is over, and the orders beside a [*Crash].
	Next func(tick uint32) ([]Order, error)

	// Pokes are made after each step. Those of the first tick are the caller's to make.
	Pokes Pokes

	// Summary, if not nil, takes in the events of each tick, and ends the file.
	Summary *Summary
}

// ErrOver is what the Next of a [Match] returns after the last tick.
var ErrOver = errors.New("the match is over")

// Record plays a match on from a tick, which is 0 for a new one, and writes its replay. If the
// engine panics, the error is a [*Crash], with which the file ends. If the match fails otherwise, or ctx
// ends, the file reads as cut off.
func Record(ctx context.Context, w io.Writer, h *Header, first uint32, m Match) error {
	start, err := StateOf(m.Engine)
	if err != nil {
		return err
	}
	r, err := NewRecorder(w, h, first, start)
	if err != nil {
		return err
	}
	return r.playToEnd(ctx, m)
}

func (r *Recorder) playToEnd(ctx context.Context, m Match) error {
	if err := r.play(ctx, m); err != nil {
		return err
	}
	return r.Finish(m.Engine.State())
}

// play records ticks until the match is over. After an error the recorder is of no more use.
func (r *Recorder) play(ctx context.Context, m Match) error {
	r.Summarise(m.Summary)
	events := CapabilitiesOf(m.Engine).Events
	for {
		tick := r.tick + 1
		orders, err := m.next(ctx, tick)
		if errors.Is(err, ErrOver) {
			return nil
		}
		if crash, ok := errors.AsType[*Crash](err); ok {
			return cmp.Or(r.Crashed(orders, crash), err)
		}
		if err == nil && m.Summary != nil && events != nil {
			m.Summary.Add(tick, events())
		}
		if err == nil {
			err = m.Pokes.Apply(m.Engine, tick)
		}
		if err == nil {
			err = r.recordEngine(orders, m.Engine)
		}
		if err != nil {
			return cmp.Or(r.Flush(), err)
		}
	}
}

// recordEngine records the tick that an engine has just run.
func (r *Recorder) recordEngine(orders []Order, e Engine) error {
	now, err := StateOf(e)
	if err != nil {
		return fmt.Errorf("tick %d: %w", r.tick+1, err)
	}
	return r.Record(orders, now)
}

// next also turns a panic in the choosing of the orders, as by a bot, into a crash.
func (m Match) next(ctx context.Context, tick uint32) (orders []Order, err error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if crash := Guard(m.Engine, tick, func() { orders, err = m.Next(tick) }); crash != nil {
		return nil, crash
	}
	return orders, err
}

// Step runs one tick on an engine. If that panics, here or in another process, the error is a [*Crash].
func Step(e Engine, tick uint32, orders []Order) (err error) {
	if crash := Guard(e, tick, func() { err = e.Step(orders) }); crash != nil {
		return crash
	}
	return stepError(tick, err)
}

// stepError adds the tick to an engine's error, which may be nil.
func stepError(tick uint32, err error) error {
	if crash, ok := errors.AsType[*Crash](err); ok {
		crash.Tick = tick
		return crash
	}
	if err != nil {
		return refuse(fmt.Errorf("tick %d: %w", tick, err))
	}
	return nil
}
