package sim

import (
	"fmt"
	"math"
)

// reminder lets a phase pass over a unit without reading its rows, which in a large match are far
// from the processor. It may call for a look that finds nothing to do, but never the reverse.
type reminder struct {
	id          uint32
	wake        uint32 // its scripts and pieces have nothing to do before this tick
	timed       bool   // it may need upkeep on any tick
	awaitsRoute bool
	doomed      bool

	toNext, leg rootHint // for lookAhead
}

// remind adds the reminder of the next unit, which calls for every look.
func (w *World) remind(u *unit) {
	w.agenda = append(w.agenda, reminder{id: u.ID, timed: true, awaitsRoute: true, doomed: true})
}

func (w *World) rebuildAgenda() {
	w.agenda = w.agenda[:0]
	for i := range w.units {
		w.remind(&w.units[i])
	}
}

// staleReminder names a unit that a phase would wrongly pass over, or returns "".
func (w *World) staleReminder() string {
	if len(w.agenda) != len(w.units) {
		return "the number of its entries"
	}
	for i, r := range w.agenda {
		u := w.actor(i)
		if r.id != u.ID || r.wake > w.nextWake(i) || u.timed() && !r.timed ||
			u.awaitsRoute() && !r.awaitsRoute || u.Fate != alive && !r.doomed {
			return fmt.Sprintf("the entry of unit[%d]", u.ID)
		}
	}
	return ""
}

// nextWake returns the first tick on which a unit's scripts or pieces have anything to do.
func (w *World) nextWake(i int) uint32 {
	if w.motions.Len(i) > 0 {
		return 0
	}
	wake, threads := uint32(math.MaxUint32), w.threads.Of(i)
	for t := range threads {
		wake = min(wake, threads[t].Wake)
	}
	return wake
}

func (u *unit) awaitsRoute() bool { return u.Travel == planning || u.Travel == dodging }

// askRoute has a unit wait for a route or a detour, as it is planning or dodging.
func (w *World) askRoute(u actor, state travel) {
	u.Travel = state
	w.agenda[u.i].awaitsRoute = true
}

// doom seals a unit's fate.
func (w *World) doom(u actor, f fate) {
	u.Fate = f
	w.agenda[u.i].doomed = true
}
