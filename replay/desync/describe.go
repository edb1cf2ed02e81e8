package desync

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/replay/desync/internal/page"
)

// WriteText writes the report for a terminal. Long lists are cut short.
func (r *Report) WriteText(w io.Writer) error { return r.page().WriteText(w) }

// WriteHTML writes the report as one web page that needs no other file.
func (r *Report) WriteHTML(w io.Writer) error { return r.page().WriteHTML(w) }

func (r *Report) page() *page.Page {
	p := &page.Page{Result: string(r.Result), Next: r.next, Map: r.plan}
	p.Verdict, p.Detail = r.verdict()
	for i, run := range []Run{r.A, r.B} {
		p.Sides = append(p.Sides, run.side(letters[i], r.asked))
	}
	for _, d := range r.Inputs {
		p.Inputs = append(p.Inputs, page.Line{Name: d.What, A: cmp.Or(d.A, "(none)"), B: cmp.Or(d.B, "(none)")})
	}
	p.Finding = r.table()
	p.Note("Arose in", r.phaseLines()...)
	p.Note("In this tick", r.Events...)
	if after := r.Afterwards; after != nil {
		p.Note("Afterwards", after.lines(*r.Tick)...)
		for _, s := range after.Spread {
			p.Spread = append(p.Spread, page.Point{Tick: s.Tick, Fields: s.Fields})
		}
	}
	for i, run := range []Run{r.A, r.B} {
		if len(run.OwnFields) > 0 {
			p.Note("Only in "+letters[i], page.List(run.OwnFields)...)
		}
	}
	p.Note("Note", r.Notes...)
	if later := r.Later; later != nil {
		p.Later = later.table()
		p.Later.Title = fmt.Sprintf("At tick %d, whose state both stored, %s", later.Tick, later.extent())
		p.Later.Remark, p.Later.Extent = "", ""
		if len(r.Fields) > 0 { // the first fields are the ones to read
			p.Later.Fields, p.Later.Notes = nil, page.Notes{}
		}
	}
	return p
}

func differ(fields int) string {
	if fields == 1 {
		return "1 field differs"
	}
	return fmt.Sprintf("%d fields differ", fields)
}

// verdict returns the first sentence of the report, and the second.
func (r *Report) verdict() (verdict, detail string) {
	at := ""
	if r.Tick != nil {
		at = strings.TrimSuffix(fmt.Sprintf("at tick %d (%s)", *r.Tick, r.clock), " ()")
	}
	agreed := count(r.TicksSame, "identical tick")
	switch {
	case r.asked && r.Result == Same:
		return "Same " + at + ".", ""
	case r.asked:
		return "Different " + at + ".", r.cause()
	case r.Result == Same:
		return fmt.Sprintf("Same: %s, up to tick %d.", agreed, *r.LastSame), ""
	case r.Result == Prefix && r.A.Last < r.B.Last:
		return fmt.Sprintf("Same until a ends at tick %d: %s.",
			r.A.Last, agreed), fmt.Sprintf("b goes on to tick %d.", r.B.Last)
	case r.Result == Prefix:
		return fmt.Sprintf("Same until b ends at tick %d: %s.",
			r.B.Last, agreed), fmt.Sprintf("a goes on to tick %d.", r.A.Last)
	case r.Tick == nil:
		return r.cause(), fmt.Sprintf("It does not show in the state: %s.", agreed)
	case r.LastSame == nil:
		return "Diverged " + at + ", the first that can be compared.", r.cause()
	case *r.LastSame+1 == *r.Tick && r.TicksSame == 0:
		return "Diverged " + at + ", in the first step.", r.cause()
	case *r.LastSame+1 < *r.Tick:
		return fmt.Sprintf("Diverged by %s; they last agree at tick %d.", at[len("at "):], *r.LastSame), r.cause()
	}
	return fmt.Sprintf("Diverged %s, after %s.", at, agreed), r.cause()
}

func (r *Report) cause() string {
	orders := "orders"
	if r.ordersPart {
		orders += " up to there"
	}
	switch {
	case r.Cause == CauseSetup:
		return "The setup differs."
	case r.Cause == CauseGame:
		return "The game data differs."
	case r.Cause == CauseOrders:
		return "The orders differ."
	case r.A.Build == nil: // a capture holds no game data, and need not hold the orders
		return ""
	case r.Cause == CauseRules && r.A.Rules != r.B.Rules:
		return fmt.Sprintf("Same game data and %s, but rules revisions %d and %d.", orders, r.A.Rules, r.B.Rules)
	case r.Cause == CauseRules:
		return "Same game data and " + orders + ", but other schemas."
	}
	return "Same game data, same " + orders + "."
}

