package sim

import (
	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

// The stages of attack and fire commands.
const (
	stageClosing = iota
	stageLeaving // an aircraft runs out after a pass
	stageLeft    // a gunship holds one of its two stations
	stageRight
	stageFired // the one shot of a fire command is away
)

// engagedPeriod is the ticks between an engaged unit's looks at where it stands. It divides a second.
const engagedPeriod = 6

// engaged reports whether a unit's turrets are all locked on the target of its attack. They then need no help from
// the command, and give up their lock on the tick that they lose the target.
func (w *World) engaged(u actor, c *command) bool {
	if !w.rules.EngagedUnitsRest || c.Task != taskAttack || c.Target == 0 || !u.kind.turreted {
		return false
	}
	weapons := w.weapons.Of(u.i)
	for slot := range weapons {
		if u.kind.mounts[slot].automatic() && weapons[slot].Target != c.Target {
			return false
		}
	}
	return true
}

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
	gun, bears := w.train(u, c, target, point)
	if gun == nil {
		return "no weapon can hit the target"
	}
	switch lead := gun.Weapon; {
	case u.kind.flies && u.kind.HoverAttack:
		w.strafe(u, c, point, w.rangeFromHere(u, lead, point))
	case u.kind.flies:
		w.makePass(u, c, point, target, w.runOut(u, lead))
	case bears && !w.rules.RecoilGunnery && u.pressesOn(c, lead, point):
		w.goTo(u, point, lead.Range/2)
	case bears && w.closesFurther(u, c, lead, point):
	case bears:
		w.halt(u)
		if lead.Launcher == defs.Hull && u.kind.drives {
			u.Heading = u.Heading.Toward(u.bearing(point), u.kind.TurnRate)
		} else if u.kind.drives && !u.covers(gun, point) {
			u.Heading = u.Heading.Toward(u.bearing(point)-gun.cone.Middle, u.kind.TurnRate)
		}
	case !w.goTo(u, point, closeIn(w.rangeFromHere(u, lead, point), c.Tries)):
		return w.fallShort(u, c)
	}
	return underway
}

// rangeFromHere is a weapon's range, less what the height of a unit above or below a point of the ground costs.
func (w *World) rangeFromHere(u actor, def *defs.Weapon, point fixed.Vec2) fixed.Num {
	const leastShare = 4
	if !w.usesGunnery(def) {
		return def.Range
	}
	return min(max(w.levelRange(def, w.terrain.surface(point)-u.Pos.Y), def.Range/leastShare), def.Range)
}

// pressesOn reports whether a unit that can already shoot goes nearer. One with a
// direct-fire turret does in a fight of its own, to let those behind it into range.
func (u actor) pressesOn(c *command, lead *defs.Weapon, point fixed.Vec2) bool {
	return c.Auto && lead.Launcher == defs.Turret &&
		lead.Flight == defs.Straight && !u.near(point, lead.Range/3*2)
}

// closesFurther takes a unit that has done no harm from where it is nearer, for as long as it can go.
func (w *World) closesFurther(u actor, c *command, lead *defs.Weapon, point fixed.Vec2) bool {
	reach := closeIn(lead.Range, c.Tries)
	if !w.rules.OrdersEnd || c.Tries <= 1 || !u.kind.drives || u.near(point, reach+cellSize) {
		return false
	}
	return w.goTo(u, point, reach)
}

// creditHit tells a unit that it has harmed another. If that is its target, it is near enough.
func (w *World) creditHit(shooter uint32, victim actor) {
	u, ok := w.find(shooter)
	if !ok || !w.rules.OrdersEnd {
		return
	}
	if c := w.current(u); c != nil && c.Target == victim.ID && (c.Task == taskAttack || c.Task == taskFire) {
		u.progress()
		c.Tries = min(c.Tries, 1)
	}
}

// maxTries is enough for closeIn to reach its least.
const maxTries = 8

// closeIn returns how near to go, which is nearer each time that has not been enough.
func closeIn(reach fixed.Num, tries uint8) fixed.Num {
	const eighths, maxHalvings = 8, 3
	justInside := reach / eighths * (eighths - 1)
	return justInside >> min(tries/2, maxHalvings)
}

// fallShort handles a unit that has gone as far as it can and still cannot shoot.
func (w *World) fallShort(u actor, c *command) outcome {
	if c.Auto && u.Travel == stranded {
		u.Attacker = 0
		return unreachable
	}
	if !u.kind.Mobile && w.rules.OrdersEnd {
		return underway // the target may yet come to it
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
// the one of those by which the unit takes its distance, and whether that one bears.
func (w *World) train(u actor, c *command, target actor, point fixed.Vec2) (lead *mount, bears bool) {
	weapons, leadWorks := w.weapons.Of(u.i), false
	for slot := range weapons {
		m, g := &u.kind.mounts[slot], &weapons[slot]
		if !m.Shoots() || !u.uses(c, slot) || !w.takesAim(u, m, target) {
			continue
		}
		reaches := w.lockOn(u, m, g, target, point)
		// The lead is the first that will fire. If that has done no good, it is the one of least range.
		works := !w.rules.WorkingWeaponLeads || w.willFire(u, m.Weapon, g) && harms(m.Weapon, target)
		shorter := lead != nil && c.Tries > 0 && m.Weapon.Range < lead.Weapon.Range && w.rules.WorkingWeaponLeads
		if lead == nil || works && (!leadWorks || shorter) {
			lead = m
			bears = reaches
			leadWorks = works
		}
	}
	return lead, bears
}

// takesAim reports whether a weapon is of the sort for a target, which without a row is the ground.
func (w *World) takesAim(u actor, m *mount, target actor) bool {
	if target.unit == nil {
		return !m.Weapon.NotAtGround
	}
	return w.suits(u, m, target)
}

// lockOn points a weapon at a unit or the ground, and reports whether that is in its range and its line of fire.
func (w *World) lockOn(u actor, m *mount, g *weapon, target actor, point fixed.Vec2) bool {
	switch {
	case !w.holdsLock(u, m.Weapon, target, point):
		return false
	case target.unit == nil && w.carries(u, m.Weapon, point.At(w.terrain.surface(point))):
		w.point(u, g, onGround, 0, point)
	case target.unit != nil && w.carries(u, m.Weapon, target.middle()):
		w.point(u, g, onUnit, target.ID, fixed.Vec2{})
	default:
		return false
	}
	return !w.rules.RecoilGunnery || !w.gunOf(u, g).Blocked
}

// willFire reports whether a weapon needs nothing but time.
func (w *World) willFire(u actor, def *defs.Weapon, g *weapon) bool {
	if def.Stockpile {
		return g.Aim != refused && (g.Rounds > 0 || g.Wanted > 0)
	}
	return g.Aim != refused && (g.Reload > 0 || w.affords(u, def))
}

func harms(def *defs.Weapon, target actor) bool {
	return target.unit == nil || def.DamageFor(&target.kind.Unit) != 0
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
		w.detonate(u)
		return done
	}
	return result
}
