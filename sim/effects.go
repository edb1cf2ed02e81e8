package sim

import (
	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

// In Spring, emit-sfx can fire or detonate one of the unit's weapons at a piece. That may start
// other scripts, so it waits for the end of the phase.

// The bits of an effect's number. What is left without one of the middle two is a weapon slot.
const (
	effectOfUnit   = 1024 // only to be seen, as is the last
	effectFire     = 2048
	effectDetonate = 4096
	effectOfGame   = 16384
)

// How many effects a unit's scripts may emit in one pass, and all units' in one phase.
const (
	maxEffects      = 64
	maxPhaseEffects = 100_000
)

// effect is a shot that a script has asked for.
type effect struct {
	projectile
	detonates bool
}

// Emit takes an emit-sfx.
func (h *scriptHost) Emit(number, piece int32) {
	if number&(effectOfUnit|effectOfGame) != 0 || number&(effectFire|effectDetonate) == 0 {
		return
	}
	u, w, slot := h.u, h.w, number-effectFire
	detonates := number&effectFire == 0
	if detonates {
		slot = number - effectDetonate
	}
	m := u.mount(slot)
	h.effects++
	switch {
	case m == nil:
		h.complain(emitsNoWeapon, 0)
	case len(w.effects) >= maxPhaseEffects:
		h.complain(emitsTooManyInPhase, 0)
	case h.effects == maxEffects+1:
		h.complain(emitsTooManyInPass, 0)
	case h.effects > maxEffects, !detonates && m.Weapon.Launcher == defs.NoLauncher:
	default:
		w.effects = append(w.effects, effect{w.shotFrom(u, m.Weapon, piece), detonates})
	}
}

// shotFrom returns a shot that leaves a piece along its Z axis.
func (w *World) shotFrom(u actor, def *defs.Weapon, piece int32) projectile {
	from, way := w.pointOn(u, piece), fixed.Along(u.Heading, fixed.One).At(0)
	if bone := u.kind.bone(piece); bone >= 0 {
		way = w.posed(u, bone, fixed.Vec3{Z: cellSize}).Sub(from)
	}
	p := projectile{
		Weapon: uint16(def.Index), Side: u.Side, Shooter: u.ID, Pos: from, Speed: launchSpeed(def),
	}
	p.Heading, p.Pitch = anglesOf(way)
	p.Aim = from.Add(velocity(p.Heading, p.Pitch, min(def.Range, approachRange)))
	if def.Launcher == defs.Bay {
		u.drop(&p)
	}
	return p
}

// settleEffects acts on the effects of a phase. Any that a script emits in answer to those are dropped.
func (w *World) settleEffects() {
	for i := range len(w.effects) {
		e := w.effects[i]
		switch def := w.game.Weapons[e.Weapon]; {
		case e.detonates:
			w.burst(&e.projectile, def, actor{})
		case !w.roomForProjectile():
		case def.Flight == defs.Instant: // a script keeps a beam on by emitting it on each tick
			w.launch(e.projectile, def, w.global.Tick, 1)
		default:
			w.launch(e.projectile, def, w.global.Tick, w.lifetime(def, &e.projectile))
		}
	}
	w.effects = w.effects[:0]
}
