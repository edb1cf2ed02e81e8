package audit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/engine"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

type protocolCheck struct {
	name    string
	run     func(*protocolRun) error
	passed  string
	needs   engine.Op // "" if every engine must pass it
	missing string    // what it would be good for
}

var protocolChecks = []protocolCheck{
	{name: "process", run: (*protocolRun).repeat, passed: "gave the same states in another process"},
	{name: "reopen", run: (*protocolRun).reopen, passed: "gave the same states in a second match of one process"},
	{name: "unknown", run: (*protocolRun).askUnknown, passed: "refused a request that it does not know, and went on"},
	{name: "exit", run: (*protocolRun).exit, passed: "ended with its input"},
	{
		name: "save", run: (*protocolRun).saveAndRestore, passed: "saved, ran on, restored, and gave the same states",
		needs: engine.OpSave, missing: `with which audit tests restores and rollbacks, unless it has "put"`,
	},
	{
		name: "put", run: (*protocolRun).put, passed: "went on from the tables that it was given",
		needs: engine.OpPut, missing: "with which a run can start at a keyframe, and not only at tick 0",
	},
	{
		name: "watch", run: (*protocolRun).watch, passed: "gave the state after each phase",
		needs: engine.OpWatch, missing: "with which reports name the phase",
	},
	{
		name: "events", passed: "told its events",
		needs: engine.OpEvents, missing: "with which reports say what happened",
		run: between(func(can replay.Capabilities) error {
			can.Events() // a failure stays with the engine
			return nil
		}),
	},
	{
		name: "caches", run: between(func(can replay.Capabilities) error { return can.CheckCaches() }),
		passed: "found no cache stale",
		needs:  engine.OpCaches, missing: "with which audit finds a stale cache",
	},
	{
		name: "query", run: between(func(can replay.Capabilities) error { return can.Query() }),
		passed: "was not changed by its queries",
		needs:  engine.OpQuery, missing: "with which audit finds a query that writes",
	},
	{
		name: "think", run: between(func(can replay.Capabilities) error { return can.Think(nil) }),
		passed: "was not changed by its bots",
		needs:  engine.OpThink, missing: "with which audit finds a bot that writes",
	},
	{
		name: "run", run: (*protocolRun).runMany, passed: "ran many ticks in one request",
		needs: engine.OpRun, missing: "with which a seek skips the states on its way",
	},
}

// protocolRun is a run of the match that is compared with the first run.
type protocolRun struct {
	*tester
	process *engine.Process
	engine  *engine.Engine
	tick    int
}

func (r *protocolRun) open() (err error) {
	r.tick = 0
	r.engine, err = r.process.Open(r.header)
	if err != nil {
		return err
	}
	return r.compare("it differs from the first run")
}

func (r *protocolRun) compare(meaning string) error {
	now := r.engine.State()
	if r.engine.Err() != nil || state.SameValues(r.states[r.tick], now) {
		return r.engine.Err()
	}
	fields := state.DifferingFields(r.states[r.tick], now)
	return fmt.Errorf("at tick %d, %s in %s", r.tick, meaning, strings.Join(fields, ", "))
}

// to runs on to a tick, and calls a function, which may be nil, after each step.
func (r *protocolRun) to(tick int, meaning string, after func(replay.Capabilities) error) error {
	for r.tick < tick {
		r.tick++
		err := r.engine.Step(r.orders[r.tick])
		if err == nil && after != nil {
			err = after(r.engine.Capabilities())
		}
		if err != nil {
			return fmt.Errorf("in tick %d, %w", r.tick, err)
		}
		if err := r.compare(meaning); err != nil {
			return err
		}
	}
	return nil
}

func (r *protocolRun) toEnd() error { return r.to(protocolTicks, "it differs from the first run", nil) }

// repeat is toEnd for a check that compares nothing but the run itself.
func (r *protocolRun) repeat() error {
	err := r.toEnd()
	differs := func(s state.Snapshot) bool { return !state.SameValues(r.states[0], s) }
	if err == nil && !slices.ContainsFunc(r.states, differs) {
		return errStill
	}
	return err
}

func between(f func(replay.Capabilities) error) func(*protocolRun) error {
	return func(r *protocolRun) error {
		return r.to(protocolTicks, "it differs from a run without that request", f)
	}
}

func (r *protocolRun) reopen() error {
	if err := r.toEnd(); err != nil {
		return err
	}
	if err := r.open(); err != nil {
		return err
	}
	return r.toEnd()
}

func (r *protocolRun) askUnknown() error {
	err := r.process.AskOnly("no such request")
	if _, refused := errors.AsType[engine.Refusal](err); refused {
		return r.toEnd()
	}
	return cmp.Or(err, errors.New(`it answers a request that it cannot know, without an "error"`))
}

func (r *protocolRun) exit() error { return r.process.Finish() }

var errStill = errors.New("its state does not change, so that shows nothing; name a match with --replay")

// goBack runs to the end, has the engine go back to half way, and runs to the end again.
func (r *protocolRun) goBack(restore func() error) error {
	if err := r.toEnd(); err != nil {
		return err
	}
	r.tick = protocolTicks / 2
	if err := restore(); err != nil {
		return fmt.Errorf("it does not restore its own state: %w", err)
	}
	if err := r.compare("the restore is lossy: the state differs from the saved one"); err != nil {
		return err
	}
	err := r.to(protocolTicks, "the restore is lossy: what follows it differs", nil)
	if err == nil && state.SameValues(r.states[protocolTicks/2], r.states[protocolTicks]) {
		return errStill
	}
	return err
}

func (r *protocolRun) saveAndRestore() error {
	if err := r.to(protocolTicks/2, "it differs from the first run", nil); err != nil {
		return err
	}
	saved, err := r.engine.Capabilities().Save()
	if err != nil {
		return err
	}
	return r.goBack(func() error { return r.engine.Capabilities().Load(saved) })
}

func (r *protocolRun) put() error {
	return r.goBack(func() error { return r.engine.Restore(r.states[r.tick]) })
}

// runMany runs half of the ticks in one request, and the rest one by one.
func (r *protocolRun) runMany() error {
	err := r.engine.Capabilities().Run(r.orders[1:protocolTicks/2+1], func() { r.tick++ })
	if err != nil {
		return fmt.Errorf("in tick %d, which needs a line of its own, %w", r.tick+1, err)
	}
	return r.to(protocolTicks, `it differs from a run by "step"`, nil)
}

func (r *protocolRun) watch() error {
	phases := 0
	r.engine.Capabilities().Observe(func(string) { phases++ })
	if err := r.to(protocolTicks, `it differs from a run by "step"`, nil); err != nil || phases > 0 {
		return err
	}
	return errors.New(`its replies have no "phases"`)
}
