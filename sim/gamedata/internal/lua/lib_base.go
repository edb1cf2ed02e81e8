package lua

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/kbot-replay/kbot-replay/sim/defs/tdf"
)

// maxResults is how many values a Builtin may return.
const maxResults = 8000

func (m *Machine) openBase() {
	next, nextItem := m.NewFunction(baseNext), m.NewFunction(baseNextItem)
	m.Globals.Set("_G", m.Globals)
	m.Globals.Set("_VERSION", "Lua 5.1")
	m.Define(m.Globals, []Member{
		{"assert", baseAssert},
		{"error", baseError},
		{"getfenv", baseGetfenv},
		{"getmetatable", baseGetmetatable},
		{"ipairs", func(c *Call) []Value { return Return(nextItem, c.Table(1), 0.0) }},
		{"load", baseLoad},
		{"loadstring", func(c *Call) []Value { return c.loadText(c.Text(1), c.TextOr(2, c.Text(1))) }},
		{"next", baseNext},
		{"pairs", func(c *Call) []Value { return Return(next, c.Table(1), nil) }},
		{"pcall", basePcall},
		{"rawequal", func(c *Call) []Value { return Return(c.rawEqual(c.present(1), c.present(2))) }},
		{"rawget", func(c *Call) []Value { return Return(c.Table(1).Get(c.present(2))) }},
		{"rawset", baseRawset},
		{"select", baseSelect},
		{"setfenv", baseSetfenv},
		{"setmetatable", baseSetmetatable},
		{"tonumber", baseTonumber},
		{"tostring", baseTostring},
		{"type", func(c *Call) []Value { return Return(TypeOf(c.present(1))) }},
		{"unpack", baseUnpack},
		{"xpcall", baseXpcall},
	})
}

func baseAssert(c *Call) []Value {
	if !Truth(c.present(1)) {
		c.Raise("%s", c.TextOr(2, "assertion failed!"))
	}
	return c.Args
}

func baseError(c *Call) []Value {
	thrown, level := c.Arg(1), c.shortOr(2, 1)
	if text, ok := c.toString(thrown); ok && level > 0 {
		blamed, _ := c.outward(int(level))
		thrown = c.Made(blamed.prefix() + text)
	}
	c.Throw(thrown)
	return nil
}

func basePcall(c *Call) (results []Value) {
	callee := c.present(1)
	if raised := c.Protect(func() { results = c.Invoke(callee, c.Args[1:]...) }); raised != nil {
		return Return(false, raised.Value)
	}
	return append(Return(true), results...)
}

func baseXpcall(c *Call) (results []Value) {
	handler := c.present(2)
	raised := c.Protect(func() { results = c.Invoke(c.Arg(1)) })
	if raised == nil {
		return append(Return(true), results...)
	}
	if c.Protect(func() { results = c.Invoke(handler, raised.Value) }) != nil {
		return Return(false, "error in error handling")
	}
	return Return(false, nth(results, 0))
}

// functionMeant returns the function that the first argument is, or that runs at that level of the stack.
func (c *Call) functionMeant() *Function {
	if function, ok := c.Arg(1).(*Function); ok {
		return function
	}
	level := c.shortOr(1, 1)
	if level < 0 {
		c.badArgument(1, "level must be non-negative")
	}
	call, exists := c.outward(int(level))
	if !exists {
		c.badArgument(1, "invalid level")
	} else if call == nil {
		c.Raise("no function environment for tail call at level %d", level)
	}
	return call.function
}

func baseGetfenv(c *Call) []Value {
	if function := c.functionMeant(); function.body != nil {
		return Return(function.globals)
	}
	return Return(c.Globals)
}

func baseSetfenv(c *Call) []Value {
	globals, function := c.Table(2), c.functionMeant()
	if level, ok := c.toNumber(c.Arg(1)); ok && level == 0 {
		c.Globals = globals
		return nil
	}
	if function.body == nil {
		c.Raise("'setfenv' cannot change environment of given object")
	}
	function.globals = globals
	return Return(function)
}

func baseGetmetatable(c *Call) []Value {
	meta := c.metatable(c.present(1))
	if meta == nil {
		return Return(nil)
	}
	if shown := meta.Get("__metatable"); shown != nil {
		return Return(shown)
	}
	return Return(meta)
}

