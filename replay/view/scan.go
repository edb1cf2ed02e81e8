package view

import (
	"context"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/kbot-replay/kbot-replay/replay/view/internal/inspect"
)

// scan is what a background pass over a whole side has found so far. The pass also leaves the checkpoints that
// make later seeks short.
type scan struct {
	percent atomic.Int64

	mu     sync.Mutex
	lane   lane
	deaths map[string]span // by a unit's path: the last tick known to have the unit, and the first known not to
}

// lane is a side's marks on the timeline.
type lane struct {
	Orders  []mark `json:"orders"`
	Deaths  []mark `json:"deaths"`
	Unknown []span `json:"unknown"`
}

// mark is a count at a tick.
type mark struct {
	Tick  uint32 `json:"tick"`
	Count int    `json:"count"`
}

const (
	drawingTime = 50 * time.Millisecond // for how long after a reply the browser is assumed to need the processor
	enoughCores = 6                     // how many two scans, two seeks and a browser can keep busy
)

// pauseScans gives a request priority over the scans, on a machine that has no cores to spare.
func (v *viewer) pauseScans() (resume func()) {
	v.seeking.Add(1)
	return func() { time.AfterFunc(drawingTime, func() { v.seeking.Add(-1) }) }
}

func (v *viewer) scanSide(ctx context.Context, side *cachedSide) {
	c, s := newCursor(side), &side.scan
	s.countOrders(ctx, c)
	var units, before []inspect.UnitKey
	lastKnown := side.First
	for tick := range side.ticks(span{side.First, side.Last}) {
		for v.seeking.Load() > 0 && runtime.GOMAXPROCS(0) < enoughCores && ctx.Err() == nil {
			time.Sleep(drawingTime)
		}
		found, err := c.at(ctx, tick)
		if err != nil {
			return
		}
		s.percent.Store(99 * int64(tick-side.First) / int64(max(side.Last-side.First, 1)))
		if !found.state.Known() {
			s.addUnknown(span{min(lastKnown+1, tick), tick})
			continue
		}
		if side.Reader != nil && tick > lastKnown+1 {
			s.addUnknown(span{lastKnown + 1, tick - 1})
		}
		units = side.inspector.Inspect(found.state).AppendUnits(units[:0])
		s.addDeaths(before, units, span{lastKnown, tick})
		before, units = units, before
		lastKnown = tick
	}
	s.percent.Store(100)
}

func (s *scan) countOrders(ctx context.Context, c *cursor) {
	if c.Reader == nil {
		return
	}
	var orders []mark
	for _, stretch := range c.Reader.Stretches() {
		for tick := stretch.First(); tick < stretch.Last() && ctx.Err() == nil; tick++ {
			if count := len(c.orders(tick + 1)); count > 0 {
				orders = append(orders, mark{tick + 1, count})
			}
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lane.Orders = orders
}

// addUnknown notes ticks whose states are unknown. It joins them to the last such span, if the two touch.
func (s *scan) addUnknown(ticks span) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if last := len(s.lane.Unknown) - 1; last >= 0 && s.lane.Unknown[last].To+1 >= ticks.From {
		s.lane.Unknown[last].To = ticks.To
		return
	}
	s.lane.Unknown = append(s.lane.Unknown, ticks)
}

// addDeaths notes the units that were there before, and are not now. It overwrites before.
func (s *scan) addDeaths(before, now []inspect.UnitKey, between span) {
	if len(now) >= len(before) && slices.Equal(before, now[:len(before)]) {
		return
	}
	living := make(map[inspect.UnitKey]bool, len(now))
	for _, unit := range now {
		living[unit] = true
	}
	dead := slices.DeleteFunc(before, func(unit inspect.UnitKey) bool { return living[unit] })
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, unit := range dead {
		s.deaths[unit.Path()] = between
	}
	if len(dead) > 0 {
		s.lane.Deaths = append(s.lane.Deaths, mark{between.To, len(dead)})
	}
}

// deathOf returns when a unit disappeared, if the scan has got that far.
func (s *scan) deathOf(unit string) (between span, found bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	between, found = s.deaths[unit]
	return between, found
}

func (v *viewer) timeline() (lanes []lane) {
	const columns = 2000 // of the widest screen
	v.startScans()
	first, last := v.bounds()
	width := (last-first)/columns + 1
	for _, side := range v.sides {
		side.scan.mu.Lock()
		l := &side.scan.lane
		lanes = append(lanes, lane{mergeMarks(l.Orders, width), mergeMarks(l.Deaths, width), slices.Clone(l.Unknown)})
		side.scan.mu.Unlock()
	}
	return lanes
}

// mergeMarks adds up marks that are less than width ticks apart.
func mergeMarks(marks []mark, width uint32) (merged []mark) {
	for _, m := range marks {
		if last := len(merged) - 1; last >= 0 && m.Tick-merged[last].Tick < width {
			merged[last].Count += m.Count
		} else {
			merged = append(merged, m)
		}
	}
	return merged
}
