package desync

import (
	"cmp"
	"errors"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/sketch"
)

// stretch is what a side knows about an unbroken run of ticks. Whatever it lacks gives
// an error that wraps [replay.ErrNotStored].
type stretch interface {
	replay.Source

	// after returns the next tick of which it knows anything. There is one up to Last.
	after(tick uint32) uint32

	// holds reports whether stored can answer for a tick.
	holds(tick uint32) bool

	// stored returns the stored state of a tick.
	stored(tick uint32) (*tickState, error)

	// recorded returns all that it holds on the state of a tick.
	recorded(tick uint32) (*tickState, error)
}

// replaySide returns a side with some of a replay's stretches.
func replaySide(file *Side, stretches []*replay.Stretch, d replay.Driver) *Side {
	r := file.Reader
	h := r.Header()
	s := new(*file)
	s.Header, s.First, s.Last = h, r.First(), r.Last()
	s.DescribeOrder = func(o replay.Order) string { return describeBytes(o) }
	if r.Damage() != nil {
		s.Damage, s.damage = r.Damage().Error(), file.Wrap(r.Damage())
	}
	if h.Import != nil {
		s.DescribeOrder = func(o replay.Order) string { return string(o) }
		s.ticks, s.Stride = r.Ticks()+int64(len(stretches)), 1
		if n := len(stretches); n > 1 && stretches[n-1].First() == r.Last() {
			s.Stride = r.Last() - stretches[n-2].Last()
		}
		s.regular = len(stretches) == 1 || len(stretches) > 2 && areSamples(stretches, s.Stride)
		s.leftOut = h.Import.LeftOut
	}
	if explainer, ok := d.(replay.Explainer); ok && d.Name() == h.Engine {
		s.DescribeOrder = explainer.DescribeOrder
	}
	for _, stretch := range stretches {
		s.stretches = append(s.stretches, &replayStretch{stretch, stretch.Keyframes(), s})
	}
	return s
}

// areSamples reports whether some stretches are single ticks, a stride apart.
func areSamples(stretches []*replay.Stretch, stride uint32) bool {
	for i, s := range stretches {
		if s.First() != s.Last() || s.First() != stretches[0].First()+uint32(i)*stride {
			return false
		}
	}
	return true
}

// replayStretch is a stretch of a replay.
type replayStretch struct {
	*replay.Stretch
	keyframes []uint32
	side      *Side
}

// Sketch takes a damaged sketch for one that is not stored, since the hashes stand
// without it.
func (s *replayStretch) Sketch(tick uint32) (*sketch.Sketch, error) {
	recorded, err := s.Stretch.Sketch(tick)
	return recorded, s.noteDamage(err)
}

// Digest takes a damaged digest for one that is not stored.
func (s *replayStretch) Digest(ticks replay.Span) (*sketch.Digest, error) {
	recorded, err := s.Stretch.Digest(ticks)
	return recorded, s.noteDamage(err)
}

func (s *replayStretch) noteDamage(err error) error {
	damage, ok := errors.AsType[*replay.Damage](err)
	if !ok {
		return err
	}
	s.side.Damage = cmp.Or(s.side.Damage, damage.Error())
	s.side.damage = cmp.Or(s.side.damage, s.side.Wrap(damage))
	return errors.Join(damage, replay.ErrNotStored)
}

// Keyframes returns a list that the caller must not change.
func (s *replayStretch) Keyframes() []uint32 { return s.keyframes }

func (*replayStretch) after(tick uint32) uint32 { return tick + 1 }

func (s *replayStretch) holds(tick uint32) bool {
	_, found := slices.BinarySearch(s.keyframes, tick)
	return found
}

func (s *replayStretch) stored(tick uint32) (*tickState, error) {
	stored, err := s.State(tick)
	return &tickState{schema: stored.Schema, state: stored, filter: s.side.filter}, err
}

func (s *replayStretch) recorded(tick uint32) (*tickState, error) {
	return recordedState(s, tick, s.side.filter)
}
