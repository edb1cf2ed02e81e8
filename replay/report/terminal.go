package report

import (
	"fmt"
	"io"
	"math"
	"strings"
)

// screenLines is how long a report may be. It leaves a screen of 40 lines room for what
// verify prints before one.
const screenLines = 36

// room is how many lines a part of a page is given.
type room struct {
	origin int // the table that comes first
	effect int // a table that only follows from what is above it
	list   int
}

var (
	// rooms are tried in turn, until the page fits.
	rooms = []room{
		{26, 14, 12}, {24, 10, 8}, {20, 8, 6}, {16, 6, 6}, {14, 4, 5},
		{12, 4, 4}, {8, 2, 4}, {6, 2, 3}, {4, 2, 2}, {2, 2, 1},
	}
	noLimit = room{math.MaxInt, math.MaxInt, math.MaxInt}
)

// WriteText writes as much of the page as fits a screen.
func (p *Page) WriteText(w io.Writer) error {
	var text string
	for _, r := range rooms {
		text = p.text(r)
		if strings.Count(text, "\n") <= screenLines {
			break
		}
	}
	_, err := io.WriteString(w, text)
	return err
}

// WriteAll writes the whole page for a terminal.
func (p *Page) WriteAll(w io.Writer) error {
	_, err := io.WriteString(w, p.text(noLimit))
	return err
}

func (p *Page) text(r room) string {
	var t Text
	t.Row(p.Verdict + " " + p.Detail)
	for _, line := range p.Origin {
		t.Row(line)
	}
	t.Row()
	for _, s := range p.Sides {
		t.Row("  "+s.Letter, s.Name, s.Build, s.Remark)
	}
	t.Row()
	t.notes(p.Given, r.list)
	t.Row()
	t.inputs(p.Inputs, max(r.origin/inputLines, 1))
	lines := r.origin
	if len(p.Inputs)+len(p.Given.Headed) > 0 {
		lines = r.effect
	}
	for _, table := range []Table{p.Phase, p.Finding} {
		if !table.Empty() {
			t.Row()
			t.table(table, lines, r.list)
			lines = r.effect
		}
	}
	t.Row()
	t.notes(p.Notes, r.list)
	t.Row()
	t.table(p.Later, r.effect, r.list)
	t.Row()
	if p.Next != nil {
		t.Steps("Next:", p.Command(), p.NextHint)
		t.Steps("Or:", p.Debugger...)
	} else {
		t.Steps("Next:", p.Debugger...)
	}
	return t.finish()
}

// Steps adds the lines that are not empty under a short heading such as "Next:".
func (t *Text) Steps(heading string, lines ...string) {
	for _, line := range lines {
		if line != "" {
			t.Row(fmt.Sprintf("%-5s %s", heading, line))
			heading = ""
		}
	}
}

// inputLines is how many lines one input takes.
const inputLines = 3

func (t *Text) inputs(inputs []Line, most int) {
	for i, line := range inputs {
		if i == most {
			t.Row(fmt.Sprintf("  ... and %d more; --all lists them.", len(inputs)-i))
			return
		}
		t.Row("  " + line.Name)
		t.Row("    a  " + line.A)
		t.Row("    b  " + line.B)
	}
}

func (t *Text) notes(notes Notes, most int) {
	for _, n := range notes.Headed {
		heading := n.Heading
		for i, line := range n.Lines {
			if i == most && len(n.Lines) > i+1 {
				t.Row("", fmt.Sprintf("... and %d more lines; --all has them.", len(n.Lines)-i))
				break
			}
			t.Row("  "+heading, line)
			heading = ""
		}
	}
}

// Table adds the difference between two states, for a command that has no --all.
func (t *Text) Table(table Table) {
	groups, left := table.cut(rooms[0].origin)
	table.Groups = groups
	t.cutTable(table, table.rest(left, "--json"), math.MaxInt)
}

func (t *Text) table(table Table, lines, listLines int) {
	groups, left := table.cut(lines)
	table.Groups = groups
	t.cutTable(table, table.rest(left, "--all"), listLines)
}

// cutTable adds a table, and a sentence on what was cut from it.
func (t *Text) cutTable(table Table, rest string, listLines int) {
	if table.Title != "" {
		t.Row("  " + table.Title + ":")
	}
	t.notes(table.Notes, listLines)
	if len(table.Groups) > 0 && len(table.Headed) > 0 {
		t.Row()
	}
	for i, g := range table.Groups {
		t.group(g, i == 0 || g.Fold != nil)
	}
	if rest != "" {
		t.Row("  " + rest)
		var all Notes
		all.Note("Fields", table.Fields...)
		t.notes(all, listLines)
	}
	if table.Remark != "" {
		t.Row("  " + table.Remark)
	}
}

// group adds a row and its fields. The first of a block has the letters of the columns.
func (t *Text) group(g Group, first bool) {
	for _, line := range g.Fold {
		t.Row("  " + line)
	}
	name, a, b := strings.TrimSpace(g.Row+"  "+g.Label), "", ""
	if g.Only != "" {
		name += "  (only in " + g.Only + ")"
	}
	if first {
		a, b = "a", "b"
	}
	if name != "" || first {
		t.Row("  "+name, a, b, "")
	}
	for _, line := range g.Lines {
		t.Row("    "+line.Name, line.A, line.B, line.Note)
		if below := line.Below; below != nil {
			t.Row("      "+below.Name, below.A, below.B, below.Note)
		}
	}
}
