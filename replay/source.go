package replay

import (
	"fmt"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay/sketch"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// Source is what one side knows about an unbroken run of ticks. A [*Stretch] is
// one. Whatever a source lacks gives an error that wraps [ErrNotStored].
type Source interface {
	// First is the tick that the source starts from, and Last the one it ends at.
	First() uint32
	Last() uint32

	// Schema is that of its hashes and states, or nil if they are not of tables.
	Schema() state.Schema

	// Fresh reports whether the source starts where a new engine does.
	Fresh() bool

	// Orders returns the orders of the step to a tick.
	Orders(tick uint32) ([]Order, error)

	// Hash returns the hash of the state after a tick.
	Hash(tick uint32) (uint64, error)

	// Sketch returns the sketch of the state after a tick.
	Sketch(tick uint32) (*sketch.Sketch, error)

	// Keyframes returns the ticks whose state is stored, in rising order. A playhead
	// can seek only to ticks at or after one of them.
	Keyframes() []uint32

	// State returns the state after one of the keyframes.
	State(tick uint32) (state.Snapshot, error)
}

// keyframeBefore returns the last of the keyframes that is not after a tick, or the
// tick itself if there is none.
func keyframeBefore(keyframes []uint32, tick uint32) uint32 {
	i, found := slices.BinarySearch(keyframes, tick)
	if found || i == 0 {
		return tick
	}
	return keyframes[i-1]
}

// nearestKeyframe returns the keyframe that is closest to a tick. A tie goes to the
// earlier one.
func nearestKeyframe(keyframes []uint32, tick uint32) uint32 {
	before := keyframeBefore(keyframes, tick)
	next, _ := slices.BinarySearch(keyframes, tick)
	if next < len(keyframes) && keyframes[next]-tick < tick-before {
		return keyframes[next]
	}
	return before
}

// holds returns an error if a tick lies outside a source.
func holds(s Source, tick uint32) error {
	if tick < s.First() || tick > s.Last() {
		return fmt.Errorf("there is no tick %d in the stretch from %d to %d", tick, s.First(), s.Last())
	}
	return nil
}
