package logs

import (
	"slices"
	"strconv"

	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// Align returns copies of two states in which matching rows without ids have the same key, so that an extra row
// is one difference. A row is keyed by its position in a, or else in b.
func (l *rowKeyer) Align(a, b *tree.Node) (alignedA, alignedB *tree.Node) {
	sides := [2]tree.Node{*a, *b}
	for i := range sides { // one side may have a single record where the other has a list of them
		other := sides[1-i].Children
		if len(other) == 1 && other[0].Key == rowList && sides[i].Child(other[0].Step) == nil &&
			len(sides[i].Children) > 0 {
			sides[i] = tree.Node{Children: []tree.Node{asList(sides[i], other[0].Step)}}
		}
	}
	l.alignNodes(&sides[0], &sides[1])
	return &sides[0], &sides[1]
}

// asList makes a node the only row of a list.
func asList(n tree.Node, step tree.Step) tree.Node {
	n.Step = tree.Step{Key: "0", Row: true}
	return tree.Node{Step: step, Children: []tree.Node{n}, Line: n.Line}
}

// alignNodes copies the children of both nodes before it changes them.
func (l *rowKeyer) alignNodes(a, b *tree.Node) {
	if len(a.Children)+len(b.Children) == 0 || hashTree(a) == hashTree(b) {
		return
	}
	for i, n := range [2]*tree.Node{a, b} { // a key may occur once in one log and repeatedly in the other
		if other := [2]*tree.Node{b, a}[i]; isRepeated(other) && !n.Row && n.Key != "" && len(rowsOf(n)) == 0 &&
			!isEmpty(n) {
			*n = asList(*n, n.Step)
		}
	}
	a.Children, b.Children = slices.Clone(a.Children), slices.Clone(b.Children)
	if rows := [2][]tree.Node{rowsOf(a), rowsOf(b)}; l.needAligning(rows) {
		l.alignRows(rows)
	}
	inB := make(map[tree.Step]*tree.Node, len(b.Children))
	for i := range b.Children {
		inB[b.Children[i].Step] = &b.Children[i]
	}
	for i := range a.Children {
		if other := inB[a.Children[i].Step]; other != nil {
			l.alignNodes(&a.Children[i], other)
		}
	}
}

func isEmpty(n *tree.Node) bool {
	return n.Value.Kind == tree.EmptyList || n.Value.Kind == tree.EmptyObject
}

// isRepeated reports whether a node could be a list that [outline.gatherRepeats] made.
func isRepeated(n *tree.Node) bool {
	return len(n.Children) > 1 && n.Children[0].Row && n.Children[0].Line == n.Line && n.Children[1].Line > n.Line
}

// rowsOf returns the children that are rows. They are always adjacent.
func rowsOf(n *tree.Node) []tree.Node {
	first := slices.IndexFunc(n.Children, func(child tree.Node) bool { return child.Row })
	if first < 0 {
		return nil
	}
	end := first
	for end < len(n.Children) && n.Children[end].Row {
		end++
	}
	return n.Children[first:end]
}

// needAligning reports whether both lists are keyed by position, or one is because its ids repeat.
func (l *rowKeyer) needAligning(rows [2][]tree.Node) bool {
	a, b := l.goByPosition(rows[0]), l.goByPosition(rows[1])
	return a && b || a && l.firstID(rows[0]) != nil || b && l.firstID(rows[1]) != nil
}

func (l *rowKeyer) goByPosition(rows []tree.Node) bool {
	byID := true
	for i := range rows {
		if rows[i].Key != strconv.Itoa(i) {
			return false
		}
		byID = byID && idOf(&rows[i], l.idKeys) == rows[i].Key
	}
	return !byID
}

// firstID returns the id member of the first row that has one, or nil.
func (l *rowKeyer) firstID(rows []tree.Node) *tree.Node {
	for i := range rows {
		if id := memberOf(&rows[i], l.idKeys...); id >= 0 {
			return &rows[i].Children[id]
		}
	}
	return nil
}

// alignRows changes the keys of rows so that those which belong together have the same one.
func (l *rowKeyer) alignRows(rows [2][]tree.Node) {
	var elements [2][]element
	for side := range rows {
		if id := l.firstID(rows[1-side]); id != nil && l.firstID(rows[side]) == nil && l.idsAreKeys {
			restoreIDs(rows[side], id.Step)
		}
		for i := range rows[side] {
			elements[side] = append(elements[side], element{hashTree(&rows[side][i]), shapeOfNode(&rows[side][i])})
		}
	}
	pairs := align(elements[0], elements[1])
	differing := map[string]bool{} // the keys of a's rows that differ, and of b's own
	for _, p := range pairs {
		if !p.equal && p.at[0] >= 0 {
			differing[rows[0][p.at[0]].Key] = true
		}
	}
	for _, p := range pairs {
		if p.at[0] >= 0 {
			continue
		}
		own := &rows[1][p.at[1]]
		if differing[own.Key] {
			own.Key += " of b"
		}
		differing[own.Key] = true
	}
	for _, p := range pairs {
		i, j := p.at[0], p.at[1]
		if p.equal && differing[rows[0][i].Key] {
			rows[0][i].Key += " of a"
		}
		if i >= 0 && j >= 0 {
			rows[1][j].Key = rows[0][i].Key
		}
	}
}

// restoreIDs gives an id member back to rows that have their ids only as keys.
func restoreIDs(rows []tree.Node, name tree.Step) {
	for i := range rows {
		id := tree.Node{Step: name, Value: parseScalar(rows[i].Text()), Line: rows[i].Line}
		rows[i].Children = append(slices.Clip(rows[i].Children), id)
	}
}

// shapeOfNode is [shapeOf] for a node: it hashes the keys of the members, and the words of the strings.
func shapeOfNode(n *tree.Node) (sum uint64) {
	if n.Value.Kind == tree.String {
		sum = shapeOf(n.Value.Text)
	}
	for i := range n.Children {
		if !n.Children[i].Row {
			sum += mix(shapeOfNode(&n.Children[i]) ^ hashText(n.Children[i].Key))
		}
	}
	return sum
}
