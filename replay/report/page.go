// Package report lays out reports for a terminal and for a browser.
//
// [Text] is columns of plain text, which every command prints through. A [Page] is a whole report on two
// sides, and a [Map] places the rows of a state that have a [Position]. The package is given sentences
// and cells, and knows nothing of replays.
package report

import (
	"fmt"
	"strings"

	"github.com/kbot-replay/kbot-replay/fixed/words"
)

// Page is a whole report. Any part may be empty.
type Page struct {
	Result          string // same, diverged or prefix
	Verdict, Detail string
	Origin          []string // lines on where the difference comes from
	Sides           []Side
	Given           Notes // on the inputs
	Inputs          []Line
	Phase           Table // the difference within the tick
	Finding         Table
	Notes
	Later    Table
	Next     []string // a command and its arguments
	NextHint string
	Debugger []string // command lines that open a debugger on an engine

	Spread []Point // for the browser only
	Map    *Map    // likewise
}

// Side is one of the two runs.
type Side struct{ Letter, Name, Build, Remark string }

// Line is something with a value on each side.
type Line struct {
	Name, A, B string
	Note       string
	Below      *Line // more on the same values
}

// Table is the difference between two states.
type Table struct {
	Title string
	Notes
	Groups  []Group
	Omitted int // how many values even the groups leave out
	Remark  string

	// For when not all of the groups are shown.
	Extent string
	Fields []string // lines
}

// Group is the differing fields of one row.
type Group struct {
	Row, Label string
	Only       string // the letter of the only side that has the row, or ""
	Lines      []Line
	Fold       []string // lines on the many rows that this one is an example of
}

// Notes are lines under headings.
type Notes struct{ Headed []Headed }

// Headed is some lines and what they are about.
type Headed struct {
	Heading string
	Lines   []string
}

// Note adds lines under a heading, which may be the last one.
func (n *Notes) Note(heading string, lines ...string) {
	if len(lines) == 0 {
		return
	}
	if len(n.Headed) == 0 || n.Headed[len(n.Headed)-1].Heading != heading {
		n.Headed = append(n.Headed, Headed{Heading: heading})
	}
	last := &n.Headed[len(n.Headed)-1]
	last.Lines = append(last.Lines, lines...)
}

// Point is how many fields differ at a tick.
type Point struct {
	Tick   uint32
	Fields int
}

// List joins names with commas, into lines of a readable length.
func List(names []string) []string { return fill(names, ",") }

// Wrap breaks a sentence into such lines.
func Wrap(sentence string) []string { return fill(strings.Fields(sentence), "") }

func fill(names []string, separator string) (lines []string) {
	const width = 80
	for _, name := range names {
		switch last := len(lines) - 1; {
		case last < 0:
			lines = append(lines, name)
		case len(lines[last])+len(name) < width:
			lines[last] += separator + " " + name
		default:
			lines[last] += separator
			lines = append(lines, name)
		}
	}
	return lines
}

// Empty reports whether there is nothing to show.
func (t Table) Empty() bool { return len(t.Headed) == 0 && len(t.Groups) == 0 && t.Remark == "" }

// cut returns the leading groups that fit in so many lines, and how many values that
// leaves out. If not all fit, rows that only one side has give up their fields first.
func (t Table) cut(lines int) (shown []Group, left int) {
	needed := 0
	for _, g := range t.Groups {
		needed += len(g.Fold) + 1 + len(g.Lines)
	}
	crowded := needed > lines
	left = t.Omitted
	for i, g := range t.Groups {
		head, wanted := len(g.Fold)+1, len(g.Lines)
		if crowded && g.Only != "" {
			wanted = 0
		}
		if i > 0 && lines < head+min(wanted, 1) {
			left += max(len(g.Lines), 1)
			lines = 0
			continue
		}
		keep := min(wanted, max(lines-head, 1))
		left += len(g.Lines) - keep
		lines -= head + keep
		g.Lines = g.Lines[:keep]
		shown = append(shown, g)
	}
	return shown, left
}

// rest says how many values were left out, and which flag shows them.
func (t Table) rest(left int, flag string) string {
	if left == 0 {
		return ""
	}
	if t.Omitted > 0 {
		flag = "diff --tick with " + flag
	}
	return strings.TrimSpace(fmt.Sprintf("... and %d more; %s lists them. %s", left, flag, t.Extent))
}

// Command returns the next command as a POSIX shell reads it.
func (p *Page) Command() string { return words.Command(p.Next...) }

// LeftOut is the heading of what a report has not compared.
const LeftOut = "Left out"
