package logs

import (
	"strconv"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// element is an item of a sequence to align. It holds a hash of the whole item, and a hash of its shape.
type element [2]uint64

// pair holds the indexes of two elements that belong together. An index is -1 if that side lacks the element.
type pair struct {
	at    [2]int
	equal bool
}

// align pairs up two sequences: first the equal elements, then those of the same shape, and then the rest in
// order. The search is bounded, so sequences with nothing in common are simply paired in order.
func align(a, b []element) []pair {
	al := aligner{sides: [2][]element{a, b}}
	al.alignRange([2]int{}, [2]int{len(a), len(b)}, 0)
	return al.pairs
}

type aligner struct {
	sides [2][]element
	pairs []pair
}

// alignRange aligns a range of each side by the hash at a level of [element].
func (al *aligner) alignRange(from, to [2]int, level int) {
	if level == len(element{}) || from[0] == to[0] || from[1] == to[1] {
		al.pairInOrder(from, to)
		return
	}
	at := from
	for from[0] < to[0] && from[1] < to[1] && al.sides[0][from[0]][level] == al.sides[1][from[1]][level] {
		from[0]++
		from[1]++
	}
	for _, d := range al.differences(from, to, level) {
		start, end := [2]int{from[0] + d.Start, from[1] + d.ReplStart}, [2]int{from[0] + d.End, from[1] + d.ReplEnd}
		al.pairInOrder(at, start)
		al.alignRange(start, end, level+1)
		at = end
	}
	al.pairInOrder(at, to)
}

// differences diffs two ranges. It returns nil if they have the same length, and shifting elements would leave
// no fewer differences than pairing them in order.
func (al *aligner) differences(from, to [2]int, level int) []lcs.Diff {
	var keys [2][]string
	for side := range keys {
		for _, e := range al.sides[side][from[side]:to[side]] {
			keys[side] = append(keys[side], strconv.FormatUint(e[level], 36))
		}
	}
	diffs := lcs.DiffLines(keys[0], keys[1])
	if len(keys[0]) != len(keys[1]) {
		return diffs
	}
	inOrder, aligned, shifts := 0, 0, false
	for i := range keys[0] {
		if keys[0][i] != keys[1][i] {
			inOrder++
		}
	}
	for _, d := range diffs {
		aligned += max(d.End-d.Start, d.ReplEnd-d.ReplStart)
		shifts = shifts || d.End-d.Start != d.ReplEnd-d.ReplStart
	}
	if shifts && aligned >= inOrder {
		return nil
	}
	return diffs
}

func (al *aligner) pairInOrder(from, to [2]int) {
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

// shapeOf hashes the words of a text without its numbers, so that lines printed by one statement have the same
// shape. Hexadecimal numbers and digits at the end of a word count as numbers.
func shapeOf(text string) (sum uint64) {
	for at := 0; at < len(text); at++ {
		start := at
		for at < len(text) && (wordChars[text[at]] || text[at] >= 0x80) {
			at++
		}
		word := text[start:at]
		if word == "" || isDigit(word[0]) || consistsOf(word, &hexChars) {
			continue
		}
		letters := 0
		for letters < len(word) && !isDigit(word[letters]) {
			letters++
		}
		sum = mix(sum + hashText(word[:letters]))
	}
	return sum
}

// elementOf hashes a record for alignment. It parses the record first, so that spelling does not matter.
func (f *File) elementOf(r record) element {
	root, err := f.format.parse([]record{r})
	if err != nil {
		return element{hashText(r.text), shapeOf(r.text)}
	}
	RemoveMember(&root, LineOrder)
	f.Prune(&root, f.filter)
	hash := hashTree(&root)
	switch {
	case f.textLog != nil && depthOf(r.text) > 0:
		return element{mix(hash + uint64(depthOf(r.text))), shapeOf(r.text)}
	case f.textLog != nil:
		return element{hash, shapeOf(r.text)}
	case f.multiRecord && len(root.Children) == 1 && len(root.Children[0].Children) == 1: // a list of one row
		return element{hash, shapeOfNode(&root.Children[0].Children[0])}
	}
	return element{hash, shapeOfNode(&root)}
}

func alignRecords(files Files, records [2][]record) []pair {
	var elements [2][]element
	for side, f := range files {
		for _, r := range records[side] {
			elements[side] = append(elements[side], f.elementOf(r))
		}
	}
	return align(elements[0], elements[1])
}
