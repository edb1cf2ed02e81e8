package nav

// Ground is the cells at which a footprint can stand. Most of a map is open, so it also knows
// where searches and lines can take eight rows at a time.
type Ground struct {
	Bitmap
	bands Bitmap   // a row for each eight; a bit is set only if it is set in all of those
	row   []uint64 // scratch space of Fit
}

// NewGround returns ground on which nothing can stand.
func NewGround(width, height int32) Ground {
	cells := NewBitmap(width, height)
	return Ground{cells, NewBitmap(width, height/8), make([]uint64, cells.stride)}
}

// Differs returns a cell in which two grounds of one size differ, or the first of a band's.
func (g *Ground) Differs(other *Ground) (c Cell, found bool) {
	if c, found := g.Bitmap.Differs(&other.Bitmap); found {
		return c, true
	}
	c, found = g.bands.Differs(&other.bands)
	return Cell{c.X, 8 * c.Z}, found
}

// Fit recomputes g near changed, so that a cell is set when a footprint of w by
// h cells with its corner there lies wholly on passable and off solid.
func (g *Ground) Fit(passable, solid *Bitmap, w, h int32, changed Rect) {
	area := Rect{
		Cell{changed.X - w + 1, changed.Z - h + 1}, changed.W + w - 1, changed.H + h - 1,
	}.Clip(g.width, g.height-h+1)
	if area.W == 0 || area.H == 0 {
		return
	}
	west, east := area.X>>6+1, (area.X+area.W-1)>>6+1 // words
	// A footprint may reach into the next word to the east.
	row := g.row[:east+2-west]
	for z := area.Z; z < area.Z+area.H; z++ {
		first := z*g.stride + west
		copy(row, passable.words[first:])
		for at := first; at < first+h*g.stride; at += g.stride {
			open, taken := passable.words[at:][:len(row)], solid.words[at:][:len(row)]
			for i := range row {
				row[i] &= open[i] &^ taken[i]
			}
		}
		for i := 1; i < len(row); i++ {
			g.words[int(first)+i-1] = widen(row[i-1], row[i], w)
		}
	}
	for band := area.Z / 8; band < min((area.Z+area.H+7)/8, g.bands.height); band++ {
		g.sumUp(band, west, east)
	}
}

// widen returns the cells of near that begin a run of w, which may go on into far.
func widen(near, far uint64, w int32) uint64 {
	if near&far == ^uint64(0) {
		return near
	}
	runs := near
	for shift := int32(1); shift < w; shift++ {
		runs &= near>>(shift&63) | far<<(-shift&63)
	}
	return runs
}

// sumUp recomputes some words of a band.
func (g *Ground) sumUp(band, west, east int32) {
	for word := west; word <= east; word++ {
		all := ^uint64(0)
		for z := 8 * band; z < 8*band+8; z++ {
			all &= g.words[z*g.stride+word]
		}
		g.bands.words[band*g.stride+word] = all
	}
}

// sector returns the cells of the sector whose corner is c, which is on the map.
func (g *Ground) sector(c Cell) (cells uint64) {
	word, shift := c.X>>6+1, c.X&63
	if band := c.Z >> 3; band < g.bands.height && g.bands.words[band*g.stride+word]>>shift&0xff == 0xff {
		return ^uint64(0)
	}
	for z := range min(8, g.height-c.Z) {
		cells |= g.words[(c.Z+z)*g.stride+word] >> shift & 0xff << (z << 3 & 63)
	}
	return cells
}

// Point is a position in sixteenths of a cell.
type Point struct{ X, Z int32 }

// centre returns the middle of a cell.
func (c Cell) centre() Point { return Point{c.X<<4 + 8, c.Z<<4 + 8} }

// Line reports whether every cell that the segment touches is set, and how many
// steps it takes to find out, at one for each 64 cells of a row.
func (g *Ground) Line(from, to Point) (open bool, steps int) {
	if from.Z > to.Z {
		from, to = to, from
	}
	z, last := from.Z>>4, to.Z>>4
	var slope int64
	if z != last {
		slope = int64(to.X-from.X) << 16 / int64(to.Z-from.Z)
	}
	enter, x := from.X>>4, int64(from.X)<<16+slope*int64(16-from.Z&15)
	for z <= last {
		rows, leave := int32(1), int32(x>>20)
		if z == last {
			leave = to.X >> 4
		} else if beyond := int32((x + 7*slope<<4) >> 20); z&7 == 0 && z+8 <= last && g.crosses(z>>3, enter, beyond) {
			rows, leave = 8, beyond
			steps += 8
		}
		for west, east := min(enter, leave), max(enter, leave); rows == 1 && west <= east; west += 64 {
			steps++
			if ^g.Span(west, z)&low(east-west+1) != 0 {
				return false, steps
			}
		}
		enter = leave
		z += rows
		x += int64(rows) * slope << 4
	}
	return true, steps
}

// crosses reports whether a band is open between two columns that are less than 64 apart.
func (g *Ground) crosses(band, a, b int32) bool {
	west, width := min(a, b), abs(a-b)+1
	return width <= 64 && ^g.bands.Span(west, band)&low(width) == 0
}
