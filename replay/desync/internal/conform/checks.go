package conform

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

type check struct {
	name    string
	run     func(*run) error
	passed  string
	needs   engine.Op // "" if every engine must pass it
	missing string    // what it would be good for
}

var checks = []check{
	{name: "process", run: (*run).repeat, passed: "gave the same states in another process"},
	{name: "reopen", run: (*run).reopen, passed: "gave the same states in a second match of one process"},
	{name: "unknown", run: (*run).askUnknown, passed: "refused a request that it does not know, and went on"},
	{name: "exit", run: (*run).exit, passed: "ended with its input"},
	{
		name: "save", run: (*run).saveAndRestore, passed: "saved, ran on, restored, and gave the same states",
		needs: engine.OpSave, missing: `with which audit tests restores and rollbacks, unless it has "put"`,
	},
	{
		name: "put", run: (*run).put, passed: "went on from the tables that it was given",
		needs: engine.OpPut, missing: "with which a run can start at a keyframe, and not only at tick 0",
	},
	{
		name: "watch", run: (*run).watch, passed: "gave the state after each phase",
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
}

// run is a match that is held to the first.
type run struct {
	*tester
	process *engine.Process
	engine  *engine.Engine
	tick    int
}

func (r *run) open() (err error) {
	r.tick = 0
	r.engine, err = r.process.Open(r.header)
	if err != nil {
		return err
	}
	return r.compare("it differs from the first run")
}

func (r *run) compare(meaning string) error {
	now := r.engine.State()
	if r.engine.Err() != nil || state.SameValues(r.states[r.tick], now) {
		return r.engine.Err()
	}
	fields := state.DifferingFields(r.states[r.tick], now)
	return fmt.Errorf("at tick %d, %s in %s", r.tick, meaning, strings.Join(fields, ", "))
}

// to runs on to a tick, and calls a function, which may be nil, after each step.
func (r *run) to(tick int, meaning string, after func(replay.Capabilities) error) error {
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

func (r *run) toEnd() error { return r.to(ticks, "it differs from the first run", nil) }

// repeat is toEnd for a check that compares nothing but the run itself.
func (r *run) repeat() error {
	err := r.toEnd()
	differs := func(s state.Snapshot) bool { return !state.SameValues(r.states[0], s) }
	if err == nil && !slices.ContainsFunc(r.states, differs) {
		return errStill
	}
	return err
}

func between(f func(replay.Capabilities) error) func(*run) error {
	return func(r *run) error { return r.to(ticks, "it differs from a run without that request", f) }
}

func (r *run) reopen() error {
	if err := r.toEnd(); err != nil {
		return err
	}
	if err := r.open(); err != nil {
		return err
	}
	return r.toEnd()
}

func (r *run) askUnknown() error {
	err := r.process.AskOnly("no such request")
	if _, refused := errors.AsType[engine.Refusal](err); refused {
		return r.toEnd()
	}
	return cmp.Or(err, errors.New(`it answers a request that it cannot know, without an "error"`))
}

func (r *run) exit() error { return r.process.Finish() }

var errStill = errors.New("its state does not change, so that shows nothing; name a match with --replay")

// goBack runs to the end, has the engine go back to half way, and runs to the end again.
func (r *run) goBack(restore func() error) error {
	if err := r.toEnd(); err != nil {
		return err
	}
	r.tick = ticks / 2
	if err := restore(); err != nil {
		return fmt.Errorf("it does not restore its own state: %w", err)
	}
	if err := r.compare("the restore is lossy: the state differs from the saved one"); err != nil {
		return err
	}
	err := r.to(ticks, "the restore is lossy: what follows it differs", nil)
	if err == nil && state.SameValues(r.states[ticks/2], r.states[ticks]) {
		return errStill
	}
	return err
}

func (r *run) saveAndRestore() error {
	if err := r.to(ticks/2, "it differs from the first run", nil); err != nil {
		return err
	}
	saved, err := r.engine.Capabilities().Save()
	if err != nil {
		return err
	}
	return r.goBack(func() error { return r.engine.Capabilities().Load(saved) })
}

func (r *run) put() error {
	return r.goBack(func() error { return r.engine.Restore(r.states[r.tick]) })
}

func (r *run) watch() error {
	phases := 0
	r.engine.Capabilities().Observe(func(string) { phases++ })
	if err := r.to(ticks, `it differs from a run by "step"`, nil); err != nil || phases > 0 {
		return err
	}
	return errors.New(`its replies have no "phases"`)
}
