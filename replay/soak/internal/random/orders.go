package random

import (
	"slices"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/sim"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

// habit says how a kind of order is given.
type habit struct {
	weight int // against the other kinds that suit a unit; those that few types take weigh more
	suits  func(*defs.Unit) bool
	aim    func(p *Player, u sim.UnitInfo, o *order.Order) // fills in all but the units and Queued
	then   order.Kind                                      // a kind that often follows this one, or 0
}

var habits = map[order.Kind]habit{
	order.Move:         {8, mobileOrBuilder, (*Player).aimAtPlace, order.Move},
	order.Patrol:       {3, mobileOrBuilder, (*Player).aimAtPlace, 0},
	order.Guard:        {3, mobileOrBuilder, (*Player).aimAtAlly, 0},
	order.Attack:       {10, armed, (*Player).aimToHarm, 0},
	order.Fire:         {4, armed, (*Player).aimWeapon, 0},
	order.Kamikaze:     {20, func(t *defs.Unit) bool { return t.Kamikaze }, (*Player).aimToHarm, 0},
	order.Stockpile:    {20, stockpiles, (*Player).chooseCount, order.Fire},
	order.Build:        {30, builder, (*Player).aimToBuild, order.Build},
	order.Unbuild:      {4, factory, (*Player).chooseProduct, 0},
	order.Capture:      {12, func(t *defs.Unit) bool { return t.CanCapture }, (*Player).aimAtEnemy, 0},
	order.Reclaim:      {10, func(t *defs.Unit) bool { return t.CanReclaim }, (*Player).aimToReclaim, 0},
	order.Resurrect:    {20, func(t *defs.Unit) bool { return t.CanResurrect }, (*Player).aimAtWreck, 0},
	order.Load:         {40, transport, (*Player).aimAtCargo, order.Unload},
	order.Unload:       {6, transport, (*Player).aimAtPlace, 0},
	order.Cloak:        {10, func(t *defs.Unit) bool { return t.CanCloak }, nil, 0},
	order.Activate:     {5, switchable, nil, 0},
	order.Deactivate:   {3, switchable, nil, 0},
	order.Stance:       {2, anyType, (*Player).chooseStance, 0},
	order.Stop:         {1, anyType, nil, 0},
	order.SelfDestruct: {1, anyType, nil, 0},
	order.Remove:       {1, anyType, nil, 0},
	order.Spawn:        {2, anyType, (*Player).chooseSpawn, 0},
	order.Share:        {1, anyType, (*Player).chooseShare, 0},
	order.End:          {1, anyType, (*Player).chooseWinner, 0},
}

func anyType(*defs.Unit) bool           { return true }
func builder(t *defs.Unit) bool         { return t.Builder }
func factory(t *defs.Unit) bool         { return t.Builder && !t.Mobile }
func mobileOrBuilder(t *defs.Unit) bool { return t.Mobile || t.Builder }
func switchable(t *defs.Unit) bool      { return t.OnOffable }
func transport(t *defs.Unit) bool       { return t.CanLoad }

// order returns an order of some kind for a unit, and sometimes for others of its side too.
func (p *Player) order(kind order.Kind, u sim.UnitInfo) order.Order {
	o, form := order.Order{Kind: kind}, kind.Form()
	switch {
	case kind.OneUnit():
		o.UnitID = u.ID
	case slices.Contains(form.Needs, "units"):
		o.UnitIDs = p.group(kind, u)
	}
	o.Queued = slices.Contains(form.May, "queued") && p.oneIn(4)
	if aim := habits[kind].aim; aim != nil {
		aim(p, u, &o)
	}
	return o
}

func (p *Player) group(kind order.Kind, u sim.UnitInfo) []uint32 {
	if kind == order.SelfDestruct || !p.oneIn(4) {
		return []uint32{u.ID}
	}
	return idsOf(slices.DeleteFunc(slices.Clone(p.units), func(other sim.UnitInfo) bool {
		return other.ID != u.ID && (other.Side != u.Side || !habits[kind].suits(other.Type))
	}))
}

// wildOrder returns an order of any kind for any unit. Its target or unit type may not even exist.
func (p *Player) wildOrder() order.Order {
	o := p.order(pick(p.dice, order.Kinds()...), pick(p.dice, p.units...))
	if o.TargetUnit != 0 {
		o.TargetUnit = 1 + p.Uint32N(p.units[len(p.units)-1].ID+1)
	}
	if o.Name != "" {
		o.Name = pick(p.dice, "no such type", pick(p.dice, p.world.Game().Units...).Name)
	}
	return o
}

// neighbour returns a unit that suits, and is more likely near than far.
func (p *Player) neighbour(u sim.UnitInfo, suits func(sim.UnitInfo) bool) sim.UnitInfo {
	other := func(other sim.UnitInfo) bool { return other.ID != u.ID && suits(other) }
	first, second := prefer(p.dice, p.units, other), prefer(p.dice, p.units, other)
	if first.Pos.Sub(u.Pos).Len() < second.Pos.Sub(u.Pos).Len() {
		return first
	}
	return second
}

func (p *Player) allied(a, b sim.UnitInfo) bool {
	return p.world.Side(a.Side).Team == p.world.Side(b.Side).Team
}

func (p *Player) aimAtPlace(u sim.UnitInfo, o *order.Order) {
	far := anywhere(p.dice, p.world.Map())
	near := around(p.dice, p.world.Map(), u.Pos.Flat(), 12)
	taken := pick(p.dice, p.units...).Pos.Flat()
	o.Target = pick(p.dice, far, near, taken)
}

func (p *Player) aimAtAlly(u sim.UnitInfo, o *order.Order) {
	o.TargetUnit = p.neighbour(u, func(other sim.UnitInfo) bool { return p.allied(u, other) }).ID
}

func (p *Player) aimAtEnemy(u sim.UnitInfo, o *order.Order) {
	o.TargetUnit = p.neighbour(u, func(other sim.UnitInfo) bool { return !p.allied(u, other) }).ID
}

func (p *Player) aimAtCargo(u sim.UnitInfo, o *order.Order) {
	o.TargetUnit = p.neighbour(u, func(cargo sim.UnitInfo) bool {
		t := cargo.Type
		return t.Mobile && !t.CanFly && cargo.Carrier == 0 && t.Class.FootprintX <= u.Type.TransportSize
	}).ID
}

// aimAtFeature aims at a place if the map has no feature.
func (p *Player) aimAtFeature(u sim.UnitInfo, o *order.Order, suits func(sim.FeatureInfo) bool) {
	features := slices.Collect(p.world.Features())
	if len(features) == 0 {
		p.aimAtPlace(u, o)
		return
	}
	o.Target = prefer(p.dice, features, suits).Pos
}

func (p *Player) aimAtWreck(u sim.UnitInfo, o *order.Order) {
	p.aimAtFeature(u, o, func(f sim.FeatureInfo) bool {
		return slices.ContainsFunc(p.world.Game().Units, func(t *defs.Unit) bool { return t.Corpse == f.Type })
	})
}

func (p *Player) aimToReclaim(u sim.UnitInfo, o *order.Order) {
	if p.oneIn(3) {
		o.TargetUnit = p.neighbour(u, func(sim.UnitInfo) bool { return true }).ID
		return
	}
	p.aimAtFeature(u, o, func(f sim.FeatureInfo) bool { return f.Type.Reclaimable })
}

func (p *Player) aimToHarm(u sim.UnitInfo, o *order.Order) {
	switch {
	case p.oneIn(8):
		p.aimAtFeature(u, o, func(f sim.FeatureInfo) bool { return f.Type.Flammable })
	case p.oneIn(6):
		p.aimAtPlace(u, o)
	default:
		p.aimAtEnemy(u, o)
	}
}

func (p *Player) aimWeapon(u sim.UnitInfo, o *order.Order) {
	o.Slot = uint8(p.IntN(max(len(u.Type.Mounts), 1)))
	p.aimToHarm(u, o)
}

func (p *Player) aimToBuild(u sim.UnitInfo, o *order.Order) {
	if u.Type.Mobile && p.oneIn(3) {
		o.TargetUnit = p.neighbour(u, func(job sim.UnitInfo) bool {
			return p.allied(u, job) && (job.Health < job.Type.Health || job.Production > 0)
		}).ID
		return
	}
	if frame := p.neighbour(u, func(job sim.UnitInfo) bool { return job.WorkLeft > 0 }); p.oneIn(6) {
		o.Name, o.Target = frame.Type.Name, frame.Pos.Flat() // a site that is taken
		return
	}
	p.chooseProduct(u, o)
	o.Target = findSite(p.dice, p.world, p.world.Game().Unit(o.Name), u.Pos.Flat(), pick[int32](p.dice, 4, 10))
}

// chooseProduct leans to what is quick to build, which a short match can see finished.
func (p *Player) chooseProduct(u sim.UnitInfo, o *order.Order) {
	menu := u.Type.Menu
	if len(menu) == 0 {
		menu = p.match.types
	}
	product := pick(p.dice, menu...)
	if other := pick(p.dice, menu...); other.BuildTime < product.BuildTime {
		product = other
	}
	o.Name = product.Name
	p.chooseCount(u, o)
}

func (p *Player) chooseCount(_ sim.UnitInfo, o *order.Order) { o.Count = uint16(p.IntN(4)) }

func (p *Player) chooseStance(_ sim.UnitInfo, o *order.Order) {
	o.MoveMode = order.MoveMode(p.IntN(int(order.Roam) + 1))
	o.FireMode = order.FireMode(p.IntN(int(order.FireAtWill) + 1))
}

func (p *Player) chooseSpawn(u sim.UnitInfo, o *order.Order) {
	t := pick(p.dice, p.match.types...)
	o.Name = t.Name
	o.Side = uint8(p.IntN(p.world.Sides()))
	o.SpawnAt = findSite(p.dice, p.world, t, u.Pos.Flat(), 12)
	o.Heading = fixed.Angle(p.Uint32())
}

// chooseWinner names a team that no side has until late in the match, since an end stops the bot and the
// victory rule.
func (p *Player) chooseWinner(u sim.UnitInfo, o *order.Order) {
	o.Team = sim.MaxSides
	if p.world.Tick() > p.match.Ticks*3/4 {
		o.Team = pick(p.dice, order.Draw, int8(p.world.Side(u.Side).Team))
	}
}

func (p *Player) chooseShare(u sim.UnitInfo, o *order.Order) {
	sides := p.world.Sides()
	o.ShareFrom = u.Side
	o.ShareTo = uint8((int(u.Side) + 1 + p.IntN(sides-1)) % sides)
	o.ShareMetal = fixed.Wide(p.Int64N(2000 * fixed.One))
	o.ShareEnergy = fixed.Wide(p.Int64N(2000 * fixed.One))
}
