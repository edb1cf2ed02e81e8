package lua

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// directive is one conversion of string.format, with the meaning that it has in C's printf.
type directive struct {
	flags     string
	width     int
	precision int // -1 if none is given
	verb      byte
}

func stringFormat(c *Call) []Value {
	const stepsPerDirective = 8
	format, argument := c.Text(1), 1
	var result []byte
	for {
		plain, rest, found := strings.Cut(format, "%")
		result = c.write(result, plain)
		if !found {
			return Return(c.Made(string(result)))
		}
		if strings.HasPrefix(rest, "%") {
			result, format = c.write(result, "%"), rest[1:]
			continue
		}
		c.Work(stepsPerDirective)
		argument++
		if argument > len(c.Args) {
			c.badArgument(argument, "no value")
		}
		var d directive
		d, format = c.cutDirective(rest)
		result = c.write(result, c.convert(d, argument))
	}
}

// cutDirective reads what follows a %.
func (c *Call) cutDirective(format string) (d directive, rest string) {
	const flags = "-+ #0"
	start := format[:min(len(format), len(flags)+1)]
	count := len(start) - len(strings.TrimLeft(start, flags))
	d.flags, rest = format[:count], format[count:]
	d.precision = -1
	if len(d.flags) > len(flags) {
		c.Raise("invalid format (repeated flags)")
	}
	d.width, rest = cutTwoDigits(rest)
	if strings.HasPrefix(rest, ".") {
		d.precision, rest = cutTwoDigits(rest[1:])
	}
	if rest == "" {
		c.Raise("invalid option '%%' to 'format'")
	} else if isDigit(rest[0]) {
		c.Raise("invalid format (width or precision too long)")
	}
	d.verb = rest[0]
	return d, rest[1:]
}

func cutTwoDigits(text string) (n int, rest string) {
	for i := 0; i < 2 && text != "" && isDigit(text[0]); i++ {
		n, text = 10*n+int(text[0]-'0'), text[1:]
	}
	return n, text
}

func (c *Call) convert(d directive, argument int) string {
	switch d.verb {
	case 'c':
		return beforeNUL(d.pad("", string([]byte{byte(c.long(argument))}), false))
	case 'd', 'i', 'o', 'u', 'x', 'X':
		return d.integer(c.Number(argument))
	case 'e', 'E', 'f', 'g', 'G':
		x := c.Number(argument)
		c.payForDigits(x)
		c.Work(max(d.precision, 0))
		return d.float(x)
	case 'q':
		c.Work(len(c.Text(argument)))
		return `"` + quoter.Replace(c.Text(argument)) + `"`
	case 's':
		return d.text(c.Text(argument))
	}
	c.Raise("invalid option '%%%s' to 'format'", []byte{d.verb})
	return ""
}

var quoter = strings.NewReplacer(`"`, `\"`, `\`, `\\`, "\n", "\\\n", "\r", `\r`, "\x00", `\000`)

func (d directive) has(flag string) bool { return strings.Contains(d.flags, flag) }

// pad fills the width. Zeros, where they are allowed, go between the prefix and the body.
func (d directive) pad(prefix, body string, zerosAllowed bool) string {
	missing := max(d.width-len(prefix)-len(body), 0)
	switch {
	case d.has("-"):
		return prefix + body + strings.Repeat(" ", missing)
	case d.has("0") && zerosAllowed:
		return prefix + strings.Repeat("0", missing) + body
	}
	return strings.Repeat(" ", missing) + prefix + body
}

func (d directive) sign(negative bool) string {
	switch {
	case negative:
		return "-"
	case d.has("+"):
		return "+"
	case d.has(" "):
		return " "
	}
	return ""
}

func (d directive) text(text string) string {
	const tooLongForC = 100
	if d.precision >= 0 {
		text = text[:min(d.precision, len(text))]
	} else if len(text) >= tooLongForC {
		return text
	}
	return d.pad("", beforeNUL(text), false)
}

func (d directive) integer(x float64) string {
	n, prefix := toUnsigned(x), ""
	if d.verb == 'd' || d.verb == 'i' {
		signed := toInteger(x)
		n, prefix = uint64(signed), d.sign(signed < 0)
		if signed < 0 {
			n = -n
		}
	}
	verb := "d"
	if strings.IndexByte("oxX", d.verb) >= 0 {
		verb = string(d.verb)
	}
	precision := d.precision
	if precision < 0 {
		precision = 1
	}
	digits := fmt.Sprintf("%.*"+verb, precision, n)
	if d.has("#") && verb == "o" && !strings.HasPrefix(digits, "0") {
		prefix = "0"
	} else if d.has("#") && strings.EqualFold(verb, "x") && n != 0 {
		prefix = "0" + verb
	}
	return d.pad(prefix, digits, d.precision < 0)
}

// toUnsigned is C's conversion to unsigned long on x86.
func toUnsigned(x float64) uint64 {
	if x >= 1<<63 {
		return uint64(toInteger(x-(1<<63))) ^ 1<<63
	}
	return uint64(toInteger(x))
}

func (d directive) float(x float64) string {
	const usualPrecision = 6
	precision, size := d.precision, math.Abs(x)
	if precision < 0 {
		precision = usualPrecision
	}
	var digits string
	switch {
	case !isFinite(x) && inClass(d.verb, 'u'):
		digits = strings.ToUpper(nameOfNonFinite(size))
	case !isFinite(x):
		digits = nameOfNonFinite(size)
	case d.has("#"):
		digits = fmt.Sprintf("%#.*"+string(d.verb), precision, size)
	default:
		digits = strconv.FormatFloat(size, d.verb, precision, 64)
	}
	return d.pad(d.sign(math.Signbit(x)), digits, isFinite(x))
}
