package why

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/replay/desync"
	"github.com/kbot-replay/kbot-replay/replay/report"
)

// How much of a report its text shows.
const (
	shownLines   = 3
	shownCallers = 2
	shownChanges = 3
	shownInputs  = 4
)

var verdicts = map[Kind]string{
	"":               "There is no difference to explain.",
	Inputs:           "The inputs differ.",
	Code:             "The code differs.",
	Platform:         "The platforms differ.",
	Nondeterministic: "The build is nondeterministic.",
	HiddenState:      "The build has state outside its tables.",
	Leftover:         "Something is left over from an earlier match.",
	OutsideWriter:    "Something outside the tick writes to the world.",
	Uninitialised:    "The build reads memory that it has not set.",
	AddressOrder:     "The build depends on the addresses of its memory.",
	Crash:            "The engine crashes.",
	EndsEarly:        "One file ends early.",
	Unknown:          "The cause is unknown.",
}

var remarks = map[Role]string{
	Moved:      "has moved",
	MapOrder:   "goes in the order of a map",
	Goroutines: "starts goroutines",
	Selects:    "selects among ready channels",
	Pool:       "reuses a value from a pool",
	Clock:      "reads the clock",
	Random:     "draws from the global random source",
	Races:      "races with another goroutine",
	Fuses:      "fuses a multiplication with an addition",
	Math:       "calls",
	Converts:   "converts a float that is out of range",
	Overflows:  "overflows an int of 32 bits",
	Reads:      "reads",
	Sets:       "sets",
	Declares:   "declares",
	Intrudes:   "runs outside the tick",
	Unequal:    "has equal inputs",
	Taken:      "runs on one side only",
	Allocates:  "allocates the unset value",
}

// WriteText writes the report for a terminal, with the cause first.
func (r *Report) WriteText(w io.Writer) error {
	var t report.Text
	t.Row(r.verdict())
	if r.Crash != nil {
		paragraphs(&t, "", "panic: "+r.Crash.Message)
	}
	paragraphs(&t, "", r.Findings...)
	if len(r.Runs) == 2 && len(r.Lines)+len(r.Changes) > 0 {
		t.Row(fmt.Sprintf("In the values below, a is %s and b is %s.", asRun(r.Runs[0]), asRun(r.Runs[1])))
	}
	r.writeLines(&t)
	r.writeScript(&t)
	r.writeInputs(&t)
	r.writeChanges(&t)
	r.writeTrials(&t)
	t.Row()
	paragraphs(&t, "  ", r.Problems...)
	t.Row()
	t.Steps("Next:", r.Debugger.Commands()...)
	return t.Flush(w)
}

// writeLines writes every confirmed line, and then the first leads under a heading.
func (r *Report) writeLines(t *report.Text) {
	headed := false
	for i, line := range r.Lines {
		if i >= shownLines && !line.Confirmed {
			break
		}
		if i == 0 || line.Role != Calls {
			t.Row()
		}
		if !headed && !line.Confirmed && line.Role != Calls {
			t.Row("  Leads, which no experiment has confirmed:")
			headed = true
		}
		line.write(t, i == 0)
	}
}

// asRun makes a noun phrase of one of [Report.Runs].
func asRun(name string) string {
	if strings.HasPrefix(name, "a ") || name == "one run" || name == "another" {
		return name
	}
	return "a run " + name
}

func paragraphs(t *report.Text, indent string, texts ...string) {
	for _, text := range texts {
		for line := range strings.SplitSeq(text, "\n") {
			t.Row(indent + untab(line))
		}
	}
}

// untab replaces the tabs in a line of source, which [report.Text] would show as control characters.
func untab(text string) string { return strings.ReplaceAll(text, "\t", " ") }

func join(names []string) string { return strings.Join(names, ", ") }

// splitPath gives "unit[17]" and "health" for "unit[17].health".
func splitPath(path string) (row, field string) {
	end := strings.IndexByte(path, ']') + 1
	return path[:end], strings.TrimPrefix(path[end:], ".")
}

func (r *Report) verdict() string {
	verdict := verdicts[r.Kind]
	if r.Kind == Inputs && r.Side != "" {
		verdict = r.Side + " does not follow from its own orders."
	}
	if r.Tick == nil {
		return verdict
	}
	verdict += fmt.Sprint(" Tick ", *r.Tick)
	if r.Clock != "" {
		verdict += " (" + r.Clock + ")"
	}
	if r.Phase != "" {
		verdict += ", phase " + r.Phase
	}
	return verdict + "."
}

func (l *Line) write(t *report.Text, first bool) {
	head := fmt.Sprintf("%s:%d", l.File, l.Line)
	if l.Module != "" {
		head += " in " + l.Module
	}
	if l.Role != Declares {
		head += "  " + l.Function
	}
	if l.Role == Calls {
		t.Row("      from " + head)
		return
	}
	t.Row("  " + strings.TrimSpace(head+"  "+strings.TrimSpace(remarks[l.Role]+" "+l.Variable)))
	if l.TextA != "" {
		t.Row("  -   " + untab(l.TextA))
	}
	if l.Text != "" && (l.TextA != "" || l.Role == Added) {
		t.Row("  +   " + untab(l.Text))
	} else if l.Text != "" {
		t.Row("      " + untab(l.Text))
	}
	if values := l.values(); values != "" {
		t.Row("      " + untab(values))
	}
	for _, c := range l.Through {
		t.Row(fmt.Sprintf("      through %s:%d  %s", c.File, c.Line, c.Function))
	}
	if first && l.Role != Intrudes {
		l.writeCallers(t)
	}
	for _, fix := range l.Fixes {
		t.Row(fmt.Sprintf("      To stop it, write at %s:%d:", fix.File, fix.Line))
		t.Row("        " + untab(fix.Text))
	}
	if l.Confirmed {
		paragraphs(t, "      ", strings.TrimSuffix("Confirmed: "+l.Experiment, ": ")+".")
	}
}

