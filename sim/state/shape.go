package state

// A nested schema holds a tree. Its first table has one row, for the values outside any list.
// Each list has a table, named for its path without the keys: ships[] or ships[].guns[]. A
// field is named for its path from the row. The next table has a row for each value that fits
// nowhere else, so every tree can be laid out in every nested schema. The last has the strings.

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// The tables of a nested schema that are not named for the game's own.
const (
	topTable   = "$"
	otherTable = "(other)"
)

// closingTables is how many follow those of the lists.
const closingTables = 2

// Every table of rows starts with these two fields.
const (
	keyPosition = iota
	orderPosition
	hiddenFields
)

// What a shape makes room for. The schema must fit a replay's header.
const (
	maxShapeFields = 4096
	maxShapeName   = 128 // bytes
)

// Nested reports whether the tables hold a tree.
func (s Schema) Nested() bool { return len(s) > 0 && s[0].Name == topTable }

// Shape finds the schema that suits some trees. The zero Shape has seen none.
type Shape struct {
	tables []*shapedTable // the first is the top one
	byName map[string]*shapedTable
	fields int
}

type shapedTable struct {
	Table
	has map[string]bool
}

// Add makes room for the values of a tree, as far as the limits allow.
func (s *Shape) Add(root *tree.Node) { s.add(s.top(), nil, root) }

func (s *Shape) add(t *shapedTable, name []byte, n *tree.Node) {
	if n.Value.Kind != tree.None && !t.has[string(name)] {
		s.addField(t, string(name), Field{Size: 8, Signed: true, Format: Mixed})
	}
	var list *shapedTable
	for i := range n.Kids {
		kid := &n.Kids[i]
		if !kid.Row {
			s.add(t, tree.Append(name, kid.Step), kid)
			continue
		}
		if list == nil {
			list = s.list(t, string(name))
		}
		if list != nil {
			s.add(list, name[len(name):], kid)
		}
	}
}

func (s *Shape) top() *shapedTable {
	if s.tables == nil {
		s.tables = []*shapedTable{{Table{Name: topTable, RowSize: 4}, map[string]bool{}}}
		s.byName = map[string]*shapedTable{}
	}
	return s.tables[0]
}

// list returns the table of the list with a name in a row, or nil if there is no room for it.
func (s *Shape) list(parent *shapedTable, name string) *shapedTable {
	name = parent.listName(name)
	if s.byName[name] == nil && len(s.tables) < maxTables-closingTables && len(name) <= maxShapeName {
		s.byName[name] = &shapedTable{newList(name), map[string]bool{}}
		s.tables = append(s.tables, s.byName[name])
	}
	return s.byName[name]
}

// listName returns the name of the table of a list within the table's rows.
func (t *Table) listName(name string) string { return within(t.Name, name) + "[]" }

// within joins the path of a row, or the name of its table, and a name within that.
func within(row, name string) string {
	switch {
	case row == topTable:
		return within("", name)
	case name == "" || name == tree.Itself:
		return row
	}
	return tree.Join(row, tree.Step{Key: name})
}

func newList(name string) Table {
	t := Table{Name: name, Child: strings.Count(name, "[]") > 1}
	if root, _, _ := strings.Cut(name, "[]"); t.Child {
		t.Owner = root + "[]"
	}
	t.Fields = []Field{
		keyPosition:   {Name: tree.RowKey, Size: 8, Signed: true, Format: String},
		orderPosition: {Name: tree.Order, Size: 8, Signed: true, Format: Bits},
	}
	t.pack()
	return t
}

// pack puts the fields one after another.
func (t *Table) pack() {
	t.RowSize = t.IDSize()
	for i := range t.Fields {
		t.Fields[i].Offset = t.RowSize
		t.RowSize += t.Fields[i].Size
	}
}

// addField takes "" for the name of the row's own value.
func (s *Shape) addField(t *shapedTable, name string, f Field) {
	if s.fields == maxShapeFields || len(name) > maxShapeName || t.RowSize+f.Size > maxRowSize {
		return
	}
	s.fields++
	t.has[name] = true
	f.Name, f.Offset = cmp.Or(name, tree.Itself), t.RowSize
	t.Fields = append(t.Fields, f)
	t.RowSize += f.Size
}

// Schema returns a nested schema. It does not depend on the order in which the values came,
// unless they pass its limits.
func (s *Shape) Schema() Schema {
	schema := s.schema()
	lists := schema[1 : len(schema)-closingTables]
	slices.SortFunc(lists, func(a, b Table) int { return strings.Compare(a.Name, b.Name) })
	for i := range schema.Counted() {
		t := &schema[i]
		slices.SortFunc(t.ownFields(), func(f, g Field) int { return strings.Compare(f.Name, g.Name) })
		t.pack()
	}
	return schema
}

// schema keeps the order in which the tables and fields came.
func (s *Shape) schema() (schema Schema) {
	s.top()
	for _, t := range s.tables {
		schema = append(schema, t.Table)
		schema[len(schema)-1].Fields = slices.Clone(t.Fields)
	}
	other := newList(otherTable)
	other.Fields = append(other.Fields, Field{Name: tree.Itself, Size: 8, Signed: true, Format: Mixed})
	other.pack()
	return append(schema, other, newTextTable())
}

// ownFields returns those of a nested table that hold the game's values.
func (t *Table) ownFields() []Field {
	if t.Name == topTable {
		return t.Fields
	}
	return t.Fields[hiddenFields:]
}

// validateNested checks what a [Layout] and [Snapshot.Tree] rely on.
func (s Schema) validateNested() error {
	closing := s[max(len(s)-closingTables, 0):]
	if s[0].Child || !closing.SameLayout(new(Shape).schema()[1:]) || closing[0].ownFields()[0].Format != Mixed {
		return fmt.Errorf("a nested schema must end with the tables %s and %s", otherTable, textTable)
	}
	for _, t := range s[1 : len(s)-closingTables] {
		want := newList(t.Name)
		t.Fields = t.Fields[:min(len(t.Fields), hiddenFields)]
		if !strings.HasSuffix(t.Name, "[]") || !(Schema{t}).SameLayout(Schema{want}) {
			return fmt.Errorf("table %.70q is not that of a list", t.Name)
		}
	}
	return nil
}
