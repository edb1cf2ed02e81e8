package why

import (
	"context"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/kbot-replay/kbot-replay/replay/why/internal/blame"
	"github.com/kbot-replay/kbot-replay/replay/why/internal/program"
	"github.com/kbot-replay/kbot-replay/replay/why/internal/source"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// findLeads repeats two runs with probes, to find the lines at which they diverge. It does nothing if that has been
// done, if a line has been confirmed, or if d is nil.
func (s *search) findLeads(ctx context.Context, d *difference) {
	if d != nil && !d.probed && !s.isConfirmed() {
		d.probed = true
		s.findLines(ctx, d)
		s.findScript(d)
	}
}

// findLines tries an optimised build if the quicker one changes a result.
func (s *search) findLines(ctx context.Context, d *difference) {
	var missing []string
	for _, run := range d.runs {
		if run.side.spec.Source == "" && run.side.spec.Engine != nil {
			missing = append(missing, "--source-"+run.side.letter())
		}
	}
	if missing != nil {
		s.finding("To find the line, give %s.", strings.Join(slices.Compact(missing), " and "))
	}
	a, b := d.runs[0].side, d.runs[1].side
	if a.build.source == nil || b.build.source == nil {
		return
	}
	modes := []bool{false, true}
	if a.madeBy().Target() != b.madeBy().Target() {
		modes = modes[1:] // the difference may be the optimiser's
	}
	for _, optimise := range modes {
		builds, err := s.buildProbed(ctx, a.build, b.build, optimise)
		if err != nil {
			s.problem("The probes cannot be put in: %v", err)
			return
		}
		faithful, err := s.compareProbed(ctx, d, builds)
		if err != nil {
			s.problem("The traces cannot be compared: %v", err)
		}
		if faithful || err != nil {
			return
		}
	}
	s.problem("No run with probes gives the result of one without, so they give no lead.\n" +
		"Either the probes change it, or the source is not that of the engine.")
}

// buildProbed compiles two builds with probes, unless that has been done. They may be the same build.
func (s *search) buildProbed(ctx context.Context, a, b *build, optimise bool) ([2]*source.Probed, error) {
	var building errgroup.Group
	for _, each := range slices.Compact([]*build{a, b}) {
		if each.probed[optimise] == nil {
			building.Go(func() (err error) {
				s.progress("building %s with probes", each.name)
				each.probed[optimise], err = each.source.Probe(ctx, optimise)
				return err
			})
		}
	}
	err := building.Wait()
	return [2]*source.Probed{a.probed[optimise], b.probed[optimise]}, err
}

// compareProbed fills in the lines and the writes of the report. The builds are not faithful if their
// probes change the result of a run, and then it fills in nothing.
func (s *search) compareProbed(ctx context.Context, d *difference, builds [2]*source.Probed) (
	faithful bool, err error,
) {
	s.progress("comparing two runs with probes")
	m := program.Match(builds[0].Program, builds[1].Program)
	var cutOff, foundEdit bool
	for _, scope := range d.traceScopes() {
		files, faithful := s.runProbed(ctx, d, builds, scope)
		if !faithful {
			return false, nil
		}
		found, err := blame.Find(m, files, d.fields, d.flaky)
		if err != nil {
			return true, err
		}
		cutOff = cutOff || found.CutOff
		if len(found.Causes) == 0 {
			continue
		}
		first := found.Causes[0]
		foundEdit = first.InSource()
		d.instruction = instructionAt(first.Step)
		s.report.Lines = linesOf(m, found.Causes, d.states[1].Schema)
		s.report.Writes = writesOf(m, found.Writes, d, s.report.Lines[0].Entity)
		if first.InSource() && first.EqualInputs && first.ReachesState || !m.Edited() && first.Reason != blame.Outside {
			return true, nil
		}
	}
	if cutOff && (m.Edited() && !foundEdit || len(s.report.Lines) == 0) {
		s.problem("Only the start of the runs was compared, since a trace passes its limit. Try a smaller match.")
	}
	if len(s.report.Lines) == 0 {
		s.problem("The two traces show no line at which the runs part.")
	}
	return true, nil
}

// traceScopes lists the scopes to try, in order. The last tick alone is by far the least work, but two
// builds may already differ in what they load.
func (d *difference) traceScopes() []traceScope {
	a, b := d.runs[0], d.runs[1]
	switch steps := max(a.config.until-a.config.from, b.config.until-b.config.from); {
	case steps == 0 && a.side == b.side:
		return []traceScope{wholeMatch}
	case steps == 0:
		return []traceScope{wholeProcess}
	case steps == 1 && a.side != b.side:
		return []traceScope{lastTick, wholeProcess}
	}
	return []traceScope{lastTick}
}

// runProbed runs a pair with probes. It returns the traces if both runs end as they did without probes.
func (s *search) runProbed(ctx context.Context, d *difference, builds [2]*source.Probed, scope traceScope) (
	files [2][]byte, faithful bool,
) {
	pair := d.runPair
	var executables [2]executable
	for i, run := range pair.runs {
		pair.runs[i].config.scope = scope
		executables[i] = s.newExecutable(run.side.build.name+" with probes", builds[i].Command, run.side.build.Env)
		executables[i].probed = true
	}
	both, faithful := s.runBoth(ctx, pair, executables)
	for i := range both {
		faithful = faithful && (pair.flaky || both[i].hash == d.plain[i].hash)
	}
	s.addProbedTrial(d, both, faithful)
	if faithful && pair.flaky {
		d.fields, d.changes = nil, nil // these two runs differ in their own way
		s.addChanges(ctx, d, [2]state.Snapshot{both[0].step.After, both[1].step.After})
	}
	if faithful {
		files = [2][]byte{both[0].trace, both[1].trace}
	}
	return files, faithful
}

func (s *search) addProbedTrial(d *difference, both [2]*outcome, faithful bool) {
	const name = "with probes"
	if d.runs[0].side != d.runs[1].side {
		for i, run := range d.runs {
			if both[i] != nil {
				s.addTrial(name, run.side, both[i])
			}
		}
		return
	}
	result := s.addTrial(name, d.runs[0].side, both[0])
	switch {
	case !faithful:
		result.Text = "gives other results"
	case d.flaky:
		result.Text = "two runs differ"
	default:
		result.Text = "gives the same two results"
	}
}
