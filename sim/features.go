package sim

import (
	"math"
	"slices"
	"sort"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/sim/defs"
	"github.com/kbot-replay/kbot-replay/sim/internal/nav"
)

const (
	sinkRate  = 11468
	fireReach = 3 // cells round a burning feature that it can set alight
)

// updateFeatures sinks wrecks, lets fires burn and has plants spread.
func (w *World) updateFeatures() {
	w.burnt = w.burnt[:0]
	for i := range w.features {
		f := &w.features[i]
		if f.Y <= w.terrain.sea && w.terrain.sea > 0 {
			f.Y = max(f.Y-sinkRate, min(w.featureFloor(f), f.Y))
		}
		if f.Burning > 0 {
			f.Burning--
			if f.Burning == 0 {
				w.burnt = append(w.burnt, f.ID)
			}
		}
	}
	for _, id := range w.burnt {
		w.burnOut(id)
	}
	w.regrow()
}

// regrow gives one cell of the map its turn, from the last to the first. A feature whose corner is
// there may seed a copy of itself nearby.
func (w *World) regrow() {
	t, rng := w.terrain, &w.global.WeatherRng
	cells := uint32(len(t.Heights))
	turn := int32(cells - 1 - (w.global.Tick-1)%cells)
	corner := nav.Cell{X: turn % t.Width, Z: turn / t.Width}
	parent := w.findFeature(w.featureAt.Get(corner))
	if parent == nil {
		return
	}
	def, area := w.game.Features[parent.Type], w.featureArea(parent)
	if def.SeedChance == 0 || area.Cell != corner || parent.Burning > 0 || rng.Draw(percent) >= def.SeedChance {
		return
	}
	area.X += rng.Draw(def.SeedArea) - def.SeedArea/2
	area.Z += rng.Draw(def.SeedArea) - def.SeedArea/2
	if w.fertile(area, w.featureFloor(parent) < t.sea) {
		w.placeFeature(def, area.Cell, nil)
	}
}

// fertile reports whether an area is bare ground, under water or above it as the parent's is.
func (w *World) fertile(area nav.Rect, submerged bool) bool {
	t := w.terrain
	if t.clip(area) != area || w.movers.Any(area) {
		return false
	}
	for c := range area.Cells {
		if t.void(c) || w.featureAt.Get(c) != 0 || (t.floor(cellCorner(c)) < t.sea) != submerged {
			return false
		}
	}
	_, built := w.structureOn(area)
	return !built
}

func (w *World) featureArea(f *feature) nav.Rect {
	def := w.game.Features[f.Type]
	return nav.Rect{Cell: nav.Cell{X: int32(f.CellX), Z: int32(f.CellZ)}, W: def.FootprintX, H: def.FootprintZ}
}

func (w *World) featureFloor(f *feature) fixed.Num {
	return w.terrain.floor(middleOf(w.featureArea(f)))
}

// featurePosition returns where the feature with an id is, or would be, in its table.
func (w *World) featurePosition(id uint32) int {
	return sort.Search(len(w.features), func(i int) bool { return w.features[i].ID >= id })
}

// findFeature returns a feature's row, which is good until one is added or
// removed, or nil.
func (w *World) findFeature(id uint32) *feature {
	if id == 0 {
		return nil
	}
	if i := w.featurePosition(id); i < len(w.features) && w.features[i].ID == id {
		return &w.features[i]
	}
	return nil
}

func (w *World) featureUnder(at fixed.Vec2) *feature {
	if !w.terrain.contains(at) {
		return nil
	}
	return w.findFeature(w.featureAt.Get(cellOf(at)))
}

