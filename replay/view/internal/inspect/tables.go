package inspect

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/kbot-replay/kbot-replay/replay/dump"
	"github.com/kbot-replay/kbot-replay/sim/state"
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

func (t *tableState) groups(owner string) []Group {
	if owner == "" {
		return t.overview()
	}
	if table := t.Schema.Index(owner); table >= 0 {
		return listGroup(owner, t.Len(table), func(n int) Entry { return t.entry(t.row(table, n)) })
	}
	p, err := t.Schema.ParsePath(owner)
	r := t.find(p.Table, p.ID)
	if err != nil || r.table == nil {
		return nil
	}
	groups := []Group{t.describe(r)}
	for _, table := range t.Schema {
		if table.Owner != p.Table {
			continue
		}
		for _, child := range t.children(table.Name, p.ID.Root()) {
			groups = append(groups, t.describe(child))
		}
	}
	return groups
}

// overview lists the tables, and shows the rows of the small tables that come before the units.
func (t *tableState) overview() []Group {
	groups := []Group{{}}
	showRows := true
	for i, table := range t.Schema {
		groups[0].Entries = append(groups[0].Entries, listEntry(table.Name, t.Len(i)))
		showRows = showRows && t.Len(i) <= maxChildren && (t.positioned == nil || i < t.positioned[0].Index)
		for n := 0; showRows && n < t.Len(i); n++ {
			groups = append(groups, t.describe(t.row(i, n)))
		}
	}
	return groups
}

func (t *tableState) entry(r tableRow) Entry { return Entry{r.path().String(), t.Label(r.path())} }

func (t *tableState) describe(r tableRow) Group {
	g, p := Group{Entry: t.entry(r)}, r.path()
	for i := range r.table.Fields {
		p.Field = r.table.Fields[i].Name
		value := t.value(r, &r.table.Fields[i])
		g.Fields = append(g.Fields, Field{Name: p.Field, Path: p.String(), Values: []*Value{value}})
	}
	return g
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
	v := &Value{Raw: strconv.FormatInt(raw, 10), Number: new(float64(raw))}
	switch f.Format {
	case state.Float, state.Unsigned, state.Fixed, state.Angle:
		v = valueOf(f.Value(raw))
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

// search matches a number only against whole ids. It leaves out child rows unless the text names their table.
func (t *tableState) search(text string) (found []Entry) {
	isID := isNumber(text)
	for i, table := range t.Schema {
		if table.Owner != "" && !strings.HasPrefix(text, strings.ToLower(table.Name)) {
			continue
		}
		for n := 0; n < t.Len(i) && len(found) < maxEntries; n++ {
			r := t.row(i, n)
			if isID && r.path().ID.String() != text {
				continue
			}
			if entry := t.entry(r); isID || entry.contains(text) || t.typeNameContains(r, text) {
				found = append(found, entry)
			}
		}
	}
	return found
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
