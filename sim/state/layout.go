package state

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// A row's id is its key, if that is a number below these. Any other key gives one of the
// ids just above, by its hash. A row within a row has the outermost for its owner.
const (
	plainRoots = 1 << 31
	plainSlots = 1 << 15
)

// Layout puts trees in the tables of a nested schema. It is for one goroutine.
type Layout struct {
	schema Schema
	tables []laidTable
	byName map[string]*laidTable
	texts  texts
}

// laidTable is a table while it is filled.
type laidTable struct {
	*Table
	fields map[string]*Field // "" for the row's own value
	data   []byte
	rows   []laidRow
}

type laidRow struct {
	table *laidTable
	at    int // in the table's data
	id    ID
	path  string
}

// NewLayout takes a valid schema that is [Schema.Nested].
func NewLayout(schema Schema) *Layout {
	l := &Layout{schema: schema, tables: make([]laidTable, schema.Counted()), byName: map[string]*laidTable{}}
	for i := range l.tables {
		t := &l.tables[i]
		t.Table, t.fields = &schema[i], map[string]*Field{}
		for j, f := range t.ownFields() {
			t.fields[within("", f.Name)] = &t.ownFields()[j]
		}
		l.byName[t.Name] = t
	}
	return l
}

// Snapshot returns the tables of a tree. Trees that [tree.Diff] takes for the same give the
// same tables, and [Snapshot.Tree] gives the tree back.
func (l *Layout) Snapshot(root *tree.Node) Snapshot {
	l.texts = texts{}
	for i := range l.tables {
		l.tables[i].data, l.tables[i].rows = l.tables[i].data[:0], l.tables[i].rows[:0]
	}
	l.put(l.tables[0].addRow(0, ""), nil, root)
	s := Snapshot{Schema: l.schema, Tables: [][]byte{slices.Clone(l.tables[0].data)}}
	for i := range l.tables[1:] {
		s.Tables = append(s.Tables, l.finish(&l.tables[1+i]))
	}
	s.Tables = append(s.Tables, l.texts.rows())
	return s
}

func (t *laidTable) addRow(id ID, path string) laidRow {
	row := laidRow{t, len(t.data), id, path}
	t.data = append(t.data, make([]byte, t.RowSize)...)
	t.rows = append(t.rows, row)
	return row
}

func (r laidRow) set(f *Field, raw int64) { f.Set(r.table.data[r.at:], raw) }

// put lays out a node that has a name within a row.
func (l *Layout) put(row laidRow, name []byte, n *tree.Node) {
	if n.Value.Kind != tree.None && !l.putValue(row, row.table.fields[string(name)], n.Value) {
		l.putOther(within(row.path, string(name)), n.Value)
	}
	hasRows := false
	for i := range n.Kids {
		if kid := &n.Kids[i]; kid.Row {
			hasRows = true
		} else {
			l.put(row, tree.Append(name, kid.Step), kid)
		}
	}
	if hasRows {
		l.putRows(row, name, n.Kids)
	}
}

func (l *Layout) putValue(row laidRow, f *Field, v tree.Value) (fits bool) {
	if f == nil {
		return false
	}
	raw, fits := l.texts.encode(f, v)
	if fits {
		row.set(f, raw)
	}
	return fits
}

func (l *Layout) putRows(parent laidRow, name []byte, kids []tree.Node) {
	t := l.byName[parent.table.listName(string(name))]
	list := within(parent.path, string(name))
	var rows []*tree.Node
	for i := range kids {
		if kids[i].Row {
			rows = append(rows, &kids[i])
		}
	}
	links := linksOf(rows)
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

// idOf returns the id that a row has unless another takes it.
func (t *Table) idOf(parent ID, key, path string) ID {
	limit := uint64(plainRoots)
	if t.Child {
		limit = plainSlots
	}
	number, isNumber := plainNumber(key)
	if !isNumber || number >= limit || strings.Count(t.Name, "[]") > 2 {
		number = limit + textHash(path)%(limit/2) // the other half is for rows that have to move up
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

// firstLink is the link of a row that comes first, though its key is not the lowest.
const firstLink = 1

// linksOf returns what each row of a list holds of its place. That is 0 if it follows the same
// row as in the natural order of the keys, and else the hash of the key that it follows. So a
// row that comes or goes changes at most two others.
func linksOf(rows []*tree.Node) []int64 {
	links := make([]int64, len(rows))
	byKey := func(a, b *tree.Node) int { return tree.CompareKeys(a.Key, b.Key) }
	if slices.IsSortedFunc(rows, byKey) {
		return links
	}
	sorted := slices.SortedFunc(slices.Values(rows), byKey)
	for i, row := range rows {
		natural, _ := slices.BinarySearchFunc(sorted, row, byKey)
		switch {
		case i == 0 && natural > 0:
			links[i] = firstLink
		case i > 0 && (natural == 0 || sorted[natural-1] != rows[i-1]):
			links[i] = int64(textHash(rows[i-1].Key))
		}
	}
	return links
}

// putOtherRow lays out a row of a list that has no table, with all that it holds.
func (l *Layout) putOtherRow(path string, n *tree.Node, link int64) {
	if n.Value.Kind != tree.None || link != 0 || len(n.Kids) == 0 {
		row := l.putOther(path, n.Value)
		row.set(&row.table.Fields[orderPosition], link)
	}
	nowhere := laidRow{table: &laidTable{Table: &Table{Name: otherTable}}, path: path}
	l.put(nowhere, nil, &tree.Node{Kids: n.Kids})
}

func (l *Layout) putOther(path string, v tree.Value) laidRow {
	t := &l.tables[len(l.tables)-1]
	row := t.addRow(t.idOf(0, "", path), path)
	l.putValue(row, t.fields[""], v)
	return row
}

// finish returns a table's rows in the order of their ids. Of two with one id, the second
// moves up.
func (l *Layout) finish(t *laidTable) []byte {
	slices.SortFunc(t.rows, func(a, b laidRow) int {
		if a.id != b.id {
			return cmp.Compare(a.id, b.id)
		}
		return strings.Compare(a.path, b.path)
	})
	step := RootID(1)
	if t.Child {
		step = 1
	}
	packed := make([]byte, 0, len(t.data))
	var free ID
	for _, row := range t.rows {
		id := max(row.id, free)
		free = id + step
		data := t.data[row.at:][:t.RowSize]
		t.setID(data, id)
		if t.plainPath(id) != row.path {
			row.set(&t.Fields[keyPosition], int64(l.texts.add(row.path)))
		}
		packed = append(packed, data...)
	}
	return packed
}

// plainPath returns the path of a row as far as its id tells. A key that it does not is "?".
func (t *Table) plainPath(id ID) string {
	if t.Name == topTable {
		return ""
	}
	path := t.Name
	if id.Root() < plainRoots {
		path = strings.Replace(path, "[]", "["+strconv.Itoa(int(id.Root()))+"]", 1)
		if slot, child := id.Slot(); child && slot < plainSlots {
			path = strings.Replace(path, "[]", "["+strconv.Itoa(int(slot))+"]", 1)
		}
	}
	return strings.ReplaceAll(path, "[]", "[?]")
}
