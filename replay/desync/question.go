package desync

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/desync/internal/rerun"
	"github.com/kbot-replay/kbot-replay/replay/internal/relayout"
)

// question gathers what one side has to say of a tick, running it again if it can.
func (c *comparison) question(ctx context.Context, at *spot, side int, sides *[2]suspect) (err error) {
	in := c.sides[side]
	stretch := at.stretches[side]
	s := &sides[side]
	other := &sides[1-side]
	s.witness, err = recordedWitness(stretch, at.tick)
	if err != nil {
		return err
	}
	s.engine = other.engine
	if s.engine == nil || !c.sameMatch() || at.tick == 0 {
		s.engine = c.start(in)
	}
	s.words = wordsOf(s.engine)
	c.words[side] = s.words
	run := [2]*Run{&c.report.A, &c.report.B}[side]
	switch {
	case in.made != nil && in.made.step != nil && in.made.tick == at.tick:
		s.step = in.made.step
	case in.engine != nil:
		run.Engine = strings.Join(in.engine, " ")
		s.step, err = in.ask(ctx, stretch, at.tick)
		if s.step != nil && s.engine != nil {
			// Events do not travel, but a run here that ends in the same state has them.
			if own, _ := rerun.Tick(ctx, stretch, s.engine, at.tick,
				s.step); own != nil && own.After.Hash() == s.step.After.Hash() {
				s.step.Events = own.Events
			}
		}
	case s.engine != nil && (at.tick == 0 || at.tick > stretch.First()):
		s.step, err = rerun.Tick(ctx, stretch, s.engine, at.tick, other.step)
		if errors.Is(err, rerun.ErrLost) {
			err = nil
		}
	default:
		return nil
	}
	if s.step != nil && relayout.Project(s.step.After, s.schema).Hash() == s.hash {
		s.reproduced = true
		s.offer(s.step.After)
	}
	run.Reproduced = new(s.reproduced)
	return err
}

// sameMatch reports whether one engine can run both sides.
func (c *comparison) sameMatch() bool {
	a, b := c.sides[0].Header(), c.sides[1].Header()
	return c.sameLayout && bytes.Equal(a.Setup, b.Setup) && bytes.Equal(a.Game, b.Game)
}

// start returns a new engine of a side's match and layout, or nil if this build
// has none. The evidence in the files stands without one.
func (c *comparison) start(in *input) replay.Engine {
	if c.driver == nil {
		return nil
	}
	e, err := in.Start(c.driver)
	if err != nil {
		c.report.Notes = append(c.report.Notes, fmt.Sprintf("This build cannot run %v.", inFile(in.path, err)))
		return nil
	}
	if !e.State().Schema.SameLayout(in.Header().Schema) {
		return nil
	}
	return e
}

func (in *input) ask(ctx context.Context, s *replay.Stretch, tick uint32) (*rerun.Step, error) {
	file, err := io.ReadAll(io.NewSectionReader(in.data, 0, in.data.Size()))
	if err != nil {
		return nil, err
	}
	step, err := rerun.Ask(ctx, in.engine, file, slices.Index(in.Stretches(), s), tick)
	if err != nil {
		return nil, fmt.Errorf("the engine %q: %w", strings.Join(in.engine, " "), err)
	}
	return step, nil
}

// ServeEngine lets another build's [Diff] run ticks on this one. It answers the
// requests on in until that ends. The exchange is versioned, so that old builds
// can answer new ones.
func ServeEngine(ctx context.Context, in io.Reader, out io.Writer, d replay.Driver) error {
	return rerun.Serve(ctx, in, out, d)
}
