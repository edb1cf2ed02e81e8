package logs

import (
	"strconv"

	"github.com/aymanbagabas/go-udiff/lcs"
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
		diffs[i] = lcs.Diff{Start: d.Start + same, End: d.End + same, ReplStart: d.ReplStart + same,
			ReplEnd: d.ReplEnd + same}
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
