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

import (
	"math/bits"

	"github.com/kbot-replay/kbot-replay/sim/state"
)

// The widths of the stored numbers, in bits.
const (
	rowSyndromeBits   = 61
	ownerSyndromeBits = 32
)

// tickBitmapSize returns the size of a tick's bitmap in format 2.
func (s *Sketch) tickBitmapSize() int { return bitmapSize(len(s.sums) + bucketCount + 1) }

// Encoder packs a run of sketches, each as its change from the one before.
type Encoder struct {
	previous Sketch
	lengths  []int  // by column, that of its last change
	bytes    []byte // the bitmaps
	bits     bitWriter
}

// NewEncoder takes the schema of the sketches.
func NewEncoder(schema state.Schema) *Encoder {
	e := &Encoder{previous: *New(schema)}
	e.lengths = make([]int, len(e.previous.sums))
	return e
}

// Add adds the sketch of the next tick, which must have the part by owner.
func (e *Encoder) Add(s *Sketch) {
	start := len(e.bytes)
	e.bytes = append(e.bytes, make([]byte, s.tickBitmapSize())...)
	bitmap := e.bytes[start:]
	for column, f := range columns(s.schema) {
		change := wrap(f, s.sums[column]-e.previous.sums[column])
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
	e.previous.CopyFrom(s)
}

// Len returns about how many bytes the run takes so far.
func (e *Encoder) Len() int { return len(e.bytes) + len(e.bits.words) }

// Finish appends the run to b, and starts a new one.
func (e *Encoder) Finish(b []byte) []byte {
	b = e.bits.appendTo(append(b, e.bytes...))
	e.bytes = e.bytes[:0]
	e.bits = bitWriter{words: e.bits.words[:0]}
	clear(e.lengths)
	clear(e.previous.sums)
	e.previous.owners = ownerDigest{}
	return b
}

// Decoder reads a run that an [Encoder] packed.
type Decoder struct {
	now     *Sketch
	lengths []int
	bytes   []byte // of the ticks that are left: all of format 1, or else the bitmaps
	bits    bitReader
}

// NewDecoder returns a decoder for a run of so many ticks. It keeps data.
func NewDecoder(schema state.Schema, hasOwners bool, data []byte, ticks int) *Decoder {
	d := &Decoder{now: New(schema), bytes: data}
	if hasOwners {
		bitmaps := min(ticks*d.now.tickBitmapSize(), len(data))
		d.now.hasOwners = true
		d.lengths = make([]int, len(d.now.sums))
		d.bytes, d.bits.data = data[:bitmaps], data[bitmaps:]
	}
	return d
}

// Sketch returns the sketch that was read last, which is good until the next Advance.
func (d *Decoder) Sketch() *Sketch { return d.now }

// Advance reads the next sketch. After an error the decoder is of no use.
func (d *Decoder) Advance() (err error) {
	if !d.now.hasOwners {
		d.bytes, err = d.now.Advance(d.bytes)
		return err
	}
	size := d.now.tickBitmapSize()
	if len(d.bytes) < size {
		return errMalformed
	}
	bitmap := d.bytes[:size]
	d.bytes = d.bytes[size:]
	sound := d.readChanges(bitmap) &&
		d.readSyndromes(d.now.rows[:], rowSyndromeBits, rowPrime) &&
		d.readSyndromes(d.now.owners.syndromes[:], ownerSyndromeBits, ownerPrime)
	if !sound || d.bits.overrun() {
		return errMalformed
	}
	return nil
}

// readChanges reports whether each change has a length that it can have.
func (d *Decoder) readChanges(bitmap []byte) bool {
	s := d.now
	for column, f := range columns(s.schema) {
		if !hasBit(bitmap, column) {
			continue
		}
		d.lengths[column] += d.bits.readSmall()
		low := d.lengths[column] - 1
		if low < 0 || low >= 64 {
			return false
		}
		change := unzigzag(1<<low | d.bits.read(low))
		s.sums[column] = wrap(f, s.sums[column]+change)
	}
	for i := range s.owners.buckets {
		if hasBit(bitmap, len(s.sums)+i) {
			s.owners.buckets[i] = d.bits.read(markBits)
		}
	}
	s.owners.wide = hasBit(bitmap, len(s.sums)+bucketCount)
	return true
}

// readSyndromes reports whether each is below its prime.
func (d *Decoder) readSyndromes(syndromes []uint64, width int, prime uint64) bool {
	for k := range syndromes {
		syndromes[k] = d.bits.read(width)
		if syndromes[k] >= prime {
			return false
		}
	}
	return true
}
