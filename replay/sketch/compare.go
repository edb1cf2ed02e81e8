package sketch

import (
	"slices"

	"github.com/kbot-replay/kbot-replay/sim/state"
)

// Column names a field of a table or, with no Field, the table's row count. In the table (objects), the
// field is a whole column of a [state.Form].
type Column struct{ Table, Field string }

// Columns returns the columns whose sums differ, matched by name. Each of those
// fields differs in some row, or is not zero in a row that only one side has.
func Columns(a, b *Sketch) []Column {
	return a.differing(&b.columnSums, func(fa, fb *state.Field, change int64) bool {
		return wrap(fa, wrap(fb, change)) != 0
	})
}

// differing returns the columns in which two sets of sums differ, matched by name. isChange decides whether a
// difference between the sums of two fields counts.
func (s *columnSums) differing(other *columnSums, isChange func(f, g *state.Field, by int64) bool) (list []Column) {
	for i := range s.schema {
		t, j := &s.schema[i], other.schema.Match(&s.schema[i])
		if j < 0 || t.Name == state.ObjectTable {
			continue
		}
		otherTable, sums, otherSums := &other.schema[j], s.table(i), other.table(j)
		if sums[0] != otherSums[0] {
			list = append(list, Column{Table: t.Name})
		}
		for f := range t.Fields {
			g := otherTable.Index(t.Fields[f].Name)
			if g >= 0 && isChange(&t.Fields[f], &otherTable.Fields[g], otherSums[1+g]-sums[1+f]) {
				list = append(list, Column{t.Name, t.Fields[f].Name})
			}
		}
	}
	if areOpen(s.schema, other.schema) {
		list = slices.Concat(list, s.columnsMissingFrom(other.schema), other.columnsMissingFrom(s.schema))
	}
	return append(list, s.named.differing(other.named)...)
}

// areOpen reports whether two schemas are different and both [state.IsOpen].
func areOpen(a, b state.Schema) bool {
	return a.Nested() && !a.SameLayout(b) && state.IsOpen(a) && state.IsOpen(b)
}

// columnsMissingFrom returns the non-zero columns that another schema lacks.
func (s *columnSums) columnsMissingFrom(other state.Schema) (own []Column) {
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

// Comparable reports whether [Columns] can be relied on. It cannot if a value may be in one column on one side and
// in another on the other, or if only one schema is open.
func Comparable(a, b *Sketch) bool { return a.comparable(&b.columnSums, Columns(a, b)) }

func (s *columnSums) comparable(other *columnSums, differing []Column) bool {
	switch {
	case state.IsOpen(s.schema) != state.IsOpen(other.schema):
		return false
	case !state.SamePlaces(s.schema, other.schema):
		return !placesDiffer(s.schema, other.schema, differing)
	}
	hasOthers := func(s *columnSums) bool { return s.table(s.schema.Counted() - 1)[0] != 0 }
	return !areOpen(s.schema, other.schema) || !hasOthers(s) && !hasOthers(other)
}

// table returns a table's sums: the row count, then one for each field.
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

// OnlyRowValue returns the value of a field in a table that has only one row. The path must be valid in the
// sketch's schema.
func (s *Sketch) OnlyRowValue(p state.Path) int64 {
	i := s.schema.Index(p.Table)
	f := s.schema[i].Index(p.Field)
	return s.schema[i].Fields[f].Truncate(unweigh(s.table(i)[1+f], p.ID))
}

// unweigh divides a sum by a row's weight. The result is correct in as many bits as the sum has.
func unweigh(sum int64, id state.ID) int64 { return sum * int64(oddInverse(uint64(weight(id)))) }

// Step is the amount by which a field in b exceeds the same field in a.
type Step struct {
	Path state.Path
	By   int64
}

// Steps returns the changes to each located row that both sides have, and that is the only row of its table to
// differ. It needs neither state, and checks each row's steps against its fingerprint.
func (l *Location) Steps() (steps []Step) {
	for _, row := range l.rows {
		if row.table == l.a.schema.Objects() { // only the state tells which field a column stands for
			continue
		}
		t, first := &l.a.schema[row.table], firstColumn(l.a.schema, row.table)
		var own []Step
		change := uint64(0)
		for i, sum := range l.sumChanges(row.table) {
			if by := wrap(&t.Fields[i], unweigh(sum, row.id)); by != 0 {
				own = append(own, Step{state.Path{Table: t.Name, ID: row.id, Field: t.Fields[i].Name}, by})
				change = modRow.add(change, modRow.mul(coefficient(first+1+i), modRow.residue(by)))
			}
		}
		if change == row.change {
			steps = append(steps, own...)
		}
	}
	return steps
}
