package state

import (
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// Tree returns the tree that the tables of a [Schema.Nested] state hold. A state that
// was rebuilt may lack some of its strings, which are then looked for in the others.
func (s Snapshot) Tree(others ...Snapshot) *tree.Node {
	texts := dictionaryOf(append(textsOf(others...), textsOf(s)...))
	all := drafts{"": {}}
	for i := range s.Schema.Counted() {
		t := &s.Schema[i]
		for n := range s.Len(i) {
			row := s.Row(i, n)
			path := texts.pathOf(t, row)
			if i > 0 {
				all.at(path).link |= t.Fields[orderPosition].Get(row) // its value may have a row of its own, with none
			}
			for j := range t.ownFields() {
				f := &t.ownFields()[j]
				all.set(within(path, f.Name), f, texts.decode(f, f.Get(row)))
			}
		}
	}
	return new(all[""].finish())
}

// pathOf returns the path of a row of a nested table.
func (d dictionary) pathOf(t *Table, row []byte) string {
	if t.Name == topTable {
		return ""
	}
	hash := t.Fields[keyPosition].Get(row)
	if path, known := d[uint64(hash)]; known {
		return path
	}
	if hash == 0 {
		return t.plainPath(t.ID(row))
	}
	list := strings.TrimSuffix(strings.ReplaceAll(t.Name, "[]", "[?]"), "[?]")
	return list + "[?" + t.ID(row).String() + "]" // for the rows to stay apart
}

// draft is a node while its kids are gathered.
type draft struct {
	tree.Step
	value tree.Value
	kids  []*draft
	link  int64 // see linksOf
}

// drafts holds them by their paths.
type drafts map[string]*draft

func (all drafts) at(path string) *draft {
	if all[path] == nil {
		parentPath, step := tree.Cut(path)
		parent := all.at(parentPath)
		all[path] = &draft{Step: step}
		parent.kids = append(parent.kids, all[path])
	}
	return all[path]
}

// set gives a node its value. A field of one type has no way to say that it is absent, so it
// is absent where a value stands in for all that lies below, as that of a nil pointer does.
func (all drafts) set(path string, f *Field, v tree.Value) {
	if v.Kind != tree.None && (f.Format == Mixed || !all.isClosed(path)) {
		all.at(path).value = v
	}
}

func (all drafts) isClosed(path string) bool {
	for path != "" {
		path, _ = tree.Cut(path)
		if above := all[path]; above != nil {
			return above.value.Kind != tree.None
		}
	}
	return false
}

func (d *draft) finish() tree.Node {
	n := tree.Node{Step: d.Step, Value: d.value}
	var rows []*draft
	for _, kid := range d.kids {
		if kid.Row {
			rows = append(rows, kid)
		} else {
			n.Kids = append(n.Kids, kid.finish())
		}
	}
	for _, row := range inListOrder(rows) {
		n.Kids = append(n.Kids, row.finish())
	}
	return n
}

// inListOrder is the inverse of linksOf. If the links do not join every row, it gives the
// natural order.
func inListOrder(rows []*draft) []*draft {
	slices.SortFunc(rows, func(a, b *draft) int { return tree.CompareKeys(a.Key, b.Key) })
	if !slices.ContainsFunc(rows, func(row *draft) bool { return row.link != 0 }) {
		return rows
	}
	following := make(map[int64]*draft, len(rows))
	natural := int64(firstLink)
	for _, row := range rows {
		if row.link != 0 {
			natural = row.link
		}
		following[natural] = row
		natural = int64(textHash(row.Key))
	}
	var ordered []*draft
	for row := following[firstLink]; row != nil && len(ordered) <= len(rows); {
		ordered = append(ordered, row)
		row = following[int64(textHash(row.Key))]
	}
	if len(ordered) != len(rows) {
		return rows
	}
	return ordered
}

// Name gives a path in the game's own words, such as ships[s4].pos.x. Unless the schema is
// nested, that is [Path.String]. A key that the row's id does not tell is looked for in the
// strings of the state and of some others, and else given as "?".
func (s Snapshot) Name(p Path, others ...Snapshot) string {
	table := s.Schema.Index(p.Table)
	if !s.Schema.Nested() || table < 0 || table == s.Schema.Counted() {
		return p.String()
	}
	t := &s.Schema[table]
	row := t.plainPath(p.ID)
	switch i, found := s.Find(table, p.ID); {
	case table == 0:
	case found && t.Fields[keyPosition].Get(s.Row(table, i)) != 0:
		row = dictionaryOf(append(textsOf(others...), textsOf(s)...)).pathOf(t, s.Row(table, i))
	case !found && (strings.Contains(row, "[?]") || t.Name == otherTable):
		paths := slices.DeleteFunc(append(textsOf(others...), textsOf(s)...), func(path string) bool {
			return !t.isRow(path, p.ID)
		})
		if len(paths) > 0 && slices.Min(paths) == slices.Max(paths) {
			row = paths[0]
		}
	}
	return nestedPath(row, p.Field)
}

// isRow reports whether a path is that of a row of the table which would have an id.
func (t *Table) isRow(path string, id ID) bool {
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

// Column gives the path of a field in any row of a table, as unit[].health or ships[].pos.x.
// With no field, it is that of the rows.
func (s Schema) Column(table, field string) string {
	if !s.Nested() {
		return within(table+"[]", field)
	}
	return nestedPath(table, field)
}

func nestedPath(row, field string) string {
	switch {
	case field == tree.RowKey, row == otherTable:
		field = ""
	case field == tree.Order:
		row, _ = tree.Cut(row)
	}
	return within(row, field)
}
