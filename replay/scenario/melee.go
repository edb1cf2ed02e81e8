package scenario

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/replay/scenario/internal/site"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

// In a melee each type starts face to face with its twin of the other side, so
// that it gets to fire before the long guns and the blasts of its neighbours
// reach it. The pairs stand in rows, on land or in a channel of their own depth.
const (
	meleeMargin = 24 // cells left empty at the map's edges
	pairGap     = 6  // cells between neighbours in a row
	rowGap      = 24 // cells between rows
	meleeSea    = 80
	meleeLand   = 84
	usualDepth  = 50
	meleeStock  = 100_000_000
)

// pair is the two places of one type, for side 0 in the north and for side 1.
type pair struct {
	unit  *defs.Unit
	sites [2]site.Rect
}

func melee(s *Scenario, opts Options) error {
	s.Ticks, s.Setup.Sides = 1800, twoSides(meleeStock)
	pairs, width, height := layOut(s.Game.Units)
	if height > defs.MaxMapCells {
		return fmt.Errorf("the game's %d unit types do not fit on one map", len(pairs))
	}
	if err := s.openMap(cmp.Or(opts.Map, flatMap), width, height, opts); err != nil {
		return err
	}
	if opts.Map != "" {
		return s.fitDuels(pairs, width, height)
	}
	s.landscape(pairs)
	for _, p := range pairs {
		s.duel(p.unit, [2]fixed.Vec2{p.sites[0].Middle(), p.sites[1].Middle()})
	}
	return nil
}

// fitDuels puts each pair where it can stand on a map that was not made for it.
func (s *Scenario) fitDuels(pairs []pair, width, height int32) error {
	room, err := site.NewRoom(s.Game, s.Map)
	if err != nil {
		return err
	}
	for _, p := range pairs {
		var at [2]fixed.Vec2
		ok := true
		for side := 0; side < 2 && ok; side++ {
			// A map of another size squeezes or stretches the layout.
			mid := p.sites[side].Middle()
			at[side], ok = room.Take(p.unit, point(mid.X.Floor()*s.Map.Width/width, mid.Z.Floor()*s.Map.Height/height))
		}
		if !ok {
			s.Warnings = append(s.Warnings,
				fmt.Sprintf("%q is left out: the map has no place where it can stand", p.unit.Name))
			continue
		}
		s.duel(p.unit, at)
	}
	return nil
}

// depthFor returns the depth of water that a type is put in, or 0 for land.
func depthFor(t *defs.Unit) int32 {
	if !site.NeedsWater(t) {
		return 0
	}
	return min(max(min(usualDepth, t.Class.MaxWaterDepth), t.Class.MinWaterDepth, t.WaterLine.Floor(), 1), meleeSea)
}

// standoff returns the number of empty cells between a type and its twin: few
// enough for it to see and reach the twin, and enough for it to aim.
func standoff(t *defs.Unit) int32 {
	reach := t.Sight
	for _, m := range t.Mounts {
		if m.Weapon != nil && m.Weapon.Launcher != defs.NoLauncher {
			reach = min(reach, m.Weapon.Range)
		}
	}
	return min(max(reach.Floor()*3/4/site.Cell-t.Class.FootprintZ, 4), 24)
}

// layOut gives every type but scenery its two places, and returns the size of the map that
// holds them. Types of one depth and of similar standoff share a row.
func layOut(units []*defs.Unit) (pairs []pair, width, height int32) {
	units = slices.DeleteFunc(slices.Clone(units), isScenery)
	slices.SortStableFunc(units, func(a, b *defs.Unit) int {
		return cmp.Or(cmp.Compare(depthFor(a), depthFor(b)), cmp.Compare(standoff(a), standoff(b)))
	})
	width = min(2*meleeMargin+defs.MaxFootprint+24*int32(fixed.Sqrt(uint64(len(units)))), defs.MaxMapCells)
	x, top, bottom := int32(meleeMargin), int32(meleeMargin), int32(meleeMargin)
	for i, t := range units {
		w, h := t.Class.FootprintX, t.Class.FootprintZ
		if x+w > width-meleeMargin || i > 0 && depthFor(units[i-1]) == 0 && depthFor(t) > 0 {
			x, top = meleeMargin, bottom+rowGap
		}
		south := top + h + standoff(t)
		pairs = append(pairs, pair{
			t, [2]site.Rect{{X0: x, Z0: top, X1: x + w, Z1: top + h}, {X0: x, Z0: south, X1: x + w, Z1: south + h}},
		})
		x, bottom = x+w+pairGap, max(bottom, south+h)
	}
	return pairs, width, bottom + meleeMargin
}

