package why

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/kbot-replay/kbot-replay/replay/desync"
)

// How many runs a trial has, and after how long it starts no more.
const (
	runsFromStart = 5
	runsOfBadTick = 60 // a race may go the other way in only one of ten
	runsAtOnce    = 4
	trialTime     = 10 * time.Second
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
		if r.isSplit() && (earliest == nil || r.firstEnd() <= earliest.firstEnd()) {
			earliest = r
		}
	}
	return earliest
}

// isSplit reports whether the runs have several outcomes.
func (r trialRuns) isSplit() bool { return len(r.distinct()) > 1 }

// repeat runs a config several times, and at least twice unless the engine fails.
func (s *search) repeat(ctx context.Context, exe executable, config runConfig, times int) trialRuns {
	return s.extend(ctx, exe, trialRuns{s.run(ctx, exe, config)}, times, trialRuns.isSplit)
}

// extend adds runs of the same config until there are enough, the time is up, or they have settled the
// question. The runs overlap and have different numbers of threads, so that a race may go either way.
func (s *search) extend(
	ctx context.Context, exe executable, r trialRuns, times int, settled func(trialRuns) bool,
) trialRuns {
	deadline := time.Now().Add(trialTime)
	size := runsAtOnce
	if r[0].took > trialTime/runsFromStart {
		size = min(size, max(runtime.NumCPU(), 2)) // more would only overrun the deadline
	}
	for !r[0].failed && len(r) < times && !settled(r) && (len(r) == 1 || time.Now().Before(deadline)) {
		batch := make([]*outcome, min(size, times-len(r)))
		var running sync.WaitGroup
		for i := range batch {
			threaded := exe.withThreads(1 << ((len(r) + i - 1) % runsAtOnce))
			running.Go(func() { batch[i] = s.run(ctx, threaded, r[0].config) })
		}
		running.Wait()
		for _, o := range batch {
			if slices.ContainsFunc(r, func(other *outcome) bool { return other.ending == o.ending }) {
				o.step = nil // only one state of each ending is needed
			}
			r = append(r, o)
		}
	}
	return r
}

// withThreads sets GOMAXPROCS, unless the user has.
func (exe executable) withThreads(threads int) executable {
	exe.Env = slices.Concat([]string{fmt.Sprint("GOMAXPROCS=", threads)}, exe.Env)
	return exe
}

// tryStarts runs each side up to the bad tick. If one build has both, and they have the same inputs, one
// set of runs serves both.
func (s *search) tryStarts(ctx context.Context) {
	a, b := s.sides[0], s.sides[1]
	s.tryStartsOf(ctx, a)
	if a.build != b.build || !s.haveSameInputs() {
		s.tryStartsOf(ctx, b)
		return
	}
	for _, r := range a.trials {
		var shared trialRuns
		for _, o := range r {
			own := *o
			own.config.timeline = b.timeline
			own.reproduced = o.arrived() && o.hash == b.hash
			shared = append(shared, &own)
		}
		s.keepTrial(b, shared)
	}
}

// haveSameInputs reports whether a run of one side up to the bad tick is also one of the other.
func (s *search) haveSameInputs() bool {
	a, b, diff := s.sides[0].timeline, s.sides[1].timeline, s.report.Diff
	sameStart := a.own.stretch().First() == b.own.stretch().First() && a.header().Schema.SameLayout(b.header().Schema)
	return sameStart && len(diff.Inputs) == 0 && diff.Cause != desync.CauseOrders && !s.filesShowOtherCode()
}

func (s *search) keepTrial(side *builtSide, r trialRuns) {
	side.trials = append(side.trials, r)
	s.addTrial(r[0].config.name(), side, r...)
}

// tryStartsOf runs a side from the start, from where it joined, and from the tick before the bad one. An engine that
// cannot start there runs more often from the start. So does one whose own save leaves a side unexplained, since a
// save may hide what has gone another way before it.
func (s *search) tryStartsOf(ctx context.Context, side *builtSide) {
	s.progress("running trials on %s", side.build.name)
	exe, whole := side.build.executable, side.timeline.fromStart(s.tick)
	side.trials = []trialRuns{{s.run(ctx, exe, whole)}}
	var later []trialRuns
	times := runsOfBadTick
	for _, config := range s.startsNearBadTick(ctx, side) {
		if config.from+1 < s.tick {
			later = append(later, s.repeat(ctx, exe, config, runsFromStart))
			continue
		}
		r := s.repeat(ctx, exe, config, runsOfBadTick)
		later = append(later, r)
		if config.checkpoint == nil || r.isSplit() || r[0].reproduced && s.sides[1-side.index].build != side.build {
			times = runsFromStart
		}
	}
	first := side.trials[0]
	side.trials = nil
	for _, r := range append([]trialRuns{s.extend(ctx, exe, first, times, trialRuns.isSplit)}, later...) {
		s.keepTrial(side, r)
	}
}

// startsNearBadTick lists the later starts that a side's engine can make.
func (s *search) startsNearBadTick(ctx context.Context, side *builtSide) (starts []runConfig) {
	if !side.canRestore() {
		return s.startsFromOwnSave(ctx, side)
	}
	if own := side.timeline.own.stretch(); side.timeline.own != side.timeline.lead && own.First()+1 < s.tick {
		if joined, err := own.State(own.First()); err == nil {
			starts = append(starts, side.timeline.fromState(own.First(), joined, s.tick))
		}
	}
	if side.engine() == nil {
		return starts
	}
	if before := s.stateBefore(ctx, side.timeline, s.tick); before.Schema != nil {
		starts = append(starts, side.timeline.fromState(s.tick-1, before, s.tick))
	}
	return starts
}

// startsFromOwnSave returns the start from the engine's save of the tick before, if that has the recorded hash.
func (s *search) startsFromOwnSave(ctx context.Context, side *builtSide) []runConfig {
	plain := side.trials[0][0]
	if side.can().Save == nil || !plain.arrived() || plain.config.from == s.tick {
		return nil
	}
	exe := side.build.tentative()
	saved := s.saveAt(ctx, exe, side.timeline, s.tick-1)
	if saved == nil {
		return nil
	}
	config := side.timeline.fromCheckpoint(saved, s.tick)
	if !s.run(ctx, exe, config).arrived() {
		return nil
	}
	return []runConfig{config}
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
