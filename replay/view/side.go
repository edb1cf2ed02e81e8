package view

import (
	"errors"
	"fmt"
	"slices"
	"sort"
	"sync"
	"sync/atomic"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/desync"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
	"github.com/kbot-replay/kbot-replay/replay/view/internal/debugger"
	"github.com/kbot-replay/kbot-replay/replay/view/internal/inspect"
)

// cachedSide is a side with what the viewer has learnt about it so far. All of the side's cursors share
// it, so it is safe for concurrent use.
type cachedSide struct {
	*desync.Side
	letter    string
	info      desync.SideInfo
	inspector *inspect.Inspector
	scripts   *debugger.Scripts // nil unless the side is a match of package sim

	driver     replay.Driver
	isExternal bool   // the driver is a program that the user has named
	engineName string // for messages
	remedy     string // tells the user how to get the states that the driver does not reproduce; may be ""

	keyframes   [][]uint32 // by stretch
	stored      []uint32   // the keyframes of all stretches
	checkpoints checkpoints
	scan        scan

	mismatches firstTicks // where a run from a keyframe stops matching the recording
	mends      firstTicks // where a run from a keyframe had to be given the recorded state

	mismatchFromStart atomic.Pointer[replay.Mismatch] // of a run that was never restored
	savesUnsound      atomic.Bool                     // a run has failed with saves, and passed without
	notRunnable       atomic.Pointer[error]
}

// position is a tick within one of a replay's stretches.
type position struct {
	stretch int
	tick    uint32
}

func newCachedSide(sides []*desync.Side, i int, d replay.Driver, o *Options) *cachedSide {
	s := &cachedSide{Side: sides[i], letter: string(rune('a' + i)), driver: d, engineName: "this build"}
	s.info = s.Info()
	var labelling replay.Engine
	if s.Reader != nil && replay.CanRun(o.Driver, s.Header.Engine) {
		if e, err := s.Reader.Start(o.Driver); err == nil { // the cursors meet the same error, and show it
			labelling = e
		}
	}
	s.inspector = inspect.New(s.Header, labelling, o.Position)
	if own, isOwn := labelling.(*kbot.Engine); isOwn {
		s.scripts = debugger.NewScripts(own)
	}
	if s.Reader == nil {
		return s
	}
	for _, stretch := range s.Reader.Stretches() {
		s.keyframes = append(s.keyframes, stretch.Keyframes())
	}
	s.stored = slices.Concat(s.keyframes...)
	s.isExternal = d != nil && d.Name() == ""
	switch {
	case s.isExternal:
		s.engineName = fmt.Sprintf("the engine %q", d)
	case len(sides) == 1:
		s.remedy = "To fill it in, give --engine the program that recorded it."
	default:
		s.remedy = "To fill it in, give --engine-" + s.letter + " the program that recorded it."
	}
	switch {
	case replay.CanRun(d, s.Header.Engine):
	case s.Header.Import != nil:
		s.stopRunning(errors.New("it was imported from a dump, and stores only some of its states"))
		s.remedy = "To see them all, view the dumps themselves, or import with --evidence full."
	default:
		s.stopRunning(fmt.Errorf("it is of the engine %q, which this build cannot run", s.Header.Engine))
	}
	return s
}

func (s *cachedSide) stopRunning(why error) { s.notRunnable.Store(&why) }

// whyNotRunnable says why no engine can run the side's replay, or returns nil.
func (s *cachedSide) whyNotRunnable() error {
	if why := s.notRunnable.Load(); why != nil {
		return *why
	}
	return nil
}

// isRunnable reports whether the side is a replay that an engine can run.
func (s *cachedSide) isRunnable() bool { return s.Reader != nil && s.whyNotRunnable() == nil }

