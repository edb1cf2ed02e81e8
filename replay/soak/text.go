package soak

import (
	"fmt"
	"io"
	"strings"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/replay/report"
)

// WriteText writes the report for a terminal.
func (r *Report) WriteText(w io.Writer) error {
	var t report.Text
	if f := r.Failure; f != nil {
		t.Row(fmt.Sprintf("Match %d of seed %d fails: %s.", f.Match, r.Seed, f.Message))
		if f.Flaky {
			t.Row("It does not fail every time.")
		}
		t.Row("  found in", f.Before.String())
		t.Row("  shrunk to", f.After.String())
		t.Row("  replay", f.Path)
		t.Row("  see it", words.Command(f.Again...))
		if f.Why != nil {
			t.Row("  explain it", words.Command(f.Why...))
		}
		t.Row()
	}
	if r.Failure == nil || r.Matches > 0 {
		r.writeCoverage(&t)
	}
	return t.Flush(w)
}

func (r *Report) writeCoverage(t *report.Text) {
	var checks []string
	for _, check := range r.Checks {
		checks = append(checks, checkTexts[check].name)
	}
	matches := fmt.Sprintf("%d matches", r.Matches)
	if r.Matches == 1 {
		matches = "1 match"
	}
	t.Row(fmt.Sprintf("Seed %d: %s passed.", r.Seed, matches))
	t.Row("  against", strings.Join(checks, ", "))
	if r.LeftOut != nil {
		t.Row("  left out", strings.Join(r.LeftOut, ", ")+", which the other build lacks")
	}
	t.Row("  ticks", fmt.Sprint(r.Ticks))
	t.Row("  orders", describeKinds(r.Orders, order.Kinds()))
	t.Row("  events", describeKinds(r.Events, eventKinds))
	t.Row("  situations", fmt.Sprint(r.Situations))
}

// describeKinds gives "1200, of 9 kinds; never captured, loaded".
func describeKinds[Kind any](counts map[string]int, all []Kind) string {
	total := 0
	for _, n := range counts {
		total += n
	}
	var missing []string
	for _, kind := range all {
		if name := fmt.Sprint(kind); counts[name] == 0 {
			missing = append(missing, name)
		}
	}
	text := fmt.Sprintf("%d, of %s", total, words.Count(len(counts), "kind"))
	if missing != nil && total > 0 {
		text += "; never " + strings.Join(missing, ", ")
	}
	return text
}
