package view

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/desync"
	"github.com/kbot-replay/kbot-replay/replay/internal/rerun"
	"github.com/kbot-replay/kbot-replay/sim"
)

// cursor finds a side's state at any tick, by running its replay or reading its dump. It returns only states
// that have the recorded hash, and otherwise says why there is none. It is for one goroutine, and is fastest
// going forward.
type cursor struct {
	*cachedSide
	progress func(done, total uint32) // of a seek, in ticks; may be nil

	reader   *replay.Reader      // the cursor's own clone
	engine   replay.Engine       // nil until one is needed
	can      replay.Capabilities // of the engine
	playhead *replay.Playhead    // nil unless the engine has the recorded state of a tick
	stretch  int                 // of the playhead
	stepped  bool                // the engine reached that state by a step, and not by a restore

	stage *sim.World // is given the states that are to be drawn or read; nil until one is
	scene sim.View   // is reused
}

func newCursor(s *cachedSide) *cursor {
	c := &cursor{cachedSide: s}
	if s.Reader != nil {
		c.reader = s.Reader.Clone()
	}
	return c
}

// lookup is what a cursor has found at a tick.
type lookup struct {
	state    desync.State // valid until the cursor is used again
	dumpable bool         // the command dump finds it too: it is stored, or follows from the keyframe before it

	// These are set if the state is unknown.
	Unknown string   `json:"unknown,omitempty"` // why
	Remedy  string   `json:"remedy,omitempty"`  // how the user can get the state, or ""
	Nearest []uint32 `json:"nearest,omitempty"` // the ticks near by whose states the file holds
}

// at looks up the state of a tick. It fails only if ctx ends.
func (c *cursor) at(ctx context.Context, tick uint32) (lookup, error) {
	if c.reader == nil {
		return c.readTree(tick), ctx.Err()
	}
	stretch, err := c.reader.At(tick)
	if err != nil {
		return c.unknown(tick, err), nil
	}
	at := c.positionOf(tick)
	_, isStored := slices.BinarySearch(c.stored, tick)
	err = c.nameEngine(c.seek(ctx, at))
	if err == nil {
		tables := c.playhead.State()
		err = c.playhead.Check() // an engine in another process may have died while it sent the tables
		if err == nil {
			_, mended := c.mends.upTo(c.keyframeBefore(at), tick)
			return lookup{state: desync.State{Tables: tables}, dumpable: isStored || !mended}, nil
		}
		c.abandon(err)
	}
	if ctx.Err() != nil {
		return lookup{}, ctx.Err()
	}
	if !isStored {
		return lookup{Unknown: err.Error(), Remedy: c.remedy, Nearest: c.nearestStored(tick)}, nil
	}
	stored, err := stretch.State(tick)
	if err != nil {
		return c.unknown(tick, err), nil
	}
	return lookup{state: desync.State{Tables: stored}, dumpable: true}, nil
}

func (c *cursor) unknown(tick uint32, why error) lookup {
	return lookup{Unknown: why.Error(), Nearest: c.nearestStored(tick)}
}

// nameEngine rewords a [replay.Mismatch], whose own message always speaks of "this build".
func (c *cursor) nameEngine(err error) error {
	if mismatch, differs := errors.AsType[*replay.Mismatch](err); differs {
		return fmt.Errorf("%s does not reproduce tick %d", c.engineName, mismatch.Tick)
	}
	return err
}

// readTree looks up a tick of a dump or a capture.
func (c *cursor) readTree(tick uint32) lookup {
	if next, found := c.after(tick); !found || next != tick {
		return c.unknown(tick, fmt.Errorf("it does not hold tick %d", tick))
	}
	root, err := c.Tree(tick)
	switch {
	case err != nil:
		return c.unknown(tick, err)
	case root == nil:
		return lookup{Unknown: "it holds only a hash of this tick"}
	}
	return lookup{state: desync.State{Tree: root}}
}

// orders returns the orders of the step to a tick.
func (c *cursor) orders(tick uint32) []replay.Order {
	if c.reader == nil {
		return nil
	}
	stretch, err := c.reader.At(tick)
	if err != nil {
		return nil
	}
	orders, _ := stretch.Orders(tick) // the lookup reports a damaged chunk, since that also holds the tick's hash
	return orders
}

// events returns the events of the step to the tick that was last looked up, if they are known.
func (c *cursor) events(tick uint32) (events []replay.Event, known bool) {
	if c.playhead == nil || c.playhead.Tick() != tick || !c.stepped {
		return nil, false
	}
	return rerun.Events(c.engine), c.can.Events != nil
}

// phases returns the states within a tick, from a run that ends in the recorded state. The first is startPhase.
func (c *cursor) phases(ctx context.Context, tick uint32) ([]rerun.Phase, error) {
	if c.reader == nil {
		return nil, errors.New("it holds only the end of each tick")
	}
	stretch, err := c.reader.At(tick)
	if err != nil {
		return nil, err
	}
	if tick == stretch.First() {
		return nil, fmt.Errorf("no step leads to tick %d", tick)
	}
	at := c.positionOf(tick)
	step, err := c.watchStep(ctx, at, c.seek)
	if errors.Is(err, replay.ErrNotReproduced) && c.canStartOver(at) {
		step, err = c.watchStep(ctx, at, c.startOver)
	}
	switch {
	case err != nil:
		return nil, c.nameEngine(err)
	case len(step.Phases) == 0:
		return nil, fmt.Errorf("%s does not tell its phases", c.engineName)
	}
	return append([]rerun.Phase{{Name: startPhase, State: step.Before}}, step.Phases...), nil
}

// watchStep moves to the tick before a position, and runs the step from there.
func (c *cursor) watchStep(
	ctx context.Context, at position, move func(context.Context, position) error,
) (*rerun.Step, error) {
	if err := move(ctx, position{at.stretch, at.tick - 1}); err != nil {
		return nil, err
	}
	step, err := rerun.Watch(ctx, c.playhead)
	if err == nil {
		err = c.playhead.Check()
	}
	c.stepped = err == nil
	c.abandon(err)
	return step, err
}

// cursorSet has a cursor for each side. One request at a time uses it.
type cursorSet struct {
	cursors []*cursor
	lock    chan struct{} // not a mutex, since a request may be cancelled while it waits
	percent atomic.Int64  // the progress of the request
}

func newCursorSet(sides []*cachedSide) *cursorSet {
	set := &cursorSet{lock: make(chan struct{}, 1)}
	for _, s := range sides {
		set.cursors = append(set.cursors, newCursor(s))
	}
	return set
}

func (set *cursorSet) setProgress(done, total uint32) {
	set.percent.Store(100 * int64(done) / int64(max(total, 1)))
}

// each calls f for all sides in parallel.
func (set *cursorSet) each(f func(side int, c *cursor) error) error {
	var jobs errgroup.Group
	for side, c := range set.cursors {
		jobs.Go(func() error { return f(side, c) })
	}
	return jobs.Wait()
}
