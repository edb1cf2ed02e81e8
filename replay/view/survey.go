package view

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/kbot-replay/kbot-replay/replay/view/internal/cursor"
	"github.com/kbot-replay/kbot-replay/replay/view/internal/inspect"
)

// survey goes through a side once, in the background. It finds the deaths and the ticks that
// are unknown, and its cursor leaves the checkpoints that make later seeks short.
type survey struct {
	progress atomic.Int64 // in per cent

	mu      sync.Mutex
	orders  []mark
	deaths  []mark
	unknown []span
	gone    map[string]span // by unit, the last tick known to have it and the first known not to
}

// mark is how many of something there are at a tick.
type mark struct {
	Tick  uint32 `json:"tick"`
	Count int    `json:"count"`
}

// span is the ticks from one to another.
type span struct {
	From uint32 `json:"from"`
	To   uint32 `json:"to"`
}

func (s *survey) run(ctx context.Context, side *side, p *priority) {
	c := cursor.New(side.Track)
	s.countOrders(ctx, c)
	var units, before []inspect.Key
	known := side.First // the last tick that was
	for tick := range side.ticks(side.First, side.Last) {
		p.giveWay(ctx)
		m, err := c.At(ctx, tick)
		if err != nil {
			return
		}
		s.progress.Store(99 * int64(tick-side.First) / int64(max(side.Last-side.First, 1)))
		if !m.Known() {
			s.noteUnknown(known, tick)
			continue
		}
		if side.Reader != nil && tick > known+1 {
			s.noteUnknown(known, tick-1)
		}
		units = side.words.Of(m.State).Units(units[:0])
		s.noteDeaths(before, units, span{known, tick})
		before, units = units, before
		known = tick
	}
	s.progress.Store(100)
}

func (s *survey) countOrders(ctx context.Context, c *cursor.Cursor) {
	if c.Reader == nil {
		return
	}
	var orders []mark
	for _, stretch := range c.Reader.Stretches() {
		for tick := stretch.First(); tick < stretch.Last() && ctx.Err() == nil; tick++ {
			if count := len(c.Orders(tick + 1)); count > 0 {
				orders = append(orders, mark{tick + 1, count})
			}
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.orders = orders
}

// noteUnknown takes the ticks after one, up to another.
func (s *survey) noteUnknown(after, tick uint32) {
	s.mu.Lock()
	defer s.mu.Unlock()
	from := min(after+1, tick)
	if last := len(s.unknown) - 1; last >= 0 && s.unknown[last].To+1 >= from {
		s.unknown[last].To = tick
		return
	}
	s.unknown = append(s.unknown, span{from, tick})
}

func (s *survey) noteDeaths(before, now []inspect.Key, between span) {
	if len(now) >= len(before) && slices.Equal(before, now[:len(before)]) {
		return
	}
	living := make(map[inspect.Key]bool, len(now))
	for _, unit := range now {
		living[unit] = true
	}
	dead := slices.DeleteFunc(before, func(unit inspect.Key) bool { return living[unit] })
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.gone == nil {
		s.gone = make(map[string]span)
	}
	for _, unit := range dead {
		s.gone[unit.Path()] = between
	}
	if len(dead) > 0 {
		s.deaths = append(s.deaths, mark{between.To, len(dead)})
	}
}

// death returns when a unit went, if the survey has come by that.
func (s *survey) death(unit string) (between span, found bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	between, found = s.gone[unit]
	return between, found
}

// lane is a side's marks on the timeline.
type lane struct {
	Orders  []mark `json:"orders"`
	Deaths  []mark `json:"deaths"`
	Unknown []span `json:"unknown"`
}

func (v *viewer) timeline(context.Context, query) (lanes []lane, err error) {
	const columns = 2000 // of the widest screen
	v.startSurveys()
	first, last := v.span()
	width := (last-first)/columns + 1
	for _, side := range v.sides {
		s := &side.survey
		s.mu.Lock()
		lanes = append(lanes, lane{merge(s.orders, width), merge(s.deaths, width), slices.Clone(s.unknown)})
		s.mu.Unlock()
	}
	return lanes, nil
}

// merge counts each mark with an earlier one that is less than so many ticks away.
func merge(marks []mark, width uint32) (merged []mark) {
	for _, m := range marks {
		if last := len(merged) - 1; last >= 0 && m.Tick-merged[last].Tick < width {
			merged[last].Count += m.Count
		} else {
			merged = append(merged, m)
		}
	}
	return merged
}
