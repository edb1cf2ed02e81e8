package remote

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/internal/dumps"
	"github.com/kbot-replay/kbot-replay/replay/internal/protocol"
	"github.com/kbot-replay/kbot-replay/sim/state"
	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// Engine is the match that a process holds, as a [replay.Engine] with the methods of most of
// that package's further interfaces. [Engine.Can] tells which of them work.
type Engine struct {
	Build replay.Build // the zero Build if it does not tell
	Rules int

	process     *Process
	imported    *replay.Import // if the match's inputs are JSON
	schema      state.Schema
	layout      *state.Layout // of the file, if the engine gives its states as JSON
	can         []protocol.Op
	definitions []replay.Definition
	observer    func(phase string)

	hash  *uint64        // nil until it is known
	state state.Snapshot // the zero Snapshot until it is known
	err   error
}

// Open starts a match, in place of the one that the process held.
func (p *Process) Open(h *replay.Header) (*Engine, error) {
	q := &protocol.Request{Op: protocol.Open, Setup: h.Setup}
	if h.Import == nil {
		match := &protocol.Match{Engine: h.Engine, Rules: h.Rules, TicksPerSecond: h.TicksPerSecond}
		q = &protocol.Request{Op: protocol.Open, Match: match, SetupBytes: h.Setup, GameBytes: h.Game}
	}
	reply, err := p.ask(q)
	if err != nil {
		return nil, err
	}
	e := &Engine{Rules: reply.Rules, process: p, imported: h.Import, schema: reply.Schema, can: reply.Can}
	switch {
	case reply.Schema != nil:
		err = reply.Schema.Validate()
	case reply.State == nil:
		err = errors.New(`its reply to "open" has neither "state" nor "schema"`)
	case h.Import == nil || !h.Schema.Nested():
		return nil, Refusal("it gives its states as JSON, so it can run only a replay that import has made")
	default:
		e.schema, e.layout = h.Schema, state.NewLayout(h.Schema)
		e.can = slices.DeleteFunc(e.can, func(op protocol.Op) bool { return op == protocol.Put })
	}
	if err != nil {
		return nil, p.Strange(err)
	}
	if reply.Build != nil {
		e.Build = *reply.Build
	}
	for _, d := range reply.Definitions {
		e.definitions = append(e.definitions, replay.Definition{Name: d[0], Key: d[1], Value: d[2]})
	}
	p.opened = true
	e.takeReply(q.Op, reply)
	return e, e.err
}

// Err returns why the engine has failed, as opposed to refusing a request. After that,
// State gives empty tables.
func (e *Engine) Err() error { return e.err }

// Schema returns the layout of the state, without fetching that.
func (e *Engine) Schema() state.Schema { return e.schema }

// Can reports whether the engine takes a request.
func (e *Engine) Can(op protocol.Op) bool { return slices.Contains(e.can, op) }

// Offers is [Engine.Can] for package able.
func (e *Engine) Offers(request string) bool { return e.Can(protocol.Op(request)) }

// Definitions implements [replay.Compiled].
func (e *Engine) Definitions() []replay.Definition { return e.definitions }

// Maker implements [replay.Foreign].
func (e *Engine) Maker() replay.Build { return e.Build }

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
func (e *Engine) change(q *protocol.Request) error {
	reply, err := e.ask(q)
	if err != nil {
		return err
	}
	for _, phase := range reply.Phases {
		if phase.State != nil || phase.Tables != nil {
			e.take(phase.State, phase.Tables)
		}
		if e.observer != nil {
			e.observer(phase.Name)
		}
	}
	e.takeReply(q.Op, reply)
	return e.err
}

func (e *Engine) takeReply(op protocol.Op, reply *protocol.Reply) {
	e.hash, e.state = reply.Hash, state.Snapshot{}
	switch {
	case e.layout == nil || e.err != nil:
	case reply.State == nil:
		e.err = e.process.Strange(fmt.Errorf(`its reply to %q has no "state"`, op))
	default:
		e.hash = nil
		e.take(reply.State, nil)
	}
}

// take reads a state in the form that the engine uses.
func (e *Engine) take(text json.RawMessage, tables []byte) {
	var err error
	if e.layout == nil {
		e.state, err = e.schema.Decode(tables)
	} else {
		e.state, err = e.layOut(text)
	}
	if err != nil {
		e.err = e.process.Strange(fmt.Errorf("its state is invalid: %w", err))
	}
}

// layOut reads a state as the file's own were read.
func (e *Engine) layOut(text json.RawMessage) (state.Snapshot, error) {
	keys := e.imported
	root, err := dumps.ParseJSON(string(text), dumps.Keys{ID: keys.IDKey, Orders: keys.OrdersKey})
	if err != nil {
		return state.Snapshot{}, err
	}
	if root.Value.Kind != tree.None && root.Value.Kind != tree.EmptyObject {
		return state.Snapshot{}, fmt.Errorf("it is %.40s; want an object", text)
	}
	for _, key := range []string{keys.TickKey, keys.OrdersKey, keys.SetupKey} {
		dumps.Lift(root, key)
	}
	return e.layout.Snapshot(root), nil
}

// Step runs one tick.
func (e *Engine) Step(orders []replay.Order) error {
	q := &protocol.Request{Op: protocol.Step, OrderBytes: orders}
	if e.observer != nil && e.Can(protocol.Watch) {
		q.Op = protocol.Watch
	}
	if e.imported != nil {
		q.OrderBytes, q.Orders = nil, []json.RawMessage{}
		for _, o := range orders {
			q.Orders = append(q.Orders, json.RawMessage(o))
		}
	}
	return e.change(q)
}

// State fetches the state.
func (e *Engine) State() state.Snapshot {
	if e.state.Schema == nil && e.err == nil {
		reply, err := e.ask(&protocol.Request{Op: protocol.Tables})
		if refusal, refused := errors.AsType[Refusal](err); refused {
			e.err = e.process.Strange(fmt.Errorf("it does not give its tables: %w", refusal))
		}
		if err == nil {
			e.take(nil, reply.Tables)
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
	return e.change(&protocol.Request{Op: protocol.Put, Tables: s.Append(nil)})
}

// Save implements [replay.Saver].
func (e *Engine) Save() ([]byte, error) {
	reply, err := e.ask(&protocol.Request{Op: protocol.Save})
	if err != nil {
		return nil, err
	}
	if reply.Saved == nil {
		e.err = e.process.Strange(errors.New(`its reply to "save" has no "saved"`))
	}
	return reply.Saved, e.err
}

// Load implements [replay.Saver].
func (e *Engine) Load(saved []byte) error {
	return e.change(&protocol.Request{Op: protocol.Restore, Saved: saved})
}

// Query has the engine ask its read-only questions.
func (e *Engine) Query() error { return e.change(&protocol.Request{Op: protocol.Query}) }

// Think is that of [replay.BotHost].
func (e *Engine) Think(sides []int) error {
	return e.change(&protocol.Request{Op: protocol.Think, Sides: sides})
}

// StaleCache says which cache differs from one that is rebuilt, or returns "".
func (e *Engine) StaleCache() (string, error) {
	reply, err := e.ask(&protocol.Request{Op: protocol.Caches})
	if err != nil {
		return "", err
	}
	return reply.Stale, nil
}

// LastEvents returns what happened in the last step.
func (e *Engine) LastEvents() ([]protocol.Event, error) {
	reply, err := e.ask(&protocol.Request{Op: protocol.Events})
	if err != nil {
		return nil, err
	}
	return reply.Events, nil
}

// Requests returns those that the engine has offered.
func (e *Engine) Requests() []protocol.Op { return slices.Clone(e.can) }
