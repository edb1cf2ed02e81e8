package why

import (
	"context"
	"slices"
	"time"

	"github.com/kbot-replay/kbot-replay/replay/why/internal/bisect"
	"github.com/kbot-replay/kbot-replay/replay/why/internal/probe"
	"github.com/kbot-replay/kbot-replay/replay/why/internal/switches"
)

func (s *search) isNondeterministic(ctx context.Context, side *builtSide) bool {
	r := earliestSplit(side.trials)
	if r == nil {
		return false
	}
	s.blame(Nondeterministic, side)
	config := r[0].config
	s.finding("In %d runs %s, %s had %d outcomes.", len(r), config.name(), side.build.name, len(r.distinct()))
	config.until = r.firstEnd()
	s.setTick(config.until)
	if config.from+1 < config.until && side.canRestore() {
		before := s.stateBefore(ctx, side.timeline, config.until)
		near := side.timeline.fromState(config.until-1, before, config.until)
		if before.Schema != nil && s.repeat(ctx, side.build.executable, near, runsOfBadTick).isSplit() {
			config = near
		}
	}
	outcomes := r.distinct()
	runs := [2]pairedRun{{"one run", side, config, outcomes[0]}, {"another", side, config, outcomes[1]}}
	d := s.examine(ctx, runPair{runs: runs, flaky: true})
	var leads []Line
	s.withinBudget(ctx, func(ctx context.Context) {
		if n := s.newOrderSearch(ctx, side, config); n != nil {
			n.confirm(ctx)
			leads = n.leads(ctx)
		}
	})
	s.findLeads(ctx, d)
	s.addLeads(leads)
	return true
}

// isSeldomNondeterministic is for a side that no run has reproduced, though all have agreed. It forces the other
// orders, times and random numbers that its build may seldom get.
func (s *search) isSeldomNondeterministic(ctx context.Context, side *builtSide) bool {
	if !s.missesBadTick(side) || s.doubtOf(side) != "" {
		return false
	}
	s.withinBudget(ctx, func(ctx context.Context) {
		if n := s.newOrderSearch(ctx, side, side.timeline.fromStart(s.tick)); n != nil {
			n.confirm(ctx)
		}
	})
	if !s.isConfirmed() {
		return false
	}
	s.blame(Nondeterministic, side)
	s.finding("No plain run gives %s's state, but the bad tick depends on chance.", side.letter())
	return true
}

// orderSearch looks for the places that make a build nondeterministic. With all of them fixed, every run is the same.
// So a place matters if another setting of it alone changes the state, and no luck is needed to see that.
type orderSearch struct {
	*switchboard
	suspects   []string // the switches that change the bad tick
	goroutines bool     // the run starts some
}

func (s *search) newOrderSearch(ctx context.Context, side *builtSide, config runConfig) *orderSearch {
	config.checks = lastTwo
	b := experiment{search: s, side: side, config: config}.withSwitches(ctx, switches.Nondeterminism, nil)
	if b == nil {
		return nil
	}
	return &orderSearch{switchboard: b}
}

// confirm sets the switches only in the bad tick at first, so that the run comes to it as the recorded one did.
func (n *orderSearch) confirm(ctx context.Context) {
	for _, scope := range switchScopes {
		if scope == wholeProcess {
			n.config = n.side.timeline.fromStart(n.config.until)
			n.config.checks = lastTwo
		}
		n.config.scope = scope
		if n.confirmInScope(ctx) {
			return
		}
	}
}

func (n *orderSearch) confirmInScope(ctx context.Context) bool {
	const mostRounds, attempts = 4, 5
	var baseline *outcome
	var log probe.Log
	for i := 0; i == 0 || i < attempts && !baseline.arrived() && n.config.scope == lastTick; i++ {
		baseline, log = n.runWith(ctx, probe.Fixed)
	}
	rest := log.Reached
	isGoroutine := func(key string) bool { return n.switches[key].Kind == switches.Goroutine }
	n.goroutines = n.goroutines || slices.ContainsFunc(rest, isGoroutine)
	if len(rest) == 0 || baseline.failed || n.changes(ctx, baseline, nil, probe.Fixed) {
		return false
	}
	matters := func(keys []string) bool { return n.matters(ctx, baseline, keys) }
	var found []string
	for round := 0; round < mostRounds && len(rest) > 0 && matters(rest); round++ {
		sensitive := bisect.Minimal(ctx, rest, matters)
		found, rest = append(found, sensitive...), bisect.Without(rest, sensitive...)
	}
	if n.config.scope == lastTick {
		n.suspects = found
	}
	return n.confirmFixed(ctx, found)
}

// otherSettings is how many settings besides Fixed a switch is tried in.
const otherSettings = 6

