package fixed

import (
	"math/bits"
	"strconv"
	"strings"
)

// Angle is a direction: 65536 units make a circle, and sums wrap.
type Angle uint16

// A quarter and a half of a circle.
const (
	Quarter Angle = 1 << 14
	Half    Angle = 1 << 15
)

// Signed returns a in the range -32768 to 32767.
func (a Angle) Signed() int32 { return int32(int16(a)) }

// Toward turns a toward goal the short way round, by at most step units.
func (a Angle) Toward(goal Angle, step int32) Angle {
	return a + Angle(min(max((goal-a).Signed(), -step), step))
}

// String gives a in degrees, to the three decimals that tell neighbours apart.
func (a Angle) String() string {
	milli := (int64(a)*360_000 + 1<<15) >> 16
	fraction := strconv.FormatInt(1000+milli%1000, 10)[1:]
	return strconv.FormatInt(milli/1000, 10) + strings.TrimRight("."+fraction, ".0") + "°"
}

// Sin returns m×sin(a) the way Total Annihilation does: from a table of 512
// entries of 13 bits, with the product rounded to nearest. The sine is within
// 0.01 of the true one.
func (a Angle) Sin(m Num) Num {
	return Num((int64(sines[(a+32)>>7])*int64(m) + 4096) >> 13)
}

// Cos returns m×cos(a), as [Angle.Sin] does.
func (a Angle) Cos(m Num) Num { return (a + Quarter).Sin(m) }

// FineSin returns m×sin(a), rounded to nearest, from a sine that is within 0.0000001 of the true one.
func (a Angle) FineSin(m Num) Num {
	const bits, halfPi = 30, 1686629713 // of fraction
	folded := int64(a.Signed())
	if a+Quarter > Half {
		folded = int64((Half - a).Signed())
	}
	x := folded * halfPi / int64(Quarter)
	// Taylor's series, from its last term to its first.
	const one = 1 << bits
	xx := x * x >> bits
	series := one - xx/(10*11)
	series = one - xx*series>>bits/(8*9)
	series = one - xx*series>>bits/(6*7)
	series = one - xx*series>>bits/(4*5)
	series = one - xx*series>>bits/(2*3)
	return Num(((x*series>>bits)*int64(m) + 1<<(bits-1)) >> bits)
}

// FineCos returns m×cos(a), as [Angle.FineSin] does.
func (a Angle) FineCos(m Num) Num { return (a + Quarter).FineSin(m) }

// Atan2 returns the angle of the point (x, y) from the x axis, within 0.51
// units of the true one. The angle of the origin is 0.
func Atan2(y, x Num) Angle {
	ay, ax := magnitude(int64(y)), magnitude(int64(x))
	var a Angle
	if ay <= ax {
		a = arctangent(ay, ax)
	} else {
		a = Quarter - arctangent(ax, ay)
	}
	if x < 0 {
		a = Half - a
	}
	if y < 0 {
		a = -a
	}
	return a
}

// arctangent interpolates atan(num/den) for num <= den.
func arctangent(num, den uint64) Angle {
	if num == 0 {
		return 0
	}
	ratio := num << 26 / den
	i, between := ratio>>16, ratio&0xffff
	lo, hi := uint64(arctangents[i]), uint64(arctangents[i+1])
	return Angle((lo<<16 + (hi-lo)*between + 1<<31) >> 32)
}

// The tables are summed from power series in Q4.60.
const (
	one60 = 1 << 60
	pi60  = 0x3243F6A8885A308D
)

func mul60(a, b uint64) uint64 {
	hi, lo := bits.Mul64(a, b)
	return hi<<4 | lo>>60
}

// sines[i] is round(8192 sin(2πi/512)).
var sines = func() (t [512]int16) {
	for i := range 129 {
		x := uint64(pi60/256) * uint64(i)
		sum, term := uint64(0), x
		for n := uint64(1); term > 0; n += 2 {
			if n%4 == 1 {
				sum += term
			} else {
				sum -= term
			}
			term = mul60(mul60(term, x), x) / ((n + 1) * (n + 2))
		}
		s := int16((sum + 1<<46) >> 47)
		t[256+i], t[(512-i)%512] = -s, -s
		t[i], t[256-i] = s, s
	}
	return t
}()

// arctangents[i] is atan(i/1024) in 65536ths of an angle unit, by Euler's
// series, which converges on the whole range.
var arctangents = func() (t [1026]uint32) {
	for i := range t {
		n := int64(i)
		ratio := uint64(MulDiv(one60, n*n, 1<<20+n*n))
		sum, term := uint64(0), uint64(MulDiv(one60, n<<10, 1<<20+n*n))
		for k := uint64(2); term > 1<<20; k += 2 {
			sum += term
			term = mul60(term, ratio)
			term -= term / (k + 1)
		}
		t[i] = uint32(MulDiv(int64(sum), 1<<31, pi60))
	}
	return t
}()
