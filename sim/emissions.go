package sim

import (
	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

// In Spring, emit-sfx can fire or detonate one of the unit's weapons at a piece. That may start
// other scripts, so it waits for the end of the phase.

// The bits of the number of an emit-sfx. What is left without one of the middle two is a weapon slot.
const (
	sfxOfUnit   = 1024 // only to be seen, as is the last
	sfxFire     = 2048
	sfxDetonate = 4096
	sfxOfGame   = 16384
)

// How many shots a unit's scripts may emit in one pass, and all units' in one phase.
const (
	maxEmissions      = 64
	maxPhaseEmissions = 100_000
)

// emission is a shot that a script has asked for.
type emission struct {
	projectile
	detonates bool
}

// Emit takes an emit-sfx.
func (h *scriptHost) Emit(number, piece int32) {
	if number&(sfxOfUnit|sfxOfGame) != 0 || number&(sfxFire|sfxDetonate) == 0 {
		h.show(Effect{Kind: Sfx, Value: number}, piece)
	} else if h.w.rules.EffectsFire {
		h.emitShot(number, piece)
	}
}

func (h *scriptHost) emitShot(number, piece int32) {
	u, w, slot := h.u, h.w, number-sfxFire
	detonates := number&sfxFire == 0
	if detonates {
		slot = number - sfxDetonate
	}
	m := u.mount(slot)
	h.emissions++
	switch {
	case m == nil:
		h.complain(emitsNoWeapon, 0)
	case len(w.emissions) >= maxPhaseEmissions:
		h.complain(emitsTooManyInPhase, 0)
	case h.emissions == maxEmissions+1:
		h.complain(emitsTooManyInPass, 0)
	case h.emissions > maxEmissions, !detonates && m.Weapon.Launcher == defs.NoLauncher:
	default:
		w.emissions = append(w.emissions, emission{w.shotFrom(u, m.Weapon, piece), detonates})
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

// settleEmissions acts on the emissions of a phase. Any that a script emits in answer to those are dropped.
func (w *World) settleEmissions() {
	for i := range len(w.emissions) {
		e := w.emissions[i]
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
	w.emissions = w.emissions[:0]
}
