package state

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// A row's id is its key, if that is a number below these limits. Any other key is hashed to an id above the
// limit. The owner of a nested row is the outermost row that contains it.
const (
	maxPlainRoot = 1 << 31
	maxPlainSlot = 1 << 15
)

// Layout stores trees in the tables of a nested schema. It is not safe for concurrent use.
type Layout struct {
	schema  Schema
	tables  []tableBuilder
	byName  map[string]*tableBuilder
	strings stringSet
}

// tableBuilder is a table that is being filled.
type tableBuilder struct {
	*Table
	fields map[string]*Field // "" for the row's own value
	data   []byte
	rows   []builtRow
}

type builtRow struct {
	table *tableBuilder
	at    int // in the table's data
	id    ID
	path  string
}

// NewLayout returns a layout for a valid schema that is [Schema.Nested].
func NewLayout(schema Schema) *Layout {
	l := &Layout{schema: schema, tables: make([]tableBuilder, schema.Counted()), byName: map[string]*tableBuilder{}}
	for i := range l.tables {
		t := &l.tables[i]
		t.Table, t.fields = &schema[i], schema[i].fieldsByName()
		l.byName[t.Name] = t
	}
	return l
}

// fieldsByName returns the fields that hold the game's values. The name "" stands for the row's own value.
func (t *Table) fieldsByName() map[string]*Field {
	fields := map[string]*Field{}
	for i, f := range t.gameFields() {
		fields[joinName("", f.Name)] = &t.gameFields()[i]
	}
	return fields
}

// Snapshot returns the tables for a tree. Trees in which [tree.Diff] finds no difference give the same tables,
// and [Snapshot.Tree] gives the tree back.
func (l *Layout) Snapshot(root *tree.Node) Snapshot {
	l.strings = stringSet{}
	for i := range l.tables {
		l.tables[i].data, l.tables[i].rows = l.tables[i].data[:0], l.tables[i].rows[:0]
	}
	l.put(l.tables[0].addRow(0, ""), nil, root)
	s := Snapshot{Schema: l.schema, Tables: [][]byte{slices.Clone(l.tables[0].data)}}
	for i := range l.tables[1:] {
		s.Tables = append(s.Tables, l.sortedRows(&l.tables[1+i]))
	}
	s.Tables = append(s.Tables, l.strings.rows())
	return s
}

func (t *tableBuilder) addRow(id ID, path string) builtRow {
	row := builtRow{t, len(t.data), id, path}
	t.data = append(t.data, make([]byte, t.RowSize)...)
	t.rows = append(t.rows, row)
	return row
}

func (r builtRow) set(f *Field, raw int64) { f.Set(r.table.data[r.at:], raw) }

// put stores a node, given its name within a row.
func (l *Layout) put(row builtRow, name []byte, n *tree.Node) {
	if n.Value.Kind != tree.None && !l.putValue(row, row.table.fields[string(name)], n.Value) {
		l.putOther(joinName(row.path, string(name)), n.Value)
	}
	hasRows := false
	for i := range n.Children {
		if child := &n.Children[i]; child.Row {
			hasRows = true
		} else {
			l.put(row, tree.Append(name, child.Step), child)
		}
	}
	if hasRows {
		l.putRows(row, name, n.Children)
	}
}

func (l *Layout) putValue(row builtRow, f *Field, v tree.Value) (fits bool) {
	if f == nil {
		return false
	}
	raw, fits := l.strings.encode(f, v)
	if fits {
		row.set(f, raw)
	}
	return fits
}

func (l *Layout) putRows(parent builtRow, name []byte, children []tree.Node) {
	t := l.byName[parent.table.listName(string(name))]
	list := joinName(parent.path, string(name))
	var rows []*tree.Node
	for i := range children {
		if children[i].Row {
			rows = append(rows, &children[i])
		}
	}
	order := make([]int, len(rows))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return tree.CompareKeys(rows[a].Key, rows[b].Key) })
	links := linksOf(order, func(position int) string { return rows[position].Key })
	for i, n := range rows {
		path := tree.Join(list, n.Step)
		if t == nil {
			l.putOtherRow(path, n, links[i])
			continue
		}
		row := t.addRow(t.idOf(parent.id, n.Key, path), path)
		row.set(&t.Fields[orderPosition], links[i])
		l.put(row, name[len(name):], n)
	}
}

