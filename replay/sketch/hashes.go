package sketch

import "github.com/kbot-replay/kbot-replay/sim/state"

// A row's key is table<<idBits | id, and scrambling permutes 60-bit numbers.
const (
	idBits     = 49
	keyMask    = 1<<60 - 1
	multiplier = 0x9E3779B97F4A7C15
)

// scramble is a bijection on 60-bit numbers. Without it, equal changes to rows with evenly spaced ids could
// cancel in the syndromes.
func scramble(key uint64) uint64 {
	key = key * multiplier & keyMask
	key = (key ^ key>>30) * multiplier & keyMask
	return key ^ key>>30
}

func unscramble(x uint64) uint64 {
	undo := oddInverse(multiplier)
	x = (x ^ x>>30) * undo & keyMask
	return (x ^ x>>30) * undo & keyMask
}

// locator returns the non-zero number that stands for a row in the syndromes.
func locator(table int, id state.ID) uint64 {
	return scramble(uint64(table)<<idBits|uint64(id)) + 1
}

// ownerFactor is what a row's fingerprint is multiplied by in its owner's. It is odd and below the owner prime,
// so it can be divided out.
func ownerFactor(rowLocator uint64) uint64 { return rowLocator>>30 | 1 }

// weight is an odd number below 1024. Being odd, it can be divided out of a sum.
// Being small, it keeps a sum's change short. It does not depend on the table's
// position, so that sums can be compared across schemas.
func weight(id state.ID) int64 { return int64(scramble(uint64(id))>>50 | 1) }

// coefficient is what a column's value is multiplied by in a row's fingerprint.
func coefficient(column int) uint64 { return scramble(uint64(column) + 1) }

// oddInverse returns 1/n modulo 2^64. Each of Newton's steps doubles the number
// of correct bits, of which n itself has three.
func oddInverse(n uint64) uint64 {
	x := n
	for range 5 {
		x *= 2 - n*x
	}
	return x
}
