package desync

import (
	"errors"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/internal/sketch"
)

// The spread is sampled evenly, and also soon after the first difference, where it
// changes fastest. Stored states are dear, so fewer are sampled.
const (
	spreadSamples   = 100
	keyframeSamples = 16
)

var earlySamples = []uint32{0, 1, 2, 4, 8, 15, 30, 60, 120, 300}

// follow tells what became of the first difference of state.
func (c *comparison) follow(from *spot) error {
	if !c.report.Exact {
		if err := c.findLater(from); err != nil {
			return err
		}
	}
	var ticks []uint32
	span := from.last - from.tick
	for i := range uint64(spreadSamples) {
		ticks = append(ticks, from.tick+uint32(uint64(span)*(i+1)/spreadSamples))
	}
	for _, offset := range earlySamples {
		ticks = append(ticks, from.tick+min(offset, span))
	}
	slices.Sort(ticks)
	err := c.sample(from, slices.Compact(ticks), c.fieldsBySketch)
	if errors.Is(err, replay.ErrNotStored) {
		ticks = from.keyframesFrom(from.tick)
		err = c.sample(from, ticks[:min(len(ticks), keyframeSamples)], c.fieldsByState)
	}
	return err
}

func (o *overlap) keyframesFrom(tick uint32) []uint32 {
	i, _ := slices.BinarySearch(o.keyframes, tick)
	return o.keyframes[i:]
}

func (c *comparison) sample(from *spot, ticks []uint32, fields func(*spot) (int, error)) error {
	after := c.report.Afterwards
	for _, tick := range ticks {
		n, err := fields(&spot{from.overlap, tick})
		if err != nil {
			return err
		}
		after.Spread = append(after.Spread, Sample{tick, n})
	}
	return nil
}

func (c *comparison) fieldsBySketch(at *spot) (int, error) {
	a, b, err := both(c, at, (*replay.Stretch).Sketch)
	if err != nil {
		return 0, err
	}
	return len(slices.DeleteFunc(sketch.Columns(a, b), func(c sketch.Column) bool { return c.Field == "" })), nil
}

func (c *comparison) fieldsByState(at *spot) (int, error) {
	f, err := c.storedDifference(at, 0)
	return len(f.Fields), err
}

func (c *comparison) storedDifference(at *spot, limit int) (Finding, error) {
	a, b, err := both(c, at, (*replay.Stretch).State)
	if err != nil {
		return Finding{}, err
	}
	f, _ := compareStates(&witness{
		schema: a.Schema,
		state:  a,
		words:  c.words[0],
	}, &witness{schema: b.Schema, state: b, words: c.words[1]}, limit)
	return f, nil
}

// maxLaterChanges bounds what is listed of a later tick, by which a large match
// differs in millions of values.
const maxLaterChanges = 20_000

// findLater adds the difference at the next keyframe that shows one.
func (c *comparison) findLater(from *spot) error {
	for _, tick := range from.keyframesFrom(from.tick) {
		at := &spot{from.overlap, tick}
		_, same, err := c.agree(at)
		if err != nil {
			return err
		}
		if !same {
			f, err := c.storedDifference(at, maxLaterChanges)
			c.report.Later = &Later{tick, f}
			return err
		}
	}
	return nil
}
