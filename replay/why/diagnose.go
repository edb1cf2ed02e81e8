package why

import (
	"context"
	"fmt"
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
	s.tryStarts(ctx)
	explainedBy := func(tests ...func(context.Context, *builtSide) bool) bool {
		return slices.ContainsFunc(tests, func(explains func(context.Context, *builtSide) bool) bool {
			return explains(ctx, b) || explains(ctx, a)
		})
	}
	if explainedBy(s.hasMemoryFault, s.isNondeterministic, s.hasHiddenState, s.misappliesOrders, s.isDisturbed,
		s.hasOutsideWriter) {
		return
	}
	switch {
	case s.report.Diff.Cause == desync.CauseOrders:
		s.report.Kind = Inputs
	case a.isReproduced() && b.isReproduced():
		s.compareBuilds(ctx)
	case s.filesShowOtherCode():
		s.report.Kind = Code
	case explainedBy(s.isSeldomNondeterministic, s.hasWritingRecorder, s.dependsOnEarlierMatch):
		return
	default:
		s.report.Kind = Unknown
	}
	s.noteUnreproduced(a)
	s.noteUnreproduced(b)
}

// filesShowOtherCode reports whether the headers alone prove that the two builds differ.
func (s *search) filesShowOtherCode() bool {
	diff := s.report.Diff
	return diff.Compiled > 0 || diff.A.Rules != diff.B.Rules
}

// reproducing returns the first run of a side's last trial that gives its recorded state, or nil. A run from
// the engine's own save does not count, since what that loses may be the cause.
func (side *builtSide) reproducing() *outcome {
	for _, r := range slices.Backward(side.trials) {
		if r[0].reproduced && r[0].config.checkpoint == nil {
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

// noteUnreproduced says that a side's build has not given its file. It doubts the build only on evidence.
func (s *search) noteUnreproduced(side *builtSide) {
	first, name := side.trials[0][0], capital(side.build.name)
	if side.isReproduced() || first.failed {
		return
	}
	doubt := s.doubtOf(side)
	if doubt == "" && first.tick < s.tick {
		doubt = fmt.Sprintf("It leaves the file at tick %d. Name the one that made it with --source-%s or "+
			"--engine-%[2]s.", first.tick, side.letter())
	}
	if doubt == "" {
		s.problem("%s follows %s up to the bad tick, but no trial gives its state there.", name, side.letter())
		return
	}
	s.problem("%s does not reproduce %s, and may not be the one that made the file.\n%s", name, side.letter(), doubt)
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
		pair.runs[i] = pairedRun{side: side, config: side.reproducing().config, known: side.reproducing()}
	}
	s.report.Kind = Code
	d := s.examine(ctx, pair)
	sameSource := s.confirmEdits(ctx, d)
	a, b := s.sides[0].madeBy(), s.sides[1].madeBy()
	if a.Target() == b.Target() {
		s.findLeads(ctx, d)
		return
	}
	s.finding("a is built for %s, and b for %s.", a.Target(), b.Target())
	if s.isConfirmed() {
		if s.sides[0].spec.Source == s.sides[1].spec.Source { // so the edit is in a file for one platform
			s.report.Kind = Platform
		}
		return
	}
	s.confirmPlatform(ctx, d)
	s.findLeads(ctx, d)
	if lines := s.report.Lines; len(lines) > 0 {
		sameSource = sameSource || !slices.Contains([]Role{Edited, Added, Removed, Moved}, lines[0].Role)
	} else if s.sides[0].Reader.Header().Build.Version == s.sides[1].Reader.Header().Build.Version {
		sameSource = true
	}
	if sameSource {
		s.report.Kind = Platform
	}
}
