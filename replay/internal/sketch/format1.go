package sketch

import (
	"encoding/binary"
	"errors"
)

// Append appends s to b as replay format 1 does. That is its change from previous,
// which is nil for a sketch that is to be read on its own:
//
//	a bit for each column, lowest first, set if its sum changed
//	for each of those, the change in the column's modulus, as a signed varint
//	the row syndromes, as little-endian 64-bit words
func (s *Sketch) Append(b []byte, previous *Sketch) []byte {
	bitmap := len(b)
	b = append(b, make([]byte, bitmapSize(len(s.sums)))...)
	for column, f := range columns(s.schema) {
		change := s.sums[column]
		if previous != nil {
			change = wrap(f, change-previous.sums[column])
		}
		if change != 0 {
			setBit(b[bitmap:], column)
			b = binary.AppendVarint(b, change)
		}
	}
	for _, syndrome := range s.rows {
		b = binary.LittleEndian.AppendUint64(b, syndrome)
	}
	return b
}

var errMalformed = errors.New("the sketch is cut off or malformed")

// Advance reads what [Sketch.Append] wrote from the start of data, and returns
// the rest. Before the call s must be that call's previous sketch, or a new one
// if that was nil. After an error s is of no use.
func (s *Sketch) Advance(data []byte) (rest []byte, err error) {
	size := bitmapSize(len(s.sums))
	if len(data) < size {
		return nil, errMalformed
	}
	bitmap, data := data[:size], data[size:]
	for column, f := range columns(s.schema) {
		if !hasBit(bitmap, column) {
			continue
		}
		change, n := binary.Varint(data)
		if n <= 0 {
			return nil, errMalformed
		}
		s.sums[column], data = wrap(f, s.sums[column]+change), data[n:]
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
