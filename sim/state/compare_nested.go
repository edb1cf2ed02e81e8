package state

import (
	"iter"
	"slices"

	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// IsOpen reports whether a schema comes from the values of some trees, and not from types. A
// field that such a schema lacks is not unknown: those trees did not have it.
func IsOpen(s Schema) bool {
	if !s.Nested() {
		return false
	}
	for _, t := range s[:s.Counted()] {
		typed := func(f Field) bool {
			return f.Format != Mixed && f.Name != tree.RowKey && f.Name != tree.Order
		}
		if slices.ContainsFunc(t.Fields, typed) {
			return false
		}
	}
	return true
}

// AsTrees returns two nested states as trees. Unless both schemas are open, they hold only the
// fields that both have. The others may lend their strings.
func AsTrees(a, b Snapshot, others ...Snapshot) (ofA, ofB *tree.Node) {
	others = slices.Concat(others, []Snapshot{a, b})
	if !a.Schema.SameLayout(b.Schema) && (!IsOpen(a.Schema) || !IsOpen(b.Schema)) {
		a, b = shared(a, b.Schema), shared(b, a.Schema)
	}
	return a.Tree(others...), b.Tree(others...)
}

// shared hides the tables and fields of a state that another schema lacks.
func shared(s Snapshot, other Schema) (view Snapshot) {
	for i, t := range s.Schema {
		j := other.Index(t.Name)
		if j < 0 {
			continue
		}
		isOwn := func(f Field) bool { return other[j].Index(f.Name) < 0 }
		t.Fields = slices.DeleteFunc(slices.Clone(t.Fields), isOwn)
		view.Schema = append(view.Schema, t)
		view.Tables = append(view.Tables, s.Tables[i])
	}
	return view
}

// NameIn is [state.Snapshot.Name] by the first of some states that has the row. Any of them may
// be the zero Snapshot.
func NameIn(schema Schema, p Path, states ...Snapshot) string {
	for _, s := range states {
		if HasRow(s, p) {
			return s.Name(p, states...)
		}
	}
	return Snapshot{Schema: schema, Tables: make([][]byte, len(schema))}.Name(p, states...)
}

// HasRow reports whether a state, which may be the zero Snapshot, has a row.
func HasRow(s Snapshot, row Path) bool {
	table := s.Schema.Index(row.Table)
	if table < 0 {
		return false
	}
	_, found := s.Find(table, row.ID)
	return found
}

// DifferingFields lists the fields in which two states differ, as in unit.health. A table or a list
// stands for rows that only one has.
func DifferingFields(a, b Snapshot) (fields []string) {
	if a.Schema.Nested() {
		return TreeFields(tree.Diff(AsTrees(a, b)))
	}
	return TableFields(a.Schema, Diff(a, b))
}

// TreeFields lists the fields of some changes of a tree, each once.
func TreeFields(changes iter.Seq[tree.Change]) (fields []string) {
	for change := range changes {
		fields = withField(fields, change.Path)
	}
	return fields
}

// TableFields lists the fields of some changes of tables, each once.
func TableFields(schema Schema, changes iter.Seq[Change]) (fields []string) {
	for change := range changes {
		fields = withField(fields, schema.Column(change.Path.Table, change.Path.Field))
	}
	return fields
}

func withField(fields []string, path string) []string {
	if field := tree.Field(path); !slices.Contains(fields, field) {
		return append(fields, field)
	}
	return fields
}