// matters reports whether some other setting of some switches changes a run in which all are fixed. A long run gets
// fewer settings: the reverse order alone turns every two items round.
func (n *orderSearch) matters(ctx context.Context, baseline *outcome, keys []string) bool {
	began := time.Now()
	for setting := probe.Reversed; setting <= probe.Fixed+otherSettings; setting++ {
		if setting > probe.Shuffled && time.Since(began) > trialTime/runsFromStart {
			break
		}
		if n.changes(ctx, baseline, keys, setting) {
			return true
		}
	}
	return false
}

// changes reports whether a run with some switches in a setting differs from the baseline. The reverse order is run
// on one thread, on which Go starts the last goroutine first.
func (n *orderSearch) changes(ctx context.Context, baseline *outcome, keys []string, setting probe.Setting) bool {
	exe := n.exe
	if setting == probe.Reversed {
		exe = exe.withThreads(1)
	}
	o := n.run(ctx, exe, n.configWith(keys, setting, probe.Fixed))
	partedEarlier := n.config.scope == lastTick && o.tick < n.config.until // so before any switch was set
	return !o.failed && !partedEarlier && o.ending != baseline.ending
}

// arrivals returns the runs that have come to the bad tick in the recorded state.
func (r trialRuns) arrivals() trialRuns {
	return slices.DeleteFunc(slices.Clone(r), func(o *outcome) bool { return o.failed || o.tick < o.config.until })
}

// repeatUntilSplit repeats a config until it has had two outcomes at the bad tick. It returns the runs that got there.
func (n *orderSearch) repeatUntilSplit(ctx context.Context, config runConfig, times int) trialRuns {
	isSplit := func(r trialRuns) bool { return r.arrivals().isSplit() }
	return n.extend(ctx, n.exe, trialRuns{n.run(ctx, n.exe, config)}, times, isSplit).arrivals()
}

// How many runs must agree at least, and how many the control may take to differ.
const (
	leastAgreeing = 4
	runsOfControl = 4 * runsOfBadTick
)

// confirmFixed takes the switches that can change the state. Some never do in practice, such as a timeout that
// is not reached, so each needs its control. It confirms the rest, if the runs agree with only those fixed.
func (n *orderSearch) confirmFixed(ctx context.Context, sensitive []string) bool {
	var keys, controls []string
	for _, key := range sensitive {
		if control := n.control(ctx, key, sensitive); control != "" {
			keys, controls = append(keys, key), append(controls, control)
		}
	}
	var fixed trialRuns
	for setting := probe.Fixed; setting <= probe.Shuffled && keys != nil && len(fixed) == 0; setting++ {
		// Not every order need lead to the recorded state of the tick before.
		fixed = n.repeatUntilSplit(ctx, n.configWith(keys, setting, probe.Natural), runsOfBadTick)
	}
	if len(fixed) < leastAgreeing || fixed.isSplit() || ctx.Err() != nil {
		return false
	}
	lines := n.linesOf(ctx, keys)
	for i := range lines {
		lines[i].confirm("%s, %d runs agree. %s", fixes[lines[i].Role], len(fixed), controls[i])
	}
	n.addConfirmed(lines...)
	return true
}

// fixes says what a switch does when it is fixed.
var fixes = map[Role]string{
	MapOrder: "in a fixed order", Goroutines: "with each run in place", Selects: "with a fixed choice",
	Pool: "with no reuse", Clock: "with a fixed clock", Random: "with a fixed seed",
}

// control shows that one switch alone brings the difference back, while the other sensitive ones are fixed. Either
// the runs differ by themselves, or its settings give the state of each file. It returns a clause on which, or "".
func (n *orderSearch) control(ctx context.Context, key string, sensitive []string) string {
	config := n.configWith(bisect.Without(sensitive, key), probe.Fixed, probe.Natural)
	if n.repeatUntilSplit(ctx, config, runsOfControl).isSplit() {
		return "As the line is, they do not"
	}
	hashes := map[uint64]bool{}
	for setting := probe.Fixed; setting <= probe.Fixed+otherSettings; setting++ {
		config.plan.Settings[key] = setting
		hashes[n.run(ctx, n.exe.withThreads(1), config).hash] = true
		if len(hashes) > 1 && hashes[n.sides[0].hash] && hashes[n.sides[1].hash] {
			return "Other choices here give the state of each file"
		}
	}
	return ""
}

// leads returns what the experiments have found, if they have confirmed nothing.
func (n *orderSearch) leads(ctx context.Context) []Line {
	if n.isConfirmed() {
		return nil
	}
	leads := n.linesOf(ctx, n.suspects)
	if n.goroutines {
		leads = append(leads, n.findRaces(ctx)...)
	}
	return leads
}
