package nav

import (
	"math/bits"
	"slices"
)

// Planner is the scratch space of searches. The slices that its methods return
// are good until the next call.
type Planner struct {
	// Steps counts the work done, in units of about one word of a bitmap. It
	// depends only on the questions asked.
	Steps int

	// claimed has the cells of each sector that belong to a patch, which between searches are none.
	// Round the map is a border of sectors that are always taken.
	claimed []uint64
	columns int32 // of claimed
	patches []patch
	open    queue
	chain   []Cell
	window  Ground
	waves   [maxWaves][windowSize]uint32
}

// NewPlanner returns a planner for maps of one size. It takes little memory until its first route.
func NewPlanner() *Planner {
	return &Planner{chain: make([]Cell, 0, maxWaves+1), window: NewGround(windowSize, windowSize)}
}

// makeRoom is for routes on a map of the given size.
func (p *Planner) makeRoom(width, height int32) {
	const longChain = 4096
	sectors := Rect{W: (width + 7) / 8, H: (height + 7) / 8}
	p.patches = make([]patch, 0, sectors.W*sectors.H)
	p.open.heap = make([]uint64, 0, sectors.W*sectors.H)
	p.chain = make([]Cell, 0, longChain)
	p.columns = sectors.W + 2
	p.claimed = slices.Repeat([]uint64{^uint64(0)}, int(p.columns*(sectors.H+2)))
	for z := range sectors.H {
		clear(p.claimed[p.sectorOf(Cell{Z: 8 * z}):][:sectors.W])
	}
}

// A sector is 8 by 8 cells, which is one word: bit 8z+x. A patch is a connected
// set of open cells within one sector, and a node of the search.
type patch struct {
	cells  uint64
	entry  Cell // where the route comes in
	before Cell // the cell of the parent patch next to entry
	cost   int32
	parent int32
}

const (
	westEdge  = 0x0101010101010101
	eastEdge  = westEdge << 7
	patchCost = 16 // steps charged for each patch

	// maxPatches bounds one search. It is enough to cross the largest map.
	maxPatches = 1 << 17
)

func corner(c Cell) Cell { return Cell{c.X &^ 7, c.Z &^ 7} }
func bit(c Cell) uint64  { return 1 << (c.Z&7<<3 | c.X&7) }

// spread returns cells and their four neighbours within the sector.
func spread(cells uint64) uint64 {
	return cells | cells<<8 | cells>>8 | cells&^eastEdge<<1 | cells&^westEdge>>1
}

// flood returns the cells of open that are connected to seed.
func flood(seed, open uint64) uint64 {
	if open == ^uint64(0) {
		return open
	}
	for {
		next := spread(seed) & open
		if next == seed {
			return seed
		}
		seed = next
	}
}

// closest returns the cell nearest to goal among cells of the sector at origin.
func closest(cells uint64, origin, goal Cell) Cell {
	best := Cell{min(max(goal.X, origin.X), origin.X+7), min(max(goal.Z, origin.Z), origin.Z+7)}
	if cells&bit(best) != 0 {
		return best
	}
	least := int32(1 << 30)
	for cells != 0 {
		z := int32(bits.TrailingZeros64(cells) >> 3)
		c := Cell{origin.X + nearestBit(cells>>(z<<3)&0xff, goal.X-origin.X), origin.Z + z}
		if d := c.squared(goal); d < least {
			best, least = c, d
		}
		cells &^= 0xff << (z << 3)
	}
	return best
}

// Route finds a way over the set cells of open from start, which must be one,
// to within reach cells of goal. It returns the corners of the way, without
// start. If there is no such way, it ends at the cell nearest to goal that can
// be reached, and arrives is false.
func (p *Planner) Route(open *Ground, start, goal Cell, reach int32) (corners []Cell, arrives bool) {
	if p.claimed == nil {
		p.makeRoom(open.width, open.height)
	}
	// Nothing is nearer to a blocked goal than its nearest open cell, so the
	// search can stop there and need not prove it by visiting the whole map.
	enough := reach * reach
	if c, found := open.Nearest(goal); found {
		enough = max(enough, c.squared(goal))
	}
	p.patches = p.patches[:0]
	p.open.clear()
	p.claim(flood(bit(start), open.sector(corner(start))), start, Cell{}, -1, 0, goal)
	last, end := int32(0), start
	for !p.open.empty() && end.squared(goal) > enough && len(p.patches) < maxPatches {
		i := p.open.pop()
		if c := closest(p.patches[i].cells, corner(p.patches[i].entry), goal); c.squared(goal) < end.squared(goal) {
			last, end = i, c
		}
		p.expand(open, i, goal)
	}
	for i := range p.patches {
		p.claimed[p.sectorOf(p.patches[i].entry)] = 0
	}
	p.Steps += patchCost * len(p.patches)
	p.trace(last, end)
	return p.tighten(open, p.tighten(open, p.chain))[1:], end.squared(goal) <= reach*reach
}

