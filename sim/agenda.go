package sim

import (
	"bytes"
	"fmt"
	"math"
	"slices"

	"github.com/kbot-replay/kbot-replay/sim/internal/rows"
)

// agenda lets a phase pass over a unit without reading its rows, which in a large match are far
// from the processor. It may call for a look that finds nothing to do, but never the reverse.
// Each of its lists has an entry for every unit.
type agenda struct {
	// These are named for their phases.
	upkeep, targeting, weapons, commands, production, routes, flight, death checklist

	wakes   []uint32 // a unit's threads have nothing to do before this tick
	offsets []uint8  // its id modulo TicksPerSecond, which says when in a second it is due
}

// checklist marks the units that a phase must look at. The marks are bytes, since those
// can be searched many at a time.
type checklist []uint8

func (c checklist) mark(i int)     { c[i] = 1 }
func (c checklist) unmark(i int)   { c[i] = 0 }
func (c checklist) has(i int) bool { return c[i] != 0 }

// next returns the first marked position from i on, or the length.
func (c checklist) next(i int) int { return nextOf(c, 1, i) }

func nextOf(list []uint8, value uint8, from int) int {
	if skipped := bytes.IndexByte(list[from:], value); skipped >= 0 {
		return from + skipped
	}
	return len(list)
}

// marked yields the marked positions in order. It sees marks that are made ahead of it, but no new unit.
func (c *checklist) marked(yield func(int) bool) {
	for i, end := 0, len(*c); i < end; i++ {
		if !c.has(i) {
			i = c.next(i)
		}
		if i >= end || !yield(i) {
			return
		}
	}
}

func (a *agenda) checklists() [8]*checklist {
	return [...]*checklist{
		&a.upkeep, &a.targeting, &a.weapons, &a.commands, &a.production, &a.routes, &a.flight, &a.death,
	}
}

// add enters the next unit, and calls for every look at it.
func (a *agenda) add(id uint32) {
	for _, c := range a.checklists() {
		*c = append(*c, 1)
	}
	a.wakes = append(a.wakes, 0)
	a.offsets = append(a.offsets, uint8(id%TicksPerSecond))
}

// drop removes the units at the given positions, which rise.
func (a *agenda) drop(positions []int32) {
	for _, c := range a.checklists() {
		*c = rows.Drop(*c, positions)
	}
	a.wakes = rows.Drop(a.wakes, positions)
	a.offsets = rows.Drop(a.offsets, positions)
}

// reserve makes room for n more units.
func (a *agenda) reserve(n int) {
	for _, c := range a.checklists() {
		*c = slices.Grow(*c, n)
	}
	a.wakes = slices.Grow(a.wakes, n)
	a.offsets = slices.Grow(a.offsets, n)
}

// rebuild is add for each of the units, on an empty agenda.
func (a *agenda) rebuild(units []unit) {
	n := len(units)
	a.wakes, a.offsets = resized(a.wakes, n), resized(a.offsets, n)
	clear(a.wakes)
	a.upkeep = resized(a.upkeep, n)
	for i := range units {
		a.upkeep.mark(i)
		a.offsets[i] = uint8(units[i].ID % TicksPerSecond)
	}
	for _, c := range a.checklists() {
		*c = append((*c)[:0], a.upkeep...)
	}
}

// resized returns a list of n elements with any values, in the storage of another if they fit.
func resized[List ~[]E, E any](list List, n int) List { return slices.Grow(list[:0], n)[:n] }

// markDue marks the units whose work of once a second falls so many ticks from now.
func (w *World) markDue(c checklist, ahead uint32) {
	offsets, tick := w.agenda.offsets, w.global.Tick+ahead
	due := uint8((TicksPerSecond - tick%TicksPerSecond) % TicksPerSecond)
	for i := nextOf(offsets, due, 0); i < len(offsets); i = nextOf(offsets, due, i+1) {
		c.mark(i)
	}
	// An id so high that its sum with the tick wraps is due at another offset.
	for i := len(offsets) - 1; i >= 0 && w.units[i].ID > math.MaxUint32-tick; i-- {
		c.mark(i)
	}
}

// staleAgenda names a unit that a phase would wrongly pass over, or returns "".
func (w *World) staleAgenda() string {
	a := &w.agenda
	if len(a.wakes) != len(w.units) {
		return "the number of its entries"
	}
	for i := range w.units {
		u := w.actor(i)
		switch {
		case a.wakes[i] > w.nextWake(i),
			uint32(a.offsets[i]) != u.ID%TicksPerSecond,
			!a.upkeep.has(i) && w.timed(u),
			!a.weapons.has(i) && !w.weaponsRest(u),
			!a.commands.has(i) && !w.commandsRest(u),
			!a.production.has(i) && u.kind.Factory,
			!a.routes.has(i) && u.awaitsRoute(),
			!a.flight.has(i) && u.kind.flies,
			!a.death.has(i) && u.Fate != alive:
			return fmt.Sprintf("the entry of unit[%d]", u.ID)
		}
	}
	return ""
}

// nextWake returns the first tick on which a unit's threads have anything to do.
func (w *World) nextWake(i int) uint32 {
	wake, threads := uint32(math.MaxUint32), w.threads.Of(i)
	for t := range threads {
		wake = min(wake, threads[t].Wake)
	}
	return wake
}

func (u *unit) awaitsRoute() bool { return u.Travel == planning || u.Travel == dodging }

// askRoute has a unit wait for a route or a detour, as it is planning or dodging.
func (w *World) askRoute(u actor, state travel) {
	u.Travel, u.Leeway = state, 0
	w.agenda.routes.mark(u.i)
}

// doom seals a unit's fate.
func (w *World) doom(u actor, f fate) {
	u.Fate = f
	w.agenda.death.mark(u.i)
	if w.keepsInPlay(u) {
		w.bereaved |= 1 << u.Side
	}
}
