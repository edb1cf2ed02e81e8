package soak

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/engine"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
)

// Check is a way of running a recorded match again.
type Check string

// The checks, in the order in which they are made.
const (
	Twice   Check = "twice"   // on this build
	Restore Check = "restore" // on this build, which is saved and restored as it goes
	Engine  Check = "engine"  // on the other build
)

// checkTexts has, for each check, what a match is compared with and what a difference means.
var checkTexts = map[Check]struct{ name, differs string }{
	Twice:   {"a second run", "a second run on this build differs from the first"},
	Restore: {"restores", "a world that was saved and restored goes another way"},
	Engine:  {"the other build", "the other build differs from this one"},
}

// symptom is how a recording has failed a check.
type symptom struct {
	check     Check
	message   string
	after, by uint32        // the failure came after the one tick, and no later than the other
	crash     *replay.Crash // nil unless the engine has panicked
	stopped   bool          // the engine has refused something or died, which verify reports as no result
	hung      bool          // the other build has timed out
}

// checker runs the checks. It is for one goroutine.
type checker struct {
	engine    *engine.Program // the other build, or nil
	other     *engine.Driver  // runs engine; nil until it is needed
	newFields []string        // the fields of this build that the other lacks
	heartbeat func()          // if not nil, is called every few ticks
}

func (c *checker) close() {
	if c.other != nil {
		_ = c.other.Close() // a check has reported any failure
		c.other = nil
	}
}

func (c *checker) driver(ctx context.Context, check Check) replay.Driver {
	switch check {
	case Restore:
		return restoringDriver{}
	case Engine:
		if c.other == nil {
			c.other = c.engine.Driver(ctx)
		}
		return c.other
	}
	return kbot.Driver{}
}

// progressTicks is the most ticks between two calls of [replay.VerifyOptions.Progress].
const progressTicks = 16

// run returns nil if a recording passes a check. A verdict that proves nothing is an error.
func (c *checker) run(ctx context.Context, check Check, file []byte) (*symptom, error) {
	r, err := replay.NewReader(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		return nil, err
	}
	s := &symptom{check: check, after: r.First()}
	options := replay.VerifyOptions{Progress: func(ticks int) {
		s.after += uint32(ticks)
		if c.heartbeat != nil {
			c.heartbeat()
		}
	}}
	if check == Engine {
		options.Fields.Ignore = c.newFields
	}
	verdict, err := replay.Verify(ctx, r, c.driver(ctx, check), options)
	s.by = s.after + progressTicks
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case verdict != nil:
		return s.fromVerdict(r, verdict)
	case check == Engine:
		c.close() // the process may be in a bad state
		err = fmt.Errorf("in the other build, %w", err)
	}
	return s.fromError(err), nil
}

// fromError completes the symptom of a run that has ended in an error.
func (s *symptom) fromError(err error) *symptom {
	s.message = err.Error()
	s.hung = errors.Is(err, engine.ErrHung)
	crash, crashed := errors.AsType[*replay.Crash](err)
	s.stopped = !crashed
	if crashed {
		s.crash, s.by = crash, crash.Tick
	}
	return s
}

// fromVerdict completes the symptom of a run that has ended, or returns nil if the run has passed.
func (s *symptom) fromVerdict(r *replay.Reader, verdict *replay.Verdict) (*symptom, error) {
	tick, diverged := verdict.Diverged()
	switch {
	case verdict.Miscompiled():
		d := verdict.Definitions[0]
		s.by = 1
		s.message = fmt.Sprintf("the builds compile the game's files differently: %s is %s here and %s there",
			d.What, d.A, d.B)
	case diverged:
		s.by = tick
		s.message = fmt.Sprintf("%s at tick %d", checkTexts[s.check].differs, tick)
		if verdict.OtherRules {
			s.message += ", and has another rules revision"
		}
	case r.Crash() != nil:
		s.fromError(fmt.Errorf("only in the first run, %w", r.Crash()))
	default:
		return nil, verdict.Account.Err()
	}
	return s, nil
}
