package desync

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/internal/choice"
)

// AuditOptions says how closely [Audit] looks.
type AuditOptions struct {
	// Every is the number of ticks between saves, and between rollbacks. Zero
	// stands for 10. It is cut to half of the match, so that some save has a past.
	Every uint32

	// KeepGoing runs the checks that compare runs even if two plain ones differ.
	KeepGoing bool

	// Fields chooses what is compared.
	Fields replay.Fields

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

	LeftOut []string `json:"leftOut,omitempty"` // the fields that were not compared
	Lost    []string `json:"lost,omitempty"`    // those that a restore has lost, at any save of the match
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
	Name    string  `json:"name"` // twice, caches, restore, rollback, join, observers, bots or recorded
	Result  Outcome `json:"result"`
	Tick    *uint32 `json:"tick,omitempty"`  // at which it failed
	Phase   string  `json:"phase,omitempty"` // of that tick, if a second try showed it
	Message string  `json:"message"`         // what was done, or what went wrong

	*Finding // side a is a plain run, and side b the check's
}

// Audit tests a build against itself on the orders of a replay, and against the
// recorded hashes.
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
	report := &AuditReport{Result: Passed, Ticks: in.reader.Ticks(), Damage: in.damage()}
	plain, err := a.runPlain(ctx, in)
	if err == nil {
		a.choice, report.LeftOut, err = choice.For(o.Fields, a.plain.Header().Schema)
	}
	if err != nil {
		return nil, in.failed(err)
	}
	for _, c := range checks {
		result := Check{Name: c.name, Result: Skipped, Message: "even plain runs differ; --keep-going runs it"}
		if len(report.Checks) == 0 || report.Checks[0].Result == Passed || c.alone || o.KeepGoing {
			result, err = a.run(ctx, c)
			if err != nil {
				return nil, in.failed(err)
			}
		}
		report.add(result)
	}
	recorded, err := a.checkRecorded(ctx, in, plain)
	report.add(recorded)
	report.Lost = a.lost
	return report, err
}

func (r *AuditReport) add(c Check) {
	r.Checks = append(r.Checks, c)
	if c.Result == Failed {
		r.Result = Failed
	}
}

// runPlain records this build's first run, which may end in a crash.
func (a *auditor) runPlain(ctx context.Context, in *Input) (*Input, error) {
	var file bytes.Buffer
	options := replay.RerecordOptions{Evidence: replay.EvidenceFields, Progress: a.progress, KeepRules: true}
	err := replay.Rerecord(ctx, &file, in.reader, a.driver, options)
	if _, crashed := errors.AsType[*replay.Crash](err); err != nil && (!crashed || file.Len() == 0) {
		return nil, err
	}
	plain, err := Read("", bytes.NewReader(file.Bytes()))
	if err == nil {
		a.plain = plain.reader
	}
	return plain, err
}

// checkRecorded compares the first run with the file.
func (a *auditor) checkRecorded(ctx context.Context, in, plain *Input) (Check, error) {
	c := Check{Name: recordedCheck, Result: Failed}
	own, rules := plain.reader.Crash(), in.reader.Header().Rules
	if rules != replay.RulesFor(a.driver, in.reader.Header()) && own == nil {
		c.Result, c.Message = Skipped, fmt.Sprintf("the file is of rules revision %d", rules)
		return c, nil
	}
	r, err := plain.Diff(ctx, in, Options{Driver: a.driver, Fields: a.Fields})
	_, damaged := errors.AsType[*replay.Damage](err) // which the report has
	switch {
	case err == nil && r.Result == Diverged && r.Tick == nil:
		c.Message = "this build compiles the game's files differently"
	case err == nil && r.Result == Diverged:
		c.Tick, c.Phase, c.Finding = r.Tick, r.Phase, &r.Finding
		c.Message = "this build does not reproduce the file"
	case own != nil:
		c = crashedCheck(c.Name, own)
	case err == nil || damaged:
		c.Result, c.Message = Passed, "gave the recorded hash of every tick"
	default:
		return c, err
	}
	return c, nil
}

type auditor struct {
	AuditOptions
	driver      replay.Driver
	plain       *replay.Reader // this build's first run
	choice      *choice.Choice
	lost        []string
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
		defer t.release()
		err := t.run(ctx, s.Last())
		if errors.Is(err, errors.ErrUnsupported) {
			return Check{Name: c.name, Result: Skipped, Message: "the engine does not offer it: " + c.needs}, nil
		}
		if crash, crashed := errors.AsType[*replay.Crash](err); crashed {
			return crashedCheck(c.name, crash), nil
		}
		if f, failed := errors.AsType[*fault](err); failed {
			return t.failure(ctx, f)
		}
		if err != nil {
			return result, err
		}
	}
	return result, nil
}
