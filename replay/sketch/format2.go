package sketch

// From format 2 on, a replay stores a run of sketches as one bitmap for each tick, and then one
// string of bits for all ticks. The bitmaps compress, and the rest does not.
//
//	bitmap  a bit for each column, set if its sum changed
//	        a bit for each bucket, set if it changed
//	        a bit that is set if an owner is wide
//	bits    for each changed column, with z the change zigzag-encoded and n its length:
//	            n less the column's last n, as a small number; then the low n-1 bits of z
//	        each changed bucket
//	        the row syndromes, then the owner syndromes
//
// If the schema has the table (objects), its named sums come before all that; see [namedEncoder].

import (
	"math/bits"

	"github.com/kbot-replay/kbot-replay/replay/internal/sized"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// The widths of the stored numbers, in bits.
const (
	rowSyndromeBits   = 61
	ownerSyndromeBits = 32
)

// tickBitmapSize returns the size of a tick's bitmap in format 2.
func (s *Sketch) tickBitmapSize() int { return bitmapSize(len(s.sums) + bucketCount + 1) }

// encoder packs a series of sketches, each as the change from the one before.
type encoder struct {
	previous Sketch
	lengths  []int  // by column, the length in bits of its last change
	bytes    []byte // the bitmaps
	bits     bitWriter
	named    namedEncoder
}

func newEncoder(schema state.Schema) *encoder {
	e := &encoder{previous: *newSketch(schema)}
	e.lengths = make([]int, len(e.previous.sums))
	return e
}

// Add adds the sketch of the next tick, which must have owner sums.
func (e *encoder) Add(s *Sketch) {
	start := len(e.bytes)
	e.bytes = append(e.bytes, make([]byte, s.tickBitmapSize())...)
	bitmap := e.bytes[start:]
	for column := range s.sums {
		change := s.wrap(column, s.sums[column]-e.previous.sums[column])
		if change == 0 {
			continue
		}
		setBit(bitmap, column)
		length := bits.Len64(zigzag(change))
		e.bits.writeSmall(length - e.lengths[column])
		e.bits.write(zigzag(change), length-1)
		e.lengths[column] = length
	}
	for i, bucket := range s.owners.buckets {
		if bucket != e.previous.owners.buckets[i] {
			setBit(bitmap, len(s.sums)+i)
			e.bits.write(bucket, markBits)
		}
	}
	if s.owners.wide {
		setBit(bitmap, len(s.sums)+bucketCount)
	}
	for _, syndrome := range s.rows {
		e.bits.write(syndrome, rowSyndromeBits)
	}
	for _, syndrome := range s.owners.syndromes {
		e.bits.write(syndrome, ownerSyndromeBits)
	}
	if s.schema.Objects() >= 0 {
		e.named.add(s.named)
	}
	copy(e.previous.sums, s.sums)
	e.previous.owners = s.owners
}

// Len returns about how many bytes the series takes so far.
func (e *encoder) Len() int { return len(e.named.data) + len(e.bytes) + len(e.bits.words) }

// Finish appends the series to b, and starts a new one.
func (e *encoder) Finish(b []byte) []byte {
	if e.previous.schema.Objects() >= 0 {
		b = e.named.finish(b)
	}
	b = e.bits.appendTo(append(b, e.bytes...))
	e.bytes = e.bytes[:0]
	e.bits = bitWriter{words: e.bits.words[:0]}
	clear(e.lengths)
	clear(e.previous.sums)
	e.previous.owners = ownerSums{}
	return b
}

// Decoder reads a series of sketches in either format.
type Decoder struct {
	now     *Sketch
	lengths []int
	bytes   []byte // the unread bitmaps or, in format 1, all the unread data
	bits    bitReader
	named   []byte // the unread named sums
}

// NewDecoder returns a decoder for the sketches of a number of ticks. It keeps a reference to data.
func NewDecoder(schema state.Schema, hasOwners bool, data []byte, ticks int) *Decoder {
	d := &Decoder{now: newSketch(schema), bytes: data}
	if schema.Objects() >= 0 {
		d.named, data, _ = sized.Cut(data) // if that fails, so does Advance
	}
	if hasOwners {
		bitmaps := min(ticks*d.now.tickBitmapSize(), len(data))
		d.now.hasOwners = true
		d.lengths = make([]int, len(d.now.sums))
		d.bytes, d.bits.data = data[:bitmaps], data[bitmaps:]
	}
	return d
}

// Sketch returns the last sketch that was read, which is valid until the next Advance.
func (d *Decoder) Sketch() *Sketch { return d.now }

// Advance reads the next sketch. After an error, the decoder must not be used.
func (d *Decoder) Advance() (err error) {
	if !d.now.hasOwners {
		d.bytes, err = d.now.readFormat1(d.bytes)
		return err
	}
	size := d.now.tickBitmapSize()
	if len(d.bytes) < size {
		return errMalformed
	}
	bitmap := d.bytes[:size]
	d.bytes = d.bytes[size:]
	valid := d.readChanges(bitmap) &&
		d.readSyndromes(d.now.rows[:], rowSyndromeBits, rowPrime) &&
		d.readSyndromes(d.now.owners.syndromes[:], ownerSyndromeBits, ownerPrime)
	if valid && d.now.schema.Objects() >= 0 {
		d.named, valid = d.now.named.readTick(d.named)
	}
	if !valid || d.bits.overrun() {
		return errMalformed
	}
	return nil
}

// readChanges reads the column sums and the buckets, and reports whether their lengths were valid.
func (d *Decoder) readChanges(bitmap []byte) bool {
	s := d.now
	for column := range s.sums {
		if !hasBit(bitmap, column) {
			continue
		}
		d.lengths[column] += d.bits.readSmall()
		low := d.lengths[column] - 1
		if low < 0 || low >= 64 {
			return false
		}
		change := unzigzag(1<<low | d.bits.read(low))
		s.sums[column] = s.wrap(column, s.sums[column]+change)
	}
	for i := range s.owners.buckets {
		if hasBit(bitmap, len(s.sums)+i) {
			s.owners.buckets[i] = d.bits.read(markBits)
		}
	}
	s.owners.wide = hasBit(bitmap, len(s.sums)+bucketCount)
	return true
}

// readSyndromes reads some syndromes, and reports whether each is below its prime.
func (d *Decoder) readSyndromes(syndromes []uint64, width int, prime uint64) bool {
	for k := range syndromes {
		syndromes[k] = d.bits.read(width)
		if syndromes[k] >= prime {
			return false
		}
	}
	return true
}
