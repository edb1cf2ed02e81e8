package sim

import (
	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/sim/internal/nav"
)

// grounded reports whether a unit takes up cells of the map.
func (u *unit) grounded() bool { return !u.Airborne && u.Carrier == 0 }

// yardSymbol returns the symbol for cell c of a structure that covers area.
func (k *kind) yardSymbol(area nav.Rect, c nav.Cell) byte {
	if i := int((c.Z-area.Z)*area.W + c.X - area.X); i < len(k.Yard) {
		return k.Yard[i]
	}
	return 'o'
}

func solidWhen(symbol byte, open bool) bool {
	switch symbol {
	case 'c', 'C':
		return !open
	case 'O':
		return open
	case 'y', 'Y', '.':
		return false
	}
	return true
}

// stamp adds a unit to the occupancy layers (n = 1) or takes it off (n = -1).
func (w *World) stamp(u actor, n int) {
	switch area := u.footprint(); {
	case !u.grounded():
	case u.kind.Mobile:
		w.movers.Add(area, n)
	default:
		for c := range area.Cells {
			if solidWhen(u.kind.yardSymbol(area, c), u.YardOpen) {
				w.solids.Add(nav.Rect{Cell: c, W: 1, H: 1}, n)
			}
		}
	}
}

// occupy is stamp with the passability that follows from it. Whatever changes
// the cells that a unit covers goes between an occupy(u, -1) and an occupy(u, 1).
func (w *World) occupy(u actor, n int) {
	w.stamp(u, n)
	if !u.kind.Mobile {
		w.refit(u.footprint())
	}
}

// relocate moves a unit to a point on the map.
func (w *World) relocate(u actor, to fixed.Vec3) {
	from := u.at()
	if u.grounded() && !u.kind.sameAnchor(from, to.Flat()) {
		w.occupy(u, -1)
		u.Pos = to
		w.occupy(u, 1)
	}
	u.Pos = to
	w.grid.moved(w.units, u.i, from)
}

// vacant reports whether a mobile unit could be put down at an anchor.
func (w *World) vacant(k *kind, anchor nav.Cell) bool {
	return w.fits(k).Get(anchor) && !w.movers.Any(k.footprint(anchor))
}

// vacancy returns a vacant place for a mobile unit whose footprint is clear of
// avoid, searching outward from a point for up to the given number of cells.
func (w *World) vacancy(k *kind, point fixed.Vec2, cells int32, avoid nav.Rect) (fixed.Vec2, bool) {
	middle := k.anchor(point)
	for ring := range cells + 1 {
		// The middles of a ring's sides are its nearest cells, so they come first.
		for along := range ring + 1 {
			for _, d := range [8][2]int32{
				{along, ring}, {-along, ring}, {ring, along}, {-ring, along},
				{ring, -along}, {-ring, -along}, {along, -ring}, {-along, -ring},
			} {
				if c := (nav.Cell{X: middle.X + d[0], Z: middle.Z + d[1]}); w.vacant(k, c) &&
					!k.footprint(c).Overlaps(avoid) {
					return k.centre(c), true
				}
			}
		}
	}
	return point, false
}

// shoo tells a side's idle allies to get off an area.
func (w *World) shoo(side uint8, area nav.Rect) {
	for _, i := range w.nearInOrder(middleOf(area), w.reachOf(area), ^w.enemies[side]) {
		u := w.actor(int(i))
		if !u.kind.Mobile || !u.grounded() || u.WorkLeft > 0 ||
			w.commands.Len(u.i) > 0 || !u.footprint().Overlaps(area) {
			continue
		}
		if spot, ok := w.vacancy(u.kind, u.at(), asideSearch, area.Grow(1)); ok {
			w.enqueue(u, command{Task: taskMove, At: spot, Auto: true})
		}
	}
}

// halfOf returns half of an area's size.
func halfOf(area nav.Rect) fixed.Vec2 {
	return fixed.Vec2{X: fixed.FromInt(cellWU / 2 * area.W), Z: fixed.FromInt(cellWU / 2 * area.H)}
}

func middleOf(area nav.Rect) fixed.Vec2 { return cellCorner(area.Cell).Add(halfOf(area)) }

// reachOf returns how far from an area's middle a unit that overlaps it can be.
func (w *World) reachOf(area nav.Rect) fixed.Num {
	return fixed.FromInt(cellWU/2*(area.W+area.H)) + w.widest + cellSize
}
