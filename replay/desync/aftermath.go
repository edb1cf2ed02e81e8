package desync

import (
	"context"
	"errors"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/sketch"
)

// The spread is sampled evenly, and also soon after the first difference, where it
// changes fastest. Stored states are slow to read, so fewer are sampled.
const (
	spreadSamples   = 100
	keyframeSamples = 16
)

var earlySamples = []uint32{0, 1, 2, 4, 8, 15, 30, 60, 120, 300}

// sampleSpread counts the differing fields at ticks from the first difference of state.
func (c *comparison) sampleSpread(from *position, after *Aftermath) (err error) {
	var ticks []uint32
	span := from.last - from.tick
	for i := range uint64(spreadSamples) {
		ticks = append(ticks, from.tick+uint32(uint64(span)*(i+1)/spreadSamples))
	}
	for _, offset := range earlySamples {
		ticks = append(ticks, from.tick+min(offset, span))
	}
	slices.Sort(ticks)
	ticks = slices.Compact(ticks)
	after.Spread, err = c.sampleSketches(from.overlap, ticks)
	if !errors.Is(err, replay.ErrNotStored) {
		return err
	}
	switch keyframes := from.keyframesFrom(from.tick); {
	case c.sides[0].dump != nil:
		ticks = from.sampleShared(ticks, keyframeSamples)
	case c.areCaptures: // a capture's states are all in memory
		ticks = keyframes
	default:
		ticks = keyframes[:min(len(keyframes), keyframeSamples)]
	}
	after.Spread, err = c.sampleStates(from.overlap, ticks)
	return err
}

func (c *comparison) sampleSketches(o *overlap, ticks []uint32) (samples []Sample, err error) {
	for _, tick := range ticks {
		a, b, err := readBoth(c, &position{o, tick}, stretch.Sketch)
		if err != nil {
			return nil, err
		}
		if !sketch.Comparable(a, b) {
			return nil, replay.ErrNotStored
		}
		samples = append(samples, Sample{tick, len(differingFields(c.filter, a, b)), a.Schema().Nested()})
	}
	return samples, nil
}

func (c *comparison) sampleStates(o *overlap, ticks []uint32) (samples []Sample, err error) {
	for _, tick := range ticks {
		a, b, err := readBoth(c, &position{o, tick}, stretch.stored)
		if err != nil {
			return nil, err
		}
		if d := compareTicks(a, b, 0); d.coverage > coversHash {
			samples = append(samples, Sample{Tick: tick, Fields: len(d.Fields)})
		}
	}
	return samples, nil
}

// maxLaterChanges bounds what is listed of a later tick, by which a large match
// differs in millions of values.
const maxLaterChanges = 20_000

// findLater adds the difference at the next keyframe that shows one, unless the report
// already has values.
func (c *comparison) findLater(ctx context.Context, from *position) error {
	r := c.report
	if r.Exact || c.areCaptures && len(r.Changes) > 0 {
		return nil
	}
	for _, tick := range from.keyframesFrom(from.tick) {
		at := &position{from.overlap, tick}
		_, same, err := c.agree(ctx, at)
		if err != nil {
			return err
		}
		if same {
			continue
		}
		a, b, err := readBoth(c, at, stretch.stored)
		if err != nil {
			return err
		}
		a.labels, b.labels = c.labels[0], c.labels[1]
		d := compareTicks(a, b, maxLaterChanges)
		if len(d.Changes) == 0 { // only the hashes differ
			continue
		}
		r.Later = &Later{tick, d.Finding}
		if r.Map == nil {
			r.Map = drawMap(a, b, d, tick)
		}
		return nil
	}
	return nil
}
