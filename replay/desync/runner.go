package desync

import (
	"context"
	"errors"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// runner finds the states that a side does not store, by running it for as long as that gives its
// recorded hashes.
type runner struct {
	started  bool
	engine   replay.Engine // nil if this build cannot run the side
	stretch  stretch       // that playhead is on
	playhead *replay.Playhead
	lost     *replay.Span // ticks that the run does not reproduce
}

// stateByRunning returns a view of a side's state at a tick, or the zero Snapshot if that is unknown.
func (c *comparison) stateByRunning(ctx context.Context, at *position, side int) (now state.Snapshot, err error) {
	r, s := &c.runners[side], at.stretches[side]
	if s.holds(at.tick) {
		now, err = s.State(at.tick)
		return now, c.sides[side].Wrap(err)
	}
	if !r.started {
		r.started, r.engine = true, c.start(c.sides[side])
	}
	isNew := r.stretch != s
	if r.engine == nil || !isNew && r.lost != nil && r.lost.First <= at.tick && at.tick <= r.lost.Last {
		return now, nil
	}
	if isNew {
		r.stretch, r.playhead = s, replay.NewPlayhead(s, r.engine)
	}
	err = catchUp(ctx, r.playhead, at.tick, isNew || r.lost != nil)
	r.lost = nil
	if errors.Is(err, replay.ErrNotReproduced) {
		r.lost = &replay.Span{First: at.tick, Last: keyframeAfter(s, at.tick)}
		return now, nil
	}
	return r.playhead.State(), c.sides[side].Wrap(err)
}

// catchUp brings a playhead to the recorded state of a tick, from a keyframe if it is new or far from there.
func catchUp(ctx context.Context, p *replay.Playhead, tick uint32, isNew bool) error {
	const far = 256 // ticks
	if isNew || tick-p.Tick() > far {
		return p.Follow(ctx, tick)
	}
	for p.Tick() < tick {
		if err := p.Advance(ctx); err != nil {
			return err
		}
		if _, err := p.Mend(); err != nil {
			return err
		}
	}
	return nil
}

// keyframeAfter returns the first stored tick from a given one on, or else the last tick.
func keyframeAfter(s stretch, tick uint32) uint32 {
	keyframes := s.Keyframes()
	if i, _ := slices.BinarySearch(keyframes, tick); i < len(keyframes) {
		return keyframes[i]
	}
	return s.Last()
}
