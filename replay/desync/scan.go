package desync

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/desync/internal/rerun"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// coverage is how much of the state a comparison saw.
type coverage int

const (
	coversNothing  coverage = iota
	coversHash              // a hash of a part of the state, as kbot's is
	coversBackstop          // a snapshot without scripts and random streams
	coversAll               // all that both sides record
)

// agree compares the states of a tick. A hash of the whole state settles that. Across
// schemas, or for only some fields, it takes stored states or sketches, and may find
// neither.
func (c *comparison) agree(at *position) (seen coverage, same bool, err error) {
	same = true
	if c.sameLayout {
		a, b, err := both(c, at, source.Hash)
		if errors.Is(err, replay.ErrNotStored) {
			return coversNothing, false, nil
		}
		switch {
		case err == nil && c.sparse:
			seen, same = coversHash, a == b
		case err != nil || a == b || c.choice == nil:
			return coversAll, a == b, err
		}
	}
	if at.isKeyframe() {
		a, b, err := both(c, at, source.stored)
		if err != nil {
			return coversNothing, false, err
		}
		seen, sameStates := a.agreesWith(b)
		return seen, same && sameStates, nil
	}
	a, b, err := both(c, at, source.Sketch)
	if errors.Is(err, replay.ErrNotStored) {
		return seen, same, nil
	}
	if err != nil {
		return coversNothing, false, err
	}
	same, known := c.choice.SameSketches(a, b, c.nearStates(at)...)
	if !known {
		return coversNothing, false, nil
	}
	return coversAll, same, nil
}

// nearStates returns a stored state of each side, for the names of a nested state's rows.
func (c *comparison) nearStates(at *position) (near []state.Snapshot) {
	if c.choice == nil || !c.sameLayout || !c.sides[0].header.Schema.Nested() {
		return nil
	}
	for _, s := range at.sources {
		if stored, err := s.State(rerun.KeyframeBefore(s, at.tick)); err == nil { // damage shows elsewhere
			near = append(near, stored)
		}
	}
	return near
}

// timeline is how two sides compare from end to end.
type timeline struct {
	Aftermath
	orders, states *position // where each first differs
	lastSame       *uint32
	ticksSame      int64
	compared       int64    // ticks whose states were
	visited        int64    // ticks that either side knows anything of
	countsFirst    bool     // a first tick counts as any other, though no step leads to it
	needed         coverage // to show that the states agree again
}

// first returns the first difference. Orders come before the state that they make.
func (t *timeline) first() *position {
	if t.orders != nil && (t.states == nil || t.orders.tick <= t.states.tick) {
		return t.orders
	}
	return t.states
}

// noteSame takes in a tick whose states agree as far as they were seen.
func (t *timeline) noteSame(at position, seen coverage) {
	switch {
	case t.first() == nil:
		if t.lastSame == nil {
			t.lastSame = new(uint32) // once, and not for each of many ticks
		}
		*t.lastSame = at.tick
		if at.tick > at.first || t.countsFirst {
			t.ticksSame++
		}
	case t.states == nil || t.AgreeAgain != nil:
	case seen >= t.needed:
		t.AgreeAgain = new(at.tick)
		t.Resync = at.tick == at.first
		t.Unconfirmed = nil
	case t.Unconfirmed == nil:
		t.Unconfirmed = new(at.tick)
	}
}

// noteDifferent takes in a tick whose states differ.
func (t *timeline) noteDifferent(at position, seen coverage) {
	// Partial hashes can meet by chance, so they never show a difference gone.
	t.needed = max(t.needed, seen, coversBackstop)
	t.Unconfirmed = nil
	switch {
	case t.states == nil:
		t.states = new(at)
		t.States = new(at.tick)
	case t.AgreeAgain != nil && t.PartAgain == nil:
		t.PartAgain = new(at.tick)
	}
}

var errApart = errors.New("the two have no tick in common")

// scan compares the orders and the state of every tick that both sides hold.
func (c *comparison) scan(ctx context.Context) (*timeline, error) {
	t := &timeline{countsFirst: c.sides[0].ticks > 0}
	overlaps := c.overlaps()
	for _, o := range overlaps {
		for at := (position{o, o.first}); ; at.tick = o.after(at.tick) {
			if err := cmp.Or(ctx.Err(), c.scanOrders(t, &at), c.scanState(t, &at)); err != nil {
				return nil, err
			}
			if at.tick == o.last {
				break
			}
		}
	}
	if len(overlaps) == 0 || c.sameLayout && c.choice == nil && t.compared == 0 {
		a, b := c.report.A, c.report.B
		return nil, fmt.Errorf("%w: %s holds ticks %d to %d, and %s ticks %d to %d",
			errApart, a.Path, a.First, a.Last, b.Path, b.First, b.Last)
	}
	return t, nil
}

func (c *comparison) scanOrders(t *timeline, at *position) error {
	if t.orders != nil {
		return nil
	}
	orders, err := c.ordersAt(at)
	if !slices.Equal(orders[0], orders[1]) {
		t.orders = new(*at)
		t.Orders = new(at.tick)
	}
	return err
}

func (c *comparison) scanState(t *timeline, at *position) error {
	t.visited++
	seen, same, err := c.agree(at)
	if err != nil || seen == coversNothing {
		return err
	}
	t.compared++
	t.Last = at.tick
	if same {
		t.noteSame(*at, seen)
	} else {
		t.noteDifferent(*at, seen)
	}
	return nil
}
