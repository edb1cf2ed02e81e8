package desync

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay"
)

// timeline is how two sides compare from end to end.
type timeline struct {
	Aftermath
	account replay.Account // of the ticks that lie in an overlap

	orders, states *position   // where each is first known to differ
	hidden         *digestSpan // an earlier span whose digests differ, though no single tick is known to
	unproved       *replay.Span
	lastSame       *uint32
	ticksSame      int64

	shared      int64    // ticks that both sides hold
	countsFirst bool     // a first tick counts as any other, though no step leads to it
	needed      coverage // how much of a tick must agree to show that the difference is gone
}

// first returns the first tick that is known to differ. Orders come before the state that they make.
func (t *timeline) first() *position {
	if t.orders != nil && (t.states == nil || t.orders.tick <= t.states.tick) {
		return t.orders
	}
	return t.states
}

// firstRange returns the ticks within which the first difference lies, unless that is proved to be
// at one tick, or none is known.
func (t *timeline) firstRange() *replay.Span {
	switch first := t.first(); {
	case t.hidden != nil:
		return t.unproved
	case t.unproved != nil && first != nil:
		return &replay.Span{First: t.unproved.First, Last: first.tick}
	}
	return nil
}

// noteSame records a tick whose states agree, as far as they were compared.
func (t *timeline) noteSame(at position, seen coverage) {
	t.account.Prove(1)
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

// noteDifferent records a tick whose states differ.
func (t *timeline) noteDifferent(at position, seen coverage) {
	t.account.Differ()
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

// noteUnproved records a tick that the files prove neither equal nor different.
func (t *timeline) noteUnproved(tick uint32) {
	switch {
	case t.first() != nil:
		t.Unproved++
	case t.unproved == nil:
		t.unproved = &replay.Span{First: tick, Last: tick}
	default:
		t.unproved.Last = tick
	}
}

var errApart = errors.New("the two have no tick in common")

// scan compares the orders and the state of every tick that both sides hold. It stops at a span whose
// digests differ on no known tick, since that leaves no tick to examine.
func (c *comparison) scan(ctx context.Context) (*timeline, error) {
	t := &timeline{countsFirst: c.sides[0].ticks > 0}
	for _, o := range c.overlaps {
		t.account.Expect(replay.Span{First: o.first, Last: o.last}.Len())
		for at := (position{o, o.first}); ; {
			err := cmp.Or(ctx.Err(), c.scanOrders(t, &at), c.scanState(ctx, t, &at))
			if err != nil || t.hidden != nil {
				return t, err
			}
			if file := c.sides[0].dump; file != nil && t.states != nil && (at.tick == o.last || !file.HasTicks()) {
				return t, nil // what follows is another pass, or records that no longer line up
			}
			if at.tick == o.last {
				break
			}
			next := o.after(at.tick)
			t.account.Excuse(int64(next - at.tick - 1)) // neither side has those
			at.tick = next
		}
	}
	if t.shared == 0 {
		a, b := c.report.A, c.report.B
		return nil, fmt.Errorf("%w: %s holds ticks %d to %d, and %s ticks %d to %d",
			errApart, a.Path, a.First, a.Last, b.Path, b.First, b.Last)
	}
	return t, nil
}

func (c *comparison) scanOrders(t *timeline, at *position) error {
	if t.orders != nil || c.sides[0].dump != nil {
		return nil
	}
	orders, err := c.ordersAt(at)
	if !slices.Equal(orders[0], orders[1]) {
		t.account.Differ()
		t.orders = new(*at)
		t.Orders = new(at.tick)
	}
	return err
}

func (c *comparison) scanState(ctx context.Context, t *timeline, at *position) error {
	seen, same, err := c.agree(ctx, at)
	if err != nil {
		return err
	}
	if seen == heldByOne {
		t.account.Excuse(1)
		return nil
	}
	t.shared++
	t.Last = at.tick
	if c.onTick != nil {
		c.onTick(at.tick, seen > coversNothing && !same)
	}
	switch {
	case seen == coversNothing:
		t.noteUnproved(at.tick)
	case same:
		t.noteSame(*at, seen)
	default:
		t.noteDifferent(*at, seen)
	}
	if t.first() != nil || t.unproved == nil {
		return nil
	}
	span := at.spanAt()
	if span != nil && span.Last == at.tick && span.differing != nil && t.unproved.Last >= span.First {
		t.account.Differ()
		t.hidden = span
	}
	return nil
}
