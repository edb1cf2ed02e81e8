package cursor

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/desync"
	"github.com/kbot-replay/kbot-replay/replay/internal/rerun"
)

// Cursor reads a track. It is for one goroutine, and is quickest going forward.
type Cursor struct {
	*Track

	// Progress, if not nil, is told how many ticks of a seek have been run, and how many it takes.
	Progress func(done, total uint32)

	reader  *replay.Reader
	engine  replay.Engine       // nil until one is needed
	can     replay.Capabilities // of the engine
	head    *replay.Playhead    // nil unless the engine has the recorded state of a tick
	stretch int                 // of the head
	stepped bool                // the engine's own step has led to that state
}

// New returns a cursor with an engine of its own.
func New(t *Track) *Cursor {
	c := &Cursor{Track: t}
	if t.Reader != nil {
		c.reader = t.Reader.Clone()
	}
	return c
}

// Moment is what is known of a side at a tick.
type Moment struct {
	desync.State // good until the cursor is used again

	// Plain is set for a state of a replay that is stored, or follows from the keyframe before it.
	Plain bool

	// If the state is unknown, these say why, and at which ticks near by the file holds one.
	Unknown string
	Nearest []uint32

	// Remedy says how an unknown state could be had, or is "".
	Remedy string
}

// At returns the moment of a tick. It fails only if ctx ends.
func (c *Cursor) At(ctx context.Context, tick uint32) (Moment, error) {
	if c.reader == nil {
		return c.read(tick), ctx.Err()
	}
	stretch, err := c.reader.At(tick)
	if err != nil {
		return c.unknown(tick, err), nil
	}
	at := position{c.stretchOf(tick), tick}
	_, isStored := slices.BinarySearch(c.stored, tick)
	err = c.reach(ctx, at)
	if err == nil {
		tables := c.head.State()
		err = c.head.Check() // an engine in another process may have died on giving them
		if err == nil {
			_, mended := c.first(&c.mends, at)
			return Moment{State: desync.State{Tables: tables}, Plain: isStored || !mended}, nil
		}
		c.abandon(err)
	}
	if ctx.Err() != nil {
		return Moment{}, ctx.Err()
	}
	if isStored {
		stored, err := stretch.State(tick)
		if err != nil {
			return c.unknown(tick, err), nil
		}
		return Moment{State: desync.State{Tables: stored}, Plain: true}, nil
	}
	m := c.unknown(tick, err)
	m.Remedy = c.Remedy()
	return m, nil
}

func (c *Cursor) unknown(tick uint32, why error) Moment {
	return Moment{Unknown: why.Error(), Nearest: c.nearest(tick)}
}

// read is At for a dump or a capture.
func (c *Cursor) read(tick uint32) Moment {
	if next, found := c.After(tick); !found || next != tick {
		return c.unknown(tick, fmt.Errorf("it does not hold tick %d", tick))
	}
	root, err := c.Tree(tick)
	switch {
	case err != nil:
		return c.unknown(tick, err)
	case root == nil:
		return Moment{Unknown: "it holds only a hash of this tick"}
	}
	return Moment{State: desync.State{Tree: root}}
}

// Orders returns those of the step to a tick.
func (c *Cursor) Orders(tick uint32) []replay.Order {
	if c.reader == nil {
		return nil
	}
	stretch, err := c.reader.At(tick)
	if err != nil {
		return nil
	}
	orders, _ := stretch.Orders(tick) // At reports a damaged chunk, which also holds the tick's hash
	return orders
}

// Events returns those of the step to a tick that [Cursor.At] has just given, if they are known.
func (c *Cursor) Events(tick uint32) (events []replay.Event, known bool) {
	if c.head == nil || c.head.Tick() != tick || !c.stepped {
		return nil, false
	}
	return rerun.Events(c.engine), c.can.Events != nil
}

// Step returns the states within a tick, from a run that ends in the recorded state.
func (c *Cursor) Step(ctx context.Context, tick uint32) (*rerun.Step, error) {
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
	before := position{c.stretchOf(tick), tick - 1}
	step, err := c.watch(ctx, before, c.reach)
	if errors.Is(err, replay.ErrNotReproduced) && c.canStartOver(position{before.stretch, tick}) {
		step, err = c.watch(ctx, before, c.startOver)
	}
	if err == nil && len(step.Phases) == 0 {
		return nil, fmt.Errorf("%s does not tell its phases", c.runner)
	}
	return step, c.explain(err)
}

// watch gets to a position, and runs the tick after it.
func (c *Cursor) watch(
	ctx context.Context, before position, getTo func(context.Context, position) error,
) (*rerun.Step, error) {
	if err := getTo(ctx, before); err != nil {
		return nil, err
	}
	step, err := rerun.Watch(ctx, c.head)
	if err == nil {
		err = c.head.Check()
	}
	c.stepped = err == nil
	if err != nil {
		c.abandon(err)
	}
	return step, err
}
