package why

// An experiment is a patch of a side's source, a build, and a run that is judged by how it ends. A line is confirmed
// if the difference is gone in a build without what that line does, and is there in the control, which is the same
// build with it. Each kind of fault has its experiments in a file of its name.

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/tools/go/packages"

	"github.com/kbot-replay/kbot-replay/replay/internal/fields"
	"github.com/kbot-replay/kbot-replay/replay/why/internal/bisect"
	"github.com/kbot-replay/kbot-replay/replay/why/internal/probe"
	"github.com/kbot-replay/kbot-replay/replay/why/internal/source"
	"github.com/kbot-replay/kbot-replay/replay/why/internal/switches"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// DefaultBudget is how long the experiments of one search may take, unless the [Options] say otherwise.
const DefaultBudget = 4 * time.Minute

// withinBudget calls a function that makes experiments, with a context that ends when their time is spent.
func (s *search) withinBudget(ctx context.Context, experiments func(context.Context)) {
	budget, began := cmp.Or(s.Budget, DefaultBudget), time.Now()
	ctx, cancel := context.WithTimeout(ctx, budget-s.spent)
	defer cancel()
	experiments(ctx)
	s.spent += time.Since(began)
	if ctx.Err() != nil {
		s.problem("The experiments were stopped after %v; --budget sets that limit.", budget)
	}
}

// verdict is what has become of a difference in an experiment.
type verdict int

const (
	void    verdict = iota // the build does not compile, or cannot be run
	astray                 // it crashes, or leaves the file before the bad tick
	remains                // it comes to the bad tick, but not to the wanted state
	gone
)

// experiment is a run of a side, and the run whose state it should give once the cause is taken away.
type experiment struct {
	*search
	side   *builtSide
	config runConfig
	want   *outcome
}

// experimentOn returns the experiment that should make one run of a pair give the other's state.
func (s *search) experimentOn(d *difference, run int) experiment {
	config := d.runs[run].config
	if config.checks == findParting {
		config.checks = lastTwo
	}
	return experiment{s, d.runs[run].side, config, d.plain[1-run]}
}

func (e experiment) source() *source.Source { return e.side.build.source }

func (e experiment) judge(o *outcome) verdict {
	switch {
	case o.failed:
		return void
	case !o.arrived():
		return astray
	case o.hash == e.want.hash || o.step != nil && agreeInSharedFields(e.want.step.After, o.step.After):
		return gone
	}
	return remains
}

// agreeInSharedFields reports whether two states have different fields, and are equal in all those that both have.
func agreeInSharedFields(a, b state.Snapshot) bool {
	shared, err := fields.New(fields.Fields{Ignore: state.UnsharedFields(a, b)})
	return err == nil && (shared != nil || !a.Schema.SameLayout(b.Schema)) && shared.SameStates(a, b)
}

// tentative returns the executable for a run that may well fail.
func (exe executable) tentative() executable {
	exe.mayFail, exe.broken = true, new(atomic.Bool)
	return exe
}

// executableOf limits the time for each answer, since a patch may make a loop endless.
func (e experiment) executableOf(binary source.Binary) executable {
	const least, slowdown = 15 * time.Second, 5
	exe := e.newExecutable(e.side.build.name, binary.Command, e.side.build.Env).tentative()
	exe.Timeout = least + slowdown*e.side.trials[0][0].took
	return exe
}

// try builds the side with a patch, and runs it. A short run must agree twice, since a patch may be flaky.
func (e experiment) try(ctx context.Context, patch source.Patch) verdict {
	binary, err := e.source().Compile(ctx, patch)
	if err != nil {
		return void
	}
	defer binary.Remove()
	o := e.run(ctx, e.executableOf(binary), e.config)
	if e.judge(o) == gone && o.took < longRunTime {
		o = e.run(ctx, e.executableOf(binary), e.config)
	}
	return e.judge(o)
}

// lineAt returns a line of the side's source.
func (e experiment) lineAt(ctx context.Context, file string, number int, role Role) Line {
	call, text := e.source().Place(ctx, file, number)
	return Line{Call: call, Text: text, Role: role}
}

func (s *search) isConfirmed() bool { return len(s.report.Lines) > 0 && s.report.Lines[0].Confirmed }

// addConfirmed makes some lines the answer. Each takes the values and callers of a lead at the same place. Of the
// other leads, only those that use a confirmed variable are kept.
func (s *search) addConfirmed(lines ...Line) {
	if len(lines) == 0 {
		return
	}
	leads := s.report.Lines
	s.report.Lines = []Line{}
	for _, line := range lines {
		isSame := func(other Line) bool { return other.File == line.File && other.Line == line.Line }
		if i := slices.IndexFunc(leads, isSame); i >= 0 && line.Callers == nil {
			line.Value, line.A, line.B = leads[i].Value, leads[i].A, leads[i].B
			line.Callers, line.Entity = leads[i].Callers, leads[i].Entity
		}
		leads = slices.DeleteFunc(leads, isSame)
		if !slices.ContainsFunc(s.report.Lines, isSame) {
			s.report.Lines = append(s.report.Lines, line)
		}
	}
	for _, lead := range leads {
		isUsed := func(line Line) bool { return line.Variable == lead.Variable }
		if lead.Variable != "" && slices.ContainsFunc(lines, isUsed) {
			s.report.Lines = append(s.report.Lines, lead)
		}
	}
}

