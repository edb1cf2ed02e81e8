package view

import (
	"context"
	"errors"
	"fmt"

	"github.com/kbot-replay/kbot-replay/cob"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
	"github.com/kbot-replay/kbot-replay/replay/view/internal/debugger"
	"github.com/kbot-replay/kbot-replay/sim"
)

// whyNotTraceable says why no tick of a side that has scripts can be traced, or returns nil.
func (s *cachedSide) whyNotTraceable() error {
	if s.isExternal {
		return fmt.Errorf("%s runs in another process, which cannot be traced", s.engineName)
	}
	return s.whyNotRunnable()
}

// world returns that of the cursor's engine, or nil if the engine is not one of package kbot.
func (c *cursor) world() *sim.World {
	if own, isOwn := c.engine.(*kbot.Engine); isOwn {
		return own.World()
	}
	return nil
}

// trace runs the step to a tick with a tracer of scripts, and calls endPhase after each phase. It returns the world
// after that step, which is valid until the cursor is used again. After an error, what the tracer was told may not
// be what happened in the recorded run.
func (c *cursor) trace(ctx context.Context, tick uint32, tracer cob.Tracer, endPhase func(string)) (*sim.World, error) {
	if err := c.whyNotTraceable(); err != nil {
		return nil, err
	}
	stretch, err := c.reader.At(tick)
	switch {
	case err != nil:
		return nil, err
	case tick == stretch.First() && stretch.Fresh():
		world, err := c.traceSetup(stretch, tracer)
		return world, c.nameEngine(err)
	case tick == stretch.First():
		return nil, fmt.Errorf("no step leads to tick %d, whose state the replay was given", tick)
	}
	world, err := c.traceStep(ctx, c.positionOf(tick), tracer, endPhase)
	return world, c.nameEngine(err)
}

// traceSetup makes the world of tick 0 again, in which the first units run their Create scripts.
func (c *cursor) traceSetup(stretch *replay.Stretch, tracer cob.Tracer) (*sim.World, error) {
	var e *kbot.Engine
	var err error
	newTracer := func(*kbot.Scripts) cob.Tracer { return tracer }
	crash := replay.Guard(nil, 0, func() { e, err = kbot.OpenTraced(c.Header, newTracer) })
	if crash != nil {
		return nil, crash
	}
	if err != nil {
		return nil, err
	}
	return e.World(), replay.NewPlayhead(stretch, e).Check()
}

func (c *cursor) traceStep(
	ctx context.Context, at position, tracer cob.Tracer, endPhase func(string),
) (*sim.World, error) {
	if err := c.seek(ctx, position{at.stretch, at.tick - 1}); err != nil {
		return nil, err
	}
	world := c.world()
	if world == nil {
		return nil, errors.New("its engine cannot be traced")
	}
	world.Trace(tracer)
	defer world.Trace(nil)
	err := c.playhead.Observe(ctx, endPhase)
	if err == nil {
		err = c.checkOrMend()
	}
	c.abandon(err)
	switch {
	case err != nil:
		return nil, err
	case !c.stepped:
		return nil, &replay.Mismatch{Tick: at.tick}
	}
	c.keepState(at)
	return world, nil
}

// scriptOf returns the script of a unit that lives at the start or the end of a tick.
func (c *cursor) scriptOf(ctx context.Context, tick, unit uint32) (*debugger.Script, error) {
	missing := fmt.Errorf("there is no %s at tick %d", debugger.UnitPath(unit), tick)
	for _, at := range []uint32{max(tick, 1) - 1, tick} { // a trace of the tick starts from the first of these
		found, err := c.at(ctx, at)
		if script := c.scripts.OfUnit(found.state.Tables, unit); script != nil || err != nil {
			return script, err
		}
		if at == tick && !found.state.Known() {
			missing = steppingUnavailable(errors.New(found.Unknown))
		}
	}
	return nil, missing
}

func steppingUnavailable(why error) error { return fmt.Errorf("stepping is unavailable: %w", why) }
