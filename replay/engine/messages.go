// Package engine is the engine's end of the line protocol, by which another process
// runs a match on it: one JSON request a line, each answered by one reply. It is specified in
// docs/reference/engine-protocol.md.
package engine

import (
	"encoding/json"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// Version is that of the line protocol.
const Version = 2

// MaxMessage bounds a request and a reply, in bytes.
const MaxMessage = 1 << 30

// Op is what a request asks for.
type Op string

// The requests. Those from Save on are for an engine that names them in [Reply.Can].
const (
	OpOpen    Op = "open"    // start a match, in place of any other
	OpStep    Op = "step"    // run one tick
	OpTables  Op = "tables"  // give the whole state, if replies have only its hash
	OpSave    Op = "save"    // give the match in a form of the engine's own
	OpRestore Op = "restore" // go on from that
	OpPut     Op = "put"     // go on from some tables
	OpWatch   Op = "watch"   // Step, and give the state after each phase
	OpEvents  Op = "events"  // tell what happened in the last step
	OpCaches  Op = "caches"  // rebuild the caches, and compare them with those in use
	OpQuery   Op = "query"   // ask every read-only question
	OpThink   Op = "think"   // have bots look at the world, and drop their orders
)

// Changes reports whether the reply to a request has the state or its hash.
func (op Op) Changes() bool {
	return op != OpTables && op != OpSave && op != OpEvents && op != OpCaches
}

// Offered returns the requests that an engine with some capabilities lists in [Reply.Can].
func Offered(can replay.Capabilities) (ops []Op) {
	offer := func(op Op, has bool) {
		if has {
			ops = append(ops, op)
		}
	}
	offer(OpSave, can.Save != nil)
	offer(OpRestore, can.Load != nil)
	offer(OpPut, !can.NoRestore)
	offer(OpWatch, can.Observe != nil)
	offer(OpEvents, can.Events != nil)
	offer(OpCaches, can.CheckCaches != nil)
	offer(OpQuery, can.Query != nil)
	offer(OpThink, can.Think != nil)
	return ops
}

// Request is one line to the engine. The inputs of an imported match are JSON, and those of any
// other are bytes. Tables are in the form of [state.Snapshot.Append].
type Request struct {
	Protocol int `json:"protocol"`
	Op       Op  `json:"op"`

	// Open.
	Match      *Match          `json:"match,omitempty"`
	Setup      json.RawMessage `json:"setup,omitempty"`
	SetupBytes []byte          `json:"setupBytes,omitempty"`
	GameBytes  []byte          `json:"gameBytes,omitempty"`

	// Step and Watch.
	Orders     []json.RawMessage `json:"orders,omitzero"`
	OrderBytes []replay.Order    `json:"orderBytes,omitempty"`

	Saved  json.RawMessage `json:"saved,omitempty"`  // Restore
	Tables []byte          `json:"tables,omitempty"` // Put
	Sides  []int           `json:"sides,omitempty"`  // Think; none stands for all
}

// Match is what the header of a replay that was not imported says of it.
type Match struct {
	Engine         string `json:"engine"`
	Rules          int    `json:"rules"`
	TicksPerSecond int    `json:"ticksPerSecond"`
}

// Header returns that of the match which a request opens, on an engine of some name.
func (q *Request) Header(engine string) *replay.Header {
	h := &replay.Header{Engine: engine, Setup: append(q.SetupBytes, q.Setup...), Game: q.GameBytes}
	if m := q.Match; m != nil {
		h.Engine = m.Engine
		h.Rules, h.TicksPerSecond = m.Rules, m.TicksPerSecond
	}
	return h
}

// AllOrders returns those of either form as bytes.
func (q *Request) AllOrders() []replay.Order {
	orders := q.OrderBytes
	for _, o := range q.Orders {
		orders = append(orders, replay.Order(o))
	}
	return orders
}

// Reply is the engine's answer to a request.
type Reply struct {
	Protocol    int    `json:"protocol"`
	Error       string `json:"error,omitempty"`       // why it refuses
	Unsupported bool   `json:"unsupported,omitempty"` // that is because it cannot do such a thing
	Panic       *Panic `json:"panic,omitempty"`

	// To Open.
	Build       *replay.Build `json:"build,omitempty"`
	Rules       int           `json:"rules,omitempty"`
	Schema      state.Schema  `json:"schema,omitempty"` // if its state is tables
	Can         []Op          `json:"can,omitempty"`
	Definitions [][3]string   `json:"definitions,omitempty"` // name, key and value

	// One of these answers a request that [Op.Changes].
	State json.RawMessage `json:"state,omitempty"`
	Hash  *uint64         `json:"hash,omitempty,string"` // of its tables

	Tables []byte          `json:"tables,omitempty"`
	Saved  json.RawMessage `json:"saved,omitempty"`
	Phases []Phase         `json:"phases,omitempty"`
	Events []Event         `json:"events,omitempty"`
	Stale  string          `json:"stale,omitempty"` // the cache that differs
}

// Panic is how the engine crashed.
type Panic struct {
	Message string `json:"message"`
	Phase   string `json:"phase,omitempty"`
	Stack   string `json:"stack,omitempty"`  // as Go prints it
	Module  string `json:"module,omitempty"` // the path of the main one
}

// Phase is the state at the end of a phase. It has neither form if the phase changed nothing.
type Phase struct {
	Name   string          `json:"name"`
	State  json.RawMessage `json:"state,omitempty"`
	Tables []byte          `json:"tables,omitempty"`
}

// Event is something that happened in a step.
type Event struct {
	Text    string `json:"text"`
	Phase   string `json:"phase,omitempty"`
	Rejects *int   `json:"rejects,omitempty"` // the index of the order that it refuses
	Ends    bool   `json:"ends,omitempty"`    // it decides the match
}
