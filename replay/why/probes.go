package why

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/kbot-replay/kbot-replay/replay/why/internal/blame"
	"github.com/kbot-replay/kbot-replay/replay/why/internal/match"
	"github.com/kbot-replay/kbot-replay/replay/why/internal/source"
	"github.com/kbot-replay/kbot-replay/replay/why/internal/trace"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// findLines runs a contrast with probes. If those change its result, it tries fewer.
func (s *search) findLines(ctx context.Context, d *difference) {
	var missing []string
	for _, a := range d.arms {
		if a.side.Source == "" && a.side.Engine != nil {
			missing = append(missing, "--source-"+a.side.letter())
		}
	}
	if missing != nil {
		s.finding("To find the line, give %s.", strings.Join(slices.Compact(missing), " and "))
	}
	if d.arms[0].side.build.source == nil || d.arms[1].side.build.source == nil {
		return
	}
	first := source.Quick
	if d.arms[0].side.madeBy().Target() != d.arms[1].side.madeBy().Target() {
		first = source.Optimised // the difference may be the optimiser's
	}
	for how := first; how <= source.Light; how++ {
		builds, err := s.buildProbed(ctx, d.contrast, how)
		if err != nil {
			s.problem("The probes cannot be put in: %v", err)
			return
		}
		faithful, err := s.compareProbed(ctx, d, builds)
		if err != nil {
			s.problem("The traces cannot be compared: %v", err)
		}
		if faithful && how == source.Light {
			s.finding("The full probes changed the result, so fewer were used.")
		}
		if faithful || err != nil {
			return
		}
	}
	s.problem("No run with probes gives the result of one without, so no line is named.\n" +
		"Either the probes change it, or the source is not that of the engine.")
}

func (s *search) buildProbed(ctx context.Context, c contrast, how source.Probing) (both [2]*source.Probed, err error) {
	var building errgroup.Group
	for i, a := range c.arms {
		b := a.side.build
		if b.probed[how] != nil || i == 1 && b == c.arms[0].side.build {
			continue
		}
		building.Go(func() (err error) {
			s.progress("building %s with probes", b.name)
			b.probed[how], err = b.source.Probe(ctx, how)
			return err
		})
	}
	err = building.Wait()
	return [2]*source.Probed{c.arms[0].side.build.probed[how], c.arms[1].side.build.probed[how]}, err
}

// compareProbed fills in the lines and the writes, unless the probes change a result.
func (s *search) compareProbed(ctx context.Context, d *difference, builds [2]*source.Probed) (
	faithful bool, err error,
) {
	s.progress("comparing two runs with probes")
	m := match.Programs(builds[0].Program, builds[1].Program)
	edited := builds[0].Program.Digest != builds[1].Program.Digest
	var cutOff, foundEdit bool
	for _, from := range d.probings() {
		files, faithful, err := s.runProbed(ctx, d, builds, from)
		if !faithful || err != nil {
			return faithful, err
		}
		traces, err := trace.Compare(m, files)
		if err != nil {
			return true, err
		}
		cutOff = cutOff || traces[0].CutOff || traces[1].CutOff
		causes, writes := blame.Find(m, traces, blame.Options{Fields: d.fields, Flaky: d.flaky, Edited: edited})
		if len(causes) == 0 {
			continue
		}
		first := causes[0]
		foundEdit = first.InSource()
		d.instruction = instructionAt(first.Step)
		s.report.Lines = linesOf(m, causes, d.states[1].Schema)
		s.report.Writes = writesOf(m, writes, d, s.report.Lines[0].Entity)
		if first.InSource() && first.Firm && first.Reaches || !edited && first.Reason != blame.Outside {
			return true, nil
		}
	}
	if cutOff && (edited && !foundEdit || len(s.report.Lines) == 0) {
		s.problem("Only the start of the runs was compared, since a trace passes its limit. Try a smaller match.")
	}
	if len(s.report.Lines) == 0 {
		s.problem("The two traces show no line at which the runs part.")
	}
	return true, nil
}

// probings lists what is traced in turn. The last tick alone is far the least work, but two
// builds may already differ in what they load.
func (d *difference) probings() []probing {
	a, b := d.arms[0], d.arms[1]
	switch steps := max(a.plan.until-a.plan.from, b.plan.until-b.plan.from); {
	case steps == 0 && a.side == b.side:
		return []probing{wholeMatch}
	case steps == 0:
		return []probing{wholeProcess}
	case steps == 1 && a.side != b.side:
		return []probing{lastTick, wholeProcess}
	}
	return []probing{lastTick}
}

// runProbed returns the traces of a contrast, if both runs end as they did without probes.
func (s *search) runProbed(ctx context.Context, d *difference, builds [2]*source.Probed, from probing) (
	files [2][]byte, faithful bool, err error,
) {
	c := d.contrast
	var launches [2]launch
	for i, a := range c.arms {
		c.arms[i].plan.probing = from
		launches[i] = launch{
			name: a.side.build.name + " with probes", command: builds[i].Command, env: a.side.build.env,
			trace: filepath.Join(s.work, "trace-"+letters[i]), broken: new(atomic.Bool),
		}
	}
	both, faithful := s.runBoth(ctx, c, launches)
	for i := range both {
		faithful = faithful && (c.flaky || both[i].hash == d.plain[i].hash)
	}
	s.addProbedTrial(d, both, faithful)
	if faithful && c.flaky {
		d.fields, d.changes = nil, nil // these two runs have their own
		s.addChanges(ctx, d, [2]state.Snapshot{both[0].step.After, both[1].step.After})
	}
	for i := 0; i < len(files) && faithful && err == nil; i++ {
		files[i], err = os.ReadFile(launches[i].trace)
	}
	return files, faithful, err
}

func (s *search) addProbedTrial(d *difference, both [2]*outcome, faithful bool) {
	const name = "with probes"
	if d.arms[0].side != d.arms[1].side {
		for i, a := range d.arms {
			if both[i] != nil {
				s.addTrial(name, a.side, oneRun(a.plan, both[i]))
			}
		}
		return
	}
	result := s.addTrial(name, d.arms[0].side, oneRun(d.arms[0].plan, both[0]))
	switch {
	case !faithful:
		result.Text = "gives other results"
	case d.flaky:
		result.Text = "two runs differ"
	default:
		result.Text = "gives the same two results"
	}
}
