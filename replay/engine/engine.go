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

// Engine is the match that a [Process] holds. It is a [replay.Engine] and [replay.Capable].
type Engine struct {
	Rules int // the rules revision under which it runs the match, or 0 if it does not tell

	process  *Process
	imported *replay.Import // set if the match was imported, so that its inputs are JSON
	schema   state.Schema
	layout   *state.Layout // of the file, if the engine gives its states as JSON
	offered  []Op          // as its reply to "open" lists them
	can      replay.Capabilities
	chosen   *fields.Filter // the fields that the import has kept
	observer func(phase string)

	hash  *uint64        // nil until it is known
	state state.Snapshot // the zero Snapshot until it is known
	err   error
}

// Open starts a match, in place of the one that the process held.
func (p *Process) Open(h *replay.Header) (*Engine, error) {
	q := openRequest(h)
	r, err := p.ask(q)
	if err != nil {
		return nil, err
	}
	e := &Engine{Rules: r.Rules, process: p, imported: h.Import, schema: r.Schema, offered: r.Can}
	switch {
	case r.Schema != nil:
		err = r.Schema.Validate()
	case r.State == nil:
		err = errors.New(`its reply to "open" has neither "state" nor "schema"`)
	case h.Import == nil || !h.Schema.Nested():
		return nil, Refusal("it gives its states as JSON, so it can run only a replay that import has made")
	default:
		e.schema, e.layout = h.Schema, state.NewLayout(h.Schema)
		e.chosen, err = fields.New(h.Import.Fields())
	}
	if err != nil {
		return nil, p.abort(err)
	}
	e.can = e.capabilitiesIn(r)
	p.opened = true
	e.readReply(q.Op, r)
	return e, e.err
}

// Err returns why the engine has failed, as opposed to refusing a request. After that,
// State gives empty tables.
func (e *Engine) Err() error { return e.err }

// Offered returns the requests that the engine has listed, whether or not the protocol has them.
func (e *Engine) Offered() []Op { return slices.Clone(e.offered) }

// Capabilities implements [replay.Capable].
func (e *Engine) Capabilities() replay.Capabilities { return e.can }

// capabilitiesIn reads the reply to "open". It is the inverse of [Offered].
func (e *Engine) capabilitiesIn(r *reply) replay.Capabilities {
	build := r.Build // so that the reply and its state are not kept
	var definitions replay.Definitions
	for _, d := range r.Definitions {
		definitions.Add(d[0], d[1], []byte(d[2]))
	}
	can := replay.Capabilities{
		NoRestore:   true,
		StateHash:   e.StateHash,
		Err:         e.Err,
		Schema:      func() state.Schema { return e.schema },
		Definitions: func() replay.Definitions { return definitions },
		Build:       func() replay.Build { return build },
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
		case OpRun:
			can.Run = e.run
		}
	}
	return can
}

// ask is [Process.ask], but keeps any error other than a refusal as the failure of the engine.
func (e *Engine) ask(q *request) (*reply, error) {
	if e.err != nil {
		return nil, e.err
	}
	return e.keepFailure(e.process.ask(q))
}

func (e *Engine) keepFailure(r *reply, err error) (*reply, error) {
	if _, refused := errors.AsType[Refusal](err); !refused {
		e.err = err
	}
	return r, err
}

// change sends a request that may change the state.
func (e *Engine) change(q *request) error {
	r, err := e.ask(q)
	if err != nil {
		return err
	}
	for _, phase := range r.Phases {
		if phase.State != nil || phase.Tables != nil {
			e.decodeState(phase.State, phase.Tables)
		}
		if e.observer != nil {
			e.observer(phase.Name)
		}
	}
	e.readReply(q.Op, r)
	return e.err
}

// readReply takes the hash or the state from the reply to a request that may have changed the state.
func (e *Engine) readReply(op Op, r *reply) {
	e.hash, e.state = r.Hash, state.Snapshot{}
	switch {
	case e.layout == nil || e.err != nil:
	case r.State == nil:
		e.err = e.process.abort(fmt.Errorf(`its reply to %q has no "state"`, op))
	default:
		e.hash = nil
		e.decodeState(r.State, nil)
	}
}

// decodeState sets the state from JSON or from tables, whichever the engine uses.
func (e *Engine) decodeState(text json.RawMessage, tables []byte) {
	var err error
	if e.layout == nil {
		e.state, err = e.schema.Decode(tables)
	} else {
		e.state, err = e.parseJSONState(text)
	}
	if err != nil {
		e.err = e.process.abort(fmt.Errorf("its state is invalid: %w", err))
	}
}

