//go:build !purego

package sketch

// With AVX-512, the four inner loops of a [Tracker] run in vector_amd64.s. Each has a twin in Go, whose name ends in
// "Portably", and gives the same sums.

import (
	"math/bits"
	"slices"

	"golang.org/x/sys/cpu"

	"github.com/kbot-replay/kbot-replay/sim/state"
)

// useVectors is a variable so that tests can run the twins.
var useVectors = cpu.X86.HasAVX512F && cpu.X86.HasAVX512BW && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512VL &&
	cpu.X86.HasAVX512VBMI

// groupSize is how many 64-bit lanes a vector has.
const groupSize = 8

// group is up to 8 neighbouring fields of a row, each of at most 4 bytes. Each field has a lane.
type group struct {
	// A lane's value is the bytes that it picks, shifted right with their sign. A signed field goes to the top of
	// its lane, and any other to the bottom.
	picks  [groupSize][wordSize]uint8
	shifts [groupSize]uint64

	// The fields' coefficients: whole, their bits from 20 to 39, and those from 40 on.
	coefficients, middles, tops [groupSize]uint64

	at   uint64 // the offset of the first field in a row
	mask uint64 // a bit for each byte of the fields
	_    [groupSize - 2]uint64
}

// groupsOf returns the groups of a table's fields, or nil if vectors cannot add its cells. That is so with a field
// of 8 bytes, whose change does not fit in a lane.
func groupsOf(schema state.Schema, table int) []group {
	const zeroByte = 63 // a group takes up at most the lower half of a vector
	fields, first := schema[table].Fields, firstColumn(schema, table)
	if !useVectors || slices.ContainsFunc(fields, func(f state.Field) bool { return f.Size == wordSize }) {
		return nil
	}
	groups := make([]group, (len(fields)+groupSize-1)/groupSize)
	for i := range groups {
		g := &groups[i]
		g.at = uint64(fields[i*groupSize].Offset)
		for lane := range g.picks {
			le.PutUint64(g.picks[lane][:], zeroByte*0x0101010101010101)
		}
	}
	for i, f := range fields {
		g, lane := &groups[i/groupSize], i%groupSize
		from, to := f.Offset-int(g.at), 0
		if f.Signed {
			to = wordSize - f.Size
		}
		for b := range f.Size {
			g.picks[lane][to+b] = uint8(from + b)
			g.mask |= 1 << (from + b)
		}
		c := coefficient(first + 1 + i)
		g.shifts[lane] = uint64(8 * to)
		g.coefficients[lane], g.middles[lane], g.tops[lane] = c, c>>20&(1<<20-1), c>>40
	}
	return groups
}

func (t *trackedTable) findChanged(old, now []byte) (end int, changed uint64) {
	if !useVectors {
		return t.findChangedPortably(old, now)
	}
	return findChangedAVX512(old, now, t.RowSize, 1<<t.IDSize()-1, 1<<min(t.RowSize, 32)-1)
}

func (t *trackedTable) addCells(rows []rowChange) {
	if len(t.groups) == 0 {
		t.addCellsPortably(rows)
		return
	}
	addCellsAVX512(rows, t.groups, t.sums, t.contents)
	for i := range rows {
		// The low word is exact. The high one holds the change divided by 2^40, give or take 2^22. So the two
		// overlap by enough to tell the error.
		change := &rows[i].change
		estimate := uint64(change.high) << 40
		miss := change.low - estimate
		_, carry := bits.Add64(estimate, miss, 0)
		change.high = change.high>>24 + int64(miss)>>63 + int64(carry)
	}
}

// padded returns the terms, with terms of zero added to fill the last vector, and empties the batch.
func (t *terms) padded() (locators, changes []uint64) {
	end := (t.count + groupSize - 1) / groupSize * groupSize
	clear(t.changes[t.count:end])
	t.count = 0
	return t.locators[:end], t.changes[:end]
}

func (t *terms) addToRows(syndromes []uint64) {
	if !useVectors || t.count == 0 {
		t.addToRowsPortably(syndromes)
		return
	}
	locators, changes := t.padded()
	for k := range syndromes {
		low, high := nextRowPowerAVX512(locators, changes)
		syndromes[k] = (syndromes[k] + low + high<<32&rowPrime + high>>29) % rowPrime
	}
}

func (t *terms) addToOwners(syndromes []uint64) {
	if !useVectors || t.count == 0 {
		t.addToOwnersPortably(syndromes)
		return
	}
	locators, changes := t.padded()
	for k := range syndromes {
		sum := nextOwnerPowerAVX512(locators, changes) % ownerPrime
		syndromes[k] = (syndromes[k] + sum*ownerScales[k]) % ownerPrime
	}
}

// ownerScales holds the powers of 2^32, which undo the divisions of [nextOwnerPowerAVX512].
var ownerScales = func() (scales [ownerSyndromes]uint64) {
	scale := uint64(1)
	for k := range scales {
		scales[k], scale = scale, scale<<32%ownerPrime
	}
	return scales
}()

// findChangedAVX512 is [trackedTable.findChangedPortably]. The masks have a bit for each byte of an id, and for each
// of a row's first 32 bytes.
//
//go:noescape
func findChangedAVX512(old, now []byte, rowSize int, idMask, headMask uint64) (end int, changed uint64)

// addCellsAVX512 is [trackedTable.addCellsPortably], but only estimates the high word of each row's change.
//
//go:noescape
func addCellsAVX512(rows []rowChange, groups []group, sums []int64, contents []uint64)

// nextRowPowerAVX512 returns the sums of the low and the high halves of the changes. It then multiplies each change
// by its locator, modulo the row prime. A change is below 2^63, before and after.
//
//go:noescape
func nextRowPowerAVX512(locators, changes []uint64) (low, high uint64)

// nextOwnerPowerAVX512 returns the sum of the changes. It then multiplies each by its locator and divides it by 2^32,
// modulo the owner prime, which is Montgomery's multiplication.
//
//go:noescape
func nextOwnerPowerAVX512(locators, changes []uint64) (sum uint64)
