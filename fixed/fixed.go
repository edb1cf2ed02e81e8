// Package fixed is the arithmetic of the simulation: Q16.16 numbers, 16-bit
// angles, vectors, roots and trigonometry, all in integers, so that every
// platform computes the same bits.
//
// Overflow wraps in two's complement, as it does for Go's own integers, unless
// a function says that it saturates. Each function states its rounding.
package fixed

import "math"

// Num is a signed Q16.16 number, from -32768 up to but not including 32768.
// Add, subtract and compare with Go's operators.
type Num int32

// Wide is a signed Q48.16 number, for amounts that outgrow a [Num].
type Wide int64

// One is 1.0, as a [Num] or a [Wide].
const One = 1 << 16

// FromInt returns n as a Num.
func FromInt(n int32) Num { return Num(n << 16) }

// Floor returns the greatest integer that is at most n.
func (n Num) Floor() int32 { return int32(n >> 16) }

// Abs returns the magnitude of n. The most negative Num is its own magnitude.
func (n Num) Abs() Num { return max(n, -n) }

// Mul returns n×m, rounded down.
func (n Num) Mul(m Num) Num { return Num(int64(n) * int64(m) >> 16) }

// Div returns n÷m, rounded toward zero. It saturates, and dividing by zero
// gives the limit that has n's sign, or 0 for 0÷0.
func (n Num) Div(m Num) Num {
	if m == 0 {
		return (Wide(n) << 31).Narrow()
	}
	return (Wide(n) << 16 / Wide(m)).Narrow()
}

// Narrow returns the Num nearest to w: it saturates.
func (w Wide) Narrow() Num { return Num(min(max(w, math.MinInt32), math.MaxInt32)) }

// Floor returns the greatest integer that is at most w.
func (w Wide) Floor() int64 { return int64(w >> 16) }
