package bot

import (
	"slices"

	"github.com/kbot-replay/kbot-replay/replay/scenario/internal/site"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

// Atlas caches the connected regions of one map for each movement class. The bots of a match can share it,
// but not concurrently. The zero Atlas is empty.
type Atlas struct{ charts map[defs.MoveClass]*chart }

// chart has the regions found so far for one movement class.
type chart struct {
	*defs.Map
	open    []bool // by cell: it suits the class, and is in no region yet
	regions []*region
}

// region is cells that a class can walk between.
type region struct {
	*defs.Map
	cells []bool
	near  []bool // on or beside one of cells; it has a margin of one cell round the map
}

// regionsAt returns the regions that have a cell of an area. The list is never nil.
func (a *Atlas) regionsAt(m *defs.Map, class defs.MoveClass, area site.Rect) []*region {
	if a.charts == nil {
		a.charts = map[defs.MoveClass]*chart{}
	}
	if a.charts[class] == nil {
		a.charts[class] = &chart{Map: m, open: passable(m, class)}
	}
	c, found := a.charts[class], []*region{}
	for cell := range area.Cells(m) {
		if c.open[cell] {
			cells := c.flood(cell)
			c.regions = append(c.regions, &region{m, cells, widen(m, cells)})
		}
		for _, r := range c.regions {
			if r.cells[cell] && !slices.Contains(found, r) {
				found = append(found, r)
			}
		}
	}
	return found
}

// touches reports whether a cell, which may be off the map, is in the region or beside it.
func (r *region) touches(x, z int32) bool {
	return x >= -1 && z >= -1 && x <= r.Width && z <= r.Height && r.near[(z+1)*(r.Width+2)+x+1]
}

// passable marks no cell along the south and east edges, so a flood stays on the map.
func passable(m *defs.Map, class defs.MoveClass) []bool {
	open := make([]bool, len(m.Heights))
	for z := range m.Height - 1 {
		for x := range m.Width - 1 {
			nw, ne, sw, se := m.Corners(x, z)
			low, high := int32(min(nw, ne, sw, se)), int32(max(nw, ne, sw, se))
			i := z*m.Width + x
			open[i] = class.Suits(low, high, m.SeaLevel) && class.Climbs(m, x, z) && (m.Void == nil || !m.Void[i])
		}
	}
	return open
}

// flood takes the open cells that can be reached from one of them.
func (c *chart) flood(start int32) []bool {
	reached := make([]bool, len(c.open))
	var pending []int32
	visit := func(i int32) {
		if i >= 0 && c.open[i] {
			c.open[i], reached[i] = false, true
			pending = append(pending, i)
		}
	}
	visit(start)
	for len(pending) > 0 {
		i := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		visit(i - c.Width)
		visit(i + c.Width)
		visit(i - 1)
		visit(i + 1)
	}
	return reached
}

// widen marks the cells of the map, and of a margin round it, that are on or beside a marked one.
func widen(m *defs.Map, marked []bool) []bool {
	width := int(m.Width) + 2
	wide, all := make([]bool, width*int(m.Height+2)), slices.Repeat([]bool{true}, width)
	for z := range int(m.Height) {
		row := marked[z*int(m.Width):][:m.Width]
		for x := 0; x < len(row); x++ {
			start := x
			for x < len(row) && row[x] {
				x++
			}
			for below := z; x > start && below < z+3; below++ {
				copy(wide[below*width+start:], all[:x-start+2])
			}
		}
	}
	return wide
}
