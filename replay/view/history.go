package view

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"net/url"
	"slices"
	"sync/atomic"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/view/internal/inspect"
)

const (
	historyStates = 1200 // how many states a history covers
	batchStates   = 256  // how many the search for a change reads at a time
)

// history is the values of a path over some ticks.
type history struct {
	span
	Path  string    `json:"path"`
	Sides [][]point `json:"sides"` // for each side, the first value and then each change
}

// point is the value from a tick on.
type point struct {
	Tick    uint32         `json:"tick"`
	Value   *inspect.Value `json:"value"` // nil if it is absent or unknown
	Unknown bool           `json:"unknown,omitempty"`
}

func (p point) hasValueOf(other point) bool {
	return p.Unknown == other.Unknown && inspect.Equal(p.Value, other.Value)
}

// history answers a query with the parameter "path". The tick is in the middle of the history.
func (v *viewer) history(ctx context.Context, tick uint32, query url.Values) (*history, error) {
	first, last := v.bounds()
	length := uint32(min(v.ticksFor(historyStates), uint64(last-first)))
	from := min(max(tick, first+length/2)-length/2, last-length)
	h := &history{span: span{from, from + length}, Path: query.Get("path"), Sides: make([][]point, len(v.sides))}
	return h, v.historyCursors.each(func(side int, c *cursor) error {
		for p := range c.points(ctx, h.Path, h.span) {
			v.historyCursors.setProgress(p.Tick-from, length)
			if points := h.Sides[side]; points == nil || !p.hasValueOf(points[len(points)-1]) {
				h.Sides[side] = append(points, p)
			}
		}
		return ctx.Err()
	})
}

// ticksFor returns about how many ticks hold a number of states.
func (v *viewer) ticksFor(states uint64) uint64 {
	const keyframeInterval = 256
	s := v.sides[0]
	if s.Reader != nil && !s.isRunnable() && s.Header.Evidence != replay.EvidenceFull {
		return states * keyframeInterval
	}
	return states * uint64(max(s.Stride, 1))
}

// points yields the value of a path at each tick of a span that may have a state. It stops early if ctx ends.
func (c *cursor) points(ctx context.Context, path string, ticks span) iter.Seq[point] {
	return func(yield func(point) bool) {
		for tick := range c.ticks(ticks) {
			found, err := c.at(ctx, tick)
			p := point{Tick: tick, Unknown: !found.state.Known()}
			if !p.Unknown {
				p.Value = c.inspector.Inspect(found.state).Value(path)
			}
			if err != nil || !yield(p) {
				return
			}
		}
	}
}

// change is where a path takes another value.
type change struct {
	Tick *uint32 `json:"tick,omitempty"` // nil if there is no change
	Text string  `json:"text"`           // a notice for the user, or ""
}

// change answers a query with the parameters "path" and "way", which is "before" or "after". It finds the
// nearest change on any side, however far from the tick, and reads all sides together in batches of ticks.
func (v *viewer) change(ctx context.Context, tick uint32, query url.Values) (*change, error) {
	first, last := v.bounds()
	origin := min(max(tick, first), last)
	s := &changeSearch{path: query.Get("path"), forward: query.Get("way") == "after"}
	end, way := first, "before"
	if s.forward {
		end, way = last, "after"
	}
	for at := origin; at != end; {
		length := uint32(min(v.ticksFor(batchStates), uint64(distance(at, end))))
		batch, next := span{at - length, at - 1}, at-length
		if s.forward {
			batch, next = span{at + 1, at + length}, at+length
		}
		found := make([][]span, len(v.sides))
		err := v.historyCursors.each(func(side int, c *cursor) error {
			found[side] = s.changesIn(ctx, c, batch)
			return ctx.Err()
		})
		if err != nil {
			return nil, err
		}
		if changes := slices.Concat(found...); len(changes) > 0 {
			return s.nearest(changes, origin), nil
		}
		at = next
		v.historyCursors.setProgress(distance(at, origin), distance(end, origin))
	}
	text := fmt.Sprintf("%s does not change %s tick %d", s.path, way, origin)
	if s.hasGaps.Load() {
		text += ", in the states that are known"
	}
	return &change{Text: text + "."}, nil
}

func distance(a, b uint32) uint32 { return max(a, b) - min(a, b) }

type changeSearch struct {
	path    string
	forward bool
	hasGaps atomic.Bool // some of the states on the way were unknown
}

// changesIn returns a side's changes in a batch of ticks; going forward, only the first. Each runs from the last
// known tick with the old value to the first with the new one.
func (s *changeSearch) changesIn(ctx context.Context, c *cursor, batch span) (changes []span) {
	_, _ = c.at(ctx, max(batch.From, 1)-1) // knownBefore must have learnt whether this tick is reproduced
	var known *point
	for p := range c.points(ctx, s.path, span{c.knownBefore(batch.From), batch.To}) {
		if p.Unknown || known != nil && c.Reader != nil && p.Tick > known.Tick+1 {
			s.hasGaps.Store(true)
		}
		if p.Unknown {
			continue
		}
		if known != nil && p.Tick >= batch.From && !p.hasValueOf(*known) {
			changes = append(changes, span{known.Tick, p.Tick})
			if s.forward {
				break
			}
		}
		known = &p
	}
	return changes
}

func (s *changeSearch) nearest(changes []span, origin uint32) *change {
	best := slices.MinFunc(changes, func(a, b span) int {
		return cmp.Compare(distance(a.To, origin), distance(b.To, origin))
	})
	c := &change{Tick: &best.To}
	if best.To > best.From+1 {
		c.Text = fmt.Sprintf("%s changes between ticks %d and %d. The states between those are unknown.",
			s.path, best.From, best.To)
	}
	return c
}
