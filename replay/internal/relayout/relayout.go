// Package relayout works with states whose schemas differ.
package relayout

import (
	"github.com/kbot-replay/kbot-replay/sim/state"
	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// Project returns s laid out in another schema, matching tables and fields by
// name. What s lacks is zero.
func Project(s state.Snapshot, onto state.Schema) state.Snapshot {
	if s.Schema.SameLayout(onto) {
		return state.Snapshot{Schema: onto, Tables: s.Tables}
	}
	out := state.Snapshot{Schema: onto, Tables: make([][]byte, len(onto))}
	for i := range onto {
		to, j := &onto[i], s.Schema.Index(onto[i].Name)
		if j < 0 || s.Schema[j].Child != to.Child {
			continue
		}
		from := &s.Schema[j]
		for n := range s.Len(j) {
			row := to.NewRow(from.ID(s.Row(j, n)))
			for f := range to.Fields {
				if g := from.Index(to.Fields[f].Name); g >= 0 {
					to.Fields[f].Set(row, from.Fields[g].Get(s.Row(j, n)))
				}
			}
			out.Tables[i] = append(out.Tables[i], row...)
		}
	}
	return out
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
		for _, f := range t.Fields {
			if i >= 0 && other[i].Child == t.Child && other[i].Index(f.Name) >= 0 {
				shared++
			} else {
				own = append(own, tree.Field(s.Column(t.Name, f.Name)))
			}
		}
	}
	return own, shared
}
