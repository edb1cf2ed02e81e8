package sim

import (
	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/sim/gamedata"
)

// The stages of attack and fire commands.
const (
	stageClosing = iota
	stageLeaving // an aircraft runs out after a pass
	stageLeft    // a gunship holds one of its two stations
	stageRight
	stageFired // the one shot of a fire command is away
)

// attack points a unit's weapons at the command's target and keeps it in range.
func (w *World) attack(u actor, c *command) outcome {
	if c.Stage == stageFired {
		return done
	}
	point, target := c.At, actor{}
	if c.Target != 0 {
		var ok bool
		target, ok = w.find(c.Target)
		if !ok || c.Auto && w.losesInterest(u, c, target) {
			return done
		}
		point = target.at()
	}
	lead, bears := w.train(u, c, target, point)
	switch {
	case lead == nil:
		return "no weapon can hit the target"
	case u.kind.flies && u.kind.HoverAttack:
		w.strafe(u, c, point, lead.Range)
	case u.kind.flies:
		w.makePass(u, c, point, target, w.runOut(u, lead))
	case bears && u.pressesOn(c, lead, point):
		w.goTo(u, point, lead.Range/2)
	case bears:
		w.halt(u)
		if lead.Launcher == gamedata.Hull && u.kind.drives {
			u.Heading = u.Heading.Toward(u.bearing(point), u.kind.TurnRate)
		}
	case !w.goTo(u, point, closeIn(lead.Range, c.Tries)):
		return w.fallShort(u, c)
	}
	return underway
}

// pressesOn reports whether a unit that can already shoot goes nearer. One with a
// direct-fire turret does in a fight of its own, to let those behind it into range.
func (u actor) pressesOn(c *command, lead *gamedata.Weapon, point fixed.Vec2) bool {
	return c.Auto && lead.Launcher == gamedata.Turret &&
		lead.Flight == gamedata.Straight && !u.near(point, lead.Range/3*2)
}

// closeIn returns how near to go, which is nearer each time that has not been enough.
func closeIn(reach fixed.Num, tries uint8) fixed.Num {
	const eighths, maxHalvings = 8, 3
	justInside := reach / eighths * (eighths - 1)
	return justInside >> min(tries/2, maxHalvings)
}

// fallShort handles a unit that has gone as far as it can and still cannot shoot.
func (w *World) fallShort(u actor, c *command) outcome {
	const maxTries = 8 // enough for closeIn to reach its least
	if c.Auto && u.Travel == stranded {
		u.Attacker = 0
		return unreachable
	}
	if u.Travel == arrived || w.due(u.ID, 2*TicksPerSecond) {
		w.halt(u) // so that it tries again
		c.Tries = min(c.Tries+1, maxTries)
	}
	return underway
}

func (w *World) losesInterest(u actor, c *command, target actor) bool {
	strayed := u.MoveMode == order.Manoeuvre && !u.kind.flies && !u.near(c.At, u.kind.Leash)
	if strayed {
		u.Attacker = 0
	}
	return strayed || !w.canTrack(u.Side, target)
}

// train locks every weapon that the command uses and that is in range. It returns
// the first of those that can hit the target at all, and whether that one bears.
func (w *World) train(u actor, c *command, target actor, point fixed.Vec2) (lead *gamedata.Weapon, bears bool) {
	weapons := w.weapons.Of(u.i)
	for slot := range weapons {
		m := &u.kind.mounts[slot]
		if !m.shoots() || !u.uses(c, slot) {
			continue
		}
		var reaches bool
		switch {
		case target.unit == nil:
			reaches = u.near(point, m.Weapon.Range) && w.carries(u, m.Weapon, point.At(w.terrain.surface(point)))
			if reaches {
				weapons[slot].point(onGround, 0, point)
			}
		case !w.suits(u, m, target):
			continue
		default:
			reaches = u.near(point, m.Weapon.Range) && w.carries(u, m.Weapon, target.middle())
			if reaches {
				weapons[slot].point(onUnit, target.ID, fixed.Vec2{})
			}
		}
		if lead == nil {
			lead, bears = m.Weapon, reaches
		}
	}
	return lead, bears
}

// uses reports whether a command uses a weapon. An attack spares command-fire
// weapons, unless it was ordered and the unit has no other sort.
func (u actor) uses(c *command, slot int) bool {
	if c.Task == taskFire {
		return int(c.Detail) == slot
	}
	if u.kind.mounts[slot].automatic() {
		return true
	}
	for i := range u.kind.mounts {
		if u.kind.mounts[i].automatic() {
			return false
		}
	}
	return !c.Auto
}

// strafe has a gunship face its target and swap between two stations, 45° to
// either side of where it came from.
func (w *World) strafe(u actor, c *command, point fixed.Vec2, reach fixed.Num) {
	u.Strafing = u.near(point, reach)
	if u.Strafing {
		u.Heading = u.Heading.Toward(u.bearing(point), u.kind.TurnRate)
	}
	if c.Stage != stageLeft && c.Stage != stageRight {
		c.Stage = stageLeft
		c.setBearing(u.bearing(point) + fixed.Half)
	}
	angle, other := c.bearing()+fixed.Quarter/2, uint8(stageRight)
	if c.Stage == stageRight {
		angle, other = angle-fixed.Quarter, stageLeft
	}
	if !w.goTo(u, point.Add(fixed.Along(angle, reach/3*2)), 2*cellSize) {
		c.Stage = other
	}
}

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
	if lead.Launcher != gamedata.Bay {
		return least
	}
	fall := fixed.Sqrt(uint64(2 * int64(max(u.kind.CruiseAlt, 0)) / int64(max(w.terrain.Gravity, 1))))
	// About the ticks to fly its turning circle's width.
	const thirdOfATurn = fullTurn / 3
	turn := thirdOfATurn / int64(max(u.kind.TurnRate, 1))
	return max(least, fixed.Num(min(int64(speed)*(int64(fall)+turn), longest)))
}

// makePass has a fighter or a bomber fly over its target, run out, and come back.
func (w *World) makePass(u actor, c *command, point fixed.Vec2, target actor, runOut fixed.Num) {
	switch {
	case c.Stage == stageLeaving:
		if !w.goTo(u, point.Add(fixed.Along(c.bearing(), runOut)), hoverRange) || !u.near(point, runOut) {
			c.Stage = stageClosing
		}
	case u.near(point, overheadRange+u.Speed):
		c.Stage = stageLeaving
		c.setBearing(u.Heading)
	case target.unit != nil && target.Airborne && !u.near(point, runOut):
		const lead = 45 // ticks
		w.goTo(u, point.Add(fixed.Vec2{X: target.Vel.X * lead, Z: target.Vel.Z * lead}), 0)
	default:
		w.goTo(u, point.Add(fixed.Along(u.bearing(point), runOut)), 0)
	}
}

// ram takes a kamikaze to its target and sets it off.
func (w *World) ram(u actor, c *command) outcome {
	point, reach := c.At, max(u.kind.KamikazeDistance, cellSize)
	if c.Target != 0 {
		target, ok := w.find(c.Target)
		if !ok {
			return done
		}
		point, reach = target.at(), max(reach, u.kind.radius+target.kind.radius+halfCell)
	}
	there, result := w.approach(u, c, point, reach)
	if there {
		u.detonate()
		return done
	}
	return result
}
