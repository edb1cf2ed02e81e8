package lua

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/kbot-replay/kbot-replay/sim/defs/tdf"
)

// Value is nil, a bool, a float64, a string, a *Table or a *Function.
type Value any

// TypeOf is Lua's type.
func TypeOf(v Value) string {
	switch v.(type) {
	case nil:
		return "nil"
	case bool:
		return "boolean"
	case float64:
		return "number"
	case string:
		return "string"
	case *Table:
		return "table"
	}
	return "function"
}

// Truth reports whether a value is neither nil nor false.
func Truth(v Value) bool {
	b, isBool := v.(bool)
	return b || !isBool && v != nil
}

// Describe is Lua's tostring without metamethods. In place of an address it gives an object's serial number.
func (m *Machine) Describe(v Value) string {
	switch v := v.(type) {
	case nil:
		return "nil"
	case bool:
		return strconv.FormatBool(v)
	case *Table:
		return m.Made(fmt.Sprintf("table: 0x%08x", v.serial))
	case *Function:
		return m.Made(fmt.Sprintf("function: 0x%08x", v.serial))
	}
	text, _ := m.toString(v)
	return text
}

// toString takes a string or a number.
func (m *Machine) toString(v Value) (string, bool) {
	x, isNumber := v.(float64)
	if !isNumber {
		text, ok := v.(string)
		return text, ok
	}
	if !isFinite(x) {
		return nameOfNonFinite(x), true
	}
	m.payForDigits(x)
	if x >= 1 && x <= math.MaxInt32 && x == math.Floor(x) { // such as a position in a list
		return m.Made(strconv.Itoa(int(x))), true
	}
	return m.Made(strconv.FormatFloat(x, 'g', 14, 64)), true
}

func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

func nameOfNonFinite(x float64) string {
	name := "inf"
	if math.IsNaN(x) {
		name = "nan"
	}
	if math.Signbit(x) {
		return "-" + name
	}
	return name
}

// payForDigits pays for converting a number to or from decimal, which is slow for one far from 1.
func (m *Machine) payForDigits(x float64) {
	const stepsPerNumber = 4
	_, exponent := math.Frexp(x)
	m.Work(stepsPerNumber + max(exponent, -exponent))
}

// toNumber takes a number or a string that spells one.
func (m *Machine) toNumber(v Value) (float64, bool) {
	if text, ok := v.(string); ok {
		return m.parseNumber(text)
	}
	x, ok := v.(float64)
	return x, ok
}

const spaces = " \t\n\v\f\r"

// beforeNUL gives as much of a string as a C function sees.
func beforeNUL(text string) string {
	text, _, _ = strings.Cut(text, "\x00")
	return text
}

// cutSign returns what follows a leading + or -.
func cutSign(text string) (rest string, negative bool) {
	if strings.HasPrefix(text, "-") {
		return text[1:], true
	}
	return strings.TrimPrefix(text, "+"), false
}

// parseNumber reads what C's strtod does, with spaces round it.
func (m *Machine) parseNumber(text string) (float64, bool) {
	m.Work(len(text))
	text, negative := cutSign(tdf.Lower(strings.Trim(beforeNUL(text), spaces)))
	if strings.IndexAny(text, "+-") == 0 || strings.Contains(text, "_") {
		return 0, false
	}
	if strings.HasPrefix(text, "0x") && !strings.Contains(text, "p") {
		text += "p0" // Go wants an exponent
	}
	x, err := strconv.ParseFloat(text, 64)
	m.payForDigits(x)
	if negative {
		x = -x
	}
	return x, err == nil || errors.Is(err, strconv.ErrRange)
}

// toInteger drops a number's fraction. What does not fit gives the lowest integer, as on x86.
func toInteger(x float64) int64 {
	if math.Abs(x) < 1<<63 {
		return int64(x)
	}
	return math.MinInt64
}

// settleNaN returns the result of an operation. Processors differ on the sign of a NaN, which Lua prints, so it gives
// that of x86: an operand that is a NaN is passed on, and a new NaN is negative.
func settleNaN(result, a, b float64) float64 {
	switch {
	case !math.IsNaN(result):
		return result
	case math.IsNaN(a):
		return a
	case math.IsNaN(b):
		return b
	}
	return math.Copysign(math.NaN(), -1)
}
