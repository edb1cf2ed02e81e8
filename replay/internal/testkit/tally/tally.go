// Package tally is a game for package adapt that counts how often it is stepped, captured and loaded.
package tally

import (
	"encoding/json"
	"sync/atomic"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/adapt"
)

// World adds up its orders. Each is one byte, and takes effect Delay ticks later.
type World struct {
	Tick, Sum int
	Pending   map[int]int `state:"-"` // by tick; no hash shows it
}

// Delay is how long an order is pending.
const Delay = 100

// Counts is what has been done with a game's worlds.
type Counts struct{ Steps, Captures, Loads atomic.Int64 }

// Game returns the game. If it is lossy, its saves leave out the pending orders.
func (c *Counts) Game(lossy bool) adapt.Game[World] {
	return adapt.Game[World]{
		Name: "tally",
		New:  func([]byte) (*World, error) { return &World{Pending: map[int]int{}}, nil },
		Step: func(w *World, orders []replay.Order) error {
			c.Steps.Add(1)
			w.Tick++
			w.Sum += w.Pending[w.Tick]
			delete(w.Pending, w.Tick)
			for _, o := range orders {
				w.Pending[w.Tick+Delay] += int(o[0])
			}
			return nil
		},
		Hash: func(*World) uint64 {
			c.Captures.Add(1)
			return 0
		},
		Save: func(w *World) ([]byte, error) { return json.Marshal(w) },
		Load: func(w *World, saved []byte) error {
			c.Loads.Add(1)
			clear(w.Pending)
			err := json.Unmarshal(saved, w)
			if lossy {
				clear(w.Pending)
			}
			return err
		},
	}
}

// Record writes a match that has the order 1 on each of some ticks. It is not counted.
func Record(path string, ticks uint32, ordered func(tick uint32) bool) error {
	return new(Counts).Game(false).Record(path, nil, ticks, func(tick uint32) []replay.Order {
		if !ordered(tick) {
			return nil
		}
		return []replay.Order{{1}}
	})
}
