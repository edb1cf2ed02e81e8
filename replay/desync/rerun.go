package desync

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/internal/rerun"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// rerun reads what one side holds on a tick, and runs that tick again if it can. Other is the other
// side's state, which is empty until its turn has come.
func (c *comparison) rerun(ctx context.Context, at *position, side int, other *tickState) (*tickState, error) {
	file := c.sides[side]
	from := at.stretches[side]
	s, err := from.recorded(at.tick)
	if err != nil {
		return nil, err
	}
	s.engine = other.engine
	sameLabels := bytes.Equal(c.sides[0].Header.Symbols, c.sides[1].Header.Symbols)
	if replay.CapabilitiesOf(s.engine).NoRestore || !c.sameMatch() || !sameLabels || at.tick == 0 {
		s.engine = c.start(file)
	}
	s.labels = labelsOf(s.engine)
	c.labels[side] = s.labels
	run := c.report.side(side)
	switch {
	case file.fresh != nil && file.fresh.step != nil && file.fresh.tick == at.tick:
		s.step = file.fresh.step
	case file.engine.Command != nil:
		run.Engine = strings.Join(file.engine.Command, " ")
		s.step, err = file.runOnOwnBuild(ctx, from, at.tick)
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
	if !s.reproduced && s.step != nil && s.step.Schema != nil && !state.SamePlaces(s.step.Schema, s.schema) {
		c.note("Whether the build reproduces %s is unknown, since %v.", letters[side], replay.ErrOtherLayout)
		s.step = nil
		return s, err
	}
	run.Reproduced = new(s.reproduced)
	return s, err
}

// sameMatch reports whether one engine can run both sides.
func (c *comparison) sameMatch() bool {
	a, b := c.sides[0].Header, c.sides[1].Header
	return c.sameLayout && a.Rules == b.Rules && bytes.Equal(a.Setup, b.Setup) && bytes.Equal(a.Game, b.Game)
}

// start returns a new engine of a side's match that has all its fields, or nil if this build
// has none. The evidence in the files stands without one.
func (c *comparison) start(s *Side) replay.Engine {
	if c.driver == nil {
		return nil
	}
	e, err := s.Reader.Start(c.driver)
	if err != nil {
		c.note("This build cannot run %v.", s.Wrap(err))
		return nil
	}
	if !state.Covers(replay.SchemaOf(e), s.Header.Schema) {
		return nil
	}
	return e
}

// runOnOwnBuild has the side's own build run a tick. The step is nil if that cannot reach the tick.
func (s *Side) runOnOwnBuild(ctx context.Context, part stretch, tick uint32) (step *rerun.Step, err error) {
	err = s.engine.Use(ctx, func(d replay.Driver) error {
		step, err = rerun.Reach(ctx, s.Reader, s.Reader.Stretches()[slices.Index(s.stretches, part)], tick, d)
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
	if c.sides[0].Reader == c.sides[1].Reader {
		return
	}
	var readers sync.WaitGroup
	for _, s := range at.stretches {
		if stretch, ok := s.(*replayStretch); ok && stretch.side.Header.Evidence == replay.EvidenceFull {
			readers.Go(func() { _, _ = stretch.State(at.tick) })
		}
	}
	readers.Wait()
}
