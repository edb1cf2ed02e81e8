package sketch

import (
	"slices"

	"github.com/kbot-replay/kbot-replay/replay/internal/relayout"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// Column names a field of a table or, with no Field, the table's row count.
type Column struct{ Table, Field string }

// Columns returns the columns whose sums differ, matched by name. Each of those
// fields differs in some row, or is not zero in a row that only one side has.
func Columns(a, b *Sketch) (differing []Column) {
	for i := range a.schema {
		ta, j := &a.schema[i], b.schema.Index(a.schema[i].Name)
		if j < 0 || b.schema[j].Child != ta.Child {
			continue
		}
		tb, sumsA, sumsB := &b.schema[j], a.table(i), b.table(j)
		if sumsA[0] != sumsB[0] {
			differing = append(differing, Column{Table: ta.Name})
		}
		for fa := range ta.Fields {
			fb := tb.Index(ta.Fields[fa].Name)
			if fb >= 0 && wrap(&ta.Fields[fa], wrap(&tb.Fields[fb], sumsB[1+fb]-sumsA[1+fa])) != 0 {
				differing = append(differing, Column{ta.Name, ta.Fields[fa].Name})
			}
		}
	}
	if areOpen(a, b) {
		differing = slices.Concat(differing, a.ownColumns(b.schema), b.ownColumns(a.schema))
	}
	return differing
}

// areOpen reports whether two sketches have other schemas, and what one lacks is absent.
func areOpen(a, b *Sketch) bool {
	return a.schema.Nested() && !a.schema.SameLayout(b.schema) && relayout.IsOpen(a.schema) && relayout.IsOpen(b.schema)
}

// ownColumns returns the columns that hold something, and that another schema lacks.
func (s *Sketch) ownColumns(other state.Schema) (own []Column) {
	for i, t := range s.schema {
		j, sums := other.Index(t.Name), s.table(i)
		if j < 0 && sums[0] != 0 {
			own = append(own, Column{Table: t.Name})
		}
		for f, field := range t.Fields {
			if (j < 0 || other[j].Index(field.Name) < 0) && sums[1+f] != 0 {
				own = append(own, Column{t.Name, field.Name})
			}
		}
	}
	return own
}

// Comparable reports whether [Columns] can be relied on. It cannot if a value that has a
// column in one schema may have none in the other, or is held in another form there.
func Comparable(a, b *Sketch) bool {
	if relayout.IsOpen(a.schema) != relayout.IsOpen(b.schema) {
		return false
	}
	hasOthers := func(s *Sketch) bool { return s.table(s.schema.Counted() - 1)[0] != 0 }
	return !areOpen(a, b) || !hasOthers(a) && !hasOthers(b)
}

// table returns a table's sums: its row count, then its fields.
func (s *Sketch) table(i int) []int64 {
	return s.sums[firstColumn(s.schema, i):][:1+len(s.schema[i].Fields)]
}

// Len returns the number of rows in the named table, or 0 if there is none.
func (s *Sketch) Len(table string) int64 {
	if i := s.schema.Index(table); i >= 0 {
		return s.table(i)[0]
	}
	return 0
}

// Sole returns the value of a field, given that its row is the only one of its
// table. The path must be of the sketch's schema.
func (s *Sketch) Sole(p state.Path) int64 {
	i := s.schema.Index(p.Table)
	f := s.schema[i].Index(p.Field)
	return narrow(&s.schema[i].Fields[f], unweigh(s.table(i)[1+f], p.ID))
}

// unweigh divides a row's weight out of a sum. The result is right in as many
// bits as the sum has.
func unweigh(sum int64, id state.ID) int64 { return sum * int64(oddInverse(uint64(weight(id)))) }

// narrow returns the value of a field that has the low bits of v.
func narrow(f *state.Field, v int64) int64 {
	spare := 64 - 8*uint(f.Size)
	if f.Signed {
		return v << spare >> spare
	}
	return int64(uint64(v) << spare >> spare)
}

// Step is by how much a field of b exceeds that of a.
type Step struct {
	Path state.Path
	By   int64
}

// Steps returns the steps of each located row that both sides have and that is
// the only one of its table to differ. It needs neither state, and each row's
// steps are confirmed by its print.
func (l *Location) Steps() (steps []Step) {
	for _, row := range l.rows {
		t, first := &l.a.schema[row.table], firstColumn(l.a.schema, row.table)
		var own []Step
		change := uint64(0)
		for i := range t.Fields {
			if by := wrap(&t.Fields[i], unweigh(l.b.sums[first+1+i]-l.a.sums[first+1+i], row.id)); by != 0 {
				own = append(own, Step{state.Path{Table: t.Name, ID: row.id, Field: t.Fields[i].Name}, by})
				change = byRow.add(change, byRow.mul(coefficient(first+1+i), byRow.residue(by)))
			}
		}
		if change == row.change {
			steps = append(steps, own...)
		}
	}
	return steps
}
