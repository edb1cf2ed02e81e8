package nav

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// field is the naive twin of a Bitmap.
type field struct {
	Rect
	set map[Cell]bool
}

// anyField draws a size that ends on either side of a word or a sector.
func anyField(t *rapid.T) field {
	side := rapid.SampledFrom([]int32{40, 64, 65, 63, 130, 128, 9, 8, 1})
	return scatter(t, Rect{W: side.Draw(t, "width"), H: side.Draw(t, "height")})
}

// scatter sets every cell, then clears walls and single cells.
func scatter(t *rapid.T, area Rect) field {
	f := field{area, map[Cell]bool{}}
	random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	percent := rapid.SampledFrom([]int{100, 98, 85, 62, 1}).Draw(t, "percent")
	for c := range area.Cells {
		f.set[c] = random.IntN(100) < percent
	}
	for range random.IntN(8) {
		wall := Rect{Cell{random.Int32N(area.W), random.Int32N(area.H)}, 1 + random.Int32N(3), 1 + random.Int32N(60)}
		if random.IntN(2) == 0 {
			wall.W, wall.H = wall.H, wall.W
		}
		for c := range wall.Cells {
			delete(f.set, c)
		}
	}
	return f
}

func (f field) bitmap() *Bitmap {
	b := NewBitmap(f.W, f.H)
	for c := range f.Cells {
		b.Set(c, f.set[c])
	}
	return &b
}

func (f field) ground() *Ground {
	g, solid := NewGround(f.W, f.H), NewBitmap(f.W, f.H)
	g.Fit(f.bitmap(), &solid, 1, 1, f.Rect)
	return &g
}

// plainGround has no bands, so it is read row by row.
func (f field) plainGround() *Ground {
	g := NewGround(f.W, f.H)
	g.Bitmap = *f.bitmap()
	return &g
}

func wantBands(t *rapid.T, g *Ground) {
	wantBits(t, &g.bands, func(c Cell) bool {
		column := slices.Collect(Rect{Cell{c.X, 8 * c.Z}, 1, 8}.Cells)
		return !slices.ContainsFunc(column, func(c Cell) bool { return !g.Get(c) })
	})
}

func (f field) count(r Rect) (n int32) {
	for c := range r.Cells {
		if f.set[c] {
			n++
		}
	}
	return n
}

func cellIn(t *rapid.T, r Rect) Cell {
	return Cell{r.X + rapid.Int32Range(0, r.W-1).Draw(t, "x"), r.Z + rapid.Int32Range(0, r.H-1).Draw(t, "z")}
}

func rectIn(t *rapid.T, r Rect, most int32) Rect {
	return Rect{cellIn(t, r), rapid.Int32Range(1, most).Draw(t, "w"), rapid.Int32Range(1, most).Draw(t, "h")}
}

// wantBits also looks beyond the edges, and at the bits that pad each row.
func wantBits(t *rapid.T, b *Bitmap, want func(Cell) bool) {
	area := Rect{W: b.width, H: b.height}
	twin := field{area, map[Cell]bool{}}
	for c := range area.Grow(2).Cells {
		twin.set[c] = area.Contains(c) && want(c)
		if b.Get(c) != twin.set[c] {
			t.Fatalf("cell %v is %v", c, b.Get(c))
		}
	}
	if _, differs := b.Differs(twin.bitmap()); differs {
		t.Fatal("a bit is set off the map")
	}
}

func TestRectsMatchTheirCells(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		board := Rect{W: 8, H: 6}
		r, s := rectIn(t, board.Grow(5), 9), rectIn(t, board.Grow(5), 9)
		cells := slices.Collect(r.Cells)
		if r.Contains(s.Cell) != slices.Contains(cells, s.Cell) ||
			r.Overlaps(s) != slices.ContainsFunc(cells, s.Contains) {
			t.Error("Contains or Overlaps is wrong")
		}
		want := slices.DeleteFunc(cells, func(c Cell) bool { return !board.Contains(c) })
		if got := slices.Collect(r.Clip(board.W, board.H).Cells); !slices.Equal(got, want) {
			t.Errorf("clips to %v, want %v", got, want)
		}
	})
}

func TestSpanAndAnyMatchSingleCells(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f := anyField(t)
		b, z := f.bitmap(), cellIn(t, f.Grow(1)).Z
		for x := int32(-130); x < f.W+70; x++ {
			for i := range int32(64) {
				if (b.Span(x, z)>>i&1 != 0) != f.set[Cell{x + i, z}] {
					t.Fatalf("bit %d of Span(%d, %d) is wrong", i, x, z)
				}
			}
		}
		for range 20 {
			r := rectIn(t, f.Grow(4), 32)
			skip := rectIn(t, r.Grow(6), 32)
			outside := slices.ContainsFunc(slices.Collect(r.Cells), func(c Cell) bool {
				return f.set[c] && !skip.Contains(c)
			})
			if b.Any(r) != (f.count(r) > 0) || b.AnyOutside(r, skip) != outside {
				t.Fatalf("in %v, Any is %v and AnyOutside(%v) is %v", r, b.Any(r), skip, b.AnyOutside(r, skip))
			}
		}
	})
}

