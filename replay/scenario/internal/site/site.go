// Package site holds what scenes, bots and trials share: areas of cells, where a unit type belongs and has
// room, and rough judgements of what it is good for. The exact rules are in package defs.
package site

import (
	"bytes"
	"iter"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/sim"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

// Cell is the side of a map cell, in world units.
const Cell = defs.CellSize

// NeedsWater reports whether a type cannot stand on dry land.
func NeedsWater(t *defs.Unit) bool {
	return !t.CanFly && (t.Class.MinWaterDepth > 0 || bytes.ContainsAny(t.Yard, "wCY"))
}

// NeedsVent reports whether a type must be built on a geothermal vent.
func NeedsVent(t *defs.Unit) bool { return bytes.ContainsRune(t.Yard, 'G') }

// Rect is the cells from (X0, Z0) up to but not including (X1, Z1).
type Rect struct{ X0, Z0, X1, Z1 int32 }

// Footprint returns the cells that a type covers when it stands at a point.
func Footprint(t *defs.Unit, at fixed.Vec2) Rect {
	half := t.Class.Half()
	x, z := defs.Anchor(at.X, half.X), defs.Anchor(at.Z, half.Z)
	return Rect{x, z, x + t.Class.FootprintX, z + t.Class.FootprintZ}
}

// Middle returns the point at the centre of r.
func (r Rect) Middle() fixed.Vec2 {
	return fixed.Vec2{X: fixed.FromInt((r.X0 + r.X1) * Cell / 2), Z: fixed.FromInt((r.Z0 + r.Z1) * Cell / 2)}
}

// Grown returns r with n more cells on every side.
func (r Rect) Grown(n int32) Rect { return Rect{r.X0 - n, r.Z0 - n, r.X1 + n, r.Z1 + n} }

// Overlaps reports whether r and o share a cell.
func (r Rect) Overlaps(o Rect) bool { return r.X0 < o.X1 && o.X0 < r.X1 && r.Z0 < o.Z1 && o.Z0 < r.Z1 }

// On reports whether r lies wholly on a map.
func (r Rect) On(m *defs.Map) bool {
	return r.X0 >= 0 && r.Z0 >= 0 && r.X1 <= m.Width && r.Z1 <= m.Height
}

// Cells yields the index in the map's layers of each cell of r that is on it.
func (r Rect) Cells(m *defs.Map) iter.Seq[int32] {
	return func(yield func(int32) bool) {
		for z := max(r.Z0, 0); z < min(r.Z1, m.Height); z++ {
			for x := max(r.X0, 0); x < min(r.X1, m.Width); x++ {
				if !yield(z*m.Width + x) {
					return
				}
			}
		}
	}
}

// Around yields r, then copies of it in widening square rings that are step
// cells apart, out to radius cells. It leaves out those that are off the map.
func (r Rect) Around(m *defs.Map, step, radius int32) iter.Seq[Rect] {
	return func(yield func(Rect) bool) {
		for ring := int32(0); ring <= radius; ring += step {
			for dz := -ring; dz <= ring; dz += step {
				stride := step
				if dz != -ring && dz != ring {
					stride = 2 * ring
				}
				for dx := -ring; dx <= ring; dx += stride {
					if moved := (Rect{r.X0 + dx, r.Z0 + dz, r.X1 + dx, r.Z1 + dz}); moved.On(m) && !yield(moved) {
						return
					}
				}
			}
		}
	}
}

// Room hands out starting positions on a map, none of which overlap.
type Room struct {
	empty *sim.World // answers the site test
	taken []bool
}

// NewRoom returns a Room with nothing taken.
func NewRoom(game *defs.Game, m *defs.Map) (*Room, error) {
	w, err := sim.New(game, m, sim.Setup{Sides: []sim.Side{{}}})
	return &Room{empty: w, taken: make([]bool, len(m.Heights))}, err
}

// Take returns a free place where a type can stand, as near to a point as it can.
func (r *Room) Take(t *defs.Unit, near fixed.Vec2) (at fixed.Vec2, ok bool) {
	m := r.empty.Map()
	for rect := range Footprint(t, near).Around(m, 1, max(m.Width, m.Height)) {
		if r.empty.CanBuild(t, rect.Middle()) && r.free(rect) {
			for i := range rect.Grown(1).Cells(m) {
				r.taken[i] = true
			}
			return rect.Middle(), true
		}
	}
	return fixed.Vec2{}, false
}

func (r *Room) free(rect Rect) bool {
	for i := range rect.Cells(r.empty.Map()) {
		if r.taken[i] {
			return false
		}
	}
	return true
}
