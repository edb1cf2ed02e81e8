package bos

import (
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/cob/internal/op"
	"github.com/kbot-replay/kbot-replay/fixed/words"
)

// loop collects the jumps out of a loop's body.
type loop struct{ breaks, continues []jump }

// loopStep is the last clause of a "for", which runs after the body.
type loopStep struct {
	first token
	fragment
}

// block compiles the statements after a "{", and the "}".
func (c *compiler) block() {
	open := c.last
	for !c.accept("}") {
		if c.peek().kind == endOfInput {
			c.fail(open.at, `this "{" is never closed`)
			return
		}
		c.statement()
	}
}

func (c *compiler) statement() {
	c.descend()
	defer c.ascend()
	c.markStatement(c.peek())
	defer c.markImplied() // for what the statement round this one adds
	switch {
	case c.accept(";"):
	case c.accept("{"):
		c.block()
	case c.accept("if"):
		c.ifStatement()
	case c.accept("while"):
		top := c.here()
		c.parenthesised()
		c.loopBody(top, loopStep{})
	case c.accept("for"):
		c.forStatement()
	default:
		if !c.assignment() {
			c.command()
		}
		c.expect(";")
	}
}

func (c *compiler) ifStatement() {
	var ends []jump
	for {
		c.parenthesised()
		skip := c.jump(op.JumpIfZero)
		c.statement()
		if !c.accept("else") {
			c.land(skip)
			break
		}
		ends = append(ends, c.jump(op.Jump))
		c.land(skip)
		if !c.accept("if") {
			c.statement()
			break
		}
		c.markStatement(c.last)
	}
	c.land(ends...)
}

func (c *compiler) forStatement() {
	c.expect("(")
	c.assignment()
	c.expect(";")
	top := c.here()
	if c.peek().is(";") {
		c.emit(op.Push, 1)
	} else {
		c.expression()
	}
	c.expect(";")
	step := loopStep{first: c.peek()}
	step.fragment = c.detach(func() { c.assignment() })
	c.accept(";")
	if !c.accept(")") {
		c.unexpected(`an assignment or ")"`)
	}
	c.loopBody(top, step)
}

// loopBody follows the code of the loop's test, which starts at top.
func (c *compiler) loopBody(top int, step loopStep) {
	outer, l := c.loop, &loop{breaks: []jump{c.jump(op.JumpIfZero)}}
	c.loop = l
	c.statement()
	c.loop = outer
	c.land(l.continues...)
	if len(step.code) > 0 {
		c.mark(mark{pc: c.here(), at: step.first.at, implied: true})
		c.attach(step.fragment)
	}
	c.emit(op.Jump, top)
	c.land(l.breaks...)
}

// assignment compiles "v = e", "++v", "v++" and the like, if one comes next.
func (c *compiler) assignment() bool {
	if c.peek().kind <= endOfLine {
		return false
	}
	name, operator := c.tokens[0], c.tokens[1]
	if name.is("++") || name.is("--") {
		name, operator = operator, name
	}
	if name.kind != word || !operator.is("=") && !operator.is("++") && !operator.is("--") {
		return false
	}
	c.next()
	c.next()
	load, store, index := c.variable(name)
	if store == 0 {
		c.fail(name.at, "%v is a piece, and cannot be assigned to", name)
	}
	if operator.is("=") {
		c.expression()
	} else {
		c.emit(load, index)
		c.emit(op.Push, 1)
		c.emit(choose(operator.is("++"), op.Add, op.Sub))
	}
	c.emit(store, index)
	return true
}

func choose(first bool, a, b op.Code) op.Code {
	if first {
		return a
	}
	return b
}

// commands lists the keywords that begin a statement, for suggestions.
var commands = append([]string{
	"if", "while", "for", "var", "return", "break", "continue", "move", "turn", "spin", "show", "hide",
	"cache", "shade", "sleep", "signal", "explode", "set", "get",
}, hyphenated...)

// simple gives the opcode of a command whose only operand is a piece or a value.
var simple = map[string]op.Code{
	"show": op.Show, "hide": op.Hide, "cache": op.Cache, "dont-cache": op.DontCache,
	"shade": op.Shade, "dont-shade": op.DontShade, "dont-shadow": op.DontShadow,
	"sleep": op.Sleep, "signal": op.Signal, "set-signal-mask": op.SetMask, "drop-unit": op.Drop,
}