func TestSpansMatchEachSpan(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f := anyField(t)
		b, at := f.bitmap(), cellIn(t, f.Grow(4))
		rows := make([]uint64, rapid.IntRange(0, 40).Draw(t, "rows"))
		b.spans(rows, at.X, at.Z)
		for i, row := range rows {
			if want := b.Span(at.X, at.Z+int32(i)); row != want {
				t.Fatalf("row %d from %v is %x, want %x", i, at, row, want)
			}
		}
	})
}

func TestFillDiscMatchesDistances(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f := anyField(t)
		b, centre := f.bitmap(), cellIn(t, f.Rect)
		radius := rapid.OneOf(rapid.Int32Range(0, 33), rapid.Int32Range(0, 150)).Draw(t, "radius")
		b.FillDisc(centre, radius)
		wantBits(t, b, func(c Cell) bool { return f.set[c] || c.squared(centre) <= radius*radius })
	})
}

func TestFitMatchesTryingEachCell(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f := anyField(t)
		size, fits, solid := rectIn(t, f.Rect, 32), NewGround(f.W, f.H), NewLayer(f.W, f.H)
		ground, building := f.bitmap(), rectIn(t, f.Grow(2), 8)
		fits.Fit(ground, &solid.Bitmap, size.W, size.H, f.Rect)
		for _, n := range []int{1, -1} {
			solid.Add(building, n)
			fits.Fit(ground, &solid.Bitmap, size.W, size.H, building)
			wantBands(t, &fits)
			wantBits(t, &fits.Bitmap, func(corner Cell) bool {
				for c := range (Rect{corner, size.W, size.H}).Cells {
					if !ground.Get(c) || n > 0 && building.Contains(c) {
						return false
					}
				}
				return true
			})
		}
	})
}

func TestLayerForgetsTheOrderOfEdits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		area := Rect{W: 70, H: 9}
		layer, fresh := NewLayer(area.W, area.H), NewLayer(area.W, area.H)
		all := rapid.SliceOf(rapid.Custom(func(t *rapid.T) Rect { return rectIn(t, area.Grow(3), 9) })).Draw(t, "all")
		for _, r := range all {
			layer.Add(r, 1)
			fresh.Add(r, 1)
		}
		fresh.Clear()
		var kept []Rect
		for _, r := range rapid.Permutation(all).Draw(t, "order") {
			if rapid.Bool().Draw(t, "remove") {
				layer.Add(r, -1)
			} else {
				fresh.Add(r, 1)
				kept = append(kept, r)
			}
		}
		wantBits(t, &layer.Bitmap, func(c Cell) bool {
			return slices.ContainsFunc(kept, func(r Rect) bool { return r.Contains(c) })
		})
		if _, differs := layer.Differs(&fresh); differs {
			t.Error("the layer differs from one built afresh")
		}
	})
}

func TestNearestMatchesTryingEachCell(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f := anyField(t)
		from, least := cellIn(t, f.Grow(35)), int32(math.MaxInt32)
		for c := range (Rect{from, 1, 1}).Grow(31).Cells {
			if f.set[c] {
				least = min(least, c.squared(from))
			}
		}
		if got, found := f.bitmap().Nearest(from); found != (least < math.MaxInt32) ||
			found && (!f.set[got] || got.squared(from) != least) {
			t.Fatalf("got %v, %v; the least squared distance is %d", got, found, least)
		}
	})
}

// crosses reports whether a segment meets a clear cell, once each cell has grown
// by margin sixteenths on every side.
func (f field) crosses(from, to Point, margin float64) bool {
	box := Rect{Cell{min(from.X, to.X) >> 4, min(from.Z, to.Z) >> 4}, abs(to.X-from.X)>>4 + 1, abs(to.Z-from.Z)>>4 + 1}
	for c := range box.Grow(1).Cells {
		enter, leave := 0.0, 1.0
		for _, axis := range [2][3]int32{{c.X, from.X, to.X}, {c.Z, from.Z, to.Z}} {
			edge, length := float64(axis[0]*16-axis[1]), float64(axis[2]-axis[1])
			a, b := (edge-margin)/length, (edge+16+margin)/length
			enter, leave = max(enter, min(a, b)), min(leave, max(a, b))
		}
		if enter <= leave && !f.set[c] {
			return true
		}
	}
	return false
}

// slack is how near to a cell's edge, in sixteenths, the rounded slope may go either way.
const slack = 0.05

func TestLineMatchesClippingEachCell(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f := anyField(t)
		b, points := f.ground(), Rect{W: 16 * f.W, H: 16 * f.H}.Grow(4)
		for range 10 {
			from, to := Point(cellIn(t, points)), Point(cellIn(t, points))
			open, steps := b.Line(from, to)
			if plain, plainSteps := f.plainGround().Line(from, to); plain != open || plainSteps != steps {
				t.Fatalf("Line(%v, %v) is %v in %d steps, but %v in %d without bands",
					from, to, open, steps, plain, plainSteps)
			}
			if open && f.crosses(from, to, -slack) || !open && !f.crosses(from, to, slack) {
				t.Fatalf("Line(%v, %v) is %v", from, to, open)
			}
			if back, _ := b.Line(to, from); back != open {
				t.Fatalf("Line(%v, %v) depends on the direction", from, to)
			}
		}
	})
}
