package soak

import (
	"errors"
	"fmt"
	"slices"

	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/sim"
)

// Coverage says what the matches that passed have exercised.
type Coverage struct {
	Matches int            `json:"matches"`
	Ticks   int64          `json:"ticks"`
	Orders  map[string]int `json:"orders"` // how many were given, by kind
	Events  map[string]int `json:"events"` // how many there were, by kind

	// Situations counts the rows and events that differ in more than their amounts.
	Situations int `json:"situations"`
}

func newCoverage() Coverage { return Coverage{Orders: map[string]int{}, Events: map[string]int{}} }

func (c *Coverage) addTick(orders []order.Order, events []sim.Event) {
	c.Ticks++
	for i := range orders {
		c.Orders[orders[i].Kind.String()]++
	}
	for i := range events {
		c.Events[string(events[i].Kind)]++
	}
}

func (c *Coverage) addMatch(match Coverage) {
	c.Matches++
	c.Ticks += match.Ticks
	for kind, n := range match.Orders {
		c.Orders[kind] += n
	}
	for kind, n := range match.Events {
		c.Events[kind] += n
	}
}

// eventKinds lists the events that a soak should see. A script fault is left out, since a sound game has none.
var eventKinds = []sim.EventKind{
	sim.Created, sim.Finished, sim.Fired, sim.Hit, sim.Died, sim.Captured, sim.Loaded, sim.Unloaded,
	sim.Rejected, sim.Abandoned, sim.Ended,
}

// actions are the events that show that a unit has acted.
var actions = []sim.EventKind{sim.Fired, sim.Finished, sim.Captured, sim.Loaded}

// checkEnough returns an error if passing these matches proves nothing.
func (c *Coverage) checkEnough() error {
	if c.Matches == 0 {
		return errors.New("no match was checked to its end, so this is no pass; give it more time")
	}
	if !slices.ContainsFunc(actions, func(kind sim.EventKind) bool { return c.Events[string(kind)] > 0 }) {
		return fmt.Errorf("in %d ticks no unit fired, built, captured or carried anything, so this is no pass", c.Ticks)
	}
	return nil
}
