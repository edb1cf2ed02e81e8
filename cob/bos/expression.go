package bos

import (
	"strings"

	"github.com/kbot-replay/kbot-replay/cob/internal/op"
)

// operator is a binary operator. All group to the left, and a higher level
// binds more tightly.
type operator struct {
	level int
	code  op.Code
}

var operators = map[string]operator{
	"^^": {1, op.Xor}, "xor": {1, op.Xor},
	"||": {2, op.Or}, "or": {2, op.Or},
	"&&": {3, op.And}, "and": {3, op.And},
	"|":  {4, op.BitOr},
	"^":  {5, op.BitXor},
	"&":  {6, op.BitAnd},
	"==": {7, op.Equal}, "!=": {7, op.NotEqual},
	"<": {8, op.Less}, "<=": {8, op.LessEq}, ">": {8, op.Greater}, ">=": {8, op.GreaterEq},
	"+": {9, op.Add}, "-": {9, op.Sub},
	"*": {10, op.Mul}, "/": {10, op.Div}, "%": {10, op.Mod},
}

func binaryOperator(t token) (operator, bool) {
	if t.text == ";" || t.text == ")" || t.kind == word && len(t.text) > len("and") { // what mostly follows a term
		return operator{}, false
	}
	o, ok := operators[strings.ToLower(t.text)]
	return o, ok
}

func (c *compiler) expression() { c.binary(1) }

func (c *compiler) parenthesised() {
	c.expect("(")
	c.expression()
	c.expect(")")
}

// binary compiles terms joined by operators of at least the given level.
func (c *compiler) binary(level int) {
	c.term()
	for {
		o, ok := binaryOperator(c.peek())
		if !ok || o.level < level {
			return
		}
		c.next()
		c.binary(o.level + 1)
		c.emit(o.code)
	}
}

func (c *compiler) term() {
	c.descend()
	defer c.ascend()
	switch t := c.peek(); {
	case t.is("("):
		c.parenthesised()
	case c.accept("!"), c.accept("not"):
		c.term()
		c.emit(op.Not)
	case t.is("-") && c.tokens[1].kind != number:
		c.emit(op.Push, 0)
		c.next()
		c.term()
		c.emit(op.Sub)
	case t.kind == number, t.is("-"), t.is("+"):
		c.literal(plain)
	case c.accept("["):
		c.literal(linear)
		c.expect("]")
	case c.accept("<"):
		c.literal(angular)
		c.closeAngle()
	case t.kind == word:
		c.wordTerm(c.next())
	default:
		c.unexpected("a value")
	}
}

func (c *compiler) wordTerm(t token) {
	switch strings.ToLower(t.text) {
	case "true":
		c.emit(op.Push, 1)
	case "false":
		c.emit(op.Push, 0)
	case "rand":
		if c.arguments(2) != 2 {
			c.fail(t.at, "rand takes two arguments: the lowest and the highest result")
		}
		c.emit(op.Rand)
	case "get":
		c.get()
	case "play-sound":
		c.playSound()
	case "unknown_unit_value": // how decompilers write a port that has no name
		c.parenthesised()
	default:
		load, _, index := c.variable(t)
		c.emit(load, index)
	}
}

// closeAngle reads the ">" of an angle, which the scanner joins to the first
// half of a "==" that follows it.
func (c *compiler) closeAngle() {
	if c.peek().is(">=") && c.tokens[1].is("=") && !c.tokens[1].spaced {
		c.tokens[0].text, c.tokens[1].text = ">", "=="
	}
	c.expect(">")
}

// variable finds a name. A piece reads as its index and has no store.
func (c *compiler) variable(t token) (load, store op.Code, index int) {
	if i, ok := c.locals.find(t); ok {
		return op.PushLocal, op.PopLocal, i
	}
	if i, ok := c.statics.find(t); ok {
		return op.PushStatic, op.PopStatic, i
	}
	i, ok := c.pieces.find(t)
	if !ok {
		c.undefined("", t, c.locals.names, c.statics.names, c.pieces.names, c.macroNames)
	}
	return op.Push, 0, i
}

// arguments compiles a list in parentheses and returns its length.
func (c *compiler) arguments(limit int) (n int) {
	c.expect("(")
	if c.accept(")") {
		return 0
	}
	for more := true; more; more = c.accept(",") {
		n++
		if n > limit {
			c.fail(c.peek().at, "more than the limit of %d arguments", limit)
		}
		c.expression()
	}
	c.expect(")")
	return n
}

// get compiles what follows the keyword.
func (c *compiler) get() {
	const arity = 4
	at := c.last.at
	c.term()
	if !c.peek().is("(") {
		if _, follows := binaryOperator(c.peek()); follows {
			c.warn(at,
				`only %v is taken as the port, but the original compiler takes all that follows; write "(get PORT)"`,
				c.last)
		}
		c.emit(op.GetValue)
		return
	}
	for n := c.arguments(arity); n < arity; n++ {
		c.emit(op.Push, 0)
	}
	c.emit(op.Get)
}

// playSound compiles what follows the keyword.
func (c *compiler) playSound() {
	c.expect("(")
	if c.peek().kind != quoted {
		c.unexpected("the name of a sound, in quotes")
		return
	}
	t := c.next()
	name := t.unquoted()
	i, known := c.sounds[name]
	if !known {
		i, c.file.Sounds = len(c.file.Sounds), append(c.file.Sounds, name)
		c.sounds[name] = i
	}
	if i == op.MaxSounds {
		c.fail(t.at, "more than the limit of %d sounds", op.MaxSounds)
	}
	if strings.Contains(name, "\x00") {
		c.fail(t.at, "the name of a sound cannot hold a NUL")
	}
	c.expect(",")
	c.expression()
	c.expect(")")
	c.emit(op.PlaySound, i)
}
