package sim

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

// effectsOf returns those of a kind in a side's view of the last tick.
func (w *World) effectsOf(side int, kind EffectKind) []Effect {
	return slices.DeleteFunc(w.viewOf(side).Effects, func(e Effect) bool { return e.Kind != kind })
}

// awaitEffect runs until a tick has an effect of a kind, and returns the first.
func (a *arena) awaitEffect(kind EffectKind) Effect {
	a.t.Helper()
	a.KeepEffects(true)
	a.await("an effect "+kind.String(), 600, func() bool { return len(a.effectsOf(Everything, kind)) > 0 })
	return a.effectsOf(Everything, kind)[0]
}

// shotLedger follows shots by their effects alone.
type shotLedger struct {
	flying map[uint32]bool
	counts [EffectKinds]int
}

func (l *shotLedger) check(t failer, w *World, v *View) {
	t.Helper()
	w.View(v, Everything)
	var begun, fired []uint32
	for _, e := range v.Effects {
		l.counts[e.Kind]++
		want(t, "its unit is known", e.Unit == 0 || v.Unit(e.Unit) != nil || unitAmong(v.dead, e.Unit) != nil, true)
		switch e.Kind {
		case Muzzle:
			l.flying[e.Shot], begun = true, append(begun, e.Shot)
		case Beam, Impact, Fade:
			want(t, "it was flying at its "+e.Kind.String(), l.flying[e.Shot], true)
			if e.Kind != Beam {
				delete(l.flying, e.Shot)
			}
		}
	}
	for _, e := range w.Events() {
		if e.Kind == Fired {
			fired = append(fired, e.Projectile)
		}
	}
	want(t, "each shot has its muzzle", slices.Equal(begun, fired), true)
	for shot := range l.flying {
		want(t, "a shot without an end is in the state", w.findProjectile(shot) != nil, true)
	}
}

func TestEveryShotBeginsAndEndsWithAnEffect(t *testing.T) {
	const ticks = 150
	var ledger shotLedger
	rapid.Check(t, func(t *rapid.T) {
		a := zooOf(t, randomPlan(t))
		a.KeepEffects(true)
		ledger.flying = map[uint32]bool{}
		var v View
		for stream := randomStream(rapid.Uint64().Draw(t, "orders"), ticks); len(stream) > 0; {
			stream = a.stepWith(stream)
			ledger.check(t, a.World, &v)
		}
	})
	for _, kind := range []EffectKind{Muzzle, Beam, Impact, Fade, Blast, Death, Sfx, Debris} {
		want(t, "there was a "+kind.String(), ledger.counts[kind] > 0, true)
	}
}

func TestAShotThatIsShotDownFades(t *testing.T) {
	a := newArena(t, plan{cells: 256})
	silo, aegis := a.put("silo", 0, 300, 300), a.put("aegis", 1, 3000, 3000)
	a.gun(silo, 0).Rounds, a.gun(aegis, 0).Rounds = 1, 1
	a.step(order.Order{Kind: order.Fire, UnitID: silo, Target: xz(3000, 2900)})
	missile := a.awaitEffect(Muzzle)
	want(t, "what fades", a.awaitEffect(Fade).Shot, missile.Shot)
	want(t, "the interceptor goes off", len(a.effectsOf(Everything, Impact)), 1)
}

func TestTheEffectsOfAKill(t *testing.T) {
	a := newArena(t, plan{game: func(g *defs.Game) { g.Weapon("repeater").HitSound = "ping" }})
	tank, victim := a.put("jackal", 0, 500, 500), a.dummy("bison", 1, 500, 380)
	a.get(victim).Health = 40

	smoke := a.awaitEffect(Sfx)
	want(t, "smoke", smoke.Unit == victim && smoke.Value >= 257 && smoke.At == a.get(victim).Pos, true)
	muzzle := a.awaitEffect(Muzzle)
	flares := a.viewOf(0).Unit(tank).Pieces
	want(t, "the muzzle is at a flare", min(muzzle.At.Sub(flares[4].Pos).Len(), muzzle.At.Sub(flares[6].Pos).Len()) <
		3*fixed.One && muzzle.To.Z < muzzle.At.Z, true)
	impact := a.awaitEffect(Impact)
	want(t, "the impact is on the victim", impact.Unit == victim && a.get(victim).holds(impact.At), true)
	want(t, "its sound", a.effectsOf(0, Sound)[0].Sound, "ping")

	death := a.awaitEffect(Death)
	want(t, "as it was", death.Was.ID == victim && death.Was.Pos == death.At && !death.Was.Pieces[0].Hidden, true)
	want(t, "its side has no sight left", a.viewOf(1).Sight.Has(death.At.Flat()), false)
	for _, kind := range []EffectKind{Impact, Death, Debris, Blast} {
		want(t, "but it sees the "+kind.String(), a.effectsOf(1, kind)[0].Unit, victim)
	}
	kept := a.viewOf(0)
	a.doom(a.get(tank), destroyed)
	a.step()
	was := kept.Effects[slices.IndexFunc(kept.Effects, func(e Effect) bool { return e.Kind == Death })].Was
	want(t, "a view outlives its tick", was.Pieces[0].Pos, death.At)
	want(t, "error", a.Restore(a.State()), nil)
	want(t, "effects after a restore", len(a.viewOf(Everything).Effects), 0)
}

func TestABeamFromTheFogDoesNotShowItsShooter(t *testing.T) {
	a := firingRange{gun: `weapontype = "BeamLaser", range = 900, beamtime = 0.04`}.arena(t)
	gunner, target := a.fireAt("wall", 900)
	beam := a.awaitEffect(Beam)
	want(t, "the whole beam", beam.Unit == gunner && beam.To == a.effectsOf(Everything, Impact)[0].At, true)
	v, clipped := a.viewOf(1), a.effectsOf(1, Beam)[0]
	want(t, "the target's side sees the gunner", v.Unit(gunner) != nil || v.Unit(target) == nil, false)
	want(t, "muzzles", len(a.effectsOf(1, Muzzle)), 0)
	want(t, "the part in sight", clipped.Unit == 0 && v.Sight.Has(clipped.At.Flat()) && clipped.To == beam.To, true)
}
