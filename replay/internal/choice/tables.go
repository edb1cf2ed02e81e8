package choice

import (
	"iter"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/replay/internal/relayout"
	"github.com/kbot-replay/kbot-replay/replay/internal/sketch"
	"github.com/kbot-replay/kbot-replay/sim/state"
	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// For is [New] and [Choice.LeftOut] for the fields of some schemas. It also lists what those
// say is not recorded.
func For(f Fields, schemas ...state.Schema) (c *Choice, leftOut []string, err error) {
	c, err = New(f)
	if err != nil {
		return nil, nil, err
	}
	var skipped []string
	for _, schema := range schemas {
		c.meet(schema)
		skipped = append(skipped, schema[0].Skipped...)
	}
	slices.Sort(skipped)
	leftOut, err = c.LeftOut()
	for _, name := range slices.Compact(skipped) {
		leftOut = append(leftOut, name+" (not recorded)")
	}
	return c, leftOut, err
}

func (c *Choice) meet(schema state.Schema) {
	for i := 0; c != nil && i < schema.Counted(); i++ {
		for _, f := range schema[i].Fields {
			column := schema.Column(schema[i].Name, f.Name)
			if f.Name == tree.RowKey || isOther(column) {
				continue
			}
			if f.Name != tree.Order || c.only == nil { // most lists go by position, and have no other
				c.ofColumn(column)
			}
			c.noteMatches(column, some)
		}
	}
}

// isOther reports whether a column is that of the values which have none of their own.
func isOther(column string) bool { return strings.HasPrefix(column, "(") }

// Trees returns what is chosen of two nested states. The others may lend their strings.
func (c *Choice) Trees(a, b state.Snapshot, others ...state.Snapshot) (ofA, ofB *tree.Node) {
	ofA, ofB = relayout.Trees(a, b, others...)
	c.Prune(ofA)
	c.Prune(ofB)
	return ofA, ofB
}

// Has reports whether a path of a schema that is not nested is chosen. A row is if any of its
// fields is.
func (c *Choice) Has(schema state.Schema, p state.Path) bool {
	if c == nil {
		return true
	}
	if p.Field != "" {
		return c.has([]byte(schema.Column(p.Table, p.Field)), []byte(p.String()))
	}
	return slices.ContainsFunc(schema[schema.Index(p.Table)].Fields, func(f state.Field) bool {
		return c.Has(schema, state.Path{Table: p.Table, ID: p.ID, Field: f.Name})
	})
}

// HasName reports whether a path in the game's own words is sure to be chosen.
func (c *Choice) HasName(path string) bool { return c == nil || c.of(path) == all }

// Diff is [state.Diff] for what is chosen of two states that are not nested.
func (c *Choice) Diff(a, b state.Snapshot) iter.Seq[state.Change] {
	return func(yield func(state.Change) bool) {
		for change := range state.Diff(a, b) {
			if c.Has(a.Schema, change.Path) && !yield(change) {
				return
			}
		}
	}
}

// SameStates reports whether two states agree in the chosen fields that both have.
func (c *Choice) SameStates(a, b state.Snapshot) bool {
	if c == nil {
		return relayout.Same(a, b)
	}
	if a.Schema.Nested() {
		for range tree.Diff(c.Trees(a, b)) {
			return false
		}
		return true
	}
	for range c.Diff(a, b) {
		return false
	}
	return true
}

// SameSketches is [Choice.SameStates] for sketches, which cannot always tell. The near states
// are those of [sketch.Locate].
func (c *Choice) SameSketches(a, b *sketch.Sketch, near ...state.Snapshot) (same, known bool) {
	if !sketch.Comparable(a, b) {
		return false, false
	}
	sameLayout := sketch.SchemaOf(a).SameLayout(sketch.SchemaOf(b))
	columns := sketch.Columns(a, b)
	if len(columns) == 0 && sameLayout && !a.Equal(b) { // changes have cancelled out in the sums
		return false, c == nil
	}
	var located *sketch.Location
	known = true
	for _, column := range columns {
		s := c.ofSums(sketch.SchemaOf(a), sketch.SchemaOf(b), column)
		if s == some && sameLayout {
			if located == nil {
				located = sketch.Locate(a, b, near...)
			}
			s = c.ofLocated(located, sketch.SchemaOf(a), column, near)
		}
		if s == all {
			return false, true
		}
		known = known && s == none
	}
	return known, known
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

// ofLocated returns the share of a column in the rows that may differ, if all have the same.
func (c *Choice) ofLocated(l *sketch.Location, schema state.Schema, column sketch.Column, near []state.Snapshot) share {
	t := &schema[schema.Index(column.Table)]
	rows := slices.DeleteFunc(slices.Clone(l.Rows), func(row state.Path) bool { return row.Table != t.Name })
	byOwner := l.Rows == nil
	if byOwner {
		rows = slices.DeleteFunc(slices.Clone(l.Owners), func(o state.Path) bool {
			return o.Table != t.Name && o.Table != t.Owner
		})
	}
	var shares []share
	for _, row := range rows {
		shares = append(shares, ofFields(schema, column, func(field string) share {
			p := state.Path{Table: t.Name, ID: row.ID, Field: field}
			if byOwner && t.Child {
				return c.of(withinOwner(schema, p, row, near))
			}
			return c.of(relayout.Name(schema, p, near...))
		}))
	}
	if len(shares) == 0 || slices.Min(shares) != slices.Max(shares) {
		return some
	}
	return shares[0]
}

// withinOwner returns the path of a field in any row that an owner has in a child table.
func withinOwner(schema state.Schema, field, owner state.Path, near []state.Snapshot) string {
	column := schema.Column(field.Table, field.Field)
	if schema.Nested() {
		return relayout.Name(schema, owner, near...) + strings.TrimPrefix(column, owner.Table)
	}
	return strings.Replace(column, "[]", "["+owner.ID.String()+":?]", 1)
}
