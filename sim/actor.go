package sim

import (
	"cmp"
	"slices"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/sim/internal/nav"
)

// actor is a handle on a unit: its row, its type and its position in the table.
// It is good until the death phase, or until a unit is added beyond the table's
// capacity; see makeRoom.
type actor struct {
	*unit
	kind *kind
	i    int
}

func (w *World) actor(i int) actor {
	u := &w.units[i]
	return actor{u, &w.kinds[u.Type], i}
}

// find returns the unit with an id, if it is alive.
func (w *World) find(id uint32) (actor, bool) {
	if i := w.index.find(w.units, id); i >= 0 && w.units[i].Fate == alive {
		return w.actor(i), true
	}
	return actor{}, false
}

// makeRoom lets one more unit be added without moving those that have handles.
func (w *World) makeRoom() { w.units = slices.Grow(w.units, 1) }

// able reports whether a unit is alive, finished and not stunned.
func (u *unit) able() bool { return u.Fate == alive && u.WorkLeft == 0 && u.Stun == 0 }

// free reports whether a unit is able and not being carried.
func (u *unit) free() bool { return u.able() && u.Carrier == 0 }

func (u *unit) at() fixed.Vec2 { return u.Pos.Flat() }

// near reports whether a point is within a flat distance of the unit.
func (u *unit) near(point fixed.Vec2, distance fixed.Num) bool {
	return point.Sub(u.at()).Within(distance)
}

func (u *unit) bearing(point fixed.Vec2) fixed.Angle { return point.Sub(u.at()).Heading() }

// rank is a unit's veterancy, from 0 to 5.
func (u *unit) rank() int32 { return min(int32(u.Kills)/killsPerRank, maxRank) }

func (u actor) footprint() nav.Rect { return u.kind.footprint(u.kind.anchor(u.at())) }
func (u actor) top() fixed.Num      { return u.Pos.Y + u.kind.height }
func (u actor) middle() fixed.Vec3  { return u.at().At(u.Pos.Y + u.kind.height/2) }

// healthOf scales a unit's share of its full health to whole.
func (u actor) healthOf(whole int32) int32 {
	return int32(int64(whole) * int64(min(max(u.Health, 0), u.kind.Health)) / int64(u.kind.Health))
}

// sideSet has a bit for each side.
type sideSet uint16

const everySide = ^sideSet(0)

func (s sideSet) has(side uint8) bool { return s>>(side%MaxSides)&1 != 0 }

func (w *World) hostile(a, b uint8) bool { return w.enemies[a].has(b) }
func (w *World) team(side uint8) uint8   { return w.setup.Sides[side].Team }

// squared returns the square of the flat distance between two points, in whole wu.
func squared(a, b fixed.Vec2) int32 {
	dx, dz := int64(a.X)-int64(b.X), int64(a.Z)-int64(b.Z)
	dx, dz = dx>>1, dz>>1 // so that any two positions fit
	return int32(min(dx*dx>>30+dz*dz>>30, 1<<31-1))
}

// nearest returns the living unit of the given sides that is closest to a point,
// among those within radius that pass the test. Ties go to the lower id, so the
// choice cannot depend on the grid's fill order. The test must not search.
func (w *World) nearest(
	point fixed.Vec2, radius fixed.Num, sides sideSet, test func(actor) bool,
) (best actor, found bool) {
	var least int32
	for _, i := range w.near(point, radius, sides) {
		other := w.actor(int(i))
		d := squared(point, other.at())
		if (!found || cmp.Or(cmp.Compare(d, least), cmp.Compare(other.ID, best.ID)) < 0) && test(other) {
			best = other
			least = d
			found = true
		}
	}
	return best, found
}

// mount returns a slot that holds a weapon, or nil.
func (u actor) mount(slot int32) *mount {
	if m, ok := pick(u.kind.mounts, int64(slot)); ok && m.Weapon != nil {
		return m
	}
	return nil
}
