package logs

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Excerpt shows the first records in which two logs differ, with some context.
type Excerpt struct {
	Line     [2]int   // of the first difference in each log; for a log that lacks the record, the next line
	Only     int      // the side that has that record if the other lacks it, or -1
	Lines    []Line   // nil if the records are too large to show
	Words    []string // for lines that differ in one word, its name and both values
	Position [2]int   // the first line of the tick in each log
}

// Line is a line of an excerpt. A and B are its line numbers, or 0 in a log that lacks it.
type Line struct {
	A, B int
	Text string
}

// ExcerptOf shows where two passes differ on a tick, or returns nil if no record differs. changed holds the
// lines, in a and b, of the values that differ.
func ExcerptOf(a, b *Pass, tick uint32, changed [][2]int) (*Excerpt, error) {
	x := excerpter{Excerpt: Excerpt{Only: -1}}
	for side, p := range []*Pass{a, b} {
		e, _, err := p.index.seek(p.key(tick))
		x.Position[side] = int(e.line)
		switch {
		case err != nil || e.tick != tick || e.size == 0:
		case p.HasTicks() || p.Len() == 1:
			x.records[side], err = p.records(e.span)
		default:
			x.records[side], err = p.streamFrom(e.span).take(nil, max(linesAhead, int(e.size)/16))
		}
		if err != nil {
			return nil, p.wrapErr(err)
		}
	}
	x.pairs = alignRecords(Files{a.File, b.File}, x.records)
	first := slices.IndexFunc(x.pairs, func(p pair) bool { return !p.equal })
	if a.textLog != nil && (a.filter != nil || !a.textLog.outline.freeText) {
		first = max(first, x.firstAmong(changed)) // a differing line may hold only ignored values
	}
	if first < 0 {
		return nil, nil
	}
	x.locate(first)
	x.show(first)
	if !a.HasTicks() && tick > 0 && first == 0 {
		return &x.Excerpt, x.showBefore(a, b, tick)
	}
	return &x.Excerpt, nil
}

type excerpter struct {
	Excerpt
	records [2][]record
	pairs   []pair
}

// record returns one side's record of a pair, or the zero record.
func (x *excerpter) record(p pair, side int) record {
	if p.at[side] < 0 {
		return record{}
	}
	return x.records[side][p.at[side]]
}

// firstAmong returns the index of the first unequal pair that has one of the changed lines, or -1.
func (x *excerpter) firstAmong(changed [][2]int) int {
	isChanged := [2]map[int]bool{{}, {}}
	for _, lines := range changed {
		isChanged[0][lines[0]], isChanged[1][lines[1]] = lines[0] > 0, lines[1] > 0
	}
	return slices.IndexFunc(x.pairs, func(p pair) bool {
		return !p.equal && (isChanged[0][x.record(p, 0).line] || isChanged[1][x.record(p, 1).line])
	})
}

// locate sets Line and Only, given the index of the first differing pair.
func (x *excerpter) locate(first int) {
	for side, records := range x.records {
		next := slices.IndexFunc(x.pairs[first:], func(p pair) bool { return p.at[side] >= 0 })
		switch {
		case next >= 0:
			x.Line[side] = x.record(x.pairs[first+next], side).line
		case len(records) > 0:
			last := records[len(records)-1]
			x.Line[side] = last.line + strings.Count(last.text, "\n") + 1
		default:
			x.Line[side] = x.Position[side]
		}
		if next != 0 {
			x.Only = 1 - side
		}
	}
}

const (
	contextLines = 2   // on either side of a difference
	shownPairs   = 8   // at most, from the first difference on
	longestShown = 160 // bytes of a record
)

// show fills in Lines and Words from the pairs around the first difference. It also includes indented lines that
// follow, such as a stack trace.
func (x *excerpter) show(first int) {
	const mostDiffering = 3
	equal, differing := 0, 0
	for i := max(first-contextLines, 0); i < min(len(x.pairs), first+shownPairs); i++ {
		a, b := x.record(x.pairs[i], 0), x.record(x.pairs[i], 1)
		text := cmp.Or(a.text, b.text)
		if max(len(a.text), len(b.text)) > longestShown || strings.Contains(a.text+b.text, "\n") {
			if i == first {
				x.Lines = nil
				return
			}
			continue
		}
		if isBelow := text[0] <= ' '; i > first && !isBelow && (equal >= contextLines || differing >= mostDiffering) {
			return
		}
		if x.pairs[i].equal {
			x.Lines = append(x.Lines, Line{a.line, b.line, text})
			equal += min(max(i-first, 0), 1)
			continue
		}
		x.Lines = append(x.Lines, Line{A: a.line, Text: a.text}, Line{B: b.line, Text: b.text})
		x.Lines = slices.DeleteFunc(x.Lines, func(l Line) bool { return l.A+l.B == 0 })
		differing++
		if a.line > 0 && b.line > 0 && differing <= mostDiffering {
			x.Words = append(x.Words, differingWord(a, b)...)
		}
	}
}

// showBefore adds the record before the difference as context, for logs without ticks.
func (x *excerpter) showBefore(a, b *Pass, position uint32) error {
	var before [2][]record
	for side, p := range []*Pass{a, b} {
		e, err := p.entry(position - 1)
		if err == nil {
			before[side], err = p.records(e.span)
		}
		if err != nil || len(before[side]) == 0 {
			return err
		}
	}
	ofA, ofB := before[0][len(before[0])-1], before[1][len(before[1])-1]
	if x.Lines != nil && len(ofA.text) <= longestShown {
		x.Lines = slices.Insert(x.Lines, 0, Line{ofA.line, ofB.line, ofA.text})
	}
	return nil
}

var wordPattern = regexp.MustCompile(`\b(?:0x)?[0-9a-fA-F]{2,}\b|[A-Za-z_][A-Za-z_.]*(?:\d+[:=])?|-?\d+(?:\.\d+)?`)

// differingWord describes the one word in which two lines differ, and names it by the word before it. It returns
// nil if they differ in more.
func differingWord(a, b record) []string {
	ofA, ofB := wordPattern.FindAllString(a.text, -1), wordPattern.FindAllString(b.text, -1)
	at, name := -1, ""
	for i := range min(len(ofA), len(ofB)) {
		switch {
		case ofA[i] != ofB[i] && at >= 0:
			return nil
		case ofA[i] != ofB[i]:
			at = i
		case at < 0 && shapeOf(ofA[i]) != 0:
			name = strings.TrimRight(ofA[i], ":=")
		}
	}
	if at < 0 || name == "" || len(ofA) != len(ofB) {
		return nil
	}
	return []string{fmt.Sprintf("%s (line %d): %s in a, %s in b", name, a.line, ofA[at], ofB[at])}
}
