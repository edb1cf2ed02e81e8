package sketch

import "math/bits"

// The moduli of the two kinds of syndrome.
const (
	rowPrime = 1<<61 - 1

	// A change by a multiple of the prime would not show. So this one is far from
	// any power of two, unlike the values that games use as markers.
	ownerPrime = 4_089_900_821
)

// modulus is one of the two primes. Its methods take and return numbers below it.
type modulus uint64

const (
	modRow   modulus = rowPrime
	modOwner modulus = ownerPrime
)

func (m modulus) add(a, b uint64) uint64 { return m.sub(a+b, uint64(m)) }

func (m modulus) sub(a, b uint64) uint64 {
	difference := a - b
	return difference + uint64(m)&uint64(int64(difference)>>63)
}

func (m modulus) mul(a, b uint64) uint64 {
	if m == modOwner {
		return a * b % ownerPrime
	}
	high, low := bits.Mul64(a, b<<3)
	return m.add(high, low>>3) // since 2^61 is 1
}

// inverse returns 1/a by Fermat's little theorem.
func (m modulus) inverse(a uint64) uint64 {
	result := uint64(1)
	for e := m - 2; e > 0; e >>= 1 {
		if e&1 != 0 {
			result = m.mul(result, a)
		}
		a = m.mul(a, a)
	}
	return result
}

// residue returns any integer modulo the prime.
func (m modulus) residue(v int64) uint64 {
	rest := v % int64(m)
	return uint64(rest + int64(m)&(rest>>63))
}

// balanced returns the integer nearest zero that has the residue a.
func (m modulus) balanced(a uint64) int64 {
	if a > uint64(m)/2 {
		return int64(a) - int64(m)
	}
	return int64(a)
}

// int128 is high·2^64 + low.
type int128 struct {
	high int64
	low  uint64
}

// addProduct adds c·(a-b), for a c below 2^60.
func (n int128) addProduct(c, a, b uint64) int128 {
	difference, borrow := bits.Sub64(a, b, 0)
	high, low := bits.Mul64(c, difference)
	low, carry := bits.Add64(n.low, low, 0)
	return int128{n.high + int64(high-c&-borrow+carry), low}
}

// A multiple of both primes, just below 2^125. Adding it to a number changes neither residue.
const (
	commonMultiple = rowPrime * ownerPrime << 32
	commonHigh     = commonMultiple >> 64
	commonLow      = commonMultiple & (1<<64 - 1)
)

// shrink takes a number within ±2^125, and returns one within ±2^124 that has the same residues. That leaves room
// for the products of one more word.
func (n int128) shrink() int128 {
	switch {
	case n.high >= 1<<60:
		low, borrow := bits.Sub64(n.low, commonLow, 0)
		return int128{n.high - commonHigh - int64(borrow), low}
	case n.high < -1<<60:
		low, carry := bits.Add64(n.low, commonLow, 0)
		return int128{n.high + commonHigh + int64(carry), low}
	}
	return n
}

// residues returns n modulo each prime, for an n that is shrunk. The row's is not fully reduced, but is below 2^63.
func (n int128) residues() (row, owner uint64) {
	const ownerCarry = 1 << 64 % ownerPrime
	low, carry := bits.Add64(n.low, commonLow, 0)
	high := uint64(n.high) + commonHigh + carry // now it is positive
	row = low&rowPrime + low>>61 + high<<3&rowPrime + high>>58
	return row, (high%ownerPrime*ownerCarry + low%ownerPrime) % ownerPrime
}
