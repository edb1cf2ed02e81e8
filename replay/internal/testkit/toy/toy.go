// Package toy is a small lockstep game for tests, which shares nothing with the
// simulation: walkers head for their goals and leave marks that fade. Replays of
// it are frozen in testdata, so its rules must never change.
package toy

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

type world struct {
	ID    uint32
	Tick  uint32
	Dice  uint32
	Rolls uint32 `state:"draws"`
}

type walker struct {
	ID      uint32
	X, Goal int32
	Gait    uint8 `state:"enum=stand|walk"`
	Tired   bool
	Steps   uint16
	Score   int64
}

type mark struct {
	Owner uint32 `state:"ref=walker"`
	Slot  uint16
	Life  uint16
	X     int32
}

// Schema has the tables world, walker and mark, the last a child of walker.
func Schema() state.Schema {
	return state.Schema{state.Describe[world]("world"), state.Describe[walker]("walker"), state.Describe[mark]("mark")}
}

// Header describes a match of walkers with the ids 1 to walkers.
func Header(seed uint32, walkers int) *replay.Header {
	return &replay.Header{
		Engine: Driver{}.Name(), Rules: Driver{}.Rules(), TicksPerSecond: 10,
		Setup: fmt.Appendf(nil, "%d %d", seed, walkers), Game: []byte("walk"),
	}
}

// Send returns the order that gives a walker a goal.
func Send(id uint8, goal int16) replay.Order {
	return binary.LittleEndian.AppendUint16([]byte{id}, uint16(goal))
}

// Orders returns a tick's orders in a standard match: two on every 20th tick.
func Orders(tick uint32) []replay.Order {
	if tick%20 != 1 {
		return nil
	}
	return []replay.Order{Send(uint8(1+tick/20%3), int16(tick%97)), Send(4, -int16(tick%61))}
}

// Record returns a finished replay of the standard match.
func Record(h *replay.Header, ticks uint32, pokes ...replay.Poke) ([]byte, error) {
	e, err := Driver{}.Open(h)
	if err != nil {
		return nil, err
	}
	if err := replay.Pokes(pokes).Apply(e, 0); err != nil {
		return nil, err
	}
	next := func(tick uint32) ([]replay.Order, error) {
		if tick > ticks {
			return nil, replay.ErrOver
		}
		return Orders(tick), replay.Step(e, tick, Orders(tick))
	}
	var file bytes.Buffer
	err = replay.Record(context.Background(), &file, h, 0, replay.Match{Engine: e, Next: next, Pokes: pokes})
	return file.Bytes(), err
}

// Driver is the game's [replay.Driver].
type Driver struct{}

// Name is "toy".
func (Driver) Name() string { return "toy" }

// Rules is 1.
func (Driver) Rules() int { return 1 }

// Open starts the match of a [Header].
func (Driver) Open(h *replay.Header) (replay.Engine, error) {
	var seed uint32
	var walkers uint16
	if _, err := fmt.Sscan(string(h.Setup), &seed, &walkers); err != nil {
		return nil, fmt.Errorf("the setup is not a seed and a number of walkers: %w", err)
	}
	e := &engine{schema: Schema(), world: []world{{Dice: seed}}}
	for i := range uint32(walkers) {
		e.walkers = append(e.walkers, walker{ID: i + 1, Goal: int32(e.roll() % 200)})
	}
	return e, nil
}

type engine struct {
	schema  state.Schema
	world   []world
	walkers []walker
	marks   []mark
}

func (e *engine) roll() uint32 {
	w := &e.world[0]
	w.Dice, w.Rolls = w.Dice*1664525+1013904223, w.Rolls+1
	return w.Dice >> 16
}

func (e *engine) Step(orders []replay.Order) error {
	for _, o := range orders {
		if len(o) != 3 {
			return fmt.Errorf("an order has %d bytes; want 3", len(o))
		}
		if i := int(o[0]) - 1; i >= 0 && i < len(e.walkers) {
			e.walkers[i].Goal = int32(int16(binary.LittleEndian.Uint16(o[1:])))
		}
	}
	e.world[0].Tick++
	for i := range e.marks {
		e.marks[i].Life--
	}
	e.marks = slices.DeleteFunc(e.marks, func(m mark) bool { return m.Life == 0 })
	for i := range e.walkers {
		e.walk(&e.walkers[i])
	}
	return nil
}

func (e *engine) walk(w *walker) {
	w.Gait, w.Tired = 0, w.Steps%16 == 15 && !w.Tired
	if w.X == w.Goal || w.Tired {
		return
	}
	w.Gait, w.Steps = 1, w.Steps+1
	w.X += max(-1, min(1, w.Goal-w.X))
	w.Score += int64(e.roll()) << 20
	i, taken := slices.BinarySearchFunc(e.marks, state.ChildID(w.ID, w.Steps), func(m mark, id state.ID) int {
		return cmp.Compare(state.ChildID(m.Owner, m.Slot), id)
	})
	if w.Steps%4 == 0 && !taken {
		e.marks = slices.Insert(e.marks, i, mark{w.ID, w.Steps, 10, w.X})
	}
}

func (e *engine) State() state.Snapshot {
	return state.Snapshot{
		Schema: e.schema,
		Tables: [][]byte{state.Bytes(e.world), state.Bytes(e.walkers), state.Bytes(e.marks)},
	}
}

func (e *engine) Restore(s state.Snapshot) error {
	if err := s.Validate(); err != nil {
		return err
	}
	if !s.Schema.SameLayout(e.schema) || s.Len(0) != 1 {
		return errors.New("the state is not one of this game")
	}
	e.world = state.Load(e.world, s.Tables[0])
	e.walkers = state.Load(e.walkers, s.Tables[1])
	e.marks = state.Load(e.marks, s.Tables[2])
	return nil
}
