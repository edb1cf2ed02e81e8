package desync

import (
	"fmt"

	"github.com/kbot-replay/kbot-replay/replay/internal/sketch"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// compareSketches says what a sketch of each side tells, when the states are not both
// known.
func compareSketches(a, b *evidence, ofA, ofB *sketch.Sketch) *difference {
	d := newDifference(allChanges)
	for _, column := range sketch.Columns(ofA, ofB) {
		d.noteOwnerTable(column.Table, a, b)
		if column.Field == "" {
			d.noteRowCounts(column.Table, ofA.Len(column.Table), ofB.Len(column.Table))
			continue
		}
		d.noteField(column.Table + "." + column.Field)
		if p, ok := stream(column, a, b); ok && ofA.Len(p.Table) == 1 && ofB.Len(p.Table) == 1 {
			d.Streams = append(d.Streams, Change{p.String(), number(ofA.Sole(p)), number(ofB.Sole(p))})
		}
	}
	schema := sketch.SchemaOf(ofA)
	switch {
	case !schema.SameLayout(sketch.SchemaOf(ofB)):
		d.Remark = "Across schemas the sketches name fields, but not rows."
		return d
	case ofA.Equal(ofB) && a.schema.SameLayout(b.schema):
		d.Remark = forgedRemark
		return d
	}
	l := sketch.Locate(ofA, ofB, inLayout(schema, a.state, b.state, a.before, a.near, b.near)...)
	d.noteLocation(l, a, b)
	d.noteConfirmed(a, b)
	d.Remark = d.remarkOnSketches(a.known() || b.known())
	return d
}

func (d *difference) noteLocation(l *sketch.Location, a, b *evidence) {
	for _, row := range l.Rows {
		d.noteTableRow(row, a, b)
	}
	for _, step := range l.Steps() {
		d.Offsets = append(d.Offsets, Offset{step.Path.String(), step.By})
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
func (d *difference) noteConfirmed(a, b *evidence) {
	views := [2]evidence{*a, *b}
	var confirmed sketch.Rebuilt
	for i := range views {
		if partial := views[i].partial; views[1-i].known() && len(partial.Owners) > 0 {
			views[i].state, confirmed = partial.State, partial
			break
		}
	}
	if confirmed.Owners == nil {
		return
	}
	for c := range rawChanges(views[0].state, views[1].state) {
		if !confirmed.Confirms(c.Path) {
			continue
		}
		row := state.Path{Table: c.Path.Table, ID: c.Path.ID}
		d.noteLabel(row.String(), labelOf(row, a, b))
		d.Changes = append(d.Changes, c.labelled(&views[0], &views[1]))
	}
	d.Texts = textsOf(d.Changes)
}

func (d *difference) remarkOnSketches(oneIsKnown bool) string {
	values := "The values are unknown: that takes a build that reproduces one side."
	switch {
	case len(d.Changes) > 0:
		values = "The values are those of each owner whose hash confirms them."
	case oneIsKnown:
		values = "The values are unknown: the sketches do not tell how the rows share the change."
	}
	switch {
	case len(d.Rows) > 0:
		return "No other row differs. " + values
	case len(d.Owners) > 0:
		return "No other owner differs. " + values
	case len(d.SomeOwners) > 0:
		return "Too many owners differ to list. Those named are certain, and the number is an estimate."
	case d.OwnersAbout > 0:
		return "Too many owners differ to list, and the sketches single out none. The number is an estimate."
	}
	return fmt.Sprintf("More than %d rows differ, which is more than these sketches can name.", sketch.MaxRows)
}

// stream returns the path of a column that is a random stream's draw count, if
// its table has the same one row in a state of each side.
func stream(column sketch.Column, sides ...*evidence) (p state.Path, ok bool) {
	p = state.Path{Table: column.Table, Field: column.Field}
	for n, e := range sides {
		i := e.schema.Index(p.Table)
		if fieldOf(e.schema, p).Format != state.Draws || e.near.Len(i) != 1 {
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
