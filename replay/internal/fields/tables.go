package fields

import (
	"fmt"
	"iter"
	"slices"
	"strings"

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
		c.meet(schema, schemas)
		skipped = append(skipped, schema[0].Skipped...)
	}
	slices.Sort(skipped)
	leftOut, err = c.LeftOut()
	for _, name := range slices.Compact(skipped) {
		leftOut = append(leftOut, name+" (not recorded)")
	}
	return c, leftOut, err
}

// meet counts the fields of a schema. One that cannot be compared, since another of the schemas
// lacks it, does not satisfy an --only.
func (c *Choice) meet(schema state.Schema, schemas []state.Schema) {
	for i := 0; c != nil && i < schema.Counted(); i++ {
		for _, f := range schema[i].Fields {
			column := schema.Column(schema[i].Name, f.Name)
			lacks := func(other state.Schema) bool { return state.Lacks(other, &schema[i], f.Name) }
			if f.Name == tree.RowKey || isOther(column) || c.only != nil && slices.ContainsFunc(schemas, lacks) {
				continue
			}
			if f.Name != tree.Order || c.only == nil { // most lists go by position, and have no other
				c.ofColumn(column)
			}
			c.noteMatches(column, some)
		}
	}
}

// Unmet returns an error if an --only names rows, and no state that was given to [Choice.Meet] has
// one of them.
func (c *Choice) Unmet() error {
	if c == nil {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, p := range c.only {
		if c.matched[p] != all {
			return fmt.Errorf("--only %q matches no row", p.glob)
		}
	}
	return nil
}

// Meet looks in a state for the rows that an --only names, until each has been found.
func (c *Choice) Meet(s state.Snapshot) {
	if c.Unmet() == nil {
		return
	}
	isNew := false
	for i := range s.Schema.Counted() {
		for n := range s.Len(i) {
			row := state.Path{Table: s.Schema[i].Name, ID: s.Schema[i].ID(s.Row(i, n))}
			if c.rowsMet[row] {
				continue
			}
			c.rowsMet[row], isNew = true, true
			for j := 0; j < len(s.Schema[i].Fields) && !s.Schema.Nested(); j++ {
				row.Field = s.Schema[i].Fields[j].Name
				c.Has(s.Schema, row)
			}
		}
	}
	if isNew && s.Schema.Nested() {
		c.Prune(s.Tree())
	}
}

// Lacking lists the chosen fields of a schema that cannot be compared, since another lacks them.
func (c *Choice) Lacking(s, other state.Schema) (fields []string) {
	for i := range s.Counted() {
		for _, f := range s[i].Fields {
			column := s.Column(s[i].Name, f.Name)
			if state.Lacks(other, &s[i], f.Name) && (c == nil || c.of(column) != none) {
				fields = append(fields, tree.Field(column))
			}
		}
	}
	return fields
}

// isOther reports whether a column is that of the values which have none of their own.
func isOther(column string) bool { return strings.HasPrefix(column, "(") }

// Trees returns what is chosen of two nested states. The others may lend their strings.
func (c *Choice) Trees(a, b state.Snapshot, others ...state.Snapshot) (ofA, ofB *tree.Node) {
	ofA, ofB = state.AsTrees(a, b, others...)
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

// Differing lists the chosen fields in which two states differ.
func (c *Choice) Differing(a, b state.Snapshot) []string {
	switch {
	case c == nil:
		return state.DifferingFields(a, b)
	case a.Schema.Nested():
		return state.TreeFields(tree.Diff(c.Trees(a, b)))
	}
	return state.TableFields(a.Schema, c.Diff(a, b))
}

// SameStates reports whether two states agree in the chosen fields that both have.
func (c *Choice) SameStates(a, b state.Snapshot) bool {
	if c == nil {
		return state.SameValues(a, b)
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
