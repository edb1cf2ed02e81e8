package engine

import (
	"encoding/json"
	"strings"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

const (
	version    = 2       // of the line protocol
	maxMessage = 1 << 30 // bytes in a request or a reply
)

// Op is what a request asks for.
type Op string

// The requests. Those from OpSave on are optional: an engine lists the ones it has when it opens a match.
const (
	OpOpen    Op = "open"    // start a match, in place of any other
	OpStep    Op = "step"    // run one tick
	OpTables  Op = "tables"  // give the whole state, if replies have only its hash
	OpSave    Op = "save"    // give the match in a form of the engine's own
	OpRestore Op = "restore" // continue from such a save
	OpPut     Op = "put"     // continue from a whole state
	OpWatch   Op = "watch"   // step, and give the state after each phase
	OpEvents  Op = "events"  // tell what happened in the last step
	OpCaches  Op = "caches"  // rebuild the caches, and compare them with those in use
	OpQuery   Op = "query"   // ask every read-only question
	OpThink   Op = "think"   // have bots look at the world, and drop their orders
	OpRun     Op = "run"     // run many ticks, and answer each with a line that has no state
)

// Offered returns the optional requests that stand for some capabilities. A [Server] offers [OpRun] for any engine.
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
	offer(OpRun, can.Run != nil)
	return ops
}

// request is one line to the engine. The inputs of an imported match are JSON, and those of any
// other are bytes. Tables are in the form of [state.Snapshot.Append].
type request struct {
	Protocol int `json:"protocol"`
	Op       Op  `json:"op"`

	// Open.
	Match      *matchInfo      `json:"match,omitempty"`
	Setup      json.RawMessage `json:"setup,omitempty"`
	SetupBytes []byte          `json:"setupBytes,omitempty"`
	GameBytes  []byte          `json:"gameBytes,omitempty"`

	// Step and Watch.
	Orders     []json.RawMessage `json:"orders,omitzero"`
	OrderBytes []replay.Order    `json:"orderBytes,omitempty"`

	Saved  json.RawMessage `json:"saved,omitempty"`  // Restore
	Tables []byte          `json:"tables,omitempty"` // Put
	Sides  []int           `json:"sides,omitempty"`  // Think; none stands for all
	Ticks  []tickOrders    `json:"ticks,omitempty"`  // Run
}

// tickOrders is the orders of one tick, in either of the forms that a request has.
type tickOrders struct {
	Orders     []json.RawMessage `json:"orders,omitzero"`
	OrderBytes []replay.Order    `json:"orderBytes,omitempty"`
}

// encodeOrders gives the orders of an imported match as JSON, and any others as bytes.
func encodeOrders(orders []replay.Order, imported bool) tickOrders {
	if !imported {
		return tickOrders{OrderBytes: orders}
	}
	encoded := tickOrders{Orders: []json.RawMessage{}}
	for _, o := range orders {
		encoded.Orders = append(encoded.Orders, json.RawMessage(o))
	}
	return encoded
}

func (t tickOrders) decode() []replay.Order {
	orders := t.OrderBytes
	for _, o := range t.Orders {
		orders = append(orders, replay.Order(o))
	}
	return orders
}

// matchInfo is taken from the header of a replay that was not imported.
type matchInfo struct {
	Engine         string `json:"engine"`
	Rules          int    `json:"rules"`
	TicksPerSecond int    `json:"ticksPerSecond"`
}

// reply is the engine's answer to a request.
type reply struct {
	Protocol    int        `json:"protocol"`
	Error       string     `json:"error,omitempty"`       // why it refuses
	Unsupported bool       `json:"unsupported,omitempty"` // it can never carry out such a request
	Failed      bool       `json:"failed,omitempty"`      // the error says nothing of the match, and ends the engine
	Panic       *panicInfo `json:"panic,omitempty"`

	// To Open.
	Build       replay.Build `json:"build,omitzero"`
	Rules       int          `json:"rules,omitempty"`
	Schema      state.Schema `json:"schema,omitempty"` // if its state is tables
	Can         []Op         `json:"can,omitempty"`
	Definitions [][3]string  `json:"definitions,omitempty"` // name, key and value

	// One of these answers a request that may change the state.
	State json.RawMessage `json:"state,omitempty"`
	Hash  *uint64         `json:"hash,omitempty,string"` // of its tables

	Tables []byte          `json:"tables,omitempty"`
	Saved  json.RawMessage `json:"saved,omitempty"`
	Phases []phaseState    `json:"phases,omitempty"`
	Events []eventInfo     `json:"events,omitempty"`
	Stale  string          `json:"stale,omitempty"` // the cache that differs
}

// panicInfo is how the engine crashed.
type panicInfo struct {
	Message string `json:"message"`
	Phase   string `json:"phase,omitempty"`
	Stack   string `json:"stack,omitempty"`  // as Go prints it
	Module  string `json:"module,omitempty"` // the path of the main module
}

// phaseState is the state at the end of a phase. It has neither form if the phase changed nothing.
type phaseState struct {
	Name   string          `json:"name"`
	State  json.RawMessage `json:"state,omitempty"`
	Tables []byte          `json:"tables,omitempty"`
}

// eventInfo is something that happened in a step.
type eventInfo struct {
	Text    string `json:"text"`
	Phase   string `json:"phase,omitempty"`
	Rejects *int   `json:"rejects,omitempty"` // the index of the order that it refuses
	Ends    bool   `json:"ends,omitempty"`    // it decides the match
}

// event is an eventInfo as a [replay.Event].
type event struct{ info eventInfo }

func (e event) String() string { return e.info.Text }
func (e event) Phase() string  { return e.info.Phase }
func (e event) Ends() bool     { return e.info.Ends }

// Touches reports whether the event's text names the row.
func (e event) Touches(table string, id state.ID) bool {
	return strings.Contains(e.info.Text, state.Path{Table: table, ID: id}.String())
}

func (e event) Rejects() (order int, ok bool) {
	if e.info.Rejects == nil {
		return 0, false
	}
	return *e.info.Rejects, true
}
