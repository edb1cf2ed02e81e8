package replay

import (
	"context"
	"errors"

	"github.com/kbot-replay/kbot-replay/replay/sketch"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// progressTicks is how many ticks pass between reports of progress.
const progressTicks = 16

// checker runs one part of a verification.
type checker struct {
	*part
	stretch  *Stretch
	playhead *Playhead
	progress func(ticks int)

	nextState int             // the position of the next stored state to come to
	tracker   *sketch.Tracker // of the engine; nil if the file's sketches are of no use

	// With --ignore or --only, or on an engine that lacks fields, a hash that differs proves nothing.
	// The checker then compares the file's digests.
	byDigests bool
	byRows    bool           // some fields are chosen in only some rows
	spans     []Span         // those that have not ended
	digest    *sketch.Digest // of the engine, in the first of them
	open      []uint32       // the ticks of that span which wait for its digest
}

func (c *checker) run(ctx context.Context) error {
	if err := c.begin(); err != nil {
		return err
	}
	first := c.playhead.Tick()
	defer c.giveUpOpenTicks()
	for {
		tick := c.playhead.Tick()
		if err := c.check(tick, tick > first); err != nil {
			return err
		}
		if tick > first && tick%progressTicks == 0 && c.progress != nil {
			c.progress(progressTicks)
		}
		if !c.diverged && tick == c.stretch.Last() && tick < c.stretch.End() {
			return c.playhead.Advance(ctx) // the recorder crashed there
		}
		if c.diverged || tick == c.last {
			return ctx.Err()
		}
		if err := c.playhead.Advance(ctx); err != nil {
			return err
		}
	}
}

func (c *checker) begin() error {
	c.nextState = c.state
	h, fit := c.stretch.r.header, c.playhead.schemaFit()
	c.byDigests = c.playhead.filter != nil || !fit.covers
	c.byRows = c.playhead.filter.SelectsSomeRows()
	switch {
	case len(c.stretch.sketches) == 0:
	case c.byDigests && !fit.schema.SameLayout(h.Schema):
		c.tracker = sketch.NewTracker(fit.schema, true)
	default:
		c.tracker = sketch.NewTracker(h.Schema, h.hasOwners())
	}
	if c.byDigests {
		c.spans, c.digest = c.stretch.Digested(), sketch.NewDigest(fit.schema)
	}
	if c.state == 0 {
		return c.playhead.Begin()
	}
	return c.playhead.restoreKeyframe(c.stretch.states[c.state].tick)
}

// check compares the engine with what the file holds on a tick. Only a tick that a step has led to
// is counted.
func (c *checker) check(tick uint32, isStep bool) error {
	if err := c.checkStoredState(tick); err != nil {
		return err
	}
	err := c.playhead.Check()
	_, differs := errors.AsType[*Mismatch](err)
	switch {
	case differs:
		c.diverged, c.tick = true, tick
		return nil
	case err != nil && !errors.Is(err, ErrNotStored):
		return err
	case !isStep:
		c.started = err == nil && c.state == 0
	case err == nil:
		c.proved++
	default:
		c.open = append(c.open, tick)
	}
	if c.byDigests {
		return c.checkChosen(tick)
	}
	if errors.Is(err, ErrOtherLayout) {
		c.giveUpOpenTicks()
		return nil
	}
	return c.checkSketch(tick)
}

// checkChosen checks the chosen fields of a tick whose hash may have proved nothing. Its sketch can show
// that it differs. At the end of a span, the digest can prove all the open ticks equal.
func (c *checker) checkChosen(tick uint32) error {
	own, err := StateOf(c.playhead.Engine())
	if err != nil {
		return err
	}
	chosen := c.playhead.filter
	chosen.FindRows(own)
	if c.tracker == nil {
		c.giveUpOpenTicks()
		return nil
	}
	sketched := c.tracker.Update(own)
	if last := len(c.open) - 1; last >= 0 && c.open[last] == tick {
		if err := c.checkOpenTick(tick, own, sketched); err != nil || c.diverged {
			return err
		}
	}
	if len(c.spans) == 0 || tick < c.spans[0].First {
		c.giveUpOpenTicks()
		return nil
	}
	c.tracker.AddTo(c.digest, tick)
	if tick < c.spans[0].Last {
		return nil
	}
	return c.checkDigest()
}

// checkOpenTick closes the last open tick if its sketch shows a difference. A digest is of whole
// fields, so where only some rows are chosen it also tries to rebuild the recorded state.
func (c *checker) checkOpenTick(tick uint32, own state.Snapshot, sketched *sketch.Sketch) error {
	chosen := c.playhead.filter
	recorded, err := c.stretch.Sketch(tick)
	if err != nil {
		return err
	}
	differs := chosen.SketchesDiffer(recorded, sketched, func() []state.Snapshot { return []state.Snapshot{own} })
	if !differs {
		if len(c.open) > 1 || len(c.spans) == 0 || !c.byRows { // one failure in a span is enough
			return nil
		}
		rebuilt, err := c.playhead.recordedState()
		if err != nil || rebuilt.Schema == nil {
			return err
		}
		differs = !chosen.SameStates(rebuilt, own)
	}
	c.open = c.open[:len(c.open)-1]
	if differs {
		c.diverged, c.tick = true, tick
	} else {
		c.proved++
	}
	return nil
}

func (c *checker) checkDigest() error {
	span, own := c.spans[0], c.digest
	c.spans, c.digest = c.spans[1:], sketch.NewDigest(own.Schema())
	recorded, err := c.stretch.Digest(span)
	if err != nil {
		return err
	}
	switch equal, differing := c.playhead.filter.CompareDigests(recorded, own); {
	case equal:
		c.proved += int64(len(c.open))
		c.open = c.open[:0]
	case differing != nil && len(c.open) > 0:
		c.diverged, c.tick, c.hidden = true, c.open[len(c.open)-1], differing
	}
	c.giveUpOpenTicks()
	return nil
}

func (c *checker) giveUpOpenTicks() {
	if len(c.open) > 0 && c.unproved == nil {
		c.unproved = new(c.open[0])
	}
	c.open = c.open[:0]
}

// checkStoredState checks a tick's stored state, if it has one, against its hash.
func (c *checker) checkStoredState(tick uint32) error {
	states := c.stretch.states
	if c.nextState == len(states) || states[c.nextState].tick != tick {
		return nil
	}
	c.nextState++
	_, err := c.stretch.load(c.nextState - 1)
	return err
}

// checkSketch compares the last sketch of each chunk with the engine's state, which has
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
	if !recorded.Equal(c.tracker.Update(c.playhead.State())) {
		return s.r.failure(s.sketches[i], flawf("the sketch of tick %d does not match that tick's state", tick))
	}
	return nil
}
