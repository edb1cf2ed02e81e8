// Package rerun runs one tick of a recording again, and keeps the states within it.
// The engine is this build's, or another's behind a command line.
package rerun

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// Step is one tick as an engine ran it. It need not be the recorded one. Its
// states share tables, and must not be changed.
type Step struct {
	Before state.Snapshot // the zero Snapshot for tick 0, which has no step
	Phases []Phase
	After  state.Snapshot
	Schema state.Schema // the engine's own; the states may be in that of the recording

	Events   []replay.Event
	Narrated bool // the engine tells of its events, so that none are missing
}

// Phase is the state at the end of one phase.
type Phase struct {
	Name  string
	State state.Snapshot
}

// Watch runs a playhead's next tick, and keeps every [replay.Playhead.State] on the way.
func Watch(ctx context.Context, p *replay.Playhead) (*Step, error) {
	e := p.Engine()
	step := &Step{Before: p.State().Clone(), Schema: replay.SchemaOf(e)}
	last := step.Before
	err := p.Observe(ctx, func(name string) {
		last = keep(p.State(), last)
		step.Phases = append(step.Phases, Phase{name, last})
	})
	if err != nil {
		return nil, err
	}
	step.After = keep(p.State(), last)
	step.Events = Events(e)
	step.Narrated = replay.CapabilitiesOf(e).Events != nil
	if err := p.Err(); err != nil {
		return nil, err
	}
	return step, nil
}

// opening returns tick 0 of a new engine.
func opening(s replay.Source, e replay.Engine) (*Step, error) {
	p := replay.NewPlayhead(s, e)
	start := p.State().Clone()
	if err := p.Err(); err != nil {
		return nil, err
	}
	return &Step{After: start, Schema: replay.SchemaOf(e)}, nil
}

// keep copies a state, but shares each table that is as it was in an earlier copy.
// A phase changes few tables.
func keep(now, before state.Snapshot) state.Snapshot {
	kept := state.Snapshot{Schema: now.Schema, Tables: make([][]byte, len(now.Tables))}
	copy(kept.Tables, before.Tables)
	for i, rows := range now.Tables {
		if !bytes.Equal(rows, kept.Tables[i]) {
			kept.Tables[i] = bytes.Clone(rows)
		}
	}
	return kept
}

// Events returns the events of an engine's last step, if it tells of any.
func Events(e replay.Engine) []replay.Event {
	if events := replay.CapabilitiesOf(e).Events; events != nil {
		return slices.Clone(events())
	}
	return nil
}

// KeyframeBefore returns the last tick up to the given one whose state is stored.
func KeyframeBefore(s replay.Source, tick uint32) uint32 {
	keyframes := s.Keyframes()
	i, found := slices.BinarySearch(keyframes, tick)
	if !found {
		i--
	}
	return keyframes[i]
}

// Tick runs one tick of a recording on an engine that has all its fields, from the recorded
// state before it. For tick 0 the engine must be new. If a hint starts from that
// state, it spares the run from a keyframe; it may be nil.
func Tick(ctx context.Context, s replay.Source, e replay.Engine, tick uint32, hint *Step) (*Step, error) {
	if tick == 0 {
		return opening(s, e)
	}
	if tick == s.First() {
		return nil, fmt.Errorf("%w: it holds nothing before tick %d", replay.ErrNotReproduced, tick)
	}
	before, err := s.Hash(tick - 1)
	if err != nil {
		return nil, err
	}
	p := replay.NewPlayhead(s, e)
	hinted := hint != nil && hint.Before.Hash() == before
	if !hinted || p.Restore(tick-1, hint.Before) != nil {
		if err := p.Follow(ctx, tick-1); err != nil {
			return nil, err
		}
	}
	return Watch(ctx, p)
}

// FromStart is [Tick] for a stretch that starts at tick 0, on a new engine of any
// layout. It takes nothing from the recording but its orders.
func FromStart(ctx context.Context, s replay.Source, e replay.Engine, tick uint32) (*Step, error) {
	if tick == 0 {
		return opening(s, e)
	}
	p := replay.NewPlayhead(s, e)
	if err := p.AdvanceTo(ctx, tick-1); err != nil {
		return nil, err
	}
	return Watch(ctx, p)
}

// Reach runs a tick of a replay on a driver. It starts from a keyframe, and from tick 0 if that does not
// give the recorded state.
func Reach(ctx context.Context, r *replay.Reader, s *replay.Stretch, tick uint32, d replay.Driver) (*Step, error) {
	hash, err := s.Hash(tick)
	if err != nil {
		return nil, err
	}
	e, err := r.Start(d)
	if err != nil {
		return nil, err
	}
	step, err := Tick(ctx, s, e, tick, nil)
	if s.First() > 0 || err == nil && step.After.Hash() == hash {
		return step, err
	}
	// A build whose fault lies outside its saved state repeats it only from the start.
	e, err = r.Start(d)
	if err != nil {
		return nil, err
	}
	whole, err := FromStart(ctx, s, e, tick)
	if step != nil && (err != nil || whole.After.Hash() != hash) {
		return step, ctx.Err()
	}
	return whole, err
}

// Try runs one tick from a state with other orders than the recorded ones, and reports
// whether that gives the recorded hash. The engine is left after that tick.
func Try(
	ctx context.Context, s replay.Source, e replay.Engine, tick uint32, before state.Snapshot, orders []replay.Order,
) (same bool, err error) {
	p := replay.NewPlayhead(reordered{s, orders}, e)
	err = p.Restore(tick-1, before)
	if err == nil {
		err = p.Step(ctx)
	}
	if errors.Is(err, replay.ErrNotReproduced) {
		return false, nil
	}
	return err == nil, err
}

// reordered is a source with the same orders on every tick.
type reordered struct {
	replay.Source
	orders []replay.Order
}

func (r reordered) Orders(uint32) ([]replay.Order, error) { return r.orders, nil }
