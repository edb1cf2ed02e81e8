package why

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/desync"
	"github.com/kbot-replay/kbot-replay/replay/engine"
	"github.com/kbot-replay/kbot-replay/replay/internal/files"
	"github.com/kbot-replay/kbot-replay/replay/internal/rerun"
)

// side is one of the two runs: its recording and its build.
type side struct {
	Side
	index  int
	name   string // "" for a run that has been made here
	input  *desync.Side
	reader *replay.Reader
	course course
	build  *build

	hash   uint64 // that it has recorded of the bad tick
	starts []runs // of the trials that every side has, from the earliest start to the latest
}

func (d *side) letter() string { return letters[d.index] }

func (d *side) open(ctx context.Context, path string) (io.Closer, error) {
	file, err := files.Open(ctx, path)
	if err != nil {
		return nil, replay.InFile(path, err)
	}
	if err := d.read(path, file.SectionReader); err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}

func (d *side) read(name string, data *io.SectionReader) (err error) {
	d.name = name
	d.reader, err = replay.NewReader(data, data.Size())
	if err != nil {
		return replay.InFile(name, err)
	}
	d.input, err = desync.Read(name, data)
	return err
}

func (s *search) diff(ctx context.Context) (*desync.Report, error) {
	return s.sides[0].input.Diff(ctx, s.sides[1].input, desync.Options{Driver: s.Driver})
}

func (s *search) fromTwoFiles(ctx context.Context) error {
	diff, err := s.diff(ctx)
	shorter, longer := s.sides[0], s.sides[1]
	if longer.reader.Last() < shorter.reader.Last() {
		shorter, longer = longer, shorter
	}
	_, damaged := errors.AsType[*replay.Damage](err)
	switch crashed := s.crashedSide(); {
	case err == nil && diff.Result == desync.Diverged:
		if crashed != nil {
			s.problem("Later, in %s, %v.", crashed.letter(), crashed.reader.Crash())
		}
		return s.explain(ctx, diff)
	case crashed != nil:
		s.report.Diff = diff
		s.explainRecordedCrash(ctx, crashed)
		return nil
	case damaged && s.crashesBeyond(ctx, shorter, longer):
		return nil
	case err != nil:
		return err
	}
	s.report.Diff = diff
	s.account.Enter(diff.Result, nil)
	if s.account.Result() == replay.Prefix {
		s.blame(EndsEarly, shorter)
		s.finding("The two agree up to tick %d, where %s ends. %s goes on to tick %d.",
			shorter.reader.Last(), shorter.letter(), longer.letter(), longer.reader.Last())
	}
	return nil
}

// crashedSide returns the side whose file ends in the earliest crash, or nil.
func (s *search) crashedSide() (first *side) {
	for _, d := range s.sides {
		if d.reader.Crash() != nil && (first == nil || d.reader.Last() <= first.reader.Last()) {
			first = d
		}
	}
	return first
}

func (s *search) fromOneFile(ctx context.Context) error {
	a, b := s.sides[0], s.sides[1]
	s.findBuilds(ctx, b)
	s.account.Expect(a.reader.Ticks())
	for i, stretch := range a.reader.Stretches() {
		b.course = courseOf(a.reader, i)
		whole := b.course.fromStart(stretch.End())
		s.progress("running the orders on %s", b.build.name)
		o := s.run(ctx, b.build.launch, whole)
		switch {
		case o.failed:
			s.report.Kind = Unknown
			return nil
		case o.crashed:
			s.addTrial(whole.name(), b, oneRun(whole, o))
			s.explainCrash(b, o.crash)
			return nil
		case o.tick > stretch.Last():
			s.explainRecordedCrash(ctx, a)
			return nil
		case !o.follows:
			return s.explainRun(ctx, whole, o)
		}
		s.addTrial(whole.name(), b, oneRun(whole, o))
		s.account.Prove(int64(o.tick - whole.from))
		if s.compilesDifferently(o.engine) {
			return nil
		}
	}
	if damage := a.reader.Damage(); damage != nil {
		return replay.InFile(a.name, fmt.Errorf("%w; the build reproduces the ticks before that", damage))
	}
	if a.reader.Ticks() == 0 {
		return replay.InFile(a.name, errors.New("it holds no ticks, so nothing was checked"))
	}
	s.finding("%s reproduces all of %s.", capital(b.build.name), a.name)
	return nil
}

// compilesDifferently reports whether an engine makes other definitions of a's game data than a's
// recorder did under the same rules. That is a difference even if no tick of the match shows it.
func (s *search) compilesDifferently(e *engine.Engine) bool {
	h := s.sides[0].reader.Header()
	differences := replay.DiffDefinitions(h.Definitions, replay.DefinitionsOf(e))
	if differences == nil || cmp.Or(e.Rules, h.Rules) != h.Rules {
		return false
	}
	first := differences[0]
	s.report.Kind = Code
	s.finding("%s compiles the game's files differently: %s is %s in a, and %s in b.",
		capital(s.sides[1].build.name), first.What, first.A, first.B)
	return true
}

// explainRun makes a recording of side b out of a run that has left a's.
func (s *search) explainRun(ctx context.Context, whole plan, bad *outcome) error {
	b := s.sides[1]
	file, err := s.record(ctx, whole, bad)
	if err != nil {
		s.report.Kind = Unknown
		s.problem("The run of %s could not be recorded: %v", b.build.name, err)
		return nil
	}
	if err := b.read("", io.NewSectionReader(file, 0, file.Size())); err != nil {
		return err
	}
	diff, err := s.diff(ctx)
	switch {
	case err != nil:
		return err
	case diff.Result != desync.Diverged:
		s.report.Diff = diff
		s.doubt(fmt.Errorf("%s does not give the file's hash of tick %d, though a recording of its run shows "+
			"no difference; verify --engine compares the fields that both have", b.build.name, bad.tick))
		return nil
	}
	return s.explain(ctx, diff)
}

// record returns a replay of the tick at which a run went bad. An engine that lacks fields of
// the file has none of its hashes, so that replay is of its whole run.
func (s *search) record(ctx context.Context, whole plan, bad *outcome) (*bytes.Reader, error) {
	header := *whole.course.header()
	header.Rules = cmp.Or(bad.engine.Rules, header.Rules)
	header.TakeFrom(bad.engine)
	header.Evidence = replay.EvidenceFields
	if bad.step.After.Schema.SameLayout(header.Schema) {
		orders, err := whole.course.source().Orders(bad.tick)
		if err != nil {
			return nil, err
		}
		return recordStep(&header, bad.tick, s.stateBefore(ctx, whole.course, bad.tick), orders, bad.step.After)
	}
	session, err := s.begin(ctx, s.sides[1].build.launch, whole)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	file, err := rerun.Record(ctx, &header, session.Playhead, whole.until, func() error { return session.Advance(ctx) })
	if _, crashed := errors.AsType[*replay.Crash](err); crashed {
		err = nil
	}
	return bytes.NewReader(file), err
}

// chooseStretches gives each side the course that leads to the bad tick.
func (s *search) chooseStretches() error {
	for _, d := range s.sides {
		stretch, err := d.reader.At(s.tick)
		if err == nil {
			d.hash, err = stretch.Hash(s.tick)
		}
		if err != nil {
			return replay.InFile(d.name, err)
		}
		d.course = courseOf(d.reader, slices.Index(d.reader.Stretches(), stretch))
	}
	a, b := &s.sides[0].course, &s.sides[1].course
	if a.header().Schema.SameLayout(b.header().Schema) {
		a.extend(b.own)
		b.extend(a.own)
	}
	return nil
}
