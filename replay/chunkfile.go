package replay

import (
	"errors"
	"io"
	"slices"

	"github.com/klauspost/compress/zstd"
	"github.com/zeebo/xxh3"

	"github.com/kbot-replay/kbot-replay/sim/state"
)

// chunkFile reads the chunks of a file.
type chunkFile struct {
	file   io.ReaderAt
	size   int64
	schema state.Schema // once the header has been read

	window   []byte // the bytes read last
	windowAt int64
	ahead    int // how many more to read than are asked for
}

// view returns so many bytes from an offset. They are good until the next call.
func (s *chunkFile) view(offset int64, size int) ([]byte, error) {
	if offset+int64(size) > s.size {
		return nil, flaw{errCutOff}
	}
	if offset < s.windowAt || offset+int64(size) > s.windowAt+int64(len(s.window)) {
		want := int(min(int64(size+s.ahead), s.size-offset))
		s.window = slices.Grow(s.window[:0], want)[:want]
		n, err := s.file.ReadAt(s.window, offset)
		s.window, s.windowAt = s.window[:n], offset
		if n < size && errors.Is(err, io.EOF) {
			return nil, flaw{errCutOff}
		} else if n < size {
			return nil, err
		}
	}
	return s.window[offset-s.windowAt:][:size], nil
}

func (s *chunkFile) signature() (format int, err error) {
	b, err := s.view(0, int(min(s.size, signatureSize)))
	if err == nil {
		err = checkSignature(b)
	}
	if err != nil {
		return 0, err
	}
	return int(le.Uint32(b[16:])), nil
}

// envelope reads and checks the envelope at an offset.
func (s *chunkFile) envelope(offset int64) (chunk, error) {
	b, err := s.view(offset, envelopeSize)
	if err != nil {
		return chunk{}, err
	}
	if string(b[:8]) != envelopeMagic || !sealed(b) {
		return chunk{}, flawf("a chunk's envelope fails its checksum")
	}
	c := chunk{
		offset: offset, kind: kind(b[8]), tick: le.Uint32(b[9:]), ticks: le.Uint16(b[13:]),
		size: le.Uint32(b[15:]), stored: le.Uint32(b[19:]), sum: le.Uint64(b[23:]),
	}
	switch limit := uint32(c.kind.limit()); {
	case c.size > limit:
		return chunk{}, flawf("a chunk claims %d bytes, over the limit of %d", c.size, limit)
	case c.stored > c.size+c.size/128+64: // more than zstd needs for any input
		return chunk{}, flawf("a chunk claims to take %d bytes to store %d", c.stored, c.size)
	case c.end() > s.size:
		return chunk{}, flaw{errCutOff}
	}
	return c, nil
}

// frame returns a view of a chunk's frame, once it has passed its checksum.
func (s *chunkFile) frame(c chunk) ([]byte, error) {
	frame, err := s.view(c.offset+envelopeSize, int(c.stored))
	if err == nil && xxh3.Hash(frame) != c.sum {
		return nil, flawf("a chunk fails its checksum")
	}
	return frame, err
}

// payload decompresses a chunk, into the storage of b if that is large enough.
func (s *chunkFile) payload(c chunk, b []byte) ([]byte, error) {
	frame, err := s.frame(c)
	if err != nil {
		return nil, err
	}
	var header zstd.Header
	if err := header.Decode(frame); err != nil || header.HasFCS && header.FrameContentSize != uint64(c.size) {
		return nil, flawf("a chunk's frame does not hold the %d bytes that it claims", c.size)
	}
	if !c.isTrusted() {
		if err := inspect(c, frame, s.schema); err != nil {
			return nil, err
		}
	}
	b, err = decoder().DecodeAll(frame, slices.Grow(b[:0], int(c.size)))
	if err != nil || len(b) != int(c.size) {
		return nil, flawf("a chunk does not decompress to the %d bytes that it claims", c.size)
	}
	return b, nil
}
