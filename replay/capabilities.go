package replay

import "github.com/kbot-replay/kbot-replay/sim/state"

// Capabilities is what an engine can do besides stepping and giving its state. A field is nil if
// the engine cannot do that. Get one with [CapabilitiesOf].
type Capabilities struct {
	// Restore takes a state as tables, such as a keyframe. It is the [Engine]'s own method.
	Restore func(state.Snapshot) error

	// Save and Load are those of a [Saver]. An engine has both or neither.
	Save func() ([]byte, error)
	Load func(saved []byte) error

	Observe func(f func(phase string)) // see [Phased]
	Phase   func() string              // see [PhaseTeller]
	Events  func() []Event             // see [Narrator]

	// CheckCaches and Query are those of an [Auditable], and Think that of a [BotHost]. An error
	// that wraps [ErrEngineFailed] says nothing of the match.
	CheckCaches func() error
	Query       func() error
	Think       func(sides []int) error

	// StateHash and Schema give those of State(), for an engine whose state is costly to get.
	StateHash func() (uint64, error)
	Schema    func() state.Schema

	Labeller    Labeller
	Definitions func() []Definition // see [Compiled]

	// Build returns the other build that runs the engine, or the zero Build if that does not tell.
	Build func() Build

	// Release frees what the engine holds, such as a process. Call it through [Release].
	Release func()
}

// Capable is an [Engine] that states its capabilities, because its methods alone do not show
// them. What an engine in another process can do is known only once that has started.
type Capable interface {
	Capabilities() Capabilities
}

// CapabilitiesOf returns what an engine can do. Unless the engine is [Capable], that follows from
// the optional interfaces that it implements. A nil engine can do nothing.
func CapabilitiesOf(e Engine) (can Capabilities) {
	if e == nil {
		return can
	}
	if capable, ok := e.(Capable); ok {
		return capable.Capabilities()
	}
	if saver, ok := e.(Saver); ok {
		can.Save, can.Load = saver.Save, saver.Load
	} else {
		can.Restore = e.Restore
	}
	if phased, ok := e.(Phased); ok {
		can.Observe = phased.Observe
	}
	if teller, ok := e.(PhaseTeller); ok {
		can.Phase = teller.Phase
	}
	if narrator, ok := e.(Narrator); ok {
		can.Events = narrator.Events
	}
	if auditable, ok := e.(Auditable); ok {
		can.CheckCaches = auditable.CheckCaches
		can.Query = func() error {
			auditable.Query()
			return nil
		}
	}
	if host, ok := e.(BotHost); ok {
		can.Think = func(sides []int) error {
			host.Think(sides)
			return nil
		}
	}
	if compiled, ok := e.(Compiled); ok {
		can.Definitions = compiled.Definitions
	}
	can.Labeller, _ = e.(Labeller)
	return can
}

// Release says that an engine, which may be nil, is no longer needed. Its process, if it has
// one, can then take another match.
func Release(e Engine) {
	if release := CapabilitiesOf(e).Release; release != nil {
		release()
	}
}
