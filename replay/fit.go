package replay

import (
	"cmp"
	"errors"

	"github.com/kbot-replay/kbot-replay/replay/sketch"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// fit is how the schema of a playhead's engine relates to that of its source.
type fit struct {
	schema     state.Schema      // the engine's
	covers     bool              // the engine has every field of the source
	samePlaces bool              // see [state.SamePlaces]
	projection *state.Projection // into the source's schema; nil unless the engine covers that and differs
}

func (p *Playhead) schemaFit() *fit {
	if p.fit != nil {
		return p.fit
	}
	own, recorded := SchemaOf(p.engine), p.source.Schema()
	p.fit = &fit{schema: own, covers: recorded == nil || state.Covers(own, recorded)}
	p.fit.samePlaces = recorded == nil || state.SamePlaces(own, recorded)
	if recorded != nil && p.fit.covers && !own.SameLayout(recorded) {
		p.fit.projection = state.NewProjection(own, recorded)
	}
	return p.fit
}

// Covers reports whether the engine has every field of the source. Only then can the playhead seek,
// and check a tick by its hash.
func (p *Playhead) Covers() bool { return p.schemaFit().covers }

// State returns a view of the engine's state, good until its next step. It is in the source's schema
// if the engine covers that, and every value fits there. It is void unless [Playhead.Err] is nil afterwards.
func (p *Playhead) State() state.Snapshot {
	now := p.engine.State()
	if projection := p.schemaFit().projection; projection != nil {
		if projected, exact := projection.Apply(now); exact {
			return projected
		}
	}
	return now
}

// Hash returns the hash of [Playhead.State].
func (p *Playhead) Hash() (uint64, error) {
	if p.can.StateHash != nil && p.schemaFit().projection == nil {
		return p.can.StateHash()
	}
	return p.State().Hash(), p.Err()
}

// Err returns why the engine has failed, as when it could not give a state that it was asked for.
func (p *Playhead) Err() error {
	if p.can.Err == nil {
		return nil
	}
	return p.can.Err()
}

// ErrOtherLayout is why a state is not compared with one that may store its objects in other places. It wraps
// [ErrNotStored].
var ErrOtherLayout error = otherLayout{}

type otherLayout struct{}

func (otherLayout) Unwrap() error { return ErrNotStored }

func (otherLayout) Error() string {
	return "the layouts differ: the two store a shared pointer, a chain or an interface in different ways; " +
		"record the match again, or build both with one version of kbot-replay"
}

// checkPlaces takes a state that does not have the recorded hash. It returns [ErrOtherLayout] if that may be
// only because the recorder stored some object in another place.
func (p *Playhead) checkPlaces() error {
	fit := p.schemaFit()
	if fit.samePlaces || fit.schema.WithoutObjects().SameLayout(p.source.Schema()) && p.engine.State().IsTree() {
		return nil
	}
	recorded, err := p.source.Sketch(p.tick)
	if errors.Is(err, ErrNotStored) || err == nil && sketch.PlacesDiffer(recorded, sketch.Of(p.State())) {
		return cmp.Or(p.Err(), ErrOtherLayout)
	}
	return err
}
