package replay

import (
	"context"
	"errors"

	"github.com/kbot-replay/kbot-replay/replay/internal/relayout"
	"github.com/kbot-replay/kbot-replay/replay/internal/sketch"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// progressTicks is how many ticks pass between reports of progress.
const progressTicks = 16

// checker runs one part of a verification.
type checker struct {
	stretch     *Stretch
	playhead    *Playhead
	otherSchema bool
	progress    func(ticks int)

	nextState int             // the position of the next stored state to come to
	tracker   *sketch.Tracker // of the engine; nil if the file has no sketches
}

func (c *checker) run(ctx context.Context, p *part) error {
	if err := c.begin(p); err != nil {
		return err
	}
	first := c.playhead.Tick()
	for {
		tick := c.playhead.Tick()
		compared, same, err := c.check(tick)
		if err != nil {
			return err
		}
		if compared && tick > first {
			p.checked++
		}
		if !same {
			p.diverged = true
			p.tick = tick
		}
		if tick > first && tick%progressTicks == 0 && c.progress != nil {
			c.progress(progressTicks)
		}
		if same && tick == c.stretch.Last() && tick < c.stretch.End() {
			return c.playhead.Advance(ctx) // the recorder crashed there
		}
		if !same || tick == p.last {
			return ctx.Err()
		}
		if err := c.playhead.Advance(ctx); err != nil {
			return err
		}
	}
}

func (c *checker) begin(p *part) error {
	c.nextState = p.state
	if len(c.stretch.sketches) > 0 {
		schema := c.stretch.r.header.Schema // which says who owns what
		if c.otherSchema {
			schema = c.playhead.Engine().State().Schema
		}
		c.tracker = sketch.NewTracker(schema, !c.otherSchema && c.stretch.r.header.hasOwners())
	}
	if p.state == 0 {
		return c.playhead.Begin()
	}
	return c.playhead.restoreKeyframe(c.stretch.states[p.state].tick)
}

// check compares the engine with what the file holds on a tick, if it holds
// anything that can be compared.
func (c *checker) check(tick uint32) (compared, same bool, err error) {
	stored, err := c.storedState(tick)
	switch {
	case err != nil:
		return false, false, err
	case !c.otherSchema:
		err := c.playhead.Check()
		if errors.Is(err, ErrNotReproduced) {
			return true, false, nil
		}
		if err != nil {
			return false, false, err
		}
		return true, true, c.checkSketch(tick)
	case stored.Schema != nil:
		return true, relayout.Same(stored, c.playhead.Engine().State()), nil
	case c.tracker != nil:
		recorded, err := c.stretch.Sketch(tick)
		if err != nil {
			return false, false, err
		}
		own := c.tracker.Update(c.playhead.Engine().State())
		return true, len(sketch.Columns(recorded, own)) == 0, nil
	}
	return false, true, nil
}

// storedState returns the zero Snapshot for a tick whose state is not stored. Loading
// one checks it against its hash.
func (c *checker) storedState(tick uint32) (state.Snapshot, error) {
	states := c.stretch.states
	if c.nextState == len(states) || states[c.nextState].tick != tick {
		return state.Snapshot{}, nil
	}
	c.nextState++
	return c.stretch.load(c.nextState - 1)
}

// checkSketch holds the last sketch of each chunk to the engine's state, which has
// the recorded hash. That finds a chunk from another recording. Checking every
// sketch would make a verification much slower.
func (c *checker) checkSketch(tick uint32) error {
	s := c.stretch
	i, err := s.find(s.sketches, tick)
	if err != nil || i < 0 || tick != s.sketches[i].lastTick() {
		return err
	}
	recorded, err := s.Sketch(tick)
	if err != nil {
		return err
	}
	if !recorded.Equal(c.tracker.Update(c.playhead.Engine().State())) {
		return s.r.failure(s.sketches[i], flawf("the sketch of tick %d does not match that tick's state", tick))
	}
	return nil
}
