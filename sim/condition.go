package sim

import (
	"math"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

// This file has what a hit does to a unit under the rule RecoilDamage, and how the unit recovers.

// maxHarm bounds the damage of one hit, so that it fits a unit's health.
const maxHarm = math.MaxInt32 / 2 * fixed.One

// startingMobility is for how many ticks a new unit's flanking direction counts as having gone without a hit.
const startingMobility = 1000

func (w *World) newCondition(k *kind) condition {
	return condition{HurtAt: w.global.Tick, FlankedAt: w.global.Tick - startingMobility, Front: k.Body.Flanking.Front}
}

func (w *World) conditionOf(u actor) *condition { return &w.conditions.Of(u.i)[0] }

// harm applies damage after flanking, armour and experience. Negative damage heals.
func (w *World) harm(u actor, damage fixed.Wide, b blow) {
	shooter, known := w.find(b.shooter)
	if damage > 0 {
		if known {
			damage = times(damage, w.flank(u, shooter.Pos))
		} else if b.dying {
			damage = times(damage, w.flank(u, b.from))
		}
		if u.Armored {
			damage = times(damage, u.kind.DamageModifier)
		}
		w.conditionOf(u).HurtAt = w.global.Tick
	}
	damage = min(max(portion(damage, w.shareTaken(u, damage, b), percent), -maxHarm), maxHarm)
	if damage != 0 {
		w.creditHit(b.shooter, u)
	}
	var telling fixed.Wide // the part of it that gives experience
	switch {
	case b.weapon.Paralyzer:
		const experienceRatio = 10
		telling = w.numb(u, w.toughened(u, damage), b.weapon) / experienceRatio
		w.wound(u, 0, b)
	case damage < 0:
		w.heal(u, -w.toughened(u, damage))
	default:
		damage = w.toughened(u, damage)
		telling = min(damage, wide(u.Health))
		w.wound(u, wear(&w.conditionOf(u).Scratch, damage), b)
	}
	if known && telling > 0 && w.hostile(u.Side, shooter.Side) {
		w.gainExperience(shooter, u, telling)
	}
}

// wear adds damage to the fraction of a hit point that is lost already, and returns the whole points that are lost now.
func wear(scratch *fixed.Num, damage fixed.Wide) int32 {
	lost := fixed.Wide(*scratch) + damage
	*scratch = fixed.Num(lost & (fixed.One - 1))
	return int32(lost.Floor())
}

// heal gives a finished unit health, up to its full health. A negative amount takes health away.
func (w *World) heal(u actor, amount fixed.Wide) {
	c := w.conditionOf(u)
	if u.WorkLeft > 0 {
		return
	}
	lost := wear(&c.Scratch, -amount)
	if lost > 0 {
		w.wound(u, lost, blow{})
		return
	}
	u.Health -= lost
	if u.Health > u.kind.Health {
		u.Health, c.Scratch = u.kind.Health, 0
	}
}

// healItself gives a unit a second's worth of its own healing.
func (w *World) healItself(u actor) {
	c, amount := w.conditionOf(u), u.kind.AutoHeal
	if int32(w.global.Tick-c.HurtAt) > u.kind.Body.IdleTime {
		amount += u.kind.Body.IdleHeal
	}
	if u.Stun == 0 && (u.Health < u.kind.Health || c.Scratch > 0) {
		w.heal(u, w.toughened(u, amount))
	}
}

// flank returns the factor on damage that comes from a point, and shifts the unit's best direction toward that.
func (w *World) flank(u actor, from fixed.Vec3) fixed.Num {
	f, c := &u.kind.Body.Flanking, w.conditionOf(u)
	direction := from.Sub(u.Pos).Resize(fixed.One)
	switch f.Mode {
	case defs.NoFlanking:
		return fixed.One
	case defs.ShiftsOnHull, defs.FixedOnHull:
		direction = u.toModel(direction)
	case defs.ShiftsOnMap:
	}
	if f.Mode != defs.FixedOnHull {
		const heaviest = 1000 * fixed.One
		weight := min(fixed.Wide(f.Mobility)*fixed.Wide(w.global.Tick-c.FlankedAt), heaviest)
		c.Front = c.Front.Add(direction.Mul(fixed.Num(weight))).Resize(fixed.One)
		c.FlankedAt = w.global.Tick
	}
	return (f.Most+f.Least)/2 - direction.Dot(c.Front).Mul((f.Most-f.Least)/2)
}

// stunningParalysis returns the paralysis at which a unit is stunned, and by how much paralysis falls in a tick.
func (w *World) stunningParalysis(u actor) (level, decline fixed.Wide) {
	level = wide(u.kind.Health)
	if w.game.Mod.ParalysisOnHealth {
		level = wide(max(u.Health, 1))
	}
	return level, max(level/fixed.Wide(w.game.Mod.ParalysisTicks), 1)
}

// numb adds to a unit's paralysis, up to what stuns it for the weapon's time. It returns how much of that the unit
// took before it was stunned.
func (w *World) numb(u actor, damage fixed.Wide, by *defs.Weapon) fixed.Wide {
	c, wasStunned := w.conditionOf(u), u.Stun > 0
	level, decline := w.stunningParalysis(u)
	damage = min(damage, max(level+decline*fixed.Wide(by.StunTicks)-c.Paralysis, 0))
	c.Paralysis = max(c.Paralysis+damage, 0)
	u.Stun = 0
	if c.Paralysis >= level {
		u.Stun = uint16(min(max((c.Paralysis-level)/decline, 1), math.MaxUint16))
	}
	w.agenda.upkeep.mark(u.i)
	if wasStunned {
		return 0
	}
	return damage
}

// numbed reports whether a unit has paralysis to wear off.
func (w *World) numbed(u actor) bool { return w.rules.RecoilDamage && w.conditionOf(u).Paralysis > 0 }

func (w *World) recoverFeeling(u actor) {
	c := w.conditionOf(u)
	_, decline := w.stunningParalysis(u)
	c.Paralysis = max(c.Paralysis-decline, 0)
}

// gainExperience rewards a unit for the share of a victim's health that it has taken, by the ratio of their powers.
func (w *World) gainExperience(u, victim actor, damage fixed.Wide) {
	const forAnEqual, most = 10, 1_000_000 * fixed.One // in percent
	power := func(a actor) int64 { return int64(times(a.kind.Body.Power, w.seasoning(a, w.game.Mod.PowerGain))) }
	gain := times(forAnEqual*damage, w.game.Mod.ExperienceRate)
	gain = portion(gain, power(victim), power(u)) / fixed.Wide(victim.kind.Health)
	c := w.conditionOf(u)
	c.Experience = min(c.Experience+min(gain, most), most)
}

// seasoning returns a factor that starts at 1, and approaches 1 + gain as a unit gains experience.
func (w *World) seasoning(u actor, gain fixed.Num) fixed.Num {
	experience := int64(max(w.conditionOf(u).Experience, 0))
	return fixed.One + fixed.Num(fixed.MulDiv(int64(gain), experience, experience+percent*fixed.One))
}

// toughened scales a change of health down by a unit's experience. That stands for the health that it would gain.
func (w *World) toughened(u actor, amount fixed.Wide) fixed.Wide {
	return portion(amount, fixed.One, int64(w.seasoning(u, w.game.Mod.HealthGain)))
}
