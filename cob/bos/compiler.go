package bos

import (
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/cob"
	"github.com/kbot-replay/kbot-replay/cob/internal/op"
	"github.com/kbot-replay/kbot-replay/fixed/words"
)

// compiler parses tokens and emits code in one pass.
type compiler struct {
	*journal
	opts   Options
	habits habits
	tokens []token // those not yet read; the last one marks the end and stays
	last   token   // the one read most recently
	file   cob.File

	pieces, statics, scripts, locals scope
	sounds                           map[string]int
	calls                            []call
	literals                         []literal
	marks                            []mark
	signatures                       []signature

	loop    *loop // the innermost
	nesting int
	live    bool // the next word can be reached
}

// call is a use of a script's name, which may come before its definition.
type call struct {
	name token
	word int // the index of the operand to fill in
}

// scope numbers names in the order of their declaration, ignoring case.
type scope struct {
	what  string
	limit int
	names []string
	at    []position // where each is declared
	index map[string]int
}

func newScope(what string, limit int) scope {
	return scope{what: what, limit: limit, index: map[string]int{}}
}

func (s *scope) find(t token) (int, bool) {
	i, ok := s.index[strings.ToLower(t.text)]
	return i, ok
}

func newCompiler(tokens []token, opts Options, log *journal) *compiler {
	return &compiler{
		journal: log, opts: opts, tokens: tokens, file: cob.File{Version: 4, Code: make([]uint32, 0, len(tokens))},
		pieces:  newScope("piece", op.MaxPieces),
		statics: newScope("static variable", op.MaxStatics),
		scripts: newScope("script", op.MaxScripts),
		sounds:  map[string]int{},
	}
}

func (c *compiler) program() {
	for c.peek().kind != endOfInput {
		switch {
		case c.accept(";"):
		case c.accept("piece"):
			c.declareList(&c.pieces)
			c.expect(";")
		case c.accept("static-var"):
			c.declareList(&c.statics)
			c.expect(";")
		case c.peek().kind == word && c.tokens[1].is("("):
			c.script()
		case c.peek().is("\x04"), c.peek().is("\x06"):
			c.fail(c.peek().at, "this is compiled COB, not BOS source")
		default:
			t := c.next()
			c.fail(t.at, `found %v, want "piece", "static-var" or a script such as "Create() { ... }"`, t)
		}
	}
	for _, call := range c.calls {
		i, ok := c.scripts.find(call.name)
		if !ok {
			c.undefined("script ", call.name, c.scripts.names)
		}
		c.file.Code[call.word] = uint32(i)
	}
	c.file.Pieces, c.file.Statics = c.pieces.names, len(c.statics.names)
	if len(c.file.Sounds) > 0 {
		c.file.Version = 6
	}
}

// lone compiles one expression, as a script that returns its value.
func (c *compiler) lone() {
	c.file.Scripts = []cob.Script{{}}
	c.expression()
	c.emit(op.Return)
	if len(c.tokens) > 1 {
		c.unexpected("an operator or the end of the line")
	}
}

func (c *compiler) script() {
	name := c.declare(&c.scripts)
	c.file.Scripts = append(c.file.Scripts, cob.Script{Name: name.text, Entry: c.here()})
	c.locals, c.live = newScope("local variable", op.MaxLocals), true
	c.markStatement(name)
	c.expect("(")
	if !c.accept(")") {
		c.declareList(&c.locals)
		c.expect(")")
	}
	parameters := len(c.locals.names)
	c.expect("{")
	c.block()
	c.signatures = append(c.signatures, signature{c.locals.names, parameters})
	c.markImplied()
	// The original compiler looks only at the last word, even if that belongs to
	// a branch or to the script before.
	switch {
	case c.here() == 0 || op.Code(c.file.Code[c.here()-1]) != op.Return:
		c.returnNothing()
	case c.habits.endsEmptyScripts && c.here() == c.file.Scripts[len(c.file.Scripts)-1].Entry:
		c.returnNothing()
	case c.live:
		c.warn(c.last.at, `%v can run on into the next script, as with the original compiler; end it with "return 0;"`,
			name)
	}
	if len(c.file.Scripts) == 1 {
		c.attach(fragment{code: c.habits.banner})
	}
}

