package sketch

import (
	"math/bits"
	"slices"

	"github.com/kbot-replay/kbot-replay/sim/state"
)

// ownerTracker keeps the owner sums up to date. An owner's rows change table by table, so it adds up those changes,
// and updates the sums once for each owner.
type ownerTracker struct {
	sums   *ownerSums
	tables ownerTables
	wide   int // how many wide owners have a fingerprint that is not zero

	// These have an entry for each owner, in the order in which they came. Entry 0 is unused.
	entries []ownerEntry
	keys    []uint64 // see [ownerKey]
	pending []uint64 // the changes to its fingerprint since the last flush, not yet reduced

	// slots finds the entry with a key. It is a hash table with open addressing, and at most a quarter full. A Go map
	// takes several times as long.
	slots []int32
	shift int // turns a 64-bit hash into a position in slots

	terms terms
}

type ownerEntry struct {
	mark        uint64
	fingerprint uint32 // as the sums have it
	locator     uint32
	bucket      uint8
	wide        bool
}

func ownerKey(table int, id uint32) uint64 { return uint64(table+1)<<32 | uint64(id) }

func newOwnerTracker(schema state.Schema, sums *ownerSums) *ownerTracker {
	t := &ownerTracker{sums: sums, tables: ownerTablesOf(schema)}
	t.entries, t.keys, t.pending = make([]ownerEntry, 1), make([]uint64, 1), make([]uint64, 1)
	return t
}

// add takes the changes of a batch of rows, whose owners are named by one table.
func (t *ownerTracker) add(table int, rows []rowChange) {
	if 4*(len(t.entries)+len(rows)) > len(t.slots) {
		t.compact()
	}
	var found [batchSize]int32 // looking up all of them first lets the loads overlap
	for i := range rows {
		slot := t.find(ownerKey(table, rows[i].id.Root()))
		if *slot == 0 {
			*slot = t.insert(owner{table, rows[i].id.Root()})
		}
		found[i] = *slot
	}
	for i := range rows {
		t.pending[found[i]] += rows[i].ofOwner
	}
}

// find returns the slot of a key, which holds 0 if the key has no entry. Ids mostly come in rising order, so
// neighbouring ones get neighbouring slots, which share a cache line.
func (t *ownerTracker) find(key uint64) *int32 {
	const neighbours = 16
	for i := key/neighbours*multiplier>>(t.shift&63) + key%neighbours; ; i += neighbours + 1 {
		slot := &t.slots[i&uint64(len(t.slots)-1)]
		if t.keys[*slot] == key || *slot == 0 {
			return slot
		}
	}
}

// insert adds an entry for a new owner, and returns its position.
func (t *ownerTracker) insert(o owner) int32 {
	bucket, mark := o.bucket()
	x, wide := t.tables.locator(o)
	t.entries = append(t.entries, ownerEntry{mark: mark, locator: uint32(x), bucket: uint8(bucket), wide: wide})
	t.keys, t.pending = append(t.keys, ownerKey(o.table, o.id)), append(t.pending, 0)
	return int32(len(t.entries) - 1)
}

// compact drops the entries that hold nothing, as those of removed owners do. It leaves room for at least a batch,
// and for half as many again as are left.
func (t *ownerTracker) compact() {
	kept := 1
	for i, e := range t.entries {
		if e.fingerprint != 0 || t.pending[i] != 0 {
			t.entries[kept], t.keys[kept], t.pending[kept] = e, t.keys[i], t.pending[i]
			kept++
		}
	}
	t.entries, t.keys, t.pending = t.entries[:kept], t.keys[:kept], t.pending[:kept]
	width := bits.Len(uint(4 * (kept + kept/2 + batchSize)))
	t.slots, t.shift = slices.Grow(t.slots[:0], 1<<width)[:1<<width], 64-width
	clear(t.slots)
	for i := 1; i < kept; i++ {
		*t.find(t.keys[i]) = int32(i)
	}
}

// flush moves the pending changes of all owners into the sums.
func (t *ownerTracker) flush() {
	for start := 0; start < len(t.pending); start += runSize {
		changed := uint64(0) // a mask spares an unpredictable branch for each owner
		for _, pending := range slices.Backward(t.pending[start:min(start+runSize, len(t.pending))]) {
			changed = changed<<1 | -pending>>63
		}
		if changed != 0 {
			t.flushRun(start, changed)
		}
	}
	t.terms.addToOwners(t.sums.syndromes[:])
	t.sums.wide = t.wide > 0
}

// flushRun flushes the entries from start on whose bits are set in a mask.
func (t *ownerTracker) flushRun(start int, changed uint64) {
	if !t.terms.hasRoom(runSize) {
		t.terms.addToOwners(t.sums.syndromes[:])
	}
	locators, changes := t.terms.extend(bits.OnesCount64(changed))
	for n := range changes {
		i := start + bits.TrailingZeros64(changed)
		changed &= changed - 1
		e, change := &t.entries[i], t.pending[i]%ownerPrime
		now := uint32(modOwner.add(uint64(e.fingerprint), change))
		t.sums.buckets[e.bucket] ^= e.mark * uint64((now^e.fingerprint)&1)
		if e.wide {
			t.wide += int(min(now, 1)) - int(min(e.fingerprint, 1))
		}
		e.fingerprint, t.pending[i] = now, 0
		locators[n], changes[n] = uint64(e.locator), change
	}
}
