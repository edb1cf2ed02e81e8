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

// isLarge reports whether adding the products of one more word could overflow n.
func (n int128) isLarge() bool { return uint64(n.high+1<<62)>>63 != 0 }

// residues returns n modulo each prime.
func (n int128) residues() (row, owner uint64) {
	const (
		rowCarry   = 1 << 64 % rowPrime
		ownerCarry = 1 << 64 % ownerPrime
	)
	row = modRow.add(modRow.mul(modRow.residue(n.high), rowCarry), n.low%rowPrime)
	owner = (modOwner.residue(n.high)*ownerCarry + n.low%ownerPrime) % ownerPrime
	return row, owner
}
