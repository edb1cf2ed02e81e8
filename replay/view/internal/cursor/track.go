// Package cursor finds a side's state at any tick, by a playhead or from its dump. It gives
// only states that have the recorded hash, and otherwise says why there is none.
package cursor

import (
	"errors"
	"fmt"
	"slices"
	"sort"
	"sync"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/desync"
)

// Track is a side with what its cursors have learnt of it. It is safe for concurrent use.
type Track struct {
	*desync.Side

	runner string // names the engine in messages
	flag   string // by which the user gives another

	driver    replay.Driver
	keyframes [][]uint32 // of each stretch
	stored    []uint32   // of all of them
	saved     checkpoints

	losses firsts // the ticks at which a run has left the recording
	mends  firsts // those at which it has been brought back to it

	mu      sync.Mutex
	stopped error   // why no engine can run it, or nil
	partsAt *uint32 // where a run from the start has left the recording
}

// position is a tick of one of a replay's stretches.
type position struct {
	stretch int
	tick    uint32
}

// NewTrack takes the flag that names another engine than the driver's.
func NewTrack(side *desync.Side, d replay.Driver, flag string) *Track {
	t := &Track{Side: side, runner: "this build", flag: flag, driver: d}
	if side.Reader == nil {
		return t
	}
	for _, s := range side.Reader.Stretches() {
		t.keyframes = append(t.keyframes, s.Keyframes())
	}
	t.stored = slices.Concat(t.keyframes...)
	if t.hasOwnEngine() {
		t.runner = fmt.Sprintf("the engine %q", d)
	}
	switch {
	case replay.CanRun(d, side.Header.Engine):
	case side.Header.Import != nil:
		t.stopped = errors.New("it was imported from a dump, and stores only some of its states")
	default:
		t.stopped = fmt.Errorf("it is of the engine %q, which this build cannot run", side.Header.Engine)
	}
	return t
}

// hasOwnEngine reports whether the user has named the engine.
func (t *Track) hasOwnEngine() bool { return t.driver != nil && t.driver.Name() == "" }

// Remedy says how a state that the engine does not reach could be had, or returns "".
func (t *Track) Remedy() string {
	if t.Reader == nil || t.hasOwnEngine() {
		return ""
	}
	return "To fill it in, give " + t.flag + " the program that recorded it."
}

// Stopped says why the side's replay cannot be run, or returns nil.
func (t *Track) Stopped() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.stopped
}

func (t *Track) stop(why error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.stopped = why
}

// Runs reports whether the side is a replay that an engine takes.
func (t *Track) Runs() bool { return t.Reader != nil && t.Stopped() == nil }

// After returns the first tick from a given one on at which the side may have a state.
func (t *Track) After(tick uint32) (next uint32, found bool) {
	tick = max(tick, t.First)
	switch {
	case tick > t.Last:
		return 0, false
	case t.Reader == nil:
		next, err := t.Next(tick)
		return next, err == nil
	case !t.Runs():
		return t.storedAfter(tick)
	}
	stretches := t.Reader.Stretches()
	return max(tick, stretches[t.stretchOf(tick)].First()), true
}

// Before is [Track.After] the other way.
func (t *Track) Before(tick uint32) (previous uint32, found bool) {
	if tick < t.First {
		return 0, false
	}
	tick = min(tick, t.Last)
	back := sort.Search(int(min(tick-t.First, maxSearch))+1, func(back int) bool {
		next, found := t.After(tick - uint32(back))
		return found && next <= tick
	})
	return tick - uint32(back), uint32(back) <= tick-t.First
}

// KnownBefore returns a tick before a given one, from which a run through the side meets the last
// state that is known before that. It gives the first tick if there is none.
func (t *Track) KnownBefore(tick uint32) uint32 {
	previous, found := t.Before(max(tick, 1) - 1)
	if !found {
		return t.First
	}
	if !t.Runs() {
		return previous
	}
	if lostAt, lost := t.first(&t.losses, position{t.stretchOf(previous), previous}); lost {
		return max(lostAt, 1) - 1
	}
	return previous
}

// maxSearch keeps a count of ticks within an int of 32 bits.
const maxSearch = 1<<31 - 2

// stretchOf returns the first stretch that does not end before a tick.
func (t *Track) stretchOf(tick uint32) int {
	stretches := t.Reader.Stretches()
	return sort.Search(len(stretches), func(i int) bool { return stretches[i].Last() >= tick })
}

func (t *Track) storedAfter(tick uint32) (uint32, bool) {
	i, _ := slices.BinarySearch(t.stored, tick)
	if i == len(t.stored) {
		return 0, false
	}
	return t.stored[i], true
}

// nearest returns the ticks on either side of one whose state the file holds.
func (t *Track) nearest(tick uint32) (ticks []uint32) {
	if t.Reader != nil {
		i, _ := slices.BinarySearch(t.stored, tick)
		return t.stored[max(i-1, 0):min(i+1, len(t.stored))]
	}
	for _, find := range []func(uint32) (uint32, bool){t.Before, t.After} {
		if near, found := find(tick); found && near != tick {
			ticks = append(ticks, near)
		}
	}
	return ticks
}

// keyframeBefore returns the last keyframe before a position, or else the first of its stretch.
func (t *Track) keyframeBefore(at position) position {
	keyframes := t.keyframes[at.stretch]
	i, _ := slices.BinarySearch(keyframes, at.tick)
	return position{at.stretch, keyframes[max(i-1, 0)]}
}

// firsts holds, by keyframe, the first tick at which something has happened to a run from there.
type firsts struct {
	mu    sync.Mutex
	ticks map[position]uint32
}

// first returns such a tick on the way to a position.
func (t *Track) first(f *firsts, at position) (tick uint32, found bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	tick, found = f.ticks[t.keyframeBefore(at)]
	return tick, found && tick <= at.tick
}

func (t *Track) note(f *firsts, at position) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.ticks == nil {
		f.ticks = make(map[position]uint32)
	}
	keyframe := t.keyframeBefore(at)
	if earlier, found := f.ticks[keyframe]; !found || at.tick < earlier {
		f.ticks[keyframe] = at.tick
	}
}

// parting returns the tick at which a run from the start leaves the recording, on the way to another.
func (t *Track) parting(tick uint32) (at uint32, parted bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.partsAt == nil {
		return 0, false
	}
	return *t.partsAt, *t.partsAt <= tick
}

func (t *Track) noteParting(tick uint32) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.partsAt = &tick
}
