package sim

import (
	"bytes"
	"math"
	"slices"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/sim/defs"
	"github.com/kbot-replay/kbot-replay/sim/internal/nav"
)

// survey is what the ground is like under a structure's yard.
type survey struct {
	landLow, landHigh int32 // the corners of its land cells; low is above high if it has none
	waterHigh         int32
	low, high         int32 // of all the cells that are tested
}

func (w *World) surveySite(k *kind, area nav.Rect) survey {
	s := survey{landLow: math.MaxUint8, landHigh: -1, waterHigh: -1, low: math.MaxUint8, high: -1}
	for c := range w.terrain.clip(area).Cells {
		r := w.terrain.corners[w.terrain.offset(c)]
		low, high := int32(r.low), int32(r.high)
		switch k.yardSymbol(area, c) {
		case '.':
			continue
		case 'w', 'C', 'Y':
			s.waterHigh = max(s.waterHigh, high)
		default:
			s.landLow, s.landHigh = min(s.landLow, low), max(s.landHigh, high)
		}
		s.low, s.high = min(s.low, low), max(s.high, high)
	}
	return s
}

// level returns the height at which a structure stands.
func (w *World) level(k *kind, area nav.Rect) fixed.Num {
	s, afloat := w.surveySite(k, area), w.terrain.sea-k.WaterLine
	switch {
	case s.landHigh < 0:
		return max(afloat, w.terrain.ground(middleOf(area)))
	case k.Floater:
		return max(afloat, fixed.FromInt(s.landLow))
	}
	return fixed.FromInt(s.landLow)
}

// suitable reports whether a unit can be built at an anchor, once any mobile
// units have left it.
func (w *World) suitable(k *kind, anchor nav.Cell) bool {
	if k.Mobile {
		return w.fits(k).Get(anchor)
	}
	area := k.footprint(anchor)
	if w.terrain.clip(area) != area || w.middleIsTaken(k, area) {
		return false
	}
	if !w.isPlainlyClear(k, area) && !w.yardIsClear(k, area) {
		return false
	}
	s, sea := w.surveySite(k, area), w.terrain.SeaLevel
	stands := fixed.FromInt(s.landLow)
	if s.landHigh < 0 {
		stands = w.terrain.sea - k.WaterLine
	}
	floating := k.Floater && s.high < sea
	if s.landHigh-s.landLow > k.Class.MaxSlope && !floating ||
		s.waterHigh >= 0 && fixed.FromInt(s.waterHigh) > stands ||
		s.landLow < sea-k.Class.MaxWaterDepth && !floating || s.high > sea-k.Class.MinWaterDepth {
		return false
	}
	_, taken := w.structureOn(area)
	return !taken
}

// middleIsTaken is a shortcut for most sites that something stands on. It finds a blocking feature or a
// structure at the middle of an area, either of which the full tests would find too.
func (w *World) middleIsTaken(k *kind, area nav.Rect) bool {
	middle := nav.Cell{X: area.X + area.W/2, Z: area.Z + area.H/2}
	if !w.solids.Get(middle) {
		return false
	}
	if f := w.findFeature(w.featureAt.Get(middle)); f != nil && w.game.Features[f.Type].Blocking {
		symbol := k.yardSymbol(area, middle)
		return symbol != '.' && symbol != 'G'
	}
	point := middleOf(area)
	w.found = w.found[:0]
	w.searchBucket(w.grid.firsts[w.grid.bucketAt(point)], point, w.reachOf(area), everySide)
	return slices.ContainsFunc(w.found, func(i int32) bool { return w.actor(int(i)).isStructureOn(area) })
}

// isPlainlyClear is a shortcut for most sites at which yardIsClear would find nothing.
func (w *World) isPlainlyClear(k *kind, area nav.Rect) bool {
	mindsAnyFeature := bytes.IndexByte(k.Yard, 'G') >= 0 || bytes.IndexByte(k.Yard, 'f') >= 0
	return w.terrain.Void == nil && !mindsAnyFeature && !w.solids.Any(area)
}

// yardIsClear tests a structure's cells for voids and features, and for the vent
// that it may need.
func (w *World) yardIsClear(k *kind, area nav.Rect) bool {
	var wantsVent, hasVent bool
	var id uint32
	var def *defs.Feature // of that feature
	for c := range area.Cells {
		symbol := k.yardSymbol(area, c)
		if symbol == '.' {
			continue
		}
		if w.terrain.void(c) {
			return false
		}
		wantsVent = wantsVent || symbol == 'G'
		here := w.featureAt.Get(c)
		if here == 0 {
			continue
		}
		if here != id {
			id, def = here, w.game.Features[w.findFeature(here).Type]
		}
		if symbol == 'G' {
			hasVent = hasVent || def.Geothermal
		} else if def.Blocking || symbol == 'f' && def.Indestructible {
			return false
		}
	}
	return hasVent || !wantsVent
}

// structureOn returns a structure whose footprint overlaps an area.
func (w *World) structureOn(area nav.Rect) (actor, bool) {
	return w.nearest(middleOf(area), w.reachOf(area), everySide, func(u actor) bool { return u.isStructureOn(area) })
}

func (u actor) isStructureOn(area nav.Rect) bool {
	return !u.kind.Mobile && u.footprint().Overlaps(area)
}

// setYard opens or closes a structure's yard, unless that would wall a unit in.
func (w *World) setYard(u actor, open bool) {
	if open == u.YardOpen {
		return
	}
	area := u.footprint()
	for c := range area.Cells {
		if symbol := u.kind.yardSymbol(area,
			c); solidWhen(symbol, open) && !solidWhen(symbol, !open) && w.movers.Get(c) {
			return
		}
	}
	w.occupy(u, -1)
	u.YardOpen = open
	w.occupy(u, 1)
}
