package sim

import (
	"math"
	"slices"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/sim/defs"
	"github.com/kbot-replay/kbot-replay/sim/internal/nav"
)

// blockCells is the side of the blocks for which the lowest and highest ground is kept.
const blockCells = 8

func cellOf(at fixed.Vec2) nav.Cell {
	return nav.Cell{X: int32(at.X >> cellShift), Z: int32(at.Z >> cellShift)}
}

func cellCorner(c nav.Cell) fixed.Vec2 {
	return fixed.Vec2{X: fixed.Num(c.X << cellShift), Z: fixed.Num(c.Z << cellShift)}
}

// terrain is the map with what is derived from it. It never changes.
type terrain struct {
	*defs.Map
	size    fixed.Vec2
	sea     fixed.Num
	corners []cornerRange // by cell
	reliefs []cornerRange // by block, of its cells and those of its neighbours

	blocksAcross uint32
}

// cornerRange is the lowest and highest of a cell's corners.
type cornerRange struct{ low, high uint8 }

func (r cornerRange) with(s cornerRange) cornerRange {
	return cornerRange{min(r.low, s.low), max(r.high, s.high)}
}

func newTerrain(m *defs.Map) *terrain {
	t := &terrain{
		Map:     m,
		size:    cellCorner(nav.Cell{X: m.Width, Z: m.Height}),
		sea:     fixed.FromInt(m.SeaLevel),
		corners: make([]cornerRange, len(m.Heights)),
	}
	blocks := t.blocks()
	t.blocksAcross = uint32(blocks.W)
	own := slices.Repeat([]cornerRange{{low: math.MaxUint8}}, int(blocks.W*blocks.H))
	for z := range m.Height {
		north := m.Heights[z*m.Width:][:m.Width]
		south := m.Heights[min(z+1, m.Height-1)*m.Width:][:m.Width]
		row, ranges := t.corners[z*m.Width:][:m.Width], own[z/blockCells*blocks.W:]
		east := cornerRange{low: math.MaxUint8} // the last column repeats its own corners, as in Map.Corners
		for x := len(row) - 1; x >= 0; x-- {
			west := cornerRange{min(north[x], south[x]), max(north[x], south[x])}
			row[x] = west.with(east)
			ranges[x/blockCells] = ranges[x/blockCells].with(row[x])
			east = west
		}
	}
	for b := range blocks.Cells {
		relief := own[b.Z*blocks.W+b.X]
		for n := range (nav.Rect{Cell: b, W: 1, H: 1}).Grow(1).Clip(blocks.W, blocks.H).Cells {
			relief = relief.with(own[n.Z*blocks.W+n.X])
		}
		t.reliefs = append(t.reliefs, relief)
	}
	return t
}

func (t *terrain) blocks() nav.Rect {
	return nav.Rect{W: t.Width/blockCells + 1, H: t.Height/blockCells + 1}
}

func (t *terrain) area() nav.Rect           { return nav.Rect{W: t.Width, H: t.Height} }
func (t *terrain) clip(r nav.Rect) nav.Rect { return r.Clip(t.Width, t.Height) }
func (t *terrain) offset(c nav.Cell) int32  { return c.Z*t.Width + c.X }
func (t *terrain) void(c nav.Cell) bool     { return t.Void != nil && t.Void[t.offset(c)] }

func (t *terrain) contains(at fixed.Vec2) bool {
	return uint32(at.X) < uint32(t.size.X) && uint32(at.Z) < uint32(t.size.Z)
}

// confine returns the nearest point that is at least margin inside the map.
func (t *terrain) confine(at, margin fixed.Vec2) fixed.Vec2 {
	return fixed.Vec2{
		X: max(min(max(at.X, margin.X), t.size.X-max(margin.X, 1)), 0),
		Z: max(min(max(at.Z, margin.Z), t.size.Z-max(margin.Z, 1)), 0),
	}
}

// ground returns the height of the ground at the point of the map nearest to at.
func (t *terrain) ground(at fixed.Vec2) fixed.Num {
	x, z := min(max(at.X, 0), t.size.X-1).Floor(), min(max(at.Z, 0), t.size.Z-1).Floor()
	c := nav.Cell{X: x >> defs.CellBits, Z: z >> defs.CellBits}
	if r := t.corners[t.offset(c)]; r.low == r.high {
		return fixed.FromInt(int32(r.low))
	}
	between := func(a, b, f int32) int32 { return a + (b-a)*(f&(cellWU-1))/cellWU }
	nw, ne, sw, se := t.Corners(c.X, c.Z)
	return fixed.FromInt(between(between(int32(nw), int32(ne), x), between(int32(sw), int32(se), x), z))
}

// surface returns the height of the ground or the sea, whichever is higher.
func (t *terrain) surface(at fixed.Vec2) fixed.Num { return max(t.ground(at), t.sea) }

// floor returns the lowest corner of the cell under a point on the map.
func (t *terrain) floor(at fixed.Vec2) fixed.Num {
	return fixed.FromInt(int32(t.corners[t.offset(cellOf(at))].low))
}

// relief returns the range of the ground round a point on the map, for at least a block each way.
func (t *terrain) relief(at fixed.Vec2) cornerRange {
	const blockSize = blockCells * cellSize
	return t.reliefs[uint32(at.Z)/blockSize*t.blocksAcross+uint32(at.X)/blockSize]
}

// peak returns the highest surface round a point on the map.
func (t *terrain) peak(at fixed.Vec2) fixed.Num {
	return fixed.FromInt(int32(max(t.relief(at).high, uint8(t.SeaLevel))))
}

// passable returns the cells whose slope and depth suit a class.
func (t *terrain) passable(class defs.MoveClass) *nav.Bitmap {
	cells := nav.NewBitmap(t.Width, t.Height)
	for b := range t.blocks().Cells {
		corner := nav.Cell{X: b.X * blockCells, Z: b.Z * blockCells}
		block := t.clip(nav.Rect{Cell: corner, W: blockCells, H: blockCells})
		if r := t.relief(cellCorner(corner)); r.low != r.high {
			t.markPassable(&cells, block, &class)
		} else if block.W > 0 && t.suits(&class, r) {
			cells.Fill(block)
		}
	}
	for i, void := range t.Void {
		if void {
			cells.Set(nav.Cell{X: int32(i) % t.Width, Z: int32(i) / t.Width}, false)
		}
	}
	return &cells
}

func (t *terrain) markPassable(cells *nav.Bitmap, block nav.Rect, class *defs.MoveClass) {
	last, suits := cornerRange{low: 1}, false // no cell has that range
	for c := range block.Cells {
		if r := t.corners[t.offset(c)]; r != last {
			last, suits = r, t.suits(class, r)
		}
		cells.Set(c, suits && class.Climbs(t.Map, c.X, c.Z))
	}
}

func (t *terrain) suits(class *defs.MoveClass, r cornerRange) bool {
	return class.Suits(int32(r.low), int32(r.high), t.SeaLevel)
}
