package desync

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/replay/report"
)

// WriteText writes the report for a terminal, with the likeliest origin first. To fit a
// screen, it folds rows that differ alike and cuts long lists short.
func (r *Report) WriteText(w io.Writer) error { return r.page(true).WriteText(w) }

// WriteAll is [Report.WriteText] with nothing left out.
func (r *Report) WriteAll(w io.Writer) error { return r.page(false).WriteAll(w) }

// WriteHTML writes the report as one web page that needs no other file.
func (r *Report) WriteHTML(w io.Writer) error { return r.page(false).WriteHTML(w) }

// Page lays the report out, with nothing left out.
func (r *Report) Page() *report.Page { return r.page(false) }

func (r *Report) page(brief bool) *report.Page {
	p := &report.Page{Result: string(r.Result), Next: r.nextCommand(), NextHint: r.nextHint(), Map: r.Map}
	p.Debugger = r.Debugger.Commands()
	p.Verdict, p.Detail = r.verdict()
	p.Origin = r.origin()
	for i, run := range []SideInfo{r.A, r.B} {
		p.Sides = append(p.Sides, run.layOut(letters[i], r.Asked))
	}
	r.describeInputs(p)
	p.Phase = r.phaseTable(brief)
	p.Finding = r.table(brief)
	if !p.Phase.Empty() {
		p.Finding.Title = "At the end of the tick"
		p.Finding.Fields = nil
	}
	if len(r.Streams) > 0 && !r.onlyStreamsDiffer() {
		p.Note(streamHeading, r.streamLines()...)
		p.Note(streamHeading, r.drawLines()...)
		p.Note(streamHeading, r.drawOrder())
	} else {
		p.Finding.Note(streamHeading, r.drawLines()...)
	}
	r.describeDumps(p)
	if r.Suspicion != "" {
		p.Note("Suspicion", report.Wrap(r.Suspicion)...)
	}
	if r.OwnHash != nil && r.Afterwards != nil && r.Afterwards.States != nil {
		p.Note("The game's hash", r.OwnHash.lines(*r.Afterwards.States)...)
	}
	p.Note(r.eventHeading(), r.eventLines(brief)...)
	if after := r.Afterwards; after != nil {
		p.Note("Afterwards", after.lines(*r.Tick)...)
		for _, s := range after.Spread {
			p.Spread = append(p.Spread, report.Point{Tick: s.Tick, Fields: s.Fields})
		}
	}
	for i, run := range []SideInfo{r.A, r.B} {
		p.Note("Only in "+letters[i], report.List(run.OwnFields)...)
	}
	if !brief && r.Unchecked != "" { // a terminal has it as the error
		p.Note("Unchecked", report.Wrap(r.Unchecked)...)
	}
	p.Note("Players", r.playerLines()...)
	p.Note(report.LeftOut, report.List(leftOutList(r.LeftOut, brief))...)
	p.Note("Note", r.Notes...)
	if later := r.Later; later != nil && (!brief || len(r.Fields)+len(r.RowCounts) == 0) {
		p.Later = later.table(brief)
		p.Later.Title = fmt.Sprintf("At tick %d, whose state both stored, %s", later.Tick, later.extent())
		p.Later.Remark, p.Later.Extent = "", ""
	}
	return p
}

func (r *Report) playerLines() []string {
	var names []string
	for _, p := range r.Players {
		names = append(names, p.String())
	}
	return report.List(names)
}

// nextCommand returns the whole of the next command, or nil.
func (r *Report) nextCommand() []string {
	switch {
	case r.Next == nil:
		return nil
	case r.NextProgram == nil:
		return slices.Concat([]string{"kbot-replay"}, r.Next)
	}
	return slices.Concat(r.NextProgram, r.Next)
}

// nextHint explains the placeholders in the next command.
func (r *Report) nextHint() string {
	const withSource = " With source, 'kbot-replay why' finds the line."
	a, b := slices.Contains(r.nextCommand(), placeholders[0]), slices.Contains(r.nextCommand(), placeholders[1])
	switch {
	case a && b:
		return "BUILD_A and BUILD_B are the programs that recorded a and b." + withSource
	case a:
		return "BUILD_A is the program that recorded a." + withSource
	case b:
		return "BUILD_B is the program that recorded b." + withSource
	}
	return ""
}

func (r *Report) eventHeading() string {
	if r.EventsOf != "" {
		return "In " + r.EventsOf + "'s tick"
	}
	return "In this tick"
}

// eventLines puts the events that only one side has first, in turns. In a brief report,
// orders come last and only a few are given.
func (r *Report) eventLines(brief bool) (lines []string) {
	own := [2][]string{r.A.OwnEvents, r.B.OwnEvents}
	for i := range max(len(own[0]), len(own[1])) {
		for side, events := range own {
			if i < len(events) {
				lines = append(lines, "only "+letters[side]+": "+events[i])
			}
		}
	}
	var orders []string
	for _, i := range unmatched(r.Events, slices.Concat(own[0], own[1])) {
		if brief && strings.HasPrefix(r.Events[i], orderPrefix) {
			orders = append(orders, r.Events[i])
		} else {
			lines = append(lines, r.Events[i])
		}
	}
	const few = 3
	if len(orders) > few {
		orders = append(orders[:few-1], fmt.Sprintf("... and %d more orders; --all has them.", len(orders)-few+1))
	}
	return append(lines, orders...)
}

func fieldsDiffer(fields int) string {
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
	case r.ByLine:
		return r.verdictByLine()
	case r.Asked && r.Result == Same:
		return "Same " + at + ".", ""
	case r.Asked && r.Result == Partial:
		return "Partial: not proved the same " + at + ".", ""
	case r.Result == Partial:
		return "Partial: no difference was found, but not everything could be compared.",
			fmt.Sprintf("Proved the same: %s.", words.Count(r.TicksSame, "tick"))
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
	case r.Range != nil && r.Tick == nil:
		return fmt.Sprintf("Diverged within %v.", r.Range), r.cause()
	case r.Range != nil:
		return fmt.Sprintf("Diverged by %s; it is not proved that they agree from tick %d until then.",
			at[len("at "):], r.Range.First), r.cause()
	case r.Tick == nil:
		return r.cause(), fmt.Sprintf("No difference of state was found: %s.", agreed)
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
	case r.Cause == CauseGame && r.Compiled > 0:
		return "The builds compiled the game's files differently."
	case r.Cause == CauseGame:
		return "The game data differs."
	case r.Cause == CauseOrders:
		return "The orders differ."
	case targetOf(r.A.Build) == "": // a capture or a dump holds no game data, and need not hold the orders
		return ""
	case r.Cause == CauseRules && r.Compiled > 0:
		return fmt.Sprintf("Rules revisions %d and %d compile the game's files differently.", r.A.Rules, r.B.Rules)
	case r.Cause == CauseRules && r.A.Rules != r.B.Rules:
		return fmt.Sprintf("Same game data and %s, but rules revisions %d and %d.", orders, r.A.Rules, r.B.Rules)
	case r.Cause == CauseRules:
		return "Same game data and " + orders + ", but other schemas."
	}
	return "Same game data, same " + orders + "."
}

func (run SideInfo) layOut(letter string, oneTick bool) report.Side {
	what := "it"
	if oneTick { // it was run from a keyframe, which may lie after the first difference
		what = "that tick"
	}
	s := report.Side{Letter: letter, Name: cmp.Or(run.Path, run.Engine, "this build")}
	if targetOf(run.Build) != "" {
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
