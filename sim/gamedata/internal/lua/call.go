package lua

import (
	"strconv"

	"github.com/kbot-replay/kbot-replay/sim/defs/tdf"
)

// Builtin is a function written in Go.
type Builtin func(*Call) []Value

// Function is a Lua function or a Builtin.
type Function struct {
	body     *functionExpr // nil for a Builtin
	upvalues []*Value
	globals  *Table
	builtin  Builtin
	serial   uint32
}

// NewFunction returns a Builtin as a value.
func (m *Machine) NewFunction(run Builtin) *Function { return m.newFunction(Function{builtin: run}) }

// WithGlobals returns a compiled chunk as a new function that has other globals.
func (m *Machine) WithGlobals(chunk *Function, globals *Table) *Function {
	return m.newFunction(Function{body: chunk.body, globals: globals})
}

func (m *Machine) newFunction(f Function) *Function {
	m.Allocate(functionBytes + upvalueBytes*len(f.upvalues))
	m.objects++
	f.serial = m.objects
	return &f
}

// Call is a function while it runs.
type Call struct {
	*Machine
	Args []Value // of a Lua function, those that ... gives

	function *Function
	caller   *Call
	began    int64      // the machine's count of steps at that time
	inFile   *Call      // the innermost call, from this one outward, of a function in a file
	at       *tdf.Place // the line that is running
	callee   expr       // what that line calls, to name it in messages
	locals   []*Value
	results  []Value   // or the arguments of tail
	tail     *Function // to be called in place of this one
	replaced int       // how many calls have given way to this one
}

// Invoke calls a value.
func (m *Machine) Invoke(callee Value, args ...Value) []Value {
	function, args := m.callable(callee, args, nil)
	return m.run(function, args)
}

// callable returns the function that calling a value runs, and its arguments.
func (m *Machine) callable(callee Value, args []Value, from expr) (*Function, []Value) {
	if function, ok := callee.(*Function); ok {
		return function, args
	}
	function, ok := m.metamethod(callee, "__call").(*Function)
	if !ok {
		m.typeFault("call", callee, from)
	}
	return function, append([]Value{callee}, args...)
}

func (m *Machine) run(function *Function, args []Value) []Value {
	const levelsPerBuiltin = 400 // so that they nest about as deep as C functions may
	c := &Call{Machine: m, Args: args, function: function, caller: m.call, began: m.steps}
	if c.caller != nil {
		c.inFile = c.caller.inFile
	}
	depth := m.depth
	if function.body == nil {
		m.descend(levelsPerBuiltin)
		m.call = c
		c.results = function.builtin(c)
	} else {
		c.runLua()
	}
	m.Work(len(args) + len(c.results))
	m.call, m.depth = c.caller, depth
	return c.results
}

// runLua runs a Lua function, and then each that is called in tail position.
func (c *Call) runLua() {
	const valuesPerLevel = 8
	depth, outer := c.depth, c.inFile
	for {
		body := c.function.body
		c.descend(1 + (body.slots+len(c.Args))/valuesPerLevel)
		c.Work(1 + body.slots/valuesPerLevel)
		c.call, c.at = c, body.at
		c.inFile = outer
		if body.inFile {
			c.inFile = c
		}
		c.bindArguments(body)
		c.execute(body.block)
		if c.tail == nil {
			return
		}
		c.function, c.Args = c.tail, c.results
		c.tail, c.results = nil, nil
		c.depth = depth
		c.replaced++
	}
}

func (c *Call) bindArguments(body *functionExpr) {
	c.locals = make([]*Value, body.slots)
	c.declare(0, body.parameters, c.Args)
	c.Args = c.Args[min(body.parameters, len(c.Args)):]
	if body.variadic {
		var arg Value // Lua 5.0's table of arguments, for a function that never says ...
		if !body.usesDots {
			list := c.NewList(c.Args...)
			list.Set("n", float64(len(c.Args)))
			arg = list
		}
		c.locals[body.parameters] = &arg
	}
}

// declare makes a run of new local variables.
func (c *Call) declare(firstSlot, count int, values []Value) {
	c.Work(count)
	for i := range count {
		c.locals[firstSlot+i] = new(nth(values, i))
	}
}

// nth returns one of a list of values, or nil past its end.
func nth(values []Value, i int) Value {
	if i < len(values) {
		return values[i]
	}
	return nil
}

// outward returns the call some levels out from this one. It reports false past the outermost, and gives nil for a
// call that has given way to a tail call.
func (c *Call) outward(levels int) (*Call, bool) {
	for ; levels > 0 && c != nil; c = c.caller {
		c.Work(1)
		if levels <= c.replaced {
			return nil, true
		}
		levels -= 1 + c.replaced
	}
	return c, c != nil
}

// prefix returns what starts the message of an error in a call, which may be nil.
func (c *Call) prefix() string {
	if c == nil || c.at == nil {
		return ""
	}
	return c.at.File + ":" + strconv.Itoa(c.at.Line) + ": "
}

// CallersGlobals returns the globals of the innermost Lua function.
func (c *Call) CallersGlobals() *Table {
	for call := c; call != nil; call = call.caller {
		if call.function.body != nil {
			return call.function.globals
		}
	}
	return c.Globals
}

// writing returns the line of a file that is running, or nil.
func (m *Machine) writing() *tdf.Place {
	if m.call == nil || m.call.inFile == nil {
		return nil
	}
	return m.call.inFile.at
}
