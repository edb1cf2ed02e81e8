package fields

import (
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/replay/sketch"
	"github.com/kbot-replay/kbot-replay/sim/state"
	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// SketchesDiffer reports whether two sketches show a difference in the selected fields. If they show none, there
// may still be one. near returns the states for [sketch.Locate], and is called only if they are needed.
func (c *Filter) SketchesDiffer(a, b *sketch.Sketch, near func() []state.Snapshot) bool {
	if !sketch.Comparable(a, b) {
		return false
	}
	columns, selected := sketch.Columns(a, b), none
	for _, column := range columns {
		selected = max(selected, c.sumExtent(a.Schema(), b.Schema(), column))
	}
	if selected == some && a.Schema().SameLayout(b.Schema()) {
		states := near()
		return c.hasLocated(sketch.Locate(a, b, states...), a.Schema(), columns, states)
	}
	return selected == all
}

// CompareDigests reports whether two digests prove the selected fields equal. If not, it lists the fields that
// certainly differ. That list may be empty, as when only some rows of a field are selected.
func (c *Filter) CompareDigests(a, b *sketch.Digest) (equal bool, differing []string) {
	columns, ok := a.Differing(b)
	if !ok {
		return false, nil
	}
	equal = true
	for _, column := range columns {
		selected := c.sumExtent(a.Schema(), b.Schema(), column)
		equal = equal && selected == none
		if field := tree.Field(a.Schema().Column(column.Table, column.Field)); selected == all {
			differing = append(differing, field)
		}
	}
	return equal, slices.Compact(differing)
}

// MaySelect reports whether any value in a column of two schemas is selected.
func (c *Filter) MaySelect(a, b state.Schema, column sketch.Column) bool {
	return c.sumExtent(a, b, column) != none
}

// sumExtent tells what a differing column sum means for the selected fields: all if they certainly differ, some
// if they may, and none if it says nothing about them.
func (c *Filter) sumExtent(a, b state.Schema, column sketch.Column) (s extent) {
	if c == nil {
		return all
	}
	if name := a.Column(column.Table, column.Field); column.Table == state.ObjectTable && !isOtherTable(name) {
		return c.objectExtent(name)
	}
	for _, schema := range []state.Schema{a, b} {
		switch {
		case schema.Index(column.Table) < 0:
		case isOtherTable(schema.Column(column.Table, "")):
			return some
		default:
			of := func(field string) extent { return c.columnExtent(schema.Column(column.Table, field)) }
			s = max(s, tableExtent(schema, column, of))
		}
	}
	return s
}

// objectExtent is sumExtent for a column of the table (objects).
func (c *Filter) objectExtent(column string) extent {
	s := c.columnExtent(column)
	c.noteMatches(column, some)
	if strings.HasSuffix(column, tree.Order) { // the row that has moved may be left out
		return min(s, some)
	}
	return s
}

// tableExtent is sumExtent for one schema. The function of returns the extent of each field of the column's table.
func tableExtent(schema state.Schema, column sketch.Column, of func(field string) extent) extent {
	t := &schema[schema.Index(column.Table)]
	if !schema.Nested() && column.Field != "" {
		return of(column.Field)
	}
	var extents, below []extent
	for _, f := range t.Fields {
		if f.Name != tree.Order {
			extents = append(extents, of(f.Name))
		}
		if column.Field == tree.Itself || strings.HasPrefix(f.Name, column.Field+".") {
			below = append(below, of(f.Name))
		}
	}
	switch {
	case extents == nil:
		return of(column.Field)
	case column.Field == tree.Order && slices.Contains(extents, some): // the row that has moved may be left out
		return min(of(column.Field), some)
	case column.Field == "" || column.Field == tree.RowKey: // a row was added or removed
		if slices.Min(extents) != all && state.IsOpen(schema) { // a row need not have the selected fields
			return min(slices.Max(extents), some)
		}
		return slices.Max(extents)
	case below != nil && !state.IsOpen(schema): // a nil pointer hides the zeros below it
		return max(of(column.Field), min(slices.Max(below), some))
	}
	return of(column.Field)
}

// hasLocated reports whether a difference is certainly in the selected fields, given all the rows or owners that
// differ. It is if a whole row is selected, or if a differing column is selected in each of those rows.
func (c *Filter) hasLocated(
	l *sketch.Location, schema state.Schema, columns []sketch.Column, near []state.Snapshot,
) bool {
	rows, byOwner := l.Rows, l.Rows == nil
	if byOwner {
		rows = l.Owners
	}
	for _, column := range columns {
		if column.Table == state.ObjectTable {
			continue
		}
		t := &schema[schema.Index(column.Table)]
		var extents []extent
		for _, row := range rows {
			if row.Table != t.Name && (!byOwner || row.Table != t.Owner) || column.Field == tree.Order {
				continue
			}
			of := func(field string) extent {
				p := state.Path{Table: t.Name, ID: row.ID, Field: field}
				if byOwner && t.Child {
					return c.extentOf(withinOwner(schema, p, row, near))
				}
				return c.extentOf(state.NameIn(schema, p, near...))
			}
			isLeftOut := func(f state.Field) bool { return of(f.Name) != all }
			if !byOwner && !schema.Nested() && !slices.ContainsFunc(t.Fields, isLeftOut) {
				return true
			}
			extents = append(extents, tableExtent(schema, column, of))
		}
		if extents != nil && slices.Min(extents) == all {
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
