package logs

import (
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// hashTree returns the same hash for trees in which [tree.Diff] finds no difference.
func hashTree(n *tree.Node) uint64 {
	sum := mix(mix(n.Value.Bits)+uint64(n.Value.Kind)) + hashText(n.Value.Text)
	var rows uint64
	for i := range n.Children {
		child := mix(hashTree(&n.Children[i]) ^ hashText(n.Children[i].Key))
		if n.Children[i].Row {
			rows = mix(rows + child)
		} else {
			sum += child
		}
	}
	return mix(sum ^ mix(rows+1))
}

// mix is a bijection in which each input bit changes about half of the output bits.
func mix(x uint64) uint64 {
	const odd = 0x9E3779B97F4A7C15
	x = (x ^ x>>32) * odd
	x = (x ^ x>>29) * odd
	return x ^ x>>32
}

func hashText(text string) uint64 {
	if text == "" {
		return 0
	}
	return xxh3.HashString(text)
}

// clone returns a deep copy that shares no memory with the arena or the log's buffer.
func clone(nodes []tree.Node) []tree.Node {
	nodes = slices.Clone(nodes)
	for i := range nodes {
		n := &nodes[i]
		n.Key, n.Value.Text = strings.Clone(n.Key), strings.Clone(n.Value.Text)
		n.Children = clone(n.Children)
	}
	return nodes
}

// memberOf returns the index of the member with the first of some names that n has, in any letter case, or -1.
func memberOf(n *tree.Node, names ...string) int {
	for _, name := range names {
		for i := range n.Children {
			child := &n.Children[i]
			if len(child.Key) == len(name) && !child.Row && strings.EqualFold(child.Key, name) {
				return i
			}
		}
	}
	return -1
}

// RemoveMember removes a member from a node, and returns it or nil. The name may be a path.
func RemoveMember(n *tree.Node, name string) *tree.Node {
	i := memberOf(n, name)
	if parent, last := tree.Cut(name); i < 0 && parent != "" && n.Find(parent) != nil {
		return RemoveMember(n.Find(parent), last.Key)
	}
	if i < 0 || name == "" {
		return nil
	}
	member := n.Children[i]
	n.Children = slices.Delete(n.Children, i, i+1)
	return &member
}

// arena allocates the nodes of one tick, and reuses its memory for the next.
type arena struct {
	block []tree.Node
	count int
}

func (a *arena) reset() { a.block, a.count = a.block[:0], 0 }

// keep returns a copy of some nodes, which is valid until the next reset.
func (a *arena) keep(nodes []tree.Node) []tree.Node {
	const least = 256
	a.count += len(nodes)
	if len(a.block)+len(nodes) > cap(a.block) {
		a.block = make([]tree.Node, 0, max(least, a.count+a.count/4))
	}
	start := len(a.block)
	a.block = append(a.block, nodes...)
	return a.block[start:len(a.block):len(a.block)]
}

func errTooMany(line int) error {
	return errorAt(line, "one tick passes the limit of %d values", tree.MaxNodes)
}

func errTooDeep(line int) error {
	return errorAt(line, "values are nested past the limit of %d deep", tree.MaxDepth)
}
