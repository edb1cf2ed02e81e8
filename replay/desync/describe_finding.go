package desync

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/replay/report"
)

func (f *Finding) extent() string {
	return fieldsDiffer(len(f.Fields)) + " in " + words.Count(len(f.Rows), "row")
}

// fieldLines lists the fields. If they are many, it names each table only once.
func (f *Finding) fieldLines() (lines []string) {
	const few = 4
	if len(f.Fields) <= few {
		return report.List(f.Fields)
	}
	var tables []string
	fields := make(map[string][]string)
	for _, name := range f.Fields {
		table, field, found := strings.Cut(name, ".")
		if !found {
			lines = append(lines, name)
			continue
		}
		if fields[table] == nil {
			tables, field = append(tables, table), table+": "+field
		}
		fields[table] = append(fields[table], field)
	}
	for _, table := range tables {
		for i, line := range report.List(fields[table]) {
			lines = append(lines, strings.Repeat("  ", min(i, 1))+line)
		}
	}
	return lines
}

// Table lays the finding out briefly, for a report of another kind.
func (f *Finding) Table() report.Table {
	t := f.table(true)
	if !f.onlyStreamsDiffer() {
		t.Note(streamHeading, f.streamLines()...)
	}
	return t
}

// table lays a finding out. A brief one folds rows that differ alike.
func (f *Finding) table(brief bool) report.Table {
	t := report.Table{Remark: f.Remark, Omitted: f.Omitted, Groups: f.groups(brief)}
	if f.onlyStreamsDiffer() {
		t.Note(streamHeading, f.streamLines()...)
	}
	if f.isComplete() {
		t.Fields, t.Extent = f.fieldLines(), "In all, "+f.extent()+"."
		return t
	}
	if !f.rowsAreOwners() {
		t.Note("Owners", f.ownerLines()...)
	}
	t.Note("Rows", f.labelled(f.Rows)...)
	t.Note("Fields", f.fieldLines()...)
	for _, c := range f.RowCounts {
		t.Note("Row counts", fmt.Sprintf("%s: %d against %d", c.Path, c.A.Raw, c.B.Raw))
	}
	valued := make(map[string]bool)
	for _, c := range f.Changes {
		valued[c.Path] = true
	}
	for _, o := range f.Offsets {
		switch {
		case valued[o.Path]:
		case o.ULPs:
			t.Note("Raw offsets", fmt.Sprintf("%s: b's bits are a's%+d, which counts ULPs", o.Path, o.By))
		default:
			t.Note("Raw offsets", fmt.Sprintf("%s: b is a%+d", o.Path, o.By))
		}
	}
	return t
}

// isComplete reports whether the changes come from two whole states, though they may be
// cut short or be those of wire snapshots.
func (f *Finding) isComplete() bool {
	return len(f.Changes) > 0 && (f.Exact || f.Omitted > 0 || f.Owners == nil)
}

func (f *Finding) rowsAreOwners() bool {
	return len(f.Rows) > 0 && slices.Equal(slices.Sorted(slices.Values(f.Rows)), slices.Sorted(slices.Values(f.Owners)))
}

func (f *Finding) ownerLines() []string {
	if f.OwnersAbout == 0 {
		return f.labelled(f.Owners)
	}
	about := fmt.Sprint("about ", f.OwnersAbout)
	if f.SomeOwners == nil {
		return []string{about}
	}
	return append([]string{about + ", among them:"}, f.labelled(f.SomeOwners)...)
}

// labelled gives each row a line with its label. If there are many, it lists them without labels.
func (f *Finding) labelled(rows []string) (lines []string) {
	const few = 4
	if len(rows) > few {
		return report.List(rows)
	}
	for _, row := range rows {
		lines = append(lines, strings.TrimSpace(row+"  "+f.Labels[row]))
	}
	return lines
}

// rowOf returns "unit[17]" for "unit[17].health".
func rowOf(path string) string { return path[:strings.IndexByte(path, ']')+1] }

// tableOf returns "unit" for "unit[17]".
func tableOf(row string) string {
	table, _, _ := strings.Cut(row, "[")
	return table
}

// rowChanges is the changes of one row.
type rowChanges struct {
	row     string // "" for the keys of a wire snapshot itself
	only    string // the letter of the only side that has the row, or ""
	changes []Change
}

