package gate

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/replay/report"
)

// WriteChanges writes a table with a line for each match. A cell has "old -> new", or one value if
// that has not changed. A "?" stands for a value that a file does not record.
func WriteChanges(w io.Writer, changes ...*Change) error {
	var t report.Text
	t.Row("match", "winner", "ticks", "shots", "losses", "rejected", "parts at")
	for _, c := range changes {
		cells := []string{c.Path}
		if c.Afresh {
			cells[0] += " (afresh)"
		}
		before, after := c.Before.cells(), c.After.cells()
		for i := range before {
			cells = append(cells, strings.Join(slices.Compact([]string{before[i], after[i]}), " -> "))
		}
		t.Row(append(cells, c.describeDifference())...)
	}
	return t.Flush(w)
}

func (s Score) cells() []string {
	return []string{s.describeWinner(), fmt.Sprint(s.Ticks), number(s.Shots), number(s.Losses), number(s.Rejected)}
}

func number(n *int64) string {
	if n == nil {
		return "?"
	}
	return fmt.Sprint(*n)
}

func (s Score) describeWinner() string {
	switch {
	case s.hasWinner():
		return "team " + number(s.Winner)
	case s.Over == nil:
		return "?"
	case *s.Over:
		return "draw"
	}
	return "none"
}

func (c *Change) describeDifference() string {
	const maxFieldsInCell = 3
	switch {
	case c.Tick == nil && c.Unknown != "":
		return "?"
	case c.Tick == nil:
		return "no tick"
	case len(c.Fields) == 0:
		return fmt.Sprintf("tick %d", *c.Tick)
	}
	return fmt.Sprintf("tick %d: %s", *c.Tick, words.Some(c.Fields, maxFieldsInCell))
}
