package state

import (
	"bytes"
	"iter"
)

// Change is one difference between two snapshots: a field with both its values
// or, when Path has no Field, a row that only one of them has.
type Change struct {
	Path Path
	A, B int64 // for a row, 1 on the side that has it and 0 on the other
}

// Diff yields the differences between a and b, by table, id and field. Tables
// and fields are matched by name, and those that only one schema has are left
// out.
func Diff(a, b Snapshot) iter.Seq[Change] {
	return func(yield func(Change) bool) {
		for i := range a.Schema.Counted() {
			ta := &a.Schema[i]
			j := b.Schema.Index(ta.Name)
			if j >= 0 && b.Schema[j].Child == ta.Child &&
				!diffTable(ta, &b.Schema[j], a.Tables[i], b.Tables[j], yield) {
				return
			}
		}
	}
}

func diffTable(ta, tb *Table, a, b []byte, yield func(Change) bool) bool {
	same := Schema{*ta}.SameLayout(Schema{*tb})
	if same && bytes.Equal(a, b) {
		return true
	}
	var shared [][2]*Field
	for i := range ta.Fields {
		if j := tb.Index(ta.Fields[i].Name); j >= 0 {
			shared = append(shared, [2]*Field{&ta.Fields[i], &tb.Fields[j]})
		}
	}
	for more := true; more; {
		switch {
		case len(a) == 0 && len(b) == 0:
			return true
		case len(b) == 0 || len(a) > 0 && ta.ID(a) < tb.ID(b):
			more, a = yield(Change{Path{Table: ta.Name, ID: ta.ID(a)}, 1, 0}), a[ta.RowSize:]
		case len(a) == 0 || tb.ID(b) < ta.ID(a):
			more, b = yield(Change{Path{Table: ta.Name, ID: tb.ID(b)}, 0, 1}), b[tb.RowSize:]
		default:
			if !same || !bytes.Equal(a[:ta.RowSize], b[:tb.RowSize]) {
				more = diffRow(ta, shared, a, b, yield)
			}
			a, b = a[ta.RowSize:], b[tb.RowSize:]
		}
	}
	return false
}

func diffRow(t *Table, shared [][2]*Field, a, b []byte, yield func(Change) bool) bool {
	for _, f := range shared {
		if va, vb := f[0].Get(a), f[1].Get(b); va != vb && !yield(Change{Path{t.Name, t.ID(a), f[0].Name}, va, vb}) {
			return false
		}
	}
	return true
}
