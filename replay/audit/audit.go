// Package audit tests one build by itself. [Run] holds it to its own plain run under saves, rollbacks,
// late joins and observers. [Protocol] tests how it speaks the line protocol. [Shrink] cuts down a match
// on which it fails.
package audit

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/desync"
	"github.com/kbot-replay/kbot-replay/replay/internal/fields"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// Options says how thorough [Run] is.
type Options struct {
	// Every is the number of ticks between saves, and between rollbacks. Zero
	// stands for 1, which tests every tick. It is cut to half of the match, so that some save has a past.
	Every uint32

	// KeepGoing runs the checks that compare runs even if two plain ones differ.
	KeepGoing bool

	// Fields chooses what is compared.
	Fields replay.Fields

	// Progress, if not nil, is told how much of the work is done. The count may start again.
	Progress func(done, total int64)

	// Worker, if not nil, lets [Run] start this program again with these arguments, upon which it must
	// call [Work]. A build that offers every check and passes is then audited in less time, on up to three cores.
	Worker []string
}

// Report is the result of an audit.
type Report struct {
	Result Outcome `json:"result"` // Passed, Failed or Incomplete
	Ticks  int64   `json:"ticks"`  // that each check had to run
	Checks []Check `json:"checks"`
	Damage string  `json:"damage,omitempty"` // of the replay, whose good part was used

	// Every is the number of ticks between saves, and between rollbacks.
	Every uint32 `json:"every"`

	// Unchecked says why the result is Incomplete.
	Unchecked string `json:"unchecked,omitempty"`

	LeftOut []string `json:"leftOut,omitempty"` // the fields that were not compared
	Lost    []string `json:"lost,omitempty"`    // those that a restore has lost, at any save of the match
}

// Outcome is how a check ended.
type Outcome string

// The outcomes.
const (
	Passed  Outcome = "passed"
	Failed  Outcome = "failed"
	Skipped Outcome = "skipped" // the engine does not offer it, or an earlier check has failed

	// Incomplete is for a check that found nothing, and did not compare all that it should have.
	Incomplete Outcome = Outcome(replay.Partial)
)

// outcomeOf turns the result of an account into an outcome.
func outcomeOf(account replay.Account) Outcome {
	switch account.Result() {
	case replay.Same:
		return Passed
	case replay.Diverged:
		return Failed
	}
	return Incomplete
}

// Series is the ticks from First to Last, in steps of Every.
type Series struct {
	First uint32 `json:"first"`
	Last  uint32 `json:"last"`
	Every uint32 `json:"every"`
}

// seriesOf returns the series that starts at one tick, and does not pass another.
func seriesOf(first, limit, every uint32) Series {
	return Series{First: first, Last: limit - (limit-first)%every, Every: every}
}

func (s Series) has(tick uint32) bool {
	return s.First <= tick && tick <= s.Last && (tick-s.First)%s.Every == 0
}

// Check is one way of running a match that must make no difference to it.
type Check struct {
	Name    string  `json:"name"` // twice, caches, restore, rollback, join, observers, bots or recorded
	Result  Outcome `json:"result"`
	Tick    *uint32 `json:"tick,omitempty"`  // at which it failed
	Phase   string  `json:"phase,omitempty"` // of that tick, if a second try showed it
	Message string  `json:"message"`         // what was done, or what went wrong

	// Tested gives the ticks at which a check that passed has saved, one series for each stretch.
	Tested []Series `json:"tested,omitempty"`

	*desync.Finding // side a is a plain run, and side b the check's
}

// Run tests a build against itself on the orders of a replay, and against the
// recorded hashes. If the result is [Incomplete], the report comes with an error that says why.
func Run(ctx context.Context, path string, d replay.Driver, o Options) (*Report, error) {
	in, err := desync.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	if !o.mayScreen(path, in.Reader) {
		return RunOn(ctx, in, d, o)
	}
	report, doubt := screen(ctx, path, in.Reader, o)
	if doubt == nil {
		return report, nil
	}
	report, err = RunOn(ctx, in, d, o)
	if s, suspected := errors.AsType[*suspicion](doubt); suspected && err == nil && report.Result == Passed {
		report.admit(s)
	}
	return report, err
}

