package replay

// A few kilobytes of zstd can stand for hundreds of megabytes. So a large chunk is first read as a
// stream, in little memory, to see that it is as long as it claims and has the right shape.

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
	"slices"

	"github.com/klauspost/compress/zstd"

	"github.com/kbot-replay/kbot-replay/sim/state"
)

const (
	trustedBytes = 16 << 20 // a chunk of up to this size is simply decompressed
	trustedRatio = 8        // and so is one that has shrunk no more than this
	maxWindow    = 16 << 20 // of the frame of any other
)

func (c chunk) isTrusted() bool { return c.size <= trustedBytes || c.size/trustedRatio <= c.stored }

func inspect(c chunk, frame []byte, schema state.Schema) error {
	d := must(zstd.NewReader(bytes.NewReader(frame),
		zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow)))
	defer d.Close()
	claimed := &io.LimitedReader{R: d, N: int64(c.size)}
	payload := bufio.NewReaderSize(claimed, 64<<10)
	var sound bool
	switch {
	case c.kind == headerChunk:
		sound = skipHeader(payload)
	case c.kind == compiledChunk:
		sound = skipDefinitions(payload)
	case c.kind.isState():
		sound = !slices.ContainsFunc(schema, func(t state.Table) bool { return !skipTable(payload, &t) })
	default:
		_, err := payload.Discard(int(c.size))
		sound = err == nil
	}
	if !sound || claimed.N > 0 || payload.Buffered() > 0 {
		return flawf("a chunk of kind %q does not hold the %d bytes of that kind that it claims", rune(c.kind), c.size)
	}
	return nil
}

func skipSized(r *bufio.Reader) bool {
	size, err := binary.ReadUvarint(r)
	if err == nil {
		_, err = r.Discard(int(min(size, maxStateBytes+1)))
	}
	return err == nil
}

func skipHeader(r *bufio.Reader) bool {
	const parts = 3 // the JSON, the setup and the game data
	for range parts {
		if !skipSized(r) {
			return false
		}
	}
	_, err := r.Peek(1)
	return err != nil || skipSized(r) // the symbols
}

func skipDefinitions(r *bufio.Reader) bool {
	for range 3 * maxDefinitions {
		if _, err := r.Peek(1); err != nil {
			break
		}
		if !skipSized(r) {
			return false
		}
	}
	return true
}

// skipTable also wants each row's id to differ from the one before.
func skipTable(r *bufio.Reader, t *state.Table) bool {
	var count uint32
	if binary.Read(r, le, &count) != nil || uint64(count)*uint64(t.RowSize) > maxStateBytes {
		return false
	}
	changed := make([]byte, (count+7)/8) // a bit for each row
	for range t.IDSize() {
		for row := range count {
			change, err := r.ReadByte()
			if err != nil {
				return false
			}
			changed[row/8] |= min(change, 1) << (row % 8)
		}
	}
	for row := uint32(1); row < count; row++ {
		if changed[row/8]>>(row%8)&1 == 0 {
			return false
		}
	}
	_, err := r.Discard(int(count) * (t.RowSize - t.IDSize()))
	return err == nil
}
