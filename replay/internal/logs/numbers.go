package logs

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// parseNumber parses a JSON number, or a NaN or an infinity as C, MSVC, Python or JavaScript writes it. Text
// cannot be trusted to tell 2 from 2.0, so a whole number always becomes an integer.
func parseNumber(text string) (v tree.Value, ok bool) {
	digits, negative := strings.CutPrefix(text, "-")
	whole := leadingDigits(digits)
	switch {
	case whole == 0, strings.HasPrefix(digits, "1.#"):
		return parseNonFinite(text)
	case whole > 1 && digits[0] == '0':
		return v, false
	case whole == len(digits) && text != "-0":
		return parseInteger(text, digits, negative), true
	case !isFraction(digits[whole:]):
		return v, false
	}
	return parseDecimal(text), true
}

// parseDecimal parses a number with a fraction or an exponent. Different numbers give different values, even if
// they round to the same float64.
func parseDecimal(text string) tree.Value {
	const alwaysDistinct, enough = 15, 17 // digits of a float64
	f, err := strconv.ParseFloat(text, 64)
	v := tree.Value{Kind: tree.Float64, Bits: math.Float64bits(f)}
	if f == math.Trunc(f) && math.Abs(f) < 1<<63 && (f != 0 || text[0] != '-') {
		v = tree.Value{Kind: tree.Int, Bits: uint64(int64(f))}
	}
	if len(text) <= alwaysDistinct && !strings.ContainsAny(text, "eE") {
		return v
	}
	exact := canonicalDecimal(text)
	digits := strings.TrimPrefix(exact, "-")
	switch {
	case leadingDigits(digits) == len(digits) && exact != "-0":
		return parseInteger(exact, digits, digits != exact)
	case err == nil && exact == canonicalDecimal(strconv.FormatFloat(f, 'e', -1, 64)):
		return v
	case err == nil && exact == canonicalDecimal(strconv.FormatFloat(f, 'e', enough-1, 64)):
		v.Text = exact
		return v
	}
	return tree.Value{Kind: tree.Number, Text: exact}
}

// canonicalDecimal returns the same text for all spellings of a number. It uses an exponent only to avoid a long
// run of zeros.
func canonicalDecimal(text string) string {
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
	point := len(digits) - len(fraction) + int(exponent) // how many digits come before the point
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

// isFraction reports whether text is a valid fraction, exponent or both, or is empty.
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

func parseInteger(text, digits string, negative bool) tree.Value {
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

func parseNonFinite(text string) (v tree.Value, ok bool) {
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

// parseScalar parses an unquoted value as a number, a boolean or else a string.
func parseScalar(text string) tree.Value {
	switch v, isNumber := parseNumber(text); {
	case isNumber && !mayBeHash(text):
		return v
	case strings.EqualFold(text, "true"):
		return tree.Flag(true)
	case strings.EqualFold(text, "false"):
		return tree.Flag(false)
	}
	return tree.Value{Kind: tree.String, Text: text}
}

// mayBeHash reports whether a number such as 12e34 or 0e12 is more likely a hexadecimal hash. 1e10 counts as a number.
func mayBeHash(number string) bool {
	const longest = len("1e308")
	e := leadingDigits(number)
	isBare := e > 0 && e+1 < len(number) && number[e] != '.' && leadingDigits(number[e+1:]) > 0
	return isBare && (e > 1 || number[0] == '0' || number[e+1] == '0' || len(number) > longest)
}