// after returns the first tick from a given one on at which the side may have a state.
func (s *cachedSide) after(tick uint32) (next uint32, found bool) {
	tick = max(tick, s.First)
	switch {
	case tick > s.Last:
		return 0, false
	case s.Reader == nil:
		next, err := s.Next(tick)
		return next, err == nil
	case s.isRunnable():
		return max(tick, s.Reader.Stretches()[s.positionOf(tick).stretch].First()), true
	}
	if i, _ := slices.BinarySearch(s.stored, tick); i < len(s.stored) {
		return s.stored[i], true
	}
	return 0, false
}

// before returns the last tick up to a given one at which the side may have a state.
func (s *cachedSide) before(tick uint32) (previous uint32, found bool) {
	const maxBack = 1<<31 - 2 // fits an int of 32 bits
	if tick < s.First {
		return 0, false
	}
	tick = min(tick, s.Last)
	back := sort.Search(int(min(tick-s.First, maxBack))+1, func(back int) bool {
		next, found := s.after(tick - uint32(back))
		return found && next <= tick
	})
	return tick - uint32(back), uint32(back) <= tick-s.First
}

// ticksApart returns about how far apart the side's states are.
func (s *cachedSide) ticksApart() uint32 {
	switch {
	case s.Reader == nil:
		return max(s.Stride, 1)
	case s.isRunnable():
		return 1
	}
	return max((s.Last-s.First)/uint32(max(len(s.stored)-1, 1)), 1)
}

// lastReproduced returns the last tick before a given one that an engine is not known to get wrong.
func (s *cachedSide) lastReproduced(tick uint32) uint32 {
	if s.Reader == nil {
		return tick
	}
	if mismatch, found := s.mismatches.upTo(s.keyframeBefore(s.positionOf(tick)), tick); found {
		return max(mismatch, 1) - 1
	}
	return tick
}

// fewStates says why most ticks of a replay have no state, and what to do. It returns "" if most have.
func (s *cachedSide) fewStates() string {
	ticks := int64(s.Last-s.First)/int64(max(s.Stride, 1)) + 1
	if s.Reader == nil || s.isRunnable() || 2*int64(len(s.stored)) > ticks {
		return ""
	}
	return fmt.Sprintf("%s has only %s of %d: %v. %s",
		s.Name, words.Count(len(s.stored), "state"), ticks, s.whyNotRunnable(), s.remedy)
}

// nearestStored returns the ticks on either side of a given one whose states the file holds.
func (s *cachedSide) nearestStored(tick uint32) (ticks []uint32) {
	if s.Reader != nil {
		i, _ := slices.BinarySearch(s.stored, tick)
		return s.stored[max(i-1, 0):min(i+1, len(s.stored))]
	}
	for _, find := range []func(uint32) (uint32, bool){s.before, s.after} {
		if near, found := find(tick); found && near != tick {
			ticks = append(ticks, near)
		}
	}
	return ticks
}

// positionOf puts a tick in the first stretch that does not end before it.
func (s *cachedSide) positionOf(tick uint32) position {
	stretches := s.Reader.Stretches()
	return position{sort.Search(len(stretches), func(i int) bool { return stretches[i].Last() >= tick }), tick}
}

// keyframeBefore returns the last keyframe before a position, or else the first of its stretch.
func (s *cachedSide) keyframeBefore(at position) position {
	keyframes := s.keyframes[at.stretch]
	i, _ := slices.BinarySearch(keyframes, at.tick)
	return position{at.stretch, keyframes[max(i-1, 0)]}
}

// firstTicks holds, for each keyframe, the first tick at which something has happened to a run from there.
type firstTicks struct {
	mu         sync.Mutex
	byKeyframe map[position]uint32
}

// upTo returns a keyframe's first tick, unless that is after a limit.
func (f *firstTicks) upTo(keyframe position, limit uint32) (tick uint32, found bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	tick, found = f.byKeyframe[keyframe]
	return tick, found && tick <= limit
}

func (f *firstTicks) add(keyframe position, tick uint32) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.byKeyframe == nil {
		f.byKeyframe = make(map[position]uint32)
	}
	if earlier, found := f.byKeyframe[keyframe]; !found || tick < earlier {
		f.byKeyframe[keyframe] = tick
	}
}
