package tree

import (
	"iter"
	"slices"
)

// Change is one difference between two trees. If only one has the node, the other side is
// nil, and the node's children give no further changes.
//
// For rows in another order, the path ends in [Order]. A and B are then lists of the keys
// that both have, from the first that is out of place to the last.
type Change struct {
	Path string
	A, B *Node
}

// Diff yields the differences between two trees, in the order of a's nodes.
func Diff(a, b *Node) iter.Seq[Change] {
	return func(yield func(Change) bool) {
		d := differ{yield: yield}
		d.compare(a, b)
	}
}

// Equal reports whether [Diff] yields nothing. It stops at the first difference.
func Equal(a, b *Node) bool {
	for range Diff(a, b) {
		return false
	}
	return true
}

type differ struct {
	yield   func(Change) bool
	stopped bool
	path    []byte
}

func (d *differ) report(a, b *Node) {
	d.stopped = d.stopped || !d.yield(Change{string(d.path), a, b})
}

// isEmptyForm reports whether one node is an empty object or list, and the other has only children.
func isEmptyForm(empty, full *Node) bool {
	return (empty.Value.Kind == EmptyObject || empty.Value.Kind == EmptyList) && full.Value.Kind == None
}

func (d *differ) compare(a, b *Node) {
	if a == nil || b == nil {
		d.report(a, b)
		return
	}
	if a.Value != b.Value && !isEmptyForm(a, b) && !isEmptyForm(b, a) {
		d.report(a, b)
		if a.Value.Kind == None && len(b.Children) == 0 || b.Value.Kind == None && len(a.Children) == 0 {
			return
		}
	}
	same := 0
	for same < min(len(a.Children), len(b.Children)) && a.Children[same].Step == b.Children[same].Step {
		d.descend(a.Children[same].Step, &a.Children[same], &b.Children[same])
		same++
	}
	if same < max(len(a.Children), len(b.Children)) {
		d.compareByKey(a.Children[same:], b.Children[same:])
	}
}

func (d *differ) descend(s Step, a, b *Node) {
	if d.stopped {
		return
	}
	parent := len(d.path)
	d.path = Append(d.path, s)
	d.compare(a, b)
	d.path = d.path[:parent]
}

// compareByKey compares children that are not in the same order on both sides.
func (d *differ) compareByKey(as, bs []Node) {
	inA, inB := indexBySteps(as), indexBySteps(bs)
	if keysA, keysB := trimCommonEnds(sharedRows(as, inB), sharedRows(bs, inA)); keysA != nil {
		parent := len(d.path)
		d.path = Append(d.path, Step{Key: Order})
		d.report(listOfKeys(keysA), listOfKeys(keysB))
		d.path = d.path[:parent]
	}
	for i := range as {
		d.descend(as[i].Step, &as[i], inB[as[i].Step])
	}
	for i := range bs {
		if inA[bs[i].Step] == nil {
			d.descend(bs[i].Step, nil, &bs[i])
		}
	}
}

func indexBySteps(children []Node) map[Step]*Node {
	index := make(map[Step]*Node, len(children))
	for i := range children {
		index[children[i].Step] = &children[i]
	}
	return index
}

func sharedRows(children []Node, others map[Step]*Node) (rows []*Node) {
	for i := range children {
		if children[i].Row && others[children[i].Step] != nil {
			rows = append(rows, &children[i])
		}
	}
	return rows
}

// trimCommonEnds returns two orders of the same rows without their common start and end, or nil if the orders
// are equal.
func trimCommonEnds(a, b []*Node) (ofA, ofB []*Node) {
	if slices.EqualFunc(a, b, func(p, q *Node) bool { return p.Step == q.Step }) {
		return nil, nil
	}
	from, to := 0, min(len(a), len(b))
	for a[from].Step == b[from].Step {
		from++
	}
	for a[to-1].Step == b[to-1].Step {
		to--
	}
	return a[from:to], b[from:to]
}

func listOfKeys(rows []*Node) *Node {
	list := &Node{Line: rows[0].Line}
	for _, row := range rows {
		list.Children = append(list.Children, Node{Step: row.Step})
	}
	return list
}
