package lua

import (
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/sim/defs/tdf"
)

func (m *Machine) openString() {
	library := m.Define(m.NewTable(), []Member{
		{"byte", stringByte},
		{"char", stringChar},
		{"find", stringFind},
		{"format", stringFormat},
		{"gmatch", stringGmatch},
		{"gsub", stringGsub},
		{"len", func(c *Call) []Value { return Return(float64(len(c.Text(1)))) }},
		{"lower", func(c *Call) []Value { return Return(c.Made(tdf.Lower(c.Text(1)))) }},
		{"match", stringMatch},
		{"rep", stringRep},
		{"reverse", stringReverse},
		{"sub", func(c *Call) []Value { return Return(c.Made(substring(c.Text(1), c.long(2), c.longOr(3, -1)))) }},
		{"upper", stringUpper},
	})
	library.Set("gfind", library.Get("gmatch"))
	m.Globals.Set("string", library)
	m.stringMeta = m.NewTable()
	m.stringMeta.Set("__index", library)
}

// fromStart turns a position that counts back from the end of a text into one that counts from 1.
func fromStart(text string, position int64) int64 {
	if position < 0 {
		return max(position+int64(len(text))+1, 0)
	}
	return position
}

func substring(text string, from, to int64) string {
	from, to = max(fromStart(text, from), 1), min(fromStart(text, to), int64(len(text)))
	if from > to {
		return ""
	}
	return text[from-1 : to]
}

func stringByte(c *Call) (codes []Value) {
	text, from := c.Text(1), c.longOr(2, 1)
	text = substring(text, from, c.longOr(3, from))
	if len(text) > maxResults {
		c.Raise("stack overflow (string slice too long)")
	}
	for _, b := range []byte(text) {
		codes = append(codes, float64(b))
	}
	return codes
}

func stringChar(c *Call) []Value {
	text := make([]byte, len(c.Args))
	for i := range text {
		code := c.short(i + 1)
		if code < 0 || code > 255 {
			c.badArgument(i+1, "invalid value")
		}
		text[i] = byte(code)
	}
	return Return(c.Made(string(text)))
}

func stringRep(c *Call) []Value {
	text, times := c.Text(1), max(c.short(2), 0)
	c.checkLength(int64(len(text)) * times)
	return Return(c.Made(strings.Repeat(text, int(times))))
}

func stringReverse(c *Call) []Value {
	text := []byte(c.Text(1))
	slices.Reverse(text)
	return Return(c.Made(string(text)))
}

func stringUpper(c *Call) []Value {
	text := []byte(c.Text(1))
	for i, b := range text {
		if inClass(b, 'l') {
			text[i] = b - 'a' + 'A'
		}
	}
	return Return(c.Made(string(text)))
}

// searchStart returns the offset in a text that the third argument names.
func (c *Call) searchStart(text string) int {
	return int(min(max(fromStart(text, c.longOr(3, 1))-1, 0), int64(len(text))))
}

func stringFind(c *Call) []Value {
	text, pattern := c.Text(1), c.Text(2)
	from := c.searchStart(text)
	c.Work(len(pattern))
	if Truth(c.Arg(4)) || !strings.ContainsAny(beforeNUL(pattern), "^$*+?.([%-") {
		i := c.indexOf(text[from:], pattern)
		if i < 0 {
			return Return(nil)
		}
		return Return(float64(from+i+1), float64(from+i+len(pattern)))
	}
	m := c.newMatcher(true)
	if !m.search(from) {
		return Return(nil)
	}
	return append(Return(float64(m.start+1), float64(m.end)), m.captured(false)...)
}

// indexOf is strings.Index, which it pays for.
func (c *Call) indexOf(text, wanted string) int {
	const bytesSearchedPerStep = 8
	i := strings.Index(text, wanted)
	if i >= 0 {
		text = text[:i]
	}
	c.Work(len(text) / bytesSearchedPerStep)
	return i
}

func stringMatch(c *Call) []Value {
	m := c.newMatcher(true)
	if !m.search(c.searchStart(m.text)) {
		return Return(nil)
	}
	return m.captured(true)
}

func stringGmatch(c *Call) []Value {
	m, from := c.newMatcher(false), 0
	c.Allocate(tableBytes)
	return Return(c.NewFunction(func(*Call) []Value {
		if !m.search(from) {
			return nil
		}
		from = max(m.end, m.start+1)
		return m.captured(true)
	}))
}

func stringGsub(c *Call) []Value {
	m := c.newMatcher(true)
	replacement, most := c.Arg(3), c.shortOr(4, int64(len(m.text))+1)
	if kind := TypeOf(replacement); kind == "nil" || kind == "boolean" {
		c.badArgument(3, "string/function/table expected")
	}
	var result []byte
	count, copied := int64(0), 0
	for from := 0; count < most && m.search(from); from = max(m.end, m.start+1) {
		count++
		held := len(result)
		result = c.write(result, m.text[copied:m.start])
		result = m.writeReplacement(result, replacement)
		c.Allocate(len(result) - held) // a replacement may run gsub in turn, while this result is held
		copied = m.end
		if m.anchored {
			break
		}
	}
	return Return(c.Made(string(c.write(result, m.text[copied:]))), float64(count))
}

func (m *matcher) writeReplacement(to []byte, replacement Value) []byte {
	var value Value
	switch replacement.(type) {
	case *Function:
		value = m.first(replacement, m.captured(true)...)
	case *Table:
		value = m.index(replacement, m.capture(0), nil)
	default:
		return m.writeTemplate(to, m.Describe(replacement))
	}
	if !Truth(value) {
		return m.write(to, m.text[m.start:m.end])
	}
	text, ok := m.toString(value)
	if !ok {
		m.Raise("invalid replacement value (a %s)", TypeOf(value))
	}
	return m.write(to, text)
}

// writeTemplate writes a replacement in which %0 stands for the match, and %1 to %9 for its captures.
func (m *matcher) writeTemplate(to []byte, template string) []byte {
	for {
		plain, rest, escaped := strings.Cut(template, "%")
		to = m.write(to, plain)
		switch {
		case !escaped:
			return to
		case rest == "":
			return m.write(to, "\x00") // C reads the end of the string
		case rest[0] == '0':
			to = m.write(to, m.text[m.start:m.end])
		case isDigit(rest[0]):
			to = m.write(to, m.Describe(m.capture(int(rest[0]-'1'))))
		default:
			to = m.write(to, rest[:1])
		}
		template = rest[1:]
	}
}
