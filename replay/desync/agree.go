package desync

import (
	"context"
	"errors"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/internal/rerun"
	"github.com/kbot-replay/kbot-replay/replay/sketch"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// coverage is how much of the state a comparison of one tick has settled.
type coverage int

const (
	heldByOne      coverage = iota - 1 // only one side has the tick
	coversNothing                      // both have it, and the files do not tell whether it differs
	coversHash                         // a hash of a part of the state, as kbot's is
	coversBackstop                     // a snapshot without scripts and random streams
	coversAll                          // all that both sides record
)

// agree compares the states of a tick. A hash of the whole state settles that. Across schemas, or
// for only some fields, equality takes digests or known states. Sketches can only show a difference.
func (c *comparison) agree(ctx context.Context, at *position) (seen coverage, same bool, err error) {
	if c.sides[0].dump != nil {
		return c.agreeOnDumps(at)
	}
	if c.sameHashes {
		a, b, err := readBoth(c, at, stretch.Hash)
		switch {
		case errors.Is(err, replay.ErrNotStored):
			return heldByOne, false, nil
		case err == nil && c.areCaptures:
			return c.agreeOnWire(at, a == b)
		case err != nil || a == b || c.filter == nil:
			return coversAll, a == b, err
		}
	}
	if !c.samePlaces {
		if same, err := c.provesSameAcrossPlaces(ctx, at); same || err != nil {
			return coversAll, same, err
		}
		if differ, err := c.placesDiffer(at); differ || err != nil {
			return coversNothing, false, err
		}
	}
	span, err := c.compareDigestsAt(at)
	if err != nil || span != nil && span.equal {
		return coversAll, true, err
	}
	if at.isKeyframe() {
		return c.agreeOnStates(ctx, at)
	}
	switch known, same, err := c.agreeInOlderSchema(ctx, at); {
	case err != nil || same:
		return coversAll, same, err
	case known && c.filter == nil:
		return coversAll, false, nil
	}
	if differ, err := c.sketchesDiffer(at); differ || err != nil {
		return coversAll, false, err
	}
	if !at.haveDigests {
		return coversNothing, false, nil
	}
	// The digests are of other ticks, or differ in some tick, or in rows that may not be chosen.
	return c.agreeOnStates(ctx, at)
}

// provesSameAcrossPlaces compares the hashes of two sides that may store an object in different places.
func (c *comparison) provesSameAcrossPlaces(ctx context.Context, at *position) (same bool, err error) {
	a, b, err := readBoth(c, at, stretch.Hash)
	if err != nil || a == b {
		return err == nil, err
	}
	_, same, err = c.agreeInOlderSchema(ctx, at)
	return same, err
}

// placesDiffer reports whether two such sides may do so at a tick. Their other fields then prove nothing.
func (c *comparison) placesDiffer(at *position) (bool, error) {
	a, b, err := readBoth(c, at, stretch.Sketch)
	if errors.Is(err, replay.ErrNotStored) {
		return true, nil
	}
	return err == nil && sketch.PlacesDiffer(a, b), err
}

// agreeOnStates compares the values, if both states can be found.
func (c *comparison) agreeOnStates(ctx context.Context, at *position) (seen coverage, same bool, err error) {
	var states [2]state.Snapshot
	for side := range states {
		states[side], err = c.stateByRunning(ctx, at, side)
		if err != nil || states[side].Schema == nil {
			return coversNothing, false, err
		}
	}
	return coversAll, c.filter.SameStates(states[0], states[1]), nil
}

func (c *comparison) sketchesDiffer(at *position) (bool, error) {
	a, b, err := readBoth(c, at, stretch.Sketch)
	if errors.Is(err, replay.ErrNotStored) {
		return false, nil
	}
	return err == nil && c.filter.SketchesDiffer(a, b, func() []state.Snapshot { return c.nearStates(at) }), err
}

// newerSchema is the side that has all the fields of the other, and more.
type newerSchema struct {
	side       int
	projection *state.Projection // into the other's schema
}

// findNewerSchema returns nil unless one schema has all the fields of the other, and more.
func findNewerSchema(a, b state.Schema) *newerSchema {
	switch {
	case a.SameLayout(b):
		return nil
	case state.Covers(a, b) && (a.Objects() >= 0 || b.Objects() < 0):
		return &newerSchema{0, state.NewProjection(a, b)}
	case state.Covers(b, a):
		return &newerSchema{1, state.NewProjection(b, a)}
	}
	return nil
}

// agreeInOlderSchema hashes the state of the side with more fields in the other's schema, if that state is known.
func (c *comparison) agreeInOlderSchema(ctx context.Context, at *position) (known, same bool, err error) {
	g := c.newer
	if g == nil {
		return false, false, nil
	}
	now, err := c.stateByRunning(ctx, at, g.side)
	if err != nil || now.Schema == nil {
		return false, false, err
	}
	recorded, err := at.stretches[1-g.side].Hash(at.tick)
	projected, exact := g.projection.Apply(now)
	return true, exact && projected.Hash() == recorded, c.sides[1-g.side].Wrap(err)
}

// agreeOnWire is agree for two captures that both have a hash of the tick.
func (c *comparison) agreeOnWire(at *position, sameHashes bool) (seen coverage, same bool, err error) {
	if !at.isKeyframe() {
		return coversHash, sameHashes, nil
	}
	a, b, err := readBoth(c, at, stretch.stored)
	if err != nil {
		return coversNothing, false, err
	}
	d := compareWireStates(a.wire, b.wire, 0)
	return d.coverage, sameHashes && d.Omitted == 0, nil
}

// nearStates returns a stored state of each side, for the names of a nested state's rows.
func (c *comparison) nearStates(at *position) (near []state.Snapshot) {
	if !c.sides[0].Header.Schema.Nested() {
		return nil
	}
	for _, s := range at.stretches {
		if stored, err := s.State(rerun.KeyframeBefore(s, at.tick)); err == nil { // damage shows elsewhere
			near = append(near, stored)
		}
	}
	return near
}
