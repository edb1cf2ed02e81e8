package sketch

import (
	"math/bits"
	"slices"

	"github.com/kbot-replay/kbot-replay/sim/state"
)

// owner is a root row with its children. If the schema gives a child table no owner, the rows of that table with
// one owner number form an owner.
type owner struct {
	table int
	id    uint32
}

// ownerTable returns the table that holds the owners of a table's rows.
func ownerTable(schema state.Schema, table int) int {
	if schema[table].Owner == "" {
		return table
	}
	return schema.Index(schema[table].Owner)
}

func (o owner) path(schema state.Schema) state.Path {
	return state.Path{Table: schema[o.table].Name, ID: state.RootID(o.id)}
}

// ownerTables lists the tables that hold owners, in order.
type ownerTables []int

func ownerTablesOf(schema state.Schema) (tables ownerTables) {
	for i := range schema {
		if schema[i].Owner == "" {
			tables = append(tables, i)
		}
	}
	return tables
}

// locator returns the non-zero number that stands for an owner in the syndromes. The owner is wide if that
// number wrapped around the prime, so that another owner may have it too.
func (tables ownerTables) locator(o owner) (x uint64, wide bool) {
	number := uint64(o.id)*uint64(len(tables)) + uint64(slices.Index(tables, o.table))
	return number%(ownerPrime-1) + 1, number >= ownerPrime-1
}

// at returns the owner with a locator, assuming that it is not wide.
func (tables ownerTables) at(x uint64) owner {
	count := uint64(len(tables))
	return owner{tables[(x-1)%count], uint32((x - 1) / count)}
}

// Each owner belongs to one bucket, which holds the XOR of the marks of its owners
// whose fingerprint is odd. Half of the owners are at depth 0, a quarter at depth 1, and so
// on. So however many owners differ, some bucket is likely to show only one or two.
const (
	markBits    = 40
	depths      = 20
	bucketCount = 3 * depths

	// The first depths have three buckets each. The others use two, to save room in
	// large matches.
	shallowDepths = 4
)

func bucketsAt(depth int) int {
	if depth < shallowDepths {
		return 3
	}
	return 2
}

// bucket returns an owner's bucket and its mark.
func (o owner) bucket() (bucket int, mark uint64) {
	h := scramble(ownerKey(o.table, o.id))
	depth := min(depths-bits.Len64(h>>markBits), depths-1)
	mark = h & (1<<markBits - 1)
	return 3*depth + int(mark%uint64(bucketsAt(depth))), mark
}

// bucketShare returns the fraction of all owners that falls in a bucket.
func bucketShare(bucket int) float64 {
	depth := bucket / 3
	if bucket%3 >= bucketsAt(depth) {
		return 0
	}
	return 1 / float64(bucketsAt(depth)<<min(depth+1, depths-1))
}

// rowsOf returns the range of a table's rows whose id, or whose owner's id, is number.
func rowsOf(s state.Snapshot, table int, number uint32) (from, to int) {
	first, last := state.RootID(number), state.RootID(number)
	if s.Schema[table].Child {
		first, last = state.ChildID(number, 0), state.ChildID(number, 1<<16-1)
	}
	from, _ = s.Find(table, first)
	to, _ = s.Find(table, last+1)
	return from, to
}
