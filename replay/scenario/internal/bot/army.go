package bot

import (
	"slices"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/replay/scenario/internal/site"
	"github.com/kbot-replay/kbot-replay/sim"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

const (
	rallyDistance = 360
	closeRange    = 420 * fixed.One // within which soldiers are told what to shoot
	reviewEvery   = 5               // seconds between fresh orders to an army

	soldierBudget = 60 // seconds of income that a soldier may cost
	metalShortage = 20 // metal is short below 1/metalShortage of the storage
	shortageOdds  = 8  // while metal is short, an idle factory builds on one turn in this many

	leastBuilders = 3
	mostBuilders  = 7
	builderEvery  = 3 * minute // the bot wants one more builder after each such time

	firstWave   = 6 // soldiers; it grows by two a minute
	largestWave = 30
	endgame     = 20 * minute // from which soldiers make straight for a commander, whatever is in the way
	longestWait = 6 * minute  // after which a smaller wave sets out
)

// recruits returns the soldiers on a menu that are worth building.
func (t *turn) recruits(plant *defs.Unit) []*defs.Unit {
	return t.options(plant.Menu, soldier, soldierBudget, t.isOfUse)
}

// isOfUse reports whether a type is a soldier that can get to the enemy, or be flown there, and harm it.
func (t *turn) isOfUse(u *defs.Unit) bool {
	harms := func(m defs.Mount) bool {
		return m.Shoots() && !m.Weapon.Paralyzer &&
			m.Accepts(t.prey, t.prey.CanFly) && m.Weapon.DamageFor(t.prey) > 0
	}
	flown := func(f sim.UnitInfo) bool { return f.Type.CanFly && site.Fits(f.Type, u) }
	return t.land.roleOf(u) == soldier && (t.prey == nil || u.Kamikaze || slices.ContainsFunc(u.Mounts, harms)) &&
		(t.land.nears(u, t.goal) || slices.ContainsFunc(t.ferries, flown))
}

// isWanted reports whether a factory makes soldiers of use or, while the side has no such factory, leads to one.
func (t *turn) isWanted(plant *defs.Unit) bool {
	return len(t.recruits(plant)) > 0 || t.have[factory] == 0 && leadsTo([]*defs.Unit{plant}, t.isOfUse)
}

// canRecruit reports whether any of the side's factories, finished or not, makes soldiers of use.
func (t *turn) canRecruit() bool {
	return t.coming[factory] > 0 ||
		slices.ContainsFunc(t.factories, func(f sim.UnitInfo) bool { return len(t.recruits(f.Type)) > 0 })
}

func (t *turn) runFactories() {
	for _, f := range t.factories {
		if !t.rallied[f.ID] {
			t.rallied[f.ID] = true
			t.give(order.Order{Kind: order.Move, UnitIDs: []uint32{f.ID}, Target: t.land.toward(rallyDistance)})
		}
		// While metal is short, the first extractors and generators come first.
		short := t.stock.Metal.Stock < t.stock.Metal.Storage/metalShortage && t.have[soldier] > 2*t.have[extractor]
		if f.Production > 0 || short && t.roll(shortageOdds) != 0 {
			continue
		}
		r, options := soldier, t.recruits(f.Type)
		wanted := min(leastBuilders+int(t.w.Tick()/builderEvery), mostBuilders)
		if ferries := t.ferriesFor(f.Type); len(ferries) > 0 {
			r, options = ferry, ferries
		}
		if t.have[builder] < min(wanted, leastBuilders+t.have[soldier]/2) {
			if builders := t.options(f.Type.Menu, builder, 0, func(u *defs.Unit) bool {
				return !u.Commander && u.Mobile
			}); len(builders) > 0 {
				r, options = builder, builders
			}
		}
		if len(options) > 0 {
			t.have[r]++
			t.give(order.Order{Kind: order.Build, UnitID: f.ID, Name: options[t.roll(len(options))].Name})
		}
	}
}

// quarry returns the enemy to march on: a commander, or else the nearest unit on the ground.
func (t *turn) quarry(from fixed.Vec2) (sim.UnitInfo, bool) {
	if u, ok := nearest(t.enemies, from, anywhere, func(e sim.UnitInfo) bool { return e.Type.Commander }); ok {
		return u, true
	}
	return nearest(t.enemies, from, anywhere, func(e sim.UnitInfo) bool { return !e.Type.CanFly })
}

func (t *turn) runArmy() {
	if t.w.Tick()/second%reviewEvery != 0 {
		return
	}
	var raiders, guards []sim.UnitInfo
	members := map[uint32]bool{}
	for _, s := range t.soldiers {
		if t.raiders[s.ID] {
			raiders = append(raiders, s)
		} else if !t.awaitsFerry(s) {
			guards = append(guards, s)
		}
	}
	intruder, threatened := nearest(t.enemies, t.land.home, homeRange, func(e sim.UnitInfo) bool {
		return !e.Type.CanFly && t.w.Sees(t.side, e.ID)
	})
	wave := min(firstWave+2*int(t.w.Tick()/minute), largestWave)
	if t.have[factory] == 0 {
		wave = min(wave, firstWave)
	}
	if threatened {
		t.send(guards, intruder)
	} else if len(guards) >= wave || t.w.Tick()-t.raidedAt > longestWait {
		t.raidedAt = t.w.Tick()
		raiders = append(raiders, guards...)
	}
	for _, s := range raiders {
		members[s.ID] = true
	}
	t.raiders = members
	if len(raiders) > 0 {
		if enemy, ok := t.quarry(raiders[0].Pos.Flat()); ok {
			t.send(raiders, enemy)
		}
	}
}

// send has soldiers fight their way to an enemy, and set on it once they are close.
func (t *turn) send(soldiers []sim.UnitInfo, enemy sim.UnitInfo) {
	at := enemy.Pos.Flat()
	march := order.Order{Kind: order.Patrol, Target: at}
	shoot := order.Order{Kind: order.Attack, TargetUnit: enemy.ID}
	ram := order.Order{Kind: order.Kamikaze, TargetUnit: enemy.ID}
	seen := t.w.Sees(t.side, enemy.ID)
	headlong := enemy.Type.Commander && t.w.Tick() >= endgame
	for _, s := range soldiers {
		o := &march
		if headlong || seen && s.Pos.Flat().Sub(at).Within(max(closeRange, site.LandRange(s.Type))) {
			o = &shoot
			if s.Type.Kamikaze {
				o = &ram
			}
		}
		o.UnitIDs = append(o.UnitIDs, s.ID)
	}
	for _, o := range []order.Order{march, shoot, ram} {
		if len(o.UnitIDs) > 0 {
			t.give(o)
		}
	}
}

// commandFire has a builder use a weapon that fires only on command, if an
// enemy is in its range and the stock covers the shot.
func (t *turn) commandFire(b sim.UnitInfo) bool {
	slot := slices.IndexFunc(b.Type.Mounts, func(m defs.Mount) bool {
		w := m.Weapon
		return w != nil && w.CommandFire && !w.Stockpile && w.Launcher != defs.NoLauncher &&
			w.EnergyPerShot <= t.stock.Energy.Stock && w.MetalPerShot <= t.stock.Metal.Stock
	})
	if slot < 0 || t.w.Tick()/second%3 != 0 {
		return false
	}
	enemy, found := nearest(t.enemies, b.Pos.Flat(), b.Type.Mounts[slot].Weapon.Range, func(e sim.UnitInfo) bool {
		return !e.Type.CanFly && t.w.Sees(t.side, e.ID)
	})
	if found {
		t.give(order.Order{Kind: order.Fire, UnitID: b.ID, Slot: uint8(slot), TargetUnit: enemy.ID})
	}
	return found
}
