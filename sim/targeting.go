package sim

import (
	"slices"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

// chooseTargets has each unit look round once a second, or twice with Recoil's gunnery: for something to shoot
// with each weapon, and for an enemy to go after.
func (w *World) chooseTargets() {
	period := uint32(TicksPerSecond)
	w.markDue(w.agenda.targeting, 0)
	if w.rules.RecoilGunnery {
		period = slowPeriod
		w.markDue(w.agenda.targeting, slowPeriod)
	}
	for i := range w.agenda.targeting.marked {
		w.agenda.targeting.unmark(i)
		u := w.actor(i)
		if !w.due(u.ID, period) || !u.free() || u.FireMode == order.HoldFire || w.enemies[u.Side] == 0 {
			continue
		}
		for slot := range u.kind.mounts {
			switch m, g := &u.kind.mounts[slot], &w.weapons.Of(i)[slot]; {
			case !m.Shoots() || m.Weapon.CommandFire || m.Weapon.Launcher == defs.Bay:
			case w.rules.RecoilGunnery:
				w.chooseByPriority(u, m, g)
			case !w.keepsTarget(u, m, g):
				w.chooseTarget(u, m, g)
			}
		}
		if u.kind.Kamikaze && !u.kind.Mobile {
			w.springMine(u)
		} else if u.kind.Mobile && (u.kind.armed || u.kind.Kamikaze) && u.MoveMode != order.HoldPosition {
			w.choosePrey(u)
		}
	}
}

// maxCandidates bounds the draws that one choice of target takes.
const maxCandidates = 50

// chooseTarget scores each candidate with a draw below its squared distance, so
// that the nearer is only the likelier.
func (w *World) chooseTarget(u actor, m *mount, g *weapon) {
	candidates := slices.DeleteFunc(w.near(u.at(), m.Weapon.Range, w.enemies[u.Side]), func(i int32) bool {
		e := w.actor(int(i))
		return !w.mayEngage(u, e) || !w.inRange(u, m, e) || !u.covers(m, e.at()) ||
			m.Weapon.Paralyzer && (e.Stun > 0 || e.kind.ImmuneToParalyzer)
	})
	slices.Sort(candidates)
	var best uint32
	var least int64
	for n := range min(len(candidates), maxCandidates) {
		if len(candidates) > maxCandidates {
			pick := n + int(w.global.CombatRng.Draw(int32(len(candidates)-n)))
			candidates[n], candidates[pick] = candidates[pick], candidates[n]
		}
		e := w.actor(int(candidates[n]))
		score := int64(w.global.CombatRng.Draw(squared(u.at(), e.at())))
		if m.targetWeight >= 0 {
			locals, _ := w.query(u, m.targetWeight, int32(e.ID), fixed.One)
			score = (score + 1) * int64(max(locals[1], 0)) >> fractionBits
		}
		if e.kind.Categories&m.Avoid != 0 {
			const beyondAnyDraw = 1 << 48
			score += beyondAnyDraw
		}
		if best == 0 || score < least {
			best, least = e.ID, score
		}
	}
	if best != 0 {
		w.point(u, g, onUnit, best, fixed.Vec2{})
	}
}

func (w *World) keepsTarget(u actor, m *mount, g *weapon) bool {
	e, ok := w.find(g.Target)
	if g.Lock != onUnit || !ok {
		return g.Lock == onGround
	}
	if c := w.current(u); c != nil && c.Target == e.ID {
		return true
	}
	return u.covers(m, e.at()) && e.kind.Categories&m.Avoid == 0 && (!m.Weapon.Paralyzer || e.Stun == 0)
}

// mayEngage reports whether a unit's stance and its side's knowledge let it take
// on an enemy unbidden.
func (w *World) mayEngage(u, e actor) bool {
	return (u.FireMode == order.FireAtWill || u.Attacker == e.ID) && w.canTrack(u.Side, e)
}

// choosePrey has a unit that is idle, patrolling or guarding go after the nearest
// enemy in its sight, or else whoever hit it or its ward.
func (w *World) choosePrey(u actor) {
	c := w.current(u)
	hunting := c != nil && c.Auto && (c.Task == taskAttack || c.Task == taskKamikaze)
	if hunting && (u.kind.flies || u.Travel == resting) || !hunting && c != nil && !c.interruptible() {
		return
	}
	worthChasing := func(e actor) bool {
		return e.kind.Categories&u.kind.NoChase == 0 && (u.kind.flies || !e.Airborne) &&
			w.canHarm(u, e) && w.hostile(u.Side, e.Side)
	}
	prey, ok := w.nearest(u.at(), u.kind.Sight, w.enemies[u.Side], func(e actor) bool {
		return w.mayEngage(u, e) && worthChasing(e)
	})
	if !ok {
		prey, ok = w.find(w.grudge(u, c))
		ok = ok && prey.Carrier == 0 && w.canTrack(u.Side, prey) &&
			worthChasing(prey) && u.near(prey.at(), u.kind.Leash)
	}
	switch {
	case !ok:
	case hunting:
		c.Target = prey.ID
	case u.kind.armed:
		w.interrupt(u, command{Task: taskAttack, Target: prey.ID, At: u.home(c)})
	default:
		w.interrupt(u, command{Task: taskKamikaze, Target: prey.ID})
	}
}

// interruptible reports whether a unit breaks off a command to fight.
func (c *command) interruptible() bool {
	return c.Task == taskPatrol || c.Task == taskGuard || c.Task == taskMove && c.Auto
}

// home returns the place to which a unit is leashed while it hunts.
func (u actor) home(c *command) fixed.Vec2 {
	if c != nil && c.Task == taskMove {
		return c.At
	}
	return u.at()
}

// grudge returns the last to hit the unit that u guards, or else u itself.
func (w *World) grudge(u actor, c *command) uint32 {
	if c != nil && c.Task == taskGuard {
		if ward, ok := w.find(c.Target); ok && ward.Attacker != 0 {
			return ward.Attacker
		}
	}
	return u.Attacker
}

func (w *World) springMine(u actor) {
	if _, ok := w.nearest(u.at(), u.kind.KamikazeDistance, w.enemies[u.Side], func(e actor) bool {
		return e.grounded()
	}); ok {
		w.detonate(u)
	}
}

// canHarm reports whether a unit has the means to attack another unbidden.
func (w *World) canHarm(u, e actor) bool {
	for i := range u.kind.mounts {
		if m := &u.kind.mounts[i]; m.automatic() && w.suits(u, m, e) {
			return true
		}
	}
	return u.kind.Kamikaze && !e.Airborne
}

// suits reports whether a weapon is of the sort that can hit a unit.
func (w *World) suits(u actor, m *mount, e actor) bool {
	def, sea := m.Weapon, w.terrain.sea
	switch {
	case e.Carrier != 0, !m.Accepts(&e.kind.Unit, e.Airborne), def.Launcher == defs.Bay && e.Airborne:
		return false
	case def.NotSubmerged && u.top() <= sea:
		return false
	case def.Amphibious:
		return true
	case def.WaterWeapon:
		launches := u.kind.flies || u.Pos.Y <= sea || w.rules.ShoreTorpedoes
		wet := e.Pos.Y <= sea && e.Pos.Y+e.kind.keel < sea && w.terrain.ground(e.at()) < sea
		return wet && !e.kind.CanHover && launches
	}
	return u.top() > sea && e.Pos.Y+e.kind.crown > sea
}

// inRange reports whether a weapon can hit a unit from where it is.
func (w *World) inRange(u actor, m *mount, e actor) bool {
	if w.usesGunnery(m.Weapon) {
		return w.suits(u, m, e) && w.reaches(u, m.Weapon, e)
	}
	return u.near(e.at(), m.Weapon.Range) && w.suits(u, m, e) && w.carries(u, m.Weapon, e.middle())
}

// carries reports whether a shell from the unit's middle can come down on a point.
func (w *World) carries(u actor, def *defs.Weapon, point fixed.Vec3) bool {
	if def.Flight != defs.Ballistic {
		return true
	}
	_, ok := w.lowArc(def, point.Sub(u.middle()))
	return ok
}
