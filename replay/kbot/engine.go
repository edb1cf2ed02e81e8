package kbot

import (
	"fmt"
	"slices"

	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/sim"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// Engine is a world as a [replay.Engine], and is [replay.Capable].
// It has no state of its own, so the world may be stepped directly too.
type Engine struct {
	world   *sim.World
	scripts *Scripts
	view    sim.View // scratch space for query
}

// NewEngine wraps a world.
func NewEngine(w *sim.World) *Engine { return &Engine{world: w, scripts: NewScripts(w.Game(), nil)} }

// World returns the world that the engine runs.
func (e *Engine) World() *sim.World { return e.world }

// Scripts returns the game's scripts, with their symbols.
func (e *Engine) Scripts() *Scripts { return e.scripts }

// Step runs one tick.
func (e *Engine) Step(orders []replay.Order) error {
	decoded, err := DecodeOrders(orders)
	if err == nil {
		e.world.Step(decoded)
	}
	return err
}

// State returns a view of the world's tables.
func (e *Engine) State() state.Snapshot { return e.world.State() }

// Restore validates a state and copies it in.
func (e *Engine) Restore(s state.Snapshot) error { return e.world.Restore(s) }

// Capabilities has all that the world can do. It has no bots; see package scenario for those.
func (e *Engine) Capabilities() replay.Capabilities {
	return replay.Capabilities{
		Observe:     e.world.Observe,
		Phase:       e.world.Phase,
		Events:      e.Events,
		CheckCaches: e.world.CheckCaches,
		Query:       e.query,
		Labeller:    labeller{e.world, e.scripts},
		Definitions: func() replay.Definitions { return definitionsOf(e.world.Game()) },
	}
}

// Events returns those of the last step.
func (e *Engine) Events() []replay.Event {
	happened := slices.Clone(e.world.Events()) // one allocation, since a pointer fits in an interface
	events := slices.Grow([]replay.Event(nil), len(happened))
	for i := range happened {
		events = append(events, event{&happened[i]})
	}
	return events
}

type event struct{ *sim.Event }

func (e event) Phase() string                 { return e.Event.Phase }
func (e event) Rejects() (order int, ok bool) { return int(e.Value), e.Kind == sim.Rejected }
func (e event) Ends() bool                    { return e.Kind == sim.Ended }

// query asks each of the world's read-only questions.
func (e *Engine) query() error {
	w := e.world
	for side := range uint8(w.Sides()) {
		w.Side(side)
	}
	w.View(&e.view, int(w.Tick())%w.Sides())
	for unit := range w.Units() {
		w.Unit(unit.ID)
		w.CanBuild(unit.Type, unit.Pos.Flat())
		for side := range uint8(w.Sides()) {
			w.Sees(side, unit.ID)
		}
	}
	for feature := range w.Features() {
		if types := w.Game().Units; len(types) > 0 {
			w.CanBuild(types[feature.ID%uint32(len(types))], feature.Pos)
		}
	}
	w.Winner()
	return nil
}

// EncodeOrders gives a tick's orders as a replay stores them.
func EncodeOrders(orders []order.Order) []replay.Order {
	if len(orders) == 0 {
		return nil
	}
	encoded := make([]replay.Order, len(orders))
	for i := range orders {
		encoded[i] = order.AppendFrame(nil, orders[i:i+1])
	}
	return encoded
}

// DecodeOrders is the inverse of [EncodeOrders].
func DecodeOrders(encoded []replay.Order) ([]order.Order, error) {
	if len(encoded) == 0 {
		return nil, nil
	}
	if len(encoded) > order.MaxPerFrame {
		return nil, fmt.Errorf("there are %d orders; the limit is %d", len(encoded), order.MaxPerFrame)
	}
	orders := make([]order.Order, len(encoded))
	for i := range encoded {
		var err error
		orders[i], err = decodeOrder(encoded[i])
		if err != nil {
			return nil, fmt.Errorf("order %d cannot be read: %w", i+1, err)
		}
	}
	return orders, nil
}

func decodeOrder(encoded replay.Order) (order.Order, error) {
	frame, err := order.DecodeFrame(encoded)
	if err != nil {
		return order.Order{}, err
	}
	if len(frame) != 1 {
		return order.Order{}, fmt.Errorf("its bytes are those of %d orders", len(frame))
	}
	return frame[0], nil
}
