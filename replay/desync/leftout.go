package desync

import (
	"fmt"
	"slices"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/internal/fields"
)

// noteLeftOut lists all that was not compared, but for the fields that only one schema has.
func (c *comparison) noteLeftOut(t *timeline) {
	r := c.report
	r.LeftOut = slices.Concat(c.sides[0].unchosen, r.LeftOut)
	for i, s := range c.sides {
		for _, what := range s.leftOut {
			if !slices.Contains(c.sides[1-i].leftOut, what) {
				r.LeftOut = append(r.LeftOut, "in "+letters[i]+" "+what)
			} else if i == 0 {
				r.LeftOut = append(r.LeftOut, what)
			}
		}
		if own := c.ownTicks(i, t); own != "" && !r.Asked && t.hidden == nil && !c.stoppedEarly(t) {
			r.LeftOut = append(r.LeftOut, own+" that only "+letters[i]+" holds")
		}
		if s.dump != nil && r.Tick != nil && *r.Tick == s.Last && r.Result == Diverged && s.dump.EndsMidLine() {
			c.note("%s does not end with a line break, so its last line may be cut off.", letters[i])
		}
	}
}

// stoppedEarly reports whether the scan of two dumps may have passed over ticks that both hold.
func (c *comparison) stoppedEarly(t *timeline) bool {
	file := c.sides[0].dump
	return file != nil && (!file.HasTicks() || t.states != nil && len(file.Passes)+len(c.sides[1].stretches) > 2)
}

// ownTicks names the ticks that only one side holds, or returns "". For a replay it leaves out
// the ticks after the other's end, since the verdict names those.
func (c *comparison) ownTicks(side int, t *timeline) string {
	const mostSpans = 3
	s := c.sides[side]
	switch {
	case c.sides[1].fresh != nil: // that run repeats only the last ticks of a verification
		return ""
	case s.capture != nil:
		return ownStates(s.capture, c.sides[1-side].capture)
	case s.ticks > t.shared:
		return words.Count(s.ticks-t.shared, "tick")
	case s.ticks > 0 || s.Reader == nil:
		return ""
	}
	var spans []string
	var from int64 // the first tick that the other's stretches so far do not reach
	for _, other := range c.sides[1-side].stretches {
		for _, own := range s.stretches {
			first, last := max(from, int64(own.First())), min(int64(other.First())-1, int64(own.Last()))
			if first <= last {
				spans = append(spans, fmt.Sprint(replay.Span{First: uint32(first), Last: uint32(last)}))
			}
		}
		from = int64(other.Last()) + 1
	}
	return words.Some(spans, mostSpans)
}

// leftOutList returns what a report lists as left out.
func leftOutList(leftOut []string, brief bool) []string {
	if brief {
		return fields.Shorten(leftOut, "--all")
	}
	return leftOut
}
