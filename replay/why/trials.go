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

// runs is the outcomes of one plan on one build. There is at least one.
type runs struct {
	plan     plan
	outcomes []*outcome
}

func oneRun(p plan, o *outcome) runs { return runs{p, []*outcome{o}} }

func (r runs) first() *outcome { return r.outcomes[0] }

// distinct returns one outcome of each ending, without those of an engine that failed.
func (r runs) distinct() (list []*outcome) {
	for _, o := range r.outcomes {
		if !o.failed && !slices.ContainsFunc(list, func(other *outcome) bool { return other.ending == o.ending }) {
			list = append(list, o)
		}
	}
	return list
}

// firstEnd returns the earliest tick at which a run has ended.
func (r runs) firstEnd() uint32 {
	tick := r.plan.until
	for _, o := range r.distinct() {
		tick = min(tick, o.tick)
	}
	return tick
}

// earliestSplit returns the trial whose runs disagree soonest, and of several the last. That
// can be before the bad tick, since two runs may agree on a tick by chance.
func earliestSplit(trials []runs) (earliest runs, found bool) {
	for _, r := range trials {
		if len(r.distinct()) > 1 && (!found || r.firstEnd() <= earliest.firstEnd()) {
			earliest, found = r, true
		}
	}
	return earliest, found
}

func (r runs) reproduced() (n int) {
	for _, o := range r.outcomes {
		if o.follows {
			n++
		}
	}
	return n
}

// repeat runs a plan several times, and at least twice unless the engine fails. The runs
// overlap and have different numbers of threads, so that a race may go either way.
func (s *search) repeat(ctx context.Context, l launch, p plan, times int) runs {
	deadline := time.Now().Add(trialTime)
	r := oneRun(p, s.run(ctx, l, p))
	for !r.first().failed && len(r.outcomes) < times && (len(r.outcomes) == 1 || time.Now().Before(deadline)) {
		batch := make([]*outcome, min(runsAtOnce, times-len(r.outcomes)))
		var running sync.WaitGroup
		for i := range batch {
			threaded := l
			threaded.env = slices.Concat([]string{fmt.Sprint("GOMAXPROCS=", 1<<i)}, l.env)
			running.Go(func() { batch[i] = s.run(ctx, threaded, p) })
		}
		running.Wait()
		for _, o := range batch {
			o.step = nil // only the first's is needed
		}
		r.outcomes = append(r.outcomes, batch...)
	}
	return r
}

// tryStarts runs a side up to the bad tick from each state that tells something.
func (s *search) tryStarts(ctx context.Context, d *side) {
	s.progress("running trials on %s", d.build.name)
	try := func(p plan, times int) {
		r := s.repeat(ctx, d.build.launch, p, times)
		d.starts = append(d.starts, r)
		s.addTrial(p.name(), d, r)
	}
	try(d.course.fromStart(s.tick), runsFromStart)
	if !d.takesStates() {
		return
	}
	if own := d.course.own.stretch(); d.course.own != d.course.lead && own.First()+1 < s.tick {
		if joined, err := own.State(own.First()); err == nil {
			try(d.course.fromState(own.First(), joined, s.tick), runsFromStart)
		}
	}
	if d.engine() == nil {
		return
	}
	if before := s.stateBefore(ctx, d.course, s.tick); before.Schema != nil {
		try(d.course.fromState(s.tick-1, before, s.tick), runsFromState)
	}
}

// addTrial puts a side's runs in the report's table.
func (s *search) addTrial(name string, d *side, r runs) *Result {
	result := &Result{Runs: len(r.outcomes), Reproduced: r.reproduced(), Outcomes: len(r.distinct())}
	switch {
	case result.Outcomes > 1:
		result.Text = fmt.Sprintf("reproduces %d of %d; %d outcomes", result.Reproduced, result.Runs, result.Outcomes)
	case slices.ContainsFunc(r.outcomes, func(o *outcome) bool { return o.failed }):
		result.Text = "fails"
	default:
		result.Text = s.describe(r.first(), d)
	}
	trials := &s.report.Trials
	i := slices.IndexFunc(*trials, func(t Trial) bool { return t.Name == name })
	if i < 0 {
		i = len(*trials)
		*trials = append(*trials, Trial{Name: name})
	}
	if d.index == 0 {
		(*trials)[i].A = result
	} else {
		(*trials)[i].B = result
	}
	return result
}

func (s *search) describe(o *outcome, d *side) string {
	other := s.sides[1-d.index]
	when := fmt.Sprint("at tick ", o.tick)
	switch {
	case o.crashed:
		return "crashes " + when
	case o.stale != "":
		return "one is stale " + when
	case o.follows:
		return "reproduces"
	case o.tick != s.tick:
		return "parts " + when
	case o.hash == other.hash:
		return "gives " + other.letter() + "'s state"
	}
	return "gives another state"
}
