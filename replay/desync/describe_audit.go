package desync

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/replay/desync/internal/page"
)

// WriteText writes the report for a terminal.
func (r *AuditReport) WriteText(w io.Writer) error {
	var t page.Text
	switch failed := slices.IndexFunc(r.Checks, func(c Check) bool { return c.Result == Failed }); {
	case failed < 0:
		t.Row(fmt.Sprintf("Passed: this build agrees with itself over %s.", words.Count(r.Ticks, "tick")))
	case r.Checks[failed].Name == recordedCheck:
		t.Row("Failed: this build does not give what the file has recorded.")
	default:
		t.Row("Failed: this build disagrees with itself.")
	}
	t.Row()
	for _, c := range r.Checks {
		c.writeRow(&t)
	}
	t.Row()
	t.List(leftOutHeading, r.LeftOut)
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
			table := c.table(true)
			if !c.onlyStreamsDiffer() {
				table.Note(streamHeading, c.streamLines()...)
			}
			t.Table(table)
		}
	}
	return t.Flush(w)
}

func (c Check) writeRow(t *page.Text) {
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