func (run Run) side(letter string, oneTick bool) page.Side {
	what := "it"
	if oneTick { // it was run from a keyframe, which may lie after the first difference
		what = "that tick"
	}
	s := page.Side{Letter: letter, Name: cmp.Or(run.Path, "this build")}
	if run.Build != nil {
		s.Build = run.Build.String()
	}
	var remarks []string
	if run.First > 0 && run.First < run.Last && run.Path != "" {
		remarks = append(remarks, fmt.Sprint("starts at tick ", run.First))
	}
	switch engine := cmp.Or(run.Engine, "this build"); {
	case run.Reproduced == nil || run.Path == "":
	case *run.Reproduced:
		remarks = append(remarks, engine+" reproduces "+what)
	case run.Engine != "":
		remarks = append(remarks, engine+" does not reproduce "+what)
	}
	if run.Damage != "" {
		remarks = append(remarks, run.Damage)
	}
	s.Remark = strings.Join(remarks, "; ")
	return s
}

func (r *Report) phaseLines() (lines []string) {
	if r.Phase == "" {
		return nil
	}
	lines = append(lines, "phase "+r.Phase)
	if slices.Equal(r.PhaseChanges, r.Changes) {
		return lines
	}
	lines[0] += ", at whose end the difference is"
	for _, c := range r.PhaseChanges {
		if c.A.Text != "" && c.B.Text != "" {
			lines = append(lines, fmt.Sprintf("%s: %s against %s", c.Path, c.A.Text, c.B.Text))
		}
	}
	return lines
}

func (after *Aftermath) lines(tick uint32) (lines []string) {
	if after.States == nil {
		return []string{fmt.Sprintf("the states still agree, up to tick %d", after.Last)}
	}
	if *after.States > tick {
		lines = append(lines, fmt.Sprintf("the states differ from tick %d", *after.States))
	}
	if growth := after.growth(); growth != "" {
		lines = append(lines, growth)
	}
	if after.Orders != nil && *after.Orders > tick {
		lines = append(lines, fmt.Sprintf("the orders differ too, from tick %d", *after.Orders))
	}
	if after.AgreeAgain == nil && after.Last == *after.States {
		return append(lines, "unknown: that is the last tick that both hold")
	}
	if after.AgreeAgain == nil {
		return append(lines, fmt.Sprintf("they do not agree again, up to tick %d", after.Last))
	}
	healed := fmt.Sprintf("they agree again at tick %d", *after.AgreeAgain)
	if after.Resync {
		healed += ", after a resync"
	}
	if after.PartAgain != nil {
		return append(lines, fmt.Sprintf("%s, and part again at tick %d", healed, *after.PartAgain))
	}
	return append(lines, fmt.Sprintf("%s, and from then up to tick %d", healed, after.Last))
}

// growth gives up to three samples of the spread, from before any healing.
func (after *Aftermath) growth() string {
	samples := slices.DeleteFunc(slices.Clone(after.Spread), func(s Sample) bool {
		return s.Tick == *after.States || after.AgreeAgain != nil && s.Tick >= *after.AgreeAgain && !after.Resync
	})
	var parts []string
	for i, due := 0, []uint32{30, 300}; i < len(samples); i++ {
		s := samples[i]
		if i < len(samples)-1 && (len(due) == 0 || s.Tick-*after.States < due[0]) {
			continue
		}
		due = due[min(1, len(due)):]
		if parts == nil {
			parts = append(parts, fmt.Sprintf("%s at tick %d", differ(s.Fields), s.Tick))
		} else {
			parts = append(parts, fmt.Sprintf("%d at tick %d", s.Fields, s.Tick))
		}
	}
	return strings.Join(parts, ", ")
}

func (f *Finding) extent() string { return differ(len(f.Fields)) + " in " + count(len(f.Rows), "row") }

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
	t := page.Table{Remark: f.remark, Omitted: f.Omitted}
	for _, s := range f.Streams {
		more, by := "b", s.B.Raw-s.A.Raw
		if by < 0 {
			more, by = "a", -by
		}
		t.Note("Random stream",
			fmt.Sprintf("%s: %s made %s (%d against %d)", s.Path, more, count(by, "more draw"), s.A.Raw, s.B.Raw))
	}
	for _, c := range f.Changes {
		if n := len(t.Groups); n == 0 || t.Groups[n-1].Row != c.row {
			t.Groups = append(t.Groups, page.Group{Row: c.row, Label: f.Labels[c.row]})
		}
		group := &t.Groups[len(t.Groups)-1]
		if c.field == "" {
			group.Only = letters[c.B.Raw]
		} else {
			group.Lines = append(group.Lines, page.Line{Name: c.field, A: c.A.Text, B: c.B.Text})
		}
	}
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
