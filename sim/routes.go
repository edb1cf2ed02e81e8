package sim

import (
	"math"
	"sort"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/sim/internal/nav"
)

const (
	maxCorners   = 12 // of one plan; a longer way is planned again from its horizon
	maxWaypoints = 32

	// The budget of search steps for one tick. A search that has begun always ends.
	routeBudget        = 16_000
	routeBudgetPerUnit = 16
)

// planRoutes finds routes and detours for the units that wait for them, while the
// budget lasts. The next tick starts with the first unit left out.
func (w *World) planRoutes() {
	w.planner.Steps = 0
	w.trail.Forget()
	budget := routeBudget + routeBudgetPerUnit*len(w.units)
	first := sort.Search(len(w.units), func(i int) bool { return w.units[i].ID >= w.global.RouteTurn })
	waiting := w.agenda.routes
	for _, part := range [2][2]int{{first, len(w.units)}, {0, first}} {
		for i := waiting.next(part[0]); i < part[1]; i = waiting.next(i + 1) {
			switch u := w.actor(i); {
			case !u.awaitsRoute():
				waiting.unmark(i)
			case w.planner.Steps >= budget:
				w.global.RouteTurn = u.ID
				return
			case !u.kind.drives || !u.grounded():
			case u.Travel == planning:
				w.plan(u)
			default:
				w.dodge(u)
			}
		}
	}
}

func (u *unit) travelling() bool {
	return u.Travel >= planning && u.Travel <= dodging
}

// goTo sends a unit to within reach of a point, unless it is bound there already,
// and reports whether it is still on its way.
func (w *World) goTo(u actor, point fixed.Vec2, reach fixed.Num) bool {
	point = u.kind.confine(point)
	switch {
	case u.kind.flies:
		return u.flyTo(point, reach)
	case !u.kind.drives:
		u.Travel = stranded
		return false
	}
	// A quarry that has moved only a little is not worth a new route.
	var slack fixed.Num
	if gap := point.Sub(u.at()); reach > 0 {
		const gapPerSlack = 4
		slack = max(cellSize, gap.X.Abs()/gapPerSlack, gap.Z.Abs()/gapPerSlack)
	}
	if u.Travel == resting || reach != u.Reach || !u.Goal.Sub(point).Within(slack) {
		u.Goal = point
		u.Reach = reach
		w.agenda.commands.mark(u.i)
		w.askRoute(u, planning)
		if w.waypoints.Len(u.i) == 0 {
			w.setRoute(u, waypoint{Role: roleHorizon, At: point})
		}
	}
	return u.travelling()
}

// halt has a unit give up its goal and brake.
func (w *World) halt(u actor) {
	if u.Travel != resting {
		w.endRoute(u, resting)
		u.Reach = 0
		if u.kind.flies {
			u.Goal = u.at()
		}
	}
}

func (w *World) endRoute(u actor, state travel) {
	w.waypoints.Truncate(u.i, 0)
	w.agenda.commands.mark(u.i)
	u.Travel = state
	u.Stalls = 0
	u.Bumps = 0
	u.Leeway = 0
	u.Squeezing = false
}

// setRoute replaces a unit's route with one that so far has only its end.
func (w *World) setRoute(u actor, end waypoint) {
	w.waypoints.Truncate(u.i, 0)
	w.waypoints.push(u, end)
	u.From = u.at()
}

func (w *World) plan(u actor) {
	k, open := u.kind, w.fits(u.kind)
	start, goal := k.anchor(u.at()), k.confine(u.Goal)
	end, reach := waypoint{Role: roleGoal, At: goal}, max(u.Reach, 0)
	if gap := goal.Sub(u.at()); reach > 0 {
		part := max(fixed.One-reach.Div(gap.Len()), 0)
		end.At = u.at().Add(scaled(gap, part))
	}
	u.Travel = moving
	if w.planner.Line(open, k.point(u.at()), k.point(end.At)) {
		w.setRoute(u, end)
	} else if exit, ok := open.Nearest(start); ok {
		w.search(u, exit, goal, reach)
		if exit != start { // it is stuck in something, and first gets out
			w.waypoints.push(u, waypoint{Role: roleCorner, At: k.centre(exit)})
		}
	} else {
		w.endRoute(u, stranded)
		return
	}
	u.Closest = w.toCorner(u)
}

func (w *World) search(u actor, start nav.Cell, goal fixed.Vec2, reach fixed.Num) {
	k := u.kind
	corners, arrives := w.findWay(w.fits(k), start, k.anchor(goal), int32(reach/cellSize))
	last, end := start, waypoint{Role: roleNearest}
	if n := min(len(corners), maxCorners); n > 0 {
		last = corners[n-1]
		if n < len(corners) {
			end.Role, arrives = roleHorizon, false
		}
		corners = corners[:n-1]
	}
	end.At = k.centre(last)
	if arrives {
		end.Role = roleGoal
		if last == k.anchor(goal) {
			end.At = goal
		}
	}
	w.setRoute(u, end)
	w.pushCorners(u, corners, roleCorner)
}

// findWay searches, unless a unit can follow the last that did in this tick, as most of a group can.
func (w *World) findWay(open *nav.Ground, start, goal nav.Cell, reach int32) (corners []nav.Cell, arrives bool) {
	if !w.rules.GroupsShareRoutes || reach > 0 {
		return w.planner.Route(open, start, goal, reach)
	}
	if corners, arrives := w.planner.Follow(&w.trail, open, start, goal); arrives {
		return corners, true
	}
	corners, arrives = w.planner.Route(open, start, goal, 0)
	if arrives {
		w.trail.Keep(open, start, corners)
	}
	return corners, arrives
}

func (w *World) pushCorners(u actor, corners []nav.Cell, as role) {
	for i := min(len(corners), maxWaypoints-w.waypoints.Len(u.i)) - 1; i >= 0; i-- {
		w.waypoints.push(u, waypoint{Role: as, At: u.kind.centre(corners[i])})
	}
}

// corners returns a unit's route without any detour.
func (w *World) corners(u actor) []waypoint {
	route := w.waypoints.Of(u.i)
	for len(route) > 1 && route[len(route)-1].Role == roleDetour {
		route = route[:len(route)-1]
	}
	return route
}

// toCorner returns the distance to the next point of the route proper, in wu.
func (w *World) toCorner(u actor) uint16 {
	route := w.corners(u)
	if len(route) == 0 {
		return math.MaxUint16
	}
	return uint16(fixed.Sqrt(uint64(squared(u.at(), route[len(route)-1].At))))
}

// dodge finds a short way round whatever a unit has run into.
func (w *World) dodge(u actor) {
	route := w.corners(u)
	u.Travel = moving
	if len(route) == 0 {
		return
	}
	next := u.kind.anchor(u.kind.confine(route[len(route)-1].At))
	w.stamp(u, -1) // it is not in its own way
	detour := w.planner.Detour(w.fits(u.kind), &w.movers.Bitmap, u.footprint(), next)
	w.stamp(u, 1)
	if len(detour) > 0 {
		w.waypoints.Truncate(u.i, len(route))
		w.pushCorners(u, detour, roleDetour)
		u.From = u.at()
	}
}
