package view

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/replay/desync"
	"github.com/kbot-replay/kbot-replay/replay/report"
	"github.com/kbot-replay/kbot-replay/replay/view/internal/game"
)

// difference is how the two sides of a picture differ.
type difference struct {
	Result string `json:"result"` // same, different or unknown
	Extent string `json:"extent"`
	Remark string `json:"remark"`

	Notes   []note         `json:"notes"`
	Rows    []differingRow `json:"rows"`
	Omitted int            `json:"omitted"` // how many values the rows leave out

	Selected bool `json:"selected,omitempty"` // the selected row is known to differ

	owners map[string]bool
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

// compare also fills in a state that was unknown, if the other and the files give it.
func (v *viewer) compare(f *picture, states []desync.State) *difference {
	c, err := v.runs.DiffTick(v.serving, f.Tick, [2]desync.State(states))
	if err != nil {
		return &difference{Result: "unknown", Remark: sentence(err.Error())}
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
		d.Notes = append(d.Notes, noteOf(headed))
	}
	for _, g := range c.Table.Groups {
		d.Rows = append(d.Rows, rowOf(g))
	}
	return d
}

// noteOf joins the lines of a list again, which were broken for a terminal.
func noteOf(headed report.Headed) note {
	const mostLines = 40
	lines := headed.Lines
	if len(lines) > mostLines {
		lines = append(lines[:mostLines:mostLines], "and more")
	}
	text := strings.ReplaceAll(strings.Join(lines, "\n"), ",\n", ", ")
	return note{headed.Heading, strings.Split(text, "\n")}
}

func rowOf(g report.Group) differingRow {
	row := differingRow{Path: g.Row, Label: g.Label, Only: g.Only}
	for _, line := range g.Lines {
		row.Fields = append(row.Fields, differingField{line.Name, line.A, line.B, line.Note})
	}
	return row
}

// mark sets Differs on the spots that do. The difference may be nil.
func (d *difference) mark(spots []game.Spot) {
	for i := 0; d != nil && i < len(spots); i++ {
		spots[i].Differs = d.owners[spots[i].Name]
	}
}

// diffReport is a [desync.Report] as the page shows it.
type diffReport struct {
	*report.Page
	Text      string   // as diff prints it
	Tick      *uint32  // the first bad one
	Unchecked string   // why the result is partial
	Paths     []string // that differ there, the likeliest origin first
}

func diffSides(ctx context.Context, files *desync.Session) (*diffReport, error) {
	r, err := files.Diff(ctx)
	if r == nil {
		return nil, err
	}
	var text strings.Builder
	err = r.WriteText(&text)
	shown := &diffReport{Page: r.Page(), Text: text.String(), Tick: cmp.Or(r.Tick, r.Record), Unchecked: r.Unchecked}
	for _, c := range slices.Concat(r.PhaseChanges, r.Changes) {
		shown.Paths = append(shown.Paths, c.Path)
	}
	shown.Paths = slices.Concat(shown.Paths, r.Rows, r.Owners, r.SomeOwners)
	return shown, err
}
