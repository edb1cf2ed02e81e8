package desync

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/engine"
	"github.com/kbot-replay/kbot-replay/replay/internal/rerun"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// rerunSide is one side at the tick under examination.
type rerunSide struct {
	*evidence
	engine     replay.Engine // of this build; nil if it has none for this side
	step       *rerun.Step   // the tick run again; nil if it could not be
	reproduced bool          // step ends in the recorded state
}

// rerun gathers one side's evidence on a tick, and runs that tick again if it can. The
// other side is the zero rerunSide until its turn has come.
func (c *comparison) rerun(ctx context.Context, at *position, side int, other rerunSide) (s rerunSide, err error) {
	in := c.sides[side]
	from := at.sources[side]
	s.evidence, err = from.recorded(at.tick)
	if err != nil {
		return s, err
	}
	s.engine = other.engine
	if replay.CapabilitiesOf(s.engine).NoRestore || !c.sameMatch() || at.tick == 0 {
		s.engine = c.start(in)
	}
	s.labels = labelsOf(s.engine)
	c.labels[side] = s.labels
	run := c.report.run(side)
	switch {
	case in.made != nil && in.made.step != nil && in.made.tick == at.tick:
		s.step = in.made.step
	case in.engine != nil:
		run.Engine = strings.Join(in.engine, " ")
		s.step, err = in.runOnOwnBuild(ctx, from, at.tick)
	case s.engine != nil && (at.tick == 0 || at.tick > from.First()):
		s.step, err = rerun.Tick(ctx, from, s.engine, at.tick, other.step)
		if errors.Is(err, replay.ErrNotReproduced) {
			err = nil
		}
	default:
		return s, nil
	}
	if s.step != nil && state.Project(s.step.After, s.schema).Hash() == s.hash {
		s.reproduced = true
		s.recoverFrom(s.step.After)
	}
	run.Reproduced = new(s.reproduced)
	return s, err
}

// sameMatch reports whether one engine can run both sides.
func (c *comparison) sameMatch() bool {
	a, b := c.sides[0].header, c.sides[1].header
	return c.sameLayout && a.Rules == b.Rules && bytes.Equal(a.Setup, b.Setup) && bytes.Equal(a.Game, b.Game)
}

// start returns a new engine of a side's match that has all its fields, or nil if this build
// has none. The evidence in the files stands without one.
func (c *comparison) start(in *side) replay.Engine {
	if c.driver == nil {
		return nil
	}
	e, err := in.reader.Start(c.driver)
	if err != nil {
		c.note("This build cannot run %v.", in.failed(err))
		return nil
	}
	if !state.Covers(replay.SchemaOf(e), in.header.Schema) {
		return nil
	}
	return e
}

// runOnOwnBuild has the side's own build run a tick. The step is nil if that cannot reach the tick.
func (in *side) runOnOwnBuild(ctx context.Context, s source, tick uint32) (step *rerun.Step, err error) {
	err = engine.Program{Command: in.engine, Timeout: in.timeout}.Use(ctx, func(d replay.Driver) error {
		step, err = rerun.Reach(ctx, in.reader, in.reader.Stretches()[slices.Index(in.sources, s)], tick, d)
		if errors.Is(err, replay.ErrNotReproduced) {
			return nil
		}
		return err
	})
	return step, err
}

// readAhead has two replays read their states of a tick at the same time. With full evidence
// that is hundreds of deltas each. Damage shows when a state is asked for again.
func (c *comparison) readAhead(at *position) {
	if c.sides[0].reader == c.sides[1].reader {
		return
	}
	var readers sync.WaitGroup
	for _, s := range at.sources {
		if stretch, ok := s.(*stretchSource); ok && stretch.side.header.Evidence == replay.EvidenceFull {
			readers.Go(func() { _, _ = stretch.State(at.tick) })
		}
	}
	readers.Wait()
}
