package dumps

import (
	"math"
	"strconv"
	"strings"

	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// number reads one in the form of JSON, or a NaN or an infinity as C, Python and JavaScript
// write those. Text does not tell 2 from 2.0, so a whole number is always an integer.
func number(text string) (v tree.Value, ok bool) {
	digits, negative := strings.CutPrefix(text, "-")
	whole := leadingDigits(digits)
	switch {
	case whole == 0:
		return notFinite(text)
	case whole > 1 && digits[0] == '0':
		return v, false
	case whole == len(digits) && text != "-0":
		return integer(text, digits, negative), true
	case !isFraction(digits[whole:]):
		return v, false
	}
	f, err := strconv.ParseFloat(text, 64)
	switch {
	case err != nil:
		return tree.Value{Kind: tree.Number, Text: text}, true
	case f == math.Trunc(f) && math.Abs(f) < 1<<63 && (f != 0 || !negative):
		return tree.Value{Kind: tree.Int, Bits: uint64(int64(f))}, true
	}
	return tree.Value{Kind: tree.Float64, Bits: math.Float64bits(f)}, true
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
	case strings.EqualFold(word, "nan"):
		v.Bits = quietNaN
	case strings.EqualFold(word, "inf"), strings.EqualFold(word, "infinity"):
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

// mayBeHash reports whether a number is such as 12e34, which had better stay text.
func mayBeHash(number string) bool {
	e := leadingDigits(number)
	return e > 0 && e+1 < len(number) && number[e] != '.' && leadingDigits(number[e+1:]) > 0
}

// tickOf reads a tick, which may be in quotes or have leading zeros.
func tickOf(v tree.Value) (tick uint32, ok bool) {
	if v.Kind == tree.String {
		n, err := strconv.ParseUint(v.Text, 10, 32)
		return uint32(n), err == nil
	}
	return uint32(v.Bits), v.Kind == tree.Int && v.Bits <= math.MaxUint32
}

func errBadTick(line int, text string) error {
	return errorAt(line, "the tick is %.40s; want a whole number from 0 to %d", text, uint32(math.MaxUint32))
}
