package lua

import (
	"math/bits"

	"github.com/kbot-replay/kbot-replay/sim/defs/tdf"
)

// expr is an expression. It is run through Call.eval, which counts it.
type expr interface{ eval(*Call) Value }

// multiExpr is an expression that gives all its values at the end of a list.
type multiExpr interface{ evalAll(*Call) []Value }

func (c *Call) eval(e expr) Value {
	c.descend(1)
	v := e.eval(c)
	c.depth--
	return v
}

// evalList appends the values of a list of expressions.
func (c *Call) evalList(values []Value, list []expr) []Value {
	c.descend(len(list))
	for i, e := range list {
		if multi, ok := e.(multiExpr); ok && i == len(list)-1 {
			values = append(values, multi.evalAll(c)...)
		} else {
			values = append(values, c.eval(e))
		}
	}
	c.depth -= len(list)
	return values
}

// latest returns the value of an operand at the moment that it is used. The reference interpreter reads a local
// variable only then, so it sees what a call in a later operand has assigned.
func (c *Call) latest(operand expr, earlier Value) Value {
	if local, ok := operand.(*localExpr); ok {
		return *c.locals[local.slot]
	}
	return earlier
}

// nameOf says what a message calls an expression. The kind is empty if it has no name.
func nameOf(e expr) (kind, name string) {
	switch e := e.(type) {
	case *localExpr:
		return "local", e.name
	case *upvalueExpr:
		return "upvalue", e.name
	case *globalExpr:
		return "global", e.name.(string)
	case *parenExpr:
		return nameOf(e.inner)
	case *indexExpr:
		kind, name = "field", "?"
		if e.isMethod {
			kind = "method"
		}
		if key, ok := e.key.(*constantExpr); ok && TypeOf(key.value) == "string" {
			name = key.value.(string)
		}
		return kind, name
	}
	return "", "?"
}

type constantExpr struct{ value Value }

func (e *constantExpr) eval(*Call) Value { return e.value }

type localExpr struct {
	name string
	slot int
}

func (e *localExpr) eval(c *Call) Value { return *c.locals[e.slot] }

type upvalueExpr struct {
	name  string
	index int
}

func (e *upvalueExpr) eval(c *Call) Value { return *c.function.upvalues[e.index] }

type globalExpr struct {
	at   *tdf.Place
	name Value
}

func (e *globalExpr) eval(c *Call) Value {
	c.at = e.at
	return c.index(c.function.globals, e.name, nil)
}

type indexExpr struct {
	at          *tdf.Place
	object, key expr
	isMethod    bool // it is the callee of object:key()
}

func (e *indexExpr) eval(c *Call) Value {
	object, key := c.eval(e.object), c.eval(e.key)
	c.at = e.at
	return c.index(c.latest(e.object, object), key, e.object)
}

type parenExpr struct{ inner expr }

func (e *parenExpr) eval(c *Call) Value { return c.eval(e.inner) }

type dotsExpr struct{}

func (dotsExpr) eval(c *Call) Value { return c.Arg(1) }

func (dotsExpr) evalAll(c *Call) []Value {
	c.Work(len(c.Args))
	return c.Args
}

type callExpr struct {
	at     *tdf.Place
	callee expr
	args   []expr
}

func (e *callExpr) eval(c *Call) Value { return nth(e.evalAll(c), 0) }

func (e *callExpr) evalAll(c *Call) []Value { return c.run(e.prepare(c)) }

// prepare does all but the call itself.
func (e *callExpr) prepare(c *Call) (*Function, []Value) {
	var callee Value
	args := make([]Value, 0, len(e.args)+1)
	if method, ok := e.callee.(*indexExpr); ok && method.isMethod {
		args = append(args, c.eval(method.object))
		c.at = method.at
		callee = c.index(args[0], c.eval(method.key), method.object)
	} else {
		callee = c.eval(e.callee)
	}
	args = c.evalList(args, e.args)
	c.at, c.callee = e.at, e.callee
	return c.callable(callee, args, e.callee)
}

type unaryExpr struct {
	at       *tdf.Place
	operator string
	operand  expr
}

