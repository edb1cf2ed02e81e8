// Package adapt makes a Go game of any shape into one that kbot-replay can record and run. The
// game keeps its own structs, which [state.Reflect] turns into tables.
//
// Fill in a [Game]. Then [Game.NewRecorder] writes replays, and [Game.Serve] makes the program
// an engine for the flags --engine and --package.
package adapt

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/engine"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// Game is a lockstep game whose whole state is a World, which is a struct.
type Game[World any] struct {
	Name           string
	Rules          int // goes up whenever the same orders would give other state
	TicksPerSecond int // 0 if ticks stand for no set time

	// Evidence is what a replay stores on each tick; "" stands for [replay.EvidenceFields].
	Evidence replay.Evidence

	// RecentTicks is how many of the latest states a [Recorder] keeps for [Recorder.Desynced]. If it is 0,
	// that is five seconds' worth, or 300 if ticks stand for no set time. If it is negative, none are kept.
	RecentTicks int

	// New returns the world at tick 0, and Step runs one tick. Setup and orders are in any
	// form that the game likes.
	New  func(setup []byte) (*World, error)
	Step func(w *World, orders []replay.Order) error

	// Save and Load are the game's own way to save and restore, which audit puts to the test.
	// Load is given a world of the same setup, at any tick. Both may be nil.
	Save func(w *World) ([]byte, error)
	Load func(w *World, saved []byte) error

	// Hash and Skip are those of [state.ReflectOptions].
	Hash func(w *World) uint64
	Skip []string
}

func (g Game[World]) reflect() (*state.Reflector[World], error) {
	return state.Reflect(state.ReflectOptions[World]{Skip: g.Skip, Hash: g.Hash})
}

// Serve answers the line protocol on standard input and output, until the input ends. What the
// game prints from then on goes to standard error.
func (g Game[World]) Serve() error {
	replies := os.Stdout
	os.Stdout = os.Stderr
	server := engine.Server{Driver: g.Driver()}
	return server.Serve(context.Background(), os.Stdin, replies)
}

// Driver returns the game for the functions of packages replay and desync.
func (g Game[World]) Driver() replay.Driver { return driver[World]{g} }

type driver[World any] struct{ game Game[World] }

func (d driver[World]) Name() string { return d.game.Name }
func (d driver[World]) Rules() int   { return d.game.Rules }

func (d driver[World]) Open(h *replay.Header) (replay.Engine, error) {
	if d.game.New == nil || d.game.Step == nil || (d.game.Save == nil) != (d.game.Load == nil) {
		return nil, errors.New("a Game needs New and Step, and both or neither of Save and Load")
	}
	reflector, err := d.game.reflect()
	if err != nil {
		return nil, err
	}
	world, err := d.game.New(h.Setup)
	if err != nil {
		return nil, err
	}
	e := &adapter[World]{game: d.game, reflector: reflector, world: world}
	e.State() // which gives the schema
	return e, e.err
}

// Recorder writes a replay of a world while the game runs that in its own way.
type Recorder[World any] struct {
	recorder *replay.Recorder
	capture  func() (state.Snapshot, error)
	last     state.Snapshot
	err      error // of a tick that is missing from the file, which no later one can follow
}

func (g Game[World]) header(setup []byte) (*replay.Header, error) {
	if g.Name == "" {
		return nil, errors.New("a Game needs a Name")
	}
	return &replay.Header{
		Engine: g.Name, Rules: g.Rules, TicksPerSecond: g.TicksPerSecond, Evidence: g.Evidence, Setup: setup,
	}, nil
}

// NewRecorder starts a replay of a world at tick 0, which is what New makes of the setup.
func (g Game[World]) NewRecorder(w io.Writer, setup []byte, world *World) (*Recorder[World], error) {
	header, err := g.header(setup)
	if err != nil {
		return nil, err
	}
	reflector, err := g.reflect()
	if err != nil {
		return nil, err
	}
	r := &Recorder[World]{capture: func() (state.Snapshot, error) { return reflector.View(world) }}
	r.last, err = r.capture()
	if err != nil {
		return nil, err
	}
	r.recorder, err = replay.NewRecorder(w, header, 0, r.last)
	if err != nil {
		return nil, err
	}
	r.recorder.KeepRecent(cmp.Or(g.RecentTicks, 5*g.TicksPerSecond, 300))
	return r, nil
}

// Record adds the tick that the world has just run, with its orders. Once it has failed, every
// later call gives the same error, and the file ends with the tick before.
func (r *Recorder[World]) Record(orders []replay.Order) error {
	if r.err != nil {
		return r.err
	}
	now, err := r.capture()
	if err == nil {
		err = r.recorder.Record(orders, now)
	}
	r.last, r.err = now, err
	return err
}

// Desynced writes the whole states of the latest ticks. Call it when the game finds a desync, on each
// side that learns of it. Then diff has both values, even of a fault that no run repeats.
func (r *Recorder[World]) Desynced() error { return r.recorder.Desynced() }

// Finish completes the file, without closing the writer. If Record has failed, it returns that error.
func (r *Recorder[World]) Finish() error {
	if r.err != nil {
		return cmp.Or(r.recorder.Flush(), r.err) // the file reads as cut off
	}
	return r.recorder.Finish(r.last)
}

// Record plays a new match for some ticks, and writes it to a file. Orders, which may be nil,
// gives those of each tick. If the game panics, the error is a [*replay.Crash], with which the file ends.
func (g Game[World]) Record(path string, setup []byte, ticks uint32, orders func(tick uint32) []replay.Order) error {
	header, match, err := g.newMatch(setup, ticks, orders)
	if err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return cmp.Or(replay.Record(context.Background(), file, header, 0, match), file.Close())
}

// newMatch starts a match that ends after some ticks.
func (g Game[World]) newMatch(setup []byte, ticks uint32, orders func(tick uint32) []replay.Order) (
	*replay.Header, replay.Match, error,
) {
	header, err := g.header(setup)
	if err != nil {
		return nil, replay.Match{}, err
	}
	e, err := g.Driver().Open(header)
	next := func(tick uint32) (given []replay.Order, err error) {
		if tick > ticks {
			return nil, replay.ErrOver
		}
		if orders != nil {
			given = orders(tick)
		}
		return given, replay.Step(e, tick, given)
	}
	return header, replay.Match{Engine: e, Next: next}, err
}
