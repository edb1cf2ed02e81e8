package gate

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"sync"
	"time"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/desync"
	"github.com/kbot-replay/kbot-replay/replay/internal/files"
)

// check is the work on one file.
type check struct {
	*Gate
	result *Result
	others func() []string   // the files that this process has begun so far
	file   *io.SectionReader // the replay, or the recording of a scenario
	first  symptom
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
	c.file = file.SectionReader
	if isScenarioName(c.result.Path) {
		err = c.play(ctx)
	}
	if crash, crashed := errors.AsType[*replay.Crash](err); crashed {
		c.result.Outcome, c.result.Crash, c.result.Tick = Crashed, crash, &crash.Tick
		c.first, err = symptomOf(crash), nil
	} else if err == nil {
		err = c.verifyOnEngine(ctx)
	}
	if c.result.Outcome == Same && len(c.result.Unmet) > 0 {
		c.result.Outcome = Unmet
	}
	if c.result.Fails() {
		c.rerun(ctx)
	}
	return err
}

func (c *check) verifyOnEngine(ctx context.Context) error {
	if c.Engine == nil {
		return c.verify(ctx, c.Driver)
	}
	err := c.Engine.Use(ctx, func(d replay.Driver) error { return c.verify(ctx, d) })
	if errors.Is(err, replay.ErrEngineFailed) {
		*c.result = Result{Path: c.result.Path, Outcome: Failed}
	}
	return err
}

// verify fills in the result, and returns why not all of the file was checked.
func (c *check) verify(ctx context.Context, d replay.Driver) error {
	result := c.result
	r, err := replay.NewReader(c.file, c.file.Size())
	if err != nil {
		return err
	}
	if c.Opened != nil {
		c.Opened(r.Ticks())
	}
	var verdict *replay.Verdict
	verdict, c.first, err = c.runOnce(ctx, r, d, c.Ran)
	if rules := r.Header().Rules; rules != replay.RulesFor(d, r.Header()) &&
		(r.Header().Engine == d.Name() || verdict != nil) {
		result.note("It was recorded under rules revision %d, and this build has revision %d.", rules, d.Rules())
	}
	if crash, ok := errors.AsType[*replay.Crash](err); ok {
		result.takeCrash(r, crash)
		return nil
	}
	if verdict == nil || verdict.TicksChecked == 0 && err != nil {
		return err
	}
	result.take(verdict, r)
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

// symptom is how a run has failed, closely enough to tell it from any other. That of a run which
// passes is the zero value.
type symptom struct {
	outcome Outcome
	tick    uint32
	hash    uint64 // of the engine in that tick
	line    string // of a crash
}

func symptomOf(crash *replay.Crash) symptom {
	return symptom{outcome: Crashed, tick: crash.Tick, line: lineOf(crash)}
}

func (c *check) runOnce(
	ctx context.Context, r *replay.Reader, d replay.Driver, progress func(ticks int),
) (verdict *replay.Verdict, s symptom, err error) {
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
	verdict, err = replay.Verify(ctx, r, d, options)
	if crash, ok := errors.AsType[*replay.Crash](err); ok {
		return nil, symptomOf(crash), err
	}
	if verdict != nil && verdict.Account.Result() == replay.Diverged {
		tick, _ := verdict.Diverged()
		s = symptom{outcome: Diverged, tick: tick, hash: hashes[tick]}
	}
	return verdict, s, err
}

// explain adds the report. The divergence stands even if it cannot be explained.
func (c *check) explain(ctx context.Context, d replay.Driver) {
	result := c.result
	in, err := desync.Read(result.Path, c.file)
	if err == nil {
		result.Report, err = in.Explain(ctx, *result.Tick, d, c.Fields)
	}
	if err != nil {
		result.Report = nil
		result.note("There is no report: %v.", err)
		return
	}
	result.narrow()
	if isScenarioName(result.Path) {
		result.Report.Next, result.Report.NextProgram = nil, nil // those commands take a replay
	}
}
