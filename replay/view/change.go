package view

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/kbot-replay/kbot-replay/replay/view/internal/cursor"
)

// searchStates is how many states the search for a change takes at a time.
const searchStates = 256

// change is where a path takes another value.
type change struct {
	Tick *uint32 `json:"tick,omitempty"` // nil if it does not
	Text string  `json:"text"`           // what the user must know of that, or ""
}

// change takes a path, a tick, and in "way" whether to look after or before that. It finds the
// nearest change on any side, however far away.
func (v *viewer) change(ctx context.Context, tick uint32, q query) (*change, error) {
	first, last := v.span()
	tick = min(max(tick, first), last)
	search := &changeSearch{viewer: v, path: q.Get("path"), origin: tick, forward: q.Get("way") == "after"}
	return search.run(ctx)
}

// changeSearch goes away from a tick a span at a time, on all sides together.
type changeSearch struct {
	*viewer
	path    string
	origin  uint32
	forward bool
	gaps    atomic.Bool // some of the states on the way were unknown
}

func (s *changeSearch) run(ctx context.Context) (*change, error) {
	first, last := s.span()
	step := s.ticksOf(searchStates)
	end, way := first, "before"
	if s.forward {
		end, way = last, "after"
	}
	for at := s.origin; at != end; {
		var ticks span
		if s.forward {
			ticks = span{at + 1, uint32(min(uint64(at)+step, uint64(last)))}
			at = ticks.To
		} else {
			ticks = span{at - uint32(min(step, uint64(at-first))), at - 1}
			at = ticks.From
		}
		found, err := s.within(ctx, ticks)
		if err != nil || len(found) > 0 {
			return s.nearest(found), err
		}
		s.histories.advance(distance(at, s.origin), distance(end, s.origin))
	}
	text := fmt.Sprintf("%s does not change %s tick %d", s.path, way, s.origin)
	if s.gaps.Load() {
		text += ", in the states that are known"
	}
	return &change{Text: text + "."}, nil
}

func distance(a, b uint32) uint32 { return max(a, b) - min(a, b) }

// within returns the changes in some ticks. Each is the last known tick before it, and its own.
func (s *changeSearch) within(ctx context.Context, ticks span) ([]span, error) {
	found := make([][]span, len(s.sides))
	err := s.histories.each(func(side int, c *cursor.Cursor) error {
		if _, err := c.At(ctx, max(ticks.From, 1)-1); err != nil { // for the track to learn whether that is known
			return err
		}
		var known *point
		return s.follow(ctx, side, s.path, span{c.KnownBefore(ticks.From), ticks.To}, func(p point) bool {
			if p.Unknown || known != nil && c.Reader != nil && p.Tick > known.Tick+1 {
				s.gaps.Store(true)
			}
			if p.Unknown {
				return true
			}
			if known != nil && p.Tick >= ticks.From && !p.isLike(*known) {
				found[side] = append(found[side], span{known.Tick, p.Tick})
			}
			known = &p
			return !s.forward || found[side] == nil
		})
	})
	return slices.Concat(found...), err
}

func (s *changeSearch) nearest(found []span) *change {
	if len(found) == 0 {
		return nil
	}
	best := slices.MinFunc(found, func(a, b span) int {
		return cmp.Compare(distance(a.To, s.origin), distance(b.To, s.origin))
	})
	c := &change{Tick: &best.To}
	if best.To > best.From+1 {
		c.Text = fmt.Sprintf("%s changes between ticks %d and %d. The states between those are unknown.",
			s.path, best.From, best.To)
	}
	return c
}
