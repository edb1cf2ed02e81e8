package sim

import (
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
			u.Leeway = 0
		default:
			w.drive(u)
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

// drive steers a unit if that is due, and moves it along its heading.
func (w *World) drive(u actor) {
	offCourse, change := int32(0), u.kind.Acceleration
	if w.steers(u.unit) {
		offCourse, change = w.steer(u)
	} else if u.waits() {
		w.bump(u)
		return
	}
	u.Speed = max(min(u.Speed+change, w.speedLimit(u)), 0)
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

// cross takes a unit toward a point that is in another cell or bucket. It slides along whatever blocks it.
func (w *World) cross(u actor, to fixed.Vec2, offCourse int32) {
	const headOn = 4 // a unit is blocked head on if it slides at most its speed over this
	k := u.kind
	if here, there := k.anchor(u.at()), k.anchor(to); here != there && !w.canEnter(u, here, there) {
		to = w.slide(u, here, there, to)
		u.Speed, u.Leeway = min(u.Speed, k.MaxVelocity/2), 0
		if w.rules.HoldsCourse && offCourse <= k.TurnRate && u.near(to, u.Speed/headOn) {
			to = u.at()
			u.stopShort()
		}
		if offCourse < int32(fixed.Quarter/2) {
			w.bump(u)
		}
	}
	w.relocate(u, to.At(u.Pos.Y))
}

// stopShort is for a unit that has met something head on. If it has further to go, it tries again in a few ticks.
func (u *unit) stopShort() {
	if u.Travel == moving {
		u.Leeway = blockedLeeway
	} else if !u.travelling() {
		u.Speed = 0
	}
}

// waits reports whether a unit that has leeway is blocked, and not on its way.
func (u *unit) waits() bool { return u.Vel.X|u.Vel.Z == 0 }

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
