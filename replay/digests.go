package replay

// The payload of a digest chunk is a u64 that ties it to the hashes of its ticks, and then what
// [sketch.Digest.Append] writes.

import (
	"fmt"

	"github.com/kbot-replay/kbot-replay/replay/sketch"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// digestFormat is the first format that has digests.
const digestFormat = 3

// digestTicks returns how many ticks share a digest. That is as few as keep it within 16 bytes a
// tick, and a power of two, so that the spans of any two files end together.
func digestTicks(schema state.Schema) uint32 {
	const bytesPerTick, overhead = 16, 96 // overhead is the chunk's envelope, zstd frame and checksum
	ticks := maxBlockTicks
	for sketch.DigestSize(schema)+overhead > bytesPerTick*ticks {
		ticks *= 2
	}
	return uint32(ticks)
}

// span is the ticks that a recorder has added since its last digest.
type span struct {
	most   uint32 // a span ends at each multiple of this
	hashes []byte
}

func (s *span) add(hash uint64) {
	if s.most > 0 {
		s.hashes = le.AppendUint64(s.hashes, hash)
	}
}

// endSpan writes the waiting ticks, and then the digest of the span. The first tick of a stretch is
// in no span, so its digest is dropped.
func (r *Recorder) endSpan() {
	r.endBlock()
	if r.sketches == nil {
		return
	}
	digest, ticks := r.sketches.TakeDigest().Append(nil), len(r.span.hashes)/8
	if ticks > 0 {
		payload := append(le.AppendUint64(nil, tie(r.span.hashes, digest)), digest...)
		r.chunk(digestChunk, r.tick-uint32(ticks-1), ticks, payload)
	}
	r.span.hashes = r.span.hashes[:0]
}

// Span is the ticks from First to Last.
type Span struct {
	First uint32 `json:"first"`
	Last  uint32 `json:"last"`
}

// String gives "ticks 1 to 256" or "tick 7".
func (s Span) String() string {
	if s.First == s.Last {
		return fmt.Sprint("tick ", s.First)
	}
	return fmt.Sprintf("ticks %d to %d", s.First, s.Last)
}

// Len returns the number of its ticks.
func (s Span) Len() int64 { return int64(s.Last) - int64(s.First) + 1 }

// Digested returns the spans that have a digest, in rising order. A file of format 1 or 2 has none,
// nor does one at [EvidenceHash].
func (s *Stretch) Digested() []Span {
	spans := make([]Span, len(s.digests))
	for i, c := range s.digests {
		spans[i] = Span{c.tick, c.lastTick()}
	}
	return spans
}

// Digest returns the digest of one of the [Stretch.Digested] spans, or of several that follow each other.
func (s *Stretch) Digest(ticks Span) (*sketch.Digest, error) {
	i, err := s.find(s.digests, ticks.First)
	if err != nil {
		return nil, err
	}
	digest, next := sketch.NewDigest(s.Schema()), int64(ticks.First)
	for ; i >= 0 && i < len(s.digests) && int64(s.digests[i].tick) == next && next <= int64(ticks.Last); i++ {
		c := s.digests[i]
		if err := s.addDigest(digest, c); err != nil {
			return nil, s.r.failure(c, err)
		}
		next += int64(c.ticks)
	}
	if next != int64(ticks.Last)+1 {
		return nil, fmt.Errorf("the digest of %v is %w", ticks, ErrNotStored)
	}
	return digest, nil
}

func (s *Stretch) addDigest(sum *sketch.Digest, c chunk) error {
	payload, err := s.r.payload(c, nil)
	if err != nil {
		return err
	}
	var hashes []byte
	for i := range uint32(c.ticks) {
		hash, err := s.Hash(c.tick + i)
		if err != nil {
			return err
		}
		hashes = le.AppendUint64(hashes, hash)
	}
	isTied := len(payload) >= tieSize && le.Uint64(payload) == tie(hashes, payload[tieSize:])
	if !isTied || !sum.AddSpan(payload[tieSize:]) {
		return flawf("the digest of ticks %d to %d does not match those ticks' hashes", c.tick, c.lastTick())
	}
	return nil
}
