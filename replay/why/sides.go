package why

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/desync"
	"github.com/kbot-replay/kbot-replay/replay/engine"
	"github.com/kbot-replay/kbot-replay/replay/why/internal/source"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// builtSide is a recording together with the build that runs it again, and the trials of that build.
type builtSide struct {
	*desync.Side // nil for side b of a search on one file, until its run has been recorded

	index    int
	spec     BuildSpec
	build    *build
	timeline timeline // that leads to the bad tick

	hash   uint64      // that the file has for the bad tick
	trials []trialRuns // the trials up to the bad tick, from the earliest start to the latest

	leftover *effect // of an earlier match, which is not like the desync; may be nil
}

// letters are the names of the two sides.
var letters = [2]string{"a", "b"}

func (side *builtSide) letter() string { return letters[side.index] }

// build is the engine of a side, and the source that it comes from.
type build struct {
	executable
	source *source.Source          // nil if there is none to probe
	probed map[bool]*source.Probed // by whether it is optimised
}

// executable is an engine program, with the name that the report gives it.
type executable struct {
	engine.Program
	name    string       // such as "b's source v0.3.0"
	probed  bool         // it has probes or switches, and so takes the lines of package probe
	mayFail bool         // it is an experiment, so a failure is a result and no problem
	broken  *atomic.Bool // it has hung or is no engine, so it is not started again
}

func (s *search) newExecutable(name string, command, env []string) executable {
	program := engine.Program{Command: command, Env: env, Timeout: s.Timeout}
	return executable{Program: program, name: name, broken: new(atomic.Bool)}
}

// findBuilds gives each of some sides its build. If both sides name the same build, they share it.
func (s *search) findBuilds(ctx context.Context, sides ...*builtSide) {
	a, b := s.sides[0].spec, s.sides[1].spec
	shared := a.Source == b.Source && slices.Equal(a.Engine, b.Engine) && slices.Equal(a.Env, b.Env)
	var building sync.WaitGroup
	for _, side := range sides {
		switch {
		case side.build != nil:
		case shared:
			side.build = s.newBuild(ctx, side.spec, "the")
			s.sides[1-side.index].build = side.build
		default:
			building.Go(func() { side.build = s.newBuild(ctx, side.spec, side.letter()+"'s") })
		}
	}
	building.Wait()
}

// newBuild compiles a build, if that is needed. If it cannot, it reports a problem and uses the fallback.
func (s *search) newBuild(ctx context.Context, from BuildSpec, whose string) *build {
	spec := source.Spec{Name: cmp.Or(from.Source, "."), Env: from.Env, Package: s.Package}
	name := fmt.Sprintf("%s source %q", whose, spec.Name)
	b := &build{executable: s.newExecutable(name, from.Engine, from.Env), probed: map[bool]*source.Probed{}}
	if from.Engine != nil {
		b.name = fmt.Sprintf("%s engine %q", whose, strings.Join(from.Engine, " "))
		if from.Source == "" {
			return b
		}
	}
	work, err := os.MkdirTemp(s.work, "")
	if err == nil {
		b.source, err = source.Open(ctx, spec, work)
	}
	opened := err == nil
	if opened && b.Command == nil {
		s.progress("building %s", name)
		b.Command, err = b.source.Build(ctx)
	}
	if err == nil {
		return b
	}
	if opened || from.Source != "" || from.Env != nil { // the fallback proves nothing about this source
		s.doubt(fmt.Errorf("%s has not been run", name))
	}
	b.source = nil
	s.problem("%s cannot be used: %v", capital(name), err)
	switch {
	case b.Command != nil:
	case s.Fallback != nil && s.Package == "":
		s.problem("This build has run the trials in its place.")
		b.name = "this build"
		b.Command = s.Fallback
	default:
		b.broken.Store(true)
	}
	return b
}

// capital capitalises the name of a build for the start of a sentence.
func capital(text string) string {
	if strings.HasPrefix(text, "t") { // a side's letter stays small
		return "T" + text[1:]
	}
	return text
}

// madeBy returns the version and target of a side's build: those that its engine tells, or else the file's.
func (side *builtSide) madeBy() replay.Build {
	if told := side.can().Build; told != nil && told() != (replay.Build{}) {
		return told()
	}
	return side.Reader.Header().Build
}

// engine returns the engine of a side's first trial, or nil. Its process has ended, so it only describes the build.
func (side *builtSide) engine() *engine.Engine {
	if len(side.trials) == 0 {
		return nil
	}
	return side.trials[0][0].engine
}

// can returns the capabilities of a side's engine, to see which it has. Before a trial there are none.
func (side *builtSide) can() replay.Capabilities {
	if side.engine() == nil {
		return replay.Capabilities{}
	}
	return side.engine().Capabilities()
}

// canRestore reports whether a side's engine may start from a state, as far as that is known. An engine
// with more fields than the file may not: the probes would see zeros that the match never had.
func (side *builtSide) canRestore() bool {
	e := side.engine()
	return e == nil || !side.can().NoRestore && replay.SchemaOf(e).SameLayout(side.timeline.header().Schema)
}

// buildMismatch returns a sentence on how a side's build differs from the recorder of its file, or "".
func (side *builtSide) buildMismatch() string {
	h, e, tried := side.Reader.Header(), side.engine(), side.madeBy()
	switch {
	case e == nil:
		return ""
	case e.Rules != 0 && e.Rules != h.Rules:
		return fmt.Sprintf("It has rules revision %d, and the file %d.", e.Rules, h.Rules)
	case !state.Covers(replay.SchemaOf(e), h.Schema):
		return "It lacks fields of the file."
	case replay.DiffDefinitions(replay.DefinitionsOf(e), h.Definitions) != nil:
		return "It compiles the game's files differently."
	case tried.Arch != h.Build.Arch && side.spec.Engine == nil:
		return fmt.Sprintf("The file was recorded on %s; to build for that, give --env-%s GOARCH=%s.",
			h.Build.Target(), side.letter(), h.Build.Arch)
	case tried.Target() != h.Build.Target():
		return fmt.Sprintf("It is for %s, and the file was recorded on %s.", tried.Target(), h.Build.Target())
	case side.spec.Engine != nil && tried.Version != h.Build.Version:
		return fmt.Sprintf("It is version %s, and the file was recorded by %s.", tried.Version, h.Build.Version)
	}
	return ""
}

// doubtOf returns a sentence with the evidence that a side's build is not the one that made its file, or "".
func (s *search) doubtOf(side *builtSide) string {
	other := s.sides[1-side.index]
	own, others := side.Reader.Header().Build.Version, other.Reader.Header().Build.Version
	switch mismatch := side.buildMismatch(); {
	case mismatch != "":
		return mismatch
	case side.build == other.build && own != others && other.isReproduced():
		return fmt.Sprintf("The file was recorded by version %s, and the other by %s.", own, others)
	}
	return ""
}
