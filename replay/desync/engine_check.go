package desync

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/desync/internal/conform"
	"github.com/kbot-replay/kbot-replay/replay/engine"
	"github.com/kbot-replay/kbot-replay/replay/internal/report"
)

// EngineReport is how well a program speaks the line protocol.
type EngineReport struct {
	Result Outcome `json:"result"` // Passed, Failed or Incomplete
	Checks []Check `json:"checks"` // one that is skipped says what is missing
}

// Check tests the engine on the first of some matches that it opens. A nil match stands for
// one with no setup and no orders. If the result is [Incomplete], the report comes with an error
// that says why.
func CheckEngine(ctx context.Context, e engine.Program, matches ...*replay.Reader) (*EngineReport, error) {
	results, err := conform.Conform(ctx, engine.EngineCommand(e.Command, e.Timeout), matches)
	if err != nil {
		return nil, err
	}
	r := new(EngineReport)
	var whole replay.Account
	for _, result := range results {
		c := Check{Name: result.Name, Result: Skipped, Message: result.Message}
		if !result.Skipped {
			account := accountOf(result)
			whole.Add(account)
			c.Result = outcomeOf(account)
		}
		r.Checks = append(r.Checks, c)
	}
	r.Result = outcomeOf(whole)
	return r, whole.Err()
}

// accountOf takes a check that was made.
func accountOf(result conform.Conformance) (account replay.Account) {
	switch {
	case result.Failed:
		account.Enter(Diverged, nil)
	case result.Unproved:
		account.Enter(Partial, errors.New(result.Message))
	default:
		account.Enter(Same, nil)
	}
	return account
}

// WriteText writes the report for a terminal.
func (r *EngineReport) WriteText(w io.Writer) error {
	counts := map[Outcome]int{}
	for _, c := range r.Checks {
		counts[c.Result]++
	}
	var t report.Text
	switch r.Result {
	case Failed:
		t.Row(fmt.Sprintf("Failed: %s of the line protocol.", words.Count(counts[Failed], "check")))
	case Incomplete:
		t.Row(fmt.Sprintf("Partial: %s of the line protocol showed nothing.", words.Count(counts[Incomplete], "check")))
	default:
		t.Row(fmt.Sprintf("Passed: %s of the line protocol, with %d skipped.",
			words.Count(counts[Passed], "check"), counts[Skipped]))
	}
	t.Row()
	for _, c := range r.Checks {
		c.writeRow(&t)
	}
	return t.Flush(w)
}
