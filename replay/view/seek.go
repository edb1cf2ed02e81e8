package view

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// seek puts the engine in the recorded state of a position.
func (c *cursor) seek(ctx context.Context, at position) error {
	if err := c.whyNotRunnable(); err != nil {
		return err
	}
	if tick, found := c.mismatches.upTo(c.keyframeBefore(at), at.tick); found {
		return &replay.Mismatch{Tick: tick}
	}
	err := c.rewind(ctx, at)
	switch {
	case err != nil:
	case c.can.NoRestore:
		err = c.skip(ctx, at)
	default:
		err = c.run(ctx, at, c.checkOrMend)
	}
	if errors.Is(err, replay.ErrNotReproduced) && c.canStartOver(at) {
		c.abandon(err)
		again := c.startOver(ctx, at)
		if again == nil || ctx.Err() != nil {
			return again
		}
		if c.can.NoRestore { // only that run has checked every tick
			err = again
		}
	}
	if mismatch, differs := errors.AsType[*replay.Mismatch](err); differs {
		c.mismatches.add(c.keyframeBefore(position{at.stretch, mismatch.Tick}), mismatch.Tick)
	}
	c.abandon(err)
	return err
}

// abandon drops the playhead after an error. It does nothing for nil, or for a run that was only cancelled.
func (c *cursor) abandon(err error) {
	if err == nil || errors.Is(err, context.Canceled) {
		return
	}
	if errors.Is(err, replay.ErrEngineFailed) {
		c.stopRunning(fmt.Errorf("%s: %w", c.engineName, err))
	}
	c.playhead = nil
	if _, crashed := errors.AsType[*replay.Crash](err); crashed {
		c.releaseEngine()
	}
}

func (c *cursor) releaseEngine() {
	replay.Release(c.engine)
	c.engine, c.playhead = nil, nil
}

// openEngine gives the cursor an engine, if it has none.
func (c *cursor) openEngine() error {
	if c.engine != nil {
		return nil
	}
	e, err := c.reader.Start(c.driver)
	if err == nil && !state.Covers(replay.SchemaOf(e), c.Header.Schema) {
		err = fmt.Errorf("%s lacks fields of the replay", c.engineName)
	}
	if err != nil {
		c.stopRunning(err)
		return err
	}
	c.engine, c.can = e, replay.CapabilitiesOf(e)
	return nil
}

// rewind moves the engine to the nearest state from which it can run to a position: where it is, a checkpoint,
// a keyframe or the start. It restores no state of the position itself, since only a step gives that tick's events.
func (c *cursor) rewind(ctx context.Context, at position) error {
	if err := c.openEngine(); err != nil {
		return err
	}
	keyframe := uint32(0)
	if !c.can.NoRestore {
		keyframe = c.keyframeBefore(at).tick
	} else if mismatch := c.mismatchFromStart.Load(); mismatch != nil && mismatch.Tick <= at.tick {
		return mismatch
	}
	if c.isBetween(keyframe, at) && at.tick-c.playhead.Tick() <= minInterval {
		return nil
	}
	tick, saved, err := c.checkpoints.before(at, keyframe)
	if c.savesUnsound.Load() {
		tick, saved = 0, nil
	}
	switch {
	case err != nil || c.isBetween(max(keyframe, tick), at):
		return err
	case saved != nil:
		return c.loadCheckpoint(position{at.stretch, tick}, saved)
	case c.can.NoRestore:
		return c.begin(at.stretch)
	}
	c.newPlayhead(at.stretch)
	return c.playhead.Seek(ctx, keyframe)
}

// isBetween reports whether the engine is at or after a tick, and can run on to a position.
func (c *cursor) isBetween(from uint32, at position) bool {
	return c.playhead != nil && c.stretch == at.stretch && from <= c.playhead.Tick() && c.playhead.Tick() <= at.tick
}

func (c *cursor) newPlayhead(stretch int) {
	c.playhead = replay.NewPlayhead(c.reader.Stretches()[stretch], c.engine)
	c.stretch, c.stepped = stretch, false
}

