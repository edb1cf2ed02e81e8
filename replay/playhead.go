package replay

import (
	"context"
	"errors"
	"fmt"

	"github.com/kbot-replay/kbot-replay/replay/internal/fields"
	"github.com/kbot-replay/kbot-replay/replay/sketch"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// Playhead is an engine at a tick of a source. It is the one piece of code that
// runs a recording: it seeks, steps, and checks the engine against the hashes.
//
// The engine may have more fields than the source. Those are left out of its hash, and are restored
// as zero.
type Playhead struct {
	// Progress, if not nil, is told of each tick that has been run.
	Progress func(ticks int)

	source Source
	engine Engine
	can    Capabilities // of the engine
	tick   uint32
	orders []Order

	filter *fields.Filter
	fit    *fit // nil until it is needed
}

// NewPlayhead assumes that the engine is at the first tick of a source. That is true of
// a new engine and a fresh source; otherwise call [Playhead.Begin] or seek.
func NewPlayhead(s Source, e Engine) *Playhead {
	return &Playhead{source: s, engine: e, can: CapabilitiesOf(e), tick: s.First()}
}

// Tick returns the tick that the engine is at.
func (p *Playhead) Tick() uint32 { return p.tick }

// Engine returns the engine.
func (p *Playhead) Engine() Engine { return p.engine }

// Orders returns the orders of the last step, which the caller must not change.
func (p *Playhead) Orders() []Order { return p.orders }

// Begin brings a new engine to the first tick. It restores nothing if the source is
// fresh, so that the engine's own start is put to the test.
func (p *Playhead) Begin() error {
	if p.source.Fresh() {
		return nil
	}
	return p.restoreKeyframe(p.source.First())
}

// Restore puts the engine at a tick, in a state that the caller has. A state of another layout is
// carried over by name.
func (p *Playhead) Restore(tick uint32, s state.Snapshot) error {
	if p.can.NoRestore {
		return refusal{fmt.Errorf("the engine cannot go on from the stored state of tick %d: %w",
			tick, errors.ErrUnsupported)}
	}
	if err := p.engine.Restore(state.Project(s, p.schemaFit().schema)); err != nil {
		return refuse(fmt.Errorf("this build cannot restore the state of tick %d: %w", tick, err))
	}
	p.tick = tick
	return nil
}

// Save returns the engine's own save of the match, which the caller may keep.
func (p *Playhead) Save() ([]byte, error) {
	if p.can.Save == nil {
		return nil, errNoSaves
	}
	saved, err := p.can.Save()
	if err != nil {
		return nil, refuse(fmt.Errorf("this build cannot save tick %d: %w", p.tick, err))
	}
	return append([]byte{}, saved...), nil
}

var errNoSaves = refusal{fmt.Errorf("the engine has no saves of its own: %w", errors.ErrUnsupported)}

// Load is [Playhead.Restore] for an engine that has saves of its own.
func (p *Playhead) Load(tick uint32, saved []byte) error {
	if p.can.Load == nil {
		return errNoSaves
	}
	if err := p.can.Load(saved); err != nil {
		return refuse(fmt.Errorf("this build cannot load its save of tick %d: %w", tick, err))
	}
	p.tick = tick
	return nil
}

func (p *Playhead) restoreKeyframe(tick uint32) error {
	stored, err := p.source.State(tick)
	if err != nil {
		return err
	}
	return p.Restore(tick, stored)
}

// rewind restores the last keyframe up to a tick. An engine that cannot restore stays where
// it is, if it can run on from there.
func (p *Playhead) rewind(tick uint32) error {
	if err := holds(p.source, tick); err != nil {
		return err
	}
	keyframes := p.source.Keyframes()
	keyframe := keyframeBefore(keyframes, tick)
	stored, err := p.source.State(keyframe)
	if err != nil {
		return err
	}
	if !p.schemaFit().covers {
		return refusal{fmt.Errorf("this build lacks fields of the replay, so it cannot run to tick %d; "+
			"the nearest stored state is that of tick %d", tick, nearestKeyframe(keyframes, tick))}
	}
	err = p.Resume(Checkpoint{Tick: keyframe, State: stored})
	if errors.Is(err, errors.ErrUnsupported) && p.source.Fresh() && p.tick <= tick {
		return nil
	}
	return err
}

// Seek restores the last keyframe up to a tick, runs on to it, and checks the state
// there.
func (p *Playhead) Seek(ctx context.Context, tick uint32) error {
	if err := p.rewind(tick); err != nil {
		return err
	}
	if err := p.AdvanceTo(ctx, tick); err != nil {
		return err
	}
	return p.Check()
}

// Follow is [Playhead.Seek] for a recording that this build may not reproduce. It
// calls [Playhead.Mend] after every step, if the engine can be given a state at all.
func (p *Playhead) Follow(ctx context.Context, tick uint32) error {
	if p.can.NoRestore {
		return p.Seek(ctx, tick)
	}
	if err := p.rewind(tick); err != nil {
		return err
	}
	for p.tick < tick {
		if err := p.Advance(ctx); err != nil {
			return err
		}
		_, err := p.Mend()
		if mismatch, differs := errors.AsType[*Mismatch](err); differs {
			mismatch.Keyframe = nearestKeyframe(p.source.Keyframes(), tick)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Step runs the next tick and checks it.
func (p *Playhead) Step(ctx context.Context) error {
	if err := p.Advance(ctx); err != nil {
		return err
	}
	return p.Check()
}

// Advance runs the next tick with the recorded orders, and checks nothing. If the
// engine panics, the error is a [*Crash].
func (p *Playhead) Advance(ctx context.Context) (err error) {
	if err := ctx.Err(); err != nil {
		return err
	}
	tick := p.tick + 1
	p.orders, err = p.source.Orders(tick)
	if err != nil {
		return err
	}
	if err := Step(p.engine, tick, p.orders); err != nil {
		return err
	}
	p.countTick()
	return nil
}

// countTick notes that the engine has run the next tick.
func (p *Playhead) countTick() {
	p.tick++
	if p.Progress != nil {
		p.Progress(1)
	}
}

// AdvanceTo runs on to a tick, as [Playhead.Advance] would, but does not ask the engine for
// the states on the way. To go back, use [Playhead.Seek].
func (p *Playhead) AdvanceTo(ctx context.Context, tick uint32) error {
	if p.tick > tick {
		return fmt.Errorf("cannot advance to tick %d from tick %d; seek to go back", tick, p.tick)
	}
	if p.can.Run != nil && p.tick < tick {
		if err := p.runTo(ctx, tick-1); err != nil {
			return err
		}
	}
	for p.tick < tick {
		if err := p.Advance(ctx); err != nil {
			return err
		}
	}
	return nil
}

// Observe is [Playhead.Advance], with a call of f after each phase, if the engine has phases.
func (p *Playhead) Observe(ctx context.Context, f func(phase string)) error {
	if p.can.Observe != nil {
		p.can.Observe(f)
		defer p.can.Observe(nil)
	}
	return p.Advance(ctx)
}

// Fields chooses what is compared: all that Only matches, or everything if that is empty,
// except what Ignore matches.
//
// Each is a path, in which * stands for any text and ? for one character. It takes in all that
// lies below it. Keys may be left out, as in unit.health, and a bare name matches at any depth.
type Fields struct{ Ignore, Only []string }

// Choose has [Playhead.Check] pass over differences in other fields.
func (p *Playhead) Choose(f Fields) (err error) {
	p.filter, err = fields.New(f)
	return err
}

// Check returns nil only if the engine's state is proved to be the recorded one, in the chosen
// fields. If it is known to differ, the error is a [*Mismatch]. Where the hash cannot tell, that
// takes a stored state, and without one the error wraps [ErrNotStored].
func (p *Playhead) Check() error {
	recorded, err := p.source.Hash(p.tick)
	if err != nil {
		return err
	}
	if p.schemaFit().covers {
		own, err := p.Hash()
		if err != nil || own == recorded {
			return err
		}
	}
	if err := p.checkPlaces(); err != nil {
		return err
	}
	if p.schemaFit().covers && p.filter == nil {
		return p.mismatch()
	}
	stored, err := p.source.State(p.tick)
	if err != nil {
		return err
	}
	own, err := StateOf(p.engine)
	if err != nil {
		return err
	}
	if !p.filter.SameStates(stored, own) {
		return p.mismatch()
	}
	if lacking := p.filter.Lacking(stored.Schema, p.schemaFit().schema); lacking != nil {
		return fmt.Errorf("this build lacks %s, so what it makes of that is %w", lacking[0], ErrNotStored)
	}
	return nil
}

func (p *Playhead) mismatch() *Mismatch {
	return &Mismatch{Tick: p.tick, Keyframe: nearestKeyframe(p.source.Keyframes(), p.tick)}
}

// Mend is [Playhead.Check], but on a mismatch it gives the engine the recorded state
// if that is stored or can be rebuilt from the sketch. It returns the mismatch that
// it mended, and one that it could not mend as the error.
func (p *Playhead) Mend() (mended *Mismatch, err error) {
	err = p.Check()
	mismatch, differs := errors.AsType[*Mismatch](err)
	if !differs {
		return nil, err
	}
	recorded, err := p.recordedState()
	if err != nil && !errors.Is(err, ErrNotStored) {
		return nil, err
	}
	if recorded.Schema == nil || p.Resume(Checkpoint{Tick: p.tick, State: recorded}) != nil {
		return nil, mismatch
	}
	return mismatch, nil
}

// recordedState returns the zero Snapshot if the engine's state is too far from the
// recorded one to rebuild that.
func (p *Playhead) recordedState() (state.Snapshot, error) {
	stored, err := p.source.State(p.tick)
	if !errors.Is(err, ErrNotStored) {
		return stored, err
	}
	recorded, err := p.source.Sketch(p.tick)
	if err != nil {
		return state.Snapshot{}, err
	}
	hash, err := p.source.Hash(p.tick)
	if err != nil {
		return state.Snapshot{}, err
	}
	rebuilt := sketch.Rebuild(state.Project(p.engine.State(), recorded.Schema()), recorded, hash)
	if !rebuilt.Whole {
		return state.Snapshot{}, nil
	}
	return rebuilt.State, nil
}
