package desync

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/replay/desync/internal/page"
)

// WriteText writes the report for a terminal. Long lists are cut short.
func (r *Report) WriteText(w io.Writer) error { return r.page().WriteText(w) }

// WriteHTML writes the report as one web page that needs no other file.
func (r *Report) WriteHTML(w io.Writer) error { return r.page().WriteHTML(w) }

func (r *Report) page() *page.Page {
	p := &page.Page{Result: string(r.Result), Next: r.Next, Map: r.Map}
	p.Verdict, p.Detail = r.verdict()
	for i, run := range []Run{r.A, r.B} {
		p.Sides = append(p.Sides, run.side(letters[i], r.Asked))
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
		at = strings.TrimSuffix(fmt.Sprintf("at tick %d (%s)", *r.Tick, r.Clock), " ()")
	}
	agreed := words.Count(r.TicksSame, "identical tick")
	switch {
	case r.Asked && r.Result == Same:
		return "Same " + at + ".", ""
	case r.Asked:
		return "Different " + at + ".", r.cause()
	case r.Result == Same:
		return fmt.Sprintf("Same: %s, up to tick %d.", agreed, *r.LastSame), ""
	case r.Result == Prefix && r.A.Last < r.B.Last:
		verdict = fmt.Sprintf("Same until a ends at tick %d: %s.", r.A.Last, agreed)
		return verdict, fmt.Sprintf("b goes on to tick %d.", r.B.Last)
	case r.Result == Prefix:
		verdict = fmt.Sprintf("Same until b ends at tick %d: %s.", r.B.Last, agreed)
		return verdict, fmt.Sprintf("a goes on to tick %d.", r.A.Last)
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
	if r.OrdersPart {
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
		if a, b := r.PhaseTexts.of(c); a != "" && b != "" {
			lines = append(lines, fmt.Sprintf("%s: %s against %s", c.Path, a, b))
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
	if after.Unconfirmed != nil {
		return append(lines, fmt.Sprintf("unknown from tick %d to tick %d: what both hold of those ticks agrees, "+
			"but it is only a part of the state", *after.Unconfirmed, after.Last))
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
		healed := after.AgreeAgain != nil && s.Tick >= *after.AgreeAgain && !after.Resync
		unconfirmed := after.Unconfirmed != nil && s.Tick >= *after.Unconfirmed
		return s.Tick == *after.States || healed || unconfirmed
	})
	var parts []string
	due := []uint32{30, 300} // the ages, in ticks, at which a sample is given; the last one always is
	for i, s := range samples {
		isDue := len(due) > 0 && s.Tick-*after.States >= due[0]
		if !isDue && i < len(samples)-1 {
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
