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
	"github.com/kbot-replay/kbot-replay/replay/engine"
	"github.com/kbot-replay/kbot-replay/replay/why/internal/source"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// build is the engine of a side.
type build struct {
	launch
	source *source.Source // nil if there is none to probe
	probed map[source.Probing]*source.Probed
}

// launch is how an engine is started.
type launch struct {
	name    string // such as "b's source v0.3.0"
	command []string
	env     []string
	trace   string // the file that its probes write, or "" if it has none

	broken *atomic.Bool // it has hung or is no engine, so it is not started again
}

// findBuilds gives each of some sides its build. Two that name the same one share it.
func (s *search) findBuilds(ctx context.Context, sides ...*side) {
	a, b := s.sides[0], s.sides[1]
	shared := a.Source == b.Source && slices.Equal(a.Engine, b.Engine) && slices.Equal(a.Env, b.Env)
	var building sync.WaitGroup
	for _, d := range sides {
		switch {
		case d.build != nil:
		case shared:
			a.build = s.newBuild(ctx, d.Side, "the")
			b.build = a.build
		default:
			building.Go(func() { d.build = s.newBuild(ctx, d.Side, d.letter()+"'s") })
		}
	}
	building.Wait()
}

func (s *search) newBuild(ctx context.Context, from Side, whose string) *build {
	b := &build{launch: launch{env: from.Env, broken: new(atomic.Bool)}, probed: map[source.Probing]*source.Probed{}}
	if from.Engine != nil {
		b.name = fmt.Sprintf("%s engine %q", whose, strings.Join(from.Engine, " "))
		b.command = from.Engine
	}
	if from.Engine != nil && from.Source == "" {
		return b
	}
	spec := source.Spec{Name: cmp.Or(from.Source, "."), Env: from.Env, Package: s.Package}
	name := fmt.Sprintf("%s source %q", whose, spec.Name)
	work, err := os.MkdirTemp(s.work, "")
	if err == nil {
		b.source, err = source.Open(ctx, spec, work)
	}
	opened := err == nil
	if opened && b.command == nil {
		s.progress("building %s", name)
		b.name = name
		b.command, err = b.source.Build(ctx)
	}
	if err == nil {
		return b
	}
	if opened || from.Source != "" || from.Env != nil { // another build is no answer for the one that was meant
		s.doubt(fmt.Errorf("%s has not been run", name))
	}
	b.source = nil
	s.problem("%s cannot be used: %v", capital(name), err)
	switch {
	case b.command != nil:
	case s.Fallback != nil && s.Package == "":
		s.problem("This build has run the trials in its place.")
		b.name = "this build"
		b.command = s.Fallback
	default:
		b.broken.Store(true)
	}
	return b
}

func capital(text string) string {
	if strings.HasPrefix(text, "t") { // a side's letter stays small
		return "T" + text[1:]
	}
	return text
}

// madeBy returns the build that gives a side: as its engine tells it, or else its file.
func (d *side) madeBy() replay.Build {
	if e := d.engine(); e != nil && e.Capabilities().Build() != (replay.Build{}) {
		return e.Capabilities().Build()
	}
	return d.reader.Header().Build
}

// engine returns one that a side's build has opened, or nil. It answers no more.
func (d *side) engine() *engine.Engine {
	if len(d.starts) == 0 {
		return nil
	}
	return d.starts[0].first().engine
}

// can returns the capabilities of a side's engine, to see which it has. It has none until it has been run.
func (d *side) can() replay.Capabilities {
	if d.engine() == nil {
		return replay.Capabilities{}
	}
	return d.engine().Capabilities()
}

// takesStates reports whether a side's engine may start from a state, as far as that is known. One
// with more fields than the file may not: the probes would see zeros that the match never had.
func (d *side) takesStates() bool {
	e := d.engine()
	return e == nil || !d.can().NoRestore && replay.SchemaOf(e).SameLayout(d.course.header().Schema)
}

// otherBuild returns the evidence that a side was recorded by another build than the one
// that has been tried, or "".
func (d *side) otherBuild() string {
	h, e, tried := d.reader.Header(), d.engine(), d.madeBy()
	switch {
	case e == nil:
		return ""
	case e.Rules != 0 && e.Rules != h.Rules:
		return fmt.Sprintf("It has rules revision %d, and the file %d.", e.Rules, h.Rules)
	case !state.Covers(replay.SchemaOf(e), h.Schema):
		return "It lacks fields of the file."
	case replay.DiffDefinitions(replay.DefinitionsOf(e), h.Definitions) != nil:
		return "It compiles the game's files differently."
	case tried.Arch != h.Build.Arch && d.Engine == nil:
		return fmt.Sprintf("The file was recorded on %s; to build for that, give --env-%s GOARCH=%s.",
			h.Build.Target(), d.letter(), h.Build.Arch)
	case tried.Target() != h.Build.Target():
		return fmt.Sprintf("It is for %s, and the file was recorded on %s.", tried.Target(), h.Build.Target())
	case d.Engine != nil && tried.Version != h.Build.Version:
		return fmt.Sprintf("It is version %s, and the file was recorded by %s.", tried.Version, h.Build.Version)
	}
	return ""
}
