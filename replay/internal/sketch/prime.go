package sketch

import "math/bits"

// prime is the order of the field of the syndromes. The functions of this file
// take and give numbers below it.
const prime = 1<<61 - 1

func add(a, b uint64) uint64 {
	sum := a + b - prime
	return sum + prime&uint64(int64(sum)>>63)
}

func sub(a, b uint64) uint64 {
	difference := a - b
	return difference + prime&uint64(int64(difference)>>63)
}

func mul(a, b uint64) uint64 {
	high, low := bits.Mul64(a, b<<3)
	return add(high, low>>3)
}

// inverse returns 1/a by Fermat's little theorem.
func inverse(a uint64) uint64 {
	result := uint64(1)
	for e := uint64(prime - 2); e > 0; e >>= 1 {
		if e&1 != 0 {
			result = mul(result, a)
		}
		a = mul(a, a)
	}
	return result
}

// residue returns any integer modulo the prime.
func residue(v int64) uint64 {
	// v is high·2^61 + low with high from -4 to 3, and 2^61 is 1.
	r := v&prime + v>>61
	return add(uint64(r+prime&(r>>63)), 0)
}

// balanced returns the integer nearest zero that has the residue a.
func balanced(a uint64) int64 {
	if a > prime/2 {
		return int64(a) - prime
	}
	return int64(a)
}
