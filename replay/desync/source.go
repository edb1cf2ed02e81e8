package desync

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/desync/internal/capture"
	"github.com/kbot-replay/kbot-replay/replay/internal/fields"
	"github.com/kbot-replay/kbot-replay/replay/internal/logs"
)

// side is one of the two runs of a comparison, whatever kind of file it comes from.
type side struct {
	*Side
	run     Run
	header  *replay.Header
	sources []source // in the order of play
	damage  error    // with the file's name; nil if it is whole

	// describeOrder gives an order of the sources on one line.
	describeOrder func(replay.Order) string

	// What sets a wire capture apart.
	capture *capture.Capture // nil for a replay
	sparse  bool             // it has hashes of few ticks, and each is of only a part of the state
	lone    bool             // it is one state, which has no end to fall short of

	// What sets another game's states apart, in a dump or imported from one.
	dump    *logs.File // nil for any other file
	ticks   int64      // how many it holds; 0 for other files
	stride  uint32     // how far apart its last two are
	regular bool       // so are all of them
	leftOut []string   // of the file

	choice   *fields.Choice // nil for all fields, and for a dump, whose states hold no others
	unchosen []string       // of every side's fields

	engine  []string      // the command of the build that runs it again; nil for this build
	timeout time.Duration // for the answer of that build
	made    *localRun     // if this build has just made the recording
}

// source is what a side knows about an unbroken run of ticks. Whatever it lacks gives
// an error that wraps [replay.ErrNotStored].
type source interface {
	replay.Source

	// after returns the next tick of which it knows anything. There is one up to Last.
	after(tick uint32) uint32

	// holds reports whether stored can answer for a tick.
	holds(tick uint32) bool

	// stored returns the stored state of a tick.
	stored(tick uint32) (*evidence, error)

	// recorded returns all that it holds on the state of a tick.
	recorded(tick uint32) (*evidence, error)
}

// replaySide returns a side with some of a replay's stretches.
func replaySide(in *Side, stretches []*replay.Stretch, d replay.Driver) *side {
	r := in.reader
	h := r.Header()
	s := &side{Side: in, header: h, describeOrder: func(o replay.Order) string { return opaque(o) }}
	s.run = Run{
		Path:   in.name,
		First:  r.First(),
		Last:   r.Last(),
		Build:  new(h.Build),
		Rules:  h.Rules,
		Damage: in.damage(),
	}
	if r.Damage() != nil {
		s.damage = in.failed(r.Damage())
	}
	if h.Import != nil {
		s.describeOrder = func(o replay.Order) string { return string(o) }
		s.ticks, s.stride = r.Ticks()+int64(len(stretches)), 1
		if n := len(stretches); n > 1 && stretches[n-1].First() == r.Last() {
			s.stride = r.Last() - stretches[n-2].Last()
		}
		s.regular = len(stretches) == 1 || len(stretches) > 2 && areSamples(stretches, s.stride)
		s.leftOut = h.Import.LeftOut
	}
	if explainer, ok := d.(replay.Explainer); ok && d.Name() == h.Engine {
		s.describeOrder = explainer.DescribeOrder
	}
	for _, stretch := range stretches {
		s.sources = append(s.sources, &stretchSource{stretch, stretch.Keyframes(), s})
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

// stretchSource is a stretch of a replay.
type stretchSource struct {
	*replay.Stretch
	keyframes []uint32
	side      *side
}

// Sketch takes a damaged sketch for one that is not stored, since the hashes stand
// without it.
func (s *stretchSource) Sketch(tick uint32) (*replay.Sketch, error) {
	recorded, err := s.Stretch.Sketch(tick)
	return recorded, s.noteDamage(err)
}

// Digest does likewise.
func (s *stretchSource) Digest(ticks replay.Span) (*replay.Digest, error) {
	recorded, err := s.Stretch.Digest(ticks)
	return recorded, s.noteDamage(err)
}

func (s *stretchSource) noteDamage(err error) error {
	damage, ok := errors.AsType[*replay.Damage](err)
	if !ok {
		return err
	}
	s.side.run.Damage = cmp.Or(s.side.run.Damage, damage.Error())
	s.side.damage = cmp.Or(s.side.damage, s.side.failed(damage))
	return errors.Join(damage, replay.ErrNotStored)
}

// Keyframes returns a list that the caller must not change.
func (s *stretchSource) Keyframes() []uint32 { return s.keyframes }

func (*stretchSource) after(tick uint32) uint32 { return tick + 1 }

func (s *stretchSource) holds(tick uint32) bool {
	_, found := slices.BinarySearch(s.keyframes, tick)
	return found
}

func (s *stretchSource) stored(tick uint32) (*evidence, error) {
	stored, err := s.State(tick)
	return &evidence{schema: stored.Schema, state: stored, choice: s.side.choice}, err
}

func (s *stretchSource) recorded(tick uint32) (*evidence, error) {
	return recordedEvidence(s, tick, s.side.choice)
}
