package sim

import (
	"math"
	"slices"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

// This file has the geometry of collision volumes, under the rule RecoilVolumes.
//
// Divided by its half sizes, a volume is the points that are within 1 of the origin in each of its groups of axes.
// The round axes are one group, and each other axis is a group alone.

// axes is a group of axes: a vector that is 1 along those and 0 along the rest.
type axes fixed.Vec3

func (a axes) of(v fixed.Vec3) fixed.Vec3 {
	return fixed.Vec3{X: a.X * v.X, Y: a.Y * v.Y, Z: a.Z * v.Z}
}

// shape is what follows from a type's volume.
type shape struct {
	groups []axes
	bound  fixed.Num  // no point of the volume is further from the unit's position
	mark   fixed.Vec3 // where weapons aim, in the model's space
}

// deriveShape also limits the heights between which the type can be hit.
func (k *kind) deriveShape() {
	v := &k.Body.Volume
	var round fixed.Vec3
	for i, axis := range [...]fixed.Vec3{{X: 1}, {Y: 1}, {Z: 1}} {
		if v.Round[i] {
			round = round.Add(axis)
		} else {
			k.groups = append(k.groups, axes(axis))
		}
	}
	if round != (fixed.Vec3{}) {
		k.groups = append(k.groups, axes(round))
	}
	k.bound = v.Centre.Len() + v.Half.Len()
	if len(k.groups) == 1 {
		k.bound = v.Centre.Len() + max(v.Half.X, v.Half.Y, v.Half.Z)
	}
	k.mark = k.Body.Middle
	if k.distanceFromVolume(k.mark) > 0 {
		k.mark = v.Centre
	}
	k.keel, k.crown = v.Centre.Y-v.Half.Y, min(k.crown, v.Centre.Y+v.Half.Y)
}

func divided(v, by fixed.Vec3) fixed.Vec3 {
	return fixed.Vec3{X: v.X.Div(by.X), Y: v.Y.Div(by.Y), Z: v.Z.Div(by.Z)}
}

// distanceFromVolume takes a point in the model's space. For an ellipsoid that is no sphere, it is an estimate.
func (k *kind) distanceFromVolume(point fixed.Vec3) fixed.Num {
	v := &k.Body.Volume
	scaled := divided(point.Sub(v.Centre), v.Half)
	var gaps [3]fixed.Num
	for i, group := range k.groups {
		// How far the point is outside in the scaled space, over the rate at which that grows.
		if size := group.of(scaled).Len(); size > fixed.One {
			rate := divided(group.of(scaled), v.Half).Len()
			gaps[i] = portion(fixed.Wide(size-fixed.One), int64(size), int64(rate)).Narrow()
		}
	}
	return fixed.Vec3{X: gaps[0], Y: gaps[1], Z: gaps[2]}.Len()
}

func (u actor) distanceFromVolume(point fixed.Vec3) fixed.Num {
	offset := point.Sub(u.Pos)
	return max(u.kind.distanceFromVolume(u.toModel(offset)), offset.Len()-u.kind.bound)
}

// ray is a stretch of a straight line.
type ray struct {
	from, way fixed.Vec3 // way is of length 1
	length    fixed.Num
}

func newRay(from, step fixed.Vec3) ray { return ray{from, step.Resize(fixed.One), step.Len()} }

func (r ray) at(distance fixed.Num) fixed.Vec3 { return r.from.Add(r.way.Mul(distance)) }

// along returns how far along the line a point is.
func (r ray) along(point fixed.Vec3) fixed.Num { return point.Sub(r.from).Dot(r.way) }

// unitsAlong is near for the units whose volumes may come within a margin of a ray.
func (w *World) unitsAlong(r ray, margin fixed.Num, sides sideSet) []int32 {
	half := r.way.Mul(r.length / 2)
	middle, reach := fixed.Vec2{X: sum(r.from.X, half.X), Z: sum(r.from.Z, half.Z)}, sum(r.length/2, margin)
	return slices.DeleteFunc(w.near(middle, sum(reach, w.widest), sides), func(i int32) bool {
		u := w.actor(int(i))
		return !u.near(middle, sum(reach, u.kind.bound))
	})
}

// entry returns how far along a ray it is first within a unit's volume.
func (u actor) entry(r ray) (distance fixed.Num, enters bool) {
	k, abreast := u.kind, r.along(u.Pos)
	near, far := max(abreast-k.bound, 0), min(abreast+k.bound, r.length)
	if near > far || !r.at(abreast).Sub(u.Pos).Flat().Within(k.bound) {
		return 0, false
	}
	v := &k.Body.Volume
	start := divided(u.toModel(r.at(near).Sub(u.Pos)).Sub(v.Centre), v.Half)
	step := divided(u.toModel(r.way.Mul(far-near)), v.Half)
	first, last := fixed.Num(0), fixed.Num(fixed.One)
	for _, group := range k.groups {
		in, out := crossing(group.of(start), group.of(step))
		first, last = max(first, in), min(last, out)
	}
	return near + first.Mul(far-near), first <= last
}

// crossing returns the multiples of a step between which a point is within 1 of the origin. If it never is, the
// first is the greater.
func crossing(start, step fixed.Vec3) (in, out fixed.Num) {
	line := newRay(start, step)
	abreast := line.along(fixed.Vec3{})
	miss := line.at(abreast).Len()
	switch {
	case miss > fixed.One:
		return math.MaxInt32, math.MinInt32
	case line.length == 0:
		return math.MinInt32, math.MaxInt32
	}
	halfChord := otherLeg(fixed.One, miss)
	return (abreast - halfChord).Div(line.length), (abreast + halfChord).Div(line.length)
}

// firstInPath returns the unit that a shot meets first on a ray, and cuts the ray short there. Ties go to the
// lower id. A shot never hits its shooter.
func (w *World) firstInPath(p *projectile, def *defs.Weapon, path *ray) (victim actor) {
	sides := everySide
	if def.Passes&defs.Friends != 0 {
		sides = w.enemies[p.Side]
	}
	if def.Passes&defs.Enemies != 0 {
		sides &^= w.enemies[p.Side]
	}
	whole := *path
	for _, i := range w.unitsAlong(whole, 0, sides) {
		e := w.actor(int(i))
		if e.ID == p.Shooter || def.Passes&defs.Bystanders != 0 && e.ID != p.Target {
			continue
		}
		distance, enters := e.entry(whole)
		if enters && (victim.unit == nil || distance < path.length || distance == path.length && e.ID < victim.ID) {
			victim, path.length = e, distance
		}
	}
	return victim
}
