package sim

import (
	"cmp"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/sim/internal/nav"
)

// An aircraft's distances from its goal.
const (
	overheadRange = 3 * cellSize  // within it, the aircraft counts as above the goal
	hoverRange    = 6 * cellSize  // within it, the aircraft stops flying nose first
	cruiseRange   = 10 * cellSize // beyond it, the aircraft clears the highest ground nearby
)

// flyAircraft has aircraft take off, fly to their goals, and land when idle.
func (w *World) flyAircraft() {
	for i := range w.agenda.flight.marked {
		u := w.actor(i)
		if !u.kind.flies {
			w.agenda.flight.unmark(i)
			continue
		}
		if u.Carrier != 0 {
			continue
		}
		if !u.able() {
			u.Speed, u.Vel = 0, fixed.Vec3{}
			continue
		}
		if w.due(u.ID, TicksPerSecond) {
			w.considerRepair(u)
		}
		if !u.Airborne && u.Travel == moving {
			w.setAirborne(u, true)
		}
		if u.Airborne {
			w.fly(u)
			w.considerLanding(u)
			w.shiftGear(u)
		}
	}
}

// flyTo is goTo for an aircraft.
func (u actor) flyTo(point fixed.Vec2, reach fixed.Num) bool {
	u.Goal = point
	u.Reach = reach
	u.Altitude = u.kind.CruiseAlt
	u.Travel = moving
	if u.near(point, max(reach, cellSize)) {
		u.Travel = arrived
	}
	return u.Travel == moving
}

// descend has an aircraft hold a height above the ground, and reports whether it
// is there. It follows a goTo, which would have it cruise.
func (w *World) descend(u actor, height fixed.Num) bool {
	u.Altitude, u.Travel = height, moving
	return u.Airborne && u.Pos.Y <= w.terrain.surface(u.at())+height+halfCell
}

func (w *World) setAirborne(u actor, airborne bool) {
	w.occupy(u, -1)
	u.Airborne = airborne
	u.Speed = 0
	u.Vel = fixed.Vec3{}
	w.occupy(u, 1)
	if !u.kind.OnOffable {
		w.activate(u, airborne)
	}
}

func dragFactor(k *kind) fixed.Num { return max(fixed.One-k.Acceleration.Div(k.MaxVelocity), 0) }

func (w *World) fly(u actor) {
	k, floor := u.kind, w.terrain.surface(u.at())
	gap := w.terrain.confine(u.Goal, fixed.Vec2{}).Sub(u.at())
	if u.Speed == 0 && u.Travel == moving && u.Pos.Y-floor < min(u.Altitude, k.CruiseAlt)/2 {
		gap = fixed.Vec2{} // it climbs before it sets off
	}
	if gap.Len() > cruiseRange {
		floor = w.terrain.peak(u.at())
	}
	var level fixed.Vec2
	if w.makingPass(u) && gap != (fixed.Vec2{}) {
		u.Heading = u.Heading.Toward(gap.Heading(), k.TurnRate)
		level = fixed.Along(u.Heading, min(u.Speed+k.Acceleration, w.passSpeed(u)))
	} else {
		level = w.glide(u, gap)
	}
	u.Speed = level.Len()
	const runPerRise = 4
	rate, from := max(cmp.Or(k.ClimbRate, fixed.One), u.Speed/runPerRise), u.Pos
	to := w.terrain.confine(u.at().Add(level), fixed.Vec2{})
	w.relocate(u, to.At(max(from.Y+min(max(floor+u.Altitude-from.Y, -rate), rate), w.terrain.surface(to))))
	u.Vel = u.Pos.Sub(from)
}

// glide turns an aircraft toward a goal at which it is to stop, and returns its level velocity.
func (w *World) glide(u actor, gap fixed.Vec2) fixed.Vec2 {
	k, distance := u.kind, gap.Len()
	level := scaled(u.Vel.Flat(), dragFactor(k))
	if distance > hoverRange && !u.Strafing {
		if speed := level.Len(); speed > k.BrakeRate && !w.overshoots(u, u.Goal) {
			level = scaled(level, k.BrakeRate.Div(speed)).Add(fixed.Along(u.Heading, speed-k.BrakeRate))
		}
		u.Heading = u.Heading.Toward(gap.Heading(), k.TurnRate)
	}
	// The push is toward the speed from which it can just stop at its goal.
	urge := fixed.Num(fixed.Sqrt(uint64(k.Acceleration) << 33 / uint64(max(distance, halfCell))))
	push := scaled(gap, min(urge, fixed.One/2)).Sub(level)
	if size := push.Len(); size > k.Acceleration {
		push = scaled(push, k.Acceleration.Div(size))
	}
	level = level.Add(push)
	if distance < fixed.One && level.Within(k.Acceleration) {
		return fixed.Vec2{}
	}
	return level
}

func scaled(v fixed.Vec2, by fixed.Num) fixed.Vec2 { return fixed.Vec2{X: v.X.Mul(by), Z: v.Z.Mul(by)} }

// considerLanding brings an idle, empty aircraft down on the nearest free ground.
func (w *World) considerLanding(u actor) {
	if w.commands.Len(u.i) > 0 || w.passengers.Len(u.i) > 0 {
		return
	}
	if u.Altitude == 0 && u.Pos.Y <= w.terrain.ground(u.at()) && u.near(u.Goal, halfCell) &&
		w.vacant(u.kind, u.kind.anchor(u.at())) {
		u.Travel = resting
		w.setAirborne(u, false)
	} else if w.due(u.ID, reviewPeriod) {
		u.Altitude = u.kind.CruiseAlt
		if spot, ok := w.vacancy(u.kind, u.Goal, landingSearch, nav.Rect{}); ok {
			u.Goal = spot
			if u.near(spot, hoverRange) {
				u.Altitude = 0
			}
		}
	}
}
