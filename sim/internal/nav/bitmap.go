// Package nav finds ways across a map of cells. It works on bitmaps, 64 cells
// at a time, and keeps nothing between searches but scratch space, so a result
// depends only on the bitmaps that it is given.
package nav

import (
	"bytes"
	"math/bits"

	"github.com/kbot-replay/kbot-replay/sim/state"
)

// Cell is a position on the map's grid.
type Cell struct{ X, Z int32 }

// Rect is a block of cells: its north-west cell and its size.
type Rect struct {
	Cell
	W, H int32
}

// Contains reports whether c is one of r's cells.
func (r Rect) Contains(c Cell) bool {
	return uint32(c.X-r.X) < uint32(r.W) && uint32(c.Z-r.Z) < uint32(r.H)
}

// Overlaps reports whether two blocks share a cell.
func (r Rect) Overlaps(s Rect) bool {
	return r.X < s.X+s.W && s.X < r.X+r.W && r.Z < s.Z+s.H && s.Z < r.Z+r.H
}

// Clip returns the part of r that lies on a map of the given size.
func (r Rect) Clip(width, height int32) Rect {
	x, z := max(r.X, 0), max(r.Z, 0)
	return Rect{Cell{x, z}, max(min(r.X+r.W, width)-x, 0), max(min(r.Z+r.H, height)-z, 0)}
}

// Grow returns r with a margin of n cells all round.
func (r Rect) Grow(n int32) Rect { return Rect{Cell{r.X - n, r.Z - n}, r.W + 2*n, r.H + 2*n} }

// Cells yields r's cells, row by row.
func (r Rect) Cells(yield func(Cell) bool) {
	for z := r.Z; z < r.Z+r.H; z++ {
		for x := r.X; x < r.X+r.W; x++ {
			if !yield(Cell{x, z}) {
				return
			}
		}
	}
}

// Bitmap has one bit for each cell. Cells off the map read as clear.
type Bitmap struct {
	width, height int32
	stride        int32 // words in a row, with an empty one at each end so that Span needs no edge cases
	words         []uint64
}

// NewBitmap returns a clear bitmap.
func NewBitmap(width, height int32) Bitmap {
	stride := (width+63)/64 + 2
	return Bitmap{width, height, stride, make([]uint64, stride*height)}
}

// Clear clears every bit.
func (b *Bitmap) Clear() { clear(b.words) }

// Differs returns the first cell in which two bitmaps of one size differ.
func (b *Bitmap) Differs(other *Bitmap) (c Cell, found bool) {
	const wordBits = 64
	if same(b.words, other.words) {
		return Cell{}, false
	}
	for i, word := range b.words {
		if changed := word ^ other.words[i]; changed != 0 {
			column := int32(i)%b.stride - 1 // a word of margin comes first
			return Cell{column*wordBits + int32(bits.TrailingZeros64(changed)), int32(i) / b.stride}, true
		}
	}
	return Cell{}, false
}

// Get reports whether a cell's bit is set.
func (b *Bitmap) Get(c Cell) bool {
	return uint32(c.X) < uint32(b.width) && uint32(c.Z) < uint32(b.height) &&
		b.words[c.Z*b.stride+c.X>>6+1]>>(c.X&63)&1 != 0
}

// Set sets or clears the bit of a cell on the map.
func (b *Bitmap) Set(c Cell, on bool) {
	word := &b.words[c.Z*b.stride+c.X>>6+1]
	*word &^= 1 << (c.X & 63)
	if on {
		*word |= 1 << (c.X & 63)
	}
}

// Span returns the 64 cells from (x, z) eastward, the first in the low bit.
func (b *Bitmap) Span(x, z int32) uint64 {
	if uint32(z) >= uint32(b.height) || uint32(x+64) >= uint32(b.width+64) {
		return 0
	}
	at, shift := z*b.stride+x>>6+1, uint(x&63)
	return b.words[at]>>shift | b.words[at+1]<<(63-shift)<<1
}

// spans is [Bitmap.Span] for each of some rows from z down.
func (b *Bitmap) spans(rows []uint64, x, z int32) {
	if z < 0 || int(z)+len(rows) > int(b.height) || uint32(x) >= uint32(b.width) {
		for i := range rows {
			rows[i] = b.Span(x, z+int32(i))
		}
		return
	}
	at, stride := uint(z*b.stride+x>>6+1), uint(b.stride)
	words, shift := b.words, uint(x)%64
	for i := range rows {
		rows[i] = words[at]>>shift | words[at+1]<<1<<(63-shift)
		at += stride
	}
}

