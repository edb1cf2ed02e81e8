package sim

import (
	"math"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

const (
	pinpoint     = 16 * fixed.One // a direct hit with no wider area harms only what it hits
	overwhelming = 30_000         // damage that armour does not reduce
	maxStun      = 60 * TicksPerSecond
)

// blow is where damage comes from. Any part may be absent.
type blow struct {
	weapon     *defs.Weapon
	shooter    uint32
	projectile uint32
	from       fixed.Vec3
}

// burst sets off a shot, on a unit if victim has a row.
func (w *World) burst(p *projectile, def *defs.Weapon, victim actor) {
	if !def.NoExplode || w.expired(p) {
		p.Stage = spent
	}
	b := blow{def, p.Shooter, p.ID, p.Pos}
	if victim.unit != nil && (def.AreaOfEffect <= pinpoint || def.ImpactOnly) {
		w.hit(victim, def.DamageFor(&victim.kind.Unit), b)
		return
	}
	if def.ImpactOnly {
		return
	}
	w.blast(b, victim)
	if def.AreaOfEffect > pinpoint {
		w.blastFeatures(b)
	}
}

// explode sets off a weapon that nobody fired.
func (w *World) explode(def *defs.Weapon, at fixed.Vec3) {
	if def != nil {
		w.blast(blow{weapon: def, from: at}, actor{})
		w.blastFeatures(blow{weapon: def, from: at})
	}
}

// blast harms every unit in a weapon's area, which as a rule spares the shooter. A unit that was
// struck directly is at the middle of it.
func (w *World) blast(b blow, struck actor) {
	radius := b.weapon.AreaOfEffect.Floor() >> 1
	for _, i := range w.nearInOrder(b.from.Flat(), fixed.FromInt(radius)+w.widest+cellSize, everySide) {
		u := w.actor(int(i))
		distance := u.distanceFrom(b.from)
		if u.unit == struck.unit {
			distance = 0
		}
		if distance < radius && (u.ID != b.shooter || b.weapon.HurtsShooter) && u.Fate == alive {
			w.hit(u, splash(b.weapon.DamageFor(&u.kind.Unit), b.weapon.EdgeEffectiveness, distance, radius), b)
		}
	}
}

// distanceFrom returns how far a point is from the unit's box, in whole wu.
func (u actor) distanceFrom(point fixed.Vec3) int32 {
	return boxDistance(point.Sub(u.Pos), u.kind.half, u.kind.height).Floor()
}

// boxDistance returns how far a point is from a box that stands on the origin.
func boxDistance(point fixed.Vec3, half fixed.Vec2, height fixed.Num) fixed.Num {
	return fixed.Vec3{
		X: max(point.X.Abs()-half.X, 0),
		Y: max(-point.Y, point.Y-height, 0),
		Z: max(point.Z.Abs()-half.Z, 0),
	}.Len()
}

// splash falls off with the square of the distance, down to edge at the radius.
func splash(damage int32, edge fixed.Num, distance, radius int32) int32 {
	whole, left := int64(radius)*int64(radius), int64(radius-distance)*int64(radius-distance)
	return narrow(fixed.MulDiv(int64(damage), int64(edge)*whole+(fixed.One-int64(edge))*left, fixed.One*whole))
}

func narrow(n int64) int32 { return int32(min(max(n, 0), math.MaxInt32/2)) }

// hit applies a weapon's damage to a unit, after veterancy and armour.
func (w *World) hit(u actor, damage int32, b blow) {
	var rank int32
	if shooter, ok := w.find(b.shooter); ok {
		rank = shooter.rank()
	}
	damage = w.askScript(u, adjustDamage(damage, rank, u), b)
	if damage > 0 {
		w.creditHit(b.shooter, u)
	}
	if b.weapon.Paralyzer {
		w.paralyze(u, damage)
		damage = 0
	}
	w.wound(u, damage, b)
	if u.Fate != alive {
		return
	}
	// A volley must not take the last of the original's eight threads from the guns.
	if script := u.kind.callIns[hitByWeapon]; script >= 0 && w.threads.Len(u.i) < w.rules.BusyThreads {
		along, across := w.joltOf(u, b)
		w.start(u, script, along, across)
	}
	w.start(u, u.kind.callIns[takeDamage], u.healthOf(percent))
}

// joltOf returns the direction of a blow as a unit's script is told it.
func (w *World) joltOf(u actor, b blow) (along, across int32) {
	direction := u.bearing(b.from.Flat()) - u.Heading
	return int32(direction.Cos(w.rules.HitJolt)), int32(direction.Sin(w.rules.HitJolt))
}

// askScript lets HitByWeaponId say what percentage of some damage a unit takes.
func (w *World) askScript(u actor, damage int32, b blow) int32 {
	if u.kind.callIns[hitByWeaponID] < 0 {
		return damage
	}
	along, across := w.joltOf(u, b)
	_, share := w.query(u, u.kind.callIns[hitByWeaponID],
		along, across, int32(b.weapon.Index), narrow(percent*int64(damage)))
	return narrow(int64(damage) * int64(share) / percent)
}

func adjustDamage(base, attackerRank int32, victim actor) int32 {
	damage := int64(base) * int64(percent+rankDamageBonus*attackerRank) / percent
	if victim.Armored && damage < overwhelming {
		damage = damage * int64(victim.kind.DamageModifier) >> fractionBits
	}
	return narrow(damage * int64(percent-rankArmourBonus*victim.rank()) / percent)
}

// paralyze stuns a unit, or banks a further stun if it is stunned already.
func (w *World) paralyze(u actor, ticks int32) {
	ticks = min(ticks, maxStun)
	switch {
	case u.kind.ImmuneToParalyzer:
	case u.Stun > 0:
		u.StunBank = uint16(min(int32(u.StunBank)+ticks, maxStun))
	default:
		u.Stun = uint16(ticks)
		w.agenda.upkeep.mark(u.i)
	}
}

// wound takes health from a living unit, and credits the kill if that is fatal.
func (w *World) wound(u actor, damage int32, b blow) {
	w.emit(Event{Kind: Hit, Unit: u.ID, Other: b.shooter, Projectile: b.projectile, Value: damage})
	shooter, known := w.find(b.shooter)
	if known && w.hostile(u.Side, shooter.Side) {
		u.Attacker = shooter.ID
	}
	u.Health -= damage
	if u.Health > 0 || damage == 0 {
		return
	}
	w.doom(u, destroyed)
	if known && u.WorkLeft == 0 && shooter.Side != u.Side && shooter.Kills < math.MaxUint16 {
		shooter.Kills++
	}
}
