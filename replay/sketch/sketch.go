// Package sketch keeps small summaries of a state, from which the difference between two states can be
// named without having either. A sketch is linear, so changes can cancel in it. It locates a difference, but
// never proves that there is none; that takes a [Digest].
//
// Column sums tell which fields differ, however many rows do. Each table has one column for its row count,
// then one for each field: the sum of weight·value over its rows, modulo 2^32 (2^64 for a field of 8 bytes).
//
// Row syndromes tell which rows differ, when at most [MaxRows] do. They are the sums of
// fingerprint·locator^k over all rows, where the locator stands for the row's table and id. A row's
// fingerprint (its "print" in the manual) is c + Σ c·value, with a coefficient c for each column. It is
// linear, so that a change in the fingerprint can be solved for the change in a field.
//
// Owner syndromes do the same for up to [MaxOwners] owners. An owner is a root row with all its children.
// When more differ, the buckets name some of them and give an estimate of how many. A sketch in replay
// format 1 has neither owner syndromes nor buckets.
//
// docs/reference/replay-format.md defines every number. Replays store them, so none may change.
//
//	tracker*.go, writer.go  compute sketches from the cells that change on each tick
//	vector*                 do the same with AVX-512
//	objects.go              sum the fields of the objects that have no columns
//	encoding*.go, bits.go   encode and decode them; format1.go reads the first format
//	compare.go, locate*.go  find the columns, rows and owners in which two sketches differ
//	rebuild*.go             reconstruct a state from its sketch and a similar state
package sketch

import (
	"slices"

	"github.com/kbot-replay/kbot-replay/sim/state"
)

// How many differing rows and owners the syndromes of a whole sketch can locate.
const (
	MaxRows   = 4
	MaxOwners = 12
)

// Locating t items takes 2t syndromes. One more detects that there are more than t.
const (
	rowSyndromes   = 2*MaxRows + 1
	ownerSyndromes = 2*MaxOwners + 1
)

// From format 3 on, a replay stores a short sketch: the first syndromes, and the low bits of each bucket.
const (
	// These locate 3 rows, with the owners as the check, or 5 if some state has them.
	storedRowSyndromes = 6

	// These still locate [MaxOwners]. If more differ, the polynomial has that many roots only once in 12! times.
	storedOwnerSyndromes = 2 * MaxOwners

	storedMarkBits = 32
	storedMarkMask = 1<<storedMarkBits - 1
)

// Sketch is the summary of one state.
type Sketch struct {
	columnSums        // a 32-bit sum is sign-extended
	is64       []bool // by column, whether its sum has 64 bits; copies share this
	rows       [rowSyndromes]uint64
	short      bool // see [storedRowSyndromes]
	hasOwners  bool // owners is filled in
	owners     ownerSums
}

// columnSums holds a number for each column of a schema.
type columnSums struct {
	schema state.Schema
	sums   []int64
	named  namedSums // of the fields in the table (objects)
}

func newColumnSums(schema state.Schema) columnSums {
	return columnSums{schema: schema, sums: make([]int64, firstColumn(schema, len(schema)))}
}

// Schema returns the schema of the summed states.
func (s *columnSums) Schema() state.Schema { return s.schema }

// ownerSums is the part of a sketch that locates owners.
type ownerSums struct {
	syndromes [ownerSyndromes]uint64
	buckets   [bucketCount]uint64
	wide      bool // some owner's id is so high that another owner may have the same locator
}

// newSketch returns the sketch of a state with no rows, without the owner sums.
func newSketch(schema state.Schema) *Sketch {
	s := &Sketch{columnSums: newColumnSums(schema)}
	s.is64 = make([]bool, 0, len(s.sums))
	for i := range schema {
		s.is64 = append(s.is64, false) // the row count
		for j := range schema[i].Fields {
			s.is64 = append(s.is64, schema[i].Fields[j].Size == 8)
		}
	}
	return s
}

// wrap reduces a sum to the number of bits that its column has.
func (s *Sketch) wrap(column int, sum int64) int64 {
	if s.is64[column] {
		return sum
	}
	return int64(int32(sum))
}

// Of returns the sketch of a state. For a series of states, a [Tracker] is faster.
func Of(s state.Snapshot) *Sketch { return NewTracker(s.Schema, true).Update(s) }

// firstColumn returns the column of a table's row count. The columns of its fields follow.
func firstColumn(schema state.Schema, table int) (column int) {
	for i := range table {
		column += 1 + len(schema[i].Fields)
	}
	return column
}

// wrap reduces a sum to the number of bits that a field's column has.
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
	s.sums, s.named = storage, other.named.clone()
}

// Equal reports whether two sketches of one layout agree in the parts that both have.
func (s *Sketch) Equal(other *Sketch) bool {
	if ShareOwners(s, other) {
		sameSyndromes := slices.Equal(shared(s.ownerSyndromes(), other.ownerSyndromes()))
		if !sameSyndromes || s.owners.wide != other.owners.wide || bucketChanges(s, other) != [bucketCount]uint64{} {
			return false
		}
	}
	return slices.Equal(shared(s.rowSyndromes(), other.rowSyndromes())) && slices.Equal(s.sums, other.sums)
}

// rowSyndromes returns the row syndromes that the sketch has.
func (s *Sketch) rowSyndromes() []uint64 {
	if s.short {
		return s.rows[:storedRowSyndromes]
	}
	return s.rows[:]
}

// ownerSyndromes returns the owner syndromes that the sketch has.
func (s *Sketch) ownerSyndromes() []uint64 {
	if s.short {
		return s.owners.syndromes[:storedOwnerSyndromes]
	}
	return s.owners.syndromes[:]
}

// shared returns the syndromes that two lists both have.
func shared(a, b []uint64) (ofA, ofB []uint64) {
	count := min(len(a), len(b))
	return a[:count], b[:count]
}

// sharedMarkMask returns the bits of a bucket that two sketches both have.
func sharedMarkMask(a, b *Sketch) uint64 {
	if a.short || b.short {
		return storedMarkMask
	}
	return 1<<markBits - 1
}

// bucketChanges returns the XOR of the buckets of two sketches, in the bits that both have.
func bucketChanges(a, b *Sketch) (changes [bucketCount]uint64) {
	for i := range changes {
		changes[i] = (a.owners.buckets[i] ^ b.owners.buckets[i]) & sharedMarkMask(a, b)
	}
	return changes
}

// ShareOwners reports whether two sketches of one layout both have owner sums, and give each row the same owner.
func ShareOwners(a, b *Sketch) bool {
	sameOwner := func(p, q state.Table) bool { return p.Owner == q.Owner }
	return a.hasOwners && b.hasOwners && slices.EqualFunc(a.schema, b.schema, sameOwner)
}
