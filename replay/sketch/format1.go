package sketch

import (
	"encoding/binary"
	"errors"
)

var errMalformed = errors.New("the sketch is cut off or malformed")

// readFormat1 reads a sketch of replay format 1 from the start of data, and returns the rest. It is
// stored as the change from s, which is empty at the start of a chunk:
//
//	a bit for each column, lowest first, set if its sum changed
//	for each of those, the change in the column's modulus, as a signed varint
//	the row syndromes, as little-endian 64-bit words
//
// After an error, s is invalid.
func (s *Sketch) readFormat1(data []byte) (rest []byte, err error) {
	size := bitmapSize(len(s.sums))
	if len(data) < size {
		return nil, errMalformed
	}
	bitmap, data := data[:size], data[size:]
	for column := range s.sums {
		if !hasBit(bitmap, column) {
			continue
		}
		change, n := binary.Varint(data)
		if n <= 0 {
			return nil, errMalformed
		}
		s.sums[column], data = s.wrap(column, s.sums[column]+change), data[n:]
	}
	for k := range s.rows {
		if len(data) < 8 || binary.LittleEndian.Uint64(data) >= rowPrime {
			return nil, errMalformed
		}
		s.rows[k], data = binary.LittleEndian.Uint64(data), data[8:]
	}
	s.hasOwners = false
	return data, nil
}
