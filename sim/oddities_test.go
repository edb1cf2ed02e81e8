package sim

import (
	"testing"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

// These tests give built-in units the figures of sorts that real games have and the
// built-in game lacks.

func TestFastBurstReachesItsTarget(t *testing.T) {
	for z := int32(600); z < 700; z += 16 {
		a := newArena(t, plan{game: func(g *defs.Game) {
			beam := g.Unit("sentry").Mounts[0].Weapon
			beam.Burst, beam.Velocity = 2, 100*fixed.One
		}})
		tower, victim := a.put("sentry", 0, 400, 400), a.dummy("pike", 1, 400, z)
		a.step(on(order.Attack, tower, victim))
		a.await("a hit", 100, a.hurt(victim))
	}
}

func TestBurstOfBombsFallsInALine(t *testing.T) {
	a := newArena(t, plan{game: func(g *defs.Game) {
		bomb := g.Unit("buzzard").Mounts[0].Weapon
		bomb.Burst = 10
		bomb.BurstRate = 3
		bomb.Reload = 900
	}})
	near, far := a.dummy("depot", 1, 1000, 1000), a.dummy("depot", 1, 1000, 920)
	a.step(on(order.Attack, a.put("buzzard", 0, 1000, 1900), near))
	a.await("a hit on the target", 400, a.hurt(near))
	a.await("a hit beyond it", 60, a.hurt(far))
}

func TestHeavyBomberComesRoundAgain(t *testing.T) {
	a := newArena(t, plan{cells: 256, game: func(g *defs.Game) {
		heavy := g.Unit("buzzard")
		heavy.MaxVelocity = 9 * fixed.One
		heavy.TurnRate = 256
		heavy.CruiseAlt = 300 * fixed.One
		g.Unit("foundry").Health = 100_000
	}})
	victim := a.dummy("foundry", 1, 2000, 2000)
	a.step(on(order.Attack, a.put("buzzard", 0, 2000, 2200), victim))
	a.await("eight hits", 3000, func() bool { return a.count(Hit) >= 8 })
}

func TestStarburstMissileHitsANearTarget(t *testing.T) {
	a := newArena(t, plan{cells: 256, game: func(g *defs.Game) {
		g.Ruleset.MissilesTurnOver = true
		m := g.Unit("silo").Mounts[0].Weapon
		m.Stockpile = false
		m.AreaOfEffect = 96 * fixed.One
		m.Timer = 60
		m.FlightTime = 300
		m.StartVelocity = fixed.One
		m.Velocity = 27 * fixed.One
		m.Acceleration = 11650
		m.TurnRate = 666
	}})
	victim := a.dummy("depot", 1, 2000, 2400)
	a.step(on(order.Fire, a.put("silo", 0, 2000, 2000), victim))
	a.await("a hit", 400, a.hurt(victim))
}

func TestSeaplanesLeaveTheirYard(t *testing.T) {
	a := newArena(t, plan{terrain: coast, game: func(g *defs.Game) {
		g.Unit("slipway").Menu = g.Unit("aerie").Menu
	}})
	two := build(a.put("slipway", 0, 1800, 1000), "stork", 0, 0)
	two.Count = 2
	a.step(two)
	a.await("both aircraft", 900, func() bool { return a.count(Finished) == 2 })
}
