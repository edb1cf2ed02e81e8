package sim

import (
	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

// This file has a weapon hold its fire while something is in the way, under the rule RecoilGunnery.

// blockedPeriod is the ticks between tests of a line that was blocked.
const blockedPeriod = 5

// course is the way that a shot is expected to take: a ray, with a parabola on top of it.
type course struct {
	ray
	arch fixed.Wide // four times the height of the parabola's middle
}

func (c course) at(distance fixed.Num) fixed.Vec3 {
	gone := distance.Div(c.length)
	point := c.ray.at(distance)
	point.Y = (fixed.Wide(point.Y) + times(c.arch, gone.Mul(fixed.One-gone))).Narrow()
	return point
}

func (w *World) courseOf(m *mount, from, to fixed.Vec3) course {
	offset := to.Sub(from)
	level := fixed.Wide(offset.Flat().Len())
	c := course{ray: newRay(from, offset), arch: times(level, m.Weapon.Loft)}
	if m.Weapon.Flight == defs.Ballistic {
		_, pitch, _ := w.trajectory(m, offset)
		rise := portion(level, int64(pitch.FineSin(fixed.One)), int64(max(pitch.FineCos(fixed.One), 1)))
		c.arch = max(rise-fixed.Wide(offset.Y), 0)
	}
	return c
}

// holdsFire tests a loaded weapon's line of fire, and notes the result.
func (w *World) holdsFire(u actor, m *mount, g *weapon, point fixed.Vec3) bool {
	gun := w.gunOf(u, g)
	if !gun.Blocked || w.due(u.ID, blockedPeriod) {
		gun.Blocked = g.Lock != onProjectile && w.obstructed(u, m, g.Target, w.muzzle(u, m), point)
	}
	return gun.Blocked
}

// obstructed reports whether anything that a weapon avoids is between two points, other than its target.
func (w *World) obstructed(u actor, m *mount, target uint32, from, point fixed.Vec3) bool {
	def := m.Weapon
	if def.Avoids == 0 {
		return false
	}
	from.Y = max(from.Y, w.terrain.ground(from.Flat())+fixed.One)
	c := w.courseOf(m, from, point)
	return def.Avoids&defs.Friends != 0 && w.friendOn(c, u, def, target) || w.sceneryOn(c, def)
}

// friendOn reports whether an ally is within the cone of a weapon's errors.
func (w *World) friendOn(c course, u actor, def *defs.Weapon, target uint32) bool {
	spread := (def.StillError + def.Spray).Mul(w.unpractised(u, def))
	if def.Flight == defs.Ballistic {
		spread /= 2
	}
	margin := times(fixed.Wide(c.length), spread).Narrow()
	for _, i := range w.unitsAlong(c.ray, margin, ^w.enemies[u.Side]) {
		friend := w.actor(int(i))
		abreast := max(c.along(friend.markInWorld()), 0)
		if friend.ID == u.ID || friend.ID == target || abreast >= c.length {
			continue
		}
		if friend.distanceFromVolume(c.at(abreast)) <= abreast.Mul(spread) {
			return true
		}
		before, after := c.at(max(abreast-friend.kind.bound, 0)), c.at(min(abreast+friend.kind.bound, c.length))
		if _, enters := friend.entry(newRay(before, after.Sub(before))); enters {
			return true
		}
	}
	return false
}

// sceneryOn leaves out the end of a course, where a shot that is stopped still does its harm.
func (w *World) sceneryOn(c course, def *defs.Weapon) bool {
	const lastShare = 16
	end := c.length - max(def.AreaOfEffect/2, cellSize, c.length/lastShare)
	for distance := fixed.Num(cellSize); distance < end; distance += cellSize {
		point := c.at(distance)
		if !w.terrain.contains(point.Flat()) {
			return false
		}
		if def.Avoids&defs.Terrain != 0 && point.Y < w.terrain.ground(point.Flat()) ||
			def.Avoids&defs.Features != 0 && w.obstacleAt(point) != nil {
			return true
		}
	}
	return false
}
