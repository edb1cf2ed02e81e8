package desync

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/fixed/words"
)

func (after *Aftermath) lines(tick uint32) (lines []string) {
	unproved := fmt.Sprintf("the files do not tell whether they agree on %s up to tick %d",
		words.Count(after.Unproved, "tick"), after.Last)
	if after.States == nil && after.Unproved > 0 {
		return []string{unproved}
	}
	if after.States == nil {
		return []string{fmt.Sprintf("the states still agree, up to tick %d", after.Last)}
	}
	if *after.States > tick && after.Unproved > 0 {
		lines = append(lines, fmt.Sprintf("the states differ by tick %d", *after.States))
	} else if *after.States > tick {
		lines = append(lines, fmt.Sprintf("the states differ from tick %d", *after.States))
	}
	if growth := after.growthLine(); growth != "" {
		lines = append(lines, growth)
	}
	if after.Orders != nil && *after.Orders > tick {
		lines = append(lines, fmt.Sprintf("the orders differ too, from tick %d", *after.Orders))
	}
	if after.Unconfirmed != nil {
		return append(lines, fmt.Sprintf("unknown from tick %d to tick %d: what both hold of those ticks agrees, "+
			"but it is only a part of the state", *after.Unconfirmed, after.Last))
	}
	if healing := after.agreementLine(); healing != "" {
		lines = append(lines, healing)
	}
	if after.Unproved > 0 {
		lines = append(lines, unproved)
	}
	return lines
}

// agreementLine says what is proved of whether the two agree again, or returns "".
func (after *Aftermath) agreementLine() string {
	switch {
	case after.AgreeAgain != nil:
	case after.Last == *after.States:
		return "unknown: that is the last tick that both hold"
	case after.Unproved > 0:
		return ""
	default:
		return fmt.Sprintf("they do not agree again, up to tick %d", after.Last)
	}
	healed := fmt.Sprintf("they agree again at tick %d", *after.AgreeAgain)
	if after.Unproved > 0 {
		healed = fmt.Sprintf("they agree again by tick %d", *after.AgreeAgain)
	}
	if after.Resync {
		healed += ", after a resync"
	}
	switch {
	case after.PartAgain != nil && after.Unproved > 0:
		return fmt.Sprintf("%s, and part again by tick %d", healed, *after.PartAgain)
	case after.PartAgain != nil:
		return fmt.Sprintf("%s, and part again at tick %d", healed, *after.PartAgain)
	case after.Unproved > 0:
		return healed
	}
	return fmt.Sprintf("%s, and from then up to tick %d", healed, after.Last)
}

// growthLine gives up to three samples of the spread, from before any healing.
func (after *Aftermath) growthLine() string {
	samples := slices.DeleteFunc(slices.Clone(after.Spread), func(s Sample) bool {
		healed := after.AgreeAgain != nil && s.Tick >= *after.AgreeAgain && !after.Resync
		unconfirmed := after.Unconfirmed != nil && s.Tick >= *after.Unconfirmed
		return s.Tick == *after.States || s.Fields == 0 || healed || unconfirmed
	})
	var parts []string
	due := []uint32{30, 300} // the ages, in ticks, at which a sample is given; the last one always is
	for i, s := range samples {
		isDue := len(due) > 0 && s.Tick-*after.States >= due[0]
		if !isDue && i < len(samples)-1 {
			continue
		}
		due = due[min(1, len(due)):]
		switch {
		case parts == nil && s.Rough:
			parts = append(parts, fmt.Sprintf("about %s at tick %d", fieldsDiffer(s.Fields), s.Tick))
		case parts == nil:
			parts = append(parts, fmt.Sprintf("%s at tick %d", fieldsDiffer(s.Fields), s.Tick))
		default:
			parts = append(parts, fmt.Sprintf("%d at tick %d", s.Fields, s.Tick))
		}
	}
	return strings.Join(parts, ", ")
}
