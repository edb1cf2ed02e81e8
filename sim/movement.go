package sim

import (
	"math"

	"github.com/kbot-replay/kbot-replay/cob/callin"
	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/sim/internal/nav"
)

// moveUnits moves everything that drives, walks, sails or hovers. Nothing is
// pushed: whoever enters a cell first keeps it.
func (w *World) moveUnits() {
	for i := range w.units {
		if u := &w.units[i]; u.Speed == 0 && u.Gear == 0 && !u.travelling() {
			continue
		}
		u := w.actor(i)
		switch {
		case !u.kind.drives:
			continue
		case !u.free():
			u.Speed, u.Vel = 0, fixed.Vec3{}
		default:
			w.roll(u, w.steer(u))
			if w.due(u.ID, reviewPeriod) && u.travelling() {
				w.review(u)
			}
			if u.kind.callIns[callin.SetSFXOccupy] >= 0 {
				w.reportMedium(u)
			}
		}
		if !u.holdsGear() {
			w.shiftGear(u)
		}
	}
}

// steer turns a unit toward its route and sets its speed. It returns how far off
// course the unit was.
func (w *World) steer(u actor) (offCourse int32) {
	route := w.waypoints.Of(u.i)
	if len(route) > 0 && u.nears(&route[len(route)-1]) {
		w.passWaypoints(u, route)
		route = w.waypoints.Of(u.i)
	}
	change := -u.kind.BrakeRate
	if len(route) > 0 {
		next := route[len(route)-1].At
		toNext := squared(next, u.at())
		room := int64(toNext)
		if len(route) > 1 {
			room = int64(squared(route[len(route)-2].At, u.at()))
		}
		aim := u.lookAhead(next, toNext, &w.agenda.hints[u.i])
		toAim := int64(squared(aim, u.at()))
		offCourse = u.turnTo(aim.Sub(u.at()).Heading())
		switch {
		case toAim == 0, offCourse != 0 && toAim <= u.roomToTurn(offCourse):
		case u.hasAmpleRoom(room):
			change = u.kind.Acceleration
		case u.canStop(u.Speed, room):
			change = w.safeAcceleration(u, room)
		}
	}
	limit := u.TopSpeed
	if w.rules.RecoilSlopes {
		limit = w.draggedSpeed(u)
	} else if u.Pitch != 0 || u.Pos.Y < w.terrain.sea {
		limit = w.speedCap(u)
	}
	u.Speed = max(min(u.Speed+change, limit), 0)
	return offCourse
}

// turnTo turns a unit as far toward a heading as it can, and returns how far off that it was.
func (u actor) turnTo(heading fixed.Angle) (offCourse int32) {
	if heading == u.Heading {
		return 0
	}
	offCourse = (heading - u.Heading).Signed()
	u.Heading += fixed.Angle(min(max(offCourse, -u.kind.TurnRate), u.kind.TurnRate))
	return max(offCourse, -offCourse)
}

// safeAcceleration is less than a unit's own if that would leave it no room to stop, given the
// square of the distance left.
func (w *World) safeAcceleration(u actor, room int64) fixed.Num {
	k := u.kind
	if !w.rules.StopsAtGoal || k.Acceleration <= k.BrakeRate || u.canStop(u.Speed+k.Acceleration, room) {
		return k.Acceleration
	}
	return k.BrakeRate
}

// lookAhead returns the point to steer for, which pulls the unit back onto the
// leg that it is following. toNext is the square of the distance to next.
func (u *unit) lookAhead(next fixed.Vec2, toNext int32, hints *legHints) fixed.Vec2 {
	const ahead = 80 // wu
	distance := hints.toNext.sqrt(toNext)
	if distance <= ahead {
		return next
	}
	length := hints.whole.sqrt(squared(next, u.From))
	if distance-ahead >= length {
		return next // it is so far off the leg that the leg is no guide
	}
	leg, back := next.Sub(u.From), fixed.Num((distance-ahead)<<fractionBits/length)
	return next.Sub(scaled(leg, back))
}

// roomToTurn returns the square of the distance that a unit needs to turn at its present speed.
func (u actor) roomToTurn(offCourse int32) int64 {
	const margin = 2 // times the way that it goes while it turns
	return margin * margin * wholeSquare(int64(offCourse)*int64(u.Speed)/int64(u.kind.TurnRate))
}

// hasAmpleRoom reports whether a unit could stop even after speeding up, as most can.
func (u actor) hasAmpleRoom(room int64) bool {
	return room > u.kind.roomToStop && uint32(u.Speed) <= uint32(u.kind.MaxVelocity)
}

