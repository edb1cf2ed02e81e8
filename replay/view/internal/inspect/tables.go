package inspect

import (
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"strconv"
	"strings"

	"github.com/kbot-replay/kbot-replay/replay/dump"
	"github.com/kbot-replay/kbot-replay/sim/state"
	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// tableState is a [State] whose schema is not nested. The name of a table counts as an owner too.
type tableState struct {
	dump.Formatter
	*Inspector
}

// tableRow is one row of a table. The zero tableRow stands for a row that does not exist.
type tableRow struct {
	table *state.Table
	data  []byte
}

func (t *tableState) row(table, n int) tableRow { return tableRow{&t.Schema[table], t.Row(table, n)} }

func (t *tableState) find(table string, id state.ID) tableRow {
	if i := t.Schema.Index(table); i >= 0 {
		if n, found := t.Find(i, id); found {
			return t.row(i, n)
		}
	}
	return tableRow{}
}

// children returns an owner's rows in a child table.
func (t *tableState) children(table string, owner uint32) (rows []tableRow) {
	i := t.Schema.Index(table)
	if i < 0 {
		return nil
	}
	for n, _ := t.Find(i, state.ChildID(owner, 0)); n < t.Len(i) && t.row(i, n).path().ID.Root() == owner; n++ {
		rows = append(rows, t.row(i, n))
	}
	return rows
}

func (r tableRow) path() state.Path { return state.Path{Table: r.table.Name, ID: r.table.ID(r.data)} }

// field returns nil if the row or the field does not exist.
func (r tableRow) field(name string) *state.Field {
	if r.table == nil {
		return nil
	}
	if i := r.table.Index(name); i >= 0 {
		return &r.table.Fields[i]
	}
	return nil
}

// get returns the raw value of a field, or 0 if there is no such field.
func (r tableRow) get(name string) int64 {
	if f := r.field(name); f != nil {
		return f.Get(r.data)
	}
	return 0
}

// text returns the formatted value of a field, or "" if there is no such field.
func (r tableRow) text(name string) string {
	if f := r.field(name); f != nil {
		return f.Text(f.Get(r.data))
	}
	return ""
}

func (t *tableState) owner(path string) (string, error) {
	if path == "" || t.Schema.Index(path) >= 0 {
		return path, nil
	}
	if !strings.ContainsAny(path, "[.") {
		_, err := t.Schema.ParsePath(path + "[0]") // to suggest a table
		return "", errors.New(strings.TrimPrefix(fmt.Sprint(err), path+"[0]: "))
	}
	p, err := t.Schema.ParsePath(path)
	if err != nil {
		return "", err
	}
	p.Field = ""
	if owner := t.Schema[t.Schema.Index(p.Table)].Owner; owner != "" {
		p = state.Path{Table: owner, ID: state.RootID(p.ID.Root())}
	}
	return p.String(), nil
}

func (t *tableState) outlines(owner string) []outline {
	if owner == "" {
		return t.overview()
	}
	if table := t.Schema.Index(owner); table >= 0 {
		list := outline{Entry: Entry{Path: owner, Label: rowCount(t.Len(table))}}
		for n := range t.Len(table) {
			row := t.row(table, n).path()
			list.items = append(list.items, item{path: row.String(), label: func() string { return t.Label(row) }})
		}
		return []outline{list}
	}
	p, err := t.Schema.ParsePath(owner)
	r := t.find(p.Table, p.ID)
	if err != nil || r.table == nil {
		return nil
	}
	outlines := []outline{t.describe(r)}
	for _, table := range t.Schema {
		if table.Owner != p.Table {
			continue
		}
		for _, child := range t.children(table.Name, p.ID.Root()) {
			outlines = append(outlines, t.describe(child))
		}
	}
	return outlines
}

// overview lists the tables, and shows the rows of the small tables that come before the units.
func (t *tableState) overview() []outline {
	outlines := []outline{{}}
	showRows := true
	for i, table := range t.Schema {
		outlines[0].items = append(outlines[0].items, listItem(table.Name, t.Len(i)))
		showRows = showRows && t.Len(i) <= maxChildren && (t.positioned == nil || i < t.positioned[0].Index)
		for n := 0; showRows && n < t.Len(i); n++ {
			outlines = append(outlines, t.describe(t.row(i, n)))
		}
	}
	return outlines
}

func (t *tableState) entry(r tableRow) Entry {
	e := Entry{Path: r.path().String(), Label: t.Label(r.path())}
	if unit := t.unitType(r.path().ID.Root()); unit != nil && r.table.Name == "unit" {
		e.typeName = unit.Name
	}
	return e
}

func (t *tableState) Entry(unit UnitKey) Entry { return t.entry(t.find(unit.name, unit.id)) }

func (t *tableState) describe(r tableRow) outline {
	o, p := outline{Entry: t.entry(r)}, r.path()
	for i := range r.table.Fields {
		f := &r.table.Fields[i]
		p.Field = f.Name
		o.items = append(o.items, item{name: f.Name, path: p.String(), value: func() *Value { return t.value(r, f) }})
	}
	return o
}

func (t *tableState) Contents(path string) (contents *tree.Node, isList bool) {
	holding := func(data []byte) *tree.Node { return &tree.Node{Value: tree.Value{Text: string(data)}} }
	if table := t.Schema.Index(path); table >= 0 {
		var ids []byte
		for n := range t.Len(table) {
			ids = binary.AppendUvarint(ids, uint64(t.row(table, n).path().ID))
		}
		return holding(ids), true
	}
	p, err := t.Schema.ParsePath(path)
	switch r := t.find(p.Table, p.ID); {
	case err != nil || r.table == nil:
		return nil, false
	case p.Field == "":
		return holding(r.data), false
	default:
		return holding(binary.AppendVarint(nil, r.get(p.Field))), false
	}
}

func (t *tableState) Value(path string) *Value {
	p, err := t.Schema.ParsePath(path)
	r := t.find(p.Table, p.ID)
	switch {
	case err != nil || r.table == nil:
		return nil
	case p.Field == "":
		return new(present)
	}
	return t.value(r, r.field(p.Field))
}

func (t *tableState) value(r tableRow, f *state.Field) *Value {
	p, raw := r.path(), f.Get(r.data)
	p.Field = f.Name
	v := &Value{Raw: strconv.FormatInt(raw, 10), exact: tree.Value{Kind: tree.Int, Bits: uint64(raw)}}
	switch f.Format {
	case state.Float, state.Unsigned:
		v = valueOf(f.Value(raw))
	default:
	}
	v.Text = t.Text(p, f, raw)
	if f.Format == state.Ref && raw != 0 {
		v.Link = f.Text(raw)
	} else if t.Game != nil {
		v.Note = t.note(r, f.Name, raw)
		if f.Name == "target" {
			v.Link = t.Game.target(r)
		}
	}
	return v
}

// Rows leaves out child rows unless the query names their table.
func (t *tableState) Rows(q Query) iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		for i, table := range t.Schema {
			if table.Owner != "" && !strings.HasPrefix(string(q), strings.ToLower(table.Name)) {
				continue
			}
			for n := range t.Len(i) {
				if entry := t.entry(t.row(i, n)); q.MatchesRow(entry) && !yield(entry) {
					return
				}
			}
		}
	}
}

