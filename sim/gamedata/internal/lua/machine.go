// Package lua interprets Lua 5.1, with the same result on every machine.
//
// It follows the reference interpreter even where the language leaves a choice, as in the order of pairs, the length
// of a list with holes and the order of ties in a sort. There is no clock, file or address. Steps and memory are
// counted, not timed or measured.
//
// A source goes through scanner.go and the two parse files to a tree, whose nodes run themselves: see expressions.go
// and statements.go. The lib files hold the standard library.
//
// Go may fuse a product with a sum on some processors, so a product that feeds a sum is wrapped in float64(). Of
// package math, only the functions with exact results are used; package rounded has the rest.
package lua

import (
	"context"
	"fmt"

	"github.com/kbot-replay/kbot-replay/sim/defs/tdf"
)

// Machine is one Lua state. Whatever makes or touches a value must run inside [Machine.Protect], since both an error
// and a passed limit unwind the Go stack.
type Machine struct {
	Globals *Table
	// Reading is the place to blame for a limit that is passed while no Lua is running.
	Reading tdf.Place

	meter
	call       *Call // the innermost, or nil
	stringMeta *Table
	objects    uint32 // how many tables and functions have been made
	random     uint64 // the state of math.random
}

// New returns a machine with the standard library, which stops once ctx has ended.
func New(ctx context.Context) *Machine {
	m := &Machine{meter: meter{ctx: ctx, nextCheck: stepsPerCheck}}
	m.Globals = m.NewTable()
	m.openBase()
	m.openTable()
	m.openString()
	m.openMath()
	return m
}

// Error is what Lua has raised.
type Error struct {
	Value Value
	At    tdf.Place // the line of a file that was running, if one was
}

// Protect runs a function, and returns the error that Lua raised in it, if any. After a [Machine.Failure] it runs
// nothing, and if Lua was running it goes on unwinding, so that pcall cannot catch a limit.
func (m *Machine) Protect(run func()) (raised *Error) {
	call, depth := m.call, m.depth
	defer func() {
		if m.failure != nil && call != nil {
			return
		}
		switch cause := recover().(type) {
		case nil, halt:
		case *Error:
			raised = cause
		default:
			panic(cause)
		}
		m.call, m.depth = call, depth
	}()
	if m.failure == nil {
		run()
	}
	return nil
}

// Throw raises a value as an error.
func (m *Machine) Throw(value Value) {
	const stepsPerError = 50
	m.Work(stepsPerError + m.depth)
	panic(&Error{value, m.Where()})
}

// Raise raises a message, after the line that is running or that called the running Go function.
func (m *Machine) Raise(format string, args ...any) {
	call := m.call
	if call != nil && call.function.body == nil {
		call = call.caller
	}
	m.Throw(m.Made(call.prefix() + fmt.Sprintf(format, args...)))
}

// Where returns the line of a file that is running, if one is.
func (m *Machine) Where() tdf.Place {
	if at := m.writing(); at != nil {
		return *at
	}
	return tdf.Place{}
}
