package desync

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/replay/report"
)

// verdictByLine is verdict for dumps that name no ticks.
func (r *Report) verdictByLine() (verdict, detail string) {
	const noTicks = "No tick was found; --tick-pattern can name one."
	agreed := words.Count(r.TicksSame, "identical record")
	switch {
	case r.Result == Partial:
		return "Partial: no difference was found, but not everything could be compared.", noTicks
	case r.Result == Same:
		return "Same: " + agreed + ".", noTicks
	case r.Result == Prefix && r.A.Last < r.B.Last:
		return fmt.Sprintf("Same until a ends at line %d: %s.", r.A.LastLine, agreed),
			fmt.Sprintf("b goes on to line %d.", r.B.LastLine)
	case r.Result == Prefix:
		return fmt.Sprintf("Same until b ends at line %d: %s.", r.B.LastLine, agreed),
			fmt.Sprintf("a goes on to line %d.", r.A.LastLine)
	case r.Line == nil:
		return "Diverged.", r.cause()
	case r.Line[0] == r.Line[1]:
		return fmt.Sprintf("Diverged at line %d.", r.Line[0]), noTicks
	}
	return fmt.Sprintf("Diverged at line %d of a and line %d of b.", r.Line[0], r.Line[1]), noTicks
}

// describeDumps adds what only a report on dumps has.
func (r *Report) describeDumps(p *report.Page) {
	if r.Pass > 0 {
		p.Origin = append(p.Origin, fmt.Sprintf("The ticks of both go back, and this is in pass %d.", r.Pass))
	}
	for _, lead := range r.Leads {
		p.Note("Lead", report.Wrap(lead)...)
	}
	p.Note("Lines", r.excerptLines()...)
	p.Note("Within them", r.Words...)
	for i, run := range []SideInfo{r.A, r.B} {
		p.Note("Title of "+letters[i], run.Title...)
	}
}

// excerptLines marks each line that only one side has with its letter.
func (r *Report) excerptLines() (lines []string) {
	width := 0
	for _, line := range r.Excerpt {
		width = max(width, len(strconv.Itoa(max(line.A, line.B))))
	}
	for _, line := range r.Excerpt {
		mark, number := "=", line.A
		if line.A == 0 {
			mark, number = letters[1], line.B
		} else if line.B == 0 {
			mark = letters[0]
		}
		lines = append(lines, fmt.Sprintf("%s %*d  %s", mark, width, number, strings.ReplaceAll(line.Text, "\t", "  ")))
	}
	return lines
}