// Fields also matches the names of a script's variables, unless it searches the whole state.
func (t *tableState) Fields(q Query, within string) iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		for r := range t.rowsWithin(within) {
			p := r.path()
			for i := range r.table.Fields {
				f := &r.table.Fields[i]
				p.Field = f.Name
				isMatch := q.mayMatchName(f.Name) && q.matchesField(p.String())
				isMatch = isMatch || within != "" && q.matchesVariable(t.variableIn(r, f))
				if isMatch && !yield(Entry{Path: p.String(), Label: t.value(r, f).Text}) {
					return
				}
			}
		}
	}
}

// variableIn returns the name of the local or static that a field holds, or "".
func (t *tableState) variableIn(r tableRow, f *state.Field) string {
	if t.Game == nil || !strings.HasPrefix(f.Name, "cells") {
		return ""
	}
	p := r.path()
	p.Field = f.Name
	return t.labeller.Explain(t.Snapshot, p, f.Get(r.data))
}

// rowsWithin yields the rows of the whole state, of a table, or of an owner.
func (t *tableState) rowsWithin(path string) iter.Seq[tableRow] {
	owner, err := t.Schema.ParsePath(path)
	return func(yield func(tableRow) bool) {
		for i, table := range t.Schema {
			isWhole := path == "" || path == table.Name
			isOwned := err == nil && (table.Name == owner.Table || table.Owner == owner.Table)
			for n := 0; (isWhole || isOwned) && n < t.Len(i); n++ {
				if r := t.row(i, n); (isWhole || r.path().ID.Root() == owner.ID.Root()) && !yield(r) {
					return
				}
			}
		}
	}
}

func (t *tableState) AppendUnits(keys []UnitKey) []UnitKey {
	if t.positioned == nil {
		return keys
	}
	units := t.positioned[0].Index
	for n := range t.Len(units) {
		p := t.row(units, n).path()
		keys = append(keys, UnitKey{p.Table, p.ID, true})
	}
	return keys
}
