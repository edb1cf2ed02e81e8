package state

import (
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// Name returns a path as the game spells it, such as ships[s4].pos.x. For a schema that is not nested, that is
// [Path.String]. A key that the row's id does not give is looked up in the strings of s and of the others, and
// is shown as "?" if it is not found.
func (s Snapshot) Name(p Path, others ...Snapshot) string {
	table := s.Schema.Index(p.Table)
	if !s.Schema.Nested() || table < 0 || table == s.Schema.Counted() {
		return p.String()
	}
	if table == s.Schema.Objects() {
		return s.nameObject(p, others)
	}
	t := &s.Schema[table]
	row := t.pathFromID(p.ID)
	switch i, found := s.Find(table, p.ID); {
	case table == 0:
	case found && t.Fields[keyPosition].Get(s.Row(table, i)) != 0:
		row = lookupOf(stringsOf(s, others...)).pathOf(t, s.Row(table, i))
	case !found && (strings.Contains(row, "[?]") || t.Name == otherTable):
		paths := slices.DeleteFunc(stringsOf(s, others...), func(path string) bool {
			return !t.isRowPath(path, p.ID)
		})
		if len(paths) > 0 && slices.Min(paths) == slices.Max(paths) {
			row = paths[0]
		}
	}
	return nestedPath(row, p.Field)
}

// NameIn calls [Snapshot.Name] on the first of some states that has the row. Any of them may be the zero Snapshot.
func NameIn(schema Schema, p Path, states ...Snapshot) string {
	for _, s := range states {
		if HasRow(s, p) {
			return s.Name(p, states...)
		}
	}
	return Snapshot{Schema: schema, Tables: make([][]byte, len(schema))}.Name(p, states...)
}

// isRowPath reports whether a path names a row of the table that would get a given id.
func (t *Table) isRowPath(path string, id ID) bool {
	if t.Name == otherTable {
		return t.idOf(0, "", path) == id
	}
	if !strings.HasSuffix(path, "]") || tree.Field(path) != tree.Field(t.Name) {
		return false
	}
	root := path[:strings.IndexByte(path, ']')+1]
	_, first := tree.Cut(root)
	_, last := tree.Cut(path)
	return t.idOf(new(Table).idOf(0, first.Key, root), last.Key, path) == id && (root == path) != t.Child
}

// Column returns the path of a field in any row of a table, such as unit[].health or ships[].pos.x. With no
// field, it returns the path of the rows.
func (s Schema) Column(table, field string) string {
	if !s.Nested() {
		return joinName(table+"[]", field)
	}
	if table == ObjectTable {
		return objectColumn(field)
	}
	return nestedPath(table, field)
}

// objectColumn is [Schema.Column] for the table (objects). A sketch gives the column of a [Form] as its field.
func objectColumn(field string) string {
	if field == "" || field[0] == '(' {
		return ObjectTable
	}
	return field
}

func nestedPath(row, field string) string {
	switch {
	case field == tree.RowKey, row == otherTable:
		field = ""
	case field == tree.Order:
		row, _ = tree.Cut(row)
	}
	return joinName(row, field)
}
