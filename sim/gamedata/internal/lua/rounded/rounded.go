// Package rounded has the elementary functions, correctly rounded, and so the same on every machine.
//
// Those of package math differ in their last bit from one processor to the next, and miss even exact results such as
// 64^1.5. These work with 128 bits in math/big, and leave to package math only the special cases, such as infinite
// arguments, for which IEEE 754 fixes the result.
package rounded

import (
	"math"
	"math/big"
)

const (
	workingBits = 128
	// trustedBits are those that no function loses on its way. Rounding to them first makes an exact result exact.
	trustedBits = 90
	// piBits are enough to take whole turns off the largest float64, and leave workingBits.
	piBits = 1300

	stepsPerFunction = 40
	stepsPerTerm     = 10
)

var (
	ln2  = constant(workingBits, "0.69314718055994530941723212145817656807550013436")
	ln10 = constant(workingBits, "2.30258509299404568401799145468436420760110148862")
	pi   = constant(piBits, ""+
		"3.14159265358979323846264338327950288419716939937510582097494459230781640628620899862803482534211706"+
		"7982148086513282306647093844609550582231725359408128481117450284102701938521105559644622948954930381"+
		"9644288109756659334461284756482337867831652712019091456485669234603486104543266482133936072602491412"+
		"7372458700660631558817488152092096282925409171536436789259036001133053054882046652138414695194151160")
)

// Meter is told of the work that a function does, in steps of some tens of nanoseconds.
type Meter func(steps int)

func constant(bits uint, digits string) *big.Float {
	x, _ := new(big.Float).SetPrec(bits).SetString(digits)
	return x
}

func working() *big.Float            { return new(big.Float).SetPrec(workingBits) }
func wide(x float64) *big.Float      { return working().SetFloat64(x) }
func add(a, b *big.Float) *big.Float { return working().Add(a, b) }
func sub(a, b *big.Float) *big.Float { return working().Sub(a, b) }
func mul(a, b *big.Float) *big.Float { return working().Mul(a, b) }
func quo(a, b *big.Float) *big.Float { return working().Quo(a, b) }
func neg(a *big.Float) *big.Float    { return working().Neg(a) }

// scale returns x times 2 to a power.
func scale(x *big.Float, power int) *big.Float { return new(big.Float).SetMantExp(x, power) }

func (m Meter) round(x *big.Float) float64 {
	m(stepsPerFunction)
	nearest, _ := new(big.Float).SetPrec(trustedBits).Set(x).Float64()
	return nearest
}

// isOrdinary reports whether a number is neither zero, infinite nor NaN.
func isOrdinary(x float64) bool { return x != 0 && math.Abs(x) <= math.MaxFloat64 }

// series sums a series, whose term n is the one before times x times ratio(n), until its terms no longer count.
func (m Meter) series(first, x *big.Float, ratio func(n int64) (above, below int64)) *big.Float {
	sum, term := working().Set(first), working().Set(first)
	factor, product := working(), working()
	for n := int64(1); term.Sign() != 0 && term.MantExp(nil) > sum.MantExp(nil)-workingBits; n++ {
		m(stepsPerTerm)
		above, below := ratio(n)
		product.Mul(term, x)
		product.Mul(product, factor.SetInt64(above))
		term.Quo(product, factor.SetInt64(below))
		sum.Add(sum, term)
	}
	return sum
}

// oddPowers sums x + x*y/3 + x*y*y/5 and so on. That is atanh x if y is x*x, and atan x if it is -x*x.
func (m Meter) oddPowers(x, y *big.Float) *big.Float {
	return m.series(x, y, func(n int64) (int64, int64) { return 2*n - 1, 2*n + 1 })
}

func (m Meter) exp(x *big.Float) *big.Float {
	const beyondAny = 2000 // its exp is far outside the range of a float64
	if size, _ := x.Float64(); math.Abs(size) > beyondAny {
		x = wide(math.Copysign(beyondAny, size))
	}
	twos, _ := quo(x, ln2).Int64()
	rest := sub(x, mul(ln2, wide(float64(twos))))
	return scale(m.series(wide(1), rest, func(n int64) (int64, int64) { return 1, n }), int(twos))
}

func (m Meter) log(x float64) *big.Float {
	fraction, twos := math.Frexp(x)
	if fraction < math.Sqrt2/2 {
		fraction, twos = 2*fraction, twos-1
	}
	z := quo(sub(wide(fraction), wide(1)), add(wide(fraction), wide(1)))
	return add(scale(m.oddPowers(z, mul(z, z)), 1), mul(ln2, wide(float64(twos))))
}

// Exp returns e to the power x.
func (m Meter) Exp(x float64) float64 {
	if !isOrdinary(x) {
		return math.Exp(x)
	}
	return m.round(m.exp(wide(x)))
}

// Log returns the natural logarithm.
func (m Meter) Log(x float64) float64 { return m.logarithm(x, wide(1)) }

// Log10 returns the decimal logarithm.
func (m Meter) Log10(x float64) float64 { return m.logarithm(x, ln10) }

func (m Meter) logarithm(x float64, logOfBase *big.Float) float64 {
	if !isOrdinary(x) || x < 0 {
		return math.Log(x)
	}
	return m.round(quo(m.log(x), logOfBase))
}

