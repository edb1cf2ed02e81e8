package soak

import (
	"math/rand/v2"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay/soak/internal/random"
)

// These bound the memory of a soak that runs for days.
const (
	maxLeads      = 512
	maxSituations = 1 << 21
)

// corpus knows which situations the matches so far have reached, and keeps the matches that
// reached new ones.
type corpus struct {
	reached map[situation]bool
	leads   []lead // the newest last
}

// lead is a match that was in a situation at some tick which no earlier match had reached.
type lead struct {
	match *random.Match
	tick  uint32
	news  int // how many such situations it had
}

func (c *corpus) add(m *random.Match, seen sightings) {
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
	if middle := ticks[len(ticks)/2]; middle < random.MaxTicks*3/4 { // there is room to go on
		c.leads = append(c.leads, lead{m, middle, len(ticks)})
	}
	if len(c.leads) > maxLeads {
		c.leads = slices.Delete(c.leads, 0, 1)
	}
}

// branch returns a match that goes on from a lead, or nil if it is the turn of a new one.
// Of two leads it takes the one with more news for its length.
func (c *corpus) branch(r *rand.Rand) *random.Match {
	const newMatchesPerBranch = 2
	if len(c.leads) == 0 || r.IntN(1+newMatchesPerBranch) != 0 {
		return nil
	}
	a, b := c.leads[r.IntN(len(c.leads))], c.leads[r.IntN(len(c.leads))]
	if b.news*int(a.match.Ticks) > a.news*int(b.match.Ticks) {
		a = b
	}
	return a.match.Branch(r, a.tick)
}
