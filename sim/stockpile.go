package sim

import (
	"slices"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

const maxRounds = 200

func (w *World) orderRounds(u actor, n uint32) string {
	reason := "it has no stockpile weapon"
	for slot, m := range u.kind.mounts {
		if m.Weapon != nil && m.Weapon.Stockpile {
			g := &w.weapons.Of(u.i)[slot]
			g.Wanted, reason = uint8(min(uint32(g.Wanted)+n, maxRounds)), ""
			w.agenda.weapons.mark(u.i)
		}
	}
	return reason
}

// stockRound works on a weapon's next round, which takes its reload time and is
// paid for as it goes.
func (w *World) stockRound(u actor, def *defs.Weapon, g *weapon) {
	const step = 5
	if g.Wanted == 0 || g.Rounds >= maxRounds || !w.due(u.ID, step) || w.inDebt(u) {
		return
	}
	total := max(def.Reload, 1)
	work := min(step, max(total-g.Reload, 0))
	w.bill(u, amounts{share(def.MetalPerShot, work, total), share(def.EnergyPerShot, work, total)})
	u.progress() // an attack may be waiting for this round
	g.Reload += work
	if g.Reload >= total {
		g.Reload = 0
		g.Rounds++
		g.Wanted--
	}
}

// chooseInterception points an interceptor at the oldest enemy shot that is aimed
// into its coverage, is in range, and has no interceptor after it yet.
func (w *World) chooseInterception(u actor, def *defs.Weapon, g *weapon) {
	if !w.loaded(u, def, g) {
		return
	}
	for i := range w.projectiles {
		p := &w.projectiles[i]
		offset := p.Aim.Sub(u.Pos)
		if !stops(def, w.game.Weapons[p.Weapon]) || p.Stage == emitting || !w.hostile(u.Side, p.Side) ||
			max(offset.X.Abs(), offset.Z.Abs()) > def.Coverage || !u.near(p.Pos.Flat(), def.Range) {
			continue
		}
		chased := slices.ContainsFunc(w.projectiles[i:], func(q projectile) bool {
			return q.Target == p.ID && w.game.Weapons[q.Weapon].Interceptor
		})
		if !chased {
			w.point(u, g, onProjectile, p.ID, fixed.Vec2{})
			return
		}
	}
}

// stops reports whether an interceptor is meant for a weapon's shots.
func stops(interceptor, def *defs.Weapon) bool {
	return def.Targetable && (interceptor.InterceptKinds == 0 || interceptor.InterceptKinds&def.TargetKinds != 0)
}