// addLeads puts some leads before those that the report has, with no place twice.
func (s *search) addLeads(leads []Line) {
	all := slices.Concat(leads, s.report.Lines)
	s.report.Lines = []Line{}
	for _, line := range all {
		isSame := func(other Line) bool { return other.File == line.File && other.Line == line.Line }
		if !slices.ContainsFunc(s.report.Lines, isSame) && (line.Confirmed || len(s.report.Lines) < maxLines) {
			s.report.Lines = append(s.report.Lines, line)
		}
	}
}

// switchboard is an experiment on a build with switches, which needs no further build.
type switchboard struct {
	experiment
	exe      executable
	switches map[string]switches.Switch
	base     probe.Plan // of every run
}

// withSwitches builds the side with a family of switches, and any flags. It returns nil if it cannot.
func (e experiment) withSwitches(ctx context.Context, family switches.Family, flags map[string][]string) *switchboard {
	if e.source() == nil {
		return nil
	}
	e.progress("building %s for experiments", e.side.build.name)
	b := &switchboard{experiment: e}
	binary, err := e.source().Rewrite(ctx, func(list []*packages.Package, runtime string) (p source.Patch, err error) {
		b.base.Packages = nil
		for _, pkg := range list {
			b.base.Packages = append(b.base.Packages, switches.RuntimePath(pkg))
		}
		p.Flags = flags
		b.switches, p.Files, err = switches.Insert(list, runtime, family)
		return p, err
	})
	if err != nil {
		if ctx.Err() == nil {
			e.problem("%s cannot be built for experiments: %v", capital(e.side.build.name), err)
		}
		return nil
	}
	b.exe = e.executableOf(binary)
	b.exe.probed = true
	return b
}

// configWith returns the config in which some switches have one setting, and all others another.
func (b *switchboard) configWith(keys []string, setting, others probe.Setting) runConfig {
	config, plan := b.config, b.base
	plan.Default, plan.Settings = others, map[string]probe.Setting{}
	for _, key := range keys {
		plan.Settings[key] = setting
	}
	config.plan = &plan
	return config
}

// runWith runs with every switch in one setting. It also returns what the switches have seen.
func (b *switchboard) runWith(ctx context.Context, setting probe.Setting) (o *outcome, log probe.Log) {
	o = b.run(ctx, b.exe, b.configWith(nil, setting, setting))
	_ = json.Unmarshal(o.trace, &log) // a run that has failed has seen nothing
	log.Reached = slices.DeleteFunc(log.Reached, func(key string) bool { return b.switches[key].File == "" })
	return o, log
}

// findSwitches returns the fewest switches that take the difference away, or nil. The control has none set.
func (b *switchboard) findSwitches(ctx context.Context) []string {
	control, natural := b.runWith(ctx, probe.Natural)
	if b.judge(control) != remains {
		return nil
	}
	if all, log := b.runWith(ctx, probe.Fixed); b.judge(all) == gone {
		return b.fewestOf(ctx, log.Reached)
	}
	return b.findAmongHarmful(ctx, natural.Reached, control)
}

// fewestOf takes switches that together take the difference away. It checks what is left of them once more, since
// a switch that has no line may have done that.
func (b *switchboard) fewestOf(ctx context.Context, keys []string) []string {
	removes := func(keys []string) bool {
		return b.judge(b.run(ctx, b.exe, b.configWith(keys, probe.Fixed, probe.Natural))) == gone
	}
	if fewest := bisect.Minimal(ctx, keys, removes); fewest != nil && removes(fewest) {
		return fewest
	}
	return nil
}

// findAmongHarmful is for switches of which some do harm, such as the reset of a table that is filled only once.
// It halves them, and drops any half that changes nothing.
func (b *switchboard) findAmongHarmful(ctx context.Context, keys []string, control *outcome) []string {
	if len(keys) < 2 {
		return nil
	}
	for half := range slices.Chunk(keys, (len(keys)+1)/2) {
		o := b.run(ctx, b.exe, b.configWith(half, probe.Fixed, probe.Natural))
		if b.judge(o) == gone {
			return b.fewestOf(ctx, half)
		}
		if o.ending == control.ending || ctx.Err() != nil {
			continue
		}
		if found := b.findAmongHarmful(ctx, half, control); found != nil {
			return found
		}
	}
	return nil
}

// switchRoles gives the role of the line of a switch.
var switchRoles = map[switches.Kind]Role{
	switches.MapOrder: MapOrder, switches.Goroutine: Goroutines, switches.Select: Selects, switches.Pool: Pool,
	switches.Clock: Clock, switches.Random: Random, switches.Variable: Declares, switches.Field: Declares,
	switches.Math: Math, switches.Conversion: Converts, switches.IntSize: Overflows,
}

// linesOf returns the lines of some switches, as leads.
func (b *switchboard) linesOf(ctx context.Context, keys []string) (lines []Line) {
	for _, key := range keys {
		at := b.switches[key]
		line := b.lineAt(ctx, at.File, at.Line, switchRoles[at.Kind])
		line.Variable = at.Name
		lines = append(lines, line)
	}
	return lines
}

// confirmAll confirms some lines by one experiment. If there are several, each was needed.
func confirmAll(lines []Line, format string, args ...any) []Line {
	if len(lines) > 1 {
		format += ". That takes all of these lines"
	}
	for i := range lines {
		lines[i].confirm(format, args...)
	}
	return lines
}
