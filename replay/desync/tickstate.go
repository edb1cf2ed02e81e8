package desync

import (
	"cmp"
	"errors"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/internal/fields"
	"github.com/kbot-replay/kbot-replay/replay/internal/rerun"
	"github.com/kbot-replay/kbot-replay/replay/sketch"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// tickState is what is known of one side's state at one tick.
type tickState struct {
	schema  state.Schema
	hash    uint64
	sketch  *sketch.Sketch // nil if none was recorded
	state   state.Snapshot // the zero Snapshot until a state with that hash is found
	rebuilt bool           // state came from the sketch
	near    state.Snapshot // the keyframe before the tick, from which rows get their names
	later   state.Snapshot // the next keyframe of a nested state, for its strings
	before  state.Snapshot // that of the tick before, if it is known
	labels  labels

	// The last try at rebuilding the state, and the hash of the one that it started from.
	partial   sketch.Rebuilt
	triedFrom uint64

	// Why a recorded sketch is not used.
	damaged bool   // it cannot be read
	forged  string // a remark, if it is that of a state with another hash

	filter *fields.Filter

	// These are set once the tick has been run again.
	engine     replay.Engine // of this build; nil if it has none for this side
	step       *rerun.Step   // nil if the tick could not be run
	reproduced bool          // step ends in the recorded state

	// A wire capture and a dump have none of the above.
	wire *wireState
	dump *dumpState
}

func (e *tickState) known() bool { return e.state.Schema != nil }

// liveState takes a whole state that is known.
func liveState(s state.Snapshot) *tickState {
	return &tickState{schema: s.Schema, hash: s.Hash(), state: s, near: s}
}

// recordedState reads what a replay holds on a tick.
func recordedState(s replay.Source, tick uint32, chosen *fields.Filter) (*tickState, error) {
	keyframe := rerun.KeyframeBefore(s, tick)
	near, err := s.State(keyframe)
	if err != nil {
		return nil, err
	}
	e := &tickState{schema: near.Schema, near: near, filter: chosen}
	if keyframe == tick {
		e.state = near
	}
	keyframes := s.Keyframes()
	if next, _ := slices.BinarySearch(keyframes, tick); near.Schema.Nested() && next < len(keyframes) {
		e.later, err = s.State(keyframes[next])
		if err != nil {
			return nil, err
		}
	}
	e.sketch, err = s.Sketch(tick)
	if err != nil && !errors.Is(err, replay.ErrNotStored) {
		return nil, err
	}
	_, e.damaged = errors.AsType[*replay.Damage](err)
	e.hash, err = s.Hash(tick)
	return e, err
}

// recoverFrom tries to find the side's state from a candidate. The candidate is that state if it has
// the recorded hash. Otherwise the sketch may tell how the two differ.
func (e *tickState) recoverFrom(s state.Snapshot) {
	if e.known() || s.Schema == nil {
		return
	}
	s = state.Project(s, e.schema)
	hash := s.Hash()
	if hash == e.hash {
		e.state = s
		return
	}
	if e.sketch == nil || hash == e.triedFrom {
		return
	}
	e.triedFrom = hash
	e.partial = sketch.Rebuild(s, e.sketch, e.hash, inLayout(e.schema, e.before)...)
	switch {
	case e.partial.Whole:
		e.state = e.partial.State
		e.rebuilt = true
	case e.partial.Forged:
		e.forged = remarkOnEqualSketches(e.sketch, e.sketch)
		e.sketch = nil
	}
}

// inLayout returns those of some states that are not the zero Snapshot, in one layout.
func inLayout(schema state.Schema, states ...state.Snapshot) (projected []state.Snapshot) {
	for _, s := range states {
		if s.Schema != nil {
			projected = append(projected, state.Project(s, schema))
		}
	}
	return projected
}

// compareTicks says all that is certain about how two sides differ. It lists at most limit
// changes; the rest are counted, and still add to the fields and rows.
func compareTicks(a, b *tickState, limit int) *difference {
	if a.wire != nil {
		return compareWireStates(a.wire, b.wire, limit)
	}
	if a.dump != nil {
		return compareDumpStates(a.dump, b.dump, limit)
	}
	a.recoverFrom(b.state)
	b.recoverFrom(a.state)
	if a.known() && b.known() {
		return compareStates(a, b, limit)
	}
	sketches := [2]*sketch.Sketch{a.sketchFor(b), b.sketchFor(a)}
	if sketches[0] != nil && sketches[1] != nil {
		return compareSketches(a, b, sketches[0], sketches[1])
	}
	d := newDifference(limit)
	switch {
	case a.forged != "" || b.forged != "":
		d.Remark = cmp.Or(a.forged, b.forged)
	case a.damaged || b.damaged:
		d.Remark = "The sketch of that tick is damaged, which leaves only its hash."
	default:
		d.Remark = "Only a hash was recorded for that tick. " +
			"With --evidence fields, the default, it would name the fields."
	}
	return d
}

// remarkOnEqualSketches says how states with other hashes can have the same sketch. The recorder
// of format 1 took rows in any order.
func remarkOnEqualSketches(a, b *sketch.Sketch) string {
	if sketch.ShareOwners(a, b) {
		return "A sketch of that tick is damaged: it is not that of a state with the recorded hash."
	}
	return "The two have the same rows in another order, or a sketch of that tick is damaged. " +
		"A recording must have its rows in the order of their ids."
}

// sketchFor returns the sketch to compare with another side's, or nil. That of a known
// state is made afresh: in the other's schema, if the state has all of its fields.
func (e *tickState) sketchFor(other *tickState) *sketch.Sketch {
	if !e.known() {
		return e.sketch
	}
	if own, _ := state.FieldsMissingFrom(other.schema, e.schema); len(own) > 0 || state.IsOpen(e.schema) {
		return sketch.Of(e.state)
	}
	return sketch.Of(state.Project(e.state, other.schema))
}
