package logs

import (
	"math"
	"regexp"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay/report"
	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// Logs without ticks are shown round one record. They are aligned over more, so that the ends of what is read
// do not show as lines that only one has.
const (
	recordsBefore = 8
	recordsAfter  = 40
	recordsSpare  = 200
)

// shownLines is the lines of one log that are to be shown.
type shownLines struct {
	compared, skipped []record
	current           int // the line that was asked for, in a log without ticks
}

// SideBySide returns the lines of a tick in one or two passes, aligned.
func SideBySide(passes []*Pass, tick uint32) (lines []report.LinePair, err error) {
	var sides [2]shownLines
	var files Files
	for side, p := range passes {
		files = append(files, p.File)
		sides[side], err = p.linesOf(tick)
		if err != nil {
			return nil, p.wrapErr(err)
		}
	}
	x := excerpter{records: [2][]record{sides[0].compared, sides[1].compared}}
	for _, p := range alignRecords(files, x.records) {
		pair := report.LinePair{Differs: !p.equal && len(passes) == 2}
		for side := range sides {
			r := x.record(p, side)
			lines = sides[side].appendSkipped(lines, side, r.line)
			pair.Numbers[side], pair.Texts[side] = r.line, r.text
			pair.Current = pair.Current || r.line > 0 && r.line == sides[side].current
		}
		lines = append(lines, pair)
	}
	for side := range sides {
		lines = sides[side].appendSkipped(lines, side, math.MaxInt)
	}
	if at := slices.IndexFunc(lines, func(l report.LinePair) bool { return l.Current }); at >= 0 {
		lines = lines[max(at-recordsBefore, 0):min(at+recordsAfter, len(lines))]
	}
	return lines, nil
}

// appendSkipped moves the skipped lines before a line to a list.
func (s *shownLines) appendSkipped(lines []report.LinePair, side, before int) []report.LinePair {
	for ; len(s.skipped) > 0 && s.skipped[0].line < before; s.skipped = s.skipped[1:] {
		pair := report.LinePair{Skipped: true}
		pair.Numbers[side], pair.Texts[side] = s.skipped[0].line, s.skipped[0].text
		if !isBlank(pair.Texts[side]) {
			lines = append(lines, pair)
		}
	}
	return lines
}

// linesOf returns the lines of a tick. For a log without ticks it also returns those on either side.
func (p *Pass) linesOf(tick uint32) (lines shownLines, err error) {
	isWindow := !p.HasTicks() && p.Len() > 1
	from := tick
	if isWindow {
		from = max(tick, recordsSpare) - recordsSpare
	}
	first, err := p.entry(from)
	if err != nil || first.size == 0 {
		return lines, err
	}
	s, before := p.streamFrom(first.span), int(tick-from)
	s.onSkip = func(r record) { lines.skipped = append(lines.skipped, r) }
	count := before + recordsAfter + recordsSpare
	if !isWindow {
		s.end, count = first.offset+int64(first.size), tree.MaxNodes
	}
	lines.compared, err = s.take(nil, count)
	if isWindow && before < len(lines.compared) {
		lines.current = lines.compared[before].line
	}
	return lines, err
}

var token = regexp.MustCompile(`(?s)-?[\pL\pN_]+(?:\.\pN\w*)?|.`)

// MarkWords splits each of two lines into parts, which are in turn the same in both and not.
func MarkWords(texts [2]string) (parts [2][]string) {
	var words [2][]string
	var elements [2][]element
	for side, text := range texts {
		words[side] = token.FindAllString(text, -1)
		for _, word := range words[side] {
			elements[side] = append(elements[side], element{hashText(word)})
		}
	}
	var ends [2][]int // of the parts so far
	for _, p := range align(elements[0], elements[1]) {
		for side, at := range p.at {
			if at >= 0 {
				ends[side] = extendParts(ends[side], len(words[side][at]), p.equal)
			}
		}
	}
	for side, text := range texts {
		start := 0
		for _, end := range ends[side] {
			parts[side] = append(parts[side], text[start:end])
			start = end
		}
	}
	return parts
}

// extendParts adds a word to the last part, or to a new one.
func extendParts(ends []int, length int, isSame bool) []int {
	if ends == nil {
		ends = []int{0}
	}
	if lastIsSame := len(ends)%2 == 1; lastIsSame != isSame {
		ends = append(ends, ends[len(ends)-1])
	}
	ends[len(ends)-1] += length
	return ends
}
