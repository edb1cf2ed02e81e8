package fields

import (
	"iter"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/sim/state"
	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// isOtherTable reports whether a column stands for a whole table (other) or (objects). Those hold the values
// that have no column of their own.
func isOtherTable(column string) bool { return strings.HasPrefix(column, "(") }

// SelectsPath reports whether a path is selected, in a schema that is not nested. A row is selected if any of
// its fields is.
func (c *Filter) SelectsPath(schema state.Schema, p state.Path) bool {
	if c == nil {
		return true
	}
	if p.Field != "" {
		return c.hasPath([]byte(schema.Column(p.Table, p.Field)), []byte(p.String()))
	}
	return slices.ContainsFunc(schema[schema.Index(p.Table)].Fields, func(f state.Field) bool {
		return c.SelectsPath(schema, state.Path{Table: p.Table, ID: p.ID, Field: f.Name})
	})
}

// Diff is [state.Diff] for the selected fields of two states that are not nested.
func (c *Filter) Diff(a, b state.Snapshot) iter.Seq[state.Change] {
	return func(yield func(state.Change) bool) {
		for change := range state.Diff(a, b) {
			if c.SelectsPath(a.Schema, change.Path) && !yield(change) {
				return
			}
		}
	}
}

// Differing lists the selected fields in which two states differ.
func (c *Filter) Differing(a, b state.Snapshot) []string {
	if a.Schema.Nested() {
		return state.TreeFields(tree.Diff(c.Trees(a, b)))
	}
	return state.TableFields(a.Schema, c.Diff(a, b))
}

// SameStates reports whether two states agree in the selected fields that both have.
func (c *Filter) SameStates(a, b state.Snapshot) bool {
	if c == nil {
		return state.SameValues(a, b)
	}
	if a.Schema.Nested() {
		return tree.Equal(c.Trees(a, b))
	}
	for range c.Diff(a, b) {
		return false
	}
	return true
}
