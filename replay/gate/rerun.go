package gate

import (
	"cmp"
	"context"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay"
)

// Rerun says what happened when a file that failed was run again in fresh processes.
type Rerun string

// The results of a rerun. All but the first mean that the failure is flaky.
const (
	RerunSame        Rerun = "same"        // it fails on the same tick, with the same state or at the same line
	RerunDifferently Rerun = "differently" // it fails in another way, or only now and then
	RerunAfterOthers Rerun = "afterOthers" // it passes alone, and fails after other files
	RerunPasses      Rerun = "passes"      // it never failed again
)

const (
	reruns      = 3 // how often a file must pass alone, and fail after other files, before those are blamed
	maxSuspects = 4 // how many other files are run before it
)

// rerun runs a file that failed again in fresh processes. Nothing that it finds makes the file pass.
func (c *check) rerun(ctx context.Context) {
	if c.Engine == nil && c.Fresh == nil {
		return
	}
	var err error
	c.result.Rerun, err = c.classify(ctx)
	if err != nil {
		c.result.note("It could not be run again in a fresh process: %s.", err)
	}
}

func (c *check) classify(ctx context.Context) (Rerun, error) {
	started := c.others()
	for run := range reruns {
		again, err := c.runFresh(ctx, nil)
		switch {
		case err != nil:
			return "", err
		case again == c.symptom && run == 0:
			return RerunSame, nil
		case again != symptom{}:
			return RerunDifferently, nil
		}
	}
	others := c.suspects(started)
	if len(others) == 0 {
		return RerunPasses, nil
	}
	here := func() (symptom, error) { return c.runOn(ctx, c.Driver) }
	afterSuspects := func() (symptom, error) { return c.runFresh(ctx, others) }
	if alwaysFails(here) || alwaysFails(afterSuspects) {
		return RerunAfterOthers, nil
	}
	return RerunPasses, nil
}

func alwaysFails(run func() (symptom, error)) bool {
	for range reruns {
		if again, _ := run(); again == (symptom{}) { // an error does not count as a failure
			return false
		}
	}
	return true
}

// suspects returns the replays that may have left state behind in this process: the latest few, and
// the first, which fills any cache that is set only once.
func (c *check) suspects(started []string) []string {
	if c.Engine != nil { // each file has had a process of its own
		return nil
	}
	others := slices.DeleteFunc(started, func(path string) bool { return !isRegular(path) || isScenarioName(path) })
	if len(others) > maxSuspects {
		others = slices.Delete(others, 1, len(others)-maxSuspects+1)
	}
	return others
}

// runFresh runs the file in a new process, after some others.
func (c *check) runFresh(ctx context.Context, others []string) (again symptom, err error) {
	err = cmp.Or(c.Engine, c.Fresh).Use(ctx, func(d replay.Driver) (err error) {
		for _, path := range others {
			if other, err := replay.Open(path); err == nil {
				_, _ = replay.Verify(ctx, other, d, replay.VerifyOptions{}) // its own check reports its result
				other.Close()
			}
		}
		again, err = c.runOn(ctx, d)
		return err
	})
	return again, err
}

func (c *check) runOn(ctx context.Context, d replay.Driver) (symptom, error) {
	_, again, err := c.runOnce(ctx, d, nil)
	if again.outcome == Crashed {
		return again, nil
	}
	return again, err
}
