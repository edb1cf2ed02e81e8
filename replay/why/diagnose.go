package why

import (
	"context"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay/desync"
)

// diagnose finds the kind of fault, and then its line. It first tests whether a build disagrees with
// itself, since such a build cannot be compared with another.
func (s *search) diagnose(ctx context.Context) {
	a, b := s.sides[0], s.sides[1]
	if first := a.timeline.source().First(); first == s.tick && first > 0 && first == b.timeline.source().First() {
		s.report.Kind = Unknown
		s.problem("Neither file holds a tick before %d, so the difference is older than both.", first)
		return
	}
	s.tryStarts(ctx, a)
	s.tryStarts(ctx, b)
	defer s.noteUntestedRestore()
	for _, explains := range []func(context.Context, *builtSide) bool{
		s.isNondeterministic, s.hasHiddenState, s.misappliesOrders, s.isDisturbed,
	} {
		if explains(ctx, b) || explains(ctx, a) {
			return
		}
	}
	switch {
	case s.hasOutsideWriter(ctx, b) || s.hasOutsideWriter(ctx, a):
		return
	case s.report.Diff.Cause == desync.CauseOrders:
		s.report.Kind = Inputs
	case a.isReproduced() && b.isReproduced():
		s.compareBuilds(ctx)
	case s.filesShowOtherCode():
		s.report.Kind = Code
	default:
		s.report.Kind = Unknown
	}
	s.noteWrongBuild(a)
	s.noteWrongBuild(b)
}

// noteUntestedRestore notes that the game's own save and restore, which no trial uses, may be the cause.
func (s *search) noteUntestedRestore() {
	for _, side := range s.sides {
		if side.can().Save != nil && !side.isReproduced() {
			s.finding("If %s was saved and restored, that may be the cause; audit --engine tests it.", side.letter())
		}
	}
}

// filesShowOtherCode reports whether the headers alone prove that the two builds differ.
func (s *search) filesShowOtherCode() bool {
	diff := s.report.Diff
	return diff.Compiled > 0 || diff.A.Rules != diff.B.Rules
}

// reproducing returns the first run of a side's last trial that gives its recorded state, or nil.
func (side *builtSide) reproducing() *outcome {
	for _, r := range slices.Backward(side.trials) {
		if r[0].reproduced {
			return r[0]
		}
	}
	return nil
}

func (side *builtSide) isReproduced() bool { return side.reproducing() != nil }

// missesBadTick reports whether a side's build runs up to the bad tick, but never gives its recorded state.
func (s *search) missesBadTick(side *builtSide) bool {
	o := side.trials[0][0]
	return !side.isReproduced() && !o.failed && !o.crashed && o.tick == s.tick
}

func (s *search) noteWrongBuild(side *builtSide) {
	if side.isReproduced() || side.trials[0][0].failed {
		return
	}
	advice := side.buildMismatch()
	if advice == "" {
		advice = "Name the one that did with --source-" + side.letter() + " or --engine-" + side.letter() + "."
	}
	s.problem("%s does not reproduce %s, and may not be the one that made the file.\n%s",
		capital(side.build.name), side.letter(), advice)
}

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
	before := s.stateBefore(ctx, side.timeline, config.until)
	if before.Schema != nil && config.from+1 < config.until && side.canRestore() {
		near := side.timeline.fromState(config.until-1, before, config.until)
		if len(s.repeat(ctx, side.build.executable, near, runsFromState).distinct()) > 1 {
			config = near
		}
	}
	s.examine(ctx, runPair{runs: [2]pairedRun{{"one run", side, config}, {"another", side, config}}, flaky: true})
	return true
}

// hasHiddenState looks for two starts of which only one gives the recorded state.
func (s *search) hasHiddenState(ctx context.Context, side *builtSide) bool {
	good := side.reproducing()
	bad := slices.IndexFunc(side.trials, func(r trialRuns) bool {
		return !r[0].failed && r[0].tick == s.tick && !r[0].reproduced
	})
	if good == nil || bad < 0 {
		return false
	}
	s.blame(HiddenState, side)
	early, late := good.config, side.trials[bad][0].config
	s.finding("%s reproduces %s %s, but not %s.", capital(side.build.name), side.letter(), early.name(), late.name())
	if early.from > late.from || early.from == late.from && early.restore.Schema != nil {
		early, late = late, early
	}
	if !s.hasStaleCache(ctx, side, early) {
		s.examine(ctx, runPair{runs: [2]pairedRun{{early.name(), side, early}, {late.name(), side, late}}})
	}
	return true
}

// hasStaleCache checks the caches on every tick of a run. It reports whether it has found the line that
// leaves a cache stale. That takes the source of the other side, which must keep the cache up to date.
func (s *search) hasStaleCache(ctx context.Context, side *builtSide, config runConfig) bool {
	if side.can().CheckCaches == nil {
		return false
	}
	checking := func(side *builtSide, config runConfig) *outcome {
		config.caches = true
		o := s.run(ctx, side.build.executable, config)
		result := s.addTrial("with the caches checked", side, o)
		if !o.failed && o.stale == "" && !o.crashed {
			result.Text = "none is stale"
		}
		return o
	}
	o := checking(side, config)
	if o.stale == "" {
		return false
	}
	s.report.Cache = o.stale
	s.finding("From tick %d on, %s.", o.tick, o.stale)
	other := s.sides[1-side.index]
	twoSources := other.build != side.build && other.build.source != nil && side.build.source != nil
	if !twoSources || other.can().CheckCaches == nil {
		return false
	}
	var pair runPair
	for i, side := range s.sides {
		pair.runs[i] = pairedRun{side: side, config: side.timeline.fromStart(o.tick)}
	}
	if own := checking(other, pair.runs[other.index].config); own.reproduced && own.stale == "" {
		s.examine(ctx, pair)
	}
	return len(s.report.Lines) > 0
}

func (s *search) misappliesOrders(_ context.Context, side *builtSide) bool {
	m := s.report.Diff.Misapplied
	if m == nil || m.Side != side.letter() || side.isReproduced() && m.Tick == s.tick {
		return false
	}
	s.blame(Inputs, side)
	return true
}

// compareBuilds explains the difference of two builds that each reproduce their own side.
func (s *search) compareBuilds(ctx context.Context) {
	var pair runPair
	for i, side := range s.sides {
		pair.runs[i] = pairedRun{side: side, config: side.reproducing().config}
	}
	s.report.Kind = Code
	s.examine(ctx, pair)
	a, b := s.sides[0].madeBy(), s.sides[1].madeBy()
	if a.Target() == b.Target() {
		return
	}
	s.finding("a is built for %s, and b for %s.", a.Target(), b.Target())
	lines := s.report.Lines
	sameSource := s.sides[0].Reader.Header().Build.Version == s.sides[1].Reader.Header().Build.Version
	if len(lines) > 0 {
		sameSource = !slices.Contains([]Role{Edited, Added, Removed, Moved}, lines[0].Role)
	}
	if sameSource {
		s.report.Kind = Platform
	}
}
