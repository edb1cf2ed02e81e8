package sim

import (
	"math"

	"github.com/kbot-replay/kbot-replay/fixed"
)

// This file sets the heading and the speed of a ground unit.

const (
	lookAheadRange = 80 // wu along its leg at which a unit aims
	mostLeeway     = 15 // ticks; one less than a power of two, as each leeway is
	blockedLeeway  = 3
)

// steers reports whether a unit looks at its route on this tick. One that is on course skips most.
func (w *World) steers(u *unit) bool { return uint16(w.global.Tick+u.ID)&u.Leeway == 0 }

// speedLimit is a unit's top speed on the ground where it is.
func (w *World) speedLimit(u actor) fixed.Num {
	switch {
	case w.rules.RecoilSlopes:
		return w.draggedSpeed(u)
	case u.Pitch != 0 || u.Pos.Y < w.terrain.sea:
		return w.speedCap(u)
	}
	return u.TopSpeed
}

// steer turns a unit toward its route. It returns how far off course the unit was, and by how much its speed
// should change.
func (w *World) steer(u actor) (offCourse int32, change fixed.Num) {
	u.Leeway = 0
	route := w.waypoints.Of(u.i)
	if len(route) > 0 && u.nears(&route[len(route)-1]) {
		w.passWaypoints(u, route)
		route = w.waypoints.Of(u.i)
	}
	if len(route) == 0 {
		return 0, -u.kind.BrakeRate
	}
	next := route[len(route)-1].At
	toNext := squared(next, u.at())
	distance, room := fixed.Sqrt(uint64(toNext)), int64(toNext)
	if len(route) > 1 {
		room = int64(squared(route[len(route)-2].At, u.at()))
	}
	aim := u.lookAhead(next, distance)
	toAim := int64(squared(aim, u.at()))
	offCourse = u.turnTo(aim.Sub(u.at()).Heading())
	switch {
	case toAim == 0, offCourse != 0 && toAim <= u.roomToTurn(offCourse):
	case u.hasAmpleRoom(room):
		if w.rules.HoldsCourse && u.Travel == moving && offCourse <= u.kind.TurnRate {
			u.Leeway = u.leewayFor(distance, room)
		}
		return offCourse, u.kind.Acceleration
	case u.canStop(u.Speed, room):
		return offCourse, w.safeAcceleration(u, room)
	}
	return offCourse, -u.kind.BrakeRate
}

// leewayFor returns for how many ticks a unit that is on course can keep its heading and speed up. In that time it
// must not come near the next point of its route, the point that it aims at, or the need to brake. It takes the
// distance to the first, and the square of that in which it must be able to stop.
func (u actor) leewayFor(distance uint32, room int64) uint16 {
	stride := int64(max(u.TopSpeed, u.Speed).Floor()) + 1
	for ticks := uint16(mostLeeway); ticks > 0; ticks /= 2 {
		way := int64(ticks) * stride
		braking := way + u.kind.stopRange
		if way <= lookAheadRange*2/3 && 2*way < int64(distance) && braking*braking < room {
			return ticks
		}
	}
	return 0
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
// leg that it is following. The distance to next is in wu.
func (u *unit) lookAhead(next fixed.Vec2, distance uint32) fixed.Vec2 {
	if distance <= lookAheadRange {
		return next
	}
	length := fixed.Sqrt(uint64(squared(next, u.From)))
	if distance-lookAheadRange >= length {
		return next // it is so far off the leg that the leg is no guide
	}
	leg, back := next.Sub(u.From), fixed.Num((distance-lookAheadRange)<<fractionBits/length)
	return next.Sub(scaled(leg, back))
}

// roomToTurn returns the square of the distance that a unit needs to turn at its present speed.
func (u actor) roomToTurn(offCourse int32) int64 {
	const margin = 2 // times the way that it goes while it turns
	return margin * margin * wholeSquare(int64(offCourse)*int64(u.Speed)/int64(u.kind.TurnRate))
}

// hasAmpleRoom reports whether a unit could stop even after speeding up, as most can.
func (u actor) hasAmpleRoom(room int64) bool {
	return room > u.kind.stopRange*u.kind.stopRange && uint32(u.Speed) <= uint32(u.kind.MaxVelocity)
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
