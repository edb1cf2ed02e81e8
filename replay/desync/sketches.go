package desync

import (
	"github.com/kbot-replay/kbot-replay/replay/internal/fields"
	"github.com/kbot-replay/kbot-replay/replay/sketch"
	"github.com/kbot-replay/kbot-replay/sim/state"
	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// compareSketches says what a sketch of each side tells, when the states are not both
// known.
func compareSketches(a, b *tickState, ofA, ofB *sketch.Sketch) *difference {
	d := newDifference(allChanges)
	if !sketch.Comparable(ofA, ofB) {
		d.Remark = "The two were recorded with other fields, so only their stored states can be compared."
		return d
	}
	d.noteColumns(a, b, ofA, ofB)
	schema := ofA.Schema()
	switch {
	case !schema.SameLayout(ofB.Schema()):
		d.Remark = "Across schemas the sketches name fields, but not rows."
		return d
	case ofA.Equal(ofB) && a.schema.SameLayout(b.schema):
		d.Remark = remarkOnEqualSketches(ofA, ofB)
		return d
	}
	l := sketch.Locate(ofA, ofB, inLayout(schema, a.state, b.state, a.before, a.near, b.near, a.later, b.later)...)
	d.noteOffsets(l, a, b)
	if a.filter != nil {
		d.Remark = "The sketches do not tell in which rows the chosen fields differ."
		if d.Offsets != nil {
			d.Remark = "The values are unknown, and other rows may differ too."
		}
		return d
	}
	d.noteLocation(l, a, b)
	d.noteConfirmed(a, b)
	d.Remark = d.remarkOnSketches(a.known() || b.known(), state.IsOpen(schema))
	return d
}

// differingFields returns the chosen fields whose sums differ.
func differingFields(chosen *fields.Filter, a, b *sketch.Sketch) (fields []string) {
	schema := a.Schema()
	for _, column := range sketch.Columns(a, b) {
		if column.Field != "" && column.Field != tree.RowKey && chosen.MaySelect(schema, b.Schema(), column) {
			fields = append(fields, tree.Field(schema.Column(column.Table, column.Field)))
		}
	}
	return fields
}

func (d *difference) noteColumns(a, b *tickState, ofA, ofB *sketch.Sketch) {
	for _, field := range differingFields(a.filter, ofA, ofB) {
		d.noteField(field)
	}
	for _, column := range sketch.Columns(ofA, ofB) {
		if !a.filter.MaySelect(a.schema, b.schema, column) {
			continue
		}
		d.noteOwnerTable(column.Table, a, b)
		if column.Field == "" {
			table := tree.Field(a.schema.Column(column.Table, ""))
			d.noteRowCounts(table, ofA.Len(column.Table), ofB.Len(column.Table))
		} else if p, ok := drawCountPath(column, a, b); ok && ofA.Len(p.Table) == 1 && ofB.Len(p.Table) == 1 {
			d.Streams = append(d.Streams, Change{p.String(), number(ofA.OnlyRowValue(p)), number(ofB.OnlyRowValue(p))})
		}
	}
}

// noteOffsets adds by how much each located field differs. It skips fields for which that number means
// nothing: hashes, strings, and large values that may not be integers.
func (d *difference) noteOffsets(l *sketch.Location, a, b *tickState) {
	const mostMixed = 1 << 31
	for _, step := range l.Steps() {
		f, name := fieldOf(a.schema, step.Path), nameOf(step.Path, a, b)
		isAmount := f.Format != state.String && f.Name != tree.Order && !f.OwnHash &&
			(f.Format != state.Mixed || max(step.By, -step.By) < mostMixed)
		if isAmount && a.filter.Selects(name) {
			d.Offsets = append(d.Offsets, Offset{Path: name, By: step.By, ULPs: f.Format == state.Float})
		}
	}
}

func (d *difference) noteLocation(l *sketch.Location, a, b *tickState) {
	for _, row := range l.Rows {
		d.noteTableRow(row, a, b)
	}
	switch {
	case l.Rows != nil:
		d.Owners = d.nameOwners(d.ownersOfRows(a, b), a, b)
	case l.Owners != nil:
		d.Owners = d.nameOwners(l.Owners, a, b)
	default:
		d.SomeOwners = d.nameOwners(l.Some, a, b)
		d.OwnersAbout = l.About
	}
}

// noteConfirmed adds the changes of the owners that were rebuilt on one side, though
// not all were. The other side must be known.
func (d *difference) noteConfirmed(a, b *tickState) {
	views := [2]tickState{*a, *b}
	var confirmed sketch.Rebuilt
	for i := range views {
		if partial := views[i].partial; views[1-i].known() && len(partial.Owners) > 0 {
			views[i].state, confirmed = partial.State, partial
			break
		}
	}
	if confirmed.Owners == nil || a.schema.Nested() {
		return
	}
	for c := range rawChanges(views[0].state, views[1].state, nil) {
		if !confirmed.Confirms(c.Path) {
			continue
		}
		row := state.Path{Table: c.Path.Table, ID: c.Path.ID}
		d.noteLabel(row.String(), labelOf(row, a, b))
		d.Changes = append(d.Changes, d.describe(c, &views[0], &views[1]))
	}
	d.Texts = textsOf(d.Changes)
}

func (d *difference) remarkOnSketches(oneIsKnown, imported bool) string {
	values := "The values are unknown: that takes a build that reproduces one side."
	switch {
	case len(d.Changes) > 0:
		values = "The values are those of each owner whose hash confirms them."
	case imported && !oneIsKnown:
		values = "The values are unknown: they take the dump of one side, or import --evidence full."
	case oneIsKnown:
		values = "The values are unknown: the sketches do not tell how the rows share the change."
	}
	switch {
	case len(d.rows) > 0:
		return "No other row differs. " + values
	case len(d.owners) > 0 && d.SomeOwners == nil:
		return "No other owner differs. " + values
	case len(d.SomeOwners) > 0:
		return "Too many owners differ to list. Those named are certain, and the number is an estimate."
	case d.OwnersAbout > 0:
		return "Too many owners differ to list, and the sketches single out none. The number is an estimate."
	}
	return "More rows differ than these sketches can name."
}

// drawCountPath returns the path of a column that is a random stream's draw count, if
// its table has the same one row in a state of each side.
func drawCountPath(column sketch.Column, sides ...*tickState) (p state.Path, ok bool) {
	p = state.Path{Table: column.Table, Field: column.Field}
	for n, e := range sides {
		i := e.schema.Index(p.Table)
		if e.schema.Nested() || fieldOf(e.schema, p).Format != state.Draws || e.near.Len(i) != 1 {
			return p, false
		}
		id := e.schema[i].ID(e.near.Row(i, 0))
		if n > 0 && id != p.ID {
			return p, false
		}
		p.ID = id
	}
	return p, true
}
