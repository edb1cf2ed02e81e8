package view

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"time"

	"github.com/kbot-replay/kbot-replay/replay/view/internal/inspect"
	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// destination is the nearest tick at which something happens.
type destination struct {
	Tick *uint32 `json:"tick,omitempty"` // nil if there is none
	Text string  `json:"text"`           // a notice for the user, or ""
}

// way is a direction in time, as a query and a sentence spell it.
type way string

const (
	before way = "before"
	after  way = "after"
)

func wayOf(query url.Values) way {
	if way(query.Get("way")) == before {
		return before
	}
	return after
}

// nextDifference answers a query with the parameter "way".
func (v *viewer) nextDifference(_ context.Context, tick uint32, query url.Values) (destination, error) {
	w := wayOf(query)
	var found *uint32
	for _, s := range v.differing {
		switch {
		case w == before && s.From < tick:
			found = new(v.nearestIn(s, tick-1, w))
		case w == after && s.To > tick && found == nil:
			found = new(v.nearestIn(s, tick+1, w))
		}
	}
	switch {
	case found != nil:
		return destination{Tick: found}, nil
	case len(v.sides) == 1:
		return destination{Text: "It takes two files to have a difference."}, nil
	case w == after && v.differing != nil && !v.sides[0].HasTicks():
		return destination{Text: "Without ticks, records are compared only up to the first that differs."}, nil
	}
	return destination{Text: fmt.Sprintf("The files show no difference %s %s %d.", w, v.noun, tick)}, nil
}

// nearestIn returns the first tick of a span from a given one on, in either direction, that the files hold.
func (v *viewer) nearestIn(s span, tick uint32, w way) uint32 {
	for _, side := range v.sides {
		if side.Reader != nil {
			continue // it has a hash of every tick
		}
		if w == after {
			tick, _ = side.after(tick)
		} else {
			tick, _ = side.before(tick)
		}
	}
	return min(max(tick, s.From), s.To)
}

// nextMark answers a query with the parameters "way" and "kind", which is "order" or "death". It waits until the
// scan has got far enough.
func (v *viewer) nextMark(ctx context.Context, tick uint32, query url.Values) (destination, error) {
	v.startScan()
	kind, w := markKind(query.Get("kind")), wayOf(query)
	for {
		found, isSettled := v.nearestMark(kind, tick, w)
		switch {
		case isSettled && found != nil:
			return destination{&found.Tick, found.Text}, nil
		case isSettled:
			return destination{Text: fmt.Sprintf("No %s is known %s %s %d.", kind, w, v.noun, tick)}, nil
		}
		select {
		case <-ctx.Done():
			return destination{}, ctx.Err()
		case <-time.After(drawingTime):
		}
	}
}

// nearestMark also reports whether the rest of the scan could not find a nearer one.
func (v *viewer) nearestMark(kind markKind, tick uint32, w way) (found *mark, isSettled bool) {
	_, last := v.bounds()
	reached := v.reached.Load()
	if kind == orderMark && v.knowsOrders.Load() {
		reached = last
	}
	needed := tick
	for _, m := range v.marks(kind) {
		if w == before && m.Tick < tick || w == after && m.Tick > tick && found == nil {
			found = &m
		}
	}
	if w == after {
		needed = cmp.Or(found, &mark{Tick: last}).Tick
	}
	return found, reached >= min(needed, last)
}

// batchStates is how many states the search for a change reads at a time.
const batchStates = 256

// nextChange answers a query with the parameters "path" and "way". It finds the nearest change on any side, however
// far from the tick.
func (v *viewer) nextChange(ctx context.Context, tick uint32, query url.Values) (destination, error) {
	first, last := v.bounds()
	origin := min(max(tick, first), last)
	s := &changeSearch{viewer: v, path: query.Get("path"), way: wayOf(query)}
	end := map[way]uint32{before: first, after: last}[s.way]
	for at := origin; at != end && ctx.Err() == nil; {
		length := uint32(min(v.ticksFor(batchStates), uint64(distance(at, end))))
		batch, next := span{at - length, at - 1}, at-length
		if s.way == after {
			batch, next = span{at + 1, at + length}, at+length
		}
		if between := s.changeIn(ctx, batch); between != nil {
			return s.describe(*between), ctx.Err()
		}
		at = next
		v.historyCursors.setProgress(distance(at, origin), distance(end, origin))
	}
	text := fmt.Sprintf("%s does not change %s %s %d", s.path, s.way, v.noun, origin)
	if s.isList {
		text = fmt.Sprintf("No row of %s comes or goes %s %s %d", s.path, s.way, v.noun, origin)
	}
	if s.hasGaps {
		text += ", in the states that are known"
	}
	return destination{Text: text + "."}, ctx.Err()
}

type changeSearch struct {
	*viewer
	path    string
	way     way
	isList  bool // the path is, so that only its rows count
	hasGaps bool // some of the states on the way were unknown
}

// sighting is what one side has at a path, in a state that is known.
type sighting struct {
	tick     uint32
	contents *tree.Node // nil if the path is absent
}

func (s *changeSearch) sight(tick uint32, state inspect.State) *sighting {
	contents, isList := state.Contents(s.path)
	s.isList = s.isList || isList
	return &sighting{tick, contents}
}

// changeIn returns the first change of a batch, or going back the last. That runs from the last
// known tick with the old value to the first with the new one.
func (s *changeSearch) changeIn(ctx context.Context, batch span) (found *span) {
	last := s.sightingsBefore(ctx, batch)
	for tick, states := range s.statesWithin(ctx, batch) {
		for side, state := range states {
			s.hasGaps = s.hasGaps || state == nil || last[side] != nil && last[side].tick+1 < tick
			if state == nil {
				continue
			}
			now := s.sight(tick, state)
			isChange := last[side] != nil && !tree.Equal(last[side].contents, now.contents)
			if isChange && (found == nil || found.To < tick || found.From < last[side].tick) {
				found = &span{last[side].tick, tick}
			}
			last[side] = now
		}
		if found != nil && s.way == after {
			break
		}
	}
	return found
}

// sightingsBefore looks at the last known state of each side before a batch. It gives nil for a side that has none.
func (s *changeSearch) sightingsBefore(ctx context.Context, batch span) []*sighting {
	last := make([]*sighting, len(s.sides))
	look := func(side int, tick uint32) {
		if last[side] != nil || tick >= batch.From {
			return
		}
		if states, _ := s.inspectAt(ctx, tick); states[side] != nil { // the caller looks at ctx
			last[side] = s.sight(tick, states[side])
		}
	}
	for side, own := range s.sides {
		end := max(batch.From, 1) - 1
		if previous, found := s.before(end); found {
			look(side, previous)
		}
		if previous, found := own.before(end); found && own.Last >= batch.From {
			look(side, previous)
			look(side, own.lastReproduced(previous))
		}
		s.hasGaps = s.hasGaps || last[side] == nil && batch.From > own.First
	}
	return last
}

func (s *changeSearch) describe(between span) destination {
	d := destination{Tick: &between.To}
	switch {
	case between.To > between.From+1:
		d.Text = fmt.Sprintf("%s changes between ticks %d and %d. The states between those are unknown.",
			s.path, between.From, between.To)
	case s.hasGaps:
		d.Text = "Some states on the way here are unknown."
	}
	return d
}
