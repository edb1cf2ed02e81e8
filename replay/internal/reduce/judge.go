package reduce

import (
	"context"
	"math"
)

const (
	firstRuns = 3  // of the whole match, to see whether the test is flaky
	mostTries = 30 // that a flaky test is given to fail
	rechecks  = 2  // runs of the best match after each round
	missRate  = .002
)

// judge decides whether a file fails a test that may be flaky.
type judge struct {
	test       func(ctx context.Context, file []byte) (failed bool, err error)
	leastTries int
	runs       int

	// The outcomes of running it again on files that are known to fail.
	hits, misses int
}

// Runs returns how often the test has been run.
func (j *judge) Runs() int { return j.runs }

// Flaky reports whether the test has both passed and failed on one file.
func (j *judge) Flaky() bool { return j.misses > 0 }

// tries returns how many runs it takes for a failing file to pass them all no more
// often than missRate.
func (j *judge) tries() int {
	if !j.Flaky() {
		return max(j.leastTries, 1)
	}
	passRate := float64(j.misses+1) / float64(j.hits+j.misses+2)
	return max(j.leastTries, min(int(math.Ceil(math.Log(missRate)/math.Log(passRate))), mostTries))
}

// sample runs the test on a file that should fail it.
func (j *judge) sample(ctx context.Context, file []byte) error {
	j.runs++
	failed, err := j.test(ctx, file)
	if failed {
		j.hits++
	} else {
		j.misses++
	}
	return err
}

// calibrate makes sure that the test fails on a file, twice at least.
func (j *judge) calibrate(ctx context.Context, file []byte) error {
	j.hits, j.misses = 0, 0
	for n := 0; n < firstRuns || j.hits < 2; n++ {
		if n >= max(j.leastTries, mostTries/3)*(1+j.hits) {
			return ErrPasses
		}
		if err := j.sample(ctx, file); err != nil {
			return err
		}
	}
	return nil
}

func (j *judge) recheck(ctx context.Context, file []byte) error {
	for range rechecks {
		if err := j.sample(ctx, file); err != nil {
			return err
		}
	}
	return nil
}

// fails wants two failures of a file, since one may be an accident that has
// nothing to do with it.
func (j *judge) fails(ctx context.Context, file []byte) (failed bool, err error) {
	for n := 0; n < j.tries() && !failed; n++ {
		j.runs++
		failed, err = j.test(ctx, file)
		if err != nil {
			return false, err
		}
	}
	hits := j.hits
	for n := 0; failed && n < j.tries() && j.hits == hits; n++ {
		if err := j.sample(ctx, file); err != nil {
			return false, err
		}
	}
	return j.hits > hits, nil
}
