package why

import (
	"context"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay/desync"
)

// diagnose settles the kind of fault, and then looks for its line. A build that disagrees
// with itself comes first, since two of those cannot be compared.
func (s *search) diagnose(ctx context.Context) {
	a, b := s.sides[0], s.sides[1]
	if first := a.course.source().First(); first == s.tick && first > 0 && first == b.course.source().First() {
		s.report.Kind = Unknown
		s.problem("Neither file holds a tick before %d, so the difference is older than both.", first)
		return
	}
	s.tryStarts(ctx, a)
	s.tryStarts(ctx, b)
	defer s.noteUntestedRestore()
	for _, explains := range []func(context.Context, *side) bool{
		s.isNondeterministic, s.hasHiddenState, s.misappliesOrders, s.isDisturbed,
	} {
		if explains(ctx, b) || explains(ctx, a) {
			return
		}
	}
	switch {
	case s.wasWrittenTo(ctx, b) || s.wasWrittenTo(ctx, a):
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

// noteUntestedRestore is for a fault that a save of the game's own may as well explain.
func (s *search) noteUntestedRestore() {
	for _, d := range s.sides {
		if d.can().Save != nil && !d.isReproduced() {
			s.finding("If %s was saved and restored, that may be the cause; audit --engine tests it.", d.letter())
		}
	}
}

// filesShowOtherCode reports whether the headers alone prove that the two builds differ.
func (s *search) filesShowOtherCode() bool {
	diff := s.report.Diff
	return diff.Compiled > 0 || diff.A.Rules != diff.B.Rules
}

// reproducing returns the last of a side's trials that gives its recorded state, or nil.
func (d *side) reproducing() *runs {
	for _, r := range slices.Backward(d.starts) {
		if r.first().follows {
			return &r
		}
	}
	return nil
}

func (d *side) isReproduced() bool { return d.reproducing() != nil }

// isAstray reports whether a side's build runs up to the bad tick, and misses its state.
func (s *search) isAstray(d *side) bool {
	o := d.starts[0].first()
	return !d.isReproduced() && !o.failed && !o.crashed && o.tick == s.tick
}

func (s *search) noteWrongBuild(d *side) {
	if d.isReproduced() || d.starts[0].first().failed {
		return
	}
	advice := d.otherBuild()
	if advice == "" {
		advice = "Name the one that did with --source-" + d.letter() + " or --engine-" + d.letter() + "."
	}
	s.problem("%s does not reproduce %s, and may not be the one that made the file.\n%s",
		capital(d.build.name), d.letter(), advice)
}

func (s *search) isNondeterministic(ctx context.Context, d *side) bool {
	r, found := earliestSplit(d.starts)
	if !found {
		return false
	}
	s.blame(Nondeterministic, d)
	s.finding("In %d runs %s, %s had %d outcomes.", len(r.outcomes), r.plan.name(), d.build.name, len(r.distinct()))
	p := r.plan
	p.until = r.firstEnd()
	s.setTick(p.until)
	before := s.stateBefore(ctx, d.course, p.until)
	if before.Schema != nil && p.from+1 < p.until && d.takesStates() {
		near := d.course.fromState(p.until-1, before, p.until)
		if len(s.repeat(ctx, d.build.launch, near, runsFromState).distinct()) > 1 {
			p = near
		}
	}
	s.examine(ctx, contrast{arms: [2]arm{{"one run", d, p}, {"another", d, p}}, flaky: true})
	return true
}

// hasHiddenState looks for two starts of which only one gives the recorded state.
func (s *search) hasHiddenState(ctx context.Context, d *side) bool {
	good := d.reproducing()
	bad := slices.IndexFunc(d.starts, func(r runs) bool {
		return !r.first().failed && r.first().tick == s.tick && !r.first().follows
	})
	if good == nil || bad < 0 {
		return false
	}
	s.blame(HiddenState, d)
	s.finding("%s reproduces %s %s, but not %s.", capital(d.build.name), d.letter(), good.plan.name(),
		d.starts[bad].plan.name())
	plans := [2]plan{good.plan, d.starts[bad].plan}
	if plans[0].from > plans[1].from || plans[0].from == plans[1].from && plans[0].restore.Schema != nil {
		plans[0], plans[1] = plans[1], plans[0]
	}
	if !s.hasStaleCache(ctx, d, plans[0]) {
		s.examine(ctx, contrast{arms: [2]arm{{plans[0].name(), d, plans[0]}, {plans[1].name(), d, plans[1]}}})
	}
	return true
}

// hasStaleCache checks the caches on every tick of a plan. It reports whether it has found
// the line that leaves one stale, which takes the source of a side that does not.
func (s *search) hasStaleCache(ctx context.Context, d *side, p plan) bool {
	if d.can().CheckCaches == nil {
		return false
	}
	checking := func(d *side, p plan) *outcome {
		p.caches = true
		o := s.run(ctx, d.build.launch, p)
		result := s.addTrial("with the caches checked", d, oneRun(p, o))
		if !o.failed && o.stale == "" && !o.crashed {
			result.Text = "none is stale"
		}
		return o
	}
	o := checking(d, p)
	if o.stale == "" {
		return false
	}
	s.report.Cache = o.stale
	s.finding("From tick %d on, %s.", o.tick, o.stale)
	other := s.sides[1-d.index]
	if other.build == d.build || other.build.source == nil || d.build.source == nil || other.can().CheckCaches == nil {
		return false
	}
	var c contrast
	for i, d := range s.sides {
		c.arms[i] = arm{side: d, plan: d.course.fromStart(o.tick)}
	}
	if own := checking(other, c.arms[other.index].plan); own.follows && own.stale == "" {
		s.examine(ctx, c)
	}
	return len(s.report.Lines) > 0
}

func (s *search) misappliesOrders(_ context.Context, d *side) bool {
	m := s.report.Diff.Misapplied
	if m == nil || m.Side != d.letter() || d.isReproduced() && m.Tick == s.tick {
		return false
	}
	s.blame(Inputs, d)
	return true
}

// compareBuilds takes two builds that each give their own side.
func (s *search) compareBuilds(ctx context.Context) {
	var c contrast
	for i, d := range s.sides {
		c.arms[i] = arm{side: d, plan: d.reproducing().plan}
	}
	s.report.Kind = Code
	s.examine(ctx, c)
	a, b := s.sides[0].madeBy(), s.sides[1].madeBy()
	if a.Target() == b.Target() {
		return
	}
	s.finding("a is built for %s, and b for %s.", a.Target(), b.Target())
	lines := s.report.Lines
	sameSource := s.sides[0].reader.Header().Build.Version == s.sides[1].reader.Header().Build.Version
	if len(lines) > 0 {
		sameSource = !slices.Contains([]Role{Edited, Added, Removed, Moved}, lines[0].Role)
	}
	if sameSource {
		s.report.Kind = Platform
	}
}
