package fixed

import (
	"math"
	"math/bits"
)

// roots[i] is the root of i<<22, with 8 fraction bits, rounded down.
var roots = func() (t [1025]uint32) {
	for i := range t {
		for bit := uint32(1) << 24; bit > 0; bit >>= 1 {
			if r := uint64(t[i] | bit); r*r <= uint64(i)<<38 {
				t[i] |= bit
			}
		}
	}
	return t
}()

// Sqrt returns the square root of n, rounded down. The root of a squared [Num]
// is that Num's raw value.
func Sqrt(n uint64) uint32 {
	if n <= math.MaxUint32 {
		return sqrt32(uint32(n))
	}
	// One Newton step from above doubles the 16 good bits of the top half's
	// root, and never lands below the answer.
	half := uint(bits.Len64(n)-31) / 2
	r := (uint64(sqrt32(uint32(n>>(2*half)))) + 1) << half
	r = min((r+n/r)/2, math.MaxUint32)
	for r*r > n {
		r--
	}
	return uint32(r)
}

// sqrt32 interpolates the table, with n scaled into its top three quarters. There
// a chord is at most 1/32 below the curve, so the estimate is right or one short.
func sqrt32(n uint32) uint32 {
	half := uint(bits.LeadingZeros32(n|1)) / 2
	scaled := n << (2 * half & 31)
	low, high := roots[scaled>>22], roots[scaled>>22+1]
	r := (low + (high-low)*(scaled>>6&0xffff)>>16) >> ((8 + half) & 31)
	if n-r*r > 2*r {
		r++
	}
	return r
}

// MulDiv returns a×b÷c with a 128-bit product, rounded toward zero. It
// saturates at ±MaxInt64, which is also the result of dividing a product other
// than zero by zero.
func MulDiv(a, b, c int64) int64 {
	hi, lo := bits.Mul64(magnitude(a), magnitude(b))
	if hi|lo == 0 {
		return 0
	}
	q := uint64(math.MaxInt64)
	if hi < magnitude(c) {
		exact, _ := bits.Div64(hi, lo, magnitude(c))
		q = min(q, exact)
	}
	if a^b^c < 0 {
		return -int64(q)
	}
	return int64(q)
}

func magnitude(n int64) uint64 { return uint64(max(n, -n)) }
