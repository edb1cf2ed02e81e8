package desync

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay/internal/sketch"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// weigh says all that is certain about how two sides differ, and which rows do.
func weigh(a, b *witness) (Finding, []state.Path) {
	a.offer(b.state)
	b.offer(a.state)
	if a.known() && b.known() {
		return compareStates(a, b, allChanges)
	}
	for _, w := range []*witness{a, b} {
		if w.sketch == nil && w.known() {
			w.sketch = sketch.Of(w.state)
		}
	}
	if a.sketch == nil || b.sketch == nil {
		f := noFinding()
		f.remark = "Only a hash was recorded for that tick. With --evidence fields, the default, it would name " +
			"the fields."
		return f, nil
	}
	return compareSketches(a, b)
}

// allChanges is the limit of compareStates that leaves nothing out.
const allChanges = math.MaxInt

// compareStates compares two known states. Of the changes past a limit it keeps
// only the fields, the rows and the number.
func compareStates(a, b *witness, limit int) (f Finding, rows []state.Path) {
	f = noFinding()
	named := make(map[sketch.Column]bool)
	for c := range differences(a.state, b.state) {
		row := state.Path{Table: c.Path.Table, ID: c.Path.ID}
		if len(rows) == 0 || rows[len(rows)-1] != row {
			rows = append(rows, row)
		}
		if column := (sketch.Column{Table: row.Table, Field: c.Path.Field}); column.Field != "" && !named[column] {
			f.Fields, named[column] = append(f.Fields, row.Table+"."+column.Field), true
		}
		switch {
		case len(f.Changes) >= limit:
			f.Omitted++
		case c.Path.Field == "":
			f.Changes = append(f.Changes, newChange(row, number(c.A), number(c.B)))
		case c.lacking == [2]bool{} && fieldOf(a.schema, c.Path).Format == state.Draws:
			f.Streams = append(f.Streams, c.inWords(a, b))
		default:
			f.Changes = append(f.Changes, c.inWords(a, b))
		}
	}
	f.Changes, f.Exact = slices.Insert(f.Changes, 0, f.Streams...), f.Omitted == 0
	for i, t := range a.schema {
		if j := b.schema.Index(t.Name); j >= 0 && a.state.Len(i) != b.state.Len(j) {
			f.RowCounts = append(f.RowCounts, Change{
				Path: t.Name,
				A:    number(int64(a.state.Len(i))),
				B:    number(int64(b.state.Len(j))),
			})
		}
	}
	f.nameRows(rows, a, b, limit)
	f.remark = "That is the whole difference: " + proof(a, b) + "."
	if !a.schema.SameLayout(b.schema) {
		f.remark = "That is the whole difference in the fields that both have: " + proof(a, b) + "."
	}
	return f, rows
}

func proof(a, b *witness) string {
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

// difference is a change, or a field of a row that one side is lacking.
type difference struct {
	state.Change
	lacking [2]bool
}

// differences is [state.Diff], with the fields that are not zero after each row
// that only one side has.
func differences(a, b state.Snapshot) iter.Seq[difference] {
	return func(yield func(difference) bool) {
		for c := range state.Diff(a, b) {
			if !yield(difference{Change: c}) {
				return
			}
			if c.Path.Field != "" {
				continue
			}
			holder, d := [2]state.Snapshot{a, b}[c.B], difference{c, [2]bool{c.A == 0, c.B == 0}}
			table := holder.Schema.Index(c.Path.Table)
			i, _ := holder.Find(table, c.Path.ID)
			for _, field := range holder.Schema[table].Fields {
				raw := field.Get(holder.Row(table, i))
				d.Path.Field = field.Name
				d.A = raw * c.A
				d.B = raw * c.B
				if raw != 0 && !yield(d) {
					return
				}
			}
		}
	}
}

func (d difference) inWords(a, b *witness) Change {
	var values [2]Value
	for side, w := range []*witness{a, b} {
		if !d.lacking[side] {
			values[side] = w.words.value(w.state, d.Path, [2]int64{d.A, d.B}[side])
		}
	}
	return newChange(d.Path, values[0], values[1])
}

func newChange(p state.Path, a, b Value) Change {
	return Change{Path: p.String(), A: a, B: b, row: state.Path{Table: p.Table, ID: p.ID}.String(), field: p.Field}
}

func compareSketches(a, b *witness) (f Finding, rows []state.Path) {
	f = noFinding()
	for _, column := range sketch.Columns(a.sketch, b.sketch) {
		if column.Field == "" {
			f.RowCounts = append(f.RowCounts, Change{
				Path: column.Table,
				A:    number(a.sketch.Len(column.Table)),
				B:    number(b.sketch.Len(column.Table)),
			})
			continue
		}
		f.Fields = append(f.Fields, column.Table+"."+column.Field)
		if p, ok := stream(column, a, b); ok {
			f.Streams = append(f.Streams, newChange(p, number(a.sketch.Sole(p)), number(b.sketch.Sole(p))))
		}
	}
	if !a.schema.SameLayout(b.schema) {
		f.remark = "Across schemas the sketches name fields, but not rows."
		return f, nil
	}
	rows, located := sketch.Rows(a.sketch, b.sketch)
	f.nameRows(rows, a, b, allChanges)
	for _, step := range sketch.Steps(a.sketch, b.sketch) {
		f.Offsets = append(f.Offsets, Offset{step.Path.String(), step.By})
	}
	switch {
	case !located:
		f.remark = fmt.Sprintf("More than %d rows differ, which is more than the sketches can name.", sketch.MaxRows)
	case a.known() || b.known():
		f.remark = "No other row differs. The values are unknown: the sketches do not tell how these rows share " +
			"the change."
	default:
		f.remark = "No other row differs. The values are unknown: that takes a build that reproduces one side."
	}
	return f, rows
}

// stream returns the path of a column that is a random stream's draw count, if
// it is in the one row that its table has on both sides.
func stream(column sketch.Column, sides ...*witness) (p state.Path, ok bool) {
	p = state.Path{Table: column.Table, Field: column.Field}
	for n, w := range sides {
		i := w.schema.Index(p.Table)
		if fieldOf(w.schema, p).Format != state.Draws || w.sketch.Len(p.Table) != 1 || w.near.Len(i) != 1 {
			return p, false
		}
		id := w.schema[i].ID(w.near.Row(i, 0))
		if n > 0 && id != p.ID {
			return p, false
		}
		p.ID = id
	}
	return p, true
}

// nameRows lists the rows, and labels so many of them.
func (f *Finding) nameRows(rows []state.Path, a, b *witness, labelled int) {
	for i, row := range rows {
		f.Rows = append(f.Rows, row.String())
		if i >= labelled {
			continue
		}
		if label := cmp.Or(a.words.label(a.state, row), b.words.label(b.state, row)); label != "" {
			if f.Labels == nil {
				f.Labels = make(map[string]string)
			}
			f.Labels[row.String()] = label
		}
	}
}

// unique drops the repeats from a list, and keeps its order.
func unique(list []string) []string {
	seen := make(map[string]bool)
	return slices.DeleteFunc(list, func(s string) bool {
		repeat := seen[s]
		seen[s] = true
		return repeat
	})
}

// fieldOf returns the field of a path that is known to be of the schema.
func fieldOf(s state.Schema, p state.Path) *state.Field {
	t := &s[s.Index(p.Table)]
	return &t.Fields[t.Index(p.Field)]
}