// RunOn is [Run] for a replay that is open. It makes the checks one at a time, in this process.
func RunOn(ctx context.Context, in *desync.Side, d replay.Driver, o Options) (*Report, error) {
	if err := in.NeedReplay(); err != nil {
		return nil, err
	}
	if in.Reader.Ticks() == 0 {
		return nil, in.Wrap(errors.New("it holds no ticks, so nothing was checked"))
	}
	a := newAuditor(in.Reader, d, o)
	report := &Report{Ticks: in.Reader.Ticks(), Every: a.Every}
	plain, err := a.runPlain(ctx, in)
	if err == nil {
		a.filter, report.LeftOut, err = fields.ForRecordings(o.Fields, a.plain.Stretches()[0], in.Reader.Stretches()[0])
	}
	if err != nil {
		return nil, in.Wrap(err)
	}
	for _, c := range checks {
		result := Check{Name: c.name, Result: Skipped, Message: "even plain runs differ; --keep-going runs it"}
		if len(report.Checks) == 0 || report.Checks[0].Result == Passed || c.alone || o.KeepGoing {
			result, err = a.run(ctx, c)
			if err != nil {
				return nil, in.Wrap(err)
			}
		}
		report.Checks = append(report.Checks, result)
	}
	recorded, err := a.checkRecorded(ctx, in, plain)
	if err != nil {
		return nil, err
	}
	report.Checks = append(report.Checks, recorded)
	report.Lost = a.lost
	if damage := in.Reader.Damage(); damage != nil {
		report.Damage = damage.Error()
		a.account.Doubt(onlyBefore(damage))
	}
	report.Result = outcomeOf(a.account)
	if err := a.account.Err(); err != nil {
		report.Unchecked = err.Error()
		return report, in.Wrap(err)
	}
	return report, nil
}

// onlyBefore says what damage means for an audit.
func onlyBefore(damage error) error {
	return fmt.Errorf("%w; only the ticks before that were audited", damage)
}

// runPlain records this build's first run, which may end in a crash.
func (a *auditor) runPlain(ctx context.Context, in *desync.Side) (*desync.Side, error) {
	var file bytes.Buffer
	options := replay.RerecordOptions{Evidence: replay.EvidenceFields, Progress: a.progress, KeepRules: true}
	chosen, err := fields.New(a.Fields)
	if err != nil {
		return nil, err
	}
	var hashes []uint64
	if chosen != nil {
		options.Recorded = func(s state.Snapshot) { hashes = append(hashes, chosen.Hash(s)) }
	}
	err = replay.Rerecord(ctx, &file, in.Reader, a.driver, options)
	if _, crashed := errors.AsType[*replay.Crash](err); err != nil && (!crashed || file.Len() == 0) {
		return nil, err
	}
	plain, err := desync.Read("", bytes.NewReader(file.Bytes()))
	if err != nil {
		return nil, err
	}
	a.plain, a.chosenHashes = plain.Reader, map[*replay.Stretch][]uint64{}
	for _, s := range a.plain.Stretches() {
		a.chosenHashes[s] = hashes
		hashes = hashes[min(len(hashes), int(s.Last()-s.First())+1):]
	}
	return plain, nil
}

// The messages of the check "recorded".
const (
	reproduced  = "gave the recorded hash of every tick"
	miscompiled = "this build compiles the game's files differently"
)

func describeNewFields(names []string) string {
	if len(names) == 0 {
		return ""
	}
	return "; not compared, since they are newer than the file: " + strings.Join(names, ", ")
}

