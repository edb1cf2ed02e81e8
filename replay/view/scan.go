package view

import (
	"context"
	"math"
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

	mu          sync.Mutex
	reached     uint32 // the last tick that has been looked at; the largest once the pass is over
	knowsOrders bool
	orders      []happening
	deaths      []happening
	unknown     []span
	firstUnit   *uint32          // the first tick at which any row has a position
	lives       []*life          // in the order of their births
	latest      map[string]*life // by a unit's path, which another may take later
}

// happening is the orders or the deaths of one tick.
type happening struct {
	span  // from the last tick that is known to be before it
	count int
	first string // describes one of them
}

// life is the ticks through which a side has a unit.
type life struct {
	inspect.Entry
	born uint32 // the first tick known to have it
	died *span  // the last tick known to have it, and the first known not to; nil so far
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
	s.findOrders(ctx, c)
	var units, before []inspect.UnitKey
	lastKnown := side.First
	for tick := range (span{side.First, side.Last}).ticks(side.after) {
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
		state := side.inspector.Inspect(found.state)
		units = state.AppendUnits(units[:0])
		s.noteUnits(state, before, units, span{lastKnown, tick})
		before, units = units, before
		lastKnown = tick
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.reached = math.MaxUint32
	s.percent.Store(100)
}

func (s *scan) findOrders(ctx context.Context, c *cursor) {
	var found []happening
	for i := range c.keyframes {
		stretch := c.Reader.Stretches()[i]
		for tick := stretch.First(); tick < stretch.Last() && ctx.Err() == nil; tick++ {
			if orders := c.orders(tick + 1); len(orders) > 0 {
				found = append(found, happening{span{tick, tick + 1}, len(orders), c.DescribeOrder(orders[0])})
			}
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.orders, s.knowsOrders = found, true
}

// addUnknown notes ticks whose states are unknown. It joins them to the last such span, if the two touch.
func (s *scan) addUnknown(ticks span) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if last := len(s.unknown) - 1; last >= 0 && s.unknown[last].To+1 >= ticks.From {
		s.unknown[last].To = ticks.To
		return
	}
	s.unknown = append(s.unknown, ticks)
}

// noteUnits notes the births and the deaths between two states, of which it is given the second.
func (s *scan) noteUnits(state inspect.State, before, now []inspect.UnitKey, between span) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.reached = between.To
	if slices.Equal(before, now) {
		return
	}
	if s.firstUnit == nil {
		s.firstUnit, s.latest = &between.To, map[string]*life{}
	}
	if dead := without(before, now); dead != nil {
		s.deaths = append(s.deaths, happening{between, len(dead), dead[0].Path()})
		for _, unit := range dead {
			s.latest[unit.Path()].died = &between
		}
	}
	for _, unit := range without(now, before) {
		born := &life{Entry: state.Entry(unit), born: between.To}
		s.lives, s.latest[unit.Path()] = append(s.lives, born), born
	}
}

func without(units, others []inspect.UnitKey) (rest []inspect.UnitKey) {
	isOther := make(map[inspect.UnitKey]bool, len(others))
	for _, unit := range others {
		isOther[unit] = true
	}
	for _, unit := range units {
		if !isOther[unit] {
			rest = append(rest, unit)
		}
	}
	return rest
}

// reachedFor returns the last tick up to which the marks of a kind are all known.
func (s *scan) reachedFor(kind markKind) uint32 {
	s.mu.Lock()
	defer s.mu.Unlock()
	if kind == orderMark && s.knowsOrders {
		return math.MaxUint32
	}
	return s.reached
}

// findLives returns those that a function accepts, as far as the scan has got.
func (s *scan) findLives(accepts func(inspect.Entry) bool) (found []life) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, l := range s.lives {
		if accepts(l.Entry) {
			found = append(found, *l)
		}
	}
	return found
}
