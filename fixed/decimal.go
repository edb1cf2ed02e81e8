package fixed

import (
	"fmt"
	"math/big"
	"strconv"
	"strings"
)

// maxExponent bounds the work that one number can ask for.
const maxExponent = 100

// Parse converts decimal text such as "-1.25", ".5" or "3e-2" to a Num exactly,
// rounding toward zero. A value out of range is an error.
func Parse(text string) (Num, error) {
	w, err := ParseWide(text)
	if err == nil && Wide(w.Narrow()) != w {
		return 0, fmt.Errorf("%q is out of range: want at least -32768 and less than 32768", text)
	}
	return Num(w), err
}

// ParseWide is [Parse] for a [Wide].
func ParseWide(text string) (Wide, error) {
	mantissa, exponent, scaled := strings.Cut(strings.ToLower(text), "e")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	power, powerErr := strconv.Atoi(exponent)
	if len(text) > 4*maxExponent || power < -maxExponent || power > maxExponent {
		return 0, fmt.Errorf("%.40q is too long or has too large an exponent", text)
	}
	n, ok := new(big.Int).SetString(whole+fraction, 10)
	if !ok || strings.ContainsAny(fraction, "+-") || scaled && powerErr != nil {
		return 0, fmt.Errorf("%q is not a decimal number", text)
	}
	power -= len(fraction)
	scale := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(max(power, -power))), nil)
	n.Lsh(n, 16)
	if power >= 0 {
		n.Mul(n, scale)
	} else {
		n.Quo(n, scale)
	}
	if !n.IsInt64() {
		return 0, fmt.Errorf("%q is out of range", text)
	}
	return Wide(n.Int64()), nil
}

// String gives the shortest decimal that [Parse] reads back as n.
func (n Num) String() string { return Wide(n).String() }

// String gives the shortest decimal that [ParseWide] reads back as w. It has at
// least one digit after the point.
func (w Wide) String() string { return string(w.Append(make([]byte, 0, 24))) }

// Append appends [Wide.String] to b.
func (w Wide) Append(b []byte) []byte {
	if w < 0 {
		b = append(b, '-')
	}
	m := magnitude(int64(w))
	b = strconv.AppendUint(b, m/One, 10)
	for scale := uint64(10); ; scale *= 10 {
		// Parsing rounds toward zero, so printing rounds away from it.
		digits := (m%One*scale + One - 1) / One
		if digits*One < (m%One+1)*scale {
			point := len(b)
			b = strconv.AppendUint(b, scale+digits, 10) // the leading 1 keeps the zeros after the point
			b[point] = '.'
			return b
		}
	}
}
