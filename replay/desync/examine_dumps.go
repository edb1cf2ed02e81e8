package desync

import (
	"cmp"
	"maps"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay/internal/logs"
	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// examineDumps is examine for two dumps.
func (c *comparison) examineDumps(at *position) error {
	r := c.report
	a, b := at.passes()
	ofA, ofB, err := readBoth(c, at, stretch.stored)
	if err != nil {
		return err
	}
	if err := c.checkCells(ofA.dump, ofB.dump); err != nil {
		return err
	}
	d := compareTicks(ofA, ofB, allChanges)
	excerpt, err := logs.ExcerptOf(a, b, at.tick, slices.Collect(maps.Values(d.Lines)))
	if err != nil {
		return err
	}
	if excerpt != nil && excerpt.Only >= 0 && !a.HasTicks() && excerpt.Line == excerpt.Position {
		[]*tickState{ofB, ofA}[excerpt.Only].dump.root = new(tree.Node) // its record belongs to a later one
		d = compareTicks(ofA, ofB, allChanges)
	}
	r.Finding, r.Map = d.Finding, drawMap(ofA, ofB, d, at.tick)
	r.takeExcerpt(excerpt)
	if len(a.Passes) > 1 && len(b.Passes) > 1 {
		r.Pass = a.Number
	}
	if len(ofA.dump.root.Children) == 0 || len(ofB.dump.root.Children) == 0 {
		return nil
	}
	r.Leads, err = logs.Leads(a, b, at.tick)
	return err
}

// takeExcerpt sets the lines of the report. Without an excerpt, they are those of its first change.
func (r *Report) takeExcerpt(x *logs.Excerpt) {
	if x != nil {
		r.Line, r.Words = &x.Line, x.Words
		for _, line := range x.Lines {
			r.Excerpt = append(r.Excerpt, Line(line))
		}
	}
	if r.Excerpt != nil || len(r.Changes) == 0 {
		return
	}
	lines := r.Lines[r.Changes[0].Path]
	if x != nil {
		lines = [2]int{cmp.Or(lines[0], x.Line[0]), cmp.Or(lines[1], x.Line[1])}
	}
	r.Line = &lines
}

// finishDumps adds what only a report on two dumps has. If they name no ticks, it goes by lines.
func (c *comparison) finishDumps() error {
	r := c.report
	a, b := c.sides[0].dump, c.sides[1].dump
	if !a.HasTicks() {
		r.ByLine, r.Record = true, r.Tick
		r.Tick, r.LastSame = nil, nil
		r.Afterwards, r.OwnHash = nil, nil
		r.TicksSame += int64(a.Passes[0].First) // those were equal byte for byte
		r.A.LastLine, r.B.LastLine = a.LastLine(), b.LastLine()
	}
	if r.Result == Diverged {
		for _, doubt := range c.doubts {
			c.note("Besides, %v.", doubt)
		}
		return nil
	}
	lead, err := a.Passes[0].SteadyHash()
	if lead != "" {
		r.Leads = append(r.Leads, lead)
	}
	return err
}