// idOf returns the id for a row. [Layout.sortedRows] changes it if another row has the same.
func (t *Table) idOf(parent ID, key, path string) ID {
	limit := uint64(maxPlainRoot)
	if t.Child {
		limit = maxPlainSlot
	}
	number, isNumber := plainNumber(key)
	if !isNumber || number >= limit || strings.Count(t.Name, "[]") > 2 {
		number = limit + hashString(path)%(limit/2) // the upper half is left for collisions
	}
	if t.Child {
		return ChildID(parent.Root(), uint16(number))
	}
	return RootID(uint32(number))
}

func plainNumber(key string) (n uint64, ok bool) {
	if key == "" || key[0] > '9' || key[0] == '0' && key != "0" {
		return 0, false
	}
	n, err := strconv.ParseUint(key, 10, 32)
	return n, err == nil
}

// firstLink is the link of a row that comes first although its key is not the lowest.
const firstLink = 1

// linksOf encodes the order of a list. A row's link is 0 if it follows the same row as in the natural order of
// the keys, and otherwise the hash of the key that it follows. So adding or removing a row changes at most two
// other links. Order is the positions of the rows in the natural order of their keys.
func linksOf(order []int, keyAt func(position int) string) []int64 {
	links := make([]int64, len(order))
	for natural, position := range order {
		switch {
		case position == 0 && natural > 0:
			links[position] = firstLink
		case position > 0 && (natural == 0 || order[natural-1] != position-1):
			links[position] = int64(hashString(keyAt(position - 1)))
		}
	}
	return links
}

// putOtherRow stores a row of a list that has no table, with all its values, in the table (other).
func (l *Layout) putOtherRow(path string, n *tree.Node, link int64) {
	if n.Value.Kind != tree.None || link != 0 || len(n.Children) == 0 {
		row := l.putOther(path, n.Value)
		row.set(&row.table.Fields[orderPosition], link)
	}
	nowhere := builtRow{table: &tableBuilder{Table: &Table{Name: otherTable}}, path: path}
	l.put(nowhere, nil, &tree.Node{Children: n.Children})
}

func (l *Layout) putOther(path string, v tree.Value) builtRow {
	t := &l.tables[len(l.tables)-1]
	row := t.addRow(t.idOf(0, "", path), path)
	l.putValue(row, t.fields[""], v)
	return row
}

// sortedRows returns a table's rows in id order. If two have the same id, the second gets the next free one.
func (l *Layout) sortedRows(t *tableBuilder) []byte {
	slices.SortFunc(t.rows, func(a, b builtRow) int {
		if a.id != b.id {
			return cmp.Compare(a.id, b.id)
		}
		return strings.Compare(a.path, b.path)
	})
	step := t.idStep()
	packed := make([]byte, 0, len(t.data))
	var free ID
	for _, row := range t.rows {
		id := max(row.id, free)
		free = id + step
		data := t.data[row.at:][:t.RowSize]
		t.setID(data, id)
		if t.pathFromID(id) != row.path {
			row.set(&t.Fields[keyPosition], int64(l.strings.add(row.path)))
		}
		packed = append(packed, data...)
	}
	return packed
}

// idStep returns the difference between two neighbouring ids of a table.
func (t *Table) idStep() ID {
	if t.Child {
		return 1
	}
	return RootID(1)
}

// pathFromID returns the path of a row, with "?" for each key that its id does not give.
func (t *Table) pathFromID(id ID) string {
	if t.Name == topTable {
		return ""
	}
	path := t.Name
	if id.Root() < maxPlainRoot {
		path = strings.Replace(path, "[]", "["+strconv.Itoa(int(id.Root()))+"]", 1)
		if slot, child := id.Slot(); child && slot < maxPlainSlot {
			path = strings.Replace(path, "[]", "["+strconv.Itoa(int(slot))+"]", 1)
		}
	}
	return strings.ReplaceAll(path, "[]", "[?]")
}
