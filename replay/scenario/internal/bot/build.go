package bot

import (
	"cmp"
	"slices"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/replay/scenario/internal/site"
	"github.com/kbot-replay/kbot-replay/sim"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

const (
	baseCells   = 56              // how far from home the base may spread
	homeRange   = 700 * fixed.One // how far from home a commander works, and an enemy is a threat
	dangerRange = 450 * fixed.One // how near to an enemy nothing is begun
	laneCells   = 4               // kept clear between structures
	patience    = 3 * minute      // after which a builder is taken off a job that it has not begun

	structureBudget  = 90  // seconds of income that a structure may cost
	luxuryBudget     = 150 // the same for a silo or an interceptor
	metalPerFactory  = 6   // of income a second, for each further factory
	extractorsAtOnce = 4
	mostGenerators   = 30
	mostTowers       = 3
	towerEvery       = 4 * minute // the bot wants one more tower after each such time
	towerDistance    = 240        // wu from home toward the enemy
	siteJitter       = 48 * fixed.One
	keptDeposits     = 24 // no other structure is built on this many of the nearest deposits
	fullTurn         = 1 << 16
)

// job is a structure that a builder has been sent to put up.
type job struct {
	unit  *defs.Unit
	at    fixed.Vec2
	since uint32
}

// plotOf returns the ground that a structure needs, with a factory's way out.
func plotOf(t *defs.Unit, at fixed.Vec2) site.Rect {
	r := site.Footprint(t, at)
	if t.Factory {
		r.Z1 += laneCells
	}
	return r
}

func (t *turn) begun(j job) bool {
	_, found := nearest(t.frames, j.at, site.Cell*fixed.One, func(sim.UnitInfo) bool { return true })
	return found
}

// plan counts a job as if it had been begun.
func (t *turn) plan(j job) {
	r := t.land.roleOf(j.unit)
	t.have[r]++
	t.coming[r]++
	t.plots = append(t.plots, plotOf(j.unit, j.at))
}

func (t *turn) runBuilders() {
	for _, b := range t.builders {
		j, hasJob := t.jobs[b.ID]
		stuck := hasJob && t.w.Tick()-j.since > patience && !t.begun(j)
		if t.commandFire(b) || b.Orders > 0 && !stuck {
			continue
		}
		delete(t.jobs, b.ID)
		builds := func(r role) bool { return t.build(b, r) }
		if !t.finishFrame(b) && !slices.ContainsFunc(t.wants(b.Type), builds) && !t.salvage(b) {
			t.assist(b)
		}
	}
}

// wants returns the roles that the side lacks, the most pressing first, for a type of builder.
func (t *turn) wants(b *defs.Unit) (list []role) {
	metal, energy := t.stock.Metal, t.stock.Energy
	want := func(r role, needed bool, atOnce int) {
		if needed && t.coming[r] < atOnce {
			list = append(list, r)
		}
	}
	spareEnergy := energy.Stock > energy.Storage*9/10 && energy.Income > energy.Demand
	spareMetal := metal.Stock > metal.Storage/2
	want(generator, t.have[generator] == 0 && t.livesOnStock(b), 1)
	want(generator, energy.Stock < energy.Storage/3 && energy.Income < energy.Demand*5/4, 2)
	want(extractor, t.have[extractor] < 2, 2)
	want(generator, t.have[generator] < 2, 2)
	want(maker, metal.Income <= 0 && t.have[extractor]+t.have[maker] == 0, 1)
	want(factory, !t.canRecruit(), 1)
	want(builder, t.have[factory] == 0 && t.have[builder] < leastBuilders, 1)
	want(soldier, t.have[factory] == 0, leastBuilders) // in some games builders make them
	want(generator, !spareEnergy && energy.Income < metal.Income*energyPerMetal, 2)
	want(factory, spareMetal && t.have[factory] < 1+int(metal.Income.Floor()/metalPerFactory), 1)
	want(silo, t.have[silo] == 0 && t.have[soldier] >= firstWave, 1)
	want(interceptor, t.have[interceptor] == 0 && slices.ContainsFunc(t.enemies, func(e sim.UnitInfo) bool {
		return t.land.roleOf(e.Type) == silo
	}), 1)
	want(extractor, true, extractorsAtOnce)
	want(tower, t.have[tower] < min(int(t.w.Tick()/towerEvery), mostTowers), 1)
	want(radar, t.have[radar] == 0 && t.have[tower] > 0, 1)
	want(maker, spareEnergy && !spareMetal, 1)
	want(generator, !spareMetal && t.have[generator] < mostGenerators, 1)
	return list
}

// livesOnStock reports whether energy comes in too slowly to pay for a generator once the stock is spent.
func (t *turn) livesOnStock(b *defs.Unit) bool {
	const seconds = 30
	income := max(t.stock.Energy.Income, b.EnergyMake) // the side's income is 0 in the first second
	generators := t.options(b.Menu, generator, 0, func(*defs.Unit) bool { return true })
	return len(generators) > 0 && income*seconds <= generators[0].EnergyCost
}

// isWorthBuilding leaves out the types of a role that would be of no use now.
func (t *turn) isWorthBuilding(u *defs.Unit, r role) bool {
	switch r {
	case factory:
		return t.isWanted(u)
	case soldier:
		return t.isOfUse(u)
	case builder:
		return !u.Commander && leadsTo([]*defs.Unit{u}, t.isOfUse)
	case silo, interceptor:
		return t.affords(u, luxuryBudget)
	}
	return true
}

// build sends b to put up a structure of a role, if it can and there is a site.
func (t *turn) build(b sim.UnitInfo, r role) bool {
	options := t.options(b.Type.Menu, r, structureBudget, func(u *defs.Unit) bool {
		return t.isWorthBuilding(u, r)
	})
	switch {
	case r == generator:
		slices.SortStableFunc(options, func(a, b *defs.Unit) int {
			return cmp.Compare(int64(t.land.power(b))/price(b), int64(t.land.power(a))/price(a))
		})
	case r == factory && len(options) > 0:
		// Each new factory is of the next kind, starting from the cheapest.
		first := t.have[factory] % len(options)
		options = slices.Concat(options[first:], options[:first])
	}
	for _, u := range options {
		if at, ok := t.siteFor(b, u, r); ok {
			j := job{u, at, t.w.Tick()}
			t.jobs[b.ID] = j
			t.plan(j)
			t.give(order.Order{Kind: order.Build, UnitID: b.ID, Name: u.Name, Target: at})
			return true
		}
	}
	return false
}

func (t *turn) siteFor(b sim.UnitInfo, u *defs.Unit, r role) (fixed.Vec2, bool) {
	if r == extractor {
		return t.closestSite(b, u, t.land.deposits)
	}
	if site.NeedsVent(u) {
		var vents []site.Rect
		for f := range t.w.Features() {
			if f.Type.Geothermal {
				vents = append(vents, cellAt(f.Pos))
			}
		}
		return t.closestSite(b, u, vents)
	}
	centre := t.land.home
	if !b.Type.Mobile {
		centre = b.Pos.Flat()
	} else if r == tower {
		centre = t.land.toward(towerDistance)
	}
	lane := int32(laneCells)
	if !b.Type.Mobile && b.Type.BuildDistance < homeRange/2 { // it has little room
		lane = 1
	}
	// A random start keeps one bad site from being chosen for ever.
	centre = centre.Add(fixed.Along(fixed.Angle(t.roll(fullTurn)), siteJitter))
	var sites lattice
	sites.exclude(plotOf(u, centre).Grown(lane), t.plots)
	sites.exclude(plotOf(u, centre).Grown(1), t.land.deposits[:min(len(t.land.deposits), keptDeposits)])
	best, found := sites.first(site.Footprint(u, centre), func(rect site.Rect) bool {
		at := rect.Middle()
		plot := plotOf(u, at)
		return plot.Grown(2).On(t.land.Map) && t.suits(b, u, at) && (r != factory || t.wayOut(u, plot))
	})
	return best.Middle(), found
}

// wayOut reports whether a factory's first recruit, or else its first product, could stand before its door.
func (t *turn) wayOut(u *defs.Unit, plot site.Rect) bool {
	plot.Z0 = plot.Z1 - laneCells
	product := slices.Concat(t.recruits(u), u.Menu)[0]
	return t.w.CanBuild(product, plot.Middle()) && t.land.reaches(product, plot.Middle())
}

// closestSite returns the usable one of some places that is nearest to b.
func (t *turn) closestSite(b sim.UnitInfo, u *defs.Unit, places []site.Rect) (best fixed.Vec2, found bool) {
	within := anywhere
	for _, place := range places {
		rect := site.Footprint(u, place.Middle())
		at := rect.Middle()
		if gap := at.Sub(b.Pos.Flat()); gap.Within(within) &&
			t.suits(b, u, at) && !slices.ContainsFunc(t.plots, rect.Overlaps) {
			best = at
			found = true
			within = gap.Len()
		}
	}
	return best, found
}

func (t *turn) suits(b sim.UnitInfo, u *defs.Unit, at fixed.Vec2) bool {
	return t.canGo(b.Type, b.Pos.Flat(), at) && t.w.CanBuild(u, at) && t.isSafe(at)
}

// mayGo reports whether a builder can get to a place, and would be safe there.
func (t *turn) mayGo(b sim.UnitInfo, at fixed.Vec2) bool {
	return t.canGo(b.Type, b.Pos.Flat(), at) && t.isSafe(at)
}

func (t *turn) canGo(b *defs.Unit, from, to fixed.Vec2) bool {
	if !b.Mobile {
		half := b.Class.Half() // less than the simulation allows, so that every site is within reach
		return to.Sub(from).Within(b.BuildDistance + min(half.X, half.Z))
	}
	return (!b.Commander || to.Sub(t.land.home).Within(homeRange)) && t.land.reaches(b, to)
}

func (t *turn) isSafe(at fixed.Vec2) bool {
	return !slices.ContainsFunc(t.threats, func(enemy fixed.Vec2) bool { return enemy.Sub(at).Within(dangerRange) })
}

// finishFrame sends b to a frame that no builder is working on.
func (t *turn) finishFrame(b sim.UnitInfo) bool {
	frame, found := nearest(t.frames, b.Pos.Flat(), homeRange, func(f sim.UnitInfo) bool {
		return t.mayGo(b, f.Pos.Flat()) && !slices.ContainsFunc(t.builders, func(other sim.UnitInfo) bool {
			j, ok := t.jobs[other.ID]
			return ok && j.at.Sub(f.Pos.Flat()).Within(site.Cell*fixed.One)
		})
	})
	found = found && !b.Type.NoAssisting
	if found {
		t.jobs[b.ID] = job{frame.Type, frame.Pos.Flat(), t.w.Tick()}
		t.give(order.Order{Kind: order.Build, UnitID: b.ID, TargetUnit: frame.ID})
	}
	return found
}

// salvage sends b to reclaim the nearest metal, if there is room to store it.
func (t *turn) salvage(b sim.UnitInfo) bool {
	if !b.Type.CanReclaim || t.stock.Metal.Stock > t.stock.Metal.Storage/2 {
		return false
	}
	var best fixed.Vec2
	within, found := fixed.Num(homeRange), false
	for f := range t.w.Features() {
		if gap := f.Pos.Sub(b.Pos.Flat()); f.Type.Reclaimable && f.Type.Metal > 0 &&
			gap.Within(within) && t.mayGo(b, f.Pos) {
			best = f.Pos
			found = true
			within = gap.Len()
		}
	}
	if found {
		t.give(order.Order{Kind: order.Reclaim, UnitIDs: []uint32{b.ID}, Target: best})
	}
	return found
}

// assist sends b to help with the nearest frame, or else to mend a factory.
func (t *turn) assist(b sim.UnitInfo) {
	needy := func(u sim.UnitInfo) bool {
		may := u.WorkLeft > 0 && !b.Type.NoAssisting || u.WorkLeft == 0 && !b.Type.NoRepairing && !u.Type.Unrepairable
		return may && u.Health < u.Type.Health && t.mayGo(b, u.Pos.Flat())
	}
	for _, units := range [][]sim.UnitInfo{t.frames, t.factories} {
		if u, found := nearest(units, b.Pos.Flat(), homeRange, needy); found {
			t.give(order.Order{Kind: order.Build, UnitID: b.ID, TargetUnit: u.ID})
			return
		}
	}
}
