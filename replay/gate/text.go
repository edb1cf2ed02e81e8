package gate

import (
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/replay/internal/fields"
	"github.com/kbot-replay/kbot-replay/replay/report"
)

// textOf returns what a function writes.
func textOf(write func(io.Writer) error) string {
	var text strings.Builder
	_ = write(&text) // a Builder never fails
	return text.String()
}

// String returns the result as the command verify prints it.
func (r *Result) String() string { return r.Text(false) }

// Text returns a headline, the details and the report. Unless all is set, long lists are shortened.
func (r *Result) Text(all bool) string {
	var t report.Text
	t.Row(r.headline())
	for _, line := range r.details() {
		t.Row("  " + line)
	}
	switch {
	case r.Report == nil: // a report has these two lists of its own
		leftOut := r.LeftOut
		if !all {
			leftOut = fields.Shorten(leftOut, "--all")
		}
		t.List(report.LeftOut, leftOut)
		r.addDefinitions(&t, all)
		return textOf(t.Flush)
	case all:
		return textOf(t.Flush) + "\n" + textOf(r.Report.WriteAll)
	}
	return textOf(t.Flush) + "\n" + textOf(r.Report.WriteText)
}

// withError returns the result's text, after the reason why not all of the file was checked.
func (r *Result) withError() string {
	if r.Error == "" {
		return r.String()
	}
	return r.Error + "\n" + r.String()
}

func (r *Result) headline() string {
	line := fmt.Sprintf("%s: %s checked", r.Path, words.Count(r.TicksChecked, "tick"))
	switch {
	case r.Crash != nil:
		return fmt.Sprintf("%s; %v", line, r.Crash)
	case r.Range != nil:
		line += fmt.Sprintf("; first differs within %v", r.Range)
	case r.Tick != nil:
		line += fmt.Sprintf("; first differs at tick %d", *r.Tick)
	}
	if r.Expectations > 0 {
		line += fmt.Sprintf("; %d of %s met", r.Expectations-len(r.Unmet), words.Count(r.Expectations, "expectation"))
	}
	if r.LastGood != nil {
		line += fmt.Sprintf("; damaged after tick %d", *r.LastGood)
	}
	return line
}

func (r *Result) details() (lines []string) {
	const maxCallers = 3
	for i := 1; r.Crash != nil && i < len(r.Crash.Calls) && i <= maxCallers; i++ {
		lines = append(lines, fmt.Sprintf("from %s", r.Crash.Calls[i]))
	}
	if len(r.Stretches) > 1 || len(r.Stretches) == 1 && r.Stretches[0].First > 0 {
		for _, s := range r.Stretches {
			lines = append(lines, r.describeStretch(s))
		}
	}
	for _, unmet := range r.Unmet {
		lines = append(lines, fmt.Sprintf("Line %d: %s.", unmet.Line, unmet))
	}
	lines = append(lines, r.Notes...)
	if r.Rerun != "" {
		lines = append(lines, rerunSentences[r.Rerun])
	}
	return lines
}

func (r *Result) describeStretch(s Stretch) string {
	line := fmt.Sprintf("From tick %d to %d: %s checked", s.First, s.Last, words.Count(s.TicksChecked, "tick"))
	switch {
	case !s.diverged():
		return line + "."
	case s.Tick == nil || r.Range != nil: // no tick is proved to be the first that differs
		return line + "; differs."
	}
	return fmt.Sprintf("%s; first differs at tick %d.", line, *s.Tick)
}

func (r *Result) addDefinitions(t *report.Text, all bool) {
	const maxDefinitions = 12
	if len(r.Definitions) > 0 {
		t.Row("  The file's build and this one compiled the game's files differently:")
	}
	for i, d := range r.Definitions {
		if i == maxDefinitions && !all {
			t.Row(fmt.Sprintf("    ... and %d more; --all lists them.", len(r.Definitions)-i))
			return
		}
		t.Row(fmt.Sprintf("    %s %s, %s", d.What, d.A, d.B))
	}
}

// rerunSentences describe the rerun of a file that gets a report.
var rerunSentences = map[Rerun]string{
	RerunSame:        "It fails the same way in a fresh process.",
	RerunDifferently: "It is flaky: in a fresh process it fails differently.",
	RerunAfterOthers: "It fails only after other files: alone in a fresh process, it passes. " +
		"Something outlives a match.",
	RerunPasses: "It is flaky: in fresh processes it passes.",
}

// rerunHeadings stand above the other files of its group, in this order.
var rerunHeadings = []struct {
	rerun Rerun
	text  string
}{
	{RerunSame, "Also failing, and the same way in a fresh process:"},
	{"", "Also failing:"},
	{RerunDifferently, "Also failing, but differently in a fresh process:"},
	{RerunAfterOthers, "Also failing, but only after other files:"},
	{RerunPasses, "Also failing, but not in a fresh process:"},
}

// Title says what the files of a group have in common.
func (g *Group) Title() string {
	files := words.Count(len(g.Files), "file")
	var title, phaseLabel string
	switch trait := g.traits[0]; {
	case strings.HasPrefix(trait, scenarioTrait):
		return "A scenario with an expectation that is not met"
	case strings.HasPrefix(trait, compiledTrait):
		return files + " with game data that this build compiles differently"
	case trait == unknownTrait:
		return files + " with a first difference that cannot be named; the causes may be several"
	case strings.HasPrefix(trait, crashTrait):
		title, phaseLabel = files+" with a crash at "+g.Line, ", in phase "
	default:
		title, phaseLabel = files+" with a first difference in "+words.Some(g.Fields, maxFields), ", written in phase "
	}
	if g.Phase != "" {
		title += phaseLabel + g.Phase
	}
	return words.OneLine(title)
}

// Others lists the files other than [Group.Smallest], under headings that say how their reruns went.
// A folder is named only once under a heading.
func (g *Group) Others() string {
	if len(g.members) == 1 {
		return ""
	}
	var t report.Text
	for _, heading := range rerunHeadings {
		byFolder := map[string][]string{}
		for _, r := range g.members[1:] {
			if r.Rerun == heading.rerun {
				byFolder[filepath.Dir(r.Path)] = append(byFolder[filepath.Dir(r.Path)], r.Path)
			}
		}
		if len(byFolder) > 0 {
			t.Row(heading.text)
		}
		for _, folder := range slices.Sorted(maps.Keys(byFolder)) {
			addFiles(&t, slices.Sorted(slices.Values(byFolder[folder])))
		}
	}
	return textOf(t.Flush)
}

// addFiles lists the files of one folder: the first by its path, and the rest by their names.
func addFiles(t *report.Text, paths []string) {
	for i := 1; i < len(paths); i++ {
		paths[i] = filepath.Base(paths[i])
	}
	indent := "  "
	for _, line := range report.List(paths) {
		t.Row(indent + line)
		indent = "    "
	}
}

// Totals returns a sentence that counts the results by outcome.
func (results Results) Totals() string {
	counts, noun := map[Outcome]int{}, "replay"
	for _, r := range results {
		counts[r.Outcome]++
		if isScenarioName(r.Path) {
			noun = "file"
		}
	}
	var parts []string
	for _, outcome := range []Outcome{Same, Diverged, Crashed, Unmet, Partial} {
		if isRare := outcome == Crashed || outcome == Unmet; !isRare || counts[outcome] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[outcome], outcome))
		}
	}
	return fmt.Sprintf("%s, %s checked: %s, %s.", words.Count(len(results), noun),
		words.Count(results.TicksChecked(), "tick"), strings.Join(parts, ", "), words.Count(counts[Errored], "error"))
}
