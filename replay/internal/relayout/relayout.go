// Package relayout carries a state from one schema to another.
package relayout

import "github.com/kbot-replay/kbot-replay/sim/state"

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
