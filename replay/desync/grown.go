package desync

import (
	"context"
	"errors"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/internal/relayout"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// grown is a side that has all the fields of the other, and more. Its states are hashed in the other's
// schema. Those that it does not store are found by running it, for as long as that gives its own hashes.
type grown struct {
	side       int
	projection *state.Projection

	started  bool
	engine   replay.Engine // nil if this build cannot run the side
	source   source        // that playhead is on
	playhead *replay.Playhead
	lost     *replay.Span // ticks that the run does not reproduce
}

// findGrown returns nil unless one schema has grown out of the other.
func findGrown(a, b state.Schema) *grown {
	switch {
	case a.SameLayout(b):
		return nil
	case relayout.Covers(a, b):
		return &grown{side: 0, projection: state.NewProjection(a, b)}
	case relayout.Covers(b, a):
		return &grown{side: 1, projection: state.NewProjection(b, a)}
	}
	return nil
}

// agreeInOlderSchema compares all the fields of the older schema, if the state of the grown side is known.
func (c *comparison) agreeInOlderSchema(ctx context.Context, at *position) (known, same bool, err error) {
	g := c.grown
	if g == nil {
		return false, false, nil
	}
	now, err := c.grownState(ctx, at.sources[g.side], at.tick)
	if err != nil || now.Schema == nil {
		return false, false, c.sides[g.side].failed(err)
	}
	recorded, err := at.sources[1-g.side].Hash(at.tick)
	projected, exact := g.projection.Apply(now)
	return true, exact && projected.Hash() == recorded, c.sides[1-g.side].failed(err)
}

// grownState returns the zero Snapshot for a state that is unknown.
func (c *comparison) grownState(ctx context.Context, s source, tick uint32) (state.Snapshot, error) {
	g := c.grown
	if s.holds(tick) {
		return s.State(tick)
	}
	if !g.started {
		g.started, g.engine = true, c.start(c.sides[g.side])
	}
	isNew := g.source != s
	if g.engine == nil || !isNew && g.lost != nil && g.lost.First <= tick && tick <= g.lost.Last {
		return state.Snapshot{}, nil
	}
	if isNew {
		g.source, g.playhead = s, replay.NewPlayhead(s, g.engine)
	}
	err := catchUp(ctx, g.playhead, tick, isNew || g.lost != nil)
	g.lost = nil
	if errors.Is(err, replay.ErrNotReproduced) {
		g.lost = &replay.Span{First: tick, Last: keyframeAfter(s, tick)}
		return state.Snapshot{}, nil
	}
	return g.playhead.State(), err
}

// keyframeAfter returns the first stored tick from a given one on, or else the last tick.
func keyframeAfter(s source, tick uint32) uint32 {
	keyframes := s.Keyframes()
	if i, _ := slices.BinarySearch(keyframes, tick); i < len(keyframes) {
		return keyframes[i]
	}
	return s.Last()
}
