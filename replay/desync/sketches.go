package desync

import (
	"fmt"

	"github.com/kbot-replay/kbot-replay/replay/internal/sketch"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// compareSketches says what two sketches tell when the states are not both known.
func compareSketches(a, b *evidence) *difference {
	d := newDifference(allChanges)
	for _, column := range sketch.Columns(a.sketch, b.sketch) {
		if column.Field == "" {
			d.noteRowCounts(column.Table, a.sketch.Len(column.Table), b.sketch.Len(column.Table))
			continue
		}
		d.noteField(column.Table + "." + column.Field)
		if p, ok := stream(column, a, b); ok {
			d.Streams = append(d.Streams, Change{p.String(), number(a.sketch.Sole(p)), number(b.sketch.Sole(p))})
		}
	}
	if !a.schema.SameLayout(b.schema) {
		d.Remark = "Across schemas the sketches name fields, but not rows."
		return d
	}
	rows, located := sketch.Rows(a.sketch, b.sketch)
	for _, row := range rows {
		d.noteTableRow(row, a, b)
	}
	for _, step := range sketch.Steps(a.sketch, b.sketch) {
		d.Offsets = append(d.Offsets, Offset{step.Path.String(), step.By})
	}
	switch {
	case !located:
		d.Remark = fmt.Sprintf("More than %d rows differ, which is more than the sketches can name.", sketch.MaxRows)
	case a.known() || b.known():
		d.Remark = "No other row differs. The values are unknown: " +
			"the sketches do not tell how these rows share the change."
	default:
		d.Remark = "No other row differs. The values are unknown: that takes a build that reproduces one side."
	}
	return d
}

// stream returns the path of a column that is a random stream's draw count, if
// it is in the one row that its table has on both sides.
func stream(column sketch.Column, sides ...*evidence) (p state.Path, ok bool) {
	p = state.Path{Table: column.Table, Field: column.Field}
	for n, e := range sides {
		i := e.schema.Index(p.Table)
		if fieldOf(e.schema, p).Format != state.Draws || e.sketch.Len(p.Table) != 1 || e.near.Len(i) != 1 {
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
