package sim

import (
	"fmt"
	"slices"

	"github.com/kbot-replay/kbot-replay/fixed"
)

// grid sorts units by position into square buckets. The order within a bucket
// depends on history, so no result may depend on it.
type grid struct {
	columns, rows int32
	firsts        []int32   // by bucket, the position plus one of its first unit, or 0
	sides         []sideSet // by bucket, includes the side of every unit in it
	bands         []sideSet // the same by row of buckets
	next          []int32   // by unit, the position plus one of the next in its bucket
}

const bucketShift = 16 + 6 // a bucket is 64 wu wide

func newGrid(t *terrain) grid {
	columns, rows := int32(t.size.X>>bucketShift)+1, int32(t.size.Z>>bucketShift)+1
	return grid{
		columns: columns, rows: rows,
		firsts: make([]int32, columns*rows), sides: make([]sideSet, columns*rows), bands: make([]sideSet, rows),
	}
}

func (g *grid) bucketAt(at fixed.Vec2) int32 {
	return int32(at.Z>>bucketShift)*g.columns + int32(at.X>>bucketShift)
}

// add enters the last of units.
func (g *grid) add(units []unit) {
	g.next = append(g.next, 0)
	g.enter(units, len(units)-1)
}

func (g *grid) enter(units []unit, i int) {
	b := g.bucketAt(units[i].at())
	g.next[i], g.firsts[b] = g.firsts[b], int32(i+1)
	g.sides[b] |= 1 << units[i].Side
	g.bands[units[i].Pos.Z>>bucketShift] |= g.sides[b]
}

func sameBucket(a, b fixed.Vec2) bool { return ((a.X^b.X)|(a.Z^b.Z))>>bucketShift == 0 }

// moved follows a unit that was at from.
func (g *grid) moved(units []unit, i int, from fixed.Vec2) {
	if sameBucket(from, units[i].at()) {
		return
	}
	b := g.bucketAt(from)
	link := &g.firsts[b]
	for int(*link) != i+1 {
		link = &g.next[*link-1]
	}
	*link = g.next[i]
	if g.firsts[b] == 0 {
		g.sides[b] = 0
	}
	g.enter(units, i)
}

func (g *grid) rebuild(units []unit) {
	clear(g.firsts)
	clear(g.sides)
	clear(g.bands)
	g.next = slices.Grow(g.next[:0], len(units))[:len(units)]
	for i := range units {
		g.enter(units, i)
	}
}

// staleEntry names a part of the grid that does not follow from the units, or returns "".
func (g *grid) staleEntry(units []unit) string {
	listed := make([]bool, len(units))
	for n := g.nextInUse(0); n < len(g.firsts); n = g.nextInUse(n + 1) {
		for link := g.firsts[n]; link != 0; link = g.next[link-1] {
			if int(link) > len(units) || listed[link-1] || g.bucketAt(units[link-1].at()) != int32(n) ||
				!(g.sides[n] & g.bands[int32(n)/g.columns]).has(units[link-1].Side) {
				return fmt.Sprintf("bucket (%d, %d)", int32(n)%g.columns, int32(n)/g.columns)
			}
			listed[link-1] = true
		}
	}
	if i := slices.Index(listed, false); i >= 0 {
		return fmt.Sprintf("the entry of unit[%d]", units[i].ID)
	}
	return ""
}

// nextInUse returns the first bucket from n on that has a unit, or the number of buckets.
func (g *grid) nextInUse(n int) int {
	const stride = 8 // most buckets are empty
	for ; n+stride <= len(g.firsts); n += stride {
		if b := g.firsts[n : n+stride]; b[0]|b[1]|b[2]|b[3]|b[4]|b[5]|b[6]|b[7] != 0 {
			break
		}
	}
	for n < len(g.firsts) && g.firsts[n] == 0 {
		n++
	}
	return n
}

// near returns the positions of the living units of the given sides whose
// centres are within radius of a point, in no particular order. Carried units
// are left out. The slice is good until the next call.
func (w *World) near(point fixed.Vec2, radius fixed.Num, sides sideSet) []int32 {
	g := &w.grid
	w.found = w.found[:0]
	west, east := bucketsWithin(point.X, radius, g.columns)
	north, south := bucketsWithin(point.Z, radius, g.rows)
	if radius < 0 || west >= east || north >= south {
		return w.found
	}
	for z, band := range g.bands[north:south] {
		if band&sides == 0 {
			continue
		}
		start := (north+z)*int(g.columns) + west
		for x, present := range g.sides[start:][:east-west] {
			if present&sides != 0 {
				w.searchBucket(g.firsts[start+x], point, radius, sides)
			}
		}
	}
	return w.found
}

// bucketsWithin returns the range of the columns or rows that are within radius of a coordinate.
func bucketsWithin(middle, radius fixed.Num, buckets int32) (first, end int) {
	first = int(max((int64(middle)-int64(radius))>>bucketShift, 0))
	end = int(min((int64(middle)+int64(radius))>>bucketShift+1, int64(buckets)))
	return first, end
}

func (w *World) searchBucket(first int32, point fixed.Vec2, radius fixed.Num, sides sideSet) {
	for link := first; link != 0; link = w.grid.next[link-1] {
		if u := &w.units[link-1]; sides.has(u.Side) && u.near(point, radius) && u.Fate == alive && u.Carrier == 0 {
			w.found = append(w.found, link-1)
		}
	}
}

// nearInOrder is near, in id order, in a slice that later searches leave alone.
func (w *World) nearInOrder(point fixed.Vec2, radius fixed.Num, sides sideSet) []int32 {
	w.chosen = append(w.chosen[:0], w.near(point, radius, sides)...)
	slices.Sort(w.chosen)
	return w.chosen
}
