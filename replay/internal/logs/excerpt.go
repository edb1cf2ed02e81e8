package logs

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Excerpt is the first records in which two files differ, with some before and after.
type Excerpt struct {
	Line     [2]int // of the first difference in each file. Where one lacks the record, its next line
	Only     int    // the side that alone has that record, or -1
	Lines    []Line // nil if the records are too large to show
	Words    []string
	Position [2]int // the first line of the tick in each file
}

// Line is one of an excerpt. Its number is 0 in a file that does not have it.
type Line struct {
	A, B int
	Text string
}

// elementOf returns a record as it is aligned. Its spelling does not count.
func (f *File) elementOf(r record) element {
	root, err := f.format.parse([]record{r})
	if err != nil {
		return element{hashText(r.text), shapeOf(r.text)}
	}
	Lift(&root, LineOrder)
	f.Prune(&root, f.choice)
	if _, isText := f.format.(*textLog); !isText {
		if rows := root.Kids; f.rows && len(rows) == 1 && len(rows[0].Kids) == 1 {
			return element{digest(&root), likeness(&rows[0].Kids[0])}
		}
		return element{digest(&root), likeness(&root)}
	}
	if indent := depthOf(r.text); indent > 0 {
		return element{mix(digest(&root) + uint64(indent)), shapeOf(r.text)}
	}
	return element{digest(&root), shapeOf(r.text)}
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

// ExcerptOf shows where two passes differ in a tick, or returns nil if no record does. The changed lines
// are those that their states name.
func ExcerptOf(a, b *Pass, tick uint32, changed [][2]int) (*Excerpt, error) {
	x := excerpter{Excerpt: Excerpt{Only: -1}}
	for side, p := range []*Pass{a, b} {
		e, _, err := p.index.from(p.key(tick))
		x.Position[side] = int(e.line)
		switch {
		case err != nil || e.tick != tick || e.size == 0:
		case p.HasTicks() || p.Len() == 1:
			x.records[side], err = p.records(e.span)
		default:
			x.records[side], err = p.streamFrom(e.span).take(nil, max(linesAhead, int(e.size)/16))
		}
		if err != nil {
			return nil, p.failed(err)
		}
	}
	x.pairs = alignRecords(Files{a.File, b.File}, x.records)
	first := slices.IndexFunc(x.pairs, func(p pair) bool { return !p.equal })
	if log, isText := a.format.(*textLog); isText && (a.choice != nil || !log.outline.free) {
		first = max(first, x.firstAmong(changed)) // a line by itself does not show whether it is left out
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

// record returns one with no line if the side has none in the pair.
func (x *excerpter) record(p pair, side int) record {
	if p.at[side] < 0 {
		return record{}
	}
	return x.records[side][p.at[side]]
}

func (x *excerpter) firstAmong(changed [][2]int) int {
	isChanged := [2]map[int]bool{{}, {}}
	for _, lines := range changed {
		isChanged[0][lines[0]], isChanged[1][lines[1]] = lines[0] > 0, lines[1] > 0
	}
	return slices.IndexFunc(x.pairs, func(p pair) bool {
		return !p.equal && (isChanged[0][x.record(p, 0).line] || isChanged[1][x.record(p, 1).line])
	})
}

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

// show takes the pairs round the first difference. It goes on through the lines below that, such as a stack.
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

// showBefore adds the record before a difference, where there are no ticks.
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

var word = regexp.MustCompile(`\b(?:0x)?[0-9a-fA-F]{2,}\b|[A-Za-z_][A-Za-z_.]*(?:\d+[:=])?|-?\d+(?:\.\d+)?`)

// differingWord names the only word in which two lines differ by the word before it. It returns nil if
// they differ in more.
func differingWord(a, b record) []string {
	ofA, ofB := word.FindAllString(a.text, -1), word.FindAllString(b.text, -1)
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
