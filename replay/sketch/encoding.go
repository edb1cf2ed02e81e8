package sketch

// A replay stores a run of sketches as one bitmap for each tick, and then one string of bits for all ticks. The
// bitmaps compress, and the rest does not.
//
//	bitmap  a bit for each column, set if its sum changed
//	        a bit for each bucket, set if it changed
//	        a bit that is set if an owner is wide
//	bits    for each changed column, with z the zigzag form of the change less its [trend], and n the length of z:
//	            n less the column's last n, as a small number; then the low n-1 bits of z
//	        for each changed bucket, the XOR of its old and new value:
//	            a 0 and then its coordinates in the bucket's [basis], or else a 1 and then its 32 bits;
//	            or only those bits, once the basis is full
//	        the row syndromes, then the owner syndromes
//
// If the schema has the table (objects), its named sums come before all that; see [namedEncoder].
//
// Format 2 has no trends, and stores a changed bucket as its new value in 40 bits. Format 1 is in format1.go.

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

// tickBitmapSize returns the size of a tick's bitmap.
func (s *Sketch) tickBitmapSize() int { return bitmapSize(len(s.sums) + bucketCount + 1) }

// encoder packs a series of sketches, each as the change from the one before.
type encoder struct {
	previous Sketch
	history  history
	bytes    []byte // the bitmaps
	bits     bitWriter
	named    namedEncoder
}

func newEncoder(schema state.Schema) *encoder {
	e := &encoder{previous: *newSketch(schema)}
	e.history.trends = make([]trend, len(e.previous.sums))
	return e
}

// Add adds the sketch of the next tick, which must have owner sums.
func (e *encoder) Add(s *Sketch) {
	start := len(e.bytes)
	e.bytes = append(e.bytes, make([]byte, s.tickBitmapSize())...)
	bitmap := e.bytes[start:]
	for column, sum := range s.sums {
		if sum != e.previous.sums[column] {
			setBit(bitmap, column)
			e.addColumn(column, s.wrap(column, sum-e.previous.sums[column]))
		}
	}
	for i, bucket := range s.owners.buckets {
		if change := (bucket ^ e.previous.owners.buckets[i]) & storedMarkMask; change != 0 {
			setBit(bitmap, len(s.sums)+i)
			e.addBucket(&e.history.bases[i], change)
		}
	}
	if s.owners.wide {
		setBit(bitmap, len(s.sums)+bucketCount)
	}
	for _, syndrome := range s.rows[:storedRowSyndromes] {
		e.bits.write(syndrome, rowSyndromeBits)
	}
	for _, syndrome := range s.owners.syndromes[:storedOwnerSyndromes] {
		e.bits.write(syndrome, ownerSyndromeBits)
	}
	if s.schema.Objects() >= 0 {
		e.named.add(s.named)
	}
	copy(e.previous.sums, s.sums)
	e.previous.owners.buckets = s.owners.buckets
}

func (e *encoder) addColumn(column int, change int64) {
	t := &e.history.trends[column]
	z := zigzag(e.previous.wrap(column, change-t.expected))
	length := bits.Len64(z)
	e.bits.writeSmall(length - t.length)
	e.bits.write(z, max(length-1, 0))
	t.length = length
	t.follow(change)
}

func (e *encoder) addBucket(b *basis, change uint64) {
	if b.isFull() {
		e.bits.write(change, storedMarkBits)
		return
	}
	coordinates, rest := b.reduce(change)
	if rest == 0 {
		e.bits.write(coordinates<<1, 1+len(*b))
		return
	}
	e.bits.write(change<<1|1, 1+storedMarkBits)
	*b = append(*b, rest)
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
	e.history.reset()
	clear(e.previous.sums)
	e.previous.owners = ownerSums{}
	return b
}

// Decoder reads a series of sketches in any format.
type Decoder struct {
	format  int
	now     *Sketch
	history history
	bytes   []byte // the unread bitmaps or, in format 1, all the unread data
	bits    bitReader
	named   []byte // the unread named sums
}

// NewDecoder returns a decoder for the sketches of a number of ticks, in a replay format. It keeps a reference to data.
func NewDecoder(schema state.Schema, format int, data []byte, ticks int) *Decoder {
	d := &Decoder{format: format, now: newSketch(schema), bytes: data}
	d.now.short = format >= 3
	if schema.Objects() >= 0 {
		d.named, data, _ = sized.Cut(data) // if that fails, so does Advance
	}
	if format >= 2 {
		bitmaps := min(ticks*d.now.tickBitmapSize(), len(data))
		d.now.hasOwners = true
		d.history.trends = make([]trend, len(d.now.sums))
		d.bytes, d.bits.data = data[:bitmaps], data[bitmaps:]
	}
	return d
}

// Sketch returns the last sketch that was read, which is valid until the next Advance.
func (d *Decoder) Sketch() *Sketch { return d.now }

// Advance reads the next sketch. After an error, the decoder must not be used.
func (d *Decoder) Advance() (err error) {
	if d.format == 1 {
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
		d.bits.readBelow(d.now.rowSyndromes(), rowSyndromeBits, rowPrime) &&
		d.bits.readBelow(d.now.ownerSyndromes(), ownerSyndromeBits, ownerPrime)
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
	columns := len(d.now.sums)
	for i := range setBits(bitmap) {
		switch {
		case i < columns:
			if !d.readColumn(i) {
				return false
			}
		case i < columns+bucketCount:
			d.readBucket(i - columns)
		}
	}
	d.now.owners.wide = hasBit(bitmap, columns+bucketCount)
	return true
}

func (d *Decoder) readColumn(column int) (ok bool) {
	s, t := d.now, &d.history.trends[column]
	t.length += d.bits.readSmall()
	if t.length < 0 || t.length > 64 || t.length == 0 && t.expected == 0 {
		return false
	}
	top := uint64(1) << uint(t.length-1) // 0 for the length 0
	change := s.wrap(column, t.expected+unzigzag(top|d.bits.read(max(t.length-1, 0))))
	s.sums[column] = s.wrap(column, s.sums[column]+change)
	if d.format >= 3 {
		t.follow(change)
	}
	return true
}

func (d *Decoder) readBucket(i int) {
	bucket, b := &d.now.owners.buckets[i], &d.history.bases[i]
	switch {
	case d.format == 2:
		*bucket = d.bits.read(markBits)
	case b.isFull():
		*bucket ^= d.bits.read(storedMarkBits)
	case d.bits.read(1) == 0:
		*bucket ^= b.combine(d.bits.read(len(*b)))
	default:
		change := d.bits.read(storedMarkBits)
		*bucket ^= change
		if _, rest := b.reduce(change); rest != 0 {
			*b = append(*b, rest)
		}
	}
}
