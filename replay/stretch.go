package replay

import (
	"errors"
	"fmt"
	"slices"
	"sort"

	"github.com/kbot-replay/kbot-replay/sim/state"
)

// Stretch is an unbroken run of ticks in a replay. It starts from a stored
// state: the start of the match, a late join or a resync.
type Stretch struct {
	r *Reader
	layout
	lastBlock int // the position of the one asked for last, which is mostly the next too
}

// ErrNotStored is wrapped by the error for evidence that a file does not have.
var ErrNotStored = errors.New("not stored")

// First returns the tick of the state that the stretch starts from. It is not
// before the Last of the stretch before.
func (s *Stretch) First() uint32 { return s.first }

// Last returns the stretch's last tick.
func (s *Stretch) Last() uint32 { return uint32(s.next - 1) }

// Fresh reports whether the stretch starts where a new engine does. Any other
// starts from a stored state: a late join or a resync.
func (s *Stretch) Fresh() bool { return s.first == 0 && s == s.r.stretches[0] }

// Schema returns the file's schema.
func (s *Stretch) Schema() state.Schema { return s.r.header.Schema }

// find returns the position of the last chunk that starts at or before a tick.
func (s *Stretch) find(chunks []chunk, tick uint32) (int, error) {
	if err := holds(s, tick); err != nil {
		return 0, err
	}
	return sort.Search(len(chunks), func(i int) bool { return chunks[i].tick > tick }) - 1, nil
}

// block returns the block that holds a tick, and the tick's position in it.
func (s *Stretch) block(tick uint32) (_ *block, position uint32, err error) {
	i := s.lastBlock
	if i >= len(s.blocks) || tick-s.blocks[i].tick >= uint32(s.blocks[i].ticks) || tick > s.Last() {
		i, err = s.find(s.blocks, tick)
		if err != nil {
			return nil, 0, err
		}
		s.lastBlock = i
	}
	b, c := &s.r.block, &s.blocks[i]
	if b.offset != c.offset {
		b.offset = 0
		b.payload, err = s.r.payload(*c, b.payload)
		if err == nil {
			err = b.decode(*c)
		}
		if err != nil {
			return nil, 0, s.r.failure(*c, err)
		}
		b.offset = c.offset
	}
	return b, tick - c.tick, nil
}

// Hash returns the recorded hash of the state after a tick.
func (s *Stretch) Hash(tick uint32) (uint64, error) {
	b, position, err := s.block(tick)
	if err != nil {
		return 0, err
	}
	return b.hash(position), nil
}

// Orders returns the orders of the step to a tick. The stretch's first tick has
// none. The last that has any is [Stretch.End].
func (s *Stretch) Orders(tick uint32) ([]Order, error) {
	if s.crash != nil && tick == s.crash.Tick {
		return slices.Clone(s.crashOrders), nil
	}
	b, position, err := s.block(tick)
	if err != nil || tick == s.first || len(b.orders[position]) == 0 {
		return nil, err
	}
	return slices.Clone(b.orders[position]).appendTo(nil), nil
}

// Keyframes returns the ticks whose state is stored, in rising order: the first,
// one every 256 to 1,024 ticks, those of [Recorder.Desynced], and usually the last. At
// [EvidenceFull] that is every tick.
func (s *Stretch) Keyframes() []uint32 {
	ticks := make([]uint32, len(s.states))
	for i, c := range s.states {
		ticks[i] = c.tick
	}
	return ticks
}

// State returns the stored state of one of the [Stretch.Keyframes], checked
// against its hash. It needs no engine.
func (s *Stretch) State(tick uint32) (state.Snapshot, error) {
	i, err := s.find(s.states, tick)
	if err != nil {
		return state.Snapshot{}, err
	}
	if s.states[i].tick != tick {
		return state.Snapshot{}, fmt.Errorf("the state of tick %d is %w; the nearest that is stored is tick %d",
			tick, ErrNotStored, nearestKeyframe(s.Keyframes(), tick))
	}
	view, err := s.load(i)
	if err != nil {
		return state.Snapshot{}, err
	}
	return view.Clone(), nil
}

// load returns a view of the i'th stored state, good until the next load.
func (s *Stretch) load(i int) (state.Snapshot, error) {
	r, from := s.r, i
	if s.states[i].offset == r.passedOffset {
		return r.passed, s.checkState(s.states[i], r.passed)
	}
	for s.states[from].kind.isDelta() && s.states[from].offset != r.stateOffset {
		from--
	}
	if s.states[from].offset == r.stateOffset {
		from++
	}
	for n, c := range s.states[from : i+1] {
		if n > 0 && from+n == i {
			r.passed.CopyFrom(r.codec.last)
			r.passedOffset = r.stateOffset
		}
		var err error
		r.stateOffset = 0
		r.packed, err = r.payload(c, r.packed)
		if err == nil {
			err = r.codec.unpack(r.header, r.packed, c.kind.isDelta())
		}
		if err != nil {
			return state.Snapshot{}, r.failure(c, err)
		}
		r.stateOffset = c.offset
	}
	if err := s.checkState(s.states[i], r.codec.last); err != nil {
		return state.Snapshot{}, err
	}
	return r.codec.last, nil
}

func (s *Stretch) checkState(c chunk, stored state.Snapshot) error {
	hash, err := s.Hash(c.tick)
	if err != nil {
		return err
	}
	if stored.Hash() != hash {
		return s.r.failure(c, flawf("the stored state of tick %d does not match that tick's hash", c.tick))
	}
	if err := stored.Validate(); err != nil {
		return s.r.failure(c, flawf("in the stored state of tick %d, %w", c.tick, err))
	}
	return nil
}
