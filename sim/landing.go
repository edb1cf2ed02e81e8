package sim

import (
	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/sim/internal/nav"
)

// This file finds where a transport sets its cargo down. The transport goes to the point that it was
// given, and judges the place only there. If the place will not do, the command's point moves to one that will.

const (
	crowdSearch   = 128           // cells, within which the edge of a crowd is looked for
	mostShortfall = 32 * cellSize // by which a surface transport may stop short of the best place
)

const noRoom outcome = "there is no room for the cargo there"

// roomAt returns the nearest place for a passenger that counts as being at a point.
func (w *World) roomAt(cargo actor, point fixed.Vec2) (fixed.Vec2, bool) {
	return w.vacancy(cargo.kind, point, unloadSearch, nav.Rect{})
}

// roomBeside returns the nearest place for a passenger beyond a crowd. There is none for a point that is
// more than 31 cells from any ground on which the passenger could stand.
func (w *World) roomBeside(cargo actor, point fixed.Vec2) (fixed.Vec2, bool) {
	if _, ok := w.fits(cargo.kind).Nearest(cargo.kind.anchor(point)); !ok {
		return point, false
	}
	return w.vacancy(cargo.kind, point, crowdSearch, nav.Rect{})
}

// landElsewhere moves an unload command's point to the nearest place with room.
func (w *World) landElsewhere(c *command, cargo actor) outcome {
	spot, ok := w.roomBeside(cargo, c.At)
	if !ok {
		return noRoom
	}
	c.At = spot
	return underway
}

// claimSpot takes an aircraft to its point, and there moves the point to a vacant spot that no other
// aircraft is bound for. The command's Target is the passenger for which it has done so.
func (w *World) claimSpot(u actor, c *command, cargo actor) (claimed bool, result outcome) {
	if c.Target == cargo.ID && w.vacant(cargo.kind, cargo.kind.anchor(c.At)) {
		return true, underway
	}
	if w.goTo(u, c.At, cruiseRange) {
		return false, underway
	}
	w.stampClaims(u, 1)
	result = w.landElsewhere(c, cargo)
	w.stampClaims(u, -1)
	c.Target = cargo.ID
	return result == underway, result
}

// stampClaims marks the spots that other aircraft nearby have claimed as occupied (n = 1), or frees them (n = -1).
func (w *World) stampClaims(u actor, n int) {
	for _, i := range w.near(u.at(), crowdSearch*cellSize, everySide) {
		other := w.actor(int(i))
		c := w.current(other)
		if c == nil || c.Task != taskUnload || !other.kind.flies || other.ID == u.ID {
			continue
		}
		if cargo, ok := w.find(c.Target); ok && cargo.Carrier == other.ID {
			w.movers.Add(cargo.kind.footprint(cargo.kind.anchor(c.At)), n)
		}
	}
}

// stopShort is for a surface transport that can get no nearer to its point. It reports whether that
// will do, and then moves the point to within reach of the crane.
func (w *World) stopShort(u actor, c *command, cargo actor) bool {
	best, ok := w.roomBeside(cargo, c.At)
	if !ok || !u.near(c.At, best.Sub(c.At).Len()+u.craneRange(cargo)+mostShortfall) {
		return false
	}
	underCrane := u.at().Add(fixed.Along(u.bearing(c.At), u.craneRange(cargo)-cellSize))
	spot, ok := w.roomAt(cargo, underCrane)
	switch {
	case !ok:
		c.At = best // the transport may be in the midst of the crowd
		return false
	case w.cutOff(cargo.kind, spot, c.At):
		return false
	}
	c.At = w.terrain.confine(underCrane, fixed.Vec2{})
	return true
}

// cutOff reports whether a kind could stand at a goal, but has no way there from a place.
func (w *World) cutOff(k *kind, from, goal fixed.Vec2) bool {
	if !w.fits(k).Get(k.anchor(goal)) {
		return false
	}
	_, arrives := w.planner.Route(w.fits(k), k.anchor(from), k.anchor(goal), 0)
	return !arrives
}
