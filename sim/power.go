package sim

import (
	"math/bits"

	"github.com/kbot-replay/kbot-replay/fixed"
)

// The port POW works through logarithms to base 2, which have 30 bits of fraction.
const (
	logBits = 30
	logOne  = int64(1) << logBits
)

// power saturates. It gives 0 for a negative base, unless the exponent is whole.
func power(base, exponent fixed.Num) fixed.Num {
	if base == 0 || base < 0 && exponent%fixed.One != 0 {
		return fixed.Num(flag(exponent == 0)) * fixed.One
	}
	size := exp2(fixed.MulDiv(log2(max(int64(base), -int64(base))), int64(exponent), fixed.One))
	if base < 0 && exponent.Floor()%2 != 0 {
		size = -size
	}
	return size.Narrow()
}

// log2 takes a positive Q16.16 number. Each squaring gives one more bit of the fraction.
func log2(n int64) int64 {
	top := bits.Len64(uint64(n)) - 1
	logarithm := int64(top-fractionBits) * logOne
	rest := fixed.MulDiv(n, logOne, 1<<top) // from 1 to 2
	for bit := logOne / 2; bit > 0; bit /= 2 {
		rest = rest * rest / logOne
		if rest >= 2*logOne {
			rest /= 2
			logarithm += bit
		}
	}
	return logarithm
}

// exp2 is the inverse of log2, rounded. Each bit of the fraction stands for the next square root of 2.
func exp2(logarithm int64) fixed.Wide {
	const fewest, most = -logBits, 16 // doublings, past which every result is 0 or out of range
	result, root := logOne, 2*logOne
	for bit := logOne / 2; bit > 0; bit /= 2 {
		root = int64(fixed.Sqrt(uint64(root * logOne)))
		if logarithm&bit != 0 {
			result = result * root / logOne
		}
	}
	doublings := min(max(logarithm>>logBits, fewest), most)
	unit := int64(1) << (logBits - fractionBits + most - doublings)
	return fixed.Wide((result<<most + unit/2) / unit)
}
