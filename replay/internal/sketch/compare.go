package sketch

import (
	"cmp"
	"slices"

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
	return differing
}

// table returns a table's sums: its row count, then its fields.
func (s *Sketch) table(i int) []int64 {
	return s.sums[firstColumn(s.schema, i):][:1+len(s.schema[i].Fields)]
}

// Len returns the number of rows in the named table.
func (s *Sketch) Len(table string) int64 { return s.table(s.schema.Index(table))[0] }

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

// located is a row that differs.
type located struct {
	table  int
	id     state.ID
	change uint64 // of its print; a missing row's print is zero
}

// Rows returns the rows that differ between two sketches of one layout, in
// order. When more than [MaxRows] do, it returns none and false.
func Rows(a, b *Sketch) (rows []state.Path, ok bool) {
	found, ok := locate(a, b)
	for _, row := range found {
		rows = append(rows, state.Path{Table: a.schema[row.table].Name, ID: row.id})
	}
	return rows, ok
}

func locate(a, b *Sketch) (rows []located, ok bool) {
	var sums [syndromeCount]uint64
	for k := range sums {
		sums[k] = sub(b.syndromes[k], a.syndromes[k])
	}
	locators := recurrence(sums[:])
	if len(locators)-1 > MaxRows {
		return nil, false
	}
	for _, x := range locators.roots() {
		key := unscramble(x - 1)
		row := located{table: int(key >> idBits), id: state.ID(key & (1<<idBits - 1))}
		if x-1 > keyMask || row.table >= len(a.schema) {
			return nil, false
		}
		if t := &a.schema[row.table]; t.ID(t.NewRow(row.id)) != row.id {
			return nil, false
		}
		// A polynomial that vanishes at the other locators leaves this row's term alone.
		others, _ := locators.divide(poly{sub(0, x), 1})
		for k, c := range others {
			row.change = add(row.change, mul(c, sums[k]))
		}
		row.change = mul(row.change, inverse(others.at(x)))
		rows = append(rows, row)
	}
	if len(rows) != len(locators)-1 {
		return nil, false
	}
	slices.SortFunc(rows, func(p, q located) int { return cmp.Or(p.table-q.table, cmp.Compare(p.id, q.id)) })
	return rows, true
}

// Step is by how much a field of b exceeds that of a.
type Step struct {
	Path state.Path
	By   int64
}

// Steps returns the steps of each located row that both sides have and that is
// the only one of its table to differ. It needs neither state, and each row's
// steps are confirmed by its print.
func Steps(a, b *Sketch) (steps []Step) {
	rows, _ := locate(a, b)
	for _, row := range rows {
		t, first := &a.schema[row.table], firstColumn(a.schema, row.table)
		var own []Step
		change := uint64(0)
		for i := range t.Fields {
			if by := wrap(&t.Fields[i], unweigh(b.sums[first+1+i]-a.sums[first+1+i], row.id)); by != 0 {
				own = append(own, Step{state.Path{Table: t.Name, ID: row.id, Field: t.Fields[i].Name}, by})
				change = add(change, mul(coefficient(first+1+i), residue(by)))
			}
		}
		if change == row.change {
			steps = append(steps, own...)
		}
	}
	return steps
}
