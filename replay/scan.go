package replay

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
)

// Damage says how much of a file is sound, when not all of it is.
type Damage struct {
	CutOff   bool   // it ends early; otherwise some bytes are wrong
	LastGood uint32 // every tick up to this one is whole
	Offset   int64  // of the first chunk that is not
	cause    error
}

// Error gives "cut off after tick 4096 (the recorder did not finish)" or
// "corrupt after tick 4096 (at byte 80312, a chunk fails its checksum)".
func (d *Damage) Error() string { return d.describe(fmt.Sprintf("after tick %d", d.LastGood)) }

func (d *Damage) describe(when string) string {
	if d.CutOff {
		return fmt.Sprintf("cut off %s (the recorder did not finish, or the copy is incomplete)", when)
	}
	return fmt.Sprintf("corrupt %s (at byte %d, %v)", when, d.Offset, d.cause)
}

// damageAt turns a flaw into Damage, and gives nil for any other error.
func damageAt(offset int64, lastGood uint32, err error) *Damage {
	f, ok := errors.AsType[flaw](err)
	if !ok {
		return nil
	}
	return &Damage{errors.Is(f.error, errCutOff), lastGood, offset, f.error}
}

// layout is where the chunks of a stretch are. Each list is in tick order.
type layout struct {
	first    uint32
	next     int64 // the tick after the last whole one
	blocks   []chunk
	sketches []chunk // one for each block, or none
	digests  []chunk
	states   []chunk

	// The states that were written after their ticks, by tick, and the tick of the one that came last.
	// They join the others when the scan ends.
	late     map[uint32]chunk
	lastLate uint32

	crash       *Crash // in the tick next
	crashOrders []Order

	summary chunk // of the whole file, if this stretch is the last
}

// scanner walks a whole file once. Checksums cost a tiny part of what a tick
// does, so testing them all first is cheap, and then no answer can rest on a
// damaged byte or be overtaken by damage found later.
type scanner struct {
	*chunkFile
	evidence  Evidence
	offset    int64
	stretches []layout
	index     []byte
	players   []Player
}

func (s *scanner) scan() error {
	s.ahead = 128 << 10 // or most of the time goes to system calls
	defer func() { s.ahead = 0 }()
	for {
		c, err := s.envelope(s.offset)
		if err != nil {
			return err
		}
		if c.kind == indexChunk {
			return s.finish(c)
		}
		if err := s.take(c); err != nil {
			return err
		}
		s.offset = c.end()
	}
}

func (s *scanner) take(c chunk) error {
	if _, err := s.frame(c); err != nil {
		return err
	}
	ended := len(s.stretches) > 0 && (s.open().crash != nil || s.open().summary.kind != 0)
	if c.kind == crashChunk && !ended {
		return s.readCrash(c)
	}
	if c.kind == playerChunk && !ended && len(s.stretches) > 0 {
		return s.readPlayer(c)
	}
	if ended || !s.place(c) {
		return flawf("a chunk of kind %q for tick %d is out of place", rune(c.kind), c.tick)
	}
	if c.kind == startChunk || c.kind == keyframeChunk {
		s.index = appendIndex(s.index, c.kind, c.tick, c.offset)
	}
	return nil
}