func (l *Line) writeCallers(t *report.Text) {
	for i := 0; i < min(len(l.Callers), shownCallers); i++ {
		c := l.Callers[i]
		from := fmt.Sprintf("      from %s:%d  %s", c.File, c.Line, c.Function)
		if i == 0 && l.Entity != "" {
			from += ", for " + l.Entity
		}
		t.Row(from)
	}
}

func (l *Line) values() string {
	const longest = 40
	name := l.Value
	if len(name) > longest {
		name = "it"
	}
	switch {
	case l.Value == "":
		return ""
	case l.A.Text == "":
		return fmt.Sprintf("%s is %s in b", name, l.B.Text)
	case l.B.Text == "":
		return fmt.Sprintf("%s is %s in a", name, l.A.Text)
	}
	return fmt.Sprintf("%s is %s in a, and %s in b", name, l.A.Text, l.B.Text)
}

func (r *Report) writeScript(t *report.Text) {
	s := r.Script
	if s == nil {
		return
	}
	code, where := cmp.Or(s.Statement, s.Instruction), ""
	if s.File != "" {
		where = fmt.Sprintf(" (%s:%d)", s.File, s.Line)
	}
	t.Row()
	t.Row(fmt.Sprintf("  In the script %s of %s, function %s, at %q%s.", s.Name, s.Side, s.Function, code, where))
}

// writeInputs lists what the two sides were given, or made of the game data, where that differs.
func (r *Report) writeInputs(t *report.Text) {
	if r.Diff == nil {
		return
	}
	t.Row()
	if m := r.Diff.Misapplied; m != nil && r.Kind == Inputs {
		t.Row(fmt.Sprintf("  Its state of tick %d is what this build makes of %s. It has these:", m.Tick, m.Applied))
		for i, o := range m.Orders[:min(len(m.Orders), 2*shownInputs)] {
			t.Row(fmt.Sprintf("    %d. %s", i+1, o))
		}
		writeRest(t, len(m.Orders)-2*shownInputs)
		return
	}
	inputs := r.Diff.Inputs
	if r.Kind != Inputs {
		inputs = inputs[:min(max(r.Diff.Compiled, 0), len(inputs))]
	}
	for i, d := range inputs[:min(len(inputs), shownInputs)] {
		a, b := cmp.Or(d.A, "(none)"), cmp.Or(d.B, "(none)")
		if r.Kind == Inputs {
			paragraphs(t, "  ", d.What, "  a  "+a, "  b  "+b)
			continue
		}
		if i == 0 {
			t.Row("  The definitions that differ:", "a", "b")
		}
		t.Row("  "+d.What, a, b)
	}
	writeRest(t, len(inputs)-shownInputs)
}

func writeRest(t *report.Text, more int) {
	if more > 0 {
		t.Row(fmt.Sprintf("  ... and %d more; --json has them.", more))
	}
}

func (r *Report) writeChanges(t *report.Text) {
	heading, changes := "The state differs in:", r.Changes
	if len(r.Writes) > 0 {
		first := r.Writes[0]
		heading, changes = fmt.Sprintf("It reaches the state at %s:%d:", first.File, first.Line), nil
		for _, w := range r.Writes {
			if w.Call == first.Call {
				changes = append(changes, w.Change)
			}
		}
	}
	t.Row()
	if len(changes) == 0 {
		writeFields(t, r.Diff)
		return
	}
	t.Row("  "+heading, "a", "b")
	for _, c := range changes[:min(len(changes), shownChanges)] {
		row, field := splitPath(c.Path)
		name := strings.TrimSpace(row+"  "+c.Label) + "  " + field
		t.Row("  "+name, cmp.Or(c.Texts[0], "(none)"), cmp.Or(c.Texts[1], "(none)"))
	}
}

// writeFields lists the differing fields from the files, for a report that has no values from runs.
func writeFields(t *report.Text, diff *desync.Report) {
	if diff == nil || len(diff.Fields) == 0 {
		return
	}
	fields := join(diff.Fields[:min(len(diff.Fields), shownInputs)])
	if more := len(diff.Fields) - shownInputs; more > 0 {
		fields += " and " + words.Count(more, "other field")
	}
	t.Row("  The state differs in " + fields + ".")
}

func (r *Report) writeTrials(t *report.Text) {
	if len(r.Trials) == 0 {
		return
	}
	t.Row()
	t.Row("  Trials", "a", "b")
	for _, trial := range r.Trials {
		row := []string{"  " + trial.Name}
		most := 0
		for _, result := range []*Result{trial.A, trial.B} {
			if result != nil {
				most = max(most, result.Runs)
			}
		}
		if most > 1 {
			row[0] += fmt.Sprintf(", %d runs", most)
		}
		t.Row(append(row, trial.A.cell(most), trial.B.cell(most))...)
	}
}

// cell words a result for the table of trials. It adds the number of runs if the row's heading has another.
func (r *Result) cell(runs int) string {
	switch {
	case r == nil:
		return "-"
	case r.Runs != runs && r.Outcomes <= 1:
		return fmt.Sprintf("%s (%s)", r.Text, words.Count(r.Runs, "run"))
	}
	return r.Text
}
