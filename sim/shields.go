package sim

import (
	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

// A Spring shield is a sphere that swallows enemy shots, for as long as it has the power. What it has
// spent of that is its weapon's Reload, so it starts full.

// raisedShield is a shield that is up in this tick.
type raisedShield struct {
	*defs.Shield
	gun    *weapon
	centre fixed.Vec3
	side   uint8
}

// raiseShields lists the shields that are up, and recharges them.
func (w *World) raiseShields() {
	w.shields = w.shields[:0]
	for i := 0; w.hasShields && i < len(w.units); i++ {
		u := w.actor(i)
		if !u.kind.shielded || !u.free() || u.kind.OnOffable && !u.Active {
			continue
		}
		for slot, m := range u.kind.mounts {
			if m.Weapon != nil && m.Weapon.Shield.Radius > 0 {
				s := raisedShield{&m.Weapon.Shield, &w.weapons.Of(i)[slot], u.middle(), u.Side}
				w.recharge(u, s)
				w.shields = append(w.shields, s)
			}
		}
	}
}

func (w *World) recharge(u actor, s raisedShield) {
	stock := &w.sides[u.Side].Energy.Stock
	if s.gun.Reload > 0 && w.due(u.ID, TicksPerSecond) && *stock >= s.RechargeEnergy {
		*stock -= s.RechargeEnergy
		s.gun.Reload = max(s.gun.Reload-s.Recharge, 0)
	}
}

// swallowed reports whether a shot that has come from a point has entered a shield that stops it.
func (w *World) swallowed(p *projectile, def *defs.Weapon, from fixed.Vec3) bool {
	for _, s := range w.shields {
		stops := s.Stops&def.StoppedBy != 0 && w.hostile(s.side, p.Side)
		if !stops || !s.holds(p.Pos) || s.holds(from) || s.Power > 0 && s.Power-s.gun.Reload < def.Damage {
			continue
		}
		if s.Power > 0 {
			s.gun.Reload += def.Damage
		}
		return true
	}
	return false
}

func (s raisedShield) holds(point fixed.Vec3) bool {
	offset := point.Sub(s.centre)
	return offset.Flat().Within(s.Radius) && offset.Len() <= s.Radius
}
