// Package sketch keeps two small digests of a state, from which the difference
// between two states can be named without having either.
//
// Column sums tell which fields differ, however many rows do. Each table has
// one column for its row count, then one for each field: the sum of weight·value
// over its rows, modulo 2^32 (2^64 for a field of 8 bytes).
//
// Syndromes tell which rows differ, when at most [MaxRows] do. They are the sums
// of print·locator^k over all rows, for k = 0 to 8, modulo the prime 2^61-1. A
// row's print is c + Σ c·value, with the coefficient c of each of its table's
// columns. It is linear so that a difference of prints can be solved for the
// difference of a field.
//
// Locators, weights and coefficients are defined in row.go. All of this is
// stored in replays, so none of it may change.
package sketch

import (
	"encoding/binary"
	"errors"
	"slices"

	"github.com/kbot-replay/kbot-replay/sim/state"
)

// MaxRows is how many differing rows the syndromes can locate.
const MaxRows = 4

// Locating t rows takes 2t syndromes; one more shows when there are more rows.
const syndromeCount = 2*MaxRows + 1

// Sketch is the digest of one state.
type Sketch struct {
	schema    state.Schema
	sums      []int64 // by column; a 32-bit sum is sign-extended
	syndromes [syndromeCount]uint64
}

// New returns the sketch of a state with no rows.
func New(schema state.Schema) *Sketch {
	return &Sketch{schema: schema, sums: make([]int64, firstColumn(schema, len(schema)))}
}

// Of returns the sketch of a state. For a run of states a [Tracker] is faster.
func Of(s state.Snapshot) *Sketch { return NewTracker(s.Schema).Update(s) }

// firstColumn returns the column of a table's row count, which its fields follow.
func firstColumn(schema state.Schema, table int) (column int) {
	for i := range table {
		column += 1 + len(schema[i].Fields)
	}
	return column
}

// wrap reduces a sum of a field's column.
func wrap(f *state.Field, sum int64) int64 {
	if f.Size == 8 {
		return sum
	}
	return int64(int32(sum))
}

// Clone returns a copy that later changes to s leave alone.
func (s *Sketch) Clone() *Sketch {
	return &Sketch{s.schema, slices.Clone(s.sums), s.syndromes}
}

// CopyFrom makes s a copy of other, reusing its own storage.
func (s *Sketch) CopyFrom(other *Sketch) {
	*s = Sketch{other.schema, append(s.sums[:0], other.sums...), other.syndromes}
}

// Equal reports whether two sketches of one schema are the same.
func (s *Sketch) Equal(other *Sketch) bool {
	return s.syndromes == other.syndromes && slices.Equal(s.sums, other.sums)
}

// Append appends s to b as its change from previous, which is nil for a sketch
// that is to be read on its own:
//
//	a bit for each column, lowest first, set if its sum changed
//	for each of those, the change in the column's modulus, as a signed varint
//	the syndromes, as little-endian 64-bit words
func (s *Sketch) Append(b []byte, previous *Sketch) []byte {
	bitmap := len(b)
	for range (len(s.sums) + 7) / 8 {
		b = append(b, 0)
	}
	for column, f := range columns(s.schema) {
		change := s.sums[column]
		if previous != nil {
			change = wrap(f, change-previous.sums[column])
		}
		if change != 0 {
			b[bitmap+column/8] |= 1 << (column % 8)
			b = binary.AppendVarint(b, change)
		}
	}
	for _, syndrome := range s.syndromes {
		b = binary.LittleEndian.AppendUint64(b, syndrome)
	}
	return b
}

var errMalformed = errors.New("the sketch is cut off or malformed")

// Advance reads what [Sketch.Append] wrote from the start of data, and returns
// the rest. Before the call s must be that call's previous sketch, or a new one
// if that was nil. After an error s is of no use.
func (s *Sketch) Advance(data []byte) (rest []byte, err error) {
	size := (len(s.sums) + 7) / 8
	if len(data) < size {
		return nil, errMalformed
	}
	bitmap, data := data[:size], data[size:]
	for column, f := range columns(s.schema) {
		if bitmap[column/8]&(1<<(column%8)) == 0 {
			continue
		}
		change, n := binary.Varint(data)
		if n <= 0 {
			return nil, errMalformed
		}
		s.sums[column], data = wrap(f, s.sums[column]+change), data[n:]
	}
	for k := range s.syndromes {
		if len(data) < 8 || binary.LittleEndian.Uint64(data) >= prime {
			return nil, errMalformed
		}
		s.syndromes[k], data = binary.LittleEndian.Uint64(data), data[8:]
	}
	return data, nil
}

// rowCount stands in as the field of a table's first column.
var rowCount = state.Field{Size: 4}

// columns yields each column with its field.
func columns(schema state.Schema) func(yield func(int, *state.Field) bool) {
	return func(yield func(int, *state.Field) bool) {
		column := 0
		for t := range schema {
			for i := -1; i < len(schema[t].Fields); i++ {
				f := &rowCount
				if i >= 0 {
					f = &schema[t].Fields[i]
				}
				if !yield(column, f) {
					return
				}
				column++
			}
		}
	}
}
