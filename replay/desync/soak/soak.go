// Package soak plays random matches until one fails a check, and cuts that match down.
//
// One seed decides every match of a soak, however many jobs share the work.
package soak

import (
	"context"
	"errors"
	"time"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/desync"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
	"github.com/kbot-replay/kbot-replay/sim"
	"github.com/kbot-replay/kbot-replay/sim/gamedata"
)

// Options says what is played, and for how long.
type Options struct {
	Game   *gamedata.Game
	Engine *desync.Engine // another build to compare with, or nil
	Seed   uint64
	Jobs   int // 0 stands for 1

	// The search ends at the first of these limits that is not zero. Shrinking has none.
	For     time.Duration
	Matches int

	// Keep is given the replay of a failure at once, and then each smaller one. It must not be nil.
	Keep func(f *Failure, file []byte) error

	// Progress, if not nil, is called after each match.
	Progress func()
}

// Report is what a soak has found.
type Report struct {
	Seed   uint64  `json:"seed"`
	Checks []Check `json:"checks"`
	Coverage
	Failure *Failure `json:"failure,omitempty"`
}

// Failure is a match that has failed a check.
type Failure struct {
	Match   int           `json:"match"` // its number, counted from 1
	Check   Check         `json:"check"`
	Message string        `json:"message"`
	Crash   *replay.Crash `json:"crash,omitempty"`

	// Before is the size of the match up to its failure, and After that of the replay that is kept.
	Before desync.Size `json:"before"`
	After  desync.Size `json:"after"`

	// Flaky is set if one replay has both passed and failed the check.
	Flaky bool `json:"flaky,omitempty"`

	// These are for [Options.Keep] to fill in: where the replay is, and the command lines that
	// make it fail again and explain it.
	Path  string   `json:"path"`
	Again []string `json:"again"`
	Why   []string `json:"why"`
}

// Run soaks. Beside an error it returns what it had covered and found by then. It is an error
// if the matches were too idle to prove anything.
func Run(ctx context.Context, o Options) (*Report, error) {
	c := &checker{engine: o.Engine}
	defer c.close()
	report := &Report{Seed: o.Seed, Checks: c.checks(), Coverage: noCoverage()}
	if len(o.Game.Units) == 0 {
		return report, errors.New("the game has no unit types, so there is nothing to play")
	}
	empty, err := openEmpty(&o)
	if err == nil {
		err = c.tryEngine(ctx, empty)
	}
	if err != nil {
		return report, err
	}
	failed, err := (&search{Options: &o, report: report}).run(ctx)
	switch {
	case err != nil:
		return report, err
	case failed == nil:
		return report, report.tooLittle()
	}
	report.Failure = &Failure{Match: failed.number, Check: failed.failure.check}
	s := shrinking{checker: c, Failure: report.Failure, keep: o.Keep}
	return report, s.run(ctx, failed.file, failed.failure)
}

// openEmpty returns a match with no units. It also replaces the game with the one that every
// replay of it opens, so that only one is in use.
func openEmpty(o *Options) (*replay.Header, error) {
	terrain := gamedata.FlatMap(gamedata.MinMapCells, gamedata.MinMapCells)
	header, err := kbot.NewHeader(o.Game, terrain, sim.Setup{Sides: []sim.Side{{}}})
	if err != nil {
		return nil, err
	}
	e, err := kbot.Open(header)
	if err == nil {
		o.Game = e.World().Game()
	}
	return header, err
}
