package cursor

import (
	"context"
	"errors"
	"fmt"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// reach puts the engine in the recorded state of a position.
func (c *Cursor) reach(ctx context.Context, at position) error {
	if err := c.Stopped(); err != nil {
		return err
	}
	if tick, lost := c.first(&c.losses, at); lost {
		return c.explain(&replay.Mismatch{Tick: tick})
	}
	err := c.resume(ctx, at)
	if errors.Is(err, replay.ErrNotReproduced) && c.canStartOver(at) {
		c.abandon(err)
		if again := c.startOver(ctx, at); again == nil || ctx.Err() != nil {
			return again
		}
	}
	if mismatch, differs := errors.AsType[*replay.Mismatch](err); differs {
		c.note(&c.losses, position{at.stretch, mismatch.Tick})
	}
	if err != nil {
		c.abandon(err)
	}
	return c.explain(err)
}

// notReproduced is a [replay.Mismatch] that names its engine.
type notReproduced struct {
	runner string
	tick   uint32
}

func (n notReproduced) Error() string {
	return fmt.Sprintf("%s does not reproduce tick %d", n.runner, n.tick)
}

func (notReproduced) Unwrap() error { return replay.ErrNotReproduced }

func (c *Cursor) explain(err error) error {
	if mismatch, differs := errors.AsType[*replay.Mismatch](err); differs {
		return notReproduced{c.runner, mismatch.Tick}
	}
	return err
}

// abandon forgets a run that has gone wrong. One that was only interrupted can go on.
func (c *Cursor) abandon(err error) {
	if errors.Is(err, context.Canceled) {
		return
	}
	if errors.Is(err, replay.ErrEngineFailed) {
		c.stop(fmt.Errorf("%s: %w", c.runner, err))
	}
	c.head = nil
	if _, crashed := errors.AsType[*replay.Crash](err); crashed {
		c.release()
	}
}

func (c *Cursor) release() {
	replay.Release(c.engine)
	c.engine, c.head = nil, nil
}

// open gives the cursor an engine, if it has none.
func (c *Cursor) open() error {
	if c.engine != nil {
		return nil
	}
	e, err := c.reader.Start(c.driver)
	if err == nil && !state.Covers(replay.SchemaOf(e), c.Header.Schema) {
		err = fmt.Errorf("%s lacks fields of the replay", c.runner)
	}
	if err != nil {
		c.stop(err)
		return err
	}
	c.engine, c.can = e, replay.CapabilitiesOf(e)
	return nil
}

// resume runs to a position from the nearest state before it, so that the events of its
// step are known.
func (c *Cursor) resume(ctx context.Context, at position) error {
	if err := c.open(); err != nil {
		return err
	}
	from := uint32(0)
	if !c.can.NoRestore {
		from = c.keyframeBefore(at).tick
	} else if tick, parted := c.parting(at.tick); parted {
		return &replay.Mismatch{Tick: tick}
	}
	if c.isBetween(from, at) && at.tick-c.head.Tick() <= leastInterval {
		return c.run(ctx, at, true)
	}
	tick, saved, err := c.saved.before(at, from)
	switch {
	case err != nil:
	case c.isBetween(max(from, tick), at):
	case saved != nil:
		err = c.load(position{at.stretch, tick}, saved)
	case !c.can.NoRestore:
		c.place(at.stretch)
		err = c.head.Seek(ctx, from)
	default:
		err = c.begin(at.stretch)
	}
	if err != nil {
		return err
	}
	return c.run(ctx, at, true)
}

// isBetween reports whether the engine is at or after a tick, and can run on to a position.
func (c *Cursor) isBetween(from uint32, at position) bool {
	return c.head != nil && c.stretch == at.stretch && from <= c.head.Tick() && c.head.Tick() <= at.tick
}

func (c *Cursor) place(stretch int) {
	c.head = replay.NewPlayhead(c.reader.Stretches()[stretch], c.engine)
	c.stretch, c.stepped = stretch, false
}

// begin puts a new engine at the start of a stretch.
func (c *Cursor) begin(stretch int) error {
	c.release()
	if err := c.open(); err != nil {
		return err
	}
	c.place(stretch)
	if err := c.head.Begin(); err != nil {
		return err
	}
	return c.head.Check()
}

func (c *Cursor) canStartOver(at position) bool {
	_, parted := c.parting(at.tick)
	return c.hasOwnEngine() && c.reader.Stretches()[at.stretch].Fresh() && !parted
}

// startOver is for a build whose fault lies outside its state, and so shows only in a run
// that is never restored.
func (c *Cursor) startOver(ctx context.Context, at position) error {
	err := c.begin(at.stretch)
	if err == nil {
		err = c.run(ctx, at, false)
	}
	if errors.Is(err, replay.ErrNotReproduced) && c.head != nil {
		c.noteParting(c.head.Tick())
	}
	if err != nil {
		c.abandon(err)
	}
	return err
}

// run steps to a position. It may mend a tick that goes another way with the recorded state.
func (c *Cursor) run(ctx context.Context, at position, mends bool) error {
	from := c.head.Tick()
	for c.head.Tick() < at.tick {
		if err := c.head.Advance(ctx); err != nil {
			return err
		}
		if err := c.check(mends); err != nil {
			return err
		}
		if err := c.keep(at); err != nil {
			return err
		}
		if c.Progress != nil {
			c.Progress(c.head.Tick()-from, at.tick-from)
		}
	}
	return nil
}

func (c *Cursor) check(mends bool) error {
	if !mends {
		c.stepped = true
		return c.head.Check()
	}
	mended, err := c.head.Mend()
	c.stepped = mended == nil
	if mended != nil {
		c.note(&c.mends, position{c.stretch, mended.Tick})
	}
	return err
}

// keep makes a checkpoint of the engine's state, if one is due. A long seek spends no time on
// those that are far from its goal.
func (c *Cursor) keep(goal position) error {
	at := position{c.stretch, c.head.Tick()}
	switch {
	case !c.saved.wants(at, goal):
	case !c.can.NoRestore:
		c.saved.add(at, c.head.State().Append(nil))
	case c.can.Save != nil:
		saved, err := c.can.Save()
		if err != nil {
			return err
		}
		c.saved.add(at, saved)
	}
	return nil
}

// load is the inverse of keep.
func (c *Cursor) load(at position, saved []byte) error {
	c.place(at.stretch)
	if c.can.NoRestore {
		return c.head.Load(at.tick, saved)
	}
	tables, err := c.Header.Schema.Decode(saved)
	if err != nil {
		return err
	}
	return c.head.Restore(at.tick, tables)
}