// byRow sorts the changes under their rows.
func (f *Finding) byRow() (all []*rowChanges) {
	rows := make(map[string]*rowChanges)
	named := make(map[string]bool, len(f.Rows))
	for _, row := range f.Rows {
		named[row] = true
	}
	for _, c := range f.Changes {
		row := rowOf(c.Path)
		if !named[row] && f.Owners == nil {
			row = ""
		}
		if rows[row] == nil {
			rows[row] = &rowChanges{row: row}
			all = append(all, rows[row])
		}
		switch {
		case c.Path != row || c.A.JSON+c.B.JSON != "" || c.A.Raw+c.B.Raw != 1:
			rows[row].changes = append(rows[row].changes, c)
		case c.B.Raw == 0:
			rows[row].only = letters[0]
		default:
			rows[row].only = letters[1]
		}
	}
	return all
}

// byOwner puts the rows of each owner together. A row in which only random streams differ
// goes last.
func (f *Finding) byOwner(rows []*rowChanges) []*rowChanges {
	var owners []string
	var streams []*rowChanges
	owned := make(map[string][]*rowChanges)
	for _, r := range rows {
		if r.only == "" && f.allOfStreams(r.changes) {
			streams = append(streams, r)
			continue
		}
		owner := r.row
		if id, _, isChild := strings.Cut(r.row[len(tableOf(r.row)):], ":"); isChild {
			owner = cmp.Or(f.OwnedBy[tableOf(r.row)], tableOf(r.row)) + id + "]"
		}
		if owned[owner] == nil {
			owners = append(owners, owner)
		}
		owned[owner] = append(owned[owner], r)
	}
	var sorted []*rowChanges
	for _, owner := range owners {
		sorted = append(sorted, owned[owner]...)
	}
	return append(sorted, streams...)
}

// groups lays out the changes, row by row.
func (f *Finding) groups(brief bool) (groups []report.Group) {
	rows := f.byOwner(f.byRow())
	var folds map[rowKind]*fold
	if brief {
		folds = f.folds(rows)
	}
	for _, r := range rows {
		group := report.Group{Row: r.row, Label: f.Labels[r.row], Only: r.only}
		if fold := folds[r.kind()]; fold != nil {
			if fold.example != r {
				continue
			}
			group.Fold = fold.lines()
		}
		for _, c := range r.changes {
			group.Lines = append(group.Lines, f.line(r.fieldOf(c), c, brief))
		}
		groups = append(groups, group)
	}
	return groups
}

func (f *Finding) line(name string, c Change, brief bool) report.Line {
	line := report.Line{Name: name}
	line.A, line.B = f.Texts.of(c)
	if line.A != line.B && norm.NFC.String(line.A) == norm.NFC.String(line.B) { // they look alike
		line.A = strconv.QuoteToASCII(strings.Trim(line.A, `"`))
		line.B = strconv.QuoteToASCII(strings.Trim(line.B, `"`))
	}
	if brief {
		line.A, line.B = clip(line.A, line.B)
	}
	switch lines := f.Lines[c.Path]; {
	case lines[0] > 0 && lines[1] > 0:
		line.Note = fmt.Sprintf("lines %d and %d", lines[0], lines[1])
	case lines != [2]int{}:
		line.Note = fmt.Sprint("line ", max(lines[0], lines[1]))
	}
	if floats, ok := f.Floats[c.Path]; ok && isWorthShowing(floats) {
		line.Below = bitsLine(floats)
	}
	return line
}

// clip cuts two long texts down to where they begin to differ.
func clip(a, b string) (clippedA, clippedB string) {
	const width, lead = 60, 12 // characters
	texts := [2][]rune{[]rune(a), []rune(b)}
	if max(len(texts[0]), len(texts[1])) <= width {
		return a, b
	}
	same := 0
	for same < min(len(texts[0]), len(texts[1])) && texts[0][same] == texts[1][same] {
		same++
	}
	var clipped [2]string
	for i, text := range texts {
		if same > lead {
			text = append([]rune("…"), text[same-lead:]...)
		}
		if len(text) > width {
			text = append(text[:width-1], '…')
		}
		clipped[i] = string(text)
	}
	return clipped[0], clipped[1]
}

func (r *rowChanges) fieldOf(c Change) string {
	return strings.TrimPrefix(strings.TrimPrefix(c.Path, r.row), ".")
}
