// Package protocol is the engine's end of the line protocol, by which another process
// runs a match on it: one JSON request a line, each answered by one reply.
//
// The command why also builds this package into the source of a release that lacks it.
// So the files in [Portable] use nothing that the first release did not export.
package protocol

import (
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// Version is that of the line protocol. Version 1 is the exchange of package rerun.
const Version = 2

// MaxMessage bounds a request and a reply, in bytes.
const MaxMessage = 1 << 30

// Op is what a request asks for.
type Op string

// The requests. Those from Restore on are for an engine that names them in [Reply.Can].
const (
	Open    Op = "open"    // start a match, in place of any other
	Step    Op = "step"    // run one tick
	State   Op = "state"   // give the whole state
	Restore Op = "restore" // take a state
	Watch   Op = "watch"   // Step, and give the state after each phase
	Events  Op = "events"  // tell what happened in the last step
	Caches  Op = "caches"  // rebuild the caches, and compare them with those in use
	Query   Op = "query"   // ask every read-only question
	Think   Op = "think"   // have bots look at the world, and drop their orders
)

// Request is one line to the engine. States are in the form of [state.Snapshot.Append].
type Request struct {
	Protocol int            `json:"protocol"`
	Op       Op             `json:"op"`
	Header   *replay.Header `json:"header,omitempty"` // Open
	Setup    []byte         `json:"setup,omitempty"`  // Open
	Game     []byte         `json:"game,omitempty"`   // Open
	Orders   []replay.Order `json:"orders,omitempty"` // Step and Watch
	State    []byte         `json:"state,omitempty"`  // Restore
	Sides    []int          `json:"sides,omitempty"`  // Think; none stands for all
}

// Reply is the engine's answer to a request.
type Reply struct {
	Protocol int    `json:"protocol"`
	Error    string `json:"error,omitempty"` // why it refuses
	Panic    *Panic `json:"panic,omitempty"`

	// To Open.
	Build       *replay.Build `json:"build,omitempty"`
	Rules       int           `json:"rules,omitempty"`
	Schema      state.Schema  `json:"schema,omitempty"`
	Can         []Op          `json:"can,omitempty"`
	Definitions [][3]string   `json:"definitions,omitempty"` // name, key and value

	Hash   *uint64 `json:"hash,omitempty,string"` // after any request that may change the state
	State  []byte  `json:"state,omitempty"`
	Phases []Phase `json:"phases,omitempty"`
	Events []Event `json:"events,omitempty"`
	Stale  string  `json:"stale,omitempty"` // the cache that differs
}

// Panic is how the engine crashed.
type Panic struct {
	Message string `json:"message"`
	Phase   string `json:"phase,omitempty"`
	Stack   string `json:"stack,omitempty"`  // as Go prints it
	Module  string `json:"module,omitempty"` // the path of the main one
}

// Phase is the state at the end of a phase.
type Phase struct {
	Name  string `json:"name"`
	State []byte `json:"state,omitempty"` // absent if the phase changed nothing
}

// Event is something that happened in a step.
type Event struct {
	Text  string `json:"text"`
	Phase string `json:"phase,omitempty"`
}
