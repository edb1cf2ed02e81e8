package fields

import (
	"slices"

	"github.com/kbot-replay/kbot-replay/sim/state"
	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// Prune removes from a tree everything that is not selected. A list whose order is not selected is sorted by key.
func (c *Filter) Prune(root *tree.Node) {
	if c != nil && len(root.Children) > 0 {
		const room = 256 // for most paths
		c.prune(root, make([]byte, 0, room), make([]byte, 0, room))
	}
}

// prune prunes a node, and reports whether anything of it is left. column is its path without the keys.
func (c *Filter) prune(n *tree.Node, column, path []byte) (left bool) {
	if n.Value.Kind != tree.None || len(n.Children) == 0 {
		left = c.hasPath(column, path)
	}
	if !left {
		n.Value = tree.Value{}
	}
	kept := n.Children[:0]
	for i := range n.Children {
		step := n.Children[i].Step
		if step.Row {
			step.Key = ""
		}
		if c.prune(&n.Children[i], tree.Append(column, step), tree.Append(path, n.Children[i].Step)) {
			kept = append(kept, n.Children[i])
		}
	}
	n.Children = kept
	order := tree.Step{Key: tree.Order}
	if !inNaturalOrder(kept) && !c.hasPath(tree.Append(column, order), tree.Append(path, order)) {
		tree.SortByKey(kept)
	}
	return left || len(kept) > 0
}

func inNaturalOrder(children []tree.Node) bool {
	if !slices.ContainsFunc(children, func(child tree.Node) bool { return child.Row }) {
		return true
	}
	return slices.IsSortedFunc(children, func(a, b tree.Node) int { return tree.CompareKeys(a.Key, b.Key) })
}

// Trees is [state.AsTrees] with only the selected fields.
func (c *Filter) Trees(a, b state.Snapshot, others ...state.Snapshot) (ofA, ofB *tree.Node) {
	ofA, ofB = state.AsTrees(a, b, others...)
	c.Prune(ofA)
	c.Prune(ofB)
	return ofA, ofB
}
