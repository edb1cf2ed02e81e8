package sim

import (
	"cmp"
	"slices"

	"github.com/kbot-replay/kbot-replay/fixed"
)

// This file has a weapon choose its target under the rule RecoilGunnery.

// rethinkPeriod is the ticks after which a weapon looks for a better target than the one that it has.
const rethinkPeriod = 5 * slowPeriod

// rival is a candidate for a weapon's fire.
type rival struct {
	position int32
	avoided  int32 // 1 for a target of last resort
	cost     fixed.Wide
}

// chooseByPriority points a weapon at the enemy that costs least to kill for its worth, of those that it has a
// free line to. A slaved weapon takes the target of its master.
func (w *World) chooseByPriority(u actor, m *mount, g *weapon) {
	if c := w.current(u); c != nil && g.Lock != unlocked && c.Target == g.Target && (!c.Auto || g.Lock == onGround) {
		return
	}
	if e, ok := w.find(g.Target); ok && g.Lock == onUnit && !w.canTrack(u.Side, e) {
		w.release(u, g)
	}
	if m.Master > 0 {
		w.followMaster(u, m, g)
		return
	}
	if w.keepsTarget(u, m, g) && !w.gunOf(u, g).Blocked && (g.Lock == onGround || !w.due(u.ID, rethinkPeriod)) {
		return
	}
	w.rivals = w.rivals[:0]
	for _, i := range w.nearInOrder(u.at(), w.searchRange(u, m.Weapon), w.enemies[u.Side]) {
		if e := w.actor(int(i)); w.mayEngage(u, e) && w.inRange(u, m, e) && u.covers(m, e.at()) {
			w.rivals = append(w.rivals, rival{i, flag(e.kind.Categories&m.Avoid != 0), w.costToKill(u, m, g, e)})
		}
	}
	slices.SortStableFunc(w.rivals, func(a, b rival) int {
		return cmp.Or(cmp.Compare(a.avoided, b.avoided), cmp.Compare(a.cost, b.cost))
	})
	for _, r := range w.rivals[:min(len(w.rivals), maxCandidates)] {
		if e := w.actor(int(r.position)); !w.obstructed(u, m, e.ID, w.pivot(u, m), w.aimPoint(m.Weapon, e)) {
			w.point(u, g, onUnit, e.ID, fixed.Vec2{})
			return
		}
	}
}

func (w *World) followMaster(u actor, m *mount, g *weapon) {
	master := &w.weapons.Of(u.i)[m.Master-1]
	if e, ok := w.find(master.Target); master.Lock == onUnit && ok && w.inRange(u, m, e) {
		w.point(u, g, onUnit, e.ID, fixed.Vec2{})
	} else {
		w.release(u, g)
	}
}

// costToKill grows with a target's distance, its health and the turn to it. It falls with the damage that the
// weapon does to it, and with its power.
func (w *World) costToKill(u actor, m *mount, g *weapon, e actor) fixed.Wide {
	const (
		nearest       = 100 * fixed.One // added to every distance, with two fifths of the range
		unseenHealth  = 10_000 * fixed.One
		unseenFactor  = 10
		stunnedFactor = 4
		precision     = 1 << 8
	)
	def := m.Weapon
	distance := times(fixed.Wide(e.at().Sub(u.at()).Len()), def.Proximity) + fixed.Wide(def.Range)*2/5 + nearest
	turn := 2*fixed.One - (u.bearing(e.at()) - u.Heading - g.Heading).Cos(fixed.One)
	cost := times(distance*precision, turn.Mul(turn))
	perSecond := portion(def.Damage, TicksPerSecond*int64(max(def.Burst, 1)), int64(def.Reload))
	if !w.sees(u.Side, e) {
		return portion(cost*unseenFactor, int64(perSecond+unseenHealth), fixed.One)
	}
	if def.Paralyzer && e.Stun > 0 {
		cost *= stunnedFactor
	}
	damage := def.DamageFor(&e.kind.Unit)
	if e.Armored {
		damage = times(damage, e.kind.DamageModifier)
	}
	cost = portion(cost, int64(perSecond+wide(e.Health)), int64(max(damage, 1)))
	cost = portion(cost, fixed.One, int64(e.kind.Body.Power))
	if m.targetWeight >= 0 {
		locals, _ := w.query(u, m.targetWeight, int32(e.ID), fixed.One)
		cost = times(cost, fixed.Num(max(locals[1], 0)))
	}
	return cost
}
