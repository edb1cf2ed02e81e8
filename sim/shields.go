package sim

import (
	"slices"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

// A Spring shield is a sphere that stops shots, for as long as it has the power. Under the rule RecoilShields that
// is its gun's ShieldPower. Otherwise what it has spent is its weapon's Reload, so it starts full.

// raisedShield is a shield that is up in this tick.
type raisedShield struct {
	*defs.Shield
	weapon *weapon
	gun    *gun // nil without the rule
	centre fixed.Vec3
	side   uint8
}

// raiseShields lists the shields that are up, and recharges them.
func (w *World) raiseShields() {
	w.shields = w.shields[:0]
	if !w.hasShields {
		return
	}
	for i := range w.agenda.weapons.marked { // a shield never rests
		u := w.actor(i)
		if !u.kind.shielded || !u.free() || u.kind.OnOffable && !u.Active {
			continue
		}
		for slot := range u.kind.mounts {
			if m := &u.kind.mounts[slot]; m.Weapon != nil && m.Weapon.Shield.Radius > 0 {
				w.raise(u, m, &w.weapons.Of(i)[slot])
			}
		}
	}
}

func (w *World) raise(u actor, m *mount, g *weapon) {
	s := raisedShield{Shield: &m.Weapon.Shield, weapon: g, centre: u.middle(), side: u.Side}
	if w.rules.RecoilShields {
		s.gun, s.centre = w.gunOf(u, g), w.pointOn(u, w.queryPiece(u, m.muzzle, -1))
		w.recharge(s)
	} else {
		w.rechargeSimply(u, s)
	}
	w.shields = append(w.shields, s)
}

func (w *World) recharge(s raisedShield) {
	stock, cost := &w.sides[s.side].Energy.Stock, w.tickPart(s.RechargeEnergy)
	if s.gun.ShieldPower < s.Power && w.global.Tick >= s.gun.Next && *stock >= cost {
		*stock -= cost
		s.gun.ShieldPower = min(s.gun.ShieldPower+w.tickPart(s.Recharge), s.Power)
	}
}

// shieldPower returns that of a unit's last shield as a script is told it, or -1 if there is none.
func (w *World) shieldPower(u actor) int32 {
	for slot, gun := range slices.Backward(w.guns.Of(u.i)) {
		if m := u.mount(int32(slot)); m != nil && m.Weapon.Shield.Radius > 0 {
			return int32(gun.ShieldPower.Narrow())
		}
	}
	return -1
}

// shieldInPath returns the first shield on a ray that has the power and the energy to act on a shot, and how far
// along the ray that is. Ties go to the unit with the lower id.
func (w *World) shieldInPath(p *projectile, def *defs.Weapon, path ray) (first *raisedShield, distance fixed.Num) {
	for i := range w.shields {
		s := &w.shields[i]
		if s.Stops&def.StoppedBy == 0 || s.Smart && !w.hostile(s.side, p.Side) {
			continue
		}
		at, enters := s.entry(path)
		switch {
		case !enters, first != nil && at >= distance:
		case s.Exterior && s.holds(path.from) && (!s.Repulses || w.firedFromWithin(p, s)):
		case s.Power > 0 && s.gun.ShieldPower < def.DamageForShield(s.Shield):
		case w.sides[s.side].Energy.Stock >= s.EnergyUse:
			first, distance = s, at
		}
	}
	return first, distance
}

func (s *raisedShield) entry(path ray) (distance fixed.Num, enters bool) {
	abreast := path.along(s.centre)
	miss := path.at(abreast).Sub(s.centre).Len()
	halfChord := otherLeg(s.Radius, miss)
	return max(abreast-halfChord, 0), miss <= s.Radius && abreast+halfChord >= 0 && abreast-halfChord <= path.length
}

func (s *raisedShield) holds(point fixed.Vec3) bool {
	offset := point.Sub(s.centre)
	return offset.Flat().Within(s.Radius) && offset.Len() <= s.Radius
}

func (w *World) firedFromWithin(p *projectile, s *raisedShield) bool {
	shooter, ok := w.find(p.Shooter)
	return ok && s.holds(shooter.middle())
}

// absorbs reports whether a shield ends a weapon's shots. Otherwise it turns them away.
func (s *raisedShield) absorbs(def *defs.Weapon) bool {
	return !s.Repulses || def.Flight == defs.Instant
}

// absorb sets a shot off where it is. A beam takes no energy, and only this tick's part of the power.
func (w *World) absorb(s *raisedShield, p *projectile, def *defs.Weapon) {
	if def.Flight == defs.Instant {
		w.drain(s, def.DamageForShield(s.Shield)/fixed.Wide(def.BeamTicks), 0)
	} else {
		w.drain(s, def.DamageForShield(s.Shield), s.EnergyUse)
	}
	w.burst(p, def, actor{})
	p.Stage = spent
}

// repulse reflects a laser, which costs as much as to absorb it. It turns a missile or pushes any other shot
// outward, which costs that much for each second.
func (w *World) repulse(s *raisedShield, p *projectile, def *defs.Weapon, at fixed.Vec3) {
	const turnPerForce = 522 // a twentieth of a radian
	outward := at.Sub(s.centre).Resize(fixed.One)
	leaving, damage := p.Vel.Dot(outward), def.DamageForShield(s.Shield)
	switch {
	case def.Beam && leaving < 0:
		p.Vel = p.Vel.Sub(outward.Mul(2 * leaving))
		w.drain(s, damage, s.EnergyUse)
		return
	case def.Flight == defs.Propelled && p.Stage != coasting:
		heading, pitch := anglesOf(outward)
		rate := max(int32(times(turnPerForce, s.Force)), 2*def.TurnRate)
		p.Heading, p.Pitch = p.Heading.Toward(heading, rate), p.Pitch.Toward(pitch, rate)
	case !def.Beam && def.Flight != defs.Propelled && leaving < s.MaxSpeed:
		p.Vel = p.Vel.Add(outward.Mul(s.Force))
	default:
		return
	}
	w.drain(s, damage/TicksPerSecond, s.EnergyUse/TicksPerSecond)
}

func (w *World) drain(s *raisedShield, power, energy fixed.Wide) {
	w.sides[s.side].Energy.Stock -= energy
	s.gun.Next = w.global.Tick + uint32(s.RechargeDelay)
	if s.Power > 0 {
		s.gun.ShieldPower = min(s.gun.ShieldPower-power, s.Power)
	}
}

// rechargeSimply is recharge without the rule.
func (w *World) rechargeSimply(u actor, s raisedShield) {
	stock := &w.sides[u.Side].Energy.Stock
	if s.weapon.Reload > 0 && w.due(u.ID, TicksPerSecond) && *stock >= s.RechargeEnergy {
		*stock -= s.RechargeEnergy
		s.weapon.Reload = max(s.weapon.Reload-int32(s.Recharge.Floor()), 0)
	}
}

// swallowed reports, without the rule, whether a shot that has come from a point has entered a shield that stops it.
func (w *World) swallowed(p *projectile, def *defs.Weapon, from fixed.Vec3) bool {
	for _, s := range w.shields {
		stops := s.Stops&def.StoppedBy != 0 && w.hostile(s.side, p.Side)
		if !stops || !s.holds(p.Pos) || s.holds(from) || s.Power > 0 && s.Power-wide(s.weapon.Reload) < def.Damage {
			continue
		}
		if s.Power > 0 {
			s.weapon.Reload += int32(def.Damage.Floor())
		}
		return true
	}
	return false
}
