package sim

import (
	"github.com/kbot-replay/kbot-replay/fixed"
)

// This file keeps a ground unit advancing along its route, and gets it unstuck.

const (
	reviewPeriod    = 32
	stallsToSqueeze = 2
	stallsToGiveUp  = 30
)

// passWaypoints drops the next point of a route if the unit is on it, or can see
// past it.
func (w *World) passWaypoints(u actor) {
	route := w.waypoints.Of(u.i)
	n := len(route)
	if n == 0 {
		return
	}
	next := route[n-1]
	sees := func(p waypoint) bool {
		open, _ := w.fits(u.kind).Line(u.kind.point(u.at()), u.kind.point(w.terrain.confine(p.At, u.kind.half)))
		return open
	}
	switch {
	case u.near(next.At, max(5*fixed.One, u.Speed)):
		u.From = next.At
	case next.Role == roleCorner && n > 1 && w.due(u.ID, 8) && u.near(next.At, 10*cellSize) && sees(route[n-2]):
		u.From = u.at()
	default:
		return
	}
	w.waypoints.Truncate(u.i, n-1)
	switch {
	case u.Travel == planning:
	case next.Role == roleGoal:
		w.endRoute(u, arrived)
	case next.Role == roleNearest:
		w.endRoute(u, stranded)
	case n == 1 || route[n-2].Role == roleHorizon,
		next.Role == roleDetour && route[n-2].Role != roleDetour && !sees(route[n-2]):
		u.Travel = planning
	}
	if next.Role != roleDetour {
		u.Closest, u.Stalls = w.toCorner(u), 0
	}
}

// bump notes that a unit is blocked, and now and then asks for a detour.
func (u actor) bump() {
	u.Bumps++
	if u.Bumps%16 == 4 && u.Travel == moving && !u.Squeezing {
		u.Travel = dodging
	}
}

// review checks that a unit is getting nearer to its next corner. One that is not
// settles for where it is if others have its goal, and otherwise squeezes past its
// allies, asks for a new route, and at last gives up.
func (w *World) review(u actor) {
	route, distance := w.corners(u), w.toCorner(u)
	hindered := u.Bumps > 0 || len(route) < w.waypoints.Len(u.i)
	u.Bumps, u.Squeezing = 0, u.Squeezing && w.overlaps(u)
	switch {
	case len(route) == 0:
		u.Travel = planning
		return
	case int(distance)+8 <= int(u.Closest):
		u.Closest, u.Stalls = distance, 0
		return
	case !hindered:
		return
	}
	u.Stalls++
	crowded := len(route) == 1 && w.movers.AnyOutside(u.kind.footprint(u.kind.anchor(route[0].At)), u.footprint())
	switch {
	case crowded && int(distance) < 32*int(u.Stalls) && !u.Squeezing:
		w.endRoute(u, arrived)
	case u.Stalls >= stallsToGiveUp:
		w.endRoute(u, stranded)
	case u.Stalls%4 == 3:
		u.Travel = planning
	case u.Stalls >= stallsToSqueeze && (!crowded || distance > 400):
		u.Squeezing, u.From = true, u.at()
		w.waypoints.Truncate(u.i, len(route))
	}
}

// overlaps reports whether a unit shares a cell with another mobile unit.
func (w *World) overlaps(u actor) bool {
	w.stamp(u, -1)
	defer w.stamp(u, 1)
	return w.movers.Any(u.footprint())
}
