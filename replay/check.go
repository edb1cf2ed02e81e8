package replay

import (
	"context"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay/internal/sketch"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// progressTicks is how many ticks pass between reports of progress.
const progressTicks = 16

// checker runs one leg of a verification.
type checker struct {
	*Stretch
	engine      Engine
	otherSchema bool
	progress    func(ticks int)

	nextState int             // the position of the next stored state to come to
	tracker   *sketch.Tracker // of the engine, when sketches stand in for hashes
}

func (c *checker) run(ctx context.Context, l *leg) error {
	if l.state > 0 || !c.isFresh() {
		if err := c.restore(c.engine, l.state); err != nil {
			return err
		}
	}
	if c.otherSchema && len(c.sketches) > 0 {
		c.tracker = sketch.NewTracker(c.engine.State().Schema)
	}
	c.nextState = l.state
	first := c.states[l.state].tick
	for tick := first; ; tick++ {
		compared, same, err := c.check(tick)
		if err != nil {
			return err
		}
		if compared && tick > first {
			l.checked++
		}
		if !same {
			l.diverged, l.tick = true, tick
		}
		if tick > first && tick%progressTicks == 0 && c.progress != nil {
			c.progress(progressTicks)
		}
		if !same || tick == l.last || ctx.Err() != nil {
			return ctx.Err()
		}
		if _, err := c.advance(c.engine, tick+1); err != nil {
			return err
		}
	}
}

// check compares the engine with what the file holds on a tick, if it holds
// anything that can be compared.
func (c *checker) check(tick uint32) (compared, same bool, err error) {
	var stored state.Snapshot
	if c.nextState < len(c.states) && c.states[c.nextState].tick == tick {
		stored, err = c.load(c.nextState)
		if err != nil {
			return false, false, err
		}
		c.nextState++
	}
	now := c.engine.State()
	switch {
	case !c.otherSchema:
		hash, err := c.Hash(tick)
		return true, hash == now.Hash(), err
	case stored.Schema != nil:
		for range state.Diff(stored, now) {
			return true, false, nil
		}
		return true, true, nil
	case c.tracker != nil:
		recorded, err := c.Sketch(tick)
		return true, err == nil && len(sketch.Columns(recorded, c.tracker.Update(now))) == 0, err
	}
	return false, true, nil
}

// shareFields reports whether two schemas have anything to compare.
func shareFields(a, b state.Schema) bool {
	return slices.ContainsFunc(a, func(t state.Table) bool {
		i := b.Index(t.Name)
		return i >= 0 && b[i].Child == t.Child && slices.ContainsFunc(t.Fields, func(f state.Field) bool {
			return b[i].Index(f.Name) >= 0
		})
	})
}
