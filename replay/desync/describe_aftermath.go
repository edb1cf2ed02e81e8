package desync

import (
	"fmt"
	"slices"
	"strings"
)

func (after *Aftermath) lines(tick uint32) (lines []string) {
	if after.States == nil {
		return []string{fmt.Sprintf("the states still agree, up to tick %d", after.Last)}
	}
	if *after.States > tick {
		lines = append(lines, fmt.Sprintf("the states differ from tick %d", *after.States))
	}
	if growth := after.growth(); growth != "" {
		lines = append(lines, growth)
	}
	if after.Orders != nil && *after.Orders > tick {
		lines = append(lines, fmt.Sprintf("the orders differ too, from tick %d", *after.Orders))
	}
	if after.Unconfirmed != nil {
		return append(lines, fmt.Sprintf("unknown from tick %d to tick %d: what both hold of those ticks agrees, "+
			"but it is only a part of the state", *after.Unconfirmed, after.Last))
	}
	if after.AgreeAgain == nil && after.Last == *after.States {
		return append(lines, "unknown: that is the last tick that both hold")
	}
	if after.AgreeAgain == nil {
		return append(lines, fmt.Sprintf("they do not agree again, up to tick %d", after.Last))
	}
	healed := fmt.Sprintf("they agree again at tick %d", *after.AgreeAgain)
	if after.Resync {
		healed += ", after a resync"
	}
	if after.PartAgain != nil {
		return append(lines, fmt.Sprintf("%s, and part again at tick %d", healed, *after.PartAgain))
	}
	return append(lines, fmt.Sprintf("%s, and from then up to tick %d", healed, after.Last))
}

// growth gives up to three samples of the spread, from before any healing.
func (after *Aftermath) growth() string {
	samples := slices.DeleteFunc(slices.Clone(after.Spread), func(s Sample) bool {
		healed := after.AgreeAgain != nil && s.Tick >= *after.AgreeAgain && !after.Resync
		unconfirmed := after.Unconfirmed != nil && s.Tick >= *after.Unconfirmed
		return s.Tick == *after.States || healed || unconfirmed
	})
	var parts []string
	due := []uint32{30, 300} // the ages, in ticks, at which a sample is given; the last one always is
	for i, s := range samples {
		isDue := len(due) > 0 && s.Tick-*after.States >= due[0]
		if !isDue && i < len(samples)-1 {
			continue
		}
		due = due[min(1, len(due)):]
		if parts == nil {
			parts = append(parts, fmt.Sprintf("%s at tick %d", differ(s.Fields), s.Tick))
		} else {
			parts = append(parts, fmt.Sprintf("%d at tick %d", s.Fields, s.Tick))
		}
	}
	return strings.Join(parts, ", ")
}
