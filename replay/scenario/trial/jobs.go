package trial

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/replay/scenario/internal/site"
	"github.com/kbot-replay/kbot-replay/sim"
	"github.com/kbot-replay/kbot-replay/sim/defs"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

const (
	journey    = 400 // wu
	nearEnough = 64  // wu from a goal
	mostTries  = 3   // of other products, cargo or targets, when the first will not do
)

// travel has a type turn round, go a way, and stop there.
func (b *bench) travel(u *defs.Unit) result {
	start := sim.Placement{Type: u.Name, At: inTheOpen(u)}
	m, goal := b.start(coast(u), start), start.At.Add(fixed.Vec2{Z: journey * fixed.One})
	cause := m.play(usualTime, "it has not come to rest at its goal", func() bool {
		now := m.unit(subject)
		return now.Orders == 0 && (now.Speed == 0 || u.CanFly) && m.within(subject, goal, nearEnough)
	}, order.Order{Kind: order.Move, UnitIDs: []uint32{subject}, Target: goal})
	return result{job: fmt.Sprintf("to go %d wu", journey), cause: cause}
}

// quickest returns a builder's products, the soonest finished first. If any suit it, it returns only those.
func quickest(u *defs.Unit, suits func(*defs.Unit) bool) []*defs.Unit {
	menu := slices.DeleteFunc(slices.Clone(u.Menu), site.NeedsVent)
	slices.SortStableFunc(menu, func(a, b *defs.Unit) int { return cmp.Compare(a.BuildTime, b.BuildTime) })
	if slices.ContainsFunc(menu, suits) {
		return slices.DeleteFunc(menu, func(p *defs.Unit) bool { return !suits(p) })
	}
	return menu
}

// alike reports whether two types are both of the land or both of the sea.
func alike(a, b *defs.Unit) bool { return site.NeedsWater(a) == site.NeedsWater(b) }

func buildTime(u, product *defs.Unit) int64 {
	const longest = 120 * minute
	return usualTime + min(int64(product.BuildTime)*sim.TicksPerSecond/int64(max(u.WorkerTime, 1)), longest)
}

// produce has a factory make a unit, and begin a second, for which the first must leave.
func (b *bench) produce(u *defs.Unit) result {
	menu := quickest(u, func(p *defs.Unit) bool { return p.Mobile && (p.CanFly || alike(p, u)) })
	if len(menu) == 0 {
		return result{job: "to build", cause: "it has nothing on its menu", impossible: true}
	}
	product := menu[0]
	m := b.start(coast(u, product), placed(u, 0, inTheOpen(u)))
	cause := m.play(buildTime(u, product), "it has not finished one", m.finishes,
		order.Order{Kind: order.Build, UnitID: subject, Name: product.Name, Count: 2})
	if cause == "" && product.Mobile && product.UnitLimit != 1 {
		cause = m.play(usualTime, "it has not begun a second", func() bool { return m.unit(prop+1).Type != nil })
	}
	return result{job: "to build two of " + product.Name, cause: cause}
}

// build has a builder put something up at a given place. One without a menu mends an ally.
func (b *bench) build(u *defs.Unit) result {
	menu := quickest(u, func(p *defs.Unit) bool { return !p.Mobile && alike(p, u) })
	if len(menu) == 0 {
		return b.mend(u)
	}
	var first result
	for _, product := range menu[:min(len(menu), mostTries)] {
		at := site.Footprint(product, beside(product, workDistance(u, product))).Middle()
		m := b.start(coast(u, product), placed(u, 0, beside(u, 0)))
		r := result{job: "to build " + product.Name}
		if !m.CanBuild(product, at) {
			r.cause = "level land and level sea are both unsuitable for it"
			first = cmp.Or(first, r)
			continue
		}
		r.cause = m.play(buildTime(u, product), "it has not finished one at that place", func() bool {
			return m.finishes() && (product.IsFeature || m.within(prop, at, site.Cell))
		}, order.Order{Kind: order.Build, UnitID: subject, Name: product.Name, Target: at})
		return r
	}
	return first
}

func workDistance(u, other *defs.Unit) int32 {
	if u.Mobile {
		return journey + clearance(u, other)
	}
	return min(u.BuildDistance.Floor()/2, journey) + clearance(u, other)
}

func conditionOfProp(field string) state.Path {
	return state.Path{Table: "condition", ID: state.ChildID(prop, 0), Field: field}
}

func (b *bench) mend(u *defs.Unit) result {
	i := slices.IndexFunc(b.props, func(p *defs.Unit) bool {
		return p.Health > 1 && !p.Unrepairable && p.HealTime == 0 && p.AutoHeal == 0 && alike(p, u)
	})
	if i < 0 {
		return result{job: "to mend", cause: "the game has nothing for it to mend", impossible: true}
	}
	patient := b.props[i]
	at := beside(patient, workDistance(u, patient))
	m := b.start(coast(u, patient), placed(u, 0, beside(u, 0)), placed(patient, 0, at))
	r, hurt := result{job: "to mend " + patient.Name}, m.State().Clone()
	err := hurt.Set(state.Path{Table: "unit", ID: state.RootID(prop), Field: "health"}, int64(patient.Health-1))
	if patient.Body.IdleHeal != 0 { // a unit that counts as just hurt does not heal by itself
		err = cmp.Or(err, hurt.Set(conditionOfProp("hurtAt"), usualTime))
	}
	if err := cmp.Or(err, m.Restore(hurt)); err != nil {
		r.cause = err.Error()
		return r
	}
	r.cause = m.play(usualTime, "it has not mended it", func() bool { return m.unit(prop).Health == patient.Health },
		order.Order{Kind: order.Build, UnitID: subject, TargetUnit: prop})
	return r
}

// carry has a transport fetch a unit, and set it down elsewhere.
func (b *bench) carry(u *defs.Unit) result {
	i := slices.IndexFunc(b.props, func(p *defs.Unit) bool { return !site.NeedsWater(p) && site.Fits(u, p) })
	if i < 0 {
		return result{job: "to carry", cause: "no land unit is within its limits of size and mass", impossible: true}
	}
	cargo := b.props[i]
	from, to := beside(cargo, journey+clearance(u, cargo)), beside(cargo, 2*journey+clearance(u, cargo))
	m := b.start(coast(u), placed(u, 0, beside(u, 0)), placed(cargo, 0, from))
	cause := m.play(usualTime, "it has not lifted it", func() bool { return m.unit(prop).Carrier == subject },
		order.Order{Kind: order.Load, UnitIDs: []uint32{subject}, TargetUnit: prop})
	if cause == "" {
		cause = m.play(usualTime, "it has not set it down there", func() bool {
			return m.unit(prop).Carrier == 0 && m.within(prop, to, journey/2)
		}, order.Order{Kind: order.Unload, UnitIDs: []uint32{subject}, Target: to, Queued: true})
	}
	return result{job: "to carry " + cargo.Name, cause: cause}
}
