package dumps

import (
	"slices"
	"strconv"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// element is one of a sequence that is to be aligned: digests of all of it, and of all but its numbers.
type element [2]uint64

// pair is the positions of two elements that belong together. One of them is -1 for an element that only one side has.
type pair struct {
	at    [2]int
	equal bool
}

// align pairs the elements that are equal, then among the rest those that are alike, and then the others in turn.
// The search for each is bounded, so sequences that differ wholly are simply paired in turn.
func align(a, b []element) []pair {
	al := aligner{sides: [2][]element{a, b}}
	al.pair([2]int{}, [2]int{len(a), len(b)}, 0)
	return al.pairs
}

type aligner struct {
	sides [2][]element
	pairs []pair
}

// pair aligns a part of each side by one of the two digests.
func (al *aligner) pair(from, to [2]int, level int) {
	if level == len(element{}) || from[0] == to[0] || from[1] == to[1] {
		al.pairInTurn(from, to)
		return
	}
	at := from
	for _, d := range al.differences(from, to, level) {
		start, end := [2]int{from[0] + d.Start, from[1] + d.ReplStart}, [2]int{from[0] + d.End, from[1] + d.ReplEnd}
		al.pairInTurn(at, start)
		al.pair(start, end, level+1)
		at = end
	}
	al.pairInTurn(at, to)
}

// differences returns none if the parts are of one length, and moving their elements gains nothing.
func (al *aligner) differences(from, to [2]int, level int) []lcs.Diff {
	var keys [2][]string
	for side := range keys {
		for _, e := range al.sides[side][from[side]:to[side]] {
			keys[side] = append(keys[side], strconv.FormatUint(e[level], 36))
		}
	}
	same, inTurn := 0, 0
	for i := range min(len(keys[0]), len(keys[1])) {
		if keys[0][i] != keys[1][i] {
			inTurn++
		} else if inTurn == 0 {
			same++
		}
	}
	diffs, aligned, moves := lcs.DiffLines(keys[0][same:], keys[1][same:]), 0, false
	for i, d := range diffs {
		diffs[i] = lcs.Diff{Start: d.Start + same, End: d.End + same, ReplStart: d.ReplStart + same, ReplEnd: d.ReplEnd + same}
		aligned += max(d.End-d.Start, d.ReplEnd-d.ReplStart)
		moves = moves || d.End-d.Start != d.ReplEnd-d.ReplStart
	}
	if len(keys[0]) == len(keys[1]) && moves && aligned >= inTurn {
		return nil
	}
	return diffs
}

func (al *aligner) pairInTurn(from, to [2]int) {
	for i, j := from[0], from[1]; i < to[0] || j < to[1]; i, j = i+1, j+1 {
		switch {
		case i >= to[0]:
			al.pairs = append(al.pairs, pair{at: [2]int{-1, j}})
		case j >= to[1]:
			al.pairs = append(al.pairs, pair{at: [2]int{i, -1}})
		default:
			al.pairs = append(al.pairs, pair{[2]int{i, j}, al.sides[0][i][0] == al.sides[1][j][0]})
		}
	}
}

// Align returns two states in which the rows that go by position have one key if they belong together. So one
// row more is one difference. A row keeps the position that it has in a, or else in b. It changes neither state.
func Align(a, b *tree.Node) (alignedA, alignedB *tree.Node) {
	sides := [2]tree.Node{*a, *b}
	for i := range sides { // one record is its tick's state, and several are its rows
		other := sides[1-i].Kids
		if len(other) == 1 && other[0].Key == rowList && sides[i].Kid(other[0].Step) == nil && len(sides[i].Kids) > 0 {
			sides[i] = tree.Node{Kids: []tree.Node{asList(sides[i], other[0].Step)}}
		}
	}
	alignNodes(&sides[0], &sides[1])
	return &sides[0], &sides[1]
}

// asList makes a node the only row of a list.
func asList(n tree.Node, step tree.Step) tree.Node {
	n.Step = tree.Step{Key: "0", Row: true}
	return tree.Node{Step: step, Kids: []tree.Node{n}, Line: n.Line}
}

// alignNodes gives each node kids of its own, and changes only those.
func alignNodes(a, b *tree.Node) {
	if len(a.Kids)+len(b.Kids) == 0 || digest(a) == digest(b) {
		return
	}
	for i, n := range [2]*tree.Node{a, b} { // a key that comes once in a text, and several times in the other
		if other := [2]*tree.Node{b, a}[i]; isRepeated(other) && !n.Row && n.Key != "" && len(rowsOf(n)) == 0 && !isEmpty(n) {
			*n = asList(*n, n.Step)
		}
	}
	a.Kids, b.Kids = slices.Clone(a.Kids), slices.Clone(b.Kids)
	if rows := [2][]tree.Node{rowsOf(a), rowsOf(b)}; goByPosition(rows[0]) || goByPosition(rows[1]) {
		alignRows(rows)
	}
	inB := make(map[tree.Step]*tree.Node, len(b.Kids))
	for i := range b.Kids {
		inB[b.Kids[i].Step] = &b.Kids[i]
	}
	for i := range a.Kids {
		if other := inB[a.Kids[i].Step]; other != nil {
			alignNodes(&a.Kids[i], other)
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

var usualID = []string{"id"}

func goByPosition(rows []tree.Node) bool {
	byID := true
	for i := range rows {
		if rows[i].Key != strconv.Itoa(i) {
			return false
		}
		byID = byID && idOf(&rows[i], usualID) == rows[i].Key
	}
	return !byID
}

func alignRows(rows [2][]tree.Node) {
	var elements [2][]element
	for side := range rows {
		if !goByPosition(rows[side]) {
			restoreIDs(rows[side], &rows[1-side][0])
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

// restoreIDs gives rows of CSV that go by their ids a member for those, as another row has it.
func restoreIDs(rows []tree.Node, other *tree.Node) {
	id := memberOf(other, usualID...)
	for i := range rows {
		if id >= 0 && memberOf(&rows[i], usualID...) < 0 {
			member := tree.Node{Step: other.Kids[id].Step, Value: scalar(rows[i].Text()), Line: rows[i].Line}
			rows[i].Kids = append(slices.Clip(rows[i].Kids), member)
		}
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

// shapeOf is a digest of the words of a text without its numbers, which may be hexadecimal or end a word.
func shapeOf(text string) (sum uint64) {
	for at := 0; at < len(text); at++ {
		start := at
		for at < len(text) && (inWord[text[at]] || text[at] >= 0x80) {
			at++
		}
		word := text[start:at]
		if word == "" || word[0]-'0' <= 9 || consistsOf(word, &inHexadecimal) {
			continue
		}
		letters := 0
		for letters < len(word) && word[letters]-'0' > 9 {
			letters++
		}
		sum = mix(sum + hashText(word[:letters]))
	}
	return sum
}
