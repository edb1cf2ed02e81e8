// Package rows stores a child table, in which each owner has a list of rows
// that can grow and shrink many times in a tick.
//
// A list that grows moves to the end of the storage and leaves a hole, so every
// edit is cheap. Pack then closes the holes in one pass, which gives the
// canonical form: packed rows, owners in order.
package rows

import (
	"slices"
)

// Table holds a list of rows for each owner. Owners are numbered by position,
// from 0. The zero Table has no owners.
type Table[Row any] struct {
	rows, spare []Row
	spans       []span
	holes       bool
}

type span struct{ start, end int32 }

// Of returns an owner's rows. They can be edited in place until the next call
// that adds a row to the table, or packs it.
func (t *Table[Row]) Of(owner int) []Row {
	s := t.spans[owner]
	return t.rows[s.start:s.end:s.end]
}

// First returns the first of an owner's rows, or nil.
func (t *Table[Row]) First(owner int) *Row {
	if s := t.spans[owner]; s.start != s.end {
		return &t.rows[s.start]
	}
	return nil
}

// Len returns how many rows an owner has.
func (t *Table[Row]) Len(owner int) int { return int(t.spans[owner].end - t.spans[owner].start) }

// Empty reports whether the table has had no rows since it was last packed.
func (t *Table[Row]) Empty() bool { return len(t.rows) == 0 }

// AddOwner adds an owner with no rows after the others.
func (t *Table[Row]) AddOwner() {
	end := int32(len(t.rows))
	t.spans = append(t.spans, span{end, end})
}

// Append adds a row to the end of an owner's list.
func (t *Table[Row]) Append(owner int, row Row) {
	if int(t.spans[owner].end) != len(t.rows) {
		t.moveToEnd(owner, t.Of(owner))
	}
	t.holes = t.holes || owner != len(t.spans)-1
	t.rows = append(t.rows, row)
	t.spans[owner].end++
}

// Truncate keeps only the first n of an owner's rows.
func (t *Table[Row]) Truncate(owner, n int) {
	if s := &t.spans[owner]; s.end != s.start+int32(n) {
		s.end, t.holes = s.start+int32(n), true
	}
}

// TakeBack makes an owner's rows those of a list that [Table.Of] has given. The list may have been edited in place,
// cut short, or moved to larger storage.
func (t *Table[Row]) TakeBack(owner int, list []Row) {
	if n := t.Len(owner); len(list) != n || cap(list) != n {
		t.set(owner, list)
	}
}

func (t *Table[Row]) set(owner int, list []Row) {
	s := t.spans[owner]
	switch n := int(s.end - s.start); {
	case len(list) > n:
		t.moveToEnd(owner, list)
		return
	case len(list) > 0 && &list[0] != &t.rows[s.start]:
		copy(t.rows[s.start:], list)
	}
	t.Truncate(owner, len(list))
}

func (t *Table[Row]) moveToEnd(owner int, list []Row) {
	if t.holes && len(t.rows)+len(list) >= cap(t.rows) {
		t.reclaim(len(list) + 1)
	}
	start := len(t.rows)
	t.rows = append(t.rows, list...)
	t.spans[owner], t.holes = span{int32(start), int32(len(t.rows))}, true
}

// reclaim closes the holes before it asks for more storage, so that lists which take turns to grow
// need room for their rows and not for all their moves. It leaves the old rows as they were, and
// enough room to pay for the next pass.
func (t *Table[Row]) reclaim(needed int) {
	t.Pack()
	t.rows = slices.Grow(t.rows, needed+(len(t.rows)+len(t.spans))/2)
}

// DropOwners removes the owners at the given positions, which rise.
func (t *Table[Row]) DropOwners(owners []int32) {
	for _, owner := range owners {
		t.holes = t.holes || t.Len(int(owner)) > 0
	}
	t.spans = Drop(t.spans, owners)
}

// Drop removes the elements at the given positions, which rise, in place.
func Drop[T any](list []T, positions []int32) []T {
	for n, at := range positions {
		end := len(list)
		if n+1 < len(positions) {
			end = int(positions[n+1])
		}
		copy(list[int(at)-n:], list[at+1:end])
	}
	return list[:len(list)-len(positions)]
}

// Pack returns all the rows in canonical form.
func (t *Table[Row]) Pack() []Row {
	if !t.holes {
		return t.rows
	}
	t.matchSpare()
	packed := t.spare[:0]
	for spans := t.spans; len(spans) > 0; {
		// Rows that are already side by side are copied together.
		start := spans[0].start
		owners, end := shiftRun(spans, int32(len(packed))-start)
		packed = append(packed, t.rows[start:end]...)
		spans = spans[owners:]
	}
	t.rows, t.spare, t.holes = packed, t.rows, false
	return t.rows
}

// shiftRun moves the leading spans that follow one another by a distance. It returns how many
// those are, and where they ended.
func shiftRun(spans []span, by int32) (count int, end int32) {
	end = spans[0].start
	for i, s := range spans {
		if s.start != end {
			return i, end
		}
		spans[i], end = span{end + by, s.end + by}, s.end
	}
	return len(spans), end
}

// Reserve makes room for n rows in all, so that growth up to there does not
// allocate.
func (t *Table[Row]) Reserve(n int) {
	t.rows = slices.Grow(t.rows, max(n-len(t.rows), 0))
	t.matchSpare()
}

// matchSpare gives the spare storage exactly the room that the rows have. Were it
// rounded up, the two would outgrow each other at every swap.
func (t *Table[Row]) matchSpare() {
	if cap(t.spare) < cap(t.rows) {
		t.spare = make([]Row, 0, cap(t.rows))
	}
}

// Reset makes packed the table's contents. It asks count, in order, how many of
// those rows each owner has.
func (t *Table[Row]) Reset(packed []Row, owners int, count func(owner int) int32) {
	t.rows = packed
	t.spans = t.spans[:0]
	t.holes = false
	var total int32
	for owner := range owners {
		n := count(owner)
		t.spans = append(t.spans, span{total, total + n})
		total += n
	}
}
