package gate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/fixed/words"
)

// String gives the result as the command verify prints it, with its report.
func (r *Result) String() string { return r.Text(false) }

// Text is [Result.String], with nothing left out if all is set.
func (r *Result) Text(all bool) string {
	if r.Crash != nil {
		return r.crashText()
	}
	var text strings.Builder
	fmt.Fprintf(&text, "%s: %s", words.OneLine(r.Path), r.describeCheck())
	if r.Expectations > 0 {
		fmt.Fprintf(&text, "; %d of %s met", r.Expectations-len(r.Unmet), words.Count(r.Expectations, "expectation"))
	}
	if r.LastGood != nil {
		fmt.Fprintf(&text, "; damaged after tick %d", *r.LastGood)
	}
	text.WriteByte('\n')
	if len(r.Stretches) > 1 || len(r.Stretches) == 1 && r.Stretches[0].First > 0 {
		for _, s := range r.Stretches {
			fmt.Fprintf(&text, "  From tick %d to %d: %s.\n", s.First, s.Last, s.describeCheck(r.Range == nil))
		}
	}
	for _, unmet := range r.Unmet {
		fmt.Fprintf(&text, "  Line %d: %s.\n", unmet.Line, words.OneLine(unmet.String()))
	}
	for _, note := range r.allNotes() {
		fmt.Fprintf(&text, "  %s\n", note)
	}
	if r.Report == nil && r.LeftOut != nil { // a report has its own list
		fmt.Fprintf(&text, "  Left out: %s.\n", words.OneLine(strings.Join(r.LeftOut, ", ")))
	}
	if r.Report == nil {
		r.writeDefinitions(&text, all)
		return text.String()
	}
	write := r.Report.WriteText
	if all {
		write = r.Report.WriteAll
	}
	text.WriteByte('\n')
	_ = write(&text) // a Builder takes every write
	return text.String()
}

func (r *Result) allNotes() []string {
	if r.Rerun == "" {
		return r.Notes
	}
	return append(slices.Clip(r.Notes), rerunTexts[r.Rerun])
}

func (r *Result) crashText() string {
	const mostCallers = 3
	lines := []string{fmt.Sprintf("%s: %s; %v", r.Path, checked(r.TicksChecked), r.Crash)}
	for i := 1; i < len(r.Crash.Calls) && i <= mostCallers; i++ {
		lines = append(lines, fmt.Sprintf("  from %s", r.Crash.Calls[i]))
	}
	for _, note := range r.allNotes() {
		lines = append(lines, "  "+note)
	}
	for i, line := range lines {
		lines[i] = words.OneLine(line)
	}
	return strings.Join(lines, "\n") + "\n"
}

func (r *Result) writeDefinitions(text *strings.Builder, all bool) {
	const most = 12
	if len(r.Definitions) > 0 {
		text.WriteString("  The file's build and this one compiled the game's files differently:\n")
	}
	for i, d := range r.Definitions {
		if i == most && !all {
			fmt.Fprintf(text, "    ... and %d more; --all lists them.\n", len(r.Definitions)-i)
			return
		}
		fmt.Fprintf(text, "    %s\n", words.OneLine(fmt.Sprintf("%s %s, %s", d.What, d.A, d.B)))
	}
}

func checked(ticks int64) string { return words.Count(ticks, "tick") + " checked" }

func (r *Result) describeCheck() string {
	switch {
	case r.Range != nil:
		return fmt.Sprintf("%s; first differs within %v", checked(r.TicksChecked), r.Range)
	case r.Tick != nil:
		return fmt.Sprintf("%s; first differs at tick %d", checked(r.TicksChecked), *r.Tick)
	}
	return checked(r.TicksChecked)
}

func (s Stretch) describeCheck(isFirstProved bool) string {
	switch {
	case s.Outcome != Diverged:
		return checked(s.TicksChecked)
	case isFirstProved && s.Tick != nil:
		return fmt.Sprintf("%s; first differs at tick %d", checked(s.TicksChecked), *s.Tick)
	}
	return checked(s.TicksChecked) + "; differs"
}

// withError is [Result.String], after why not all of the file was checked.
func (r *Result) withError() string {
	if r.Error == "" {
		return r.String()
	}
	return r.Error + "\n" + r.String()
}

// Totals gives a sentence that counts the results.
func Totals(results []*Result) string {
	counts, noun := map[Outcome]int{}, "replay"
	for _, r := range results {
		counts[r.Outcome]++
		if isScenarioName(r.Path) {
			noun = "file"
		}
	}
	parts := []string{fmt.Sprintf("%d same", counts[Same]), fmt.Sprintf("%d diverged", counts[Diverged])}
	for _, rare := range []Outcome{Crashed, Unmet} {
		if counts[rare] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[rare], rare))
		}
	}
	parts = append(parts, fmt.Sprintf("%d partial", counts[Partial]), words.Count(counts[Failed], "error"))
	return fmt.Sprintf("%s, %s checked: %s.",
		words.Count(len(results), noun), words.Count(TicksChecked(results), "tick"), strings.Join(parts, ", "))
}
