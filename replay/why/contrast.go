package why

import (
	"context"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/desync"
	"github.com/kbot-replay/kbot-replay/replay/internal/rerun"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// contrast is two runs that show the fault in the same last tick.
type contrast struct {
	arms  [2]arm
	flaky bool // the two are alike, and differ only now and then
}

// arm is one of those.
type arm struct {
	name string // "" if it stands for its side
	side *side
	plan plan
}

// flakyAttempts is how often a flaky build is run to get a second outcome.
const flakyAttempts = 40

// runBoth runs a contrast. It reports false if either arm does not come to its last tick.
func (s *search) runBoth(ctx context.Context, c contrast, launches [2]launch) (both [2]*outcome, ok bool) {
	for i, a := range c.arms {
		arrives := func(o *outcome) bool { return !o.failed && !o.crashed && o.tick == a.plan.until }
		for attempt := 0; attempt == 0 || c.flaky && attempt < flakyAttempts; attempt++ {
			both[i] = s.run(ctx, launches[i], a.plan)
			ok = arrives(both[i]) && (i == 0 || !c.flaky || both[1].hash != both[0].hash)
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

// examine finds the phase and the fields in which two runs part, and then the line.
func (s *search) examine(ctx context.Context, c contrast) {
	if c.arms[0].name != "" {
		s.report.Runs = []string{c.arms[0].name, c.arms[1].name}
	}
	watched := c
	watched.arms[0].plan.watch, watched.arms[1].plan.watch = true, true
	plain, ok := s.runBoth(ctx, watched, [2]launch{c.arms[0].side.build.launch, c.arms[1].side.build.launch})
	if !ok {
		s.problem("The two runs could not be repeated to look into them.")
		return
	}
	steps := [2]*rerun.Step{plain[0].step, plain[1].step}
	if ofA, ofB := rerun.ReorderedPhases(steps[0], steps[1]); ofA != nil {
		s.finding("The phases run in another order:\n  a runs %s\n  b runs %s", join(ofA), join(ofB))
	}
	parting := rerun.FindParting(steps[0], steps[1], nil)
	s.report.Phase = parting.CertainPhase()
	d := difference{contrast: c, plain: plain, states: parting.States}
	s.addChanges(ctx, &d, parting.States)
	s.report.Changes = slices.Clone(d.changes[:min(len(d.changes), maxChanges)])
	s.addChanges(ctx, &d, [2]state.Snapshot{steps[0].After, steps[1].After})
	s.findLines(ctx, &d)
	s.findScript(&d)
}

// maxChanges is how many a report lists.
const maxChanges = 32

// difference is what is known of a contrast from runs without probes.
type difference struct {
	contrast
	plain   [2]*outcome
	states  [2]state.Snapshot // the first that differ
	fields  []state.Change    // in those, and then at the end of the tick
	changes []Change          // the same, for people

	lastStates [2]state.Snapshot // whose changes were added last

	instruction *instruction // that the cause runs under; nil if none is known
}

func (s *search) addChanges(ctx context.Context, d *difference, states [2]state.Snapshot) {
	d.fields = slices.AppendSeq(d.fields, state.Diff(states[0], states[1]))
	d.lastStates = states
	d.changes = append(d.changes, s.describeChanges(ctx, d.arms[1], states)...)
}

// describeChanges puts the difference of two states in the game's words, as diff does.
func (s *search) describeChanges(ctx context.Context, of arm, states [2]state.Snapshot) (changes []Change) {
	header := *of.side.course.header()
	header.Evidence = replay.EvidenceHash
	var inputs [2]*desync.Side
	for i, now := range states {
		file, err := recordStep(&header, of.plan.until, state.Snapshot{}, nil, now)
		if err == nil {
			inputs[i], err = desync.Read("", file)
		}
		if err != nil {
			s.problem("A state cannot be compared: %v", err)
			return nil
		}
	}
	diff, err := inputs[0].Diff(ctx, inputs[1], desync.Options{Driver: s.Driver, Tick: &of.plan.until})
	if err != nil {
		s.problem("Two states cannot be compared: %v", err)
		return nil
	}
	for _, c := range diff.Changes {
		texts, own := diff.Texts[c.Path]
		if !own {
			texts = [2]string{c.A.Text, c.B.Text}
		}
		row, _ := splitPath(c.Path)
		isItsStream := func(draws desync.Change) bool {
			return strings.HasPrefix(c.Path, strings.TrimSuffix(draws.Path, "Draws"))
		}
		changes = append(changes, Change{c, diff.Labels[row], texts, slices.ContainsFunc(diff.Streams, isItsStream)})
	}
	return changes
}

// name gives one of the fields as its change does.
func (d *difference) name(p state.Path) string {
	return state.NameIn(d.states[0].Schema, p, d.states[0], d.states[1], d.lastStates[0], d.lastStates[1])
}
