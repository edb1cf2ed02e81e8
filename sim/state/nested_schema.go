package state

// A nested schema holds a tree, in these tables:
//
//	$        one row, for the values outside any list
//	ships[]  a table for each list, such as ships[].guns[]; a field is named by its path from the row
//	(objects)  in a reflected schema, the objects that have no fields in those tables
//	(other)  a row for each value that fits nowhere else, so that any tree fits any nested schema
//	(text)   the strings

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// The tables of a nested schema that do not stand for a list.
const (
	topTable   = "$"
	otherTable = "(other)"
)

// trailingTables is how many tables follow those of the lists.
const trailingTables = 2

// The table of a list starts with these two fields.
const (
	keyPosition = iota
	orderPosition
	hiddenFields
)

// Limits on a shape, so that its schema fits in a replay's header.
const (
	maxShapeFields = 4096
	maxShapeName   = 128 // bytes
)

// Nested reports whether the tables hold a tree.
func (s Schema) Nested() bool { return len(s) > 0 && s[0].Name == topTable }

// Shape derives a nested schema from some trees. The zero Shape is ready to use.
type Shape struct {
	tables []*shapeTable // the first is the top one
	byName map[string]*shapeTable
	fields int

	reserved int // how many tables the caller will add
}

type shapeTable struct {
	Table
	has map[string]bool
}

// Add adds tables and fields for the values of a tree, as far as the limits allow.
func (s *Shape) Add(root *tree.Node) { s.add(s.top(), nil, root) }

func (s *Shape) add(t *shapeTable, name []byte, n *tree.Node) {
	if n.Value.Kind != tree.None && !t.has[string(name)] {
		s.addField(t, string(name), Field{Size: 8, Signed: true, Format: Mixed})
	}
	var list *shapeTable
	for i := range n.Children {
		child := &n.Children[i]
		if !child.Row {
			s.add(t, tree.Append(name, child.Step), child)
			continue
		}
		if list == nil {
			list = s.listTable(t, string(name))
		}
		if list != nil {
			s.add(list, name[len(name):], child)
		}
	}
}

func (s *Shape) top() *shapeTable {
	if s.tables == nil {
		s.tables = []*shapeTable{{Table{Name: topTable, RowSize: 4}, map[string]bool{}}}
		s.byName = map[string]*shapeTable{}
	}
	return s.tables[0]
}

// listTable returns the table for a list within the rows of another, or nil if that would pass a limit.
func (s *Shape) listTable(parent *shapeTable, name string) *shapeTable {
	name = parent.listName(name)
	if s.byName[name] == nil && len(s.tables) < maxTables-trailingTables-s.reserved && len(name) <= maxShapeName {
		s.byName[name] = &shapeTable{newListTable(name), map[string]bool{}}
		s.tables = append(s.tables, s.byName[name])
	}
	return s.byName[name]
}

// listName returns the name of the table of a list within the table's rows.
func (t *Table) listName(name string) string { return joinName(t.Name, name) + "[]" }

// joinName joins the path of a row, or the name of its table, with a name within the row.
func joinName(row, name string) string {
	switch {
	case row == topTable:
		return joinName("", name)
	case name == "" || name == tree.Itself:
		return row
	}
	return tree.Join(row, tree.Step{Key: name})
}

func newListTable(name string) Table {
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

// addField adds a field unless that would pass a limit. The name "" stands for the row's own value.
func (s *Shape) addField(t *shapeTable, name string, f Field) {
	if s.fields == maxShapeFields || len(name) > maxShapeName || t.RowSize+f.Size > maxRowSize {
		return
	}
	s.fields++
	t.has[name] = true
	f.Name, f.Offset = cmp.Or(name, tree.Itself), t.RowSize
	t.Fields = append(t.Fields, f)
	t.RowSize += f.Size
}

// Schema returns the nested schema. It does not depend on the order in which the values were added, unless they
// passed a limit.
func (s *Shape) Schema() Schema {
	schema := s.unsortedSchema()
	lists := schema[1 : len(schema)-trailingTables]
	slices.SortFunc(lists, func(a, b Table) int { return strings.Compare(a.Name, b.Name) })
	for i := range schema.Counted() {
		t := &schema[i]
		slices.SortFunc(t.gameFields(), func(f, g Field) int { return strings.Compare(f.Name, g.Name) })
		t.pack()
	}
	return schema
}

// unsortedSchema returns the schema with the tables and fields in the order in which they were added.
func (s *Shape) unsortedSchema() (unsortedSchema Schema) {
	s.top()
	for _, t := range s.tables {
		unsortedSchema = append(unsortedSchema, t.Table)
		unsortedSchema[len(unsortedSchema)-1].Fields = slices.Clone(t.Fields)
	}
	other := newListTable(otherTable)
	other.Fields = append(other.Fields, Field{Name: tree.Itself, Size: 8, Signed: true, Format: Mixed})
	other.pack()
	return append(unsortedSchema, other, newTextTable())
}

// gameFields returns the fields of a nested table that hold the game's values.
func (t *Table) gameFields() []Field {
	if t.Name == topTable {
		return t.Fields
	}
	return t.Fields[hiddenFields:]
}

// validateNested checks what a [Layout] and [Snapshot.Tree] rely on.
func (s Schema) validateNested() error {
	trailing := s[max(len(s)-trailingTables, 0):]
	want := new(Shape).unsortedSchema()[1:]
	if s[0].Child || !trailing.SameLayout(want) || trailing[0].gameFields()[0].Format != Mixed {
		return fmt.Errorf("a nested schema must end with the tables %s and %s", otherTable, textTable)
	}
	lists := s[1 : len(s)-trailingTables]
	if i := s.Objects(); i >= 0 && sameLayout(s[i], newObjectTable()) && s[i].Owner == "" {
		lists = s[1:i]
	}
	for _, t := range lists {
		t.Fields = t.Fields[:min(len(t.Fields), hiddenFields)]
		if !strings.HasSuffix(t.Name, "[]") || !sameLayout(t, newListTable(t.Name)) {
			return fmt.Errorf("table %.70q is not that of a list", t.Name)
		}
	}
	return nil
}
