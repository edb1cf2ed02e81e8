package audit

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/engine"
	"github.com/kbot-replay/kbot-replay/replay/report"
)

// ProtocolReport is how well a program speaks the line protocol.
type ProtocolReport struct {
	Result Outcome `json:"result"` // Passed, Failed or Incomplete
	Checks []Check `json:"checks"` // one that is skipped says what is missing

	account replay.Account
}

// Protocol tests a program on the first of some matches that it opens. A nil match stands for
// one with no setup and no orders. If the result is [Incomplete], the report comes with an error
// that says why.
func Protocol(ctx context.Context, program engine.Program, matches ...*replay.Reader) (*ProtocolReport, error) {
	t := &tester{program: program}
	p, err := t.program.Start(ctx)
	if err != nil {
		return nil, err
	}
	defer p.Close()
	r := new(ProtocolReport)
	t.checkAll(ctx, r, p, matches)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	r.Result = outcomeOf(r.account)
	return r, r.account.Err()
}

// add enters a check that was made, and reports whether it has passed.
func (r *ProtocolReport) add(name, passed string, err error) bool {
	var account replay.Account
	switch {
	case err == nil:
		account.Enter(replay.Same, nil)
	case errors.Is(err, errStill):
		account.Enter(replay.Partial, err)
	default:
		account.Enter(replay.Diverged, nil)
	}
	r.account.Add(account)
	c := Check{Name: name, Result: outcomeOf(account), Message: passed}
	if err != nil {
		c.Message = err.Error()
	}
	r.Checks = append(r.Checks, c)
	return err == nil
}

// WriteText writes the report for a terminal.
func (r *ProtocolReport) WriteText(w io.Writer) error {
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
