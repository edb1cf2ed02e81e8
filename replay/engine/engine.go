package engine

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/internal/fields"
	"github.com/kbot-replay/kbot-replay/replay/internal/logs"
	"github.com/kbot-replay/kbot-replay/sim/state"
	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// Engine is the match that a process holds, as a [replay.Engine] that is [replay.Capable].
type Engine struct {
	Build replay.Build // the zero Build if it does not tell
	Rules int

	process     *Process
	imported    *replay.Import // if the match's inputs are JSON
	schema      state.Schema
	layout      *state.Layout // of the file, if the engine gives its states as JSON
	offered     []Op          // as its reply to "open" lists them
	can         replay.Capabilities
	definitions []replay.Definition
	chosen      *fields.Choice // what the import has kept of each state
	observer    func(phase string)

	hash  *uint64        // nil until it is known
	state state.Snapshot // the zero Snapshot until it is known
	err   error
}

// Open starts a match, in place of the one that the process held.
func (p *Process) Open(h *replay.Header) (*Engine, error) {
	q := &Request{Op: OpOpen, Setup: h.Setup}
	if h.Import == nil {
		match := &Match{Engine: h.Engine, Rules: h.Rules, TicksPerSecond: h.TicksPerSecond}
		q = &Request{Op: OpOpen, Match: match, SetupBytes: h.Setup, GameBytes: h.Game}
	}
	reply, err := p.ask(q)
	if err != nil {
		return nil, err
	}
	e := &Engine{Rules: reply.Rules, process: p, imported: h.Import, schema: reply.Schema, offered: reply.Can}
	switch {
	case reply.Schema != nil:
		err = reply.Schema.Validate()
	case reply.State == nil:
		err = errors.New(`its reply to "open" has neither "state" nor "schema"`)
	case h.Import == nil || !h.Schema.Nested():
		return nil, Refusal("it gives its states as JSON, so it can run only a replay that import has made")
	default:
		e.schema, e.layout = h.Schema, state.NewLayout(h.Schema)
		e.chosen, err = fields.New(h.Import.Fields())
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
	e.can = e.findCapabilities()
	p.opened = true
	e.takeReply(q.Op, reply)
	return e, e.err
}

// Err returns why the engine has failed, as opposed to refusing a request. After that,
// State gives empty tables.
func (e *Engine) Err() error { return e.err }

// Schema returns the layout of the state, without fetching that.
func (e *Engine) Schema() state.Schema { return e.schema }

// Offered returns the requests that the engine has listed, whether or not the protocol has them.
func (e *Engine) Offered() []Op { return slices.Clone(e.offered) }

// Capabilities implements [replay.Capable].
func (e *Engine) Capabilities() replay.Capabilities { return e.can }

// findCapabilities is the inverse of [Offered].
func (e *Engine) findCapabilities() replay.Capabilities {
	can := replay.Capabilities{
		NoRestore:   true,
		StateHash:   e.StateHash,
		Schema:      e.Schema,
		Definitions: func() []replay.Definition { return e.definitions },
		Build:       func() replay.Build { return e.Build },
	}
	for _, op := range e.offered {
		switch op {
		case OpSave:
			can.Save, can.Load = e.save, e.load
		case OpPut:
			can.NoRestore = e.layout != nil // an engine whose states are JSON has no tables to take
		case OpWatch:
			can.Observe = func(f func(phase string)) { e.observer = f }
		case OpEvents:
			can.Events = e.events
		case OpCaches:
			can.CheckCaches = e.checkCaches
		case OpQuery:
			can.Query = e.query
		case OpThink:
			can.Think = e.think
		}
	}
	return can
}

func (e *Engine) ask(q *Request) (*Reply, error) {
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
func (e *Engine) change(q *Request) error {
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

func (e *Engine) takeReply(op Op, reply *Reply) {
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
	root, err := logs.ParseJSON(string(text), keys.IDKey)
	if err != nil {
		return state.Snapshot{}, err
	}
	if root.Value.Kind != tree.None && root.Value.Kind != tree.EmptyObject {
		return state.Snapshot{}, fmt.Errorf("it is %.40s; want an object", text)
	}
	for _, key := range []string{keys.TickKey, keys.OrdersKey, keys.SetupKey} {
		logs.Lift(root, key)
	}
	e.chosen.Prune(root)
	return e.layout.Snapshot(root), nil
}

// Step runs one tick.
func (e *Engine) Step(orders []replay.Order) error {
	q := &Request{Op: OpStep, OrderBytes: orders}
	if e.observer != nil {
		q.Op = OpWatch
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
		reply, err := e.ask(&Request{Op: OpTables})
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

// StateHash returns the hash of the state, without fetching that if the engine has sent the hash.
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
	return e.change(&Request{Op: OpPut, Tables: s.Append(nil)})
}

func (e *Engine) save() ([]byte, error) {
	reply, err := e.ask(&Request{Op: OpSave})
	if err != nil {
		return nil, err
	}
	if reply.Saved == nil {
		e.err = e.process.Strange(errors.New(`its reply to "save" has no "saved"`))
	}
	return reply.Saved, e.err
}

func (e *Engine) load(saved []byte) error {
	return e.change(&Request{Op: OpRestore, Saved: saved})
}

func (e *Engine) query() error {
	return e.insist(OpQuery, e.change(&Request{Op: OpQuery}))
}

func (e *Engine) think(sides []int) error {
	return e.insist(OpThink, e.change(&Request{Op: OpThink, Sides: sides}))
}

// checkCaches returns a [StaleCache], or why the engine has failed.
func (e *Engine) checkCaches() error {
	reply, err := e.ask(&Request{Op: OpCaches})
	if err == nil && reply.Stale != "" {
		return StaleCache(reply.Stale)
	}
	return e.insist(OpCaches, err)
}

// StaleCache is an engine's sentence on a cache that differs from one that is rebuilt.
type StaleCache string

func (s StaleCache) Error() string { return string(s) }

// events returns none if the engine fails, which [Engine.Err] and the next request then show.
func (e *Engine) events() (events []replay.Event) {
	reply, err := e.ask(&Request{Op: OpEvents})
	if e.insist(OpEvents, err) != nil {
		return nil
	}
	for _, sent := range reply.Events {
		events = append(events, event{sent})
	}
	return events
}

// insist returns the error of a request that the engine has offered, and has no reason to refuse.
// A refusal is then a failure of the engine.
func (e *Engine) insist(op Op, err error) error {
	if refusal, refused := errors.AsType[Refusal](err); refused {
		e.err = e.process.Strange(fmt.Errorf("it offers %q and then refuses that: %w", op, refusal))
		return e.err
	}
	return err
}
