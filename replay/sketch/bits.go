package sketch

import (
	"encoding/binary"
	"iter"
	"math/bits"
)

// Bits are packed from the lowest of the first byte on.

func bitmapSize(bits int) int { return (bits + 7) / 8 }

func setBit(bitmap []byte, i int) { bitmap[i/8] |= 1 << (i % 8) }

func hasBit(bitmap []byte, i int) bool { return bitmap[i/8]&(1<<(i%8)) != 0 }

// setBits yields the positions of the bits that are set, in rising order.
func setBits(bitmap []byte) iter.Seq[int] {
	return func(yield func(int) bool) {
		for at := 0; at < len(bitmap); at += wordSize {
			for word := wordAt(bitmap, at); word != 0; word &= word - 1 {
				if !yield(8*at + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}

// wordAt returns the 8 bytes at an offset. Past the end it reads zeros.
func wordAt(data []byte, at int) (word uint64) {
	if at+wordSize <= len(data) {
		return binary.LittleEndian.Uint64(data[at:])
	}
	for i := len(data) - 1; i >= at; i-- {
		word = word<<8 | uint64(data[i])
	}
	return word
}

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
	w.write(1<<(low-1)|v<<low, 2*low)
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

// peekBits is how many bits peek returns at least.
const peekBits = 57

func (r *bitReader) peek() uint64 { return wordAt(r.data, r.at>>3) >> (r.at & 7) }

// read reads a number. The width must be below 64.
func (r *bitReader) read(width int) uint64 {
	value := r.peek()
	if width > peekBits {
		value |= wordAt(r.data, r.at>>3+wordSize) << (64 - r.at&7)
	}
	r.at += width
	return value & (1<<(width&63) - 1)
}

// readSmall reads what writeSmall wrote. If the code is too long, the result is beyond ±128.
func (r *bitReader) readSmall() int {
	const maxLow = 9
	code := r.peek()
	low := 1 + bits.TrailingZeros64(code|1<<(maxLow-1))
	r.at += 2 * low
	top := uint64(1) << (low & 63)
	return int(unzigzag(top + code>>(low&63)&(top-1) - 2))
}

// readBelow reads some numbers of one width, and reports whether each is below a limit.
func (r *bitReader) readBelow(numbers []uint64, width int, limit uint64) bool {
	for i := range numbers {
		numbers[i] = r.read(width)
		if numbers[i] >= limit {
			return false
		}
	}
	return true
}

func (r *bitReader) overrun() bool { return r.at > 8*len(r.data) }
