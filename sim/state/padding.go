package state

import (
	"fmt"
	"slices"
)

// Padding is where the compiler leaves gaps in a row struct, to align its fields. The rows of a
// snapshot have no gaps, so that they are the same on every platform and every byte has a value.
// The zero Padding is that of a struct without gaps.
type Padding struct{ strip, insert *rowCopier }

// closeGaps moves together the fields of a table that has the offsets of a struct.
func (t *Table) closeGaps() (p Padding) {
	padded := *t
	padded.Fields = slices.Clone(t.Fields)
	t.pack()
	if t.RowSize != padded.RowSize {
		p.strip, _ = planCopy(&padded, t)
		p.insert, _ = planCopy(t, &padded)
	}
	return p
}

// firstGap says where the first gap is, and how to fill it.
func (p Padding) firstGap(t *Table) string {
	runs := p.strip.runs
	start, end := runs[0].size, p.strip.fromSize
	if len(runs) > 1 {
		end = runs[1].from
	}
	after := "its id"
	for _, f := range t.Fields {
		if f.Offset < start {
			after = "the field " + f.Name
		}
	}
	return fmt.Sprintf("has padding after %s; add `Spare%d [%d]uint8` there", after, start, end-start)
}

// Strip turns the [Bytes] of some structs into the rows of a snapshot. If there are no gaps, that
// is the same memory. Otherwise it is a copy in the buffer.
func (p Padding) Strip(structs []byte, buffer *[]byte) []byte { return p.strip.apply(structs, buffer) }

// Insert is the reverse of [Padding.Strip]. It turns whole rows into what [Load] takes.
func (p Padding) Insert(rows []byte, buffer *[]byte) []byte { return p.insert.apply(rows, buffer) }

// pack sets the offsets so that the fields follow one another without gaps.
func (t *Table) pack() {
	t.RowSize = t.IDSize()
	for i := range t.Fields {
		t.Fields[i].Offset = t.RowSize
		t.RowSize += t.Fields[i].Size
	}
}
