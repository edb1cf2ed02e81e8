package desync

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/report"
)

// origin returns the sentences on where the difference comes from, as far as that is known.
func (r *Report) origin() (lines []string) {
	if m := r.Misapplied; m != nil {
		lines = append(lines, fmt.Sprintf(
			"%s does not follow from its own orders of tick %d: its state is what this build makes of %s.",
			m.Side, m.Tick, m.Applied))
	}
	if r.Phase != "" {
		lines = append(lines, fmt.Sprintf("It arose in phase %s.", r.Phase))
	}
	if r.A.Phases != nil {
		lines = append(lines, "The phases run in another order:")
		for i, run := range []SideInfo{r.A, r.B} {
			lines = append(lines, "  "+letters[i]+" runs "+strings.Join(run.Phases, ", "))
		}
	}
	return lines
}

// describeInputs lays out what the two sides were given, where that differs.
func (r *Report) describeInputs(p *report.Page) {
	compiled := min(max(r.Compiled, 0), len(r.Inputs))
	p.Given.Note("Compiled (a, b)", r.definitionLines(r.Inputs[:compiled])...)
	for _, d := range r.Inputs[compiled:] {
		p.Inputs = append(p.Inputs, report.Line{Name: d.What, A: cmp.Or(d.A, "(none)"), B: cmp.Or(d.B, "(none)")})
	}
	m := r.Misapplied
	if m == nil {
		return
	}
	heading := fmt.Sprintf("%s's orders of tick %d", m.Side, m.Tick)
	for i, o := range m.Orders {
		p.Given.Note(heading, fmt.Sprintf("%d. %s", i+1, o))
	}
	if len(m.Orders) == 0 {
		p.Given.Note(heading, "none")
	}
}

// definitionLines gives each value as "weapon emg: reload 12, 13". The definitions that
// the label of a differing row mentions come first.
func (r *Report) definitionLines(differences []replay.Difference) []string {
	mentioned := make(map[string]bool)
	for _, label := range r.Labels {
		for word := range strings.FieldsSeq(strings.ToLower(label)) {
			mentioned[strings.Trim(word, ",()")] = true
		}
	}
	var first, rest []string
	for _, d := range differences {
		line := fmt.Sprintf("%s %s, %s", d.What, d.A, d.B)
		definition, _, _ := strings.Cut(d.What, ": ")
		if _, name, _ := strings.Cut(definition, " "); mentioned[name] {
			first = append(first, line)
		} else {
			rest = append(rest, line)
		}
	}
	return append(first, rest...)
}

// phaseTable lays out the difference at the end of the phase in which it arose, unless
// the tick ends with just that.
func (r *Report) phaseTable(brief bool) report.Table {
	sameChange := func(p, q Change) bool { return p.Path == q.Path && p.A.Raw == q.A.Raw && p.B.Raw == q.B.Raw }
	if r.Phase == "" || slices.EqualFunc(r.PhaseChanges, r.Changes, sameChange) {
		return report.Table{}
	}
	f := r.Finding
	f.Changes, f.Texts = r.PhaseChanges, r.PhaseTexts
	return report.Table{Title: "At the end of that phase", Groups: f.groups(brief)}
}
