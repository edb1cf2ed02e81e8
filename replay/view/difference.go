package view

import (
	"fmt"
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

	// Rings says that the map does not mark all that differs, or is "".
	Rings string `json:"rings,omitempty"`

	found *desync.TickDiff // the zero value if the two were not compared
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

func notCompared(why string) *difference {
	return &difference{Result: "unknown", Remark: why, found: new(desync.TickDiff)}
}

// comparison returns one in which nothing differs, for a nil difference.
func (d *difference) comparison() *desync.TickDiff {
	if d == nil {
		return new(desync.TickDiff)
	}
	return d.found
}

// describeRings says what it means that the map has so many rings, unless those are all.
func (d *difference) describeRings(rings int) string {
	switch {
	case d.Result == "unknown":
		return "Nothing is ringed, since the two were not compared."
	case d.Result == "same" || d.found.AllOwners:
		return ""
	case rings == 0:
		return "Nothing is ringed: the files do not tell which rows differ."
	case d.found.OwnersAbout > rings:
		return fmt.Sprintf("The rings mark only %d of about %d rows that differ. The files do not tell the others.",
			rings, d.found.OwnersAbout)
	}
	return "The rings mark only the rows that the files name. Others may differ too."
}

// compare returns nil for one side. If the state of one side is unknown, and the files and the other side's
// state determine it, compare fills it in.
func (v *viewer) compare(tick uint32, states []desync.State) *difference {
	if len(states) != 2 {
		return nil
	}
	if d := v.misalignment(tick); d != nil {
		return d
	}
	c, err := v.files.DiffTick(v.serving, tick, [2]desync.State(states))
	if err != nil {
		return notCompared(sentence(err))
	}
	copy(states, c.States[:])
	if c.Same {
		return &difference{Result: "same", found: c}
	}
	d := &difference{Result: "different", Extent: c.Extent, Remark: c.Table.Remark, Omitted: c.Table.Omitted}
	d.found = c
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
