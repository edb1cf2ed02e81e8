package replay

import (
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// fit is how the schema of a playhead's engine relates to that of its source.
type fit struct {
	schema     state.Schema      // the engine's
	covers     bool              // the engine has every field of the source
	projection *state.Projection // into the source's schema; nil unless the engine covers that and differs
}

func (p *Playhead) schemaFit() *fit {
	if p.fit != nil {
		return p.fit
	}
	own, recorded := SchemaOf(p.engine), p.source.Schema()
	p.fit = &fit{schema: own, covers: recorded == nil || state.Covers(own, recorded)}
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
