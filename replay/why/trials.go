package why

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"
)

// How many runs a trial has, and after how long it starts no more.
const (
	runsFromStart = 5
	runsFromState = 60 // a race may go the other way in only one of ten
	runsAtOnce    = 4
	trialTime     = 20 * time.Second
)

// trialRuns is the outcomes of one config on one build. There is at least one.
type trialRuns []*outcome

// distinct returns one outcome of each ending, without those of an engine that failed.
func (r trialRuns) distinct() (list []*outcome) {
	for _, o := range r {
		if !o.failed && !slices.ContainsFunc(list, func(other *outcome) bool { return other.ending == o.ending }) {
			list = append(list, o)
		}
	}
	return list
}

// firstEnd returns the earliest tick at which a run has ended.
func (r trialRuns) firstEnd() uint32 {
	tick := r[0].config.until
	for _, o := range r.distinct() {
		tick = min(tick, o.tick)
	}
	return tick
}

// earliestSplit returns the trial whose runs disagree soonest, or nil. Of several it returns the last.
// The split can be before the bad tick, since two runs may agree on a tick by chance.
func earliestSplit(trials []trialRuns) (earliest trialRuns) {
	for _, r := range trials {
		if len(r.distinct()) > 1 && (earliest == nil || r.firstEnd() <= earliest.firstEnd()) {
			earliest = r
		}
	}
	return earliest
}

// repeat runs a config several times, and at least twice unless the engine fails. The runs
// overlap and have different numbers of threads, so that a race may go either way.
func (s *search) repeat(ctx context.Context, exe executable, config runConfig, times int) trialRuns {
	deadline := time.Now().Add(trialTime)
	r := trialRuns{s.run(ctx, exe, config)}
	for !r[0].failed && len(r) < times && (len(r) == 1 || time.Now().Before(deadline)) {
		batch := make([]*outcome, min(runsAtOnce, times-len(r)))
		var running sync.WaitGroup
		for i := range batch {
			threaded := exe
			threaded.Env = slices.Concat([]string{fmt.Sprint("GOMAXPROCS=", 1<<i)}, exe.Env)
			running.Go(func() { batch[i] = s.run(ctx, threaded, config) })
		}
		running.Wait()
		for _, o := range batch {
			o.step = nil // only the first's is needed
		}
		r = append(r, batch...)
	}
	return r
}

// tryStarts runs a side up to the bad tick: from the start, from where it joined, and from the tick before.
func (s *search) tryStarts(ctx context.Context, side *builtSide) {
	s.progress("running trials on %s", side.build.name)
	try := func(config runConfig, times int) {
		r := s.repeat(ctx, side.build.executable, config, times)
		side.trials = append(side.trials, r)
		s.addTrial(config.name(), side, r...)
	}
	try(side.timeline.fromStart(s.tick), runsFromStart)
	if !side.canRestore() {
		return
	}
	if own := side.timeline.own.stretch(); side.timeline.own != side.timeline.lead && own.First()+1 < s.tick {
		if joined, err := own.State(own.First()); err == nil {
			try(side.timeline.fromState(own.First(), joined, s.tick), runsFromStart)
		}
	}
	if side.engine() == nil {
		return
	}
	if before := s.stateBefore(ctx, side.timeline, s.tick); before.Schema != nil {
		try(side.timeline.fromState(s.tick-1, before, s.tick), runsFromState)
	}
}

// addTrial puts a side's runs in the report's table.
func (s *search) addTrial(name string, side *builtSide, r ...*outcome) *Result {
	result := &Result{Runs: len(r), Outcomes: len(trialRuns(r).distinct())}
	for _, o := range r {
		if o.reproduced {
			result.Reproduced++
		}
	}
	switch {
	case result.Outcomes > 1:
		result.Text = fmt.Sprintf("reproduces %d of %d; %d outcomes", result.Reproduced, result.Runs, result.Outcomes)
	case slices.ContainsFunc(r, func(o *outcome) bool { return o.failed }):
		result.Text = "fails"
	default:
		result.Text = s.describe(r[0], side)
	}
	trials := &s.report.Trials
	i := slices.IndexFunc(*trials, func(t Trial) bool { return t.Name == name })
	if i < 0 {
		i = len(*trials)
		*trials = append(*trials, Trial{Name: name})
	}
	if side.index == 0 {
		(*trials)[i].A = result
	} else {
		(*trials)[i].B = result
	}
	return result
}

// describe words an outcome for the table of trials.
func (s *search) describe(o *outcome, side *builtSide) string {
	other := s.sides[1-side.index]
	when := fmt.Sprint("at tick ", o.tick)
	switch {
	case o.crashed:
		return "crashes " + when
	case o.stale != "":
		return "one is stale " + when
	case o.reproduced:
		return "reproduces"
	case o.tick != s.tick:
		return "parts " + when
	case o.hash == other.hash:
		return "gives " + other.letter() + "'s state"
	}
	return "gives another state"
}
