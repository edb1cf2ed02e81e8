package replay

import (
	"context"
	"errors"

	"github.com/kbot-replay/kbot-replay/replay/internal/sketch"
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
	tracker   *sketch.Tracker // of the engine; nil unless it must give the file's sketches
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
	if h := c.stretch.r.header; len(c.stretch.sketches) > 0 && !c.otherSchema && c.playhead.choice == nil {
		c.tracker = sketch.NewTracker(h.Schema, h.hasOwners())
	}
	if p.state == 0 {
		return c.playhead.Begin()
	}
	return c.playhead.restoreKeyframe(c.stretch.states[p.state].tick)
}

// check compares the engine with what the file holds on a tick, if it holds
// anything that can be compared.
func (c *checker) check(tick uint32) (compared, same bool, err error) {
	if err := c.checkStoredState(tick); err != nil {
		return false, false, err
	}
	if c.otherSchema {
		same, err = c.playhead.agrees()
	} else {
		err = c.playhead.Check()
		same = err == nil
	}
	switch {
	case errors.Is(err, ErrNotStored):
		return false, true, nil
	case errors.Is(err, ErrNotReproduced):
		return true, false, nil
	case err == nil && c.tracker != nil:
		err = c.checkSketch(tick)
	}
	return err == nil, same, err
}

// checkStoredState holds a tick's stored state, if it has one, to its hash.
func (c *checker) checkStoredState(tick uint32) error {
	states := c.stretch.states
	if c.nextState == len(states) || states[c.nextState].tick != tick {
		return nil
	}
	c.nextState++
	_, err := c.stretch.load(c.nextState - 1)
	return err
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
