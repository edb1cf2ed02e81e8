package remote

import (
	"errors"
	"fmt"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/internal/protocol"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// Engine is the match that a process holds, as a [replay.Engine] that is [replay.Phased],
// [replay.Compiled] and a [replay.Hasher].
type Engine struct {
	Build replay.Build // the zero Build if it does not tell
	Rules int

	process     *Process
	schema      state.Schema
	can         []protocol.Op
	definitions []replay.Definition
	observer    func(phase string)

	hash  *uint64        // nil until it is known
	state state.Snapshot // the zero Snapshot until it is known
	err   error
}

// Open starts a match, in place of the one that the process held.
func (p *Process) Open(h *replay.Header) (*Engine, error) {
	header := replay.Header{Engine: h.Engine, Rules: h.Rules, TicksPerSecond: h.TicksPerSecond}
	reply, err := p.ask(&protocol.Request{Op: protocol.Open, Header: &header, Setup: h.Setup, Game: h.Game})
	if err != nil {
		return nil, err
	}
	if err := reply.Schema.Validate(); err != nil {
		return nil, p.Strange(err)
	}
	e := &Engine{Rules: reply.Rules, process: p, schema: reply.Schema, can: reply.Can, hash: reply.Hash}
	if reply.Build != nil {
		e.Build = *reply.Build
	}
	for _, d := range reply.Definitions {
		e.definitions = append(e.definitions, replay.Definition{Name: d[0], Key: d[1], Value: d[2]})
	}
	return e, nil
}

// Err returns why the engine has failed, as opposed to refusing a request. After that,
// State gives empty tables.
func (e *Engine) Err() error { return e.err }

// Schema returns the layout of the state, without fetching that.
func (e *Engine) Schema() state.Schema { return e.schema }

// Can reports whether the engine takes a request.
func (e *Engine) Can(op protocol.Op) bool { return slices.Contains(e.can, op) }

// Slow reports whether every look at the state runs the match again from its start.
func (e *Engine) Slow() bool { return e.process.released != nil }

// Definitions implements [replay.Compiled].
func (e *Engine) Definitions() []replay.Definition { return e.definitions }

// Observe implements [replay.Phased].
func (e *Engine) Observe(f func(phase string)) { e.observer = f }

func (e *Engine) ask(q *protocol.Request) (*protocol.Reply, error) {
	if e.err != nil {
		return nil, e.err
	}
	reply, err := e.process.ask(q)
	if _, refused := errors.AsType[Refusal](err); !refused {
		e.err = err
	}
	return reply, err
}

// change is ask for a request after which the state may be another.
func (e *Engine) change(q *protocol.Request) (*protocol.Reply, error) {
	reply, err := e.ask(q)
	if err == nil {
		e.hash, e.state = reply.Hash, state.Snapshot{}
	}
	return reply, err
}

// Step runs one tick.
func (e *Engine) Step(orders []replay.Order) error {
	q := &protocol.Request{Op: protocol.Step, Orders: orders}
	if e.observer != nil && e.Can(protocol.Watch) {
		q.Op = protocol.Watch
	}
	reply, err := e.change(q)
	if err != nil || q.Op == protocol.Step {
		return err
	}
	for _, phase := range reply.Phases {
		if phase.State != nil {
			e.take(phase.State)
		}
		e.observer(phase.Name)
	}
	e.state = state.Snapshot{}
	return e.err
}

func (e *Engine) take(data []byte) {
	decoded, err := e.schema.Decode(data)
	if err != nil {
		e.err = fmt.Errorf("its state is invalid: %w", err)
	}
	e.state = decoded
}

// State fetches the state.
func (e *Engine) State() state.Snapshot {
	if e.state.Schema == nil {
		reply, err := e.ask(&protocol.Request{Op: protocol.State})
		e.err = err
		if err == nil {
			e.take(reply.State)
		}
	}
	if e.err != nil {
		return state.Snapshot{Schema: e.schema, Tables: make([][]byte, len(e.schema))}
	}
	return e.state
}

// StateHash implements [replay.Hasher].
func (e *Engine) StateHash() (uint64, error) {
	if e.hash == nil {
		e.hash = new(e.State().Hash())
	}
	return *e.hash, e.err
}

// Restore gives the engine a state.
func (e *Engine) Restore(s state.Snapshot) error {
	if !e.schema.SameLayout(s.Schema) {
		return Refusal("the state has other tables or fields than the engine's")
	}
	_, err := e.change(&protocol.Request{Op: protocol.Restore, State: s.Append(nil)})
	return err
}

// Query has the engine ask its read-only questions.
func (e *Engine) Query() error {
	_, err := e.change(&protocol.Request{Op: protocol.Query})
	return err
}

// Think is that of [replay.BotHost].
func (e *Engine) Think(sides []int) error {
	_, err := e.change(&protocol.Request{Op: protocol.Think, Sides: sides})
	return err
}

// StaleCache says which cache differs from one that is rebuilt, or returns "".
func (e *Engine) StaleCache() (string, error) {
	reply, err := e.ask(&protocol.Request{Op: protocol.Caches})
	if err != nil {
		return "", err
	}
	return reply.Stale, nil
}
