package audit

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/replay/internal/fields"
	"github.com/kbot-replay/kbot-replay/replay/report"
)

// WriteText writes the report for a terminal.
func (r *Report) WriteText(w io.Writer) error {
	var t report.Text
	t.Row(r.headline())
	if r.Result == Passed && r.Every > 1 {
		t.Row(fmt.Sprintf("It saved only every %d ticks, and so misses state that lives between two saves.", r.Every))
	}
	t.Row()
	for _, c := range r.Checks {
		c.writeRow(&t)
	}
	t.Row()
	t.List(report.LeftOut, fields.Shorten(r.LeftOut, "--json"))
	if r.Lost != nil {
		t.Row()
		t.Row("The restore is lossy. Over the whole match it loses:")
		t.List("", r.Lost)
	}
	for _, c := range r.Checks {
		if c.Finding != nil {
			t.Row()
			b := "the check's"
			if c.Name == recordedCheck {
				b = "the file"
			}
			t.Row(fmt.Sprintf("%s, tick %d; a is a plain run, and b %s:", c.Name, *c.Tick, b))
			t.Table(c.Table())
		}
	}
	return t.Flush(w)
}

func (r *Report) headline() string {
	failed, skipped := r.named(Failed), r.named(Skipped)
	switch {
	case r.Result == Incomplete:
		return "Partial: no check failed, but not everything was compared."
	case r.Result == Failed && slices.Equal(failed, []string{recordedCheck}):
		return "Failed: this build does not give what the file has recorded."
	case r.Result == Failed:
		return "Failed: this build disagrees with itself."
	}
	passed := "Passed: this build agrees with itself over " + words.Count(r.Ticks, "tick")
	if skipped != nil {
		passed += "; skipped, since the engine lacks them: " + strings.Join(skipped, ", ")
	}
	return passed + "."
}

// named returns the names of the checks that have an outcome.
func (r *Report) named(outcome Outcome) (names []string) {
	for _, c := range r.Checks {
		if c.Result == outcome {
			names = append(names, c.Name)
		}
	}
	return names
}

// describeTested gives " on every tick" or " every 10 ticks: at 0, 10, ... 600", and "" for no series.
func describeTested(tested []Series) string {
	const mostSeries = 3
	if len(tested) == 0 {
		return ""
	}
	var lists []string
	every := tested[0].Every
	for _, s := range tested {
		lists = append(lists, s.String())
		if s.Every != every {
			every = 0
		}
	}
	list := words.Some(lists, mostSeries)
	switch every {
	case 0:
		return " at ticks " + list
	case 1:
		return " on every tick"
	}
	return fmt.Sprintf(" every %d ticks: at %s", every, list)
}

// String gives "0, 10, ... 600".
func (s Series) String() string {
	switch (s.Last - s.First) / max(s.Every, 1) {
	case 0:
		return fmt.Sprint(s.First)
	case 1:
		return fmt.Sprintf("%d, %d", s.First, s.Last)
	}
	return fmt.Sprintf("%d, %d, ... %d", s.First, s.First+s.Every, s.Last)
}

func (c Check) writeRow(t *report.Text) {
	if c.Phase != "" {
		c.Message += "; it arose in phase " + c.Phase
	}
	if c.Tick != nil {
		c.Message = fmt.Sprintf("at tick %d, %s", *c.Tick, c.Message)
	}
	name, result := "  "+c.Name, string(c.Result)
	for line := range strings.SplitSeq(c.Message, "\n") {
		t.Row(name, result, line)
		name, result = "", ""
	}
}
