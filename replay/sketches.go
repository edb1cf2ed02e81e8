package replay

// From format 2 on, the payload of a sketch chunk starts with a u64 that ties it to the
// hashes of its ticks. So sketches that were changed, or come from another recording, are
// known for that without running anything.

import (
	"fmt"

	"github.com/zeebo/xxh3"

	"github.com/kbot-replay/kbot-replay/replay/sketch"
)

const tieSize = 8

func tie(hashes, sketches []byte) uint64 {
	return xxh3.Hash(le.AppendUint64(le.AppendUint64(nil, xxh3.Hash(hashes)), xxh3.Hash(sketches)))
}

// appendSketches appends the payload of a sketch chunk, and empties the writer.
func appendSketches(b []byte, sketches *sketch.Writer, hashes []byte) []byte {
	start := len(b)
	b = sketches.Finish(append(b, make([]byte, tieSize)...))
	le.PutUint64(b[start:], tie(hashes, b[start+tieSize:]))
	return b
}

// sketchCursor is a place within a sketch chunk.
type sketchCursor struct {
	offset  int64 // of the chunk; 0 for none
	payload []byte
	decoder *sketch.Decoder
	read    int // how many ticks the decoder has advanced through
}

// Sketch returns the sketch of the state after a tick.
func (s *Stretch) Sketch(tick uint32) (*sketch.Sketch, error) {
	i, err := s.find(s.sketches, tick)
	if err != nil {
		return nil, err
	}
	if i < 0 {
		return nil, fmt.Errorf("sketches are %w at evidence %s", ErrNotStored, EvidenceHash)
	}
	cursor, c := &s.r.sketches, s.sketches[i]
	want := int(tick-c.tick) + 1
	if cursor.offset != c.offset || cursor.read > want {
		if err := s.openSketches(c); err != nil {
			return nil, s.r.failure(c, err)
		}
	}
	for ; cursor.read < want; cursor.read++ {
		if err := cursor.decoder.Advance(); err != nil {
			cursor.offset = 0
			return nil, s.r.failure(c, flaw{err})
		}
	}
	return cursor.decoder.Sketch().Clone(), nil
}

// openSketches puts the reader's cursor at the start of a chunk.
func (s *Stretch) openSketches(c chunk) (err error) {
	cursor, h := &s.r.sketches, s.r.header
	cursor.offset = 0
	cursor.payload, err = s.r.payload(c, cursor.payload)
	if err != nil {
		return err
	}
	data := cursor.payload
	if h.hasOwners() {
		b, _, err := s.block(c.tick)
		if err != nil {
			return err
		}
		if len(data) < tieSize || le.Uint64(data) != tie(b.payload[:8*int(c.ticks)], data[tieSize:]) {
			return flawf("the sketches of ticks %d to %d do not match those ticks' hashes", c.tick, c.lastTick())
		}
		data = data[tieSize:]
	}
	cursor.offset = c.offset
	cursor.decoder = sketch.NewDecoder(h.Schema, h.Format, data, int(c.ticks))
	cursor.read = 0
	return nil
}
