package view

import (
	"strings"

	"github.com/kbot-replay/kbot-replay/replay/desync"
)

// difference is how the two sides of a [tickView] differ.
type difference struct {
	Result string `json:"result"` // same, different or unknown
	Extent string `json:"extent"`
	Remark string `json:"remark"`

	Notes   []note         `json:"notes"`
	Rows    []differingRow `json:"rows"`
	Omitted int            `json:"omitted"` // how many values the rows leave out

	Selected bool `json:"selected,omitempty"` // the selected row is known to differ

	owners map[string]bool // the paths that are known to differ
}

type note struct {
	Heading string   `json:"heading"`
	Lines   []string `json:"lines"`
}

type differingRow struct {
	Path   string           `json:"path"`
	Label  string           `json:"label"`
	Only   string           `json:"only"` // the letter of the only side that has it, or ""
	Fields []differingField `json:"fields"`
}

type differingField struct {
	Name string `json:"name"`
	A    string `json:"a"`
	B    string `json:"b"`
	Note string `json:"note"`
}

// compare returns nil for one side. If the state of one side is unknown, and the files and the other side's
// state determine it, compare fills it in.
func (v *viewer) compare(tick uint32, states []desync.State) *difference {
	if len(states) != 2 {
		return nil
	}
	c, err := v.files.DiffTick(v.serving, tick, [2]desync.State(states))
	if err != nil {
		return &difference{Result: "unknown", Remark: sentence(err)}
	}
	copy(states, c.States[:])
	if c.Same {
		return &difference{Result: "same"}
	}
	d := &difference{Result: "different", Extent: c.Extent, Remark: c.Table.Remark, Omitted: c.Table.Omitted}
	d.owners = make(map[string]bool, len(c.Owners))
	for _, owner := range c.Owners {
		d.owners[owner] = true
	}
	for _, headed := range c.Table.Headed {
		d.Notes = append(d.Notes, note{headed.Heading, unwrap(headed.Lines)})
	}
	for _, g := range c.Table.Groups {
		row := differingRow{Path: g.Row, Label: g.Label, Only: g.Only}
		for _, line := range g.Lines {
			row.Fields = append(row.Fields, differingField{line.Name, line.A, line.B, line.Note})
		}
		d.Rows = append(d.Rows, row)
	}
	return d
}

// unwrap joins the lines of a list that was wrapped for a terminal.
func unwrap(lines []string) []string {
	const maxLines = 40
	if len(lines) > maxLines {
		lines = append(lines[:maxLines:maxLines], "and more")
	}
	return strings.Split(strings.ReplaceAll(strings.Join(lines, "\n"), ",\n", ", "), "\n")
}
