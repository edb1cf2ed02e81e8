package lua

import (
	"math"

	"github.com/kbot-replay/kbot-replay/sim/gamedata/internal/lua/rounded"
)

const radiansPerDegree = float64(math.Pi) / 180

func (m *Machine) openMath() {
	r := rounded.Meter(m.Work)
	library := m.Define(m.NewTable(), []Member{
		{"abs", func(c *Call) []Value { return Return(math.Abs(c.Number(1))) }},
		{"acos", ofOne(r.Acos)},
		{"asin", ofOne(r.Asin)},
		{"atan", ofOne(func(x float64) float64 { return r.Atan2(x, 1) })},
		{"atan2", ofTwo(r.Atan2)},
		{"ceil", ofOne(math.Ceil)},
		{"cos", ofOne(r.Cos)},
		{"cosh", ofOne(r.Cosh)},
		{"deg", ofOne(func(x float64) float64 { return x / radiansPerDegree })},
		{"exp", ofOne(r.Exp)},
		{"floor", ofOne(math.Floor)},
		{"fmod", ofTwo(m.remainder)},
		{"frexp", mathFrexp},
		{"ldexp", mathLdexp},
		{"log", ofOne(r.Log)},
		{"log10", ofOne(r.Log10)},
		{"max", extreme(func(x, best float64) bool { return x > best })},
		{"min", extreme(func(x, best float64) bool { return x < best })},
		{"mod", ofTwo(m.remainder)},
		{"modf", mathModf},
		{"pow", ofTwo(r.Pow)},
		{"rad", ofOne(func(x float64) float64 { return x * radiansPerDegree })},
		{"random", mathRandom},
		{"randomseed", func(*Call) []Value { return nil }}, // as in Recoil
		{"sin", ofOne(r.Sin)},
		{"sinh", ofOne(r.Sinh)},
		{"sqrt", ofOne(math.Sqrt)},
		{"tan", ofOne(r.Tan)},
		{"tanh", ofOne(r.Tanh)},
	})
	library.Set("pi", math.Pi)
	library.Set("huge", math.Inf(1))
	m.Globals.Set("math", library)
}

func ofOne(f func(x float64) float64) Builtin {
	return func(c *Call) []Value {
		x := c.Number(1)
		return Return(settleNaN(f(x), x, x))
	}
}

func ofTwo(f func(x, y float64) float64) Builtin {
	return func(c *Call) []Value {
		x, y := c.Number(1), c.Number(2)
		return Return(settleNaN(f(x, y), x, y))
	}
}

func extreme(beats func(x, best float64) bool) Builtin {
	return func(c *Call) []Value {
		best := c.Number(1)
		for n := 2; n <= len(c.Args); n++ {
			if x := c.Number(n); beats(x, best) {
				best = x
			}
		}
		return Return(best)
	}
}

// remainder is C's fmod, which takes a step for each bit of the quotient.
func (m *Machine) remainder(x, y float64) float64 {
	_, high := math.Frexp(x)
	_, low := math.Frexp(y)
	m.Work(max(high-low, 0))
	return math.Mod(x, y)
}

func mathFrexp(c *Call) []Value {
	fraction, exponent := math.Frexp(c.Number(1))
	return Return(fraction, float64(exponent))
}

func mathLdexp(c *Call) []Value {
	const beyondAny = 1 << 12 // and far from overflowing a 32-bit int
	return Return(math.Ldexp(c.Number(1), int(min(max(c.short(2), -beyondAny), beyondAny))))
}

func mathModf(c *Call) []Value {
	x := c.Number(1)
	whole, fraction := settleNaN(math.Trunc(x), x, x), 0.0
	if !math.IsInf(x, 0) {
		fraction = x - whole
	}
	return Return(whole, math.Copysign(fraction, x))
}

// mathRandom draws from a linear congruential generator that starts alike on every run.
func mathRandom(c *Call) []Value {
	c.random = c.random*6364136223846793005 + 1442695040888963407
	fraction := math.Ldexp(float64(int64(c.random>>11)), -53)
	low, high := int64(1), int64(0)
	switch len(c.Args) {
	case 0:
		return Return(fraction)
	case 1:
		high = c.short(1)
	case 2:
		low, high = c.short(1), c.short(2)
	default:
		c.Raise("wrong number of arguments")
	}
	if low > high {
		c.badArgument(len(c.Args), "interval is empty")
	}
	return Return(float64(low + int64(fraction*float64(high-low+1))))
}
