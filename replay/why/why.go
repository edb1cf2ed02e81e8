// Package why finds the kind of fault behind a desync, and its line of source. [Find] does so, and
// returns a [Report].
//
// It finds the kind by trials: runs of each side's build in fresh processes. It finds leads
// by building the source again with probes, and comparing two runs of the bad tick. It confirms a
// line by an experiment: a build without what the line does, in which the difference is gone.
// Only the [Options] choose what is built or run.
package why

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/desync"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// BuildSpec says where the build of one side comes from.
type BuildSpec struct {
	// Source is a folder, or a revision of the git repository round the current folder.
	// With neither Source nor Engine, it is the current folder.
	Source string

	// Engine is a program with its arguments, as in [desync.Options]. The trials then run
	// on it, and Source is only for the probes.
	Engine []string

	// Env is added to the environment in which the side is built and run.
	Env []string
}

// Options says what [Find] may build and run.
type Options struct {
	A, B BuildSpec

	// Package is the main package of another game's engine, as "go build" takes it.
	Package string

	// Driver reads the files, as that of [desync.Options] does.
	Driver replay.Driver

	// Fallback is the Engine of a side whose source cannot be built. It may be nil.
	Fallback []string

	// Timeout, if not zero, is how long an engine has for each answer.
	Timeout time.Duration

	// Budget is how long the experiments may take in all. Zero stands for [DefaultBudget].
	Budget time.Duration

	// Progress, if not nil, is told of each long step as it begins.
	Progress func(step string)
}

// Find says why two replays differ. If pathB is "", side b is a run of the orders of a.
// If a build cannot be compiled or run, that is listed in the report's Problems, and is not an error.
func Find(ctx context.Context, pathA, pathB string, o Options) (*Report, error) {
	work, err := os.MkdirTemp("", "kbot-why-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(work)
	s := &search{Options: o, work: work, states: map[uint64]state.Snapshot{}}
	s.report = &Report{Lines: []Line{}, Writes: []Write{}, Trials: []Trial{}}
	s.sides = [2]*builtSide{{spec: o.A, index: 0}, {spec: o.B, index: 1}}
	for i, path := range []string{pathA, pathB} {
		if i == 1 && path == "" {
			break
		}
		reader, err := replay.OpenContext(ctx, path)
		if err != nil {
			return nil, replay.InFile(path, err)
		}
		defer reader.Close()
		s.sides[i].Side = desync.NewSide(path, reader)
	}
	if pathB == "" {
		err = s.fromOneFile(ctx)
	} else {
		err = s.fromTwoFiles(ctx)
	}
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	s.conclude()
	s.suggestDebugger()
	s.nameModules(ctx)
	return s.report, nil
}

// conclude sets the kind to Unknown if the search has explained nothing, unless the account proves
// that there is no difference.
func (s *search) conclude() {
	if s.report.Kind != "" || s.account.Result() == replay.Same {
		return
	}
	s.report.Kind = Unknown
	if err := s.account.Err(); err != nil {
		s.problem("The runs are not proved equal: %v.", err)
	}
}

// nameModules gives each line of a dependency its module.
func (s *search) nameModules(ctx context.Context) {
	for i := range s.report.Lines {
		line := &s.report.Lines[i]
		for _, side := range s.sides {
			if side.build != nil && side.build.source != nil && line.Module == "" {
				line.Module, line.File = side.build.source.CutModule(ctx, line.File)
			}
		}
	}
}

// search is the state of one call of [Find].
type search struct {
	Options
	work  string // a folder for temporary files
	sides [2]*builtSide
	tick  uint32 // the first bad tick

	states map[uint64]state.Snapshot // the cache of stateBefore, by hash
	spent  time.Duration             // on experiments

	mu      sync.Mutex     // guards Progress, the account and the report's Problems
	account replay.Account // of the two files, or of one and the run of its orders
	report  *Report
}

func (s *search) progress(format string, args ...any) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.Progress != nil {
		s.Progress(fmt.Sprintf(format, args...))
	}
}

func (s *search) problem(format string, args ...any) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if text := fmt.Sprintf(format, args...); !slices.Contains(s.report.Problems, text) {
		s.report.Problems = append(s.report.Problems, text)
	}
}

func (s *search) doubt(why error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.account.Doubt(why)
}

func (s *search) finding(format string, args ...any) {
	s.report.Findings = append(s.report.Findings, fmt.Sprintf(format, args...))
}

// setTick records the tick at which the runs diverge.
func (s *search) setTick(tick uint32) {
	s.tick = tick
	s.report.Tick = &tick
	s.report.Clock = s.sides[0].Reader.Header().Clock(tick)
}

// blame records the kind of fault, and the side that has it.
func (s *search) blame(kind Kind, at *builtSide) {
	s.report.Kind = kind
	s.report.Side = at.letter()
}

// explain looks for the cause of a difference that diff has found between the files.
func (s *search) explain(ctx context.Context, diff *desync.Report) error {
	s.report.Diff = diff
	s.tick = max(diff.A.First, diff.B.First) // if only the definitions differ
	if diff.Tick != nil {
		s.setTick(*diff.Tick)
	}
	if inputsExplain(diff) {
		s.report.Kind = Inputs
		s.findEditedScript()
		return nil
	}
	if diff.Tick == nil && diff.Range != nil {
		s.report.Kind = Unknown
		s.problem("The two differ within %v, but the files do not tell at which tick.\n"+
			"Record them with --evidence full.", diff.Range)
		return nil
	}
	if diff.A.Rules != diff.B.Rules {
		s.finding("a has rules revision %d, and b %d.", diff.A.Rules, diff.B.Rules)
	}
	if err := s.chooseStretches(); err != nil {
		return err
	}
	s.findBuilds(ctx, s.sides[:]...)
	s.diagnose(ctx)
	return nil
}

// inputsExplain reports whether the files alone show that other inputs are the cause. Orders
// may also differ because a bot has already seen, or changed, another world.
func inputsExplain(diff *desync.Report) bool {
	reproduced := func(run desync.SideInfo) bool { return run.Reproduced == nil || *run.Reproduced }
	switch diff.Cause {
	case desync.CauseSetup:
		return true
	case desync.CauseGame:
		return diff.Compiled == 0
	}
	return diff.Cause == desync.CauseOrders && diff.Misapplied == nil && reproduced(diff.A) && reproduced(diff.B)
}
