package tdf

import (
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/kbot-replay/kbot-replay/fixed"
)

// These bounds lie far outside what a scaled int64 can tell apart, and keep
// the work for one number small.
const (
	maxDigits   = 40
	maxExponent = 40
)

// Number is the decimal at the start of a value.
type Number struct {
	negative        bool
	whole, fraction string
	exponent        int
}

// ParseNumber reads as much of a value as is a decimal, as the game does; no
// digits read as 0. It reports whether that was the whole value, give or take
// the f of a C literal.
func ParseNumber(value string) (n Number, clean bool) {
	var rest string
	n.negative, rest = sign(value)
	n.whole, rest = digits(rest)
	if after, ok := strings.CutPrefix(rest, "."); ok {
		n.fraction, rest = digits(after)
	}
	if n.whole == "" && n.fraction == "" {
		return Number{}, value == ""
	}
	if rest != "" && strings.ContainsAny(rest[:1], "eEdD") {
		negative, after := sign(rest[1:])
		if power, after := digits(after); power != "" {
			n.exponent, rest = int(min(saturated(power), maxExponent)), after
			if negative {
				n.exponent = -n.exponent
			}
		}
	}
	n.whole = strings.TrimLeft(n.whole, "0")
	return n, rest == "" || rest == "f" || rest == "F"
}

func sign(s string) (negative bool, rest string) {
	rest, negative = strings.CutPrefix(s, "-")
	if negative {
		return true, rest
	}
	return false, strings.TrimPrefix(s, "+")
}

func digits(s string) (run, rest string) {
	i := 0
	for i < len(s) && '0' <= s[i] && s[i] <= '9' {
		i++
	}
	return s[:i], s[i:]
}

// saturated converts a run of digits, of which there may be none or too many.
func saturated(digits string) int64 {
	if digits == "" {
		return 0
	}
	n, _ := strconv.ParseInt(digits, 10, 64) // out of range gives the greatest int64
	return n
}

func (n Number) signed(magnitude int64) int64 {
	if n.negative {
		return -magnitude
	}
	return magnitude
}

// Int returns the digits before the point, as the game reads an integer key.
// It saturates.
func (n Number) Int() int64 { return n.signed(saturated(n.whole)) }

// Scale returns n×mul÷div exactly, rounded toward zero. It saturates. Both
// factors must be positive.
func (n Number) Scale(mul, div int64) int64 {
	const short = 9 // digits, which keeps every product below within 63 bits
	if n.exponent != 0 || len(n.whole) > short || len(n.fraction) > short || div > math.MaxInt32 {
		return n.scaleLong(mul, div)
	}
	unit := int64(1)
	for range len(n.fraction) {
		unit *= 10
	}
	return n.signed(fixed.MulDiv(saturated(n.whole)*unit+saturated(n.fraction), mul, div*unit))
}

func (n Number) scaleLong(mul, div int64) int64 {
	if len(n.whole) > maxDigits {
		return n.signed(math.MaxInt64)
	}
	fraction := n.fraction[:min(len(n.fraction), maxDigits)]
	var top, bottom, power big.Int
	top.SetString("0"+n.whole+fraction, 10)
	top.Mul(&top, big.NewInt(mul))
	bottom.SetInt64(div)
	exponent, scaled := n.exponent-len(fraction), &top
	if exponent < 0 {
		exponent, scaled = -exponent, &bottom
	}
	scaled.Mul(scaled, power.Exp(big.NewInt(10), big.NewInt(int64(exponent)), nil))
	if !top.Quo(&top, &bottom).IsInt64() {
		return n.signed(math.MaxInt64)
	}
	return n.signed(top.Int64())
}

// Positive reports whether n is above 0, however little.
func (n Number) Positive() bool { return !n.negative && strings.Trim(n.whole+n.fraction, "0") != "" }