// canStop reports whether a unit could stop from a speed, given the square of the distance left.
func (u actor) canStop(speed fixed.Num, room int64) bool {
	return room > wholeSquare(stopDistance(speed, u.kind.BrakeRate))
}

func stopDistance(speed, brake fixed.Num) int64 {
	return int64(speed) * int64(speed) &^ 0xffff / (2 * int64(brake))
}

// wholeSquare returns the square of a raw length, in whole wu.
func wholeSquare(length int64) int64 {
	length = min(length, math.MaxInt32+1)
	return length * length >> (2 * fractionBits)
}

// slopeSpeeds is the percentage of its top speed that a unit keeps, from steeply
// downhill to steeply up.
var slopeSpeeds = [11]int64{25, 55, 70, 85, 100, 100, 75, 50, 25, 20, 15}

// speedCap is less than a unit's top speed on a slope or under water.
func (w *World) speedCap(u actor) fixed.Num {
	const level = 5     // the entry of slopeSpeeds for level ground
	const stepBits = 11 // each entry spans 1<<stepBits of pitch, or 11.25°
	slope := min(max(u.Pitch.Signed()>>stepBits, -level), level)
	limit := fixed.Num(int64(u.TopSpeed) * slopeSpeeds[level+slope] / percent)
	if u.Pos.Y.Floor() < w.terrain.SeaLevel && !u.kind.floats && !u.kind.CanHover {
		limit /= 2
	}
	return limit
}

// draggedSpeed is speedCap by the unit's Drag.
func (w *World) draggedSpeed(u actor) fixed.Num {
	const leastFactor = fixed.One / 100
	k, t, nose := u.kind, w.terrain, fixed.Along(u.Heading, halfCell)
	depth := t.sea - t.ground(u.at())
	if k.floats || k.CanHover && depth > 0 {
		return u.TopSpeed
	}
	rise := max(t.ground(u.at().Add(nose))-t.ground(u.at().Sub(nose)), 0)
	cosine := fixed.Num(cellSize).Div(fixed.Vec2{X: cellSize, Z: rise}.Len())
	limit := u.TopSpeed.Div(fixed.One + k.Drag.Slope.Mul(fixed.One-cosine))
	if depth > 0 && depth >= k.Drag.LeastDepth {
		factor := times(fixed.Wide(k.Drag.Quadratic.Mul(depth)+k.Drag.Linear), depth) + fixed.Wide(k.Drag.Constant)
		limit = limit.Div(max(min(factor.Narrow(), k.Drag.MostFactor), leastFactor))
	}
	return min(max(limit, min(u.TopSpeed, 1)), 2*cellSize)
}

// roll moves a unit along its heading, sliding along whatever blocks it.
func (w *World) roll(u actor, offCourse int32) {
	from, k := u.Pos, u.kind
	to := k.confine(from.Flat().Add(fixed.Along(u.Heading, u.Speed)))
	if k.sameAnchor(from.Flat(), to) && sameBucket(from.Flat(), to) {
		u.Pos.X, u.Pos.Z = to.X, to.Z // no cache can tell
	} else {
		w.cross(u, to, offCourse)
	}
	if u.at() != from.Flat() && !u.settleOnLevel(w.terrain.relief(u.at())) {
		w.settle(u)
	}
	u.Vel = u.Pos.Sub(from)
}

// cross takes a unit toward a point that is in another cell or bucket.
func (w *World) cross(u actor, to fixed.Vec2, offCourse int32) {
	k := u.kind
	if here, there := k.anchor(u.at()), k.anchor(to); here != there && !w.canEnter(u, here, there) {
		to = w.slide(u, here, there, to)
		u.Speed = min(u.Speed, k.MaxVelocity/2)
		if offCourse < int32(fixed.Quarter/2) {
			w.bump(u)
		}
	}
	w.relocate(u, to.At(u.Pos.Y))
}

// slide returns where a blocked unit ends: in a new cell along one axis if it can,
// and otherwise at the edge of the cell that it is in.
func (w *World) slide(u actor, here, there nav.Cell, to fixed.Vec2) fixed.Vec2 {
	const play = halfCell - 1
	centre := u.kind.centre(here)
	held := fixed.Vec2{X: min(max(to.X, centre.X-play), centre.X+play), Z: min(max(to.Z, centre.Z-play), centre.Z+play)}
	switch {
	case here.X == there.X || here.Z == there.Z:
	case w.canEnter(u, here, nav.Cell{X: there.X, Z: here.Z}):
		held.X = to.X
	case w.canEnter(u, here, nav.Cell{X: here.X, Z: there.Z}):
		held.Z = to.Z
	}
	return w.terrain.confine(held, fixed.Vec2{})
}

