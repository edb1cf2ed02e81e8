package replay

import "github.com/kbot-replay/kbot-replay/sim/state"

// Capabilities is what an engine can do besides the methods of [Engine]. A function is nil if the
// engine cannot do that. In any of them, an error that wraps [ErrEngineFailed] says nothing of the match.
type Capabilities struct {
	// NoRestore is set if the engine's Restore always fails. Such an engine cannot start from a
	// keyframe, so it always runs from tick 0.
	NoRestore bool

	// Save gives the match in a form of the engine's own. Load goes on from that, on this engine
	// or on another of the same match. An engine has both or neither.
	Save func() ([]byte, error)
	Load func(saved []byte) error

	// Observe has every later Step call f after each of its phases, when State may be called.
	// A nil f stops that.
	Observe func(f func(phase string))

	// Phase names the phase that is running, or in which a step has panicked.
	Phase func() string

	// Events says what happened in the last step.
	Events func() []Event

	// CheckCaches rebuilds every cache from the state. Its error names the first one that differs
	// from the cache in use.
	CheckCaches func() error

	// Query asks each of the engine's read-only questions, as a user interface would, and drops the answers.
	Query func() error

	// Think has a bot for each of some sides look at the world, and drops its orders. Nil stands
	// for every side.
	Think func(sides []int) error

	// StateHash and Schema give those of State(), for an engine whose state is costly to get.
	StateHash func() (uint64, error)
	Schema    func() state.Schema

	// Err returns why the engine has failed. State then gives empty tables, which must not be
	// used. Call it through [StateOf].
	Err func() error

	// Run is Step for each of some ticks, for an engine that can run them faster if it need not give
	// their states. It calls ran after each tick, and stops at the first error. State may
	// not be called again until a Step has followed.
	Run func(ticks [][]Order, ran func()) error

	Labeller Labeller

	// Definitions lists what the engine has compiled from the game data.
	Definitions func() Definitions

	// Build identifies the other program that runs the engine. It is the zero Build if that does not tell.
	Build func() Build

	// Release frees what the engine holds, such as a process. Call it through [Release].
	Release func()
}

// Capable is an [Engine] that can do more than step and restore.
type Capable interface {
	Capabilities() Capabilities
}

// CapabilitiesOf returns what an engine can do. A nil engine can do nothing.
func CapabilitiesOf(e Engine) Capabilities {
	if capable, ok := e.(Capable); ok {
		return capable.Capabilities()
	}
	return Capabilities{NoRestore: e == nil}
}

// Release says that an engine, which may be nil, is no longer needed. Its process, if it has
// one, can then take another match.
func Release(e Engine) {
	if release := CapabilitiesOf(e).Release; release != nil {
		release()
	}
}

// StateOf returns an engine's state, or the reason why the engine cannot give it.
func StateOf(e Engine) (state.Snapshot, error) {
	now := e.State()
	if failure := CapabilitiesOf(e).Err; failure != nil && failure() != nil {
		return state.Snapshot{}, failure()
	}
	return now, nil
}

// SchemaOf returns the schema of an engine's states, without fetching one from another process.
func SchemaOf(e Engine) state.Schema {
	if schema := CapabilitiesOf(e).Schema; schema != nil {
		return schema()
	}
	return e.State().Schema
}

// DefinitionsOf returns what an engine has compiled from the game data, or none if it does not tell.
func DefinitionsOf(e Engine) Definitions {
	if definitions := CapabilitiesOf(e).Definitions; definitions != nil {
		return definitions()
	}
	return Definitions{}
}
