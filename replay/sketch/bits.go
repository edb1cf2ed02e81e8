package sketch

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// Bits are packed from the lowest of the first byte on.

func bitmapSize(bits int) int { return (bits + 7) / 8 }

func setBit(bitmap []byte, i int) { bitmap[i/8] |= 1 << (i % 8) }

func hasBit(bitmap []byte, i int) bool { return bitmap[i/8]&(1<<(i%8)) != 0 }

func zigzag(n int64) uint64 { return uint64(n<<1 ^ n>>63) }

func unzigzag(z uint64) int64 { return int64(z>>1) ^ -int64(z&1) }

// bitWriter packs numbers of any width.
type bitWriter struct {
	words   []byte
	partial uint64 // the bits that do not fill a word yet
	used    int    // how many those are
}

// write appends the low bits of a value. The width must be below 64.
func (w *bitWriter) write(value uint64, width int) {
	value &= 1<<width - 1
	w.partial |= value << w.used
	w.used += width
	if w.used >= 64 {
		w.words = binary.LittleEndian.AppendUint64(w.words, w.partial)
		w.used -= 64
		w.partial = value >> (width - w.used)
	}
}

// writeSmall adds a number that is likely to be near zero, in the Exp-Golomb code of
// order 1. With v its zigzag form plus 2 and n the length of v, that is n-2 zeros, a one,
// and the low n-1 bits of v.
func (w *bitWriter) writeSmall(number int) {
	v := zigzag(int64(number)) + 2
	low := bits.Len64(v) - 1
	w.write(1<<(low-1), low)
	w.write(v, low)
}

// appendTo appends the bits, padded with zeros to a whole byte.
func (w *bitWriter) appendTo(b []byte) []byte {
	size := len(b) + len(w.words) + bitmapSize(w.used)
	return binary.LittleEndian.AppendUint64(append(b, w.words...), w.partial)[:size]
}

// bitReader reads what a bitWriter packed. Past the end it reads zeros.
type bitReader struct {
	data []byte
	at   int // in bits
}

func (r *bitReader) read(width int) uint64 {
	const windowSize = wordSize + 1
	window := r.data[min(r.at/8, len(r.data)):]
	if len(window) < windowSize {
		window = slices.Concat(window, make([]byte, windowSize))
	}
	skip := r.at % 8
	r.at += width
	value := binary.LittleEndian.Uint64(window)>>skip | uint64(window[8])<<(64-skip)
	return value & (1<<width - 1)
}

// readSmall reads what writeSmall wrote. If the code is too long, the result is beyond ±128.
func (r *bitReader) readSmall() int {
	const maxLow = 9
	low := 1
	for low < maxLow && r.read(1) == 0 {
		low++
	}
	return int(unzigzag((1<<low | r.read(low)) - 2))
}

func (r *bitReader) overrun() bool { return r.at > 8*len(r.data) }
