// Package relayout works with states whose schemas differ.
package relayout

import (
	"github.com/kbot-replay/kbot-replay/sim/state"
	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// Project is [state.Projection.Apply] for one state.
func Project(s state.Snapshot, onto state.Schema) state.Snapshot {
	if s.Schema.SameLayout(onto) {
		return state.Snapshot{Schema: onto, Tables: s.Tables}
	}
	projected, _ := state.NewProjection(s.Schema, onto).Apply(s)
	return projected
}

// Covers reports whether the states of a schema hold all that those of another do, so that they
// can be hashed in that other one.
func Covers(s, other state.Schema) bool {
	if s.SameLayout(other) {
		return true
	}
	lacking, _ := OwnFields(other, s)
	return lacking == nil && !IsOpen(s) && !IsOpen(other)
}

// Lacks reports whether a schema says nothing of a field of some table. An open schema says that it
// is absent.
func Lacks(s state.Schema, t *state.Table, field string) bool {
	i := s.Index(t.Name)
	return (i < 0 || s[i].Child != t.Child || s[i].Index(field) < 0) && !IsOpen(s)
}

// Same reports whether two states agree in the fields that both have.
func Same(a, b state.Snapshot) bool {
	if a.Schema.Nested() && b.Schema.Nested() {
		if a.Schema.SameLayout(b.Schema) {
			return a.Hash() == b.Hash()
		}
		return Differing(a, b) == nil
	}
	for range state.Diff(a, b) {
		return false
	}
	return true
}

// OwnFields lists the fields of a schema that another lacks, and counts the rest.
func OwnFields(s, other state.Schema) (own []string, shared int) {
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
