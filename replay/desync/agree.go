package desync

import (
	"context"
	"errors"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/desync/internal/rerun"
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
	if c.sameLayout {
		a, b, err := both(c, at, source.Hash)
		switch {
		case errors.Is(err, replay.ErrNotStored):
			return heldByOne, false, nil
		case err == nil && c.sparse:
			return c.agreeOnWire(at, a == b)
		case err != nil || a == b || c.choice == nil:
			return coversAll, a == b, err
		}
	}
	if span, err := c.digestedAt(at); err != nil || span != nil && span.equal {
		return coversAll, true, err
	}
	if at.isKeyframe() {
		a, b, err := both(c, at, source.stored)
		return coversAll, err == nil && c.choice.SameStates(a.state, b.state), err
	}
	switch known, same, err := c.agreeInOlderSchema(ctx, at); {
	case err != nil || same:
		return coversAll, same, err
	case known && c.choice == nil:
		return coversAll, false, nil
	}
	a, b, err := both(c, at, source.Sketch)
	if errors.Is(err, replay.ErrNotStored) {
		return coversNothing, false, nil
	}
	if err != nil || c.choice.SketchesDiffer(a, b, func() []state.Snapshot { return c.nearStates(at) }) {
		return coversAll, false, err
	}
	return coversNothing, false, nil
}

// agreeOnWire is agree for two captures that both have a hash of the tick.
func (c *comparison) agreeOnWire(at *position, sameHashes bool) (seen coverage, same bool, err error) {
	if !at.isKeyframe() {
		return coversHash, sameHashes, nil
	}
	a, b, err := both(c, at, source.stored)
	if err != nil {
		return coversNothing, false, err
	}
	d := compareWireStates(a.wire, b.wire, 0)
	return d.coverage, sameHashes && d.Omitted == 0, nil
}

// nearStates returns a stored state of each side, for the names of a nested state's rows.
func (c *comparison) nearStates(at *position) (near []state.Snapshot) {
	if !c.sides[0].header.Schema.Nested() {
		return nil
	}
	for _, s := range at.sources {
		if stored, err := s.State(rerun.KeyframeBefore(s, at.tick)); err == nil { // damage shows elsewhere
			near = append(near, stored)
		}
	}
	return near
}
