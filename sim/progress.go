package sim

import (
	"github.com/kbot-replay/kbot-replay/fixed"
)

// This file keeps a ground unit advancing along its route, and gets it unstuck.

const (
	waypointRadius = 5 * fixed.One // within which a unit is on a point of its route
	shortcutRange  = 10 * cellSize // within which it looks past a corner
	shortcutPeriod = 8             // ticks between such looks

	bumpsToDodge = 4  // blocked ticks before it first asks for a detour
	dodgePeriod  = 16 // and between one request and the next

	reviewPeriod    = 32  // ticks
	leastProgress   = 8   // wu nearer than ever, for a review to find progress
	settleRange     = 32  // wu from a crowded goal at which it settles, for each stall
	squeezeRange    = 400 // wu from a crowded goal within which it does not squeeze
	stallsToSqueeze = 2
	stallsToReplan  = 4 // it asks for a new route on the last of each so many
	stallsToGiveUp  = 30
)

// nears reports whether a unit may be near enough to a point of its route to pass it.
func (u *unit) nears(p *waypoint) bool {
	reach := uint32(max(shortcutRange, u.Speed))
	return uint32(p.At.X-u.Pos.X)+reach <= 2*reach && uint32(p.At.Z-u.Pos.Z)+reach <= 2*reach
}

// passWaypoints drops the next point of a route if the unit is on it, or can see
// past it.
func (w *World) passWaypoints(u actor, route []waypoint) {
	n := len(route)
	next := route[n-1]
	sees := func(p waypoint) bool {
		open, _ := w.fits(u.kind).Line(u.kind.point(u.at()), u.kind.point(u.kind.confine(p.At)))
		return open
	}
	switch {
	case u.near(next.At, max(waypointRadius, u.Speed)):
		u.From = next.At
	case next.Role == roleCorner && n > 1 && w.due(u.ID, shortcutPeriod) &&
		u.near(next.At, shortcutRange) && sees(route[n-2]):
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
		w.askRoute(u, planning)
	}
	if next.Role != roleDetour {
		u.Closest, u.Stalls = w.toCorner(u), 0
	}
}

// bump notes that a unit is blocked, and now and then asks for a detour.
func (w *World) bump(u actor) {
	u.Bumps++
	if u.Bumps%dodgePeriod == bumpsToDodge && u.Travel == moving && !u.Squeezing {
		w.askRoute(u, dodging)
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
		w.askRoute(u, planning)
		return
	case int(distance)+leastProgress <= int(u.Closest):
		u.Closest, u.Stalls = distance, 0
		u.gainGround()
		return
	case !hindered:
		return
	}
	u.Stalls++
	crowded := len(route) == 1 && w.movers.AnyOutside(u.kind.footprint(u.kind.anchor(route[0].At)), u.footprint())
	switch {
	case crowded && int(distance) < settleRange*int(u.Stalls) && !u.Squeezing:
		w.endRoute(u, arrived)
	case u.Stalls >= stallsToGiveUp:
		w.endRoute(u, stranded)
	case u.Stalls%stallsToReplan == stallsToReplan-1:
		w.askRoute(u, planning)
	case u.Stalls >= stallsToSqueeze && (!crowded || distance > squeezeRange):
		u.Squeezing, u.From = true, u.at()
		u.Leeway = 0
		w.waypoints.Truncate(u.i, len(route))
	}
}

// overlaps reports whether a unit shares a cell with another mobile unit.
func (w *World) overlaps(u actor) bool {
	w.stamp(u, -1)
	defer w.stamp(u, 1)
	return w.movers.Any(u.footprint())
}
