package state

import (
	"bytes"
	"iter"
	"slices"

	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// Change is one difference between two snapshots: a field with both its values
// or, when Path has no Field, a row that only one of them has.
type Change struct {
	Path Path
	A, B int64 // for a row, 1 on the side that has it and 0 on the other
}

// Diff yields the differences between a and b, by table, id and field. Tables
// and fields are matched by name, and those that only one schema has are left
// out.
func Diff(a, b Snapshot) iter.Seq[Change] {
	return func(yield func(Change) bool) {
		for i := range a.Schema.Counted() {
			ta := &a.Schema[i]
			if j := b.Schema.Match(ta); j >= 0 && !diffTable(ta, &b.Schema[j], a.Tables[i], b.Tables[j], yield) {
				return
			}
		}
	}
}

func diffTable(ta, tb *Table, a, b []byte, yield func(Change) bool) bool {
	same := sameLayout(*ta, *tb)
	if same && bytes.Equal(a, b) {
		return true
	}
	var shared [][2]*Field
	for i := range ta.Fields {
		if j := tb.Index(ta.Fields[i].Name); j >= 0 {
			shared = append(shared, [2]*Field{&ta.Fields[i], &tb.Fields[j]})
		}
	}
	for more := true; more; {
		switch {
		case len(a) == 0 && len(b) == 0:
			return true
		case len(b) == 0 || len(a) > 0 && ta.ID(a) < tb.ID(b):
			more, a = yield(Change{Path{Table: ta.Name, ID: ta.ID(a)}, 1, 0}), a[ta.RowSize:]
		case len(a) == 0 || tb.ID(b) < ta.ID(a):
			more, b = yield(Change{Path{Table: ta.Name, ID: tb.ID(b)}, 0, 1}), b[tb.RowSize:]
		default:
			if !same || !bytes.Equal(a[:ta.RowSize], b[:tb.RowSize]) {
				more = diffRow(ta, shared, a, b, yield)
			}
			a, b = a[ta.RowSize:], b[tb.RowSize:]
		}
	}
	return false
}

func diffRow(t *Table, shared [][2]*Field, a, b []byte, yield func(Change) bool) bool {
	for _, f := range shared {
		if va, vb := f[0].Get(a), f[1].Get(b); va != vb && !yield(Change{Path{t.Name, t.ID(a), f[0].Name}, va, vb}) {
			return false
		}
	}
	return true
}

// SameValues reports whether two states agree in the fields that both have.
func SameValues(a, b Snapshot) bool {
	if a.Schema.Nested() && b.Schema.Nested() {
		if a.Schema.SameLayout(b.Schema) {
			return a.Hash() == b.Hash()
		}
		return DifferingFields(a, b) == nil
	}
	for range Diff(a, b) {
		return false
	}
	return true
}

// DifferingFields lists the fields in which two states differ, such as unit.health. The name of a table or a
// list means that one state has rows which the other lacks.
func DifferingFields(a, b Snapshot) (fields []string) {
	if a.Schema.Nested() {
		return TreeFields(tree.Diff(AsTrees(a, b)))
	}
	return TableFields(a.Schema, Diff(a, b))
}

// TreeFields lists the fields that some changes to a tree affect, each once.
func TreeFields(changes iter.Seq[tree.Change]) (fields []string) {
	for change := range changes {
		fields = addField(fields, change.Path)
	}
	return fields
}

// TableFields lists the fields that some changes to tables affect, each once.
func TableFields(schema Schema, changes iter.Seq[Change]) (fields []string) {
	for change := range changes {
		fields = addField(fields, schema.Column(change.Path.Table, change.Path.Field))
	}
	return fields
}

func addField(fields []string, path string) []string {
	if field := tree.Field(path); !slices.Contains(fields, field) {
		return append(fields, field)
	}
	return fields
}

// AsTrees returns two nested states as trees. Unless both schemas are open, the trees hold only the fields that
// both have. Strings that a or b lacks are looked up in the others.
func AsTrees(a, b Snapshot, others ...Snapshot) (ofA, ofB *tree.Node) {
	others = slices.Concat(others, []Snapshot{a, b})
	if !a.Schema.SameLayout(b.Schema) && (!IsOpen(a.Schema) || !IsOpen(b.Schema)) {
		a, b = sharedPart(a, b.Schema), sharedPart(b, a.Schema)
	}
	return a.Tree(others...), b.Tree(others...)
}

// sharedPart returns a view of a state without the tables and fields that another schema lacks.
func sharedPart(s Snapshot, other Schema) (view Snapshot) {
	for i, t := range s.Schema {
		j := other.Index(t.Name)
		if j < 0 && t.Name != ObjectTable {
			continue
		}
		isOwn := func(f Field) bool {
			return j >= 0 && other[j].Index(f.Name) < 0 && !mayBeInOther(f, s.Schema, other)
		}
		t.Fields = slices.DeleteFunc(slices.Clone(t.Fields), isOwn)
		view.Schema = append(view.Schema, t)
		view.Tables = append(view.Tables, s.Tables[i])
	}
	return view
}
