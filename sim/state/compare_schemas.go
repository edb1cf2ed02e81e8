// This part works with states whose schemas differ.

package state

import (
	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// Project is [state.Projection.Apply] for one state.
func Project(s Snapshot, onto Schema) Snapshot {
	if s.Schema.SameLayout(onto) {
		return Snapshot{Schema: onto, Tables: s.Tables}
	}
	projected, _ := NewProjection(s.Schema, onto).Apply(s)
	return projected
}

// Covers reports whether the states of a schema hold all that those of another do, so that they
// can be hashed in that other one.
func Covers(s, other Schema) bool {
	if s.SameLayout(other) {
		return true
	}
	lacking, _ := OwnFields(other, s)
	return lacking == nil && !IsOpen(s) && !IsOpen(other)
}

// Lacks reports whether a schema says nothing of a field of some table. An open schema says that it
// is absent.
func Lacks(s Schema, t *Table, field string) bool {
	i := s.Index(t.Name)
	return (i < 0 || s[i].Child != t.Child || s[i].Index(field) < 0) && !IsOpen(s)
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

// OwnFields lists the fields of a schema that another lacks, and counts the rest.
func OwnFields(s, other Schema) (own []string, shared int) {
	for _, t := range s[:s.Counted()] {
		i := other.Index(t.Name)
		hasTable := i >= 0 && other[i].Child == t.Child
		if !hasTable && len(t.Fields) == 0 {
			own = append(own, t.Name)
		}
		for _, f := range t.Fields {
			if hasTable && other[i].Index(f.Name) >= 0 {
				shared++
			} else {
				own = append(own, tree.Field(s.Column(t.Name, f.Name)))
			}
		}
	}
	return own, shared
}
