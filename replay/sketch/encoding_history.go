package sketch

import "math/bits"

// history is what the encoder and the decoder both learn from the earlier ticks of a series.
type history struct {
	trends []trend // by column
	bases  [bucketCount]basis
}

func (h *history) reset() {
	clear(h.trends)
	for i := range h.bases {
		h.bases[i] = h.bases[i][:0]
	}
}

// trend predicts the next change of a column. Units that hold their speed change it by about as much on each tick.
type trend struct {
	last     int64 // its last change
	expected int64 // that again, if it was nearer to the one before than to 0; otherwise 0
	length   int   // in bits, of the number that was last stored
}

func (t *trend) follow(change int64) {
	expected := change
	if zigzag(change-t.last) >= zigzag(change) {
		expected = 0
	}
	t.last, t.expected = change, expected
}

// basis spans the changes that a bucket has had, under XOR. Each change is the XOR of the marks of some of the
// bucket's owners. So a bucket with few owners soon has a basis of all their marks, and its changes take a bit for
// each owner.
//
// No vector has the lowest bit of an earlier one. So there are at most [storedMarkBits] vectors.
type basis []uint64

func (b basis) isFull() bool { return len(b) == storedMarkBits }

// reduce XORs vectors into a change until it has the lowest bit of none. It returns a bit for each vector that it
// took, and the rest, which is 0 if the basis spans the change.
func (b basis) reduce(change uint64) (coordinates, rest uint64) {
	for i, vector := range b {
		taken := change >> (bits.TrailingZeros64(vector) % 64) & 1
		change ^= vector & -taken
		coordinates |= taken << (i % 64)
	}
	return coordinates, change
}

// combine returns the XOR of the vectors whose bits are set.
func (b basis) combine(coordinates uint64) (change uint64) {
	for _, vector := range b {
		change ^= vector & -(coordinates & 1)
		coordinates >>= 1
	}
	return change
}
