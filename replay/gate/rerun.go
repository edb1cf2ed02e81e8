package gate

import (
	"cmp"
	"context"
	"os"
	"slices"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/replay"
)

// Rerun is how a file that has failed fares in fresh processes.
type Rerun string

// The kinds of rerun. All but the first are flaky.
const (
	SameWay     Rerun = "same"        // it fails on the same tick, with the same state or at the same line
	Differently Rerun = "differently" // it fails otherwise, or only now and then
	AfterOthers Rerun = "afterOthers" // it passes alone, and fails after other files
	Passes      Rerun = "passes"      // it has not been made to fail again
)

var rerunTexts = map[Rerun]string{
	SameWay:     "It fails the same way in a fresh process.",
	Differently: "It is flaky: in a fresh process it fails differently.",
	AfterOthers: "It fails only after other files: alone in a fresh process, it passes. Something outlives a match.",
	Passes:      "It is flaky: in fresh processes it passes.",
}

const (
	runsEachWay = 3 // that must pass alone, and fail after other files, before those are blamed
	mostOthers  = 4
)

// rerun notes how the file fares in fresh processes. Nothing that it finds makes the file pass.
func (c *check) rerun(ctx context.Context) {
	if c.Engine == nil && c.Fresh == nil {
		return
	}
	var err error
	c.result.Rerun, err = c.classify(ctx)
	if err != nil {
		c.result.note("It could not be run again in a fresh process: %s.", words.OneLine(err.Error()))
	}
}

func (c *check) classify(ctx context.Context) (Rerun, error) {
	begun := c.others()
	for run := range runsEachWay {
		again, err := c.runFresh(ctx, nil)
		switch {
		case err != nil:
			return "", err
		case again == c.first && run == 0:
			return SameWay, nil
		case again != symptom{}:
			return Differently, nil
		}
	}
	others := c.suspects(begun)
	if len(others) == 0 {
		return Passes, nil
	}
	here := func() (symptom, error) { return c.runOn(ctx, c.Driver) }
	afterSuspects := func() (symptom, error) { return c.runFresh(ctx, others) }
	if alwaysFails(here) || alwaysFails(afterSuspects) {
		return AfterOthers, nil
	}
	return Passes, nil
}

func alwaysFails(run func() (symptom, error)) bool {
	for range runsEachWay {
		if again, _ := run(); again == (symptom{}) { // an error is no failure
			return false
		}
	}
	return true
}

// suspects returns the replays that may have left something behind in this process: the first
// that it ran, which fills what is set only once, and the latest.
func (c *check) suspects(begun []string) []string {
	if c.Engine != nil { // each file has had a process of its own
		return nil
	}
	others := slices.DeleteFunc(begun, func(path string) bool {
		info, err := os.Stat(path)
		return err != nil || !info.Mode().IsRegular() || isScenarioName(path)
	})
	if len(others) > mostOthers {
		others = slices.Delete(others, 1, len(others)-mostOthers+1)
	}
	return others
}

// runFresh runs the file in a new process, after some others.
func (c *check) runFresh(ctx context.Context, others []string) (again symptom, err error) {
	err = cmp.Or(c.Engine, c.Fresh).Use(ctx, func(d replay.Driver) (err error) {
		for _, path := range others {
			if other, err := replay.Open(path); err == nil {
				_, _ = replay.Verify(ctx, other, d, replay.VerifyOptions{}) // it has its own check
				other.Close()
			}
		}
		again, err = c.runOn(ctx, d)
		return err
	})
	return again, err
}

func (c *check) runOn(ctx context.Context, d replay.Driver) (symptom, error) {
	r, err := replay.NewReader(c.file, c.file.Size())
	if err != nil {
		return symptom{}, err
	}
	_, again, err := c.runOnce(ctx, r, d, nil)
	if again.outcome == Crashed {
		return again, nil
	}
	return again, err
}
