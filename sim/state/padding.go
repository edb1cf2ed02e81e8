package state

import (
	"fmt"
	"slices"
)

// Padding is where the compiler leaves gaps in a row struct, to align its fields. The rows of a
// snapshot have no gaps, so that they are the same on every platform and every byte has a value.
// The zero Padding is that of a struct without gaps.
type Padding struct {
	runs       []byteRun // the parts of the struct between the gaps
	structSize int
	rowSize    int
}

type byteRun struct{ start, end int }

// closeGaps takes a table that has the offsets of a struct, and moves its fields together.
func (t *Table) closeGaps() Padding {
	runs := []byteRun{{0, t.IDSize()}}
	size := t.IDSize()
	for i := range t.Fields {
		f := &t.Fields[i]
		if f.Offset != runs[len(runs)-1].end {
			runs = append(runs, byteRun{f.Offset, f.Offset})
		}
		runs[len(runs)-1].end += f.Size
		f.Offset = size
		size += f.Size
	}
	if size == t.RowSize {
		return Padding{}
	}
	padding := Padding{runs: runs, structSize: t.RowSize, rowSize: size}
	t.RowSize = size
	return padding
}

// firstGap says where the first gap is, and how to fill it.
func (p Padding) firstGap(t *Table) string {
	start, end := p.runs[0].end, p.structSize
	if len(p.runs) > 1 {
		end = p.runs[1].start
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
func (p Padding) Strip(structs []byte, buffer *[]byte) []byte {
	if p.runs == nil {
		return structs
	}
	rows := (*buffer)[:0]
	for at := 0; at < len(structs); at += p.structSize {
		for _, run := range p.runs {
			rows = append(rows, structs[at+run.start:at+run.end]...)
		}
	}
	*buffer = rows
	return rows
}

// Insert is the reverse of [Padding.Strip]. It turns whole rows into what [Load] takes.
func (p Padding) Insert(rows []byte, buffer *[]byte) []byte {
	if p.runs == nil {
		return rows
	}
	size := len(rows) / p.rowSize * p.structSize
	structs := slices.Grow((*buffer)[:0], size)[:size]
	clear(structs)
	for at := 0; at < size; at += p.structSize {
		for _, run := range p.runs {
			copied := copy(structs[at+run.start:at+run.end], rows)
			rows = rows[copied:]
		}
	}
	*buffer = structs
	return structs
}
