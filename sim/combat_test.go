package sim

import (
	"testing"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

func TestEveryArmedTypeKillsItsPrey(t *testing.T) {
	const land, sea = 700, 1500
	for _, c := range []struct {
		hunter, prey string
		x            int32
	}{
		{"jackal", "solar", land}, {"pike", "mason", land}, {"bison", "depot", land}, {"porcupine", "jackal", land},
		{"newt", "jackal", land}, {"skater", "pike", land}, {"marshal", "jackal", land}, {"sentry", "jackal", land},
		{"kestrel", "mast", land}, {"buzzard", "depot", land}, {"hornet", "jackal", land}, {"beetle", "pike", land},
		{"cutter", "cutter", sea}, {"cutter", "moray", sea}, {"moray", "cutter", sea}, {"moray", "moray", sea},
	} {
		t.Run(c.hunter+" "+c.prey, func(t *testing.T) {
			a := newArena(t, plan{terrain: coast})
			id, prey := a.dummy(c.hunter, 0, c.x, 900), a.dummy(c.prey, 1, c.x+100, 1200)
			a.step(on(order.Attack, id, prey))
			a.await("the kill", 3000, a.gone(prey))
		})
	}
}

func TestALoneBombHits(t *testing.T) {
	a := newArena(t, plan{game: func(g *defs.Game) {
		bomb := g.Weapon("bomb")
		bomb.CommandFire = true
		bomb.Reload = 600
		bomb.AreaOfEffect = 32 * fixed.One
	}})
	id, target := a.put("buzzard", 0, 200, 1000), a.dummy("depot", 1, 1200, 1100)
	a.put("mast", 0, 1200, 1400)
	a.step(to(order.Patrol, id, 1900, 1000))
	a.await("a hit", 1200, a.hurt(target))
	want(t, "bombs", a.count(Fired), 1)
}

func TestAircraftAreShotDown(t *testing.T) {
	for _, hunter := range []string{"kestrel", "porcupine"} {
		a := newArena(t, plan{})
		a.put(hunter, 0, 1000, 1000)
		prey := a.dummy("stork", 1, 700, 850)
		a.step(to(order.Patrol, prey, 1300, 850))
		a.await(hunter+" to make the kill", 1500, a.gone(prey))
	}
}

func TestAWeaponOfTheWrongSortGivesUp(t *testing.T) {
	a := newArena(t, plan{terrain: coast})
	a.step(on(order.Attack, a.put("skater", 0, 1500, 500), a.dummy("moray", 1, 1500, 600)))
	want(t, "event", a.last(Abandoned).String(), "unit[1] gave up an order: no weapon can hit the target")
}

func TestAParalyserStopsAUnitForAWhile(t *testing.T) {
	a := newArena(t, plan{})
	id, victim := a.dummy("nettle", 0, 512, 512), a.dummy("jackal", 1, 512, 400)
	a.step(on(order.Fire, id, victim))
	a.await("the stun", 100, func() bool { return a.get(victim).Stun > 0 })
	a.step(to(order.Move, victim, 900, 400))
	want(t, "ticks until it moves", a.await("it to move", 100, func() bool { return a.get(victim).Speed > 0 }), 74)
	want(t, "health", a.get(victim).Health, 625)
}

func TestAnInterceptorStopsAsManyMissilesAsItHasRounds(t *testing.T) {
	a := newArena(t, plan{cells: 256})
	silo := a.put("silo", 0, 300, 300)
	aegis := a.put("aegis", 1, 3000, 3000)
	target := a.put("depot", 1, 3300, 3000)
	a.gun(silo, 0).Rounds, a.gun(aegis, 0).Rounds = 2, 1
	a.step(on(order.Fire, silo, target))
	a.run(900)
	want(t, "shots", a.count(Fired), 2)
	want(t, "the target is hurt", a.hurt(target)(), false)
	a.step(on(order.Fire, silo, target))
	a.await("the second missile", 900, a.gone(target))
}

func TestAShotNeedsItsCost(t *testing.T) {
	a := newArena(t, plan{setup: Setup{Sides: []Side{{Energy: 25}, {Team: 1}}}})
	a.put("sentry", 0, 512, 512)
	a.dummy("depot", 1, 512, 300)
	a.run(300)
	want(t, "shots at 10 energy each", a.count(Fired), 2)
}

func TestDamageFollowsTheArmourGroup(t *testing.T) {
	a := newArena(t, plan{})
	def := a.game.Weapon("towerlaser")
	want(t, "to a tank", def.DamageFor(a.game.Unit("jackal")), 70*fixed.One)
	want(t, "to an aircraft", def.DamageFor(a.game.Unit("stork")), 35*fixed.One)
}

func TestAManoeuvringUnitComesBackFromAChase(t *testing.T) {
	a := newArena(t, plan{})
	id, bait := a.put("pike", 0, 200, 512), a.dummy("mason", 1, 340, 512)
	a.get(bait).Health = 30_000
	a.step(to(order.Move, bait, 1900, 512))
	a.await("the chase", 900, func() bool { return a.get(id).Pos.X > 700*fixed.One })
	a.await("its return", 1500, a.idle(id))
	a.wantNear(id, 200, 512, 24)
}

func TestTheMuzzleFollowsThePose(t *testing.T) {
	a := newArena(t, plan{})
	id := a.dummy("jackal", 0, 512, 512)
	a.step(to(order.Fire, id, 680, 512))
	a.await("the emitter", 60, func() bool { return len(a.projectiles) > 0 })
	// The flare is 14 ahead of the turret, 3 to its left and 13 up.
	if offset := a.projectiles[0].Pos.Sub(a.get(id).Pos); offset.Sub(xz(14, -3).At(13*fixed.One)).Len() > 2*fixed.One {
		t.Errorf("the muzzle is at %v from a tank that faces north and shoots east", offset)
	}
}

func TestDeathBlastsChain(t *testing.T) {
	a := newArena(t, plan{})
	for i := range int32(4) {
		a.dummy("beetle", 0, 300+60*i, 512)
	}
	a.detonate(a.get(1))
	want(t, "ticks", a.await("all to die", 10, func() bool { return len(a.units) == 0 }), 4)
}

func TestFireSpreadsThroughTrees(t *testing.T) {
	a := newArena(t, plan{game: func(g *defs.Game) { g.Feature("tree").SpreadChance = 100 }})
	for i := range int32(8) {
		a.plant("tree", 512+32*i, 400)
	}
	a.step(to(order.Fire, a.put("skater", 0, 520, 512), 520, 408))
	a.run(900)
	for f := range a.Features() {
		want(t, "feature", f.Type.Name, "stump")
	}
	want(t, "stumps", len(a.features), 8)
}

func TestAWreckSinks(t *testing.T) {
	a := newArena(t, plan{terrain: coast})
	u := a.get(a.put("cutter", 0, 1500, 512))
	u.Health = 0
	u.Sampled = 1
	a.doom(u, destroyed)
	a.step()
	want(t, "height after a tick", a.features[0].Y, 25*fixed.One-sinkRate)
	a.run(200)
	want(t, "height in the end", a.features[0].Y, 0)
}
