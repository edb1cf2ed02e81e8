package sketch

import (
	"slices"

	"github.com/kbot-replay/kbot-replay/sim/state"
)

// Column names a field of a table or, with no Field, the table's row count.
type Column struct{ Table, Field string }

// Columns returns the columns whose sums differ, matched by name. Each of those
// fields differs in some row, or is not zero in a row that only one side has.
func Columns(a, b *Sketch) []Column {
	return a.differing(&b.columnSums, func(fa, fb *state.Field, change int64) bool {
		return wrap(fa, wrap(fb, change)) != 0
	})
}

// differing matches two sets of sums by name. It asks counts whether a change in a field's sum is one.
func (s *columnSums) differing(other *columnSums, counts func(f, g *state.Field, change int64) bool) (list []Column) {
	for i := range s.schema {
		t, j := &s.schema[i], other.schema.Index(s.schema[i].Name)
		if j < 0 || other.schema[j].Child != t.Child {
			continue
		}
		otherTable, sums, otherSums := &other.schema[j], s.table(i), other.table(j)
		if sums[0] != otherSums[0] {
			list = append(list, Column{Table: t.Name})
		}
		for f := range t.Fields {
			g := otherTable.Index(t.Fields[f].Name)
			if g >= 0 && counts(&t.Fields[f], &otherTable.Fields[g], otherSums[1+g]-sums[1+f]) {
				list = append(list, Column{t.Name, t.Fields[f].Name})
			}
		}
	}
	if areOpen(s.schema, other.schema) {
		list = slices.Concat(list, s.ownColumns(other.schema), other.ownColumns(s.schema))
	}
	return list
}

// areOpen reports whether two schemas differ, and what one lacks is absent.
func areOpen(a, b state.Schema) bool {
	return a.Nested() && !a.SameLayout(b) && state.IsOpen(a) && state.IsOpen(b)
}

// ownColumns returns the columns that hold something, and that another schema lacks.
func (s *columnSums) ownColumns(other state.Schema) (own []Column) {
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
func Comparable(a, b *Sketch) bool { return a.comparable(&b.columnSums) }

func (s *columnSums) comparable(other *columnSums) bool {
	if state.IsOpen(s.schema) != state.IsOpen(other.schema) {
		return false
	}
	hasOthers := func(s *columnSums) bool { return s.table(s.schema.Counted() - 1)[0] != 0 }
	return !areOpen(s.schema, other.schema) || !hasOthers(s) && !hasOthers(other)
}

// table returns a table's sums: that of its rows, then those of its fields.
func (s *columnSums) table(i int) []int64 {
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
