package why

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/desync"
	"github.com/kbot-replay/kbot-replay/replay/internal/rerun"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// runPair is two runs that end at the same tick, and differ there because of the fault.
type runPair struct {
	runs  [2]pairedRun
	flaky bool // both have the same build and config, and differ only now and then
}

// pairedRun is one run of a runPair.
type pairedRun struct {
	name   string // "" if the pair is simply side a and side b
	side   *builtSide
	config runConfig
	known  *outcome // of a run of the config that has been made, or nil
}

// flakyAttempts is how often a flaky build is run to get a second outcome.
const flakyAttempts = 40

// runBoth runs a pair. It reports false if either run does not reach its last tick, or if a flaky pair never differs.
func (s *search) runBoth(ctx context.Context, pair runPair, executables [2]executable) (both [2]*outcome, ok bool) {
	for i, run := range pair.runs {
		if run.config.checks == findParting {
			run.config.checks = lastTwo
		}
		for attempt := 0; attempt == 0 || pair.flaky && attempt < flakyAttempts; attempt++ {
			both[i] = s.run(ctx, executables[i], run.config)
			ok = both[i].arrived() && (i == 0 || !pair.flaky || both[1].hash != both[0].hash)
			if ok || both[i].failed {
				break
			}
		}
		if !ok {
			return both, false
		}
	}
	return both, true
}

// watchBoth returns both outcomes of a pair, with their phases. Only an engine that has phases is run again.
func (s *search) watchBoth(ctx context.Context, pair runPair) (both [2]*outcome, ok bool) {
	a, b := pair.runs[0], pair.runs[1]
	suffices := func(run pairedRun) bool {
		o := run.known
		return o != nil && o.tick == run.config.until && o.step != nil && run.side.can().Observe == nil
	}
	if suffices(a) && suffices(b) {
		return [2]*outcome{a.known, b.known}, true
	}
	pair.runs[0].config.watch, pair.runs[1].config.watch = true, true
	return s.runBoth(ctx, pair, [2]executable{a.side.build.executable, b.side.build.executable})
}

// examine finds the phase and the fields in which two runs diverge. It returns nil if it cannot repeat them.
func (s *search) examine(ctx context.Context, pair runPair) *difference {
	if pair.runs[0].name != "" {
		s.report.Runs = []string{pair.runs[0].name, pair.runs[1].name}
	}
	plain, ok := s.watchBoth(ctx, pair)
	if !ok {
		s.problem("The two runs could not be repeated to look into them.")
		return nil
	}
	steps := [2]*rerun.Step{plain[0].step, plain[1].step}
	if ofA, ofB := rerun.ReorderedPhases(steps[0], steps[1]); ofA != nil {
		s.finding("The phases run in another order:\n  a runs %s\n  b runs %s", join(ofA), join(ofB))
	}
	parting := rerun.FindParting(steps[0], steps[1], nil)
	s.report.Phase = parting.CertainPhase()
	d := difference{runPair: pair, plain: plain, states: parting.States}
	s.addChanges(ctx, &d, parting.States)
	s.report.Changes = slices.Clone(d.changes[:min(len(d.changes), maxChanges)])
	s.addChanges(ctx, &d, [2]state.Snapshot{steps[0].After, steps[1].After})
	return &d
}

// maxChanges is how many changes a report lists.
const maxChanges = 32

// difference is what the runs of a pair have shown.
type difference struct {
	runPair
	plain   [2]*outcome       // without probes
	states  [2]state.Snapshot // the first that differ
	fields  []state.Change    // that differ in those states, and then at the end of the tick
	changes []Change          // the same, for people

	lastStates [2]state.Snapshot // whose changes were added last

	probed      bool         // findLeads has been called
	instruction *instruction // of the script in which the cause lies; nil if none is known
}

// A run is long if it has both this many ticks and this duration.
const (
	longRunTicks = 2000
	longRunTime  = 500 * time.Millisecond
)

// isLong reports whether the runs are too long to repeat with probes, unless nothing else finds the line.
func (d *difference) isLong() bool {
	o := d.plain[1]
	return o.config.until-o.config.from > longRunTicks && o.took > longRunTime
}

func (s *search) addChanges(ctx context.Context, d *difference, states [2]state.Snapshot) {
	d.fields = slices.AppendSeq(d.fields, state.Diff(states[0], states[1]))
	d.lastStates = states
	d.changes = append(d.changes, s.describeChanges(ctx, d.runs[1], states)...)
}

// diffStates compares two states as diff does. It returns nil if it cannot.
func (s *search) diffStates(ctx context.Context, of pairedRun, states [2]state.Snapshot) *desync.Report {
	header := *of.side.timeline.header()
	header.Evidence = replay.EvidenceHash
	var inputs [2]*desync.Side
	for i, now := range states {
		recorded, err := recordStep(&header, of.config.until, state.Snapshot{}, nil, now)
		if err != nil {
			s.problem("A state cannot be compared: %v", err)
			return nil
		}
		inputs[i] = recorded
	}
	diff, err := inputs[0].Diff(ctx, inputs[1], desync.Options{Driver: s.Driver, Tick: &of.config.until})
	if err != nil {
		s.problem("Two states cannot be compared: %v", err)
		return nil
	}
	return diff
}

// describeChanges puts the difference of two states in the game's words.
func (s *search) describeChanges(ctx context.Context, of pairedRun, states [2]state.Snapshot) (changes []Change) {
	diff := s.diffStates(ctx, of, states)
	if diff == nil {
		return nil
	}
	for _, c := range diff.Changes {
		texts, own := diff.Texts[c.Path]
		if !own {
			texts = [2]string{c.A.Text, c.B.Text}
		}
		row, _ := splitPath(c.Path)
		isSameStream := func(draws desync.Change) bool {
			return strings.HasPrefix(c.Path, strings.TrimSuffix(draws.Path, "Draws"))
		}
		changes = append(changes, Change{c, diff.Labels[row], texts, slices.ContainsFunc(diff.Streams, isSameStream)})
	}
	return changes
}

// name returns the path of a differing field, as a [Change] spells it.
func (d *difference) name(p state.Path) string {
	return state.NameIn(d.states[0].Schema, p, d.states[0], d.states[1], d.lastStates[0], d.lastStates[1])
}
