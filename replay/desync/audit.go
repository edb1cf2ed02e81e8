package desync

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/desync/internal/page"
	"github.com/kbot-replay/kbot-replay/replay/desync/internal/rerun"
)

// AuditOptions says how closely [Audit] looks.
type AuditOptions struct {
	// Every is the number of ticks between saves, and between rollbacks. Zero
	// stands for 10. It is cut to half of the match, so that some save has a past.
	Every uint32

	// Progress, if not nil, is told how much of the work is done.
	Progress func(done, total int64)
}

const defaultEvery = 10 // ticks

// AuditReport is how a build fared against itself.
type AuditReport struct {
	Result Outcome `json:"result"` // Passed or Failed
	Ticks  int64   `json:"ticks"`  // that each check had to run
	Checks []Check `json:"checks"`
	Damage string  `json:"damage,omitempty"` // of the replay, whose good part was used
}

// Outcome is how a check ended.
type Outcome string

// The outcomes.
const (
	Passed  Outcome = "passed"
	Failed  Outcome = "failed"
	Skipped Outcome = "skipped"
)

// Check is one way of running a match that must make no difference to it.
type Check struct {
	Name    string  `json:"name"` // twice, caches, restore, rollback, join or observers
	Result  Outcome `json:"result"`
	Tick    *uint32 `json:"tick,omitempty"` // at which it failed
	Message string  `json:"message"`        // what was done, or what went wrong

	*Finding // side a is a plain run, and side b the check's
}

// Audit tests a build against itself, on the orders of a replay. The recorded
// states play no part, but for one that a stretch starts from.
func Audit(ctx context.Context, path string, d replay.Driver, o AuditOptions) (*AuditReport, error) {
	return withFile(ctx, path, func(in *Input) (*AuditReport, error) { return in.Audit(ctx, d, o) })
}

// Audit is the package's [Audit] on the input.
func (in *Input) Audit(ctx context.Context, d replay.Driver, o AuditOptions) (*AuditReport, error) {
	if err := in.needReplay(); err != nil {
		return nil, err
	}
	if in.reader.Ticks() == 0 {
		return nil, in.failed(errors.New("it holds no ticks, so nothing was checked"))
	}
	a := &auditor{AuditOptions: o, driver: d, total: in.reader.Ticks() * int64(1+len(checks))}
	a.Every = uint32(min(int64(cmp.Or(a.Every, defaultEvery)), max(in.reader.Ticks()/2, 1)))
	var plain bytes.Buffer
	err := replay.Rerecord(ctx, &plain, in.reader, d, replay.RerecordOptions{
		Evidence: replay.EvidenceFields,
		Progress: a.progress,
	})
	if err == nil {
		a.plain, err = replay.NewReader(bytes.NewReader(plain.Bytes()), int64(plain.Len()))
	}
	if err != nil {
		return nil, in.failed(err)
	}
	report := &AuditReport{Result: Passed, Ticks: in.reader.Ticks(), Damage: in.damage()}
	for _, c := range checks {
		result := Check{Name: c.name, Result: Skipped, Message: "it compares runs, and even plain ones differ"}
		if len(report.Checks) == 0 || report.Checks[0].Result == Passed || c.alone {
			result, err = a.run(ctx, c)
			if err != nil {
				return nil, in.failed(err)
			}
		}
		report.Checks = append(report.Checks, result)
		if result.Result == Failed {
			report.Result = Failed
		}
	}
	return report, nil
}

type auditor struct {
	AuditOptions
	driver      replay.Driver
	plain       *replay.Reader // this build's first run
	done, total int64
}

func (a *auditor) progress(ticks int) {
	a.done += int64(ticks)
	if a.Progress != nil {
		a.Progress(a.done, a.total)
	}
}

func (a *auditor) run(ctx context.Context, c check) (Check, error) {
	result := Check{Name: c.name, Result: Passed, Message: c.passed(a)}
	for _, s := range a.plain.Stretches() {
		t := &trial{auditor: a, check: c, stretch: s}
		err := t.run(ctx)
		if errors.Is(err, errors.ErrUnsupported) {
			return Check{Name: c.name, Result: Skipped, Message: "the engine does not offer it"}, nil
		}
		if f, failed := errors.AsType[*fault](err); failed {
			result.Result = Failed
			result.Tick = new(t.playhead.Tick())
			result.Message = f.message
			if f.differs {
				result.Finding, err = t.finding(ctx)
				return result, err
			}
			return result, nil
		}
		if err != nil {
			return result, err
		}
	}
	return result, nil
}

// finding compares the trial's state with that of the plain run.
func (t *trial) finding(ctx context.Context) (*Finding, error) {
	plain, err := recordedEvidence(t.stretch, t.playhead.Tick())
	if err != nil {
		return nil, err
	}
	own := liveEvidence(t.playhead.Engine().State().Clone())
	plain.labels, own.labels = labelsOf(t.playhead.Engine()), labelsOf(t.playhead.Engine())
	plain.recoverFrom(t.saved)
	plain.recoverFrom(own.state)
	if !plain.known() && t.stretch.First() == 0 {
		e, err := t.plain.Start(t.driver)
		if err != nil {
			return nil, err
		}
		step, err := rerun.FromStart(ctx, t.stretch, e, t.playhead.Tick())
		if err != nil {
			return nil, err
		}
		plain.recoverFrom(step.After)
	}
	return &compareEvidence(plain, own, allChanges).Finding, nil
}

// WriteText writes the report for a terminal.
func (r *AuditReport) WriteText(w io.Writer) error {
	var t page.Text
	if r.Result == Failed {
		t.Row("Failed: this build disagrees with itself.")
	} else {
		t.Row(fmt.Sprintf("Passed: this build agrees with itself over %s.", words.Count(r.Ticks, "tick")))
	}
	t.Row()
	for _, c := range r.Checks {
		if c.Tick != nil {
			c.Message = fmt.Sprintf("at tick %d, %s", *c.Tick, c.Message)
		}
		t.Row("  "+c.Name, string(c.Result), c.Message)
	}
	for _, c := range r.Checks {
		if c.Finding != nil {
			t.Row()
			t.Row(fmt.Sprintf("%s, tick %d; a is a plain run, and b the check's:", c.Name, *c.Tick))
			table := c.table(true)
			if !c.onlyStreamsDiffer() {
				table.Note(streamHeading, c.streamLines()...)
			}
			t.Table(table)
		}
	}
	return t.Flush(w)
}
