package why

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/why/internal/switches"
)

// variantDriver is a [replay.Driver] that can make other matches out of one. A trial plays one first,
// to see whether anything outlives a match.
type variantDriver interface {
	// Variants returns matches that can take the same orders, and in which as much as
	// possible has the same name and another value.
	Variants(h *replay.Header) ([]*replay.Header, error)
}

// sameMatchTicks is the length of an earlier match that stands for the same one. It goes a little past the config.
func (c runConfig) sameMatchTicks() uint32 {
	const further = 300
	return min(c.timeline.source().Last(), c.until+further)
}

// earlierMatches lists the matches to play first: the same one, others, and the same one at other lengths. Those are
// needed since a counter may wrap to the value that it started with, or show only near some of its values.
func (s *search) earlierMatches(side *builtSide) (list []disturbance) {
	const lengths = 24
	h, same := side.timeline.header(), side.timeline.fromStart(s.tick).sameMatchTicks()
	add := func(row, name string, h *replay.Header, ticks uint32) {
		apply := func(c *runConfig) { c.earlier, c.earlierTicks = []*replay.Header{h}, ticks }
		list = append(list, disturbance{kind: Leftover, name: name, row: row, apply: apply})
	}
	add("", "after the same match", h, same)
	addLength := func(ticks uint32) {
		add("after a match of another length", "after a match of "+words.Count(int(ticks), "tick"), h, ticks)
	}
	addLength(min(s.tick/2, longRunTicks) + 1)
	for i, variant := range s.variantsOf(h) {
		add("after another match", fmt.Sprintf("after another match (%d)", i+1), variant, same)
	}
	for n := range uint32(lengths) {
		addLength(n + 1)
		addLength((n + 1) * (min(s.tick, longRunTicks) + 1))
	}
	return list
}

// lastDigit matches the end of a number.
var lastDigit = regexp.MustCompile(`[0-9]\b`)

// variantsOf returns other matches like one. Where no driver knows the game, each has another
// number in its setup, such as the seed.
func (s *search) variantsOf(h *replay.Header) (variants []*replay.Header) {
	const most = 4
	if driver, ok := s.Driver.(variantDriver); ok && s.Driver.Name() == h.Engine {
		variants, _ = driver.Variants(h) // a match that this build cannot read has none
		return variants
	}
	for _, at := range lastDigit.FindAllIndex(h.Setup, most) {
		variant := *h
		variant.Setup = slices.Clone(h.Setup)
		variant.Setup[at[0]] = '1' + (h.Setup[at[0]]-'0')%9
		variants = append(variants, &variant)
	}
	return variants
}

// endless is a source that goes on without orders.
type endless struct{ replay.Source }

func (e endless) Orders(tick uint32) ([]replay.Order, error) {
	if tick > e.Last() {
		return nil, nil
	}
	return e.Source.Orders(tick)
}

// playEarlier runs another match on the orders of a config, until it refuses them or crashes.
func (s *session) playEarlier(ctx context.Context, h *replay.Header, config runConfig) error {
	e, err := s.Open(h)
	if err == nil {
		source := config.timeline.source()
		err = replay.NewPlayhead(endless{source}, e).AdvanceTo(ctx, max(source.First(), config.earlierTicks))
	}
	if _, crashed := errors.AsType[*replay.Crash](err); crashed || isRefusal(err) {
		return nil
	}
	return err
}

// dependsOnEarlierMatch is for a side that nothing else explains. Then any effect of an earlier match will do.
func (s *search) dependsOnEarlierMatch(ctx context.Context, side *builtSide) bool {
	if side.leftover == nil || s.doubtOf(side) != "" {
		return false
	}
	s.blameDisturbance(ctx, side, side.leftover)
	return true
}

// confirmLeftover resets package-level variables between the two matches, until the second goes as if it were the
// first. Related is whether the dependence is like the desync; if not, the variable is only a lead.
func (s *search) confirmLeftover(ctx context.Context, d *difference, related bool) {
	if !d.isLong() {
		s.findLeads(ctx, d)
	}
	s.withinBudget(ctx, func(ctx context.Context) {
		b := s.experimentOn(d, 1).withSwitches(ctx, switches.Variables, nil)
		if b == nil {
			return
		}
		b.config.scope = wholeMatch
		lines := b.linesOf(ctx, b.findSwitches(ctx))
		if related {
			lines = confirmAll(lines, "with this reset before the match, the earlier one makes no difference")
		}
		d.probed = d.probed || lines != nil
		s.addConfirmed(lines...)
	})
}
