package desync

import (
	"iter"
	"math"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/replay/internal/fields"
	"github.com/kbot-replay/kbot-replay/replay/internal/logs"
	"github.com/kbot-replay/kbot-replay/replay/sketch"
	"github.com/kbot-replay/kbot-replay/sim/state"
	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// allChanges is the limit that leaves no change out.
const allChanges = math.MaxInt

// difference is a finding while it is put together, from states of any form.
type difference struct {
	Finding
	rows     []state.Path // Rows, if they are rows of tables
	owners   []state.Path // Owners or SomeOwners
	coverage coverage     // of the states that were compared; coversNothing if there were none

	limit  int // of the changes and the labels that are kept
	fields map[string]bool
}

func newDifference(limit int) *difference {
	return &difference{Finding: noFinding(), limit: limit, fields: map[string]bool{}}
}

func (d *difference) noteField(name string) {
	if !d.fields[name] {
		d.fields[name] = true
		d.Fields = append(d.Fields, name)
	}
}

// noteRow adds a row, unless it is "" or the last one.
func (d *difference) noteRow(name string, label func() string) {
	if name == "" || len(d.Rows) > 0 && d.Rows[len(d.Rows)-1] == name {
		return
	}
	d.Rows = append(d.Rows, name)
	if len(d.Rows) <= d.limit {
		d.noteLabel(name, label())
	}
}

func (f *Finding) noteLabel(row, text string) {
	if text == "" {
		return
	}
	if f.Labels == nil {
		f.Labels = make(map[string]string)
	}
	f.Labels[row] = text
}

// labelOf says what a row is, on whichever side has it.
func labelOf(row state.Path, a, b *tickState) string {
	if label := a.labels.label(a.state, row); label != "" {
		return label
	}
	return b.labels.label(b.state, row)
}

// nameOf gives a path in the game's own words, as far as either side knows those.
func nameOf(p state.Path, a, b *tickState) string {
	if !a.schema.Nested() {
		return p.String()
	}
	return state.NameIn(a.schema, p, a.state, b.state, a.near, b.near, a.later, b.later)
}

// noteTableRow is noteRow for a row of a table.
func (d *difference) noteTableRow(row state.Path, a, b *tickState) {
	if len(d.rows) > 0 && d.rows[len(d.rows)-1] == row {
		return
	}
	d.rows = append(d.rows, row)
	d.noteRow(nameOf(row, a, b), func() string { return labelOf(row, a, b) })
}

// noteChange adds a change or, past the limit, only counts it.
func (d *difference) noteChange(change func() Change) {
	if len(d.Changes) >= d.limit {
		d.Omitted++
		return
	}
	d.Changes = append(d.Changes, change())
}

func (d *difference) noteRowCounts(table string, a, b int64) {
	d.RowCounts = append(d.RowCounts, Change{Path: table, A: number(a), B: number(b)})
}

// compareStates compares two known states.
func compareStates(a, b *tickState, limit int) (d *difference) {
	if a.schema.Nested() {
		ofA, ofB := a.filter.Trees(a.state, b.state, a.near, b.near, a.later, b.later)
		d = compareTrees(ofA, ofB, limit, !state.IsOpen(a.schema), logs.LineOrder)
	} else {
		d = compareTables(a, b, limit)
	}
	scope := ""
	switch {
	case a.filter != nil:
		scope = " in the chosen fields"
	case !a.schema.SameLayout(b.schema) && !state.IsOpen(a.schema):
		scope = " in the fields that both have"
	}
	d.remark("That is the whole difference" + scope + ": " + howConfirmed(a, b) + ".")
	return d
}

func compareTables(a, b *tickState, limit int) *difference {
	d := newDifference(limit)
	d.coverage = coversAll
	named := make(map[sketch.Column]bool) // spares joining the names for each change
	for c := range rawChanges(a.state, b.state, a.filter) {
		d.noteTableRow(state.Path{Table: c.Path.Table, ID: c.Path.ID}, a, b)
		if column := (sketch.Column{Table: c.Path.Table, Field: c.Path.Field}); column.Field != "" && !named[column] {
			named[column] = true
			d.noteField(column.Table + "." + column.Field)
		}
		if len(d.Changes) < limit && c.isDrawCount(a.schema) {
			d.Streams = append(d.Streams, c.labelled(a, b))
		} else {
			d.noteChange(func() Change { return d.describe(c, a, b) })
		}
	}
	if limit > 0 {
		d.Owners = d.nameOwners(d.ownersOfRows(a, b), a, b)
	}
	d.Changes = slices.Insert(d.Changes, 0, d.Streams...)
	d.Texts = textsOf(d.Changes)
	d.Exact = d.Omitted == 0
	for i, t := range a.schema {
		if j := b.schema.Index(t.Name); j >= 0 && a.state.Len(i) != b.state.Len(j) {
			d.noteRowCounts(t.Name, int64(a.state.Len(i)), int64(b.state.Len(j)))
		}
	}
	return d
}

// remark says how the changes are known, and first whether any is of the order of rows.
func (d *difference) remark(how string) {
	d.Remark = how
	if slices.ContainsFunc(d.Fields, func(field string) bool { return strings.HasSuffix(field, tree.Order) }) {
		d.Remark = "The same rows are in another order. " + how
	}
	if slices.Equal(d.Fields, []string{logs.LineOrder}) {
		d.Remark = "The same lines are in another order, or otherwise indented. " + how
	}
}

func howConfirmed(a, b *tickState) string {
	switch {
	case a.rebuilt && b.rebuilt:
		return "both rebuilt states match their hashes"
	case a.rebuilt:
		return "the rebuilt state matches a's hash"
	case b.rebuilt:
		return "the rebuilt state matches b's hash"
	}
	return "both states match their hashes"
}

// rawChange is a change, or a field of a row that one side is lacking.
type rawChange struct {
	state.Change
	lacking [2]bool
}

// rawChanges is [state.Diff], with the fields that are not zero after each row
// that only one side has.
func rawChanges(a, b state.Snapshot, chosen *fields.Filter) iter.Seq[rawChange] {
	return func(yield func(rawChange) bool) {
		for c := range chosen.Diff(a, b) {
			if !yield(rawChange{Change: c}) {
				return
			}
			if c.Path.Field != "" {
				continue
			}
			holder := a
			if c.A == 0 {
				holder = b
			}
			table := holder.Schema.Index(c.Path.Table)
			i, _ := holder.Find(table, c.Path.ID)
			for _, field := range holder.Schema[table].Fields {
				raw := field.Get(holder.Row(table, i))
				path := state.Path{Table: c.Path.Table, ID: c.Path.ID, Field: field.Name}
				change := rawChange{state.Change{Path: path, A: raw * c.A, B: raw * c.B}, [2]bool{c.A == 0, c.B == 0}}
				if raw != 0 && chosen.SelectsPath(holder.Schema, path) && !yield(change) {
					return
				}
			}
		}
	}
}

// isDrawCount reports whether the change is in the draws of a stream that both have.
func (c rawChange) isDrawCount(schema state.Schema) bool {
	return c.Path.Field != "" && c.lacking == [2]bool{} && fieldOf(schema, c.Path).Format == state.Draws
}

// describe is labelled, and also notes how two floats differ.
func (d *difference) describe(c rawChange, a, b *tickState) Change {
	if c.Path.Field != "" && c.lacking == [2]bool{} {
		d.noteFloats(c.Path.String(), fieldOf(a.schema, c.Path).Value(c.A), fieldOf(b.schema, c.Path).Value(c.B), true)
	}
	return c.labelled(a, b)
}

// labelled puts both values in the game's own words.
func (c rawChange) labelled(a, b *tickState) Change {
	if c.Path.Field == "" {
		return Change{Path: c.Path.String(), A: number(c.A), B: number(c.B)}
	}
	change := Change{Path: c.Path.String()}
	if !c.lacking[0] {
		change.A = a.labels.value(a.state, c.Path, c.A)
	}
	if !c.lacking[1] {
		change.B = b.labels.value(b.state, c.Path, c.B)
	}
	return change
}

// fieldOf returns the field of a path that is known to be of the schema.
func fieldOf(s state.Schema, p state.Path) *state.Field {
	t := &s[s.Index(p.Table)]
	return &t.Fields[t.Index(p.Field)]
}
