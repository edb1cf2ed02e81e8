package page

import (
	"bytes"
	"fmt"
	"io"
	"regexp"
	"strings"
	"text/tabwriter"
	"unicode"
)

// How many lines of each part a terminal is given.
const (
	findingLines = 30
	laterLines   = 10
	listLines    = 14
	inputLines   = 8
)

// Text is columns of plain text. No cell can break a line or send an escape code.
type Text struct {
	out     bytes.Buffer
	columns *tabwriter.Writer
}

// Row adds one line. Its cells line up with those of the lines next to it.
func (t *Text) Row(cells ...string) {
	if t.columns == nil {
		t.columns = tabwriter.NewWriter(&t.out, 0, 0, 2, ' ', 0)
	}
	for i, cell := range cells {
		cells[i] = strings.Map(func(r rune) rune {
			if unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
				return unicode.ReplacementChar
			}
			return r
		}, cell)
	}
	fmt.Fprintln(t.columns, strings.Join(cells, "\t"))
}

var (
	trailingSpace = regexp.MustCompile(`(?m) +$`)
	blankLines    = regexp.MustCompile(`\n{3,}`)
)

// Flush writes the text, with no more than one blank line together.
func (t *Text) Flush(w io.Writer) error {
	t.Row()
	t.columns.Flush()
	text := blankLines.ReplaceAllString(trailingSpace.ReplaceAllString(t.out.String(), ""), "\n\n")
	_, err := io.WriteString(w, strings.TrimRight(text, "\n")+"\n")
	return err
}

// WriteText writes the page for a terminal.
func (p *Page) WriteText(w io.Writer) error {
	var t Text
	t.Row(p.Verdict + " " + p.Detail)
	t.Row()
	for _, s := range p.Sides {
		t.Row("  "+s.Letter, s.Name, s.Build, s.Remark)
	}
	t.Row()
	for i, line := range p.Inputs {
		if i == inputLines {
			t.Row(fmt.Sprintf("  ... and %d more; --json lists them all.", len(p.Inputs)-i))
			break
		}
		t.Row("  " + line.Name)
		t.Row("    a  " + line.A)
		t.Row("    b  " + line.B)
	}
	t.Row()
	if len(p.Inputs) > 0 { // the state is only their effect
		t.table(p.Finding, laterLines)
	} else {
		t.Table(p.Finding)
	}
	t.Row()
	t.notes(p.Notes)
	t.Row()
	t.table(p.Later, laterLines)
	t.Row()
	if p.Next != nil {
		t.Row("Next: " + p.Command())
	}
	return t.Flush(w)
}

func (t *Text) notes(notes Notes) {
	for _, n := range notes.Headed {
		heading := n.Heading
		for i, line := range n.Lines {
			if i == listLines && len(n.Lines) > i+1 {
				t.Row("", fmt.Sprintf("... and %d more lines; --json has them all.", len(n.Lines)-i))
				break
			}
			t.Row("  "+heading, line)
			heading = ""
		}
	}
}

// Table adds the difference between two states.
func (t *Text) Table(table Table) { t.table(table, findingLines) }

func (t *Text) table(table Table, lines int) {
	if table.Title != "" {
		t.Row("  " + table.Title + ":")
	}
	t.notes(table.Notes)
	groups, rest := table.cut(lines)
	if len(groups) > 0 && len(table.Headed) > 0 {
		t.Row()
	}
	for i, g := range groups {
		name, a, b := strings.TrimSpace(g.Row+"  "+g.Label), "", ""
		if g.Only != "" {
			name += "  (only in " + g.Only + ")"
		}
		if i == 0 {
			a, b = "a", "b"
		}
		if name != "" || i == 0 {
			t.Row("  "+name, a, b)
		}
		for _, line := range g.Lines {
			t.Row("    "+line.Name, line.A, line.B)
		}
	}
	if rest != "" {
		t.Row("  " + rest)
		var all Notes
		all.Note("Fields", table.Fields...)
		t.notes(all)
	}
	if table.Remark != "" {
		t.Row("  " + table.Remark)
	}
}
