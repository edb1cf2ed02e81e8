// Package conform tests an implementation of the line protocol.
package conform

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/engine"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// Conformance is how one check has ended.
type Conformance struct {
	Name, Message string
	Failed        bool
	Skipped       bool // the engine does not offer the request
	Unproved      bool // nothing went wrong, but the match could not have shown it
}

// ticks is how many each check runs. A save is made half way.
const ticks = 12

// tester holds what the checks share.
type tester struct {
	command engine.Command
	header  *replay.Header
	orders  [ticks + 1][]replay.Order // by tick
	states  []state.Snapshot          // of the first run, by tick
}

// Conform makes every check on the first of some matches that the engine opens. It returns an error
// only if the command cannot be started.
func Conform(ctx context.Context, command engine.Command, matches []*replay.Reader) ([]Conformance, error) {
	t := &tester{command: command}
	p, err := engine.Start(ctx, command)
	if err != nil {
		return nil, err
	}
	defer p.Close()
	e, err := t.open(p, matches)
	if err != nil {
		return []Conformance{{Name: "open", Message: err.Error(), Failed: true}}, ctx.Err()
	}
	results := []Conformance{{Name: "open", Message: "started a match"}}
	if err := t.runFirst(e); err != nil {
		return append(results, Conformance{Name: "step", Message: err.Error(), Failed: true}), ctx.Err()
	}
	ran := fmt.Sprintf("ran %d ticks, and gave a valid state of each", ticks)
	results = append(results, Conformance{Name: "step", Message: ran})
	for _, c := range checks {
		result := Conformance{Name: c.name, Message: c.passed}
		if c.needs != "" && !slices.Contains(engine.Offered(e.Capabilities()), c.needs) {
			result.Skipped, result.Message = true, fmt.Sprintf("missing %q, %s", c.needs, c.missing)
		} else if err := t.run(ctx, c); err != nil {
			result.Unproved = errors.Is(err, errStill)
			result.Failed, result.Message = !result.Unproved, err.Error()
		}
		results = append(results, result)
	}
	if unknown := slices.DeleteFunc(e.Offered(), isKnown); len(unknown) > 0 {
		message := fmt.Sprintf("there is no request %q", unknown[0])
		results = append(results, Conformance{Name: "can", Message: message, Failed: true})
	}
	return results, ctx.Err()
}

func isKnown(op engine.Op) bool {
	always := []engine.Op{engine.OpOpen, engine.OpStep, engine.OpTables, engine.OpRestore}
	return slices.Contains(always, op) || slices.ContainsFunc(checks, func(c check) bool { return c.needs == op })
}

// open returns the refusal of the first match, if the engine takes none.
func (t *tester) open(p *engine.Process, matches []*replay.Reader) (e *engine.Engine, first error) {
	for _, match := range matches {
		if err := t.load(match); err != nil {
			return nil, err
		}
		e, err := p.Open(t.header)
		if _, refused := errors.AsType[engine.Refusal](err); !refused {
			return e, err
		}
		if first == nil && match == nil {
			err = fmt.Errorf("%w; if it needs a setup, name a match with --replay", err)
		}
		first = cmp.Or(first, fmt.Errorf("it refuses the match: %w", err))
	}
	return nil, first
}

func (t *tester) load(match *replay.Reader) (err error) {
	if match == nil {
		t.header = &replay.Header{Import: new(replay.Import), Schema: new(state.Shape).Schema()}
		return nil
	}
	t.header = match.Header()
	s := match.Stretches()[0]
	for tick := uint32(1); err == nil && s.Fresh() && tick <= min(ticks, s.Last()); tick++ {
		t.orders[tick], err = s.Orders(tick)
	}
	return err
}

func (t *tester) runFirst(e *engine.Engine) error {
	for tick := range ticks + 1 {
		if tick > 0 {
			if err := e.Step(t.orders[tick]); err != nil {
				return fmt.Errorf("in tick %d, %w", tick, err)
			}
		}
		hash, _ := e.StateHash() // an error stays with the engine
		t.states = append(t.states, e.State().Clone())
		if e.Err() != nil {
			return fmt.Errorf("at tick %d, %w", tick, e.Err())
		}
		if hash != e.State().Hash() {
			return fmt.Errorf("at tick %d, it gives the hash %d, and its tables have %d", tick, hash, e.State().Hash())
		}
	}
	return nil
}

// run gives a check a new process, so that none suffers from another.
func (t *tester) run(ctx context.Context, c check) error {
	p, err := engine.Start(ctx, t.command)
	if err != nil {
		return err
	}
	defer p.Close()
	r := &run{tester: t, process: p}
	if err := r.open(); err != nil {
		return err
	}
	return c.run(r)
}
