package sim

import (
	"math"

	"github.com/kbot-replay/kbot-replay/cob/callin"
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
	fading     fixed.Num // the share of a beam's damage that it has lost on its way
	slices     int32     // into which a beam's damage is cut, or 0
	dying      bool      // it is the blast of a unit that was at from
}

func (w *World) blowOf(p *projectile, def *defs.Weapon) blow {
	b := blow{weapon: def, shooter: p.Shooter, projectile: p.ID, from: p.Pos}
	if def.Flight != defs.Instant {
		return b
	}
	if beam := w.findProjectile(p.ID); beam != nil { // its row stays at the muzzle
		b.fading = min(p.Pos.Sub(beam.Pos).Len().Div(def.Range)/2, fixed.One-def.MinIntensity)
		b.slices = def.BeamTicks
	}
	return b
}

// scaled returns the part of a weapon's damage that the blow does.
func (b blow) scaled(damage fixed.Wide) fixed.Wide {
	if b.slices == 0 {
		return damage
	}
	return portion(damage, int64(fixed.One-b.fading), fixed.One*int64(b.slices))
}

// hitsAlone reports whether a direct hit harms nothing but what it strikes.
func (w *World) hitsAlone(def *defs.Weapon) bool {
	return def.ImpactOnly || def.AreaOfEffect <= pinpoint && !w.rules.RecoilVolumes
}

// burst sets off a shot, on a unit if victim has a row.
func (w *World) burst(p *projectile, def *defs.Weapon, victim actor) {
	if !def.NoExplode || w.expired(p) {
		p.Stage = spent
	}
	if w.effects.kept {
		w.showBlast(def, p.Pos, p.ID, victim)
	}
	b := w.blowOf(p, def)
	if victim.unit != nil && w.hitsAlone(def) {
		w.hit(victim, b.scaled(def.DamageFor(&victim.kind.Unit)), b)
		return
	}
	if def.ImpactOnly {
		return
	}
	w.blast(b, victim)
	if !w.hitsAlone(def) {
		w.blastFeatures(b)
	}
}

// explode sets off a weapon that nobody fired.
func (w *World) explode(def *defs.Weapon, at fixed.Vec3) {
	w.setOff(blow{weapon: def, from: at}, actor{})
}

// setOff makes a blast, which is a dying unit's if that has a row.
func (w *World) setOff(b blow, dying actor) {
	if b.weapon == nil {
		return
	}
	if w.effects.kept {
		w.showBlast(b.weapon, b.from, 0, dying)
	}
	w.blast(b, actor{})
	w.blastFeatures(b)
}

// blast harms every unit in a weapon's area, which as a rule spares the shooter. A unit that was
// struck directly is at the middle of it.
func (w *World) blast(b blow, struck actor) {
	for _, i := range w.nearInOrder(b.from.Flat(), b.weapon.AreaOfEffect/2+w.widest+cellSize, everySide) {
		u := w.actor(int(i))
		if u.ID == b.shooter && !b.weapon.HurtsShooter || u.Fate != alive {
			continue
		}
		if damage, reaches := w.splashOn(u, b, u.unit == struck.unit); reaches {
			w.hit(u, damage, b)
		}
	}
}

// splashOn returns the damage that a blast does to a unit, and whether it reaches that far.
func (w *World) splashOn(u actor, b blow, struck bool) (damage fixed.Wide, reaches bool) {
	damage = b.scaled(b.weapon.DamageFor(&u.kind.Unit))
	if w.rules.RecoilVolumes {
		distance := u.distanceFromVolume(b.from)
		if struck && distance < cellSize { // all of that is rounding
			distance = 0
		}
		return linearSplash(damage, b.weapon, distance)
	}
	distance, radius := flag(!struck)*u.distanceFrom(b.from), b.weapon.AreaOfEffect.Floor()>>1
	if distance >= radius {
		return 0, false
	}
	return wide(splash(int32(damage.Floor()), b.weapon.EdgeEffectiveness, distance, radius)), true
}

// linearSplash falls off evenly to nothing at the radius. Edge effectiveness bows that line upward.
func linearSplash(damage fixed.Wide, def *defs.Weapon, distance fixed.Num) (left fixed.Wide, reaches bool) {
	radius, edge := max(def.AreaOfEffect/2, fixed.One), def.EdgeEffectiveness
	switch {
	case distance > radius:
		return 0, false
	case distance < fixed.One, edge == fixed.One:
		return damage, true
	}
	return portion(damage, int64(radius-distance), int64(radius-distance.Mul(edge))), true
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

// hit applies a weapon's damage to a unit, and tells its script.
func (w *World) hit(u actor, damage fixed.Wide, b blow) {
	if w.rules.RecoilDamage {
		w.harm(u, damage, b)
	} else {
		w.strike(u, int32(damage.Floor()), b)
	}
	if u.Fate != alive {
		return
	}
	// A volley must not take the last of the original's eight threads from the guns.
	if script := u.kind.callIns[callin.HitByWeapon]; script >= 0 && w.threads.Len(u.i) < w.rules.BusyThreads {
		along, across := w.joltOf(u, b)
		w.start(u, script, along, across)
	}
	w.start(u, u.kind.callIns[callin.TakeDamage], u.healthOf(percent))
}

// strike applies damage after veterancy and armour.
func (w *World) strike(u actor, damage int32, b blow) {
	var rank int32
	if shooter, ok := w.find(b.shooter); ok {
		rank = shooter.rank()
	}
	damage = adjustDamage(damage, rank, u)
	damage = narrow(int64(damage) * w.shareTaken(u, wide(damage), b) / percent)
	if damage > 0 {
		w.creditHit(b.shooter, u)
	}
	if b.weapon.Paralyzer {
		w.paralyze(u, damage)
		damage = 0
	}
	w.wound(u, damage, b)
}

// joltOf returns the direction of a blow as a unit's script is told it.
func (w *World) joltOf(u actor, b blow) (along, across int32) {
	direction := u.bearing(b.from.Flat()) - u.Heading
	return int32(direction.Cos(w.rules.HitJolt)), int32(direction.Sin(w.rules.HitJolt))
}

// shareTaken lets HitByWeaponId say what percentage of some damage a unit takes.
func (w *World) shareTaken(u actor, damage fixed.Wide, b blow) int64 {
	if u.kind.callIns[callin.HitByWeaponID] < 0 {
		return percent
	}
	along, across := w.joltOf(u, b)
	_, share := w.query(u, u.kind.callIns[callin.HitByWeaponID],
		along, across, int32(b.weapon.Index), narrow(portion(damage, percent, 1).Floor()))
	return int64(share)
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
	if damage > 0 && w.rules.RecoilDamage {
		w.conditionOf(u).HurtAt = w.global.Tick
	}
	u.Health -= damage
	if u.mends() {
		w.agenda.upkeep.mark(u.i)
	}
	if u.Health > 0 || damage == 0 {
		return
	}
	w.doom(u, destroyed)
	if known && u.WorkLeft == 0 && shooter.Side != u.Side && shooter.Kills < math.MaxUint16 {
		shooter.Kills++
	}
}