func (e *unaryExpr) eval(c *Call) Value {
	v := c.eval(e.operand)
	c.at = e.at
	switch e.operator {
	case "not":
		return !Truth(v)
	case "-":
		return c.arithmetic("__unm", v, v, e.operand, e.operand)
	}
	switch v := v.(type) {
	case string:
		return float64(len(v))
	case *Table:
		return float64(v.length())
	}
	c.typeFault("get length of", v, e.operand)
	return nil
}

type binaryExpr struct {
	at          *tdf.Place
	operator    string
	event       string // the metamethod, if the operator is arithmetic
	left, right expr
}

func (e *binaryExpr) eval(c *Call) Value {
	a := c.eval(e.left)
	if e.operator == "and" || e.operator == "or" {
		if Truth(a) == (e.operator == "or") {
			return a
		}
		return c.eval(e.right)
	}
	b := c.eval(e.right)
	c.at = e.at
	if e.operator == ".." {
		return c.concatenate(a, b, e.left, e.right)
	}
	a = c.latest(e.left, a)
	switch e.operator {
	case "==", "~=":
		return c.equal(a, b) == (e.operator == "==")
	case "<", "<=":
		return c.less(a, b, e.operator == "<=")
	case ">", ">=":
		return c.less(b, a, e.operator == ">=")
	}
	return c.arithmetic(e.event, a, b, e.left, e.right)
}

type functionExpr struct {
	at         *tdf.Place
	block      []statement
	captures   []expr // the locals and upvalues of the enclosing function that are this one's upvalues
	parameters int
	slots      int  // for local variables
	variadic   bool // it has the local variable arg after its parameters
	usesDots   bool
	inFile     bool // and not in a string
}

func (e *functionExpr) eval(c *Call) Value {
	upvalues := make([]*Value, len(e.captures))
	for i, variable := range e.captures {
		upvalues[i] = c.cell(variable)
	}
	return c.newFunction(Function{body: e, upvalues: upvalues, globals: c.function.globals})
}

// cell returns where a local variable or an upvalue is kept.
func (c *Call) cell(variable expr) *Value {
	if local, ok := variable.(*localExpr); ok {
		return c.locals[local.slot]
	}
	return c.function.upvalues[variable.(*upvalueExpr).index]
}

type tableExpr struct {
	at     *tdf.Place
	fields []field
	items  int // how many fields have no key, apart from a last one that gives any number of values
	keyed  int
}

type field struct {
	at         *tdf.Place
	key, value expr // the key is nil for an item of the list
}

// itemsPerBatch is how many items of a constructor are stored at a time. An item thus wins over a field with the same
// key, unless that comes after the item's batch.
const itemsPerBatch = 50

func (e *tableExpr) eval(c *Call) Value {
	const levelsPerBatch = 4
	c.descend(levelsPerBatch)
	c.at = e.at
	t := c.NewTable()
	t.resize(roundSize(e.items), roundSize(e.keyed))
	var batch []slot
	stored := 0
	store := func() {
		if stored+len(batch) > len(t.array) {
			t.resize(stored+len(batch), len(t.nodes))
		}
		stored += copy(t.array[stored:], batch)
		batch = batch[:0]
	}
	for i, f := range e.fields {
		if len(batch) == itemsPerBatch {
			store()
		}
		if multi, ok := f.value.(multiExpr); ok && f.key == nil && i == len(e.fields)-1 {
			for _, v := range multi.evalAll(c) {
				batch = append(batch, slot{v, c.writingAt(f.at)})
			}
		} else if f.key == nil {
			batch = append(batch, slot{c.eval(f.value), c.writingAt(f.at)})
		} else {
			key, value := c.eval(f.key), c.eval(f.value)
			at := c.writingAt(f.at)
			*t.claim(c.latest(f.key, key)) = slot{value, at}
		}
	}
	store()
	c.depth -= levelsPerBatch
	return t
}

// writingAt moves to a line, and returns the line of a file that is then running.
func (c *Call) writingAt(at *tdf.Place) *tdf.Place {
	c.at = at
	return c.writing()
}

// roundSize rounds a constructor's size up to four significant bits, as the reference interpreter's bytecode does.
func roundSize(size int) int {
	unit := 1 << max(bits.Len(uint(size))-4, 0)
	return (size + unit - 1) / unit * unit
}
