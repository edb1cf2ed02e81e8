package replay

import (
	"errors"

	"github.com/kbot-replay/kbot-replay/sim/state"
)

// Order is one order in its engine's own encoding. Equal orders must have equal
// bytes.
type Order []byte

// Engine is one running match. If it can do more than this, it is also [Capable].
type Engine interface {
	// Step runs one tick. It neither keeps nor changes orders, and fails only
	// if it cannot decode one.
	Step(orders []Order) error

	// State returns the whole state. It may be a view that is good only until
	// the next Step or Restore.
	State() state.Snapshot

	// Restore validates a state and copies it in. If it fails, the engine is
	// unchanged.
	Restore(state.Snapshot) error
}

// ErrEngineFailed is wrapped by the error of an engine that cannot give its state, or whose process
// has died, hung or broken the protocol. That says nothing of the match.
var ErrEngineFailed = errors.New("the engine has failed")

// Event is something that happened in a step.
type Event interface {
	// String is a short sentence, such as "unit[52] hit unit[17] for 8".
	String() string

	// Phase names the phase in which it happened, or is "".
	Phase() string

	// Touches reports whether the event concerns a row.
	Touches(table string, id state.ID) bool

	// Rejects returns the index of the order that the event refuses, if it does.
	Rejects() (order int, ok bool)

	// Ends reports whether the event decides the match.
	Ends() bool
}

// Labeller puts rows and values in the game's own words.
// Both methods read only s and the game's definitions, and return "" when they
// have nothing to add.
type Labeller interface {
	// Label says what a row is, such as "Jackal, side 1".
	Label(s state.Snapshot, row state.Path) string

	// Explain says what a field's value stands for, such as a type's name.
	Explain(s state.Snapshot, field state.Path, value int64) string
}
