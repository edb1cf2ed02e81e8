package sim

import (
	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/sim/gamedata"
)

// This file has fighters and bombers make passes over their targets.

// runOut returns how far an aircraft flies on after a pass. A bomber needs room to
// turn round and line up before the point where it lets go.
func (w *World) runOut(u actor, lead *gamedata.Weapon) fixed.Num {
	const (
		shortest      = 24 * cellSize
		longest       = 1440 * fixed.One
		straightTicks = 32 // of flight, added to the shortest
	)
	speed := min(u.kind.MaxVelocity, cellSize)
	least := shortest + speed*straightTicks
	if lead.Launcher != gamedata.Bay && !w.makingPass(u) {
		return least
	}
	// About the ticks to fly its turning circle's width.
	const thirdOfATurn = fullTurn / 3
	ticks := thirdOfATurn / int64(max(u.kind.TurnRate, 1))
	if lead.Launcher == gamedata.Bay {
		ticks += w.fallTime(lead, u.kind.CruiseAlt)
	}
	return max(least, fixed.Num(min(int64(speed)*ticks, longest)))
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
	default:
		w.goTo(u, point.Add(fixed.Along(u.bearing(point), runOut)), 0)
	}
}

// makingPass reports whether an aircraft is on a run at something on the ground, in which it flies
// only nose first. In a dogfight that would have two aircraft circle each other.
func (w *World) makingPass(u actor) bool {
	c := w.current(u)
	if w.old.FixedPasses || u.kind.HoverAttack || c == nil || c.Task != taskAttack && c.Task != taskFire {
		return false
	}
	target, ok := w.find(c.Target)
	return !ok || !target.Airborne
}

// overshoots reports whether a point is inside an aircraft's turning circle, so that turning
// toward it would only orbit it.
func (w *World) overshoots(u actor, point fixed.Vec2) bool {
	if w.old.FixedPasses {
		return false
	}
	const twoRadians = 20861 // in angle units
	width := fixed.Wide(int64(u.Speed) * twoRadians / int64(max(u.kind.TurnRate, 1))).Narrow()
	return u.near(point, (u.bearing(point) - u.Heading).Sin(width).Abs())
}

// fallTime returns the ticks in which a bomb falls from a height.
func (w *World) fallTime(def *gamedata.Weapon, height fixed.Num) int64 {
	return int64(fixed.Sqrt(uint64(2 * int64(max(height, 0)) / int64(max(w.gravity(def), 1)))))
}

// drop gives a bomb its bomber's motion.
func (u actor) drop(p *projectile) {
	p.Heading = u.Heading
	p.Pitch = 0
	p.Speed = u.Speed
}

// overTarget reports whether it is time to release a bomb. A lone one waits for the tick on which
// it would fall nearest, and a stick for that on which its middle one would.
func (w *World) overTarget(u actor, def *gamedata.Weapon, point fixed.Vec3) bool {
	ticks := w.fallTime(def, u.Pos.Y-point.Y)
	atOnce := def.Burst > 1 && w.old.FixedPasses
	if def.Burst > 1 && !w.old.FixedPasses {
		ticks += int64(max(def.BurstRate, 1) * ((def.Burst + 1) / 2))
		// A long stick must not begin before the target is in range.
		ticks = min(ticks, int64(def.Range)/int64(max(u.Speed, 1))-2)
	}
	lead := (fixed.Wide(u.Speed) * fixed.Wide(ticks)).Narrow()
	miss := point.Flat().Sub(u.at().Add(fixed.Along(u.Heading, lead)))
	window := 2*cellSize + u.Speed + u.kind.AttackRunLength/2
	c := w.current(u)
	again := fixed.Wide(u.Speed)*fixed.Wide(def.Reload) < fixed.Wide(window) && (c == nil || c.Task != taskFire)
	return miss.Within(window) && (again || atOnce || miss.Within(miss.Sub(fixed.Along(u.Heading, u.Speed)).Len()+1))
}
