package audit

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

// protocolTicks is how many each check runs. A save is made half way.
const protocolTicks = 12

// tester holds what the checks share.
type tester struct {
	program engine.Program
	header  *replay.Header
	orders  [protocolTicks + 1][]replay.Order // by tick
	states  []state.Snapshot                  // of the first run, by tick
}

func (t *tester) checkAll(ctx context.Context, r *ProtocolReport, p *engine.Process, matches []*replay.Reader) {
	e, err := t.open(p, matches)
	ran := fmt.Sprintf("ran %d ticks, and gave a valid state of each", protocolTicks)
	if !r.add("open", "started a match", err) || !r.add("step", ran, t.runFirst(e)) {
		return
	}
	for _, c := range protocolChecks {
		if c.needs == "" || slices.Contains(engine.Offered(e.Capabilities()), c.needs) {
			r.add(c.name, c.passed, t.run(ctx, c))
			continue
		}
		missing := fmt.Sprintf("missing %q, %s", c.needs, c.missing)
		r.Checks = append(r.Checks, Check{Name: c.name, Result: Skipped, Message: missing})
	}
	if unknown := slices.DeleteFunc(e.Offered(), isKnown); len(unknown) > 0 {
		r.add("can", "", fmt.Errorf("there is no request %q", unknown[0]))
	}
}

func isKnown(op engine.Op) bool {
	always := []engine.Op{engine.OpOpen, engine.OpStep, engine.OpTables, engine.OpRestore}
	isNeeded := func(c protocolCheck) bool { return c.needs == op }
	return slices.Contains(always, op) || slices.ContainsFunc(protocolChecks, isNeeded)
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
	for tick := uint32(1); err == nil && s.Fresh() && tick <= min(protocolTicks, s.Last()); tick++ {
		t.orders[tick], err = s.Orders(tick)
	}
	return err
}

func (t *tester) runFirst(e *engine.Engine) error {
	for tick := range protocolTicks + 1 {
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
func (t *tester) run(ctx context.Context, c protocolCheck) error {
	p, err := t.program.Start(ctx)
	if err != nil {
		return err
	}
	defer p.Close()
	r := &protocolRun{tester: t, process: p}
	if err := r.open(); err != nil {
		return err
	}
	return c.run(r)
}
