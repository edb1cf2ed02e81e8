package gate

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"sync"
	"time"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/desync"
	"github.com/kbot-replay/kbot-replay/replay/internal/files"
	"github.com/kbot-replay/kbot-replay/replay/scenario"
)

// check is the work on one file.
type check struct {
	*Gate
	result  *Result
	others  func() []string // the other files that this process has started so far
	reader  *replay.Reader  // of the replay, or of the recording of a scenario
	symptom symptom         // of the first run
}

func (c *check) run(ctx context.Context) *Result {
	result, start := c.result, time.Now()
	err := ctx.Err()
	if err == nil {
		if crash := replay.Guard(nil, 0, func() { err = c.openAndVerify(ctx) }); crash != nil {
			err = fmt.Errorf("checking it panicked: %s, at %v", crash.Message, crash.Calls)
		}
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	if damage, ok := errors.AsType[*replay.Damage](err); ok {
		result.LastGood = &damage.LastGood
	}
	if errors.Is(err, context.Canceled) {
		err = errors.New("interrupted")
	}
	if err != nil {
		result.Error = err.Error()
	}
	result.Elapsed = time.Since(start)
	return result
}

func (c *check) openAndVerify(ctx context.Context) error {
	file, err := files.Open(ctx, c.result.Path)
	if err != nil {
		return err
	}
	defer file.Close()
	if isScenarioName(c.result.Path) {
		c.reader, err = c.play(ctx, file)
	} else {
		c.reader, err = replay.NewReader(file, file.Size())
	}
	if err == nil && c.result.Crash == nil {
		err = c.verifyOnEngine(ctx)
	}
	if c.result.Outcome == Same && len(c.result.Unmet) > 0 {
		c.result.Outcome = Unmet
	}
	if c.result.Fails() && c.reader != nil {
		c.rerun(ctx)
	}
	return err
}

// play plays a scenario file, checks its expectations, and returns its recording. Verifying the
// recording then shows that the expectations also hold for a second run, or for the other engine.
func (c *check) play(ctx context.Context, file io.Reader) (*replay.Reader, error) {
	text, err := scenario.ReadText(file)
	if err != nil {
		return nil, err
	}
	s, err := scenario.Parse(c.result.Path, text, c.Scenarios)
	if err != nil {
		return nil, err
	}
	var recording bytes.Buffer
	outcome, err := s.Record(ctx, &recording, scenario.RecordOptions{})
	switch crash, crashed := errors.AsType[*replay.Crash](err); {
	case crashed:
		c.result.Outcome, c.result.Crash, c.result.Tick = Crashed, crash, &crash.Tick
		c.symptom = symptomOf(crash)
	case err != nil:
		return nil, err
	case outcome.Expectations == 0:
		return nil, errors.New(`it has nothing under "expect", so there is nothing to check; ` +
			"add an expectation, or keep the scenario out of the gate")
	default:
		c.result.setExpectations(outcome)
	}
	return replay.NewReader(bytes.NewReader(recording.Bytes()), int64(recording.Len()))
}

// setExpectations also notes the usual causes of an unmet expectation, such as a rejected order.
func (r *Result) setExpectations(o *scenario.Outcome) {
	const maxProblems = 3
	r.Expectations, r.Unmet = o.Expectations, o.Unmet
	if len(o.Unmet) == 0 {
		return
	}
	problems := slices.Concat(o.Rejected, o.Abandoned, o.Faults)
	for _, problem := range problems[:min(len(problems), maxProblems)] {
		r.note("On the way: %s.", problem)
	}
}

func (c *check) verifyOnEngine(ctx context.Context) error {
	if c.Engine == nil {
		return c.verify(ctx, c.Driver)
	}
	err := c.Engine.Use(ctx, func(d replay.Driver) error { return c.verify(ctx, d) })
	if errors.Is(err, replay.ErrEngineFailed) {
		*c.result = Result{Path: c.result.Path, Outcome: Errored}
	}
	return err
}

// verify fills in the result. Its error says why not all of the file was checked.
func (c *check) verify(ctx context.Context, d replay.Driver) (err error) {
	result, r := c.result, c.reader
	if c.Opened != nil {
		c.Opened(r.Ticks())
	}
	var verdict *replay.Verdict
	verdict, c.symptom, err = c.runOnce(ctx, d, c.Ran)
	if h := r.Header(); h.Rules != replay.RulesFor(d, h) && (h.Engine == d.Name() || verdict != nil) {
		result.note("It was recorded under rules revision %d, and this build has revision %d.", h.Rules, d.Rules())
	}
	if crash, ok := errors.AsType[*replay.Crash](err); ok {
		result.setCrash(crash, r)
		return nil
	}
	if verdict == nil || verdict.TicksChecked == 0 && err != nil {
		return err
	}
	result.setVerdict(verdict, r)
	if crash := r.Crash(); crash != nil && result.Outcome == Same {
		result.note("Its recorder crashed in tick %d, which this build runs to the end.", crash.Tick)
	}
	if result.Tick != nil {
		c.explain(ctx, d)
	}
	if damage := r.Damage(); err == nil && damage != nil {
		return damage
	}
	return err
}

// symptom describes a failed run closely enough to tell it from any other failure. A run that
// passes has the zero value.
type symptom struct {
	outcome Outcome
	tick    uint32
	hash    uint64 // of the engine's state after that tick
	line    string // of a crash
}

func symptomOf(crash *replay.Crash) symptom {
	return symptom{outcome: Crashed, tick: crash.Tick, line: crashLine(crash)}
}

func (c *check) runOnce(ctx context.Context, d replay.Driver, progress func(int)) (*replay.Verdict, symptom, error) {
	var mu sync.Mutex
	hashes := map[uint32]uint64{}
	options := replay.VerifyOptions{Progress: progress, Fields: c.Fields, AllowCutOff: c.AllowPartial}
	options.Differs = func(tick uint32, hash uint64) {
		mu.Lock()
		defer mu.Unlock()
		hashes[tick] = hash
	}
	if c.Split {
		options.Workers = c.Jobs
	}
	verdict, err := replay.Verify(ctx, c.reader, d, options)
	if crash, ok := errors.AsType[*replay.Crash](err); ok {
		return nil, symptomOf(crash), err
	}
	if verdict == nil || verdict.Account.Result() != replay.Diverged {
		return verdict, symptom{}, err
	}
	tick, _ := verdict.Diverged()
	return verdict, symptom{outcome: Diverged, tick: tick, hash: hashes[tick]}, err
}

// explain adds the report to a result that has diverged. The result stands even if that fails.
func (c *check) explain(ctx context.Context, d replay.Driver) {
	result := c.result
	report, err := desync.NewSide(result.Path, c.reader).Explain(ctx, *result.Tick, d, c.Fields)
	if err != nil {
		result.note("There is no report: %v.", err)
		return
	}
	if isScenarioName(result.Path) {
		report.Next, report.NextProgram = nil, nil // the commands that it suggests take a replay
	}
	result.setReport(report)
}