// checkRecorded compares the first run with the file.
func (a *auditor) checkRecorded(ctx context.Context, in, plain *desync.Side) (Check, error) {
	c := Check{Name: recordedCheck, Message: reproduced}
	r, err := plain.Diff(ctx, in, desync.Options{Driver: a.driver, Fields: a.Fields})
	if r == nil {
		return c, err
	}
	var account replay.Account
	h, crash := in.Reader.Header(), plain.Reader.Crash()
	switch otherRules := h.Rules != replay.RulesFor(a.driver, h); {
	case r.Result == replay.Diverged && !otherRules:
		c = differsFromFile(r)
		account.Differ()
	case crash != nil:
		c = crashedCheck(c.Name, crash)
		account.Differ()
	case r.Result == replay.Diverged:
		account.Doubt(fmt.Errorf("the file is of rules revision %d, which this build lacks, so its hashes may well "+
			"differ; rerecord it, or name its build with --engine", h.Rules))
	case in.Reader.Damage() != nil:
		account.Doubt(onlyBefore(in.Reader.Damage()))
	case r.Result == replay.Prefix && in.Reader.Crash() != nil: // the first run goes on to the end of that tick
		c.Message += ", and did not crash as the recorder did"
		account.Expect(in.Reader.Ticks())
		account.Prove(r.TicksSame)
	default:
		account.Enter(r.Result, err)
	}
	if lacking := a.filter.Lacking(h.Schema, plain.Reader.Header().Schema); lacking != nil {
		account.Doubt(fmt.Errorf("this build has no %s to compare with the file's; --ignore leaves a field out",
			strings.Join(lacking, ", ")))
	}
	if account.Result() == replay.Same {
		c.Message += describeNewFields(r.A.OwnFields)
	}
	return a.conclude(c, account), nil
}

func differsFromFile(r *desync.Report) Check {
	c := Check{Name: recordedCheck, Message: "this build does not reproduce the file"}
	switch {
	case r.Tick != nil:
		c.Tick, c.Phase, c.Finding = r.Tick, r.Phase, &r.Finding
	case r.Range == nil:
		c.Message = miscompiled
	}
	if r.Range != nil {
		c.Message += fmt.Sprintf("; it first differs within %v", r.Range)
	}
	return c
}

// conclude gives a check the result of its account, and adds that to the audit's.
func (a *auditor) conclude(c Check, account replay.Account) Check {
	a.account.Add(account)
	c.Result = outcomeOf(account)
	if err := account.Err(); err != nil {
		c.Message = err.Error()
	}
	return c
}

type auditor struct {
	Options
	driver replay.Driver
	plain  *replay.Reader   // this build's first run; in a worker, the file
	ledger *ledger          // in a worker, what the runs of the present stretch are compared with; else nil
	spares []state.Snapshot // in a worker, saves that have been used, for their storage
	filter *fields.Filter
	// chosenHashes has, from the first tick of each stretch of the plain run, a hash of the chosen fields.
	chosenHashes map[*replay.Stretch][]uint64

	account     replay.Account // of every check that was made
	canRestore  bool           // the engine has restored a save
	lost        []string
	done, total int64
}

func newAuditor(r *replay.Reader, d replay.Driver, o Options) *auditor {
	o.Every = uint32(min(int64(max(o.Every, 1)), max(r.Ticks()/2, 1)))
	return &auditor{Options: o, driver: d, total: r.Ticks() * int64(1+len(checks))}
}

func (a *auditor) progress(ticks int) {
	a.done += int64(ticks)
	if a.Progress != nil {
		a.Progress(a.done, a.total)
	}
}

// run makes a check on every stretch.
func (a *auditor) run(ctx context.Context, c check) (Check, error) {
	var account replay.Account
	for _, s := range a.plain.Stretches() {
		t := a.newTrial(c, s)
		defer t.release()
		err := t.run(ctx, s.Last())
		if errors.Is(err, errors.ErrUnsupported) && c.needs != "" {
			return Check{Name: c.name, Result: Skipped, Message: "the engine does not offer it: " + c.needs}, nil
		}
		if isFailure(err) {
			account.Differ()
			result, err := t.failure(ctx, err)
			return a.conclude(result, account), err
		}
		if err != nil {
			return Check{}, err
		}
		account.Add(t.account)
	}
	return a.conclude(a.passedCheck(c, a.plain), account), nil
}

// passedCheck describes a check that has found nothing in a replay.
func (a *auditor) passedCheck(c check, r *replay.Reader) Check {
	result := Check{Name: c.name, Result: Passed}
	for _, s := range r.Stretches() {
		if c.ticks != nil {
			result.Tested = append(result.Tested, c.ticks(a, s))
		}
	}
	result.Message = c.passed + describeTested(result.Tested)
	return result
}
