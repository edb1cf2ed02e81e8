package why

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/desync"
	"github.com/kbot-replay/kbot-replay/replay/engine"
	"github.com/kbot-replay/kbot-replay/replay/internal/rerun"
)

func (s *search) diff(ctx context.Context) (*desync.Report, error) {
	return s.sides[0].Diff(ctx, s.sides[1].Side, desync.Options{Driver: s.Driver})
}

// fromTwoFiles compares the files of both sides, and explains their difference.
func (s *search) fromTwoFiles(ctx context.Context) error {
	diff, err := s.diff(ctx)
	shorter, longer := s.sides[0], s.sides[1]
	if longer.Reader.Last() < shorter.Reader.Last() {
		shorter, longer = longer, shorter
	}
	_, damaged := errors.AsType[*replay.Damage](err)
	switch crashed := s.crashedSide(); {
	case err == nil && diff.Result == desync.Diverged:
		if crashed != nil {
			s.problem("Later, in %s, %v.", crashed.letter(), crashed.Reader.Crash())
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
			shorter.Reader.Last(), shorter.letter(), longer.letter(), longer.Reader.Last())
	}
	return nil
}

// crashedSide returns the side whose file ends in the earliest crash, or nil.
func (s *search) crashedSide() (first *builtSide) {
	for _, side := range s.sides {
		if side.Reader.Crash() != nil && (first == nil || side.Reader.Last() <= first.Reader.Last()) {
			first = side
		}
	}
	return first
}

// fromOneFile runs a's orders on b's build, and explains where that run leaves a's file.
func (s *search) fromOneFile(ctx context.Context) error {
	a, b := s.sides[0], s.sides[1]
	s.findBuilds(ctx, b)
	s.account.Expect(a.Reader.Ticks())
	for i, stretch := range a.Reader.Stretches() {
		b.timeline = timelineOf(a.Reader, i)
		whole := b.timeline.fromStart(stretch.End())
		whole.checks = everyTick // nothing less proves it the same
		s.progress("running the orders on %s", b.build.name)
		o := s.run(ctx, b.build.executable, whole)
		switch {
		case o.failed:
			s.report.Kind = Unknown
			return nil
		case o.crashed:
			s.addTrial(whole.name(), b, o)
			s.explainNewCrash(ctx, b, o)
			return nil
		case o.tick > stretch.Last():
			s.explainRecordedCrash(ctx, a)
			return nil
		case !o.reproduced:
			return s.explainRun(ctx, o)
		}
		s.addTrial(whole.name(), b, o)
		s.account.Prove(int64(o.tick - whole.from))
		if s.compilesDifferently(o.engine) {
			return nil
		}
	}
	if damage := a.Reader.Damage(); damage != nil {
		return replay.InFile(a.Name, fmt.Errorf("%w; the build reproduces the ticks before that", damage))
	}
	if a.Reader.Ticks() == 0 {
		return replay.InFile(a.Name, errors.New("it holds no ticks, so nothing was checked"))
	}
	s.finding("%s reproduces all of %s.", capital(b.build.name), a.Name)
	return nil
}

// compilesDifferently reports whether an engine compiles other definitions from a's game data than a's
// recorder did under the same rules. That is a difference even if no tick of the match shows it.
func (s *search) compilesDifferently(e *engine.Engine) bool {
	h := s.sides[0].Reader.Header()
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

// explainRun records a run that has diverged from a's file as side b, and explains the difference.
func (s *search) explainRun(ctx context.Context, bad *outcome) error {
	b := s.sides[1]
	recorded, err := s.record(ctx, bad)
	if err != nil {
		s.report.Kind = Unknown
		s.problem("The run of %s could not be recorded: %v", b.build.name, err)
		return nil
	}
	b.Side = recorded
	diff, err := s.diff(ctx)
	switch {
	case diff == nil:
		return err
	case diff.Result != desync.Diverged: // it is partial if the recording has only that tick
		s.report.Diff = diff
		s.doubt(fmt.Errorf("%s does not give the file's hash of tick %d, though a recording of its run shows "+
			"no difference; verify --engine compares the fields that both have", b.build.name, bad.tick))
		return nil
	}
	return s.explain(ctx, diff)
}

// record returns a replay of the tick at which a run has diverged. An engine that lacks fields of the
// file matches none of its hashes, so for such an engine the replay is of the whole run.
func (s *search) record(ctx context.Context, bad *outcome) (*desync.Side, error) {
	whole := bad.config
	header := *whole.timeline.header()
	header.Rules = cmp.Or(bad.engine.Rules, header.Rules)
	header.TakeFrom(bad.engine)
	header.Evidence = replay.EvidenceFields
	if bad.step.After.Schema.SameLayout(header.Schema) {
		orders, err := whole.timeline.source().Orders(bad.tick)
		if err != nil {
			return nil, err
		}
		return recordStep(&header, bad.tick, s.stateBefore(ctx, whole.timeline, bad.tick), orders, bad.step.After)
	}
	session, err := s.begin(ctx, s.sides[1].build.executable, whole)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	file, err := rerun.Record(ctx, &header, session.Playhead, whole.until, func() error { return session.Advance(ctx) })
	if _, crashed := errors.AsType[*replay.Crash](err); err != nil && !crashed {
		return nil, err
	}
	return desync.Read("", bytes.NewReader(file))
}

// chooseStretches gives each side the timeline that leads to the bad tick.
func (s *search) chooseStretches() error {
	for _, side := range s.sides {
		stretch, err := side.Reader.At(s.tick)
		if err == nil {
			side.hash, err = stretch.Hash(s.tick)
		}
		if err != nil {
			return replay.InFile(side.Name, err)
		}
		side.timeline = timelineOf(side.Reader, slices.Index(side.Reader.Stretches(), stretch))
	}
	a, b := &s.sides[0].timeline, &s.sides[1].timeline
	if a.header().Schema.SameLayout(b.header().Schema) {
		a.extend(b.own)
		b.extend(a.own)
	}
	return nil
}
