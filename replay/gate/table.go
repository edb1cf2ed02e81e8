package gate

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/kbot-replay/kbot-replay/fixed/words"
)

// WriteChanges writes a line for each match. A cell has the old value and the new one, or one that
// has stayed. A "?" is a value that a file does not tell.
func WriteChanges(w io.Writer, results []*Change) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "match\twinner\tticks\tshots\tlosses\trejected\tparts at")
	for _, r := range results {
		cells := []string{words.OneLine(r.Path)}
		if r.Afresh {
			cells[0] += " (afresh)"
		}
		before, after := r.Before.cells(), r.After.cells()
		for i := range before {
			cells = append(cells, strings.Join(slices.Compact([]string{before[i], after[i]}), " -> "))
		}
		fmt.Fprintln(table, strings.Join(append(cells, words.OneLine(r.describeParting())), "\t"))
	}
	return table.Flush()
}

func (o MatchOutcome) cells() []string {
	return []string{o.describeWinner(), fmt.Sprint(o.Ticks), number(o.Shots), number(o.Losses), number(o.Rejected)}
}

func number(n *int64) string {
	if n == nil {
		return "?"
	}
	return strconv.FormatInt(*n, 10)
}

func (o MatchOutcome) describeWinner() string {
	switch {
	case o.isWon():
		return "team " + number(o.Winner)
	case o.Over == nil:
		return "?"
	case *o.Over:
		return "draw"
	}
	return "none"
}

func (r *Change) describeParting() string {
	const mostFields = 3
	switch {
	case r.Tick == nil && r.Unknown != "":
		return "?"
	case r.Tick == nil:
		return "no tick"
	case len(r.Fields) == 0:
		return fmt.Sprintf("tick %d", *r.Tick)
	}
	return fmt.Sprintf("tick %d: %s", *r.Tick, words.Some(r.Fields, mostFields))
}