func (c *compiler) returnNothing() {
	if c.file.Version == 6 && !c.habits.pushesZero {
		c.emit(op.AllocLocal)
	} else {
		c.emit(op.Push, 0)
	}
	c.emit(op.Return)
}

func (c *compiler) declareList(s *scope) {
	for more := true; more; more = c.accept(",") {
		c.declare(s)
		if s == &c.locals {
			c.emit(op.AllocLocal)
		}
	}
}

// declare reads a new name. A repeated one takes a number too, as with the
// original compiler, but uses of it mean the first.
func (c *compiler) declare(s *scope) token {
	t := c.name("the name of a " + s.what)
	if len(s.names) == s.limit {
		c.fail(t.at, "more than the limit of %d %ss", s.limit, s.what)
	}
	if _, repeated := s.find(t); repeated {
		c.warn(t.at, "%s %v is declared again; only the first is used", s.what, t)
	} else {
		s.index[strings.ToLower(t.text)] = len(s.names)
	}
	s.names = append(s.names, t.text)
	s.at = append(s.at, t.at)
	return t
}

func (c *compiler) name(want string) token {
	if c.peek().kind != word {
		c.unexpected(want)
	}
	return c.next()
}

func (c *compiler) undefined(what string, t token, known ...[]string) {
	if c.err != nil {
		return
	}
	advice := words.Suggest(t.text, slices.Concat(known...))
	if advice == "" {
		advice = "; declare it, or include the header that does"
	}
	c.fail(t.at, "%s%v is not defined%s", what, t, advice)
}

func (c *compiler) peek() token {
	if c.err != nil {
		return token{}
	}
	return c.tokens[0]
}

func (c *compiler) next() token {
	c.last = c.peek()
	if len(c.tokens) > 1 {
		c.tokens = c.tokens[1:]
	}
	return c.last
}

func (c *compiler) accept(text string) bool {
	found := c.tokens[0].is(text) && c.err == nil
	if found {
		c.next()
	}
	return found
}

func (c *compiler) expect(text string) {
	switch t := c.peek(); {
	case c.accept(text):
	case text == ";" && t.at.line != c.last.at.line:
		c.fail(c.last.at, `missing ";" after %v`, c.last)
	default:
		c.unexpected(`"` + text + `"`)
	}
}

func (c *compiler) unexpected(want string) { c.fail(c.peek().at, "found %v, want %s", c.peek(), want) }

// descend bounds the parser's recursion. Each call is paired with one of ascend.
func (c *compiler) descend() {
	c.nesting++
	if c.nesting > maxNesting {
		c.fail(c.peek().at, "statements and expressions nest more than %d deep", maxNesting)
	}
}

func (c *compiler) ascend() { c.nesting-- }

func (c *compiler) here() int { return len(c.file.Code) }

func (c *compiler) emit(code op.Code, inline ...int) {
	c.file.Code = append(c.file.Code, uint32(code))
	for _, w := range inline {
		c.file.Code = append(c.file.Code, uint32(w))
	}
	if c.here() > op.MaxCode {
		c.fail(c.last.at, "the code is past the limit of %d words", op.MaxCode)
	}
	c.live = c.live && code != op.Return && code != op.Jump
}

// fragment is code that has been taken out, to be put in at a later place.
type fragment struct {
	code     []uint32
	start    int // where it was
	from, to int // its part of compiler.literals
}

// detach runs parse and returns its code instead of keeping it, for an operand
// that is written before another but evaluated after it. The code has no jumps.
func (c *compiler) detach(parse func()) fragment {
	f := fragment{start: c.here(), from: len(c.literals)}
	parse()
	f.code, f.to = slices.Clone(c.file.Code[f.start:]), len(c.literals)
	c.file.Code = c.file.Code[:f.start]
	return f
}

func (c *compiler) attach(f fragment) {
	for i := f.from; i < f.to; i++ {
		c.literals[i].word += int32(c.here() - f.start)
	}
	c.file.Code = append(c.file.Code, f.code...)
}

// jump is a forward jump whose target is not known yet.
type jump struct {
	word int
	live bool
}

func (c *compiler) jump(code op.Code) jump {
	j := jump{c.here() + 1, c.live}
	c.emit(code, 0)
	return j
}

// land makes jumps lead to the next word.
func (c *compiler) land(jumps ...jump) {
	for _, j := range jumps {
		c.file.Code[j.word] = uint32(c.here())
		c.live = c.live || j.live
	}
}
