package fields

import (
	"encoding/binary"

	"github.com/zeebo/xxh3"

	"github.com/kbot-replay/kbot-replay/sim/state"
	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// Hash hashes the selected fields of a state. Two states of one schema have the same hash if [Filter.SameStates]
// is true of them.
func (c *Filter) Hash(s state.Snapshot) uint64 {
	if s.Schema.Nested() {
		root := s.Tree()
		c.Prune(root)
		return xxh3.Hash(appendNode(nil, root))
	}
	var selected []byte
	for i := range s.Schema {
		selected = c.appendTable(binary.AppendUvarint(selected, uint64(len(selected))), s, i)
	}
	return xxh3.Hash(selected)
}

func (c *Filter) appendTable(b []byte, s state.Snapshot, table int) []byte {
	t := &s.Schema[table]
	for j := range t.Fields {
		f := &t.Fields[j]
		selected := c.columnExtent(s.Schema.Column(t.Name, f.Name))
		for n := 0; selected != none && n < s.Len(table); n++ {
			row := s.Row(table, n)
			if selected == all || c.SelectsPath(s.Schema, state.Path{Table: t.Name, ID: t.ID(row), Field: f.Name}) {
				b = append(append(b, row[:t.IDSize()]...), row[f.Offset:][:f.Size]...)
			}
		}
	}
	return b
}

func appendNode(b []byte, n *tree.Node) []byte {
	for _, text := range []string{n.Key, n.Value.Text} {
		b = append(binary.AppendUvarint(b, uint64(len(text))), text...)
	}
	b = binary.AppendUvarint(append(b, byte(n.Value.Kind)), n.Value.Bits)
	b = binary.AppendUvarint(b, uint64(len(n.Children)))
	for i := range n.Children {
		b = appendNode(b, &n.Children[i])
	}
	return b
}
