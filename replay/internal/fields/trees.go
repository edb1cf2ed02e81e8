package fields

import (
	"slices"

	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// Prune takes all that is not chosen out of a tree. A list whose order is not chosen gets the
// natural one.
func (c *Choice) Prune(root *tree.Node) {
	if c != nil && len(root.Kids) > 0 {
		const room = 256 // for most paths
		c.prune(root, make([]byte, 0, room), make([]byte, 0, room))
	}
}

// prune reports whether anything of a node is left. The column is its path without the keys.
func (c *Choice) prune(n *tree.Node, column, path []byte) (left bool) {
	if n.Value.Kind != tree.None || len(n.Kids) == 0 {
		left = c.has(column, path)
	}
	if !left {
		n.Value = tree.Value{}
	}
	kept := n.Kids[:0]
	for i := range n.Kids {
		step := n.Kids[i].Step
		if step.Row {
			step.Key = ""
		}
		if c.prune(&n.Kids[i], tree.Append(column, step), tree.Append(path, n.Kids[i].Step)) {
			kept = append(kept, n.Kids[i])
		}
	}
	n.Kids = kept
	order := tree.Step{Key: tree.Order}
	if !inNaturalOrder(kept) && !c.has(tree.Append(column, order), tree.Append(path, order)) {
		tree.SortKids(kept)
	}
	return left || len(kept) > 0
}

func inNaturalOrder(kids []tree.Node) bool {
	if !slices.ContainsFunc(kids, func(kid tree.Node) bool { return kid.Row }) {
		return true
	}
	return slices.IsSortedFunc(kids, func(a, b tree.Node) int { return tree.CompareKeys(a.Key, b.Key) })
}
