package bos

import (
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/kbot-replay/kbot-replay/cob/internal/op"
	"github.com/kbot-replay/kbot-replay/fixed"
)

// measure is what the brackets round a number make of it.
type measure uint8

const (
	plain   measure = iota
	linear          // [1]
	angular         // <1>
)

// scales says how numbers become words.
type scales struct {
	linear  int32
	angular fixed.Num
	rounds  bool // to the nearest, and not toward zero
}

// literal is a number in the source.
type literal struct {
	text     string
	word     int32 // the index of its value in the code
	measure  measure
	negative bool
}

// literal pushes a signed number.
func (c *compiler) literal(m measure) {
	l := literal{word: int32(c.here() + 1), measure: m, negative: c.accept("-")}
	if !l.negative {
		c.accept("+")
	}
	if c.peek().kind != number {
		c.unexpected("a number")
	}
	t := c.next()
	l.text = t.text
	s := scales{linear: c.opts.Linear, angular: c.opts.Angular}
	value, ok := l.value(s)
	if !ok && l.exactValue(s) == nil {
		c.fail(t.at, "%v is not a number; write one like 12, 0x1F or 2.5", t)
	} else if !ok {
		c.fail(t.at, "%v gives %v, which does not fit in 32 bits", t, l.exactValue(s))
	}
	c.literals = append(c.literals, l)
	c.emit(op.Push, int(int32(value)))
}

// agreesWith reports whether the source would compile to some code, of the same length, with other scales.
// It overwrites the numbers in c's own code.
func (c *compiler) agreesWith(code []uint32, s scales) bool {
	for _, l := range c.literals {
		value, ok := l.value(s)
		if !ok || uint32(value) != code[l.word] {
			return false
		}
		c.file.Code[l.word] = uint32(value)
	}
	return slices.Equal(c.file.Code, code)
}

// factor returns what a literal's digits are multiplied by, in Q16.16.
func (l literal) factor(s scales) int64 {
	factor := [...]int64{plain: fixed.One, linear: int64(s.linear) * fixed.One, angular: int64(s.angular)}[l.measure]
	if l.negative {
		return -factor
	}
	return factor
}

// value reports false if the literal is no number, or does not fit in 32 bits.
func (l literal) value(s scales) (value int64, ok bool) {
	if n, unit, isShort := parseShort(l.text); isShort {
		halves := fixed.MulDiv(n, l.factor(s), unit*fixed.One/2)
		if s.rounds {
			halves += min(max(halves, -1), 1)
		}
		value = halves / 2
	} else if exact := l.exactValue(s); exact != nil && exact.IsInt64() {
		value = exact.Int64()
	} else {
		return 0, false
	}
	return value, math.MinInt32 <= value && value <= math.MaxUint32
}

// parseShort is parseNumber for the usual text: a decimal that is short enough for arithmetic in 64 bits.
func parseShort(text string) (n, unit int64, ok bool) {
	const longest = 14
	if text == "" || len(text) > longest {
		return 0, 0, false
	}
	for i := range len(text) {
		switch c := text[i]; {
		case isDigit(c):
			n, unit = 10*n+int64(c-'0'), 10*unit
		case c == '.' && unit == 0 && len(text) > 1:
			unit = 1
		default:
			return 0, 0, false
		}
	}
	return n, max(unit, 1), true
}

// exactValue returns the value of a literal of any size, or nil if it is no number.
func (l literal) exactValue(s scales) *big.Int {
	n, unit, ok := parseNumber(l.text)
	if !ok {
		return nil
	}
	n.Mul(n, big.NewInt(l.factor(s)))
	unit.Mul(unit, big.NewInt(fixed.One))
	if s.rounds {
		half := new(big.Int).Rsh(unit, 1)
		n.Add(n, half.Mul(half, big.NewInt(int64(n.Sign()))))
	}
	return n.Quo(n, unit)
}

// parseNumber reads hexadecimal or decimal text exactly, as n ÷ unit.
func parseNumber(text string) (n, unit *big.Int, ok bool) {
	if digits, hex := strings.CutPrefix(strings.ToLower(text), "0x"); hex {
		v, err := strconv.ParseUint(digits, 16, 64)
		return new(big.Int).SetUint64(v), big.NewInt(1), err == nil
	}
	whole, fraction, _ := strings.Cut(text, ".")
	n, ok = new(big.Int).SetString(whole+fraction, 10)
	return n, new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(len(fraction))), nil), ok
}
