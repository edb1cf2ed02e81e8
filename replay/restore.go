package replay

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/kbot-replay/kbot-replay/sim/state"
)

// LossyRestore is the error for an engine that loses a part of the state which it is given.
type LossyRestore struct {
	Tick   uint32   `json:"tick"`   // of that state
	Fields []string `json:"fields"` // such as "unit.health", or "unit" for whole rows

	// Shows is set if what is lost lies outside the tables. The fields are then those that
	// differ at this tick from a run that has not been restored.
	Shows *uint32 `json:"shows,omitempty"`
}

// Error names the fields.
func (l *LossyRestore) Error() string {
	lost := strings.Join(l.Fields, ", ")
	if l.Shows != nil {
		lost = fmt.Sprintf("something outside the recorded fields, which shows at tick %d in %s", *l.Shows, lost)
	}
	return fmt.Sprintf("the engine's restore is lossy: given the state of tick %d, it loses %s", l.Tick, lost)
}

// Is reports whether target is [ErrNotReproduced].
func (l *LossyRestore) Is(target error) bool { return target == ErrNotReproduced }

// Checkpoint is a match at one tick, from which any engine of that match can go on.
type Checkpoint struct {
	Tick  uint32
	State state.Snapshot

	saved []byte // what the engine's own Save gave; nil if the engine is to restore State
}

// Checkpoint saves the match: in the engine's own form if it has one, and else as its tables. If
// the engine can restore neither, the error wraps [errors.ErrUnsupported].
func (p *Playhead) Checkpoint() (c Checkpoint, err error) {
	if p.can.Save == nil && p.can.NoRestore {
		return c, fmt.Errorf("the engine cannot save and restore: %w", errors.ErrUnsupported)
	}
	now, err := StateOf(p.engine)
	if err != nil {
		return c, err
	}
	c = Checkpoint{Tick: p.tick, State: now.Clone()}
	if err := c.State.Validate(); err != nil {
		return c, refuse(fmt.Errorf("the state of tick %d is invalid: %w", p.tick, err))
	}
	if p.can.Save == nil {
		return c, nil
	}
	c.saved, err = p.Save()
	return c, err
}

// Resume puts the engine at a checkpoint. If its state then differs from the checkpoint's in a
// chosen field, the error is a [*LossyRestore].
func (p *Playhead) Resume(c Checkpoint) (err error) {
	want := c.State.Hash()
	if c.saved != nil {
		err = p.Load(c.Tick, c.saved)
	} else {
		err = p.Restore(c.Tick, c.State)
	}
	if err != nil {
		return err
	}
	if hash, err := p.Hash(); err != nil || hash == want {
		return err
	}
	lost := p.filter.Differing(c.State, p.engine.State())
	if lost == nil && (p.filter != nil || p.schemaFit().projection != nil) { // the hashes could not tell
		return nil
	}
	return &LossyRestore{Tick: c.Tick, Fields: lost}
}

// FindLoss tells an engine whose restore loses state from one that runs a match wrongly. It takes
// the error of a playhead that has set out from the keyframe up to a tick of a stretch, and
// returns nil unless the restore is shown to be at fault.
func (s *Stretch) FindLoss(ctx context.Context, d Driver, from uint32, failure error) *LossyRestore {
	if loss, ok := errors.AsType[*LossyRestore](failure); ok {
		return loss
	}
	mismatch, ok := errors.AsType[*Mismatch](failure)
	if !ok || !s.Fresh() {
		return nil
	}
	var runs [2]*Playhead
	for i := range runs {
		e, err := s.r.Start(d)
		if err != nil {
			return nil
		}
		defer Release(e)
		runs[i] = NewPlayhead(s, e)
	}
	whole, restored := runs[0], runs[1]
	keyframe := keyframeBefore(s.Keyframes(), from)
	if whole.can.NoRestore || whole.AdvanceTo(ctx, mismatch.Tick) != nil || whole.Check() != nil {
		return nil
	}
	if restored.Seek(ctx, keyframe) != nil || restored.AdvanceTo(ctx, mismatch.Tick) != nil {
		return nil
	}
	fields := state.DifferingFields(whole.engine.State(), restored.engine.State())
	if fields == nil {
		return nil
	}
	return &LossyRestore{Tick: keyframe, Fields: fields, Shows: &mismatch.Tick}
}