// Pow returns x to the power y.
func (m Meter) Pow(x, y float64) float64 {
	const mostFactors = 16
	switch {
	case !isOrdinary(x) || !isOrdinary(y):
		return math.Pow(x, y)
	case x < 0 && y != math.Floor(y):
		return math.NaN()
	case x < 0 && y/2 != math.Floor(y/2):
		return -m.Pow(-x, y)
	case y == 2:
		return x * x
	case y == 0.5:
		return math.Sqrt(x)
	case y == math.Floor(y) && y > 0 && y <= mostFactors:
		product := wide(1)
		for range int(y) {
			product = mul(product, wide(x))
		}
		return m.round(product)
	}
	return m.round(m.exp(mul(wide(y), m.log(math.Abs(x)))))
}

// tiny is the size below which sinh x and tanh x round to x, and cosh x to 1.
const tiny = 0x1p-28

// hyperbolic returns sinh x and cosh x.
func (m Meter) hyperbolic(x float64) (sinh, cosh *big.Float) {
	if math.Abs(x) < tiny {
		return wide(x), wide(1)
	}
	up := m.exp(wide(x))
	down := quo(wide(1), up)
	return scale(sub(up, down), -1), scale(add(up, down), -1)
}

// Sinh returns the hyperbolic sine.
func (m Meter) Sinh(x float64) float64 { return m.fromPair(x, m.hyperbolic, first) }

// Cosh returns the hyperbolic cosine.
func (m Meter) Cosh(x float64) float64 { return m.fromPair(x, m.hyperbolic, second) }

// Tanh returns the hyperbolic tangent.
func (m Meter) Tanh(x float64) float64 { return m.fromPair(x, m.hyperbolic, quo) }

func first(a, _ *big.Float) *big.Float  { return a }
func second(_, b *big.Float) *big.Float { return b }

// fromPair returns a function of x that is made from its sine and cosine, of either kind.
func (m Meter) fromPair(
	x float64, pair func(float64) (sine, cosine *big.Float), combine func(sine, cosine *big.Float) *big.Float,
) float64 {
	if math.IsNaN(x) {
		return x
	}
	sine, cosine := pair(x)
	if sine == nil {
		return math.NaN()
	}
	return m.round(combine(sine, cosine))
}

// circular returns sin x and cos x, or nil if x is infinite.
func (m Meter) circular(x float64) (sin, cos *big.Float) {
	if math.IsInf(x, 0) {
		return nil, nil
	}
	m(4 * stepsPerFunction)
	rest, quarter := wide(x), scale(pi, -1)
	quarters, _ := new(big.Float).SetPrec(piBits).Quo(rest, quarter).Int(nil)
	if quarters.Sign() != 0 {
		whole := new(big.Float).SetPrec(piBits).SetInt(quarters)
		rest = sub(rest, whole.Mul(whole, quarter))
	}
	square := neg(mul(rest, rest))
	sin = m.series(rest, square, func(n int64) (int64, int64) { return 1, 2 * n * (2*n + 1) })
	cos = m.series(wide(1), square, func(n int64) (int64, int64) { return 1, 2 * n * (2*n - 1) })
	for range quarters.Mod(quarters, big.NewInt(4)).Int64() {
		sin, cos = cos, neg(sin)
	}
	return sin, cos
}

// Sin returns the sine of an angle in radians.
func (m Meter) Sin(x float64) float64 { return m.fromPair(x, m.circular, first) }

// Cos returns the cosine.
func (m Meter) Cos(x float64) float64 { return m.fromPair(x, m.circular, second) }

// Tan returns the tangent.
func (m Meter) Tan(x float64) float64 { return m.fromPair(x, m.circular, quo) }

// angle returns the direction of a point other than the origin.
func (m Meter) angle(y, x *big.Float) float64 {
	if x.Sign() < 0 {
		halfTurn := pi
		if y.Signbit() {
			halfTurn = neg(pi)
		}
		return m.round(sub(halfTurn, m.angleOnTheRight(y, neg(x))))
	}
	return m.round(m.angleOnTheRight(y, x))
}

// angleOnTheRight is angle for an x that is not negative.
func (m Meter) angleOnTheRight(y, x *big.Float) *big.Float {
	const halvings = 3
	for range halvings { // adding its distance to a point's x halves its angle
		m(2 * stepsPerFunction)
		x = add(x, working().Sqrt(add(mul(x, x), mul(y, y))))
	}
	slope := quo(y, x)
	return scale(m.oddPowers(slope, neg(mul(slope, slope))), halvings)
}

// Atan2 returns the direction of the point (x, y).
func (m Meter) Atan2(y, x float64) float64 {
	if !isOrdinary(x) || !isOrdinary(y) {
		return math.Atan2(y, x)
	}
	return m.angle(wide(y), wide(x))
}

// otherLeg returns the root of 1 - x*x.
func otherLeg(x float64) *big.Float { return working().Sqrt(sub(wide(1), mul(wide(x), wide(x)))) }

// Asin returns the arc sine.
func (m Meter) Asin(x float64) float64 {
	if math.IsNaN(x) || math.Abs(x) > 1 {
		return math.NaN()
	}
	return m.angle(wide(x), otherLeg(x))
}

// Acos returns the arc cosine.
func (m Meter) Acos(x float64) float64 {
	if math.IsNaN(x) || math.Abs(x) > 1 {
		return math.NaN()
	}
	return m.angle(otherLeg(x), wide(x))
}