// begin puts a new engine at the start of a stretch.
func (c *cursor) begin(stretch int) error {
	c.releaseEngine()
	if err := c.openEngine(); err != nil {
		return err
	}
	c.newPlayhead(stretch)
	if err := c.playhead.Begin(); err != nil {
		return err
	}
	return c.playhead.Check()
}

func (c *cursor) canStartOver(at position) bool {
	mismatch := c.mismatchFromStart.Load()
	isFresh := c.reader.Stretches()[at.stretch].Fresh()
	return (c.isExternal || c.can.NoRestore) && isFresh && (mismatch == nil || mismatch.Tick > at.tick)
}

// startOver runs to a position on a new engine, without any restore. A build whose fault lies outside its state
// repeats that fault only in such a run.
func (c *cursor) startOver(ctx context.Context, at position) error {
	err := c.begin(at.stretch)
	if err == nil {
		err = c.run(ctx, at, c.check)
	}
	if err == nil && c.can.NoRestore {
		c.savesUnsound.Store(true)
	}
	if errors.Is(err, replay.ErrNotReproduced) && c.playhead != nil {
		c.mismatchFromStart.Store(&replay.Mismatch{Tick: c.playhead.Tick()})
	}
	c.abandon(err)
	return err
}

// skip runs to a position, on an engine that cannot be mended. It looks only at the states that it
// uses: that of the position, and that of the checkpoint before it.
func (c *cursor) skip(ctx context.Context, at position) error {
	p, from := c.playhead, c.playhead.Tick()
	if c.progress != nil {
		p.Progress = func(int) { c.progress(p.Tick()-from, at.tick-from) }
		defer func() { p.Progress = nil }()
	}
	for _, stop := range []uint32{c.checkpoints.lastTickBefore(at), at.tick} {
		if stop <= p.Tick() {
			continue
		}
		err := p.AdvanceTo(ctx, stop)
		if errors.Is(err, context.Canceled) { // the cursor keeps its playhead, so that must be checked
			return cmp.Or(c.check(), err)
		}
		if err == nil {
			err = c.checkAndSave(at)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// run steps to a position, and calls check after each step.
func (c *cursor) run(ctx context.Context, at position, check func() error) error {
	from := c.playhead.Tick()
	for c.playhead.Tick() < at.tick {
		if err := c.playhead.Advance(ctx); err != nil {
			return err
		}
		if err := check(); err != nil {
			return err
		}
		if !c.can.NoRestore {
			c.keepState(at)
		}
		if c.progress != nil {
			c.progress(c.playhead.Tick()-from, at.tick-from)
		}
	}
	return nil
}

func (c *cursor) check() error {
	c.stepped = true
	return c.playhead.Check()
}

// checkOrMend gives the engine the recorded state after a step that has gone another way, if the file allows that.
func (c *cursor) checkOrMend() error {
	mended, err := c.playhead.Mend()
	c.stepped = mended == nil
	if mended != nil {
		c.mends.add(c.keyframeBefore(position{c.stretch, mended.Tick}), mended.Tick)
	}
	return err
}

// keepState keeps the engine's tables, if a checkpoint is due on the way to a goal.
func (c *cursor) keepState(goal position) {
	if at := (position{c.stretch, c.playhead.Tick()}); c.checkpoints.isDue(at, goal) {
		c.checkpoints.add(at, c.playhead.State().Append(nil))
	}
}

// checkAndSave checks an engine that has only saves of its own, and keeps one if a checkpoint is due. The
// check comes last, since a save may change the state.
func (c *cursor) checkAndSave(goal position) error {
	at := position{c.stretch, c.playhead.Tick()}
	if c.can.Save == nil || c.savesUnsound.Load() || !c.checkpoints.isDue(at, goal) {
		return c.check()
	}
	saved, err := c.playhead.Save()
	if err == nil {
		err = c.check()
	}
	if err == nil {
		c.checkpoints.add(at, saved)
	}
	return err
}

func (c *cursor) loadCheckpoint(at position, saved []byte) error {
	c.newPlayhead(at.stretch)
	if c.can.NoRestore {
		return c.playhead.Load(at.tick, saved)
	}
	tables, err := c.Header.Schema.Decode(saved)
	if err != nil {
		return err
	}
	return c.playhead.Restore(at.tick, tables)
}
