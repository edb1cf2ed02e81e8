package desync

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/internal/sketch"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// overlap is the ticks that a stretch of a and one of b both hold.
type overlap struct {
	stretches   [2]*replay.Stretch
	first, last uint32
	keyframes   []uint32 // whose states both store
}

// spot is one tick of an overlap. A resync gives a tick two states, so its number
// alone does not name one.
type spot struct {
	*overlap
	tick uint32
}

// overlaps returns them in the order of play.
func (c *comparison) overlaps() (all []*overlap) {
	as, bs := c.sides[0].compared(), c.sides[1].compared()
	for i, j := 0, 0; i < len(as) && j < len(bs); {
		a, b := as[i], bs[j]
		if o := (&overlap{
			stretches: [2]*replay.Stretch{a, b},
			first:     max(a.First(), b.First()),
			last:      min(a.Last(), b.Last()),
		}); o.first <= o.last {
			theirs := b.Keyframes()
			o.keyframes = slices.DeleteFunc(a.Keyframes(), func(tick uint32) bool {
				_, shared := slices.BinarySearch(theirs, tick)
				return !shared
			})
			all = append(all, o)
		}
		// When both resync at one tick, the state before one's resync is not to be
		// held against the state after the other's.
		if a.Last() <= b.Last() {
			i++
		}
		if b.Last() <= a.Last() {
			j++
		}
	}
	return all
}

func (c *comparison) find(tick uint32) (*spot, error) {
	for _, o := range c.overlaps() {
		if o.first <= tick && tick <= o.last {
			return &spot{o, tick}, nil
		}
	}
	for _, in := range c.sides {
		if _, err := in.At(tick); err != nil {
			return nil, inFile(in.path, err)
		}
	}
	return nil, fmt.Errorf("tick %d falls on a resync, and the two have no state of it in common", tick)
}

// both reads the same thing from each side.
func both[T any](c *comparison, at *spot, read func(*replay.Stretch, uint32) (T, error)) (a, b T, err error) {
	a, errA := read(at.stretches[0], at.tick)
	b, errB := read(at.stretches[1], at.tick)
	return a, b, cmp.Or(inFile(c.sides[0].path, errA), inFile(c.sides[1].path, errB))
}

// agree compares the states of a tick. Across schemas the hashes mean nothing, so
// it takes stored states or sketches, and may find neither.
func (c *comparison) agree(at *spot) (compared, same bool, err error) {
	if c.sameLayout {
		a, b, err := both(c, at, (*replay.Stretch).Hash)
		return true, a == b, err
	}
	if _, stored := slices.BinarySearch(at.keyframes, at.tick); stored {
		a, b, err := both(c, at, (*replay.Stretch).State)
		return true, err == nil && sameState(a, b), err
	}
	a, b, err := both(c, at, (*replay.Stretch).Sketch)
	if errors.Is(err, replay.ErrNotStored) {
		return false, false, nil
	}
	return true, err == nil && len(sketch.Columns(a, b)) == 0, err
}

// sameState compares the fields that two states both have.
func sameState(a, b state.Snapshot) bool {
	for range state.Diff(a, b) {
		return false
	}
	return true
}

// course is how two replays compare from end to end.
type course struct {
	Aftermath
	orders, states *spot // where each first differs
	lastSame       *uint32
	ticksSame      int64
}

// first returns the first difference. Orders come before the state that they make.
func (c *course) first() *spot {
	if c.orders != nil && (c.states == nil || c.orders.tick <= c.states.tick) {
		return c.orders
	}
	return c.states
}

// note takes in whether the states of the next tick agree.
func (c *course) note(at spot, same bool) {
	tick := at.tick
	c.Last = tick
	switch {
	case same && c.first() == nil:
		c.lastSame = new(tick)
		if tick > at.first {
			c.ticksSame++
		}
	case !same && c.states == nil:
		c.states, c.States = new(at), new(tick)
	case same && c.states != nil && c.AgreeAgain == nil:
		c.AgreeAgain, c.Resync = new(tick), tick == at.first
	case !same && c.AgreeAgain != nil && c.PartAgain == nil:
		c.PartAgain = new(tick)
	}
}

func (c *comparison) scan(ctx context.Context) (*course, error) {
	overlaps, r := c.overlaps(), c.report
	if len(overlaps) == 0 {
		return nil, fmt.Errorf("the two have no tick in common: %s holds ticks %d to %d, and %s ticks %d to %d",
			r.A.Path, r.A.First, r.A.Last, r.B.Path, r.B.First, r.B.Last)
	}
	course := new(course)
	for _, o := range overlaps {
		for at := (spot{o, o.first}); ; at.tick++ {
			if err := cmp.Or(ctx.Err(), c.scanTick(course, &at)); err != nil {
				return nil, err
			}
			if at.tick == o.last {
				break
			}
		}
	}
	return course, nil
}

func (c *comparison) scanTick(course *course, at *spot) error {
	if at.tick > at.first && course.orders == nil {
		a, b, err := both(c, at, (*replay.Stretch).Orders)
		if err != nil {
			return err
		}
		if !slices.EqualFunc(a, b, func(p, q replay.Order) bool { return bytes.Equal(p, q) }) {
			course.orders, course.Orders = new(*at), new(at.tick)
		}
	}
	compared, same, err := c.agree(at)
	if compared && err == nil {
		course.note(*at, same)
	}
	return err
}