// featuresIn returns the ids of the features that touch an area, in order. The
// slice is good until the next call.
func (w *World) featuresIn(area nav.Rect) []uint32 {
	ids := w.struck[:0]
	for c := range w.terrain.clip(area).Cells {
		if id := w.featureAt.Get(c); id != 0 && (len(ids) == 0 || id != ids[len(ids)-1]) {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	w.struck = slices.Compact(ids)
	return w.struck
}

// stampFeature adds a feature to the caches (n = 1) or takes it off (n = -1).
func (w *World) stampFeature(f *feature, n int) {
	area := w.featureArea(f)
	for c := range area.Cells {
		w.featureAt.Set(c, f.ID*uint32(max(n, 0)))
	}
	if w.game.Features[f.Type].Blocking {
		w.solids.Add(area, n)
	}
}

// placeFeature adds a feature in place of any that it overlaps, unless one of
// those is indestructible. It returns the new row, or nil.
func (w *World) placeFeature(def *defs.Feature, corner nav.Cell, remains *kind) *feature {
	area := nav.Rect{Cell: corner, W: def.FootprintX, H: def.FootprintZ}
	if w.terrain.clip(area) != area || len(w.features) >= maxFeatures || w.global.NextFeature == math.MaxUint32 {
		return nil
	}
	for c := range area.Cells {
		if old := w.featureUnder(cellCorner(c)); old != nil && w.game.Features[old.Type].Indestructible {
			return nil
		}
	}
	for c := range area.Cells {
		if old := w.featureUnder(cellCorner(c)); old != nil {
			w.replaceFeature(old, nil)
		}
	}
	w.features = append(w.features, feature{
		ID: w.global.NextFeature, Type: uint16(def.Index), CellX: int16(corner.X),
		CellZ: int16(corner.Z), Health: def.Health,
	})
	w.global.NextFeature++
	f := &w.features[len(w.features)-1]
	f.Y = w.featureFloor(f)
	if remains != nil {
		f.Remains = uint16(remains.Index + 1)
	}
	w.stampFeature(f, 1)
	w.refit(area)
	return f
}

// replaceFeature removes a feature, and puts its successor there if it has one.
func (w *World) replaceFeature(f *feature, successor *defs.Feature) {
	area, i := w.featureArea(f), w.featurePosition(f.ID)
	w.stampFeature(f, -1)
	w.refit(area)
	w.features = slices.Delete(w.features, i, i+1)
	if successor != nil {
		w.placeFeature(successor, area.Cell, nil)
	}
}

// blastFeatures harms the features in a weapon's area. They take its full damage, unless splash is linear.
func (w *World) blastFeatures(b blow) {
	radius := b.weapon.AreaOfEffect / 2
	reach := nav.Rect{Cell: cellOf(b.from.Flat()), W: 1, H: 1}.Grow(int32(radius/cellSize) + 1)
	for _, id := range w.featuresIn(reach) {
		f := w.findFeature(id)
		if f == nil {
			continue
		}
		area := w.featureArea(f)
		distance := boxDistance(b.from.Sub(middleOf(area).At(f.Y)), halfOf(area), w.game.Features[f.Type].Height)
		damage, reaches := b.weapon.Damage, distance < radius
		if w.rules.RecoilVolumes {
			damage, reaches = linearSplash(b.scaled(damage), b.weapon, distance)
		}
		if reaches {
			w.damageFeature(id, b.weapon, damage)
		}
	}
}

func (w *World) damageFeature(id uint32, by *defs.Weapon, damage fixed.Wide) {
	f := w.findFeature(id)
	switch def := w.game.Features[f.Type]; {
	case by.FireStarter && def.Flammable:
		ignite(f, def)
	case def.Indestructible || by.Paralyzer || damage < 0:
	default:
		f.Health -= wear(&f.Scratch, damage)
		if f.Health <= 0 {
			w.replaceFeature(f, def.Dead)
		}
	}
}

func ignite(f *feature, def *defs.Feature) {
	if f.Burning <= 0 {
		f.Burning = max(def.SparkTime, TicksPerSecond)
	}
}

// burnOut ends a fire: it may spread, it sets off the feature's burn weapon, and
// it leaves the burnt feature.
func (w *World) burnOut(id uint32) {
	f := w.findFeature(id)
	if f == nil {
		return
	}
	def, area, y := w.game.Features[f.Type], w.featureArea(f), f.Y
	for _, other := range w.featuresIn(area.Grow(fireReach)) {
		n := w.findFeature(other)
		if near := w.game.Features[n.Type]; other != id && near.Flammable &&
			w.global.WeatherRng.Draw(percent) < def.SpreadChance {
			ignite(n, near)
		}
	}
	w.replaceFeature(f, def.Burnt)
	if def.BurnWeapon != nil {
		w.blast(blow{weapon: def.BurnWeapon, from: middleOf(area).At(y)}, actor{})
	}
}
