// Package able tells what an engine can do. Its methods alone do not, if it is in another
// process.
package able

import (
	"errors"

	"github.com/kbot-replay/kbot-replay/sim/state"
)

// Engine is a replay.Engine.
type Engine interface{ State() state.Snapshot }

// Limited is an engine that has methods which it cannot always honour. It knows them by the
// requests of the line protocol.
type Limited interface{ Offers(request string) bool }

type saver interface{ Save() ([]byte, error) }

// To reports whether an engine that has the method for a request also honours it.
func To(e Engine, request string) bool {
	limited, ok := e.(Limited)
	return !ok || limited.Offers(request)
}

// ToSave reports whether an engine saves and restores in a form of its own.
func ToSave(e Engine) bool {
	_, ok := e.(saver)
	return ok && To(e, "save")
}

// ToRestore reports whether an engine takes a state as tables, such as a keyframe.
func ToRestore(e Engine) bool {
	if limited, ok := e.(Limited); ok {
		return limited.Offers("put")
	}
	return !ToSave(e)
}

// ToRun reports whether a driver may run the matches of an engine. One with no name leaves
// that to its process.
func ToRun(d interface{ Name() string }, engine string) bool {
	return d != nil && (d.Name() == engine || d.Name() == "")
}

// Release says that an engine, which may be nil, is no longer needed. Its process can then
// take another match.
func Release(e Engine) {
	if held, ok := e.(interface{ Release() }); ok {
		held.Release()
	}
}

// ErrFailed is wrapped by the error of an engine that has died, hung or broken the protocol.
// That says nothing of the match.
var ErrFailed = errors.New("the engine has failed")
