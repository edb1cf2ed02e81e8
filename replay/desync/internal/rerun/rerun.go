// Package rerun brings an engine to the states of a recording, and looks inside
// a tick. The engine is this build's, or another's behind a command line.
package rerun

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/internal/sketch"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// Step is one tick as an engine ran it. It need not be the recorded one. Its
// states share tables, and must not be changed.
type Step struct {
	Before state.Snapshot // the zero Snapshot for tick 0, which has no step
	Phases []Phase
	After  state.Snapshot
	Events []replay.Event
}

// Phase is the state at the end of one phase.
type Phase struct {
	Name  string
	State state.Snapshot
}

// Watch runs one tick, and keeps every state on the way.
func Watch(e replay.Engine, orders []replay.Order) (*Step, error) {
	step := &Step{Before: e.State().Clone()}
	last := step.Before
	if phased, ok := e.(replay.Phased); ok {
		phased.Observe(func(name string) {
			last = keep(e.State(), last)
			step.Phases = append(step.Phases, Phase{name, last})
		})
		defer phased.Observe(nil)
	}
	if err := e.Step(orders); err != nil {
		return nil, err
	}
	step.After, step.Events = keep(e.State(), last), Events(e)
	return step, nil
}

// keep copies a state, but shares each table that is as it was in an earlier copy.
// A phase changes few tables.
func keep(now, before state.Snapshot) state.Snapshot {
	kept := state.Snapshot{Schema: now.Schema, Tables: slices.Clone(before.Tables)}
	for i, rows := range now.Tables {
		if !bytes.Equal(rows, kept.Tables[i]) {
			kept.Tables[i] = bytes.Clone(rows)
		}
	}
	return kept
}

// Events returns the events of an engine's last step, if it tells of any.
func Events(e replay.Engine) []replay.Event {
	if narrator, ok := e.(replay.Narrator); ok {
		return slices.Clone(narrator.Events())
	}
	return nil
}

// ErrLost is wrapped by the error for a recorded state that an engine does not
// give and that the recording's evidence cannot supply.
var ErrLost = errors.New("this build does not reproduce the recording")

// KeyframeBefore returns the last tick up to the given one whose state is stored.
func KeyframeBefore(s *replay.Stretch, tick uint32) uint32 {
	keyframes := s.Keyframes()
	i, found := slices.BinarySearch(keyframes, tick)
	if !found {
		i--
	}
	return keyframes[i]
}

// Reach puts an engine of the recording's layout into exactly the recorded state
// of a tick. It follows the recording through any difference that [Mend] can mend.
func Reach(ctx context.Context, s *replay.Stretch, e replay.Engine, tick uint32) error {
	at := KeyframeBefore(s, tick)
	start, err := s.State(at)
	if err != nil {
		return err
	}
	if err := e.Restore(start); err != nil {
		return fmt.Errorf("%w: it refuses the state of tick %d: %w", ErrLost, at, err)
	}
	for ; at < tick; at++ {
		if err := Advance(ctx, s, e, at+1); err != nil {
			return err
		}
		if _, err := Mend(s, e, at+1); err != nil {
			return err
		}
	}
	return nil
}

// Advance applies the orders of a tick to an engine that is at the one before.
func Advance(ctx context.Context, s *replay.Stretch, e replay.Engine, tick uint32) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	orders, err := s.Orders(tick)
	if err != nil {
		return err
	}
	if err := e.Step(orders); err != nil {
		return fmt.Errorf("%w: tick %d: %w", ErrLost, tick, err)
	}
	return nil
}

// Mend checks an engine that has just run a tick against the recorded hash. If
// they differ, it gives the engine the recorded state, stored or rebuilt from the
// sketch, and reports that it did.
func Mend(s *replay.Stretch, e replay.Engine, tick uint32) (mended bool, err error) {
	hash, err := s.Hash(tick)
	if err != nil || hash == e.State().Hash() {
		return false, err
	}
	recorded, err := s.State(tick)
	if errors.Is(err, replay.ErrNotStored) {
		var digest *sketch.Sketch
		digest, err = s.Sketch(tick)
		if err == nil {
			recorded, _ = sketch.Rebuild(e.State(), digest, hash)
		}
	}
	if err != nil && !errors.Is(err, replay.ErrNotStored) {
		return false, err
	}
	if recorded.Schema == nil || e.Restore(recorded) != nil {
		return false, fmt.Errorf("%w at tick %d", ErrLost, tick)
	}
	return true, nil
}

// Tick runs one tick of a recording on an engine of its layout, from the recorded
// state before it. For tick 0 the engine must be new. If a hint starts from that
// state, it spares the run from a keyframe; it may be nil.
func Tick(ctx context.Context, s *replay.Stretch, e replay.Engine, tick uint32, hint *Step) (*Step, error) {
	if tick == 0 {
		return &Step{After: e.State().Clone()}, nil
	}
	if tick == s.First() {
		return nil, fmt.Errorf("%w: it holds nothing before tick %d", ErrLost, tick)
	}
	before, err := s.Hash(tick - 1)
	if err == nil && (hint == nil || hint.Before.Hash() != before || e.Restore(hint.Before) != nil) {
		err = Reach(ctx, s, e, tick-1)
	}
	if err != nil {
		return nil, err
	}
	return watchRecorded(s, e, tick)
}

// FromStart is [Tick] for a stretch that starts at tick 0, on a new engine of any
// layout. It takes nothing from the recording but its orders.
func FromStart(ctx context.Context, s *replay.Stretch, e replay.Engine, tick uint32) (*Step, error) {
	if tick == 0 {
		return &Step{After: e.State().Clone()}, nil
	}
	for at := uint32(1); at < tick; at++ {
		if err := Advance(ctx, s, e, at); err != nil {
			return nil, err
		}
	}
	return watchRecorded(s, e, tick)
}

func watchRecorded(s *replay.Stretch, e replay.Engine, tick uint32) (*Step, error) {
	orders, err := s.Orders(tick)
	if err != nil {
		return nil, err
	}
	step, err := Watch(e, orders)
	if err != nil {
		return nil, fmt.Errorf("%w: tick %d: %w", ErrLost, tick, err)
	}
	return step, nil
}
