package view

import (
	"context"
	"math"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/kbot-replay/kbot-replay/replay/desync"
	"github.com/kbot-replay/kbot-replay/replay/view/internal/inspect"
)

// scan is what a background pass over the files has found of one side so far. The pass also leaves the checkpoints
// that make later seeks short.
type scan struct {
	mu        sync.Mutex
	orders    []happening
	deaths    []happening
	unknown   []span
	firstUnit *uint32          // the first tick at which any row has a position
	lives     []*life          // in the order of their births
	latest    map[string]*life // by a unit's path, which another may take later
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
	enoughCores = 6                     // how many the scan of two sides, two seeks and a browser can keep busy
)

// pauseScan gives a request priority over the scan, on a machine that has no cores to spare.
func (v *viewer) pauseScan() (resume func()) {
	v.seeking.Add(1)
	return func() { time.AfterFunc(drawingTime, func() { v.seeking.Add(-1) }) }
}

func (v *viewer) scan(ctx context.Context) {
	set := newCursorSet(v.sides)
	followers := make([]follower, len(v.sides))
	for i, c := range set.cursors {
		c.scan.findOrders(ctx, c)
		followers[i] = follower{cachedSide: c.cachedSide, lastKnown: c.First}
	}
	v.knowsOrders.Store(true)
	first, last := v.bounds()
	for tick := range (span{first, last}).ticks(v.after) {
		for v.seeking.Load() > 0 && runtime.GOMAXPROCS(0) < enoughCores && ctx.Err() == nil {
			time.Sleep(drawingTime)
		}
		states, err := v.statesAt(ctx, set, tick)
		if err != nil {
			return
		}
		for i := range followers {
			followers[i].follow(tick, states[i])
		}
		v.reached.Store(tick)
		v.scanned.Store(99 * int64(tick-first) / int64(max(last-first, 1)))
	}
	v.reached.Store(math.MaxUint32)
	v.scanned.Store(100)
}

// follower takes one side's states from the scan.
type follower struct {
	*cachedSide
	lastKnown    uint32
	units, spare []inspect.UnitKey // of that tick, and storage for the next
}

func (f *follower) follow(tick uint32, found desync.State) {
	switch {
	case tick < f.First || tick > f.Last:
		return
	case !found.Known():
		f.scan.addUnknown(span{min(f.lastKnown+1, tick), tick})
		return
	case f.Reader != nil && tick > f.lastKnown+1:
		f.scan.addUnknown(span{f.lastKnown + 1, tick - 1})
	}
	state := f.inspector.Inspect(found)
	units := state.AppendUnits(f.spare[:0])
	f.scan.noteUnits(state, f.units, units, span{f.lastKnown, tick})
	f.units, f.spare = units, f.units
	f.lastKnown = tick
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
	s.orders = found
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
