package desync

import (
	"errors"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/desync/internal/rerun"
	"github.com/kbot-replay/kbot-replay/replay/internal/relayout"
	"github.com/kbot-replay/kbot-replay/replay/internal/sketch"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// evidence is what is known of one side's state at one tick.
type evidence struct {
	schema  state.Schema
	hash    uint64
	sketch  *sketch.Sketch // nil if none was recorded
	state   state.Snapshot // the zero Snapshot until one with the hash is found
	rebuilt bool           // state came from the sketch
	near    state.Snapshot // a state of this side at some tick; it names one-row tables' rows
	labels  labels

	wire *wireState // of a wire capture, which has none of the above
}

func (e *evidence) known() bool { return e.state.Schema != nil }

// liveEvidence is the evidence of a state that is at hand.
func liveEvidence(s state.Snapshot) *evidence {
	return &evidence{schema: s.Schema, hash: s.Hash(), sketch: sketch.Of(s), state: s, near: s}
}

// recordedEvidence reads what a replay holds on a tick.
func recordedEvidence(s replay.Source, tick uint32) (*evidence, error) {
	keyframe := rerun.KeyframeBefore(s, tick)
	near, err := s.State(keyframe)
	if err != nil {
		return nil, err
	}
	e := &evidence{schema: near.Schema, near: near}
	if keyframe == tick {
		e.state = near
	}
	e.sketch, err = s.Sketch(tick)
	if err != nil && !errors.Is(err, replay.ErrNotStored) {
		return nil, err
	}
	e.hash, err = s.Hash(tick)
	return e, err
}

// recoverFrom takes a state for the side's own if it has the recorded hash, or else
// tries to rebuild the side's state from it and the sketch.
func (e *evidence) recoverFrom(s state.Snapshot) {
	if e.known() || s.Schema == nil {
		return
	}
	s = relayout.Project(s, e.schema)
	if s.Hash() == e.hash {
		e.state = s
	} else if e.sketch != nil {
		e.state, e.rebuilt = sketch.Rebuild(s, e.sketch, e.hash)
	}
}

// agreesWith compares two stored states.
func (e *evidence) agreesWith(other *evidence) (seen coverage, same bool) {
	if e.wire == nil {
		return coversAll, relayout.Same(e.state, other.state)
	}
	d := compareWireStates(e.wire, other.wire, 0)
	return d.coverage, d.Omitted == 0
}

// compareEvidence says all that is certain about how two sides differ. Of the changes
// past a limit it keeps only the fields, the rows and the number.
func compareEvidence(a, b *evidence, limit int) *difference {
	if a.wire != nil {
		return compareWireStates(a.wire, b.wire, limit)
	}
	a.recoverFrom(b.state)
	b.recoverFrom(a.state)
	if a.known() && b.known() {
		return compareStates(a, b, limit)
	}
	for _, e := range []*evidence{a, b} {
		if e.sketch == nil && e.known() {
			e.sketch = sketch.Of(e.state)
		}
	}
	if a.sketch != nil && b.sketch != nil {
		return compareSketches(a, b)
	}
	d := newDifference(limit)
	d.Remark = "Only a hash was recorded for that tick. With --evidence fields, the default, it would name the fields."
	return d
}
