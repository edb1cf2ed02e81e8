package choice

import (
	"maps"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/replay/internal/relayout"
	"github.com/kbot-replay/kbot-replay/replay/internal/sketch"
	"github.com/kbot-replay/kbot-replay/sim/state"
	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// SameSketches is [Choice.SameStates] for sketches, which cannot always tell. The near states
// are those of [sketch.Locate].
func (c *Choice) SameSketches(a, b *sketch.Sketch, near ...state.Snapshot) (same, known bool) {
	if !sketch.Comparable(a, b) {
		return false, false
	}
	schema := sketch.SchemaOf(a)
	sameLayout := schema.SameLayout(sketch.SchemaOf(b))
	columns := sketch.Columns(a, b)
	if len(columns) == 0 && sameLayout && !a.Equal(b) { // changes have cancelled out in the sums
		return false, c == nil
	}
	chosen := none
	for _, column := range columns {
		chosen = max(chosen, c.ofSums(schema, sketch.SchemaOf(b), column))
	}
	if chosen == some && sameLayout {
		chosen = c.ofLocated(sketch.Locate(a, b, near...), schema, columns, near)
	}
	return chosen == none, chosen != some
}

// MayHave reports whether any value of a column of two schemas is chosen.
func (c *Choice) MayHave(a, b state.Schema, column sketch.Column) bool {
	return c.ofSums(a, b, column) != none
}

func (c *Choice) ofSums(a, b state.Schema, column sketch.Column) share {
	if c == nil {
		return all
	}
	if a.Index(column.Table) < 0 {
		a = b
	}
	if isOther(a.Column(column.Table, "")) {
		return some
	}
	return ofFields(a, column, func(field string) share { return c.ofColumn(a.Column(column.Table, field)) })
}

// ofFields returns the share of a column's field. One that tells which rows there are counts
// as any field of those.
func ofFields(schema state.Schema, column sketch.Column, of func(field string) share) (s share) {
	rows := schema.Column(column.Table, "")
	if column.Field != "" && (schema.Column(column.Table, column.Field) != rows || !schema.Nested()) {
		return of(column.Field)
	}
	for _, f := range schema[schema.Index(column.Table)].Fields {
		if f.Name != tree.Order {
			s = max(s, of(f.Name))
		}
	}
	return s
}

// ofLocated says whether a difference is sure to be chosen, or sure not to be. Each located row
// differs in one of its table's columns, and each of those in one of the rows.
func (c *Choice) ofLocated(
	l *sketch.Location, schema state.Schema, columns []sketch.Column, near []state.Snapshot,
) share {
	rows, byOwner := l.Rows, l.Rows == nil
	if byOwner {
		rows = l.Owners
	}
	leastOfRow, greatest := map[state.Path]share{}, none
	for _, column := range columns {
		t := &schema[schema.Index(column.Table)]
		var shares []share
		for _, row := range rows {
			if row.Table != t.Name && (!byOwner || row.Table != t.Owner) {
				continue
			}
			s := ofFields(schema, column, func(field string) share {
				p := state.Path{Table: t.Name, ID: row.ID, Field: field}
				if byOwner && t.Child {
					return c.of(withinOwner(schema, p, row, near))
				}
				return c.of(relayout.Name(schema, p, near...))
			})
			shares = append(shares, s)
			if least, seen := leastOfRow[row]; !seen || s < least {
				leastOfRow[row] = s
			}
		}
		if shares == nil {
			return some
		}
		if slices.Min(shares) == all {
			return all
		}
		greatest = max(greatest, slices.Max(shares))
	}
	if slices.Contains(slices.Collect(maps.Values(leastOfRow)), all) {
		return all
	}
	return min(greatest, some)
}

// withinOwner returns the path of a field in any row that an owner has in a child table.
func withinOwner(schema state.Schema, field, owner state.Path, near []state.Snapshot) string {
	column := schema.Column(field.Table, field.Field)
	if schema.Nested() {
		return relayout.Name(schema, owner, near...) + strings.TrimPrefix(column, owner.Table)
	}
	return strings.Replace(column, "[]", "["+owner.ID.String()+":?]", 1)
}