// landscape floods the south of a flat map for the types that need water.
func (s *Scenario) landscape(pairs []pair) {
	m := s.Map
	m.Name = "melee"
	m.SeaLevel = meleeSea
	m.MinWind = 500
	m.MaxWind = 2500
	m.Tidal = 20 * fixed.One
	level := func(r site.Rect, height int32) {
		for i := range r.Cells(m) {
			m.Heights[i] = uint8(height)
		}
	}
	level(site.Rect{X1: m.Width, Z1: m.Height}, meleeLand)
	if i := slices.IndexFunc(pairs, func(p pair) bool { return depthFor(p.unit) > 0 }); i >= 0 {
		level(site.Rect{Z0: pairs[i].sites[0].Z0 - rowGap/2, X1: m.Width, Z1: m.Height}, meleeSea-usualDepth)
	}
	for _, p := range pairs {
		if depth := depthFor(p.unit); depth > 0 {
			both := p.sites[0]
			both.Z1 = p.sites[1].Z1
			level(both.Grown(pairGap/2), meleeSea-depth)
		}
	}
}

// duel places a type's twins and sends them at each other.
func (s *Scenario) duel(t *defs.Unit, at [2]fixed.Vec2) {
	first := uint32(len(s.Setup.Units)) + 1
	for side := range uint32(2) {
		id, twin, goal := first+side, first+1-side, at[1-side]
		self := []uint32{id}
		s.addUnit(t, uint8(side), at[side], goal.Sub(at[side]).Heading())
		s.give(1, order.Order{Kind: order.Stance, UnitIDs: self, MoveMode: order.Roam, FireMode: order.FireAtWill})
		if t.OnOffable && !t.ActivateWhenBuilt {
			s.give(1, order.Order{Kind: order.Activate, UnitIDs: self})
		}
		s.commandFire(t, id, goal)
		switch {
		case t.Kamikaze && t.Mobile:
			s.give(1, order.Order{Kind: order.Kamikaze, UnitIDs: self, TargetUnit: twin, Queued: true})
		case t.Mobile:
			s.give(1, order.Order{Kind: order.Patrol, UnitIDs: self, Target: goal, Queued: true})
		}
	}
}

// commandFire has a unit make a round for each stockpile, and take one shot with a
// weapon that never fires by itself. All of a melee's orders fall on the first
// tick, when every unit is sure to be alive.
func (s *Scenario) commandFire(t *defs.Unit, id uint32, goal fixed.Vec2) {
	if slices.ContainsFunc(t.Mounts, func(m defs.Mount) bool { return m.Weapon != nil && m.Weapon.Stockpile }) {
		s.give(1, order.Order{Kind: order.Stockpile, UnitIDs: []uint32{id}})
	}
	slot := slices.IndexFunc(t.Mounts, func(m defs.Mount) bool {
		w := m.Weapon
		return w != nil && w.Launcher != defs.NoLauncher && w.CommandFire && !w.Interceptor
	})
	if slot >= 0 {
		s.give(1, order.Order{Kind: order.Fire, UnitID: id, Slot: uint8(slot), Target: goal})
	}
}

// isScenery reports whether a type turns into a feature as soon as it stands.
func isScenery(t *defs.Unit) bool { return t.IsFeature }
