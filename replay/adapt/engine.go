package adapt

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// adapter is a world as a [replay.Engine]. It captures the world only when it is asked for the state.
type adapter[World any] struct {
	game      Game[World]
	reflector *state.Reflector[World]
	world     *World

	captured state.Snapshot // the last capture
	current  bool           // the world has not changed since then
	err      error          // of a capture that has failed, after which the engine is of no more use
}

// captureError is the error for a world that cannot be turned into tables.
type captureError struct{ cause error }

func (c captureError) Error() string   { return "cannot capture the game's state: " + c.cause.Error() }
func (c captureError) Unwrap() []error { return []error{c.cause, replay.ErrEngineFailed} }

func (e *adapter[World]) State() state.Snapshot {
	if !e.current && e.err == nil {
		e.capture()
	}
	if e.err != nil {
		return state.Snapshot{Schema: e.captured.Schema, Tables: make([][]byte, len(e.captured.Schema))}
	}
	return e.captured
}

// capture turns the world into tables. That calls the game's Hash, which may panic.
func (e *adapter[World]) capture() {
	var now state.Snapshot
	var err error
	if crash := replay.Guard(nil, 0, func() { now, err = e.reflector.View(e.world) }); crash != nil {
		err = fmt.Errorf("panic: %s", crash.Message)
	}
	if err != nil {
		e.err = captureError{err}
		return
	}
	e.captured, e.current = now, true
}

func (*adapter[World]) Restore(state.Snapshot) error { return errors.ErrUnsupported }

func (e *adapter[World]) Capabilities() replay.Capabilities {
	can := replay.Capabilities{
		NoRestore: true,
		Schema:    func() state.Schema { return e.captured.Schema },
		Err:       func() error { return e.err },
	}
	if e.game.Save != nil {
		can.Save, can.Load = e.save, e.load
	}
	return can
}

func (e *adapter[World]) Step(orders []replay.Order) error {
	e.current = false
	return cmp.Or(e.err, e.game.Step(e.world, orders))
}

func (e *adapter[World]) save() ([]byte, error) {
	e.current = false // a Save that changes the world is a fault that audit looks for
	saved, err := e.game.Save(e.world)
	return saved, cmp.Or(e.err, err)
}

func (e *adapter[World]) load(saved []byte) error {
	e.current = false
	return cmp.Or(e.err, e.game.Load(e.world, saved))
}
