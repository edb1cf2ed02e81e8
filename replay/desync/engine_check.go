package desync

import (
	"context"
	"fmt"
	"io"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/desync/internal/conform"
	"github.com/kbot-replay/kbot-replay/replay/desync/internal/page"
	"github.com/kbot-replay/kbot-replay/replay/desync/internal/remote"
)

// EngineReport is how well a program speaks the line protocol.
type EngineReport struct {
	Result Outcome `json:"result"` // Passed or Failed
	Checks []Check `json:"checks"` // one that is skipped says what is missing
}

// Check tests the engine on the first of some matches that it opens. A nil match stands for
// one with no setup and no orders.
func (e Engine) Check(ctx context.Context, matches ...*replay.Reader) (*EngineReport, error) {
	results, err := conform.Run(ctx, remote.EngineCommand(e.Command, e.Timeout), matches)
	if err != nil {
		return nil, err
	}
	r := &EngineReport{Result: Passed}
	for _, result := range results {
		c := Check{Name: result.Name, Result: Passed, Message: result.Message}
		switch {
		case result.Failed:
			c.Result, r.Result = Failed, Failed
		case result.Skipped:
			c.Result = Skipped
		}
		r.Checks = append(r.Checks, c)
	}
	return r, nil
}

// WriteText writes the report for a terminal.
func (r *EngineReport) WriteText(w io.Writer) error {
	counts := map[Outcome]int{}
	for _, c := range r.Checks {
		counts[c.Result]++
	}
	var t page.Text
	if r.Result == Failed {
		t.Row(fmt.Sprintf("Failed: %s of the line protocol.", words.Count(counts[Failed], "check")))
	} else {
		t.Row(fmt.Sprintf("Passed: %s of the line protocol, with %d skipped.",
			words.Count(counts[Passed], "check"), counts[Skipped]))
	}
	t.Row()
	for _, c := range r.Checks {
		c.writeRow(&t)
	}
	return t.Flush(w)
}