func (p *Planner) sectorOf(c Cell) int32 { return (c.Z>>3+1)*p.columns + c.X>>3 + 1 }

func (p *Planner) claim(cells uint64, entry, before Cell, parent, cost int32, goal Cell) {
	p.claimed[p.sectorOf(entry)] |= cells
	dx, dz := abs(goal.X-entry.X), abs(goal.Z-entry.Z)
	// The last term breaks the many ties of city-block distance in favour of
	// the diagonal.
	p.open.push(4*(cost+dx+dz)+max(dx, dz), int32(len(p.patches)))
	p.patches = append(p.patches, patch{cells, entry, before, cost, parent})
}

// expand claims the patches that touch patch i.
func (p *Planner) expand(open *Ground, i int32, goal Cell) {
	cells, here := p.patches[i].cells, p.sectorOf(p.patches[i].entry)
	if seeds := cells << 56 &^ p.claimed[here-p.columns]; seeds != 0 {
		p.cross(open, i, Cell{0, -1}, seeds, goal)
	}
	if seeds := cells & westEdge << 7 &^ p.claimed[here-1]; seeds != 0 {
		p.cross(open, i, Cell{-1, 0}, seeds, goal)
	}
	if seeds := cells & eastEdge >> 7 &^ p.claimed[here+1]; seeds != 0 {
		p.cross(open, i, Cell{1, 0}, seeds, goal)
	}
	if seeds := cells >> 56 &^ p.claimed[here+p.columns]; seeds != 0 {
		p.cross(open, i, Cell{0, 1}, seeds, goal)
	}
}

// cross claims the patches that hold any of seeds, which are cells of the sector a step from patch i.
func (p *Planner) cross(open *Ground, i int32, step Cell, seeds uint64, goal Cell) {
	from, cost := p.patches[i].entry, p.patches[i].cost
	next := corner(Cell{from.X + 8*step.X, from.Z + 8*step.Z})
	cells := open.sector(next)
	for seeds &= cells; seeds != 0; {
		entry := closest(seeds, next, from)
		found, before := flood(bit(entry), cells), Cell{entry.X - step.X, entry.Z - step.Z}
		p.claim(found, entry, before, i, cost+abs(entry.X-from.X)+abs(entry.Z-from.Z), goal)
		seeds &^= found
	}
}

// trace fills the chain with cells from the start to end, which is in patch
// last, such that the line from each to the next is open.
func (p *Planner) trace(last int32, end Cell) {
	p.chain = p.chain[:0]
	for i := last; i >= 0; i = p.patches[i].parent {
		n := &p.patches[i]
		p.chain = append(p.chain, end)
		if n.cells != ^uint64(0) {
			p.walkBack(n, end)
		} else if end != n.entry {
			p.chain = append(p.chain, n.entry)
		}
		end = n.before
	}
	slices.Reverse(p.chain)
}

// walkBack adds each cell of a shortest way from c to the patch's entry.
func (p *Planner) walkBack(n *patch, c Cell) {
	var waves [64]uint64
	depth := 0
	for waves[0] = bit(n.entry); waves[depth]&bit(c) == 0; depth++ {
		waves[depth+1] = spread(waves[depth]) & n.cells
	}
	for depth--; depth >= 0; depth-- {
		c = closest(spread(bit(c))&waves[depth], corner(c), n.entry)
		p.chain = append(p.chain, c)
	}
}

// tighten drops, in place, the cells of a chain that an open line can skip.
func (p *Planner) tighten(open *Ground, chain []Cell) []Cell {
	kept := 1
	for at := 0; at < len(chain)-1; kept++ {
		from := chain[kept-1].centre()
		at++
		// Gallop ahead while the line stays open, then close in.
		for stride, growing := 1, true; stride > 0; {
			ahead := min(at+stride, len(chain)-1)
			if ahead > at && p.Line(open, from, chain[ahead].centre()) {
				at = ahead
			} else {
				growing = false
			}
			if growing {
				stride *= 2
			} else {
				stride /= 2
			}
		}
		chain[kept] = chain[at]
	}
	return chain[:kept]
}

// Line is [Ground.Line], charged to the planner.
func (p *Planner) Line(open *Ground, from, to Point) bool {
	ok, steps := open.Line(from, to)
	p.Steps += steps
	return ok
}

func abs(n int32) int32 { return max(n, -n) }
