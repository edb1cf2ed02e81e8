package fields

import (
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/replay/internal/sketch"
	"github.com/kbot-replay/kbot-replay/sim/state"
	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// SketchesDiffer reports whether two sketches show a difference in the chosen fields. If they show
// none, there may still be one. Near gives the states that [sketch.Locate] takes.
func (c *Choice) SketchesDiffer(a, b *sketch.Sketch, near func() []state.Snapshot) bool {
	if !sketch.Comparable(a, b) {
		return false
	}
	columns, chosen := sketch.Columns(a, b), none
	for _, column := range columns {
		chosen = max(chosen, c.ofSums(a.Schema(), b.Schema(), column))
	}
	if chosen == some && a.Schema().SameLayout(b.Schema()) {
		states := near()
		return c.hasLocated(sketch.Locate(a, b, states...), a.Schema(), columns, states)
	}
	return chosen == all
}

// CompareDigests reports whether two digests prove the chosen fields equal. If they do not, it lists
// those that are sure to differ. There may be none, as when only some rows of a field are chosen.
func (c *Choice) CompareDigests(a, b *sketch.Digest) (equal bool, differing []string) {
	columns, ok := a.Differing(b)
	if !ok {
		return false, nil
	}
	equal = true
	for _, column := range columns {
		chosen := c.ofSums(a.Schema(), b.Schema(), column)
		equal = equal && chosen == none
		if field := tree.Field(a.Schema().Column(column.Table, column.Field)); chosen == all {
			differing = append(differing, field)
		}
	}
	return equal, slices.Compact(differing)
}

// MayHave reports whether any value of a column of two schemas is chosen.
func (c *Choice) MayHave(a, b state.Schema, column sketch.Column) bool {
	return c.ofSums(a, b, column) != none
}

// ofSums says what a difference in a column of two schemas means for the chosen fields: that they
// differ, that they may, or nothing.
func (c *Choice) ofSums(a, b state.Schema, column sketch.Column) (s share) {
	if c == nil {
		return all
	}
	for _, schema := range []state.Schema{a, b} {
		switch {
		case schema.Index(column.Table) < 0:
		case isOther(schema.Column(column.Table, "")):
			return some
		default:
			of := func(field string) share { return c.ofColumn(schema.Column(column.Table, field)) }
			s = max(s, ofFields(schema, column, of))
		}
	}
	return s
}

// ofFields is ofSums for one schema, given the share of each field of the column's table.
func ofFields(schema state.Schema, column sketch.Column, of func(field string) share) share {
	t := &schema[schema.Index(column.Table)]
	if !schema.Nested() && column.Field != "" {
		return of(column.Field)
	}
	var shares, below []share
	for _, f := range t.Fields {
		if f.Name != tree.Order {
			shares = append(shares, of(f.Name))
		}
		if column.Field == tree.Itself || strings.HasPrefix(f.Name, column.Field+".") {
			below = append(below, of(f.Name))
		}
	}
	switch {
	case shares == nil:
		return of(column.Field)
	case column.Field == tree.Order && slices.Contains(shares, some): // the row that has moved may be left out
		return min(of(column.Field), some)
	case column.Field == "" || column.Field == tree.RowKey: // which rows there are
		if slices.Min(shares) != all && state.IsOpen(schema) { // a row need not have the chosen fields
			return min(slices.Max(shares), some)
		}
		return slices.Max(shares)
	case below != nil && !state.IsOpen(schema): // a nil pointer hides the zeros below it
		return max(of(column.Field), min(slices.Max(below), some))
	}
	return of(column.Field)
}

// hasLocated reports whether a difference is sure to be chosen, given all the rows or owners that
// differ. It is if a whole row is, or a differing column in each of those rows.
func (c *Choice) hasLocated(
	l *sketch.Location, schema state.Schema, columns []sketch.Column, near []state.Snapshot,
) bool {
	rows, byOwner := l.Rows, l.Rows == nil
	if byOwner {
		rows = l.Owners
	}
	for _, column := range columns {
		t := &schema[schema.Index(column.Table)]
		var shares []share
		for _, row := range rows {
			if row.Table != t.Name && (!byOwner || row.Table != t.Owner) || column.Field == tree.Order {
				continue
			}
			of := func(field string) share {
				p := state.Path{Table: t.Name, ID: row.ID, Field: field}
				if byOwner && t.Child {
					return c.of(withinOwner(schema, p, row, near))
				}
				return c.of(state.NameIn(schema, p, near...))
			}
			isLeftOut := func(f state.Field) bool { return of(f.Name) != all }
			if !byOwner && !schema.Nested() && !slices.ContainsFunc(t.Fields, isLeftOut) {
				return true
			}
			shares = append(shares, ofFields(schema, column, of))
		}
		if shares != nil && slices.Min(shares) == all {
			return true
		}
	}
	return false
}

// withinOwner returns the path of a field in any row that an owner has in a child table.
func withinOwner(schema state.Schema, field, owner state.Path, near []state.Snapshot) string {
	column := schema.Column(field.Table, field.Field)
	if schema.Nested() {
		return state.NameIn(schema, owner, near...) + strings.TrimPrefix(column, owner.Table)
	}
	return strings.Replace(column, "[]", "["+owner.ID.String()+":?]", 1)
}
