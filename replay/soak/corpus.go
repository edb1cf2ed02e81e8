package soak

import (
	"math/rand/v2"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay/soak/internal/random"
)

// These bound the memory of a soak that runs for days.
const (
	maxEntries    = 512
	maxSituations = 1 << 21
)

// corpus knows which situations the matches so far have reached, and keeps the matches that
// reached new ones.
type corpus struct {
	reached map[situation]bool
	entries []corpusEntry // the newest last
}

// corpusEntry is a match that has reached situations which no earlier match had.
type corpusEntry struct {
	match   *random.Match
	tick    uint32 // to branch from: the median of those at which it reached them
	novelty int    // how many such situations it has
}

func (c *corpus) add(m *random.Match, seen situations) {
	var ticks []uint32
	for s, tick := range seen {
		if !c.reached[s] {
			ticks = append(ticks, tick)
		}
	}
	if len(ticks) == 0 || len(c.reached) >= maxSituations {
		return
	}
	for s := range seen {
		c.reached[s] = true
	}
	slices.Sort(ticks)
	if middle := ticks[len(ticks)/2]; middle < random.MaxTicks*3/4 { // a branch has ticks left to play
		c.entries = append(c.entries, corpusEntry{m, middle, len(ticks)})
	}
	if len(c.entries) > maxEntries {
		c.entries = slices.Delete(c.entries, 0, 1)
	}
}

// branch returns a match that continues an entry with other orders, or nil if a new match is due.
// Of two random entries it takes the one with more novelty per tick.
func (c *corpus) branch(r *rand.Rand) *random.Match {
	const newMatchesPerBranch = 2
	if len(c.entries) == 0 || r.IntN(1+newMatchesPerBranch) != 0 {
		return nil
	}
	a, b := c.entries[r.IntN(len(c.entries))], c.entries[r.IntN(len(c.entries))]
	if b.novelty*int(a.match.Ticks) > a.novelty*int(b.match.Ticks) {
		a = b
	}
	return a.match.Branch(r, a.tick)
}
