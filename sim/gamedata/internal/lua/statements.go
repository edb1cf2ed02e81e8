package lua

import "github.com/kbot-replay/kbot-replay/sim/defs/tdf"

type statement interface{ exec(*Call) flow }

// flow says where to go after a statement.
type flow int

const (
	onward flow = iota
	outOfLoop
	outOfFunction
)

func (c *Call) execute(block []statement) flow {
	next := onward
	c.descend(1)
	for i := 0; i < len(block) && next == onward; i++ {
		c.Work(1)
		next = block[i].exec(c)
	}
	c.depth--
	return next
}

// afterLoop says where to go after a loop whose body was left early.
func (f flow) afterLoop() flow {
	if f == outOfLoop {
		return onward
	}
	return f
}

type localStatement struct {
	firstSlot, count int
	values           []expr
}

func (s *localStatement) exec(c *Call) flow {
	var room [4]Value
	c.declare(s.firstSlot, s.count, c.evalList(room[:0], s.values))
	return onward
}

type assignStatement struct {
	at              *tdf.Place
	targets, values []expr
}

// exec evaluates from left to right, and then assigns from right to left.
func (s *assignStatement) exec(c *Call) flow {
	type entry struct{ object, key Value }
	var roomForEntries [2]entry
	var roomForValues [2]Value
	entries := roomForEntries[:0]
	c.descend(len(s.targets))
	for _, target := range s.targets {
		var e entry
		if indexed, ok := target.(*indexExpr); ok {
			e = entry{c.eval(indexed.object), c.eval(indexed.key)}
		}
		entries = append(entries, e)
	}
	values := c.evalList(roomForValues[:0], s.values)
	for i, target := range s.targets {
		if indexed, ok := target.(*indexExpr); ok {
			entries[i] = entry{c.latest(indexed.object, entries[i].object), c.latest(indexed.key, entries[i].key)}
		}
	}
	c.at = s.at
	c.Work(len(s.targets))
	for i := len(s.targets) - 1; i >= 0; i-- {
		switch target := s.targets[i].(type) {
		case *indexExpr:
			c.setIndex(entries[i].object, entries[i].key, nth(values, i), target.object)
		case *globalExpr:
			c.setIndex(c.function.globals, target.name, nth(values, i), nil)
		default:
			*c.cell(target) = nth(values, i)
		}
	}
	c.depth -= len(s.targets)
	return onward
}

func (e *callExpr) exec(c *Call) flow {
	e.evalAll(c)
	return onward
}

type doStatement []statement

func (s doStatement) exec(c *Call) flow { return c.execute(s) }

// ifStatement runs the first branch whose condition holds.
type ifStatement []branch

type branch struct {
	condition expr // nil after else
	block     []statement
}

func (s ifStatement) exec(c *Call) flow {
	for _, b := range s {
		if b.condition == nil || Truth(c.eval(b.condition)) {
			return c.execute(b.block)
		}
	}
	return onward
}

// loopStatement is a while loop or a repeat loop. It has one of the two conditions.
type loopStatement struct {
	at           *tdf.Place
	while, until expr
	block        []statement
}

func (s *loopStatement) exec(c *Call) flow {
	c.at = s.at
	for s.while == nil || Truth(c.eval(s.while)) {
		if next := c.execute(s.block); next != onward {
			return next.afterLoop()
		}
		if s.until != nil && Truth(c.eval(s.until)) {
			break
		}
	}
	return onward
}

type numericForStatement struct {
	at                 *tdf.Place
	slot               int
	start, limit, step expr
	block              []statement
}

func (s *numericForStatement) exec(c *Call) flow {
	values := [...]Value{c.eval(s.start), c.eval(s.limit), c.eval(s.step)}
	c.at = s.at
	var numbers [len(values)]float64
	for i, role := range [...]string{"initial value", "limit", "step"} {
		x, ok := c.toNumber(values[i])
		if !ok {
			c.fault("'for' %s must be a number", role)
		}
		numbers[i] = x
	}
	start, limit, step := numbers[0], numbers[1], numbers[2]
	start -= step // the reference interpreter adds the step before the first pass too, which may round
	for x := start + step; step > 0 && x <= limit || !(step > 0) && x >= limit; x += step {
		c.Work(1)
		c.locals[s.slot] = new(Value(x))
		if next := c.execute(s.block); next != onward {
			return next.afterLoop()
		}
	}
	return onward
}

type genericForStatement struct {
	at *tdf.Place
	localStatement
	block []statement
}

func (s *genericForStatement) exec(c *Call) flow {
	values := c.evalList(nil, s.values)
	iterator, state, control := nth(values, 0), nth(values, 1), nth(values, 2)
	name := &localExpr{name: "(for generator)"}
	for {
		c.at, c.callee = s.at, name
		results := c.Invoke(iterator, state, control)
		control = nth(results, 0)
		if control == nil {
			return onward
		}
		c.declare(s.firstSlot, s.count, results)
		if next := c.execute(s.block); next != onward {
			return next.afterLoop()
		}
	}
}

type breakStatement struct{}

func (breakStatement) exec(*Call) flow { return outOfLoop }

type returnStatement []expr

func (s returnStatement) exec(c *Call) flow {
	c.results = c.evalList(nil, s)
	return outOfFunction
}

// tailCallStatement is return f(...), in which a Lua function takes the place of its caller.
type tailCallStatement struct{ call *callExpr }

func (s tailCallStatement) exec(c *Call) flow {
	function, args := s.call.prepare(c)
	if function.body == nil {
		c.results = c.run(function, args)
	} else {
		c.tail, c.results = function, args
	}
	return outOfFunction
}
