package replay

// A file is a signature and then chunks. Numbers are little-endian.
//
//	signature   24 bytes, a zstd skippable frame
//	   0  u32   0x184D2A5A
//	   4  u32   16
//	   8        "kbot-rep"
//	  16  u32   format version
//	  20  u32   low half of XXH3 of the bytes above
//
//	chunk       35 bytes, a zstd skippable frame, and then one ordinary frame
//	   0  u32   0x184D2A5B
//	   4  u32   27
//	   8  u8    kind
//	   9  u32   first tick
//	  13  u16   number of ticks
//	  15  u32   size of the payload
//	  19  u32   size of the frame that holds it
//	  23  u64   XXH3 of that frame
//	  31  u32   low half of XXH3 of the bytes above

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"sync"

	"github.com/klauspost/compress/zstd"
	"github.com/zeebo/xxh3"
)

const (
	signatureMagic = "\x5a\x2a\x4d\x18\x10\x00\x00\x00"
	signatureName  = "kbot-rep"
	signatureSize  = 24
	envelopeMagic  = "\x5b\x2a\x4d\x18\x1b\x00\x00\x00"
	envelopeSize   = 35
)

type kind byte

const (
	headerChunk    kind = 'H'
	compiledChunk  kind = 'C' // the definitions; it follows the header from format 2 on
	startChunk     kind = 'S' // a keyframe that begins a stretch
	keyframeChunk  kind = 'K'
	deltaChunk     kind = 'D' // a state, as its change from the tick before
	lateChunk      kind = 'R' // from format 3 on: the state of a tick that is already in the file
	lateDeltaChunk kind = 'E' // such a state, as its change from the one of these before it
	sketchChunk    kind = 'F'
	ticksChunk     kind = 'T' // hashes and orders; written after the ticks' other chunks
	digestChunk    kind = 'G' // from format 3 on; it follows the ticks that it covers
	crashChunk     kind = 'X' // the tick that the engine did not finish; only the index follows
	summaryChunk   kind = 'M' // only the index follows this too
	playerChunk    kind = 'P' // from format 2 on, between any two that follow the first start
	indexChunk     kind = 'I'
)

// Limits on what a file may claim. Sizes are of decompressed bytes.
const (
	maxHeaderBytes = 128 << 20
	maxHeaderJSON  = 1 << 20
	maxStateBytes  = 512 << 20
	maxBlockBytes  = 32 << 20
	maxOrderBytes  = 16 << 20 // of one tick
	maxOrders      = 1 << 20  // of one tick
	maxBlockTicks  = 256
)

func (k kind) isState() bool {
	return k == startChunk || k == keyframeChunk || k == lateChunk || k.isDelta()
}
func (k kind) isDelta() bool { return k == deltaChunk || k == lateDeltaChunk }

func (k kind) limit() int {
	switch {
	case k == headerChunk, k == compiledChunk:
		return maxHeaderBytes
	case k.isState():
		return maxStateBytes
	case k == playerChunk:
		return maxPlayerBytes
	}
	return maxBlockBytes
}

var le = binary.LittleEndian

// One encoder and one decoder serve every file, so that a host's many
// recordings do not each hold a window.
var (
	encoder = sync.OnceValue(func() *zstd.Encoder {
		return must(zstd.NewWriter(nil, zstd.WithWindowSize(1<<20), zstd.WithLowerEncoderMem(true),
			zstd.WithZeroFrames(true), zstd.WithAllLitEntropyCompression(true)))
	})
	decoder = sync.OnceValue(func() *zstd.Decoder {
		return must(zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecodeAllCapLimit(true)))
	})
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// seal appends the checksum of b[from:].
func seal(b []byte, from int) []byte { return le.AppendUint32(b, uint32(xxh3.Hash(b[from:]))) }

func sealed(b []byte) bool { return le.Uint32(b[len(b)-4:]) == uint32(xxh3.Hash(b[:len(b)-4])) }

func appendSignature(b []byte, format uint32) []byte {
	return seal(le.AppendUint32(append(b, signatureMagic+signatureName...), format), len(b))
}

// ErrNotReplay is the error for a file of some other type.
var ErrNotReplay = errors.New("not a replay: it does not start as a .rep file does")

// errCutOff is the one flaw in a file that is not corruption.
var errCutOff = errors.New("the file ends early")

// flaw is something wrong with a file's bytes, as opposed to a failure to read
// them.
type flaw struct{ error }

func flawf(format string, args ...any) error { return flaw{fmt.Errorf(format, args...)} }

// checkSignature is given up to signatureSize bytes. Either half of the fixed
// text marks a replay, so that one flipped bit cannot disguise it.
func checkSignature(b []byte) error {
	const fixed = signatureMagic + signatureName
	switch {
	case len(b) < signatureSize && bytes.HasPrefix([]byte(fixed), b[:min(len(b), len(fixed))]):
		return flaw{errCutOff}
	case len(b) < signatureSize, string(b[:8]) != signatureMagic && string(b[8:16]) != signatureName:
		return ErrNotReplay
	case !sealed(b) || string(b[:16]) != fixed || le.Uint32(b[16:]) == 0:
		return flawf("the signature fails its checksum")
	case le.Uint32(b[16:]) > Format:
		return fmt.Errorf("it is in replay format %d, and this build reads up to format %d; use a newer build",
			le.Uint32(b[16:]), Format)
	}
	return nil
}

// chunk is what an envelope says, and where it is.
type chunk struct {
	offset       int64
	sum          uint64
	tick         uint32
	size, stored uint32
	ticks        uint16
	kind         kind
}

func (c chunk) end() int64 { return c.offset + envelopeSize + int64(c.stored) }

func (c chunk) lastTick() uint32 { return c.tick + uint32(c.ticks) - 1 }

func appendChunk(b []byte, k kind, tick uint32, ticks int, payload []byte) ([]byte, error) {
	if len(payload) > k.limit() {
		return nil, fmt.Errorf("tick %d: a chunk of kind %c has %d bytes; the limit is %d",
			tick, k, len(payload), k.limit())
	}
	from := len(b)
	b = encoder().EncodeAll(payload, append(b, make([]byte, envelopeSize)...))
	frame := b[from+envelopeSize:]
	e := append(append(b[:from], envelopeMagic...), byte(k))
	e = le.AppendUint16(le.AppendUint32(e, tick), uint16(ticks))
	e = le.AppendUint32(le.AppendUint32(e, uint32(len(payload))), uint32(len(frame)))
	seal(le.AppendUint64(e, xxh3.Hash(frame)), from)
	return b, nil
}
