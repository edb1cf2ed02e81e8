package sim

import (
	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

// This file has fighters and bombers make passes over their targets.

const (
	twoRadians = 20861            // in angle units; what is flown in such a turn is the circle's width
	bombSight  = 8192 * fixed.One // the distance from which a bomb is aimed, whatever its range
)

// The run-out of a pass.
const (
	shortestRunOut = 24 * cellSize
	straightTicks  = 32 // of flight, added to the shortest
)

// runOut returns how far an aircraft flies on after a pass. When it has turned, it has that far
// to line up and for a bomb to fall.
func (w *World) runOut(u actor, lead *defs.Weapon) fixed.Num {
	if !w.makingPass(u) {
		return w.slidingRunOut(u, lead)
	}
	ticks := fixed.Wide(straightTicks)
	if lead.Launcher == defs.Bay {
		ticks += fixed.Wide(w.bombTime(lead, u.kind.CruiseAlt).Floor())
	}
	return min(shortestRunOut+fixed.Wide(w.passSpeed(u))*ticks, bombSight).Narrow()
}

// slidingRunOut is runOut for an aircraft that does not keep its nose first.
func (w *World) slidingRunOut(u actor, lead *defs.Weapon) fixed.Num {
	const longest = 1440 * fixed.One
	speed := min(u.kind.MaxVelocity, cellSize)
	least := shortestRunOut + speed*straightTicks
	if lead.Launcher != defs.Bay {
		return least
	}
	// About the ticks to fly its turning circle's width.
	const thirdOfATurn = fullTurn / 3
	turn := thirdOfATurn / int64(max(u.kind.TurnRate, 1))
	return max(least, fixed.Num(min(int64(speed)*(w.fallTime(lead, u.kind.CruiseAlt)+turn), longest)))
}

// passSpeed is the top speed, unless the turning circle would then fill much of the map. It falls
// with each spell of passes that have done no harm.
func (w *World) passSpeed(u actor) fixed.Num {
	const shareOfMap, mostHalvings = 3, 2
	room := int64(min(w.terrain.size.X, w.terrain.size.Z)) / shareOfMap
	speed := fixed.Num(min(int64(u.kind.MaxVelocity), room*int64(u.kind.TurnRate)/twoRadians))
	return max(speed>>min(w.current(u).Tries, mostHalvings), 1)
}

// makePass has a fighter or a bomber fly over its target, run out, and come back.
func (w *World) makePass(u actor, c *command, point fixed.Vec2, target actor, runOut fixed.Num) {
	switch {
	case c.Stage == stageLeaving:
		if !w.goTo(u, point.Add(fixed.Along(c.bearing(), runOut)), hoverRange) || !u.near(point, runOut) {
			c.Stage = stageClosing
		}
	case u.near(point, overheadRange+u.Speed), w.makingPass(u) && w.overshoots(u, point):
		c.Stage = stageLeaving
		c.setBearing(u.Heading)
	case target.unit != nil && target.Airborne && !u.near(point, runOut):
		const lead = 45 // ticks
		w.goTo(u, point.Add(fixed.Vec2{X: target.Vel.X * lead, Z: target.Vel.Z * lead}), 0)
	case w.makingPass(u):
		w.goTo(u, point, 0)
	default:
		w.goTo(u, point.Add(fixed.Along(u.bearing(point), runOut)), 0)
	}
}

// makingPass reports whether an aircraft is on a run at something on the ground, in which it flies
// only nose first. In a dogfight that would have two aircraft circle each other.
func (w *World) makingPass(u actor) bool {
	c := w.current(u)
	if !w.rules.NoseFirstPasses || u.kind.HoverAttack || c == nil || c.Task != taskAttack && c.Task != taskFire {
		return false
	}
	target, ok := w.find(c.Target)
	return !ok || !target.Airborne
}

// overshoots reports whether a point is inside an aircraft's turning circle, so that turning
// toward it would only orbit it.
func (w *World) overshoots(u actor, point fixed.Vec2) bool {
	if !w.rules.NoseFirstPasses {
		return false
	}
	width := fixed.Wide(int64(u.Speed) * twoRadians / int64(max(u.kind.TurnRate, 1))).Narrow()
	return u.near(point, (u.bearing(point) - u.Heading).Sin(width).Abs())
}

// fallTime returns the ticks in which a bomb falls from a height.
func (w *World) fallTime(def *defs.Weapon, height fixed.Num) int64 {
	return int64(fixed.Sqrt(uint64(2 * int64(max(height, 0)) / int64(max(w.gravity(def), 1)))))
}

// drop gives a bomb its bomber's motion.
func (u actor) drop(p *projectile) {
	p.Heading = u.Heading
	p.Pitch = 0
	p.Speed = u.Speed
}

// stickDelay returns the ticks from a release until the middle bomb of a stick leaves.
func stickDelay(def *defs.Weapon) int32 {
	if def.Burst <= 1 {
		return 0
	}
	return max(def.BurstRate, 1) * ((def.Burst + 1) / 2)
}

// bombTime returns the ticks from a release until the middle bomb has fallen from a height.
func (w *World) bombTime(def *defs.Weapon, height fixed.Num) fixed.Wide {
	squared := fixed.MulDiv(2*int64(max(height, 0)), fixed.One*fixed.One, int64(max(w.gravity(def), 1)))
	return fixed.Wide(fixed.Sqrt(uint64(squared))) + fixed.Wide(stickDelay(def))*fixed.One
}

// overTarget reports whether it is time to release a bomb. A lone one waits for the tick on which
// it would fall nearest, and a stick for that on which its middle one would.
func (w *World) overTarget(u actor, def *defs.Weapon, point fixed.Vec3) bool {
	ticks := w.bombTime(def, u.Pos.Y-point.Y).Floor()
	if !w.rules.NoseFirstPasses {
		ticks = w.fallTime(def, u.Pos.Y-point.Y)
	}
	lead := (fixed.Wide(u.Speed) * fixed.Wide(ticks)).Narrow()
	miss := point.Flat().Sub(u.at().Add(fixed.Along(u.Heading, lead)))
	window := 2*cellSize + u.Speed + u.kind.AttackRunLength/2
	c := w.current(u)
	again := fixed.Wide(u.Speed)*fixed.Wide(def.Reload) < fixed.Wide(window) && (c == nil || c.Task != taskFire)
	atOnce := def.Burst > 1 && !w.rules.NoseFirstPasses
	return miss.Within(window) && (again || atOnce || miss.Within(miss.Sub(fixed.Along(u.Heading, u.Speed)).Len()+1))
}

// nudge changes a bomb's motion by up to 1 wu a tick, so that it falls on its aim.
func (w *World) nudge(p *projectile, def *defs.Weapon) {
	ticks := w.bombTime(def, p.Pos.Y-p.Aim.Y).Narrow()
	if !w.rules.NoseFirstPasses || ticks < fixed.One {
		return
	}
	offset, motion := p.Aim.Sub(p.Pos).Flat(), fixed.Along(p.Heading, p.Speed)
	change := fixed.Vec2{X: offset.X.Div(ticks), Z: offset.Z.Div(ticks)}.Sub(motion)
	if size := change.Len(); size > fixed.One {
		change = scaled(change, fixed.Num(fixed.One).Div(size))
	}
	motion = motion.Add(change)
	p.Heading, p.Speed = motion.Heading(), motion.Len()
}