// place adds a chunk to the layout, if it may come next.
func (s *scanner) place(c chunk) bool {
	if c.kind == startChunk && (len(s.stretches) == 0 || s.open().whole() && int64(c.tick) >= s.open().next-1) {
		s.stretches = append(s.stretches, layout{first: c.tick, next: int64(c.tick), states: []chunk{c}})
		return true
	}
	if len(s.stretches) == 0 {
		return false
	}
	l := s.open()
	tick, end := int64(c.tick), int64(c.tick)+int64(c.ticks)
	follows := tick == l.next && c.ticks > 0 && c.ticks <= maxBlockTicks && end-1 <= math.MaxUint32
	switch full := s.evidence == EvidenceFull; {
	case c.kind == keyframeChunk && !full && tick > l.lastStored() && tick >= l.next-1 && !l.stores(c.tick),
		(c.kind == keyframeChunk || c.kind == deltaChunk) && full && tick == l.lastStored()+1:
		l.states = append(l.states, c)
	case c.kind == lateChunk, c.kind == lateDeltaChunk:
		return l.placeLate(c)
	case c.kind == sketchChunk && follows && s.evidence != EvidenceHash && len(l.sketches) == len(l.blocks):
		l.sketches = append(l.sketches, c)
	case c.kind == ticksChunk && follows && (s.evidence == EvidenceHash || l.sketched(c)) &&
		(!full || l.lastStored() == end-1):
		l.blocks, l.next = append(l.blocks, c), end
	case c.kind == digestChunk && s.evidence != EvidenceHash && c.ticks > 0 && end == l.next && tick > l.lastDigested():
		l.digests = append(l.digests, c)
	case c.kind == summaryChunk && l.whole() && tick == l.next-1:
		l.summary = c
	default:
		return false
	}
	return true
}

// placeLate adds the state of a good tick that has none yet.
func (l *layout) placeLate(c chunk) bool {
	hasBase := !c.kind.isDelta() || l.late != nil && c.tick == l.lastLate+1
	if !hasBase || !l.whole() || c.tick < l.first || int64(c.tick) >= l.next || l.stores(c.tick) {
		return false
	}
	if l.late == nil {
		l.late = map[uint32]chunk{}
	}
	l.late[c.tick], l.lastLate = c, c.tick
	return true
}

// stores reports whether the state of a tick has come.
func (l *layout) stores(tick uint32) bool {
	_, isLate := l.late[tick]
	_, found := slices.BinarySearchFunc(l.states, chunk{tick: tick}, byTick)
	return isLate || found
}

func byTick(a, b chunk) int { return cmp.Compare(a.tick, b.tick) }

func (s *scanner) open() *layout { return &s.stretches[len(s.stretches)-1] }

func (l *layout) lastStored() int64 { return int64(l.states[len(l.states)-1].tick) }

// lastDigested returns the tick that the next digest follows. The first tick needs none, since its
// state is stored.
func (l *layout) lastDigested() int64 {
	if len(l.digests) == 0 {
		return int64(l.first)
	}
	return int64(l.digests[len(l.digests)-1].lastTick())
}

// sketched reports whether the sketches of the next block have come.
func (l *layout) sketched(block chunk) bool {
	return len(l.sketches) > len(l.blocks) && l.sketches[len(l.blocks)].ticks == block.ticks
}

// whole reports whether no chunk waits for its ticks.
func (l *layout) whole() bool { return l.lastStored() < l.next && len(l.sketches) <= len(l.blocks) }

func (s *scanner) finish(c chunk) error {
	if len(s.stretches) == 0 || !s.open().whole() || int64(c.tick) != s.open().next-1 || int(c.size) != len(s.index) {
		return flawf("the index is out of place")
	}
	index, err := s.payload(c, nil)
	if err != nil {
		return err
	}
	if !bytes.Equal(index, s.index) {
		return flawf("the index does not match the keyframes")
	}
	s.offset = c.end()
	if s.offset < s.size {
		return flawf("%d bytes follow the end of the replay", s.size-s.offset)
	}
	return nil
}

// sound returns the stretches without the chunks whose ticks never came, and with their late states
// in place.
func (s *scanner) sound() []layout {
	if len(s.stretches) > 0 {
		l := s.open()
		l.states = slices.DeleteFunc(l.states, func(c chunk) bool { return int64(c.tick) >= l.next })
	}
	for i := range s.stretches {
		l := &s.stretches[i]
		l.states, l.late = slices.AppendSeq(l.states, maps.Values(l.late)), nil
		slices.SortFunc(l.states, byTick)
	}
	return slices.DeleteFunc(s.stretches, func(l layout) bool { return len(l.blocks) == 0 })
}