// low returns a word with its low n bits set, for n from 1 up.
func low(n int32) uint64 { return ^uint64(0) >> (uint(64-min(n, 64)) & 63) }

// AnyOutside reports whether any cell of r that is not also in skip is set.
// Both are at most 32 cells wide.
func (b *Bitmap) AnyOutside(r, skip Rect) bool {
	whole := low(r.W)
	beside := whole // in a row that skip shares
	if r.Overlaps(skip) {
		beside &^= low(skip.X+skip.W-r.X) &^ (1<<(max(skip.X-r.X, 0)&63) - 1)
	}
	for z := r.Z; z < r.Z+r.H; z++ {
		cells := whole
		if uint32(z-skip.Z) < uint32(skip.H) {
			cells = beside
		}
		if cells != 0 && b.Span(r.X, z)&cells != 0 {
			return true
		}
	}
	return false
}

// Any reports whether any cell of r, which is at most 32 cells wide, is set.
func (b *Bitmap) Any(r Rect) bool { return b.AnyOutside(r, Rect{Cell: r.Cell}) }

// FillDisc sets the cells within radius of centre.
func (b *Bitmap) FillDisc(centre Cell, radius int32) {
	if radius >= int32(len(discs)) || !(Rect{W: b.width, H: b.height}).Contains(centre) {
		b.fillAnyDisc(centre, radius)
		return
	}
	west, north := centre.X-radius, centre.Z-radius
	rows := discs[radius][max(-north, 0):min(2*radius+1, b.height-north)]
	onMap := low(b.width-west) &^ (1<<(max(-west, 0)&63) - 1)
	at, stride := uint(max(north, 0)*b.stride+west>>6+1), uint(b.stride)
	words, shift := b.words, uint(west)%64
	for _, row := range rows {
		row &= onMap
		words[at] |= row << shift
		words[at+1] |= row >> 1 >> (63 - shift)
		at += stride
	}
}

// discs has the rows of each disc that is no wider than a word, by radius.
var discs = func() (rows [32][]uint64) {
	for radius := range int32(len(rows)) {
		b := NewBitmap(64, 2*radius+1)
		b.fillAnyDisc(Cell{radius, radius}, radius)
		for z := range b.height {
			rows[radius] = append(rows[radius], b.Span(0, z))
		}
	}
	return rows
}()

func (b *Bitmap) fillAnyDisc(centre Cell, radius int32) {
	half := radius
	for dz := int32(0); dz <= radius; dz++ {
		for half*half+dz*dz > radius*radius {
			half--
		}
		west, east := max(centre.X-half, 0), min(centre.X+half, b.width-1)
		for word := west >> 6; word <= east>>6; word++ {
			run := low(east-word<<6+1) &^ (1<<(max(west-word<<6, 0)&63) - 1)
			if z := centre.Z - dz; uint32(z) < uint32(b.height) {
				b.words[z*b.stride+word+1] |= run
			}
			if z := centre.Z + dz; uint32(z) < uint32(b.height) {
				b.words[z*b.stride+word+1] |= run
			}
		}
	}
}

// Nearest returns the set cell nearest to c within 31 cells on each axis.
func (b *Bitmap) Nearest(c Cell) (nearest Cell, found bool) {
	best := int32(1 << 30)
	for dz := int32(0); dz < 32 && dz*dz < best; dz++ {
		for _, z := range [2]int32{c.Z + dz, c.Z - dz} {
			if row := b.Span(c.X-31, z) & low(63); row != 0 {
				at := Cell{c.X - 31 + nearestBit(row, 31), z}
				if d := at.squared(c); d < best {
					nearest = at
					best = d
					found = true
				}
			}
		}
	}
	return nearest, found
}

// nearestBit returns the position of the set bit of row that is nearest to x.
func nearestBit(row uint64, x int32) int32 {
	x = min(max(x, 0), 63)
	up, down := int32(bits.TrailingZeros64(row>>x)), int32(bits.LeadingZeros64(row<<(63-x)))
	if up <= down {
		return x + up
	}
	return x - down
}

func (c Cell) squared(to Cell) int32 { return (c.X-to.X)*(c.X-to.X) + (c.Z-to.Z)*(c.Z-to.Z) }

// same is slices.Equal, at the speed of comparing memory.
func same(a, b []uint64) bool { return bytes.Equal(state.Bytes(a), state.Bytes(b)) }

// Fill sets the cells of r, which is on the map and within one word of each row.
func (b *Bitmap) Fill(r Rect) {
	for z := r.Z; z < r.Z+r.H; z++ {
		b.words[z*b.stride+r.X>>6+1] |= low(r.W) << (r.X & 63)
	}
}