// canEnter reports whether a unit can move its footprint from one anchor to
// another. Only the cells that are new to it count, and one that is stuck in a
// wall or a wreck may move through it, so that every unit can get free.
func (w *World) canEnter(u actor, here, there nav.Cell) bool {
	if open := w.fits(u.kind); !open.Get(there) && open.Get(here) {
		return false
	}
	area := u.kind.footprint(there)
	if !w.movers.AnyOutside(area, u.kind.footprint(here)) {
		return true
	}
	if !u.Squeezing {
		return false
	}
	for _, i := range w.near(middleOf(area), w.reachOf(area), everySide) {
		other := w.actor(int(i))
		if other.ID == u.ID || !other.kind.Mobile || other.Airborne || !other.footprint().Overlaps(area) {
			continue
		}
		if c := w.current(other); w.hostile(u.Side, other.Side) || c != nil && c.Task == taskAttack {
			return false // nobody gets through an enemy or a firing line
		}
	}
	return true
}

// settleOnLevel is settle where the ground is level all round. Elsewhere it does nothing, and returns false.
func (u actor) settleOnLevel(relief cornerRange) bool {
	if relief.low != relief.high || !u.kind.hugsGround {
		return false
	}
	u.Pos.Y, u.Pitch = fixed.FromInt(int32(relief.low)), 0
	return true
}

// settle sets a unit's height and pitch from what it stands on.
func (w *World) settle(u actor) {
	k, t := u.kind, w.terrain
	switch {
	case !k.Mobile:
		u.Pos.Y = w.level(k, u.footprint())
	case k.floats, k.Upright && k.CanHover:
		u.Pos.Y = max(t.sea-k.WaterLine, t.ground(u.at()))
	case k.Upright || k.flies:
		u.Pos.Y = t.ground(u.at())
	default:
		nose := fixed.Along(u.Heading, k.half.Z)
		front, back := t.ground(u.at().Add(nose)), t.ground(u.at().Sub(nose))
		if k.CanHover {
			front, back = max(front, t.sea), max(back, t.sea)
		}
		u.Pos.Y, u.Pitch = (front+back)/2, fixed.Atan2(front-back, 2*k.half.Z)
	}
}

// holdsGear reports whether a unit is in first gear and sure to stay there, as most that move are.
func (u actor) holdsGear() bool { return u.Gear == 1 && u.Speed > 0 && u.Speed <= u.kind.firstGear }

// shiftGear tells a unit's script when it starts, stops or changes speed tier.
func (w *World) shiftGear(u actor) {
	k, was := u.kind, u.Gear
	tier, script := w.speedTier(u)
	u.Gear = uint8(flag(u.Speed > 0) * (1 + tier))
	switch {
	case u.Gear == was:
	case u.Gear == 0:
		w.call(u, k.callIns[callin.StopMoving])
	case was == 0:
		w.call(u, k.callIns[callin.StartMoving])
		fallthrough
	default:
		w.call(u, script)
	}
}

// speedTier returns a tier from 0 to 2, and the script that is told of it.
func (w *World) speedTier(u actor) (tier int32, script int16) {
	const tiers = 3
	switch k := u.kind; {
	case !w.rules.TiersInThirds:
		tier = flag(u.Speed > k.MoveRate1) + flag(u.Speed > k.MoveRate2)
		return tier, k.callIns[callin.MoveRate1+callin.ID(tier)]
	case k.flies:
		tier = int32(min(max(tiers*int64(u.Speed)/int64(k.MaxVelocity), 0), tiers-1))
		return tier, k.callIns[[tiers]callin.ID{callin.MoveRate0, callin.MoveRate1, callin.MoveRate2}[tier]]
	}
	return 0, -1
}

// The degrees of immersion, as scripts know them.
const (
	wading uint8 = 1 + iota
	afloat
	submerged
	dry
)

// reportMedium tells a unit's script when its immersion changes.
func (w *World) reportMedium(u actor) {
	medium := wading
	switch sea := w.terrain.sea; {
	case u.Pos.Y > sea || w.terrain.ground(u.at()) >= sea:
		medium = dry
	case u.top() < sea:
		medium = submerged
	case u.kind.floats || u.kind.CanHover:
		medium = afloat
	}
	if medium != u.Medium {
		u.Medium = medium
		w.call(u, u.kind.callIns[callin.SetSFXOccupy], int32(medium))
	}
}
