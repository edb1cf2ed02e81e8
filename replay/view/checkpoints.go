package view

import (
	"maps"
	"sync"

	"github.com/klauspost/compress/s2"
)

// A seek runs at most one interval of ticks. The interval doubles whenever the checkpoints of
// a side outgrow their budget.
const (
	minInterval     = 64
	checkpointBytes = 64 << 20
)

// checkpoints caches states between the keyframes, compressed. Each has been checked against the recorded hash.
type checkpoints struct {
	mu        sync.Mutex
	states    map[position][]byte
	bytes     int
	doublings int
}

func (c *checkpoints) interval() uint32 { return minInterval << c.doublings }

// isDue reports whether a position lacks a checkpoint, and would be the last one before a goal. A long seek
// spends no time on checkpoints that are far from its goal.
func (c *checkpoints) isDue(at, goal position) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return at.tick%c.interval() == 0 && goal.tick-at.tick <= c.interval() && c.states[at] == nil
}

// lastTickBefore returns the last tick before a goal at which a checkpoint belongs, or 0.
func (c *checkpoints) lastTickBefore(goal position) uint32 {
	c.mu.Lock()
	defer c.mu.Unlock()
	return (max(goal.tick, 1) - 1) / c.interval() * c.interval()
}

func (c *checkpoints) add(at position, state []byte) {
	const maxDoublings = 24
	packed := s2.Encode(nil, state)
	packed = append([]byte(nil), packed...) // drops the spare capacity
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.states == nil {
		c.states = make(map[position][]byte)
	}
	c.bytes += len(packed) - len(c.states[at])
	c.states[at] = packed
	for c.bytes > checkpointBytes && c.doublings < maxDoublings {
		c.doublings++
		maps.DeleteFunc(c.states, func(at position, packed []byte) bool {
			dropped := at.tick%c.interval() != 0
			if dropped {
				c.bytes -= len(packed)
			}
			return dropped
		})
	}
}

// before returns the last checkpoint before a position and after a tick, or nil.
func (c *checkpoints) before(at position, after uint32) (tick uint32, state []byte, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if at.tick <= after {
		return 0, nil, nil
	}
	for tick = (at.tick - 1) / c.interval() * c.interval(); tick > after; tick -= c.interval() {
		if packed := c.states[position{at.stretch, tick}]; packed != nil {
			state, err = s2.Decode(nil, packed)
			return tick, state, err
		}
	}
	return 0, nil, nil
}
