package desync

import (
	"errors"
	"slices"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/sketch"
	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// digestSpan is a span of ticks of which both sides have a digest.
type digestSpan struct {
	replay.Span
	compared  bool     // equal and differing are filled in
	equal     bool     // the chosen fields are, on every tick
	differing []string // the chosen fields that are sure to differ on some tick
}

// commonSpans returns the shortest spans that are made up of whole spans of each side.
func commonSpans(a, b []replay.Span) (common []digestSpan) {
	var first *uint32
	for len(a) > 0 && len(b) > 0 {
		ofA, ofB := a[0], b[0]
		if first == nil && ofA.First == ofB.First {
			first = &ofA.First
		}
		if first != nil && ofA.Last == ofB.Last {
			common = append(common, digestSpan{Span: replay.Span{First: *first, Last: ofA.Last}})
			first = nil
		}
		if ofA.Last <= ofB.Last {
			a = a[1:]
		}
		if ofB.Last <= ofA.Last {
			b = b[1:]
		}
	}
	return common
}

// spanAt returns the span that holds a tick, or nil.
func (at *position) spanAt() *digestSpan {
	i, found := slices.BinarySearchFunc(at.spans, at.tick, func(span digestSpan, tick uint32) int {
		switch {
		case span.Last < tick:
			return -1
		case span.First > tick:
			return 1
		}
		return 0
	})
	if !found {
		return nil
	}
	return &at.spans[i]
}

// compareDigestsAt compares the digests of the span that holds a tick. It returns nil if there is none.
func (c *comparison) compareDigestsAt(at *position) (*digestSpan, error) {
	span := at.spanAt()
	if span == nil || span.compared {
		return span, nil
	}
	span.compared = true
	read := func(s stretch, _ uint32) (*sketch.Digest, error) { return s.(*replayStretch).Digest(span.Span) }
	a, b, err := readBoth(c, at, read)
	if errors.Is(err, replay.ErrNotStored) {
		return span, nil
	}
	if err != nil {
		return nil, err
	}
	span.equal, span.differing = c.filter.CompareDigests(a, b)
	return span, nil
}

// noteHiddenFields names the fields that the sketches have missed: those whose digests differ, though
// their sums agree on every tick of the span.
func (c *comparison) noteHiddenFields(at *position) error {
	const mostFields = 6
	r := c.report
	if r.Exact || c.sides[0].Reader == nil {
		return nil
	}
	span, err := c.compareDigestsAt(at)
	if span == nil {
		return err
	}
	hidden := slices.Clone(span.differing)
	for tick := range span.Len() {
		a, b, err := readBoth(c, &position{at.overlap, span.First + uint32(tick)}, stretch.Sketch)
		if errors.Is(err, replay.ErrNotStored) || len(hidden) == 0 {
			return nil
		}
		if err != nil {
			return err
		}
		seen := summedFields(a, b)
		hidden = slices.DeleteFunc(hidden, func(field string) bool { return slices.Contains(seen, field) })
	}
	if len(hidden) > 0 {
		c.note("Within %v the digests also differ in %s. Those changes cancel in the sketches.",
			span.Span, words.Some(hidden, mostFields))
	}
	return nil
}

// summedFields names the columns whose sums differ, as the comparison of digests names them.
func summedFields(a, b *sketch.Sketch) (fields []string) {
	for _, column := range sketch.Columns(a, b) {
		fields = append(fields, tree.Field(a.Schema().Column(column.Table, column.Field)))
	}
	return fields
}