// command compiles a statement that begins with a keyword, up to its ";".
func (c *compiler) command() {
	t := c.next()
	switch keyword := strings.ToLower(t.text); keyword {
	case "var":
		c.declareList(&c.locals)
	case "return":
		c.result()
		c.emit(op.Return)
	case "break", "continue":
		c.leaveLoop(t)
	case "start-script", "call-script":
		name := c.name("the name of a script")
		n := c.arguments(op.MaxArgs)
		c.calls = append(c.calls, call{name, c.here() + 1})
		c.emit(choose(t.is("call-script"), op.Call, op.Start), 0, n)
	case "sleep", "signal", "set-signal-mask", "drop-unit":
		c.expression()
		c.emit(simple[keyword])
	case "set":
		c.valueTo()
		c.emit(op.Set)
	case "attach-unit":
		c.valueTo()
		c.emit(op.Push, 0)
		c.emit(op.Attach)
	case "get":
		c.get()
		c.emit(op.Pop)
	case "play-sound":
		c.playSound()
		c.emit(op.Pop)
	default:
		c.pieceCommand(t)
	}
}

// result compiles what follows "return".
func (c *compiler) result() {
	switch {
	case !c.peek().is(";"):
		c.expression()
	case c.habits.pushesZero:
		c.emit(op.Push, 0)
	default:
		c.emit(op.AllocLocal)
	}
}

func (c *compiler) pieceCommand(t token) {
	switch keyword := strings.ToLower(t.text); keyword {
	case "show", "hide", "cache", "dont-cache", "shade", "dont-shade", "dont-shadow":
		c.emit(simple[keyword], c.piece())
	case "move":
		c.moveOrTurn(op.Move, op.MoveNow)
	case "turn":
		c.moveOrTurn(op.Turn, op.TurnNow)
	case "spin":
		piece, axis := c.pieceAxis("around")
		c.expect("speed")
		speed := c.detach(c.expression)
		c.optional("accelerate")
		c.attach(speed)
		c.emit(op.Spin, piece, axis)
	case "stop-spin":
		piece, axis := c.pieceAxis("around")
		c.optional("decelerate")
		c.emit(op.StopSpin, piece, axis)
	case "wait-for-turn":
		piece, axis := c.pieceAxis("around")
		c.emit(op.WaitTurn, piece, axis)
	case "wait-for-move":
		piece, axis := c.pieceAxis("along")
		c.emit(op.WaitMove, piece, axis)
	case "explode":
		piece := c.piece()
		c.expect("type")
		c.expression()
		c.emit(op.Explode, piece)
	case "emit-sfx":
		c.expression()
		c.expect("from")
		c.emit(op.EmitSfx, c.piece())
	default:
		c.notAStatement(t)
	}
}

func (c *compiler) notAStatement(t token) {
	advice := words.Suggest(t.text, commands)
	if _, script := c.scripts.find(t); c.peek().is("(") && (script || advice == "") {
		advice = `; put "call-script" or "start-script" before a call, or "}" before a new script`
	}
	c.fail(t.at, "found %v, want a statement%s", t, advice)
}

func (c *compiler) leaveLoop(t token) {
	switch l := c.loop; {
	case l == nil:
		c.fail(t.at, "%v is outside any loop", t)
	case t.is("break"):
		l.breaks = append(l.breaks, c.jump(op.Jump))
	default:
		l.continues = append(l.continues, c.jump(op.Jump))
	}
}

func (c *compiler) moveOrTurn(gradual, now op.Code) {
	piece, axis := c.pieceAxis("to")
	target, code := c.detach(c.expression), now
	if c.accept("speed") {
		c.expression()
		code = gradual
	} else if !c.accept("now") {
		c.unexpected(`"speed" or "now"`)
	}
	c.attach(target)
	c.emit(code, piece, axis)
}

// valueTo compiles "e to e".
func (c *compiler) valueTo() {
	c.expression()
	c.expect("to")
	c.expression()
}

// optional compiles "keyword e", or 0 if that is left out.
func (c *compiler) optional(keyword string) {
	if c.accept(keyword) {
		c.expression()
	} else {
		c.emit(op.Push, 0)
	}
}

func (c *compiler) piece() int {
	t := c.name("the name of a piece")
	i, ok := c.pieces.find(t)
	if !ok {
		c.undefined("piece ", t, c.pieces.names)
	}
	return i
}

func (c *compiler) pieceAxis(preposition string) (piece, axis int) {
	piece = c.piece()
	c.expect(preposition)
	axis = slices.IndexFunc([]string{"x-axis", "y-axis", "z-axis"}, c.accept)
	if axis < 0 {
		c.unexpected(`"x-axis", "y-axis" or "z-axis"`)
	}
	return piece, axis
}
