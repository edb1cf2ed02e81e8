package desync

import (
	"fmt"
	"strings"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/replay/desync/internal/page"
)

func (f *Finding) extent() string {
	return differ(len(f.Fields)) + " in " + words.Count(len(f.Rows), "row")
}

// fieldLines lists the fields. If they are many, it names each table only once.
func (f *Finding) fieldLines() (lines []string) {
	const few = 4
	if len(f.Fields) <= few {
		return page.List(f.Fields)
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
		for i, line := range page.List(fields[table]) {
			lines = append(lines, strings.Repeat("  ", min(i, 1))+line)
		}
	}
	return lines
}

// table lays a finding out.
func (f *Finding) table() page.Table {
	t := page.Table{Remark: f.Remark, Omitted: f.Omitted}
	for _, s := range f.Streams {
		more, by := "b", s.B.Raw-s.A.Raw
		if by < 0 {
			more, by = "a", -by
		}
		t.Note("Random stream",
			fmt.Sprintf("%s: %s made %s (%d against %d)", s.Path, more, words.Count(by, "more draw"), s.A.Raw, s.B.Raw))
	}
	t.Groups = f.groups()
	if len(f.Changes) > 0 {
		t.Fields, t.Extent = f.fieldLines(), "In all, "+f.extent()+"."
		return t
	}
	t.Note("Fields", f.fieldLines()...)
	for _, c := range f.RowCounts {
		t.Note("Row counts", fmt.Sprintf("%s: %d against %d", c.Path, c.A.Raw, c.B.Raw))
	}
	for _, row := range f.Rows {
		t.Note("Rows", strings.TrimSpace(row+"  "+f.Labels[row]))
	}
	for _, o := range f.Offsets {
		t.Note("Raw offsets", fmt.Sprintf("%s: b is a%+d", o.Path, o.By))
	}
	return t
}

// groups sorts the changes under their rows.
func (f *Finding) groups() (groups []page.Group) {
	rows := make(map[string]bool, len(f.Rows))
	for _, row := range f.Rows {
		rows[row] = true
	}
	for _, c := range f.Changes {
		row := c.Path[:strings.IndexByte(c.Path, ']')+1]
		if !rows[row] { // a key of a wire snapshot itself
			row = ""
		}
		if len(groups) == 0 || groups[len(groups)-1].Row != row {
			groups = append(groups, page.Group{Row: row, Label: f.Labels[row]})
		}
		group := &groups[len(groups)-1]
		switch {
		case c.Path != row:
			a, b := f.Texts.of(c)
			group.Lines = append(group.Lines, page.Line{Name: strings.TrimPrefix(c.Path, row+"."), A: a, B: b})
		case c.B.Raw == 0:
			group.Only = letters[0]
		default:
			group.Only = letters[1]
		}
	}
	return groups
}
