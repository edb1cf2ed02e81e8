package logs

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// number reads one in the form of JSON, or a NaN or an infinity as C, MSVC, Python and JavaScript
// write those. Text does not tell 2 from 2.0, so a whole number is always an integer.
func number(text string) (v tree.Value, ok bool) {
	digits, negative := strings.CutPrefix(text, "-")
	whole := leadingDigits(digits)
	switch {
	case whole == 0, strings.HasPrefix(digits, "1.#"):
		return notFinite(text)
	case whole > 1 && digits[0] == '0':
		return v, false
	case whole == len(digits) && text != "-0":
		return integer(text, digits, negative), true
	case !isFraction(digits[whole:]):
		return v, false
	}
	return decimal(text), true
}

// decimal reads a number with a fraction or an exponent. Numbers that differ give values that differ, though
// one float64 may be the nearest to both.
func decimal(text string) tree.Value {
	const alwaysDistinct, enough = 15, 17 // digits of a float64
	f, err := strconv.ParseFloat(text, 64)
	v := tree.Value{Kind: tree.Float64, Bits: math.Float64bits(f)}
	if f == math.Trunc(f) && math.Abs(f) < 1<<63 && (f != 0 || text[0] != '-') {
		v = tree.Value{Kind: tree.Int, Bits: uint64(int64(f))}
	}
	if len(text) <= alwaysDistinct && !strings.ContainsAny(text, "eE") {
		return v
	}
	exact := plainDecimal(text)
	digits := strings.TrimPrefix(exact, "-")
	switch {
	case leadingDigits(digits) == len(digits) && exact != "-0":
		return integer(exact, digits, digits != exact)
	case err == nil && exact == plainDecimal(strconv.FormatFloat(f, 'e', -1, 64)):
		return v
	case err == nil && exact == plainDecimal(strconv.FormatFloat(f, 'e', enough-1, 64)):
		v.Text = exact
		return v
	}
	return tree.Value{Kind: tree.Number, Text: exact}
}

// plainDecimal gives each number one spelling. It has an exponent only if it would else be very long.
func plainDecimal(text string) string {
	const mostZeros = 20
	unsigned := strings.TrimPrefix(text, "-")
	sign := text[:len(text)-len(unsigned)]
	mantissa, power, _ := strings.Cut(strings.ToLower(unsigned), "e")
	exponent, err := strconv.ParseInt(cmp.Or(power, "0"), 10, 32)
	if err != nil {
		return text
	}
	whole, fraction, _ := strings.Cut(mantissa, ".")
	digits := strings.TrimLeft(whole+fraction, "0")
	point := len(digits) - len(fraction) + int(exponent) // how many of the digits stand before it
	digits = strings.TrimRight(digits, "0")
	switch {
	case digits == "":
		return sign + "0"
	case point < -mostZeros || point > len(digits)+mostZeros:
		return sign + strings.TrimSuffix(digits[:1]+"."+digits[1:], ".") + "e" + strconv.Itoa(point-1)
	case point <= 0:
		return sign + "0." + strings.Repeat("0", -point) + digits
	case point < len(digits):
		return sign + digits[:point] + "." + digits[point:]
	}
	return sign + digits + strings.Repeat("0", point-len(digits))
}

func leadingDigits(text string) (n int) {
	for n < len(text) && text[n]-'0' <= 9 {
		n++
	}
	return n
}

// isFraction reports whether text may follow the whole part of a number.
func isFraction(text string) bool {
	if rest, ok := strings.CutPrefix(text, "."); ok {
		if leadingDigits(rest) == 0 {
			return false
		}
		text = rest[leadingDigits(rest):]
	}
	if text == "" {
		return true
	}
	exponent := text[1:]
	if exponent != "" && (exponent[0] == '+' || exponent[0] == '-') {
		exponent = exponent[1:]
	}
	return (text[0] == 'e' || text[0] == 'E') && exponent != "" && leadingDigits(exponent) == len(exponent)
}

func integer(text, digits string, negative bool) tree.Value {
	const alwaysFits = 18 // digits
	if len(digits) <= alwaysFits {
		var n int64
		for i := range len(digits) {
			n = n*10 + int64(digits[i]-'0')
		}
		if negative {
			n = -n
		}
		return tree.Value{Kind: tree.Int, Bits: uint64(n)}
	}
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return tree.Value{Kind: tree.Int, Bits: uint64(n)}
	}
	if n, err := strconv.ParseUint(text, 10, 64); err == nil {
		return tree.Unsigned(n)
	}
	return tree.Value{Kind: tree.Number, Text: text}
}

func notFinite(text string) (v tree.Value, ok bool) {
	const quietNaN, sign = 0x7ff8 << 48, 1 << 63
	word, negative := strings.CutPrefix(strings.TrimPrefix(text, "+"), "-")
	v.Kind = tree.Float64
	switch {
	case isOneOf(word, []string{"nan", "nan(ind)", "1.#QNAN", "1.#QNAN0", "1.#IND", "1.#IND00"}):
		v.Bits = quietNaN
	case isOneOf(word, []string{"inf", "infinity", "1.#INF", "1.#INF00"}):
		v.Bits = math.Float64bits(math.Inf(1))
	default:
		return v, false
	}
	if negative {
		v.Bits |= sign
	}
	return v, true
}

// scalar reads a value that has no quotes to tell its kind.
func scalar(text string) tree.Value {
	switch v, isNumber := number(text); {
	case isNumber && !mayBeHash(text):
		return v
	case strings.EqualFold(text, "true"):
		return tree.Flag(true)
	case strings.EqualFold(text, "false"):
		return tree.Flag(false)
	}
	return tree.Value{Kind: tree.String, Text: text}
}

// mayBeHash reports whether a number is such as 12e34 or 0e12, which had better stay text. 1e10 is a number.
func mayBeHash(number string) bool {
	const longest = len("1e308")
	e := leadingDigits(number)
	isBare := e > 0 && e+1 < len(number) && number[e] != '.' && leadingDigits(number[e+1:]) > 0
	return isBare && (e > 1 || number[0] == '0' || number[e+1] == '0' || len(number) > longest)
}