// parseJSONState parses a state in the way that import parsed those of the file.
func (e *Engine) parseJSONState(text json.RawMessage) (state.Snapshot, error) {
	keys := e.imported
	root, err := logs.ParseJSON(string(text), keys.IDKey)
	if err != nil {
		return state.Snapshot{}, err
	}
	if root.Value.Kind != tree.None && root.Value.Kind != tree.EmptyObject {
		return state.Snapshot{}, fmt.Errorf("it is %.40s; want an object", text)
	}
	for _, key := range []string{keys.TickKey, keys.OrdersKey, keys.SetupKey} {
		logs.RemoveMember(root, key)
	}
	e.chosen.Prune(root)
	return e.layout.Snapshot(root), nil
}

// Step runs one tick.
func (e *Engine) Step(orders []replay.Order) error {
	q := stepRequest(orders, e.imported != nil)
	if e.observer != nil {
		q.Op = OpWatch
	}
	return e.change(q)
}

// run sends many ticks in one request. The engine answers each with a line, so the timeout
// is that of one tick, and the tick of a crash is known even if the process dies.
func (e *Engine) run(ticks [][]replay.Order, ran func()) error {
	if e.observer != nil {
		return runEach(ticks, e.Step, ran)
	}
	q := &request{Op: OpRun}
	for _, orders := range ticks {
		q.Ticks = append(q.Ticks, encodeOrders(orders, e.imported != nil))
	}
	e.hash, e.state = nil, state.Snapshot{}
	for i := range ticks {
		var err error
		if i == 0 {
			_, err = e.ask(q)
		} else {
			_, err = e.keepFailure(e.process.nextReply(q.Op))
		}
		if err != nil {
			return err
		}
		ran()
	}
	return nil
}

// runEach is [replay.Capabilities.Run] by single steps.
func runEach(ticks [][]replay.Order, step func([]replay.Order) error, ran func()) error {
	for _, orders := range ticks {
		if err := step(orders); err != nil {
			return err
		}
		ran()
	}
	return nil
}

// State returns the state, which it fetches from the process if it is not yet known.
func (e *Engine) State() state.Snapshot {
	if e.state.Schema == nil && e.err == nil {
		r, err := e.ask(&request{Op: OpTables})
		if refusal, refused := errors.AsType[Refusal](err); refused {
			e.err = e.process.abort(fmt.Errorf("it does not give its tables: %w", refusal))
		}
		if err == nil {
			e.decodeState(nil, r.Tables)
		}
	}
	if e.err != nil {
		return state.Snapshot{Schema: e.schema, Tables: make([][]byte, len(e.schema))}
	}
	return e.state
}

// StateHash returns the hash of the state. It fetches the state only if the engine has sent no hash.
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
	return e.change(&request{Op: OpPut, Tables: s.Append(nil)})
}

func (e *Engine) save() ([]byte, error) {
	r, err := e.ask(&request{Op: OpSave})
	if err != nil {
		return nil, err
	}
	if r.Saved == nil {
		e.err = e.process.abort(errors.New(`its reply to "save" has no "saved"`))
	}
	return r.Saved, e.err
}

func (e *Engine) load(saved []byte) error {
	return e.change(&request{Op: OpRestore, Saved: saved})
}

func (e *Engine) query() error {
	return e.requireAccepted(OpQuery, e.change(&request{Op: OpQuery}))
}

func (e *Engine) think(sides []int) error {
	return e.requireAccepted(OpThink, e.change(&request{Op: OpThink, Sides: sides}))
}

// checkCaches returns the engine's sentence on a stale cache, unless the engine fails, which [Engine.Err] shows.
func (e *Engine) checkCaches() error {
	r, err := e.ask(&request{Op: OpCaches})
	if err == nil && r.Stale != "" {
		return errors.New(r.Stale)
	}
	return e.requireAccepted(OpCaches, err)
}

// events returns none if the engine fails, which [Engine.Err] and the next request then show.
func (e *Engine) events() (events []replay.Event) {
	r, err := e.ask(&request{Op: OpEvents})
	if e.requireAccepted(OpEvents, err) != nil {
		return nil
	}
	for _, sent := range r.Events {
		events = append(events, event{sent})
	}
	return events
}

// requireAccepted takes the error of a request that the engine has offered, and so has no reason to
// refuse. It turns a refusal into a failure of the engine.
func (e *Engine) requireAccepted(op Op, err error) error {
	if refusal, refused := errors.AsType[Refusal](err); refused {
		e.err = e.process.abort(fmt.Errorf("it offers %q and then refuses that: %w", op, refusal))
		return e.err
	}
	return err
}
