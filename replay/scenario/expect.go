package scenario

import (
	"fmt"
	"slices"

	"github.com/kbot-replay/kbot-replay/sim"
)

// timing says on which ticks a condition must hold. Each is the key of a scenario file.
type timing string

const (
	atEnd     timing = ""      // on the last tick
	atTick    timing = "tick"  // on the given tick
	byTick    timing = "by"    // on some tick up to the given one
	untilTick timing = "until" // on every tick up to the given one
)

// expectation is an entry under "expect".
type expectation struct {
	line   int
	timing timing
	tick   uint32
	condition
}

// condition is a claim about a world.
type condition struct {
	claim string // such as "tower to be dead"

	// test returns "" if the claim holds, and otherwise what it has found.
	test func(w *sim.World) (found string)
}

// Unmet is an expectation that a match has not met.
type Unmet struct {
	Line     int    `json:"line"`     // in the scenario file
	Expected string `json:"expected"` // such as "tower to be dead by tick 600"
	Tick     uint32 `json:"tick"`     // at which that was settled
	Found    string `json:"found"`
}

// String says what was expected and what was found, without the line.
func (u Unmet) String() string {
	return fmt.Sprintf("expected %s, but at tick %d %s", u.Expected, u.Tick, u.Found)
}

func (e *expectation) unmet(tick uint32, found string) Unmet {
	if e.timing == atEnd {
		return Unmet{e.line, e.claim + " at the end", tick, found}
	}
	when := map[timing]string{atTick: "at tick", byTick: "by tick", untilTick: "until tick"}[e.timing]
	return Unmet{e.line, fmt.Sprintf("%s %s %d", e.claim, when, e.tick), tick, found}
}

// checker checks the expectations of one match.
type checker struct {
	open  []expectation // that are not settled yet
	unmet []Unmet
}

// waits reports whether an expectation needs a later tick.
func (c *checker) waits() bool {
	return slices.ContainsFunc(c.open, func(e expectation) bool { return e.timing != atEnd })
}

// watch is called after each tick, and settles the expectations that it can.
func (c *checker) watch(w *sim.World, tick uint32) {
	c.open = slices.DeleteFunc(c.open, func(e expectation) (settled bool) {
		if e.timing == atEnd || e.timing == atTick && tick < e.tick {
			return false
		}
		found := e.test(w)
		if found != "" && (e.timing == untilTick || tick == e.tick) {
			c.unmet = append(c.unmet, e.unmet(tick, found))
			return true
		}
		return tick == e.tick || e.timing == byTick && found == ""
	})
}

// finish is called after the last tick. It returns the unmet expectations in the order of the file.
func (c *checker) finish(w *sim.World, tick uint32) []Unmet {
	for _, e := range c.open {
		found := "the match was stopped"
		if e.timing == atEnd {
			found = e.test(w)
		}
		if found != "" {
			c.unmet = append(c.unmet, e.unmet(tick, found))
		}
	}
	slices.SortStableFunc(c.unmet, func(a, b Unmet) int { return a.Line - b.Line })
	return c.unmet
}
