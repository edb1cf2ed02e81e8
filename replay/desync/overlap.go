package desync

import (
	"errors"
	"fmt"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay"
)

// overlap is the ticks that a stretch of a and one of b both hold.
type overlap struct {
	stretches   [2]stretch
	first, last uint32
	keyframes   []uint32 // whose stored states can be compared
	spans       []digestSpan
	haveDigests bool // both stretches have digests, so it is cheap to run the few ticks that those do not prove
}

// position is one tick of an overlap. A resync gives a tick two states, so its number
// alone does not name one.
type position struct {
	*overlap
	tick uint32
}

func newOverlap(a, b stretch) *overlap {
	keyframes := slices.Concat(a.Keyframes(), b.Keyframes())
	keyframes = slices.DeleteFunc(keyframes, func(tick uint32) bool { return !a.holds(tick) || !b.holds(tick) })
	slices.Sort(keyframes)
	o := &overlap{
		stretches: [2]stretch{a, b},
		first:     max(a.First(), b.First()),
		last:      min(a.Last(), b.Last()),
		keyframes: slices.Compact(keyframes),
	}
	if stretch, ok := a.(*replayStretch); ok {
		ofA, ofB := stretch.Digested(), b.(*replayStretch).Digested()
		o.spans, o.haveDigests = commonSpans(ofA, ofB), len(ofA) > 0 && len(ofB) > 0
	}
	return o
}

// after returns the next tick of which either side knows anything.
func (o *overlap) after(tick uint32) uint32 {
	return min(o.stretches[0].after(tick), o.stretches[1].after(tick))
}

func (o *overlap) keyframesFrom(tick uint32) []uint32 {
	i, _ := slices.BinarySearch(o.keyframes, tick)
	return o.keyframes[i:]
}

// sampleShared drops the ticks that either side lacks, and returns about count of the rest, evenly spaced
// and with the last.
func (o *overlap) sampleShared(ticks []uint32, count int) (held []uint32) {
	ticks = slices.DeleteFunc(ticks, func(tick uint32) bool {
		return !o.stretches[0].holds(tick) || !o.stretches[1].holds(tick)
	})
	for i, tick := range ticks {
		if i%(len(ticks)/count+1) == 0 || i == len(ticks)-1 {
			held = append(held, tick)
		}
	}
	return held
}

func (at *position) isKeyframe() bool {
	_, found := slices.BinarySearch(at.keyframes, at.tick)
	return found
}

// overlapsOf returns the overlaps of two lists of stretches, in the order of play.
func overlapsOf(as, bs []stretch) (all []*overlap) {
	for len(as) > 0 && len(bs) > 0 {
		a, b := as[0], bs[0]
		if o := newOverlap(a, b); o.first <= o.last {
			all = append(all, o)
		}
		if _, arePasses := a.(dumpStretch); arePasses { // which go back at the same places
			as, bs = as[1:], bs[1:]
			continue
		}
		// When both resync at one tick, the state before one's resync is not to be
		// held against the state after the other's.
		if a.Last() <= b.Last() {
			as = as[1:]
		}
		if b.Last() <= a.Last() {
			bs = bs[1:]
		}
	}
	return all
}

// find returns the first position of a tick that both have a hash of.
func (c *comparison) find(tick uint32) (*position, error) {
	for _, o := range c.overlaps {
		at := &position{o, tick}
		if tick < o.first || tick > o.last {
			continue
		}
		if _, _, err := readBoth(c, at, stretch.Hash); !errors.Is(err, replay.ErrNotStored) {
			return at, err
		}
		if c.sides[0].dump == nil {
			continue
		}
		if seen, _, err := c.agreeOnDumps(at); seen != heldByOne { // one lacks a tick that it should have
			return at, err
		}
	}
	if c.sides[0].dump != nil {
		return nil, fmt.Errorf("the two do not both hold tick %d", tick)
	}
	if c.areCaptures {
		return nil, fmt.Errorf("the two do not both have a hash or a snapshot of tick %d", tick)
	}
	for _, s := range c.sides {
		if _, err := s.Reader.At(tick); err != nil {
			return nil, s.Wrap(err)
		}
	}
	return nil, fmt.Errorf("tick %d falls on a resync, and the two have no state of it in common", tick)
}

// readBoth reads the same thing from each side.
func readBoth[T any](c *comparison, at *position, read func(stretch, uint32) (T, error)) (a, b T, err error) {
	a, err = read(at.stretches[0], at.tick)
	if err != nil {
		return a, b, c.sides[0].Wrap(err)
	}
	b, err = read(at.stretches[1], at.tick)
	if err != nil {
		return a, b, c.sides[1].Wrap(err)
	}
	return a, b, nil
}
