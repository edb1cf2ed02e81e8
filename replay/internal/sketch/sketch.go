// Package sketch keeps small summaries of a state, from which the difference between
// two states can be named without having either. A sketch is linear, so changes can cancel in it:
// it locates a difference, and never proves that there is none. That takes a [Digest].
//
// Column sums tell which fields differ, however many rows do. Each table has
// one column for its row count, then one for each field: the sum of weight·value
// over its rows, modulo 2^32 (2^64 for a field of 8 bytes).
//
// Row syndromes tell which rows differ, when at most [MaxRows] do. They are the sums
// of print·locator^k over all rows. A row's print is c + Σ c·value, with the
// coefficient c of each of its table's columns. It is linear so that a difference of
// prints can be solved for the difference of a field.
//
// Owner syndromes do the same for up to [MaxOwners] owners. An owner is a root row
// with all its children. Past that many, the buckets name some owners and tell about
// how many differ. A sketch of replay format 1 has neither.
//
// docs/reference/replay-format.md defines every number. All of this is stored in replays, so
// none of it may change.
package sketch

import (
	"iter"
	"slices"

	"github.com/kbot-replay/kbot-replay/sim/state"
)

// How many differing rows and owners the syndromes can locate.
const (
	MaxRows   = 4
	MaxOwners = 12
)

// Locating t things takes 2t syndromes; one more shows when there are more things.
const (
	rowSyndromes   = 2*MaxRows + 1
	ownerSyndromes = 2*MaxOwners + 1
)

// Sketch is the summary of one state.
type Sketch struct {
	columnSums // a 32-bit sum is sign-extended
	rows       [rowSyndromes]uint64
	hasOwners  bool // owners is filled in
	owners     ownerDigest
}

// columnSums is a number for each column of a schema.
type columnSums struct {
	schema state.Schema
	sums   []int64
}

func newColumnSums(schema state.Schema) columnSums {
	return columnSums{schema, make([]int64, firstColumn(schema, len(schema)))}
}

// Schema returns that of the states which were summed.
func (s *columnSums) Schema() state.Schema { return s.schema }

// ownerDigest is the part of a sketch that is by owner.
type ownerDigest struct {
	syndromes [ownerSyndromes]uint64
	buckets   [bucketCount]uint64
	wide      bool // some owner's id is so high that its locator may be another's too
}

// New returns the sketch of a state with no rows, without the part by owner.
func New(schema state.Schema) *Sketch { return &Sketch{columnSums: newColumnSums(schema)} }

// Of returns the sketch of a state. For a run of states a [Tracker] is faster.
func Of(s state.Snapshot) *Sketch { return NewTracker(s.Schema, true).Update(s) }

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
	clone := new(Sketch)
	clone.CopyFrom(s)
	return clone
}

// CopyFrom makes s a copy of other, reusing its own storage.
func (s *Sketch) CopyFrom(other *Sketch) {
	storage := s.sums[:0]
	storage = append(storage, other.sums...)
	*s = *other
	s.sums = storage
}

// Equal reports whether two sketches of one layout agree in the parts that both have.
func (s *Sketch) Equal(other *Sketch) bool {
	if ShareOwners(s, other) && s.owners != other.owners {
		return false
	}
	return s.rows == other.rows && slices.Equal(s.sums, other.sums)
}

// ShareOwners reports whether two sketches of one layout both have the part by owner,
// and give each row the same owner.
func ShareOwners(a, b *Sketch) bool {
	sameOwner := func(p, q state.Table) bool { return p.Owner == q.Owner }
	return a.hasOwners && b.hasOwners && slices.EqualFunc(a.schema, b.schema, sameOwner)
}

// rowCount stands in as the field of a table's first column.
var rowCount = state.Field{Size: 4}

// columns yields each column with its field.
func columns(schema state.Schema) iter.Seq2[int, *state.Field] {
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
