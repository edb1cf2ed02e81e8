package script

import (
	"slices"

	"github.com/kbot-replay/kbot-replay/cob"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// Driver is [kbot.Driver] with more events: those that say why a row of the table thread comes and goes.
type Driver struct {
	kbot.Driver
	Row state.ID // of the thread
}

// Open starts a match.
func (d Driver) Open(h *replay.Header) (replay.Engine, error) {
	e, err := kbot.Open(h)
	if err != nil {
		return nil, err
	}
	w := &watchedEngine{Engine: e, row: d.Row}
	e.World().Trace(w.hear)
	return w, nil
}

type watchedEngine struct {
	*kbot.Engine
	row     state.ID
	events  []replay.Event // of the last step
	isQuery bool           // the row's thread has been asked by the game, and has no row yet
}

func (w *watchedEngine) Step(orders []replay.Order) error {
	w.events = nil
	return w.Engine.Step(orders)
}

func (w *watchedEngine) Capabilities() replay.Capabilities {
	can := w.Engine.Capabilities()
	can.Events = func() []replay.Event { return slices.Concat(w.Events(), w.events) }
	return can
}

func (w *watchedEngine) hear(e *cob.Event) {
	if state.ChildID(e.Memory.Owner, e.Thread.Slot) != w.row {
		return
	}
	switch e.Kind {
	case cob.Asked, cob.Started, cob.Blocks:
		w.isQuery = e.Kind == cob.Asked
	default:
	}
	if !w.isQuery && slices.Contains([]cob.EventKind{cob.Started, cob.Returns, cob.Killed, cob.Fails}, e.Kind) {
		entry := entryOf(w.Scripts().Of(e.Program), e)
		w.events = append(w.events, threadEvent{w.row, w.World().Phase(), entry.Text})
	}
}

type threadEvent struct {
	row         state.ID
	phase, text string
}

func (e threadEvent) String() string { return e.text }
func (e threadEvent) Phase() string  { return e.phase }
func (threadEvent) Ends() bool       { return false }

func (threadEvent) Rejects() (order int, ok bool) { return 0, false }

func (e threadEvent) Touches(table string, id state.ID) bool { return table == "thread" && id == e.row }
