package lua

import "fmt"

// This file has what a Builtin needs to read its arguments, which count from 1.

// Return makes the results of a Builtin.
func Return(values ...Value) []Value { return values }

// Arg returns an argument, or nil if there are too few.
func (c *Call) Arg(n int) Value { return nth(c.Args, n-1) }

// present returns an argument that may be nil, but must be given.
func (c *Call) present(n int) Value {
	if n > len(c.Args) {
		c.badArgument(n, "value expected")
	}
	return c.Arg(n)
}

// Text returns an argument that must be a string or a number.
func (c *Call) Text(n int) string {
	text, ok := c.toString(c.Arg(n))
	c.expect(ok, n, "string")
	return text
}

// TextOr is Text for an optional argument.
func (c *Call) TextOr(n int, otherwise string) string {
	if c.Arg(n) == nil {
		return otherwise
	}
	return c.Text(n)
}

// Number returns an argument that must be a number, or a string that spells one.
func (c *Call) Number(n int) float64 {
	x, ok := c.toNumber(c.Arg(n))
	c.expect(ok, n, "number")
	return x
}

// Table returns an argument that must be a table.
func (c *Call) Table(n int) *Table {
	t, ok := c.Arg(n).(*Table)
	c.expect(ok, n, "table")
	return t
}

func (c *Call) callback(n int) *Function {
	f, ok := c.Arg(n).(*Function)
	c.expect(ok, n, "function")
	return f
}

// long returns an argument without its fraction.
func (c *Call) long(n int) int64 { return toInteger(c.Number(n)) }

func (c *Call) longOr(n int, otherwise int64) int64 {
	if c.Arg(n) == nil {
		return otherwise
	}
	return c.long(n)
}

// short is long, wrapped to the 32 bits of C's int.
func (c *Call) short(n int) int64 { return int64(int32(c.long(n))) }

func (c *Call) shortOr(n int, otherwise int64) int64 { return int64(int32(c.longOr(n, otherwise))) }

func (c *Call) expect(ok bool, n int, wanted string) {
	if ok {
		return
	}
	got := "no value"
	if n <= len(c.Args) {
		got = TypeOf(c.Arg(n))
	}
	c.badArgument(n, fmt.Sprintf("%s expected, got %s", wanted, got))
}

func (c *Call) badArgument(n int, why string) {
	kind, name := "", "?"
	if c.caller != nil {
		kind, name = nameOf(c.caller.callee)
	}
	if kind == "method" {
		n--
	}
	if n == 0 {
		c.Raise("calling '%s' on bad self (%s)", name, why)
	}
	c.Raise("bad argument #%d to '%s' (%s)", n, name, why)
}

// Member is a named Builtin of a library.
type Member struct {
	Name string
	Run  Builtin
}

// Define puts functions in a table, and returns the table.
func (m *Machine) Define(t *Table, members []Member) *Table {
	for _, member := range members {
		t.Set(member.Name, m.NewFunction(member.Run))
	}
	return t
}
