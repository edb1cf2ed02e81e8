package desync

import (
	"errors"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay"
)

// digested is a span of ticks of which both sides have a digest.
type digested struct {
	replay.Span
	compared  bool     // the rest is filled in
	equal     bool     // the chosen fields are, on every tick
	differing []string // the chosen fields that are sure to differ on some tick
}

// commonSpans returns the shortest spans that are made up of whole spans of each side.
func commonSpans(a, b []replay.Span) (common []digested) {
	var first *uint32
	for len(a) > 0 && len(b) > 0 {
		ofA, ofB := a[0], b[0]
		if first == nil && ofA.First == ofB.First {
			first = &ofA.First
		}
		if first != nil && ofA.Last == ofB.Last {
			common = append(common, digested{Span: replay.Span{First: *first, Last: ofA.Last}})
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
func (at *position) spanAt() *digested {
	i, found := slices.BinarySearchFunc(at.spans, at.tick, func(span digested, tick uint32) int {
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

// digestedAt compares the digests of the span that holds a tick. It returns nil if there is none.
func (c *comparison) digestedAt(at *position) (*digested, error) {
	span := at.spanAt()
	if span == nil || span.compared {
		return span, nil
	}
	span.compared = true
	read := func(s source, _ uint32) (*replay.Digest, error) { return s.(*stretchSource).Digest(span.Span) }
	a, b, err := both(c, at, read)
	if errors.Is(err, replay.ErrNotStored) {
		return span, nil
	}
	if err != nil {
		return nil, err
	}
	span.equal, span.differing = c.choice.CompareDigests(a, b)
	return span, nil
}
