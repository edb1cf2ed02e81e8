// Package replay records lockstep matches to .rep files, reads them back and
// verifies them by running them again.
//
// A file is enough by itself: it holds the setup, the game data and the schema
// of the state, and for every tick its orders and the hash of the whole state.
// It is written as the match runs, so a crash leaves a readable file. The
// layout is specified in docs/reference/replay-format.md.
//
// The package knows a game only as a [Driver] that opens an [Engine]. Orders,
// setup and game data are bytes that it never looks into, so any Go game that
// keeps its state in [state.Snapshot] tables can record with it. Package
// replay/kbot is the driver of this module's own simulation.
//
// Tick 0 is the state before the first step. Tick N is the state after step N,
// and the orders of tick N are those which that step applied.
package replay

import (
	"errors"

	"github.com/kbot-replay/kbot-replay/sim/state"
)

// Order is one order in its engine's own encoding. Equal orders must have equal
// bytes.
type Order []byte

// Engine is one running match. It may also implement the optional interfaces of this package,
// which callers reach through [CapabilitiesOf].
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

// Saver is an [Engine] that saves and restores itself in a form of its own. Its Restore is
// never called, so it cannot start from a keyframe, and always runs from tick 0.
type Saver interface {
	Save() ([]byte, error)

	// Load goes on from what Save gave, on this engine or on another of the same match.
	Load(saved []byte) error
}

// Driver is this build of a game.
type Driver interface {
	// Name is the Header.Engine of the files that the driver can run. If it
	// is "", Open is asked for any match.
	Name() string

	// Rules is the rules revision. It goes up whenever the same orders would
	// give other state, or the schema changes.
	Rules() int

	// Open returns a new engine at tick 0 of the match that h describes. It
	// may be called from several goroutines at once.
	Open(h *Header) (Engine, error)
}

// CanRun reports whether a driver, which may be nil, may run the matches of a Header.Engine.
func CanRun(d Driver, engine string) bool {
	return d != nil && (d.Name() == engine || d.Name() == "")
}

// ErrEngineFailed is wrapped by the error of an engine in another process that has died, hung or
// broken the protocol. That says nothing of the match.
var ErrEngineFailed = errors.New("the engine has failed")

// RulesKeeper is a [Driver] that still has earlier revisions of its rules. Its Open runs a
// match under the header's revision, if that is one of them.
type RulesKeeper interface {
	KeepsRules(revision int) bool
}

// RulesFor returns the revision under which a driver runs the match of a header.
func RulesFor(d Driver, h *Header) int {
	if keeper, ok := d.(RulesKeeper); ok && keeper.KeepsRules(h.Rules) {
		return h.Rules
	}
	return d.Rules()
}

// Phased is an [Engine] whose state can be read in the course of a step.
type Phased interface {
	// Observe has every later Step call f after each of its phases, when State
	// may be called. A nil f stops that.
	Observe(f func(phase string))
}

// Narrator is an [Engine] that can say what happened in its last step.
type Narrator interface {
	Events() []Event
}

// Event is something that happened in a step.
type Event interface {
	// String is a short sentence, such as "unit[52] hit unit[17] for 8".
	String() string

	// Phase names the phase in which it happened, or is "".
	Phase() string

	// Touches reports whether the event concerns a row.
	Touches(table string, id state.ID) bool
}

// Labeller is an [Engine] that can put rows and values in the game's own words.
// Both methods read only s and the game's definitions, and return "" when they
// have nothing to add.
type Labeller interface {
	// Label says what a row is, such as "Jackal, side 1".
	Label(s state.Snapshot, row state.Path) string

	// Explain says what a field's value stands for, such as a type's name.
	Explain(s state.Snapshot, field state.Path, value int64) string
}

// Auditable is an [Engine] that helps to test the parts of it that lie outside
// the state.
type Auditable interface {
	// CheckCaches rebuilds every cache from the state, and returns an error
	// that names the first one that differs from the cache in use.
	CheckCaches() error

	// Query asks each of the engine's read-only questions, as a user interface
	// or a bot would, and drops the answers.
	Query()
}

// BotHost is an [Engine] of a game that has bots.
type BotHost interface {
	// Think has a bot for each of some sides look at the world, as one does before every
	// tick, and drops its orders. Nil stands for every side.
	Think(sides []int)
}

// Varier is a [Driver] that can make other matches out of one. A test plays them first,
// to see whether anything outlives a match.
type Varier interface {
	// Variants returns matches that can take the same orders, and in which as much as
	// possible has the same name and another value.
	Variants(h *Header) ([]*Header, error)
}

// Explainer is a [Driver] that can put a match's inputs into words.
type Explainer interface {
	// DescribeOrder gives an order on one line.
	DescribeOrder(o Order) string

	// OrderTouches reports whether an order names a row.
	OrderTouches(o Order, table string, id state.ID) bool

	// DiffSetup lists the differences between two values of Header.Setup.
	DiffSetup(a, b []byte) ([]Difference, error)

	// DiffGame lists the differences between two values of Header.Game.
	DiffGame(a, b []byte) ([]Difference, error)
}

// Difference is one way in which the inputs of two matches differ.
type Difference struct {
	What string `json:"what"` // such as "seed" or "weapon emg: damage.default"
	A    string `json:"a"`    // "" if that side does not have it
	B    string `json:"b"`
}

// Reducer is a [Driver] whose setups can be cut down.
type Reducer interface {
	// StartingUnits returns how many units a setup places.
	StartingUnits(setup []byte) (int, error)

	// KeepUnits returns the setup with only the units at the rising positions
	// in keep. It also returns a function that adapts an order of the whole
	// match to the smaller one, and gives nil for an order that has lost its
	// meaning.
	KeepUnits(setup []byte, keep []int) (smaller []byte, adapt func(Order) Order, err error)
}

// GameGuard is a [Driver] whose states refer to the game data, as by the number of a
// type. [Rerecord] asks it before it carries a stored state over to other game data.
type GameGuard interface {
	// KeepsStates returns an error if a state under one value of Header.Game would
	// mean something else under another.
	KeepsStates(old, game []byte) error
}
