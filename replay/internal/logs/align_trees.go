package logs

import (
	"slices"
	"strconv"

	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// Align returns two states in which the rows that go by position have one key if they belong together. So one
// row more is one difference. A row keeps the position that it has in a, or else in b. It changes neither state.
func (l *lister) Align(a, b *tree.Node) (alignedA, alignedB *tree.Node) {
	sides := [2]tree.Node{*a, *b}
	for i := range sides { // one record is its tick's state, and several are its rows
		other := sides[1-i].Kids
		if len(other) == 1 && other[0].Key == rowList && sides[i].Kid(other[0].Step) == nil && len(sides[i].Kids) > 0 {
			sides[i] = tree.Node{Kids: []tree.Node{asList(sides[i], other[0].Step)}}
		}
	}
	l.alignNodes(&sides[0], &sides[1])
	return &sides[0], &sides[1]
}

// asList makes a node the only row of a list.
func asList(n tree.Node, step tree.Step) tree.Node {
	n.Step = tree.Step{Key: "0", Row: true}
	return tree.Node{Step: step, Kids: []tree.Node{n}, Line: n.Line}
}

// alignNodes gives each node kids of its own, and changes only those.
func (l *lister) alignNodes(a, b *tree.Node) {
	if len(a.Kids)+len(b.Kids) == 0 || digest(a) == digest(b) {
		return
	}
	for i, n := range [2]*tree.Node{a, b} { // a key that comes once in a text, and several times in the other
		if other := [2]*tree.Node{b, a}[i]; isRepeated(other) && !n.Row && n.Key != "" && len(rowsOf(n)) == 0 &&
			!isEmpty(n) {
			*n = asList(*n, n.Step)
		}
	}
	a.Kids, b.Kids = slices.Clone(a.Kids), slices.Clone(b.Kids)
	if rows := [2][]tree.Node{rowsOf(a), rowsOf(b)}; l.needAligning(rows) {
		l.alignRows(rows)
	}
	inB := make(map[tree.Step]*tree.Node, len(b.Kids))
	for i := range b.Kids {
		inB[b.Kids[i].Step] = &b.Kids[i]
	}
	for i := range a.Kids {
		if other := inB[a.Kids[i].Step]; other != nil {
			l.alignNodes(&a.Kids[i], other)
		}
	}
}

func isEmpty(n *tree.Node) bool {
	return n.Value.Kind == tree.EmptyList || n.Value.Kind == tree.EmptyObject
}

// isRepeated reports whether a node may be the list of the lines that have its key.
func isRepeated(n *tree.Node) bool {
	return len(n.Kids) > 1 && n.Kids[0].Row && n.Kids[0].Line == n.Line && n.Kids[1].Line > n.Line
}

// rowsOf returns the kids that are rows, which stand together.
func rowsOf(n *tree.Node) []tree.Node {
	first := slices.IndexFunc(n.Kids, func(kid tree.Node) bool { return kid.Row })
	if first < 0 {
		return nil
	}
	end := first
	for end < len(n.Kids) && n.Kids[end].Row {
		end++
	}
	return n.Kids[first:end]
}

// needAligning reports whether two lists go by position, or one does since its ids repeat.
func (l *lister) needAligning(rows [2][]tree.Node) bool {
	a, b := l.goByPosition(rows[0]), l.goByPosition(rows[1])
	return a && b || a && l.firstID(rows[0]) != nil || b && l.firstID(rows[1]) != nil
}

func (l *lister) goByPosition(rows []tree.Node) bool {
	byID := true
	for i := range rows {
		if rows[i].Key != strconv.Itoa(i) {
			return false
		}
		byID = byID && idOf(&rows[i], l.idWords) == rows[i].Key
	}
	return !byID
}

// firstID returns the member that holds the id of the first row that has one, or nil.
func (l *lister) firstID(rows []tree.Node) *tree.Node {
	for i := range rows {
		if id := memberOf(&rows[i], l.idWords...); id >= 0 {
			return &rows[i].Kids[id]
		}
	}
	return nil
}

func (l *lister) alignRows(rows [2][]tree.Node) {
	var elements [2][]element
	for side := range rows {
		if id := l.firstID(rows[1-side]); id != nil && l.firstID(rows[side]) == nil && l.idsAreKeys {
			restoreIDs(rows[side], id.Step)
		}
		for i := range rows[side] {
			elements[side] = append(elements[side], element{digest(&rows[side][i]), likeness(&rows[side][i])})
		}
	}
	pairs := align(elements[0], elements[1])
	taken := map[string]bool{}
	for _, p := range pairs {
		if !p.equal && p.at[0] >= 0 {
			taken[rows[0][p.at[0]].Key] = true
		}
	}
	for _, p := range pairs {
		switch i, j := p.at[0], p.at[1]; {
		case p.equal: // no path will name them, so their keys are free for other rows
			rows[0][i].Key = "=" + rows[0][i].Key
			rows[1][j].Key = rows[0][i].Key
		case i >= 0 && j >= 0:
			rows[1][j].Key = rows[0][i].Key
		case j >= 0 && taken[rows[1][j].Key]:
			rows[1][j].Key += " of b"
		}
	}
}

// restoreIDs gives rows that go by their ids a member for those.
func restoreIDs(rows []tree.Node, name tree.Step) {
	for i := range rows {
		id := tree.Node{Step: name, Value: scalar(rows[i].Text()), Line: rows[i].Line}
		rows[i].Kids = append(slices.Clip(rows[i].Kids), id)
	}
}

// likeness is a digest of the words of a node.
func likeness(n *tree.Node) (sum uint64) {
	if n.Value.Kind == tree.String {
		sum = shapeOf(n.Value.Text)
	}
	for i := range n.Kids {
		if !n.Kids[i].Row {
			sum += mix(likeness(&n.Kids[i]) ^ hashText(n.Kids[i].Key))
		}
	}
	return sum
}