func baseSetmetatable(c *Call) []Value {
	t := c.Table(1)
	meta, isTable := c.Arg(2).(*Table)
	if !isTable && (c.Arg(2) != nil || len(c.Args) < 2) {
		c.badArgument(2, "nil or table expected")
	}
	if c.metamethod(t, "__metatable") != nil {
		c.Raise("cannot change a protected metatable")
	}
	t.Meta = meta
	return Return(t)
}

func baseNext(c *Call) []Value {
	if key, value := c.Table(1).next(c.Arg(2)); key != nil {
		return Return(key, value)
	}
	return Return(nil)
}

func baseNextItem(c *Call) []Value {
	var key Value = float64(c.short(2) + 1)
	if value := c.Table(1).Get(key); value != nil {
		return Return(key, value)
	}
	return nil
}

func baseRawset(c *Call) []Value {
	c.Table(1).Set(c.present(2), c.present(3))
	return c.Args[:1]
}

func baseSelect(c *Call) []Value {
	count := int64(len(c.Args))
	if text, ok := c.Arg(1).(string); ok && strings.HasPrefix(text, "#") {
		return Return(float64(count - 1))
	}
	from := c.short(1)
	if from < 0 {
		from += count
	}
	if from < 1 {
		c.badArgument(1, "index out of range")
	}
	return c.Args[min(from, count):]
}

func baseUnpack(c *Call) (values []Value) {
	t := c.Table(1)
	from, to := c.shortOr(2, 1), c.shortOr(3, t.length())
	if to-from+1+int64(len(c.Args)) > maxResults {
		c.Raise("too many results to unpack")
	}
	for i := from; i <= to; i++ {
		values = append(values, t.item(i))
	}
	return values
}

func baseTostring(c *Call) []Value {
	if handler := c.metamethod(c.present(1), "__tostring"); handler != nil {
		return Return(c.first(handler, c.Arg(1)))
	}
	return Return(c.Describe(c.Arg(1)))
}

func baseTonumber(c *Call) []Value {
	var x float64
	var ok bool
	if base := c.shortOr(2, 10); base == 10 {
		x, ok = c.toNumber(c.present(1))
	} else if text := c.Text(1); base >= 2 && base <= 36 {
		c.Work(len(text))
		x, ok = parseInBase(text, int(base))
	} else {
		c.badArgument(2, "base out of range")
	}
	if !ok {
		return Return(nil)
	}
	return Return(x)
}

// parseInBase reads what C's strtoul does, with spaces round it.
func parseInBase(text string, base int) (float64, bool) {
	digits, negative := cutSign(tdf.Lower(strings.Trim(beforeNUL(text), spaces)))
	if base == 16 {
		digits = strings.TrimPrefix(digits, "0x")
	}
	n, err := strconv.ParseUint(digits, base, 64)
	if errors.Is(err, strconv.ErrRange) {
		return math.MaxUint64, true
	}
	if negative {
		n = -n
	}
	return fromUnsigned(n), err == nil
}

// fromUnsigned rounds once. Each half converts exactly, on any processor.
func fromUnsigned(n uint64) float64 { return math.Ldexp(float64(n>>32), 32) + float64(uint32(n)) }

func baseLoad(c *Call) []Value {
	reader, name := c.callback(1), c.TextOr(2, "=(load)")
	var source []byte
	raised := c.Protect(func() {
		for piece := c.first(reader); piece != nil && piece != ""; piece = c.first(reader) {
			text, ok := c.toString(piece)
			if !ok {
				c.Raise("reader function must return a string")
			}
			source = c.write(source, c.Made(text))
		}
	})
	if raised != nil {
		return Return(nil, raised.Value)
	}
	return c.loadText(string(source), name)
}

// loadText returns a source as a function, or nil and what is wrong with it.
func (c *Call) loadText(source, name string) (results []Value) {
	if raised := c.Protect(func() { results = Return(c.compile(chunkName(name), source, false)) }); raised != nil {
		return Return(nil, raised.Value)
	}
	return results
}

// chunkName returns what messages call a string that was compiled.
func chunkName(name string) string {
	const longest, longestQuoted = 59, 43
	if strings.HasPrefix(name, "=") || strings.HasPrefix(name, "@") {
		return name[1:min(len(name), 1+longest)]
	}
	shown := name[:min(len(name), longestQuoted)]
	if end := strings.IndexAny(shown, "\r\n"); end >= 0 {
		shown = shown[:end]
	}
	if shown != name {
		shown += "..."
	}
	return `[string "` + shown + `"]`
}
