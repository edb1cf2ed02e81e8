package soak

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/replay/report"
)

// WriteText writes the report for people.
func (r *Report) WriteText(w io.Writer) error {
	var text strings.Builder
	if f := r.Failure; f != nil {
		fmt.Fprintf(&text, "Match %d of seed %d fails: %s.\n", f.Match, r.Seed, words.OneLine(f.Message))
		if f.Flaky {
			text.WriteString("It does not fail every time.\n")
		}
		fmt.Fprintf(&text, "  found in    %s\n", f.Before)
		fmt.Fprintf(&text, "  shrunk to   %s\n", f.After)
		fmt.Fprintf(&text, "  replay      %s\n", words.OneLine(f.Path))
		fmt.Fprintf(&text, "  see it      %s\n", shellLine(f.Again))
		if f.Why != nil {
			fmt.Fprintf(&text, "  explain it  %s\n", shellLine(f.Why))
		}
	}
	if r.Failure != nil && r.Matches > 0 {
		text.WriteString("\n")
	}
	if r.Failure == nil || r.Matches > 0 {
		r.describeCoverage(&text)
	}
	_, err := io.WriteString(w, text.String())
	return err
}

var checkTexts = map[Check]string{Twice: "a second run", Restore: "restores", Engine: "the other build"}

func (r *Report) describeCoverage(text *strings.Builder) {
	var checks, orderKinds, hopedFor []string
	for _, check := range r.Checks {
		checks = append(checks, checkTexts[check])
	}
	for _, kind := range order.Kinds() {
		orderKinds = append(orderKinds, kind.String())
	}
	for _, kind := range eventKinds {
		hopedFor = append(hopedFor, string(kind))
	}
	matches := fmt.Sprintf("%d matches", r.Matches)
	if r.Matches == 1 {
		matches = "1 match"
	}
	fmt.Fprintf(text, "Seed %d: %s passed.\n", r.Seed, matches)
	fmt.Fprintf(text, "  against     %s\n", strings.Join(checks, ", "))
	if r.LeftOut != nil {
		fmt.Fprintf(text, "  left out    %s, which the other build lacks\n", strings.Join(r.LeftOut, ", "))
	}
	fmt.Fprintf(text, "  ticks       %d\n", r.Ticks)
	fmt.Fprintf(text, "  orders      %s\n", describeKinds(r.Orders, orderKinds))
	fmt.Fprintf(text, "  events      %s\n", describeKinds(r.Events, hopedFor))
	fmt.Fprintf(text, "  situations  %d\n", r.Situations)
}

// describeKinds gives "1200, of 9 kinds; never captured, loaded".
func describeKinds(counts map[string]int, all []string) string {
	total := 0
	for _, n := range counts {
		total += n
	}
	text := fmt.Sprintf("%d, of %s", total, words.Count(len(counts), "kind"))
	missing := slices.DeleteFunc(all, func(kind string) bool { return counts[kind] > 0 })
	if len(missing) > 0 && total > 0 {
		text += "; never " + strings.Join(missing, ", ")
	}
	return text
}

func shellLine(command []string) string {
	return words.OneLine((&report.Page{Next: command}).Command())
}
