// Package soak plays random matches until one fails a check, and cuts that match down.
//
// One seed decides every match of a soak, however many jobs share the work.
package soak

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/audit"
	"github.com/kbot-replay/kbot-replay/replay/engine"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
	"github.com/kbot-replay/kbot-replay/sim"
	"github.com/kbot-replay/kbot-replay/sim/defs"
	"github.com/kbot-replay/kbot-replay/sim/gamedata"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// Options says what is played, and for how long.
type Options struct {
	Game   *defs.Game      // nil for the built-in one, in both dialects by turns
	Engine *engine.Program // another build to compare with, or nil
	Seed   uint64
	Jobs   int // 0 stands for 1

	// The search ends at whichever of these limits comes first; zero is none. They do not bound shrinking.
	For     time.Duration
	Matches int

	// Keep is given the replay of a failure as soon as it is found, and then each smaller one. It must not be nil.
	Keep func(f *Failure, file []byte) error

	// Progress, if not nil, is called after each match.
	Progress func()
}

// Report is what a soak has found.
type Report struct {
	Seed   uint64  `json:"seed"`
	Checks []Check `json:"checks"`
	Coverage

	// LeftOut lists the fields of this build that the other build lacks, and so was not compared in.
	LeftOut []string `json:"leftOut,omitempty"`

	Failure *Failure `json:"failure,omitempty"`
}

// Failure is a match that has failed a check.
type Failure struct {
	Match   int           `json:"match"` // its number, counted from 1
	Check   Check         `json:"check"`
	Message string        `json:"message"`
	Crash   *replay.Crash `json:"crash,omitempty"`

	// Before is the size of the whole match, and After that of the replay that is kept.
	Before audit.Size `json:"before"`
	After  audit.Size `json:"after"`

	// Flaky is set if one replay has both passed and failed the check.
	Flaky bool `json:"flaky,omitempty"`

	// Verifies is set if the replay may pass verify, so that only audit shows the failure.
	Verifies bool `json:"-"`

	// These are for [Options.Keep] to fill in: where the replay is, and the command lines that
	// make it fail again and explain it.
	Path  string   `json:"path"`
	Again []string `json:"again"`
	Why   []string `json:"why,omitempty"`
}

// Run plays and checks matches. With an error, it also returns what it has covered and found so far. It is an
// error if too little happened in the matches to prove anything.
func Run(ctx context.Context, o Options) (*Report, error) {
	c := &checker{engine: o.Engine}
	defer c.close()
	report := &Report{Seed: o.Seed, Checks: []Check{Twice, Restore}, Coverage: newCoverage()}
	if o.Engine != nil {
		report.Checks = append(report.Checks, Engine)
	}
	s := &search{Options: &o, report: report, corpus: corpus{reached: map[situation]bool{}}}
	if err := s.prepare(ctx, c); err != nil {
		return report, err
	}
	failed, err := s.run(ctx)
	switch {
	case err != nil:
		return report, err
	case failed == nil:
		return report, report.checkEnough()
	}
	report.Failure = &Failure{Match: failed.number, Check: failed.symptom.check}
	shrink := shrinker{checker: c, failure: report.Failure, keep: o.Keep, last: failed.symptom}
	return report, shrink.run(ctx, failed.file)
}

// prepare chooses the games, and the evidence that a comparison with the other build needs. If that build cannot
// start a match at all, that is an error and not a failure.
func (s *search) prepare(ctx context.Context, c *checker) error {
	s.games = []*defs.Game{s.Game}
	if s.Game == nil {
		original, originalErr := gamedata.Builtin()
		spring, springErr := gamedata.BuiltinSpring()
		if err := cmp.Or(originalErr, springErr); err != nil {
			return err
		}
		s.games = []*defs.Game{original, original, spring}
	}
	if len(s.games[0].Units) == 0 {
		return errors.New("the game has no unit types, so there is nothing to play")
	}
	s.evidence = replay.EvidenceHash
	if s.Engine == nil {
		return nil
	}
	terrain := gamedata.FlatMap(defs.MinMapCells, defs.MinMapCells)
	empty, err := kbot.NewHeader(s.games[0], terrain, sim.Setup{Sides: []sim.Side{{}}})
	if err != nil {
		return err
	}
	defer c.close()
	e, err := c.driver(ctx, Engine).Open(empty)
	if _, crashed := errors.AsType[*replay.Crash](err); crashed {
		return nil // the first match reports the crash
	}
	if err != nil {
		return err
	}
	c.newFields, _ = state.FieldsMissingFrom(sim.Schema(), replay.SchemaOf(e))
	s.report.LeftOut = c.newFields
	if c.newFields != nil { // the hashes cannot agree, so the digests of the shared fields are compared
		s.evidence = replay.EvidenceFields
	}
	return nil
}
