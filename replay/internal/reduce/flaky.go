package reduce

import (
	"context"
	"math"
)

const (
	firstRuns = 3    // of the whole match, to see whether the test is flaky
	maxTries  = 30   // that a flaky test is given to fail
	rechecks  = 2    // runs of the best match after each round of cuts
	missRate  = .002 // how often a failing candidate may be mistaken for one that passes
)

// Runs returns how often the test has been run.
func (r *Reducer) Runs() int { return r.runs }

// Flaky reports whether the test has both passed and failed on one file.
func (r *Reducer) Flaky() bool { return r.misses > 0 }

// triesNeeded returns how many runs a candidate must pass before it is given up.
func (r *Reducer) triesNeeded() int {
	if !r.Flaky() {
		return max(r.Tries, 1)
	}
	passRate := float64(r.misses+1) / float64(r.hits+r.misses+2)
	return max(r.Tries, min(int(math.Ceil(math.Log(missRate)/math.Log(passRate))), maxTries))
}

// sample runs the test on a file that should fail it, and counts the outcome.
func (r *Reducer) sample(ctx context.Context, file []byte) error {
	r.runs++
	failed, err := r.Test(ctx, file)
	if failed {
		r.hits++
	} else {
		r.misses++
	}
	return err
}

// calibrate makes sure that the test fails on a file, at least twice.
func (r *Reducer) calibrate(ctx context.Context, file []byte) error {
	r.hits, r.misses = 0, 0
	for n := 0; n < firstRuns || r.hits < 2; n++ {
		if n >= max(r.Tries, maxTries/3)*(1+r.hits) {
			return ErrPasses
		}
		if err := r.sample(ctx, file); err != nil {
			return err
		}
	}
	return nil
}

// fails reports whether a file fails the test twice. One failure may have a cause other than the file.
func (r *Reducer) fails(ctx context.Context, file []byte) (failed bool, err error) {
	for n := 0; n < r.triesNeeded() && !failed; n++ {
		r.runs++
		failed, err = r.Test(ctx, file)
		if err != nil {
			return false, err
		}
	}
	hits := r.hits
	for n := 0; failed && n < r.triesNeeded() && r.hits == hits; n++ {
		if err := r.sample(ctx, file); err != nil {
			return false, err
		}
	}
	return r.hits > hits, nil
}
