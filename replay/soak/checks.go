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

// failure is how a recording has failed a check.
type failure struct {
	check     Check
	message   string
	after, by uint32        // it came after the one tick, and by the other
	crash     *replay.Crash // if that is how
	stopped   bool          // it has refused something or died, which verify takes for no result
	hung      bool          // the other build has given no answer
}

// checker makes the checks. It is for one goroutine.
type checker struct {
	engine    *engine.Program // nil for none
	other     *engine.Driver  // of engine; nil until it is needed
	newFields []string        // of this build, which the engine lacks
	alive     func()          // if not nil, is called every few ticks
}

func (c *checker) close() {
	if c.other != nil {
		_ = c.other.Close() // a failure has shown in its check
		c.other = nil
	}
}

func (c *checker) checks() []Check {
	if c.engine == nil {
		return []Check{Twice, Restore}
	}
	return []Check{Twice, Restore, Engine}
}

func (c *checker) driver(ctx context.Context, check Check) replay.Driver {
	switch check {
	case Restore:
		return restoringDriver{}
	case Engine:
		if c.other == nil {
			c.other = engine.NewDriver(ctx, c.engine.Command, c.engine.Timeout)
		}
		return c.other
	}
	return kbot.Driver{}
}

// runAll returns the first failure, or nil.
func (c *checker) runAll(ctx context.Context, file []byte) (*failure, error) {
	for _, check := range c.checks() {
		if f, err := c.run(ctx, check, file); f != nil || err != nil {
			return f, err
		}
	}
	return nil, nil
}

// progressTicks is the most that pass between two reports of a verification.
const progressTicks = 16

// run returns nil if a recording passes a check.
func (c *checker) run(ctx context.Context, check Check, file []byte) (*failure, error) {
	r, err := replay.NewReader(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		return nil, err
	}
	f := &failure{check: check, after: r.First(), by: r.First() + progressTicks}
	progress := func(ticks int) {
		f.after += uint32(ticks)
		f.by = f.after + progressTicks
		if c.alive != nil {
			c.alive()
		}
	}
	options := replay.VerifyOptions{Progress: progress}
	if check == Engine {
		options.Fields.Ignore = c.newFields
	}
	verdict, err := replay.Verify(ctx, r, c.driver(ctx, check), options)
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case verdict != nil:
		return f.judge(r, verdict)
	case check == Engine:
		c.close() // the process may be unsound
		return f.take(fmt.Errorf("in the other build, %w", err)), nil
	}
	return f.take(err), nil
}

var differences = map[Check]string{
	Twice:   "a second run on this build differs from the first",
	Restore: "a world that was saved and restored goes another way",
	Engine:  "the other build differs from this one",
}

// take completes the failure from the error of a run.
func (f *failure) take(err error) *failure {
	f.message = err.Error()
	f.hung = errors.Is(err, engine.ErrHung)
	crash, crashed := errors.AsType[*replay.Crash](err)
	f.stopped = !crashed
	if crashed {
		f.crash, f.by = crash, crash.Tick
	}
	return f
}

// judge completes the failure from a verdict, or returns nil if that shows none. A verdict that
// proves nothing is an error.
func (f *failure) judge(r *replay.Reader, verdict *replay.Verdict) (*failure, error) {
	tick, diverged := verdict.Diverged()
	switch {
	case verdict.Miscompiled():
		d := verdict.Definitions[0]
		f.by = 1
		f.message = fmt.Sprintf("the builds compile the game's files differently: %s is %s here and %s there",
			d.What, d.A, d.B)
	case diverged:
		f.by = tick
		f.message = fmt.Sprintf("%s at tick %d", differences[f.check], tick)
		if verdict.OtherRules {
			f.message += ", and has another rules revision"
		}
	case r.Crash() != nil:
		f.take(fmt.Errorf("only in the first run, %w", r.Crash()))
	default:
		return nil, verdict.Account.Err()
	}
	return f, nil
}
