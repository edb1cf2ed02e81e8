package view

import (
	"context"
	"iter"
	"math"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay/desync"
	"github.com/kbot-replay/kbot-replay/replay/view/internal/inspect"
)

// statesAt returns the state of each side at a tick. They are valid until the cursors are used again.
func (v *viewer) statesAt(ctx context.Context, set *cursorSet, tick uint32) ([]desync.State, error) {
	states := make([]desync.State, len(v.sides))
	err := set.each(func(side int, c *cursor) error {
		found, err := c.at(ctx, tick)
		states[side] = found.state
		return err
	})
	v.files.Complete(tick, states)
	return states, err
}

// inspectAt is statesAt for a request that has the cursors of histories.
func (v *viewer) inspectAt(ctx context.Context, tick uint32) (inspect.States, error) {
	states, err := v.statesAt(ctx, v.historyCursors, tick)
	return v.inspect(states), err
}

// inspect names the rows of some states as a report does.
func (v *viewer) inspect(states []desync.State) (inspected inspect.States) {
	states = slices.Clone(states)
	v.files.Align(states)
	for i, s := range states {
		inspected = append(inspected, v.sides[i].inspector.Inspect(s))
	}
	return inspected
}

// statesWithin yields the states at each tick of a span at which any side may have one. It stops early if ctx ends.
func (v *viewer) statesWithin(ctx context.Context, within span) iter.Seq2[uint32, inspect.States] {
	return func(yield func(uint32, inspect.States) bool) {
		for tick := range within.ticks(v.after) {
			states, err := v.inspectAt(ctx, tick)
			if err != nil || !yield(tick, states) {
				return
			}
		}
	}
}

// span is the ticks from one to another, both included.
type span struct {
	From uint32 `json:"from"`
	To   uint32 `json:"to"`
}

// ticks yields those of a span that a function finds. That returns the first from a given tick on.
func (s span) ticks(after func(uint32) (uint32, bool)) iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		tick, found := after(s.From)
		for found && tick <= s.To && yield(tick) && tick < s.To {
			tick, found = after(tick + 1)
		}
	}
}

// ticksFor returns about how many ticks hold a number of states.
func (v *viewer) ticksFor(states uint64) uint64 {
	apart := uint64(math.MaxUint32)
	for _, s := range v.sides {
		apart = min(apart, uint64(s.ticksApart()))
	}
	return states * apart
}

func distance(a, b uint32) uint32 { return max(a, b) - min(a, b) }
