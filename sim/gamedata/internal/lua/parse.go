package lua

import (
	"slices"

	"github.com/kbot-replay/kbot-replay/sim/defs/tdf"
)

// This file parses statements, and keeps track of variables.

// The reference interpreter's limits on a source.
const (
	maxNesting  = 200
	maxLocals   = 200
	maxUpvalues = 60
	maxListed   = 250 // expressions in one list
)

// Compile returns the text of a file as a function, or raises its syntax error.
func (m *Machine) Compile(name, source string) *Function { return m.compile(name, source, true) }

func (m *Machine) compile(name, source string, inFile bool) *Function {
	const bytesScannedPerStep = 4
	m.Work(len(source) / bytesScannedPerStep)
	m.Allocate(len(source))
	p := &parser{scanner: scanner{m: m, source: source, at: &tdf.Place{File: name, Line: 1}}}
	body := &functionExpr{at: p.at, inFile: inFile}
	p.scope = &scope{function: body, hasDots: true}
	p.advance()
	body.block = p.statements()
	p.expect(endToken)
	return m.newFunction(Function{body: body, globals: m.Globals})
}

type parser struct {
	scanner
	*scope
	nesting int
}

// scope is a function that is being parsed.
type scope struct {
	outer    *scope
	function *functionExpr
	locals   []string // those in sight, by slot
	upvalues []string
	loops    int // how many enclose the present statement
	hasDots  bool
}

func (p *parser) accept(kind string) bool {
	found := p.kind == kind
	if found {
		p.advance()
	}
	return found
}

func (p *parser) expect(kind string) {
	if !p.accept(kind) {
		p.fail(p.text, "'%s' expected", kind)
	}
}

// expectClosing is expect for the token that closes what another has opened.
func (p *parser) expectClosing(kind, opener string, opened *tdf.Place) {
	if p.kind != kind && opened.Line != p.at.Line {
		p.fail(p.text, "'%s' expected (to close '%s' at line %d)", kind, opener, opened.Line)
	}
	p.expect(kind)
}

func (p *parser) name() string {
	name := p.text
	p.expect(nameToken)
	return name
}

func (p *parser) limit(count, most int, what string) {
	if count > most {
		p.fail(p.text, "more than %d %s", most, what)
	}
}

// nest enters a block or an expression. The caller lowers nesting when it leaves.
func (p *parser) nest() {
	p.nesting++
	p.limit(p.nesting, maxNesting, "levels of nesting")
}

// declare brings local variables into sight, and returns the slot of the first.
func (p *parser) declare(names ...string) int {
	p.locals = append(p.locals, names...)
	p.limit(len(p.locals), maxLocals, "local variables")
	p.function.slots = max(p.function.slots, len(p.locals))
	return len(p.locals) - len(names)
}

// resolve returns the local variable or upvalue that a name means in a function, or nil for a global.
func (p *parser) resolve(s *scope, name string) expr {
	const namesPerStep = 8
	if s == nil {
		return nil
	}
	p.m.Work(1 + (len(s.locals)+len(s.upvalues))*(1+len(name)/bytesPerStep)/namesPerStep)
	for slot, local := range slices.Backward(s.locals) {
		if local == name {
			return &localExpr{name, slot}
		}
	}
	if i := slices.Index(s.upvalues, name); i >= 0 {
		return &upvalueExpr{name, i}
	}
	captured := p.resolve(s.outer, name)
	if captured == nil {
		return nil
	}
	p.m.Allocate(tokenBytes)
	s.upvalues, s.function.captures = append(s.upvalues, name), append(s.function.captures, captured)
	p.limit(len(s.upvalues), maxUpvalues, "upvalues")
	return &upvalueExpr{name, len(s.upvalues) - 1}
}

func (p *parser) atEndOfBlock() bool {
	return slices.Contains([]string{"end", "else", "elseif", "until", endToken}, p.kind)
}

// statements parses a block, and leaves its variables in sight.
func (p *parser) statements() (block []statement) {
	p.nest()
	for last := false; !last && !p.atEndOfBlock(); p.accept(";") {
		last = p.kind == "return" || p.kind == "break"
		block = append(block, p.statement())
	}
	p.nesting--
	return block
}

func (p *parser) block() []statement {
	outside := len(p.locals)
	block := p.statements()
	p.locals = p.locals[:outside]
	return block
}

// loopBody parses do ... end, in which the variables of a loop are in sight.
func (p *parser) loopBody(opener string, opened *tdf.Place, variables ...string) []statement {
	p.expect("do")
	outside := p.declare(variables...)
	p.loops++
	block := p.statements()
	p.loops--
	p.locals = p.locals[:outside]
	p.expectClosing("end", opener, opened)
	return block
}

func (p *parser) statement() statement {
	at := p.at
	switch {
	case p.accept("if"):
		return p.ifStatement(at)
	case p.accept("while"):
		return &loopStatement{at: at, while: p.expression(), block: p.loopBody("while", at)}
	case p.accept("repeat"):
		return p.repeatStatement(at)
	case p.accept("for"):
		return p.forStatement(at)
	case p.accept("do"):
		block := p.block()
		p.expectClosing("end", "do", at)
		return doStatement(block)
	case p.accept("function"):
		return p.functionStatement(at)
	case p.accept("local"):
		return p.localStatement(at)
	case p.accept("return"):
		return p.returnStatement()
	case p.accept("break"):
		if p.loops == 0 {
			p.fail(p.text, "no loop to break")
		}
		return breakStatement{}
	}
	return p.callOrAssignment(at)
}

func (p *parser) ifStatement(at *tdf.Place) statement {
	var branches ifStatement
	for more := true; more; more = p.accept("elseif") {
		condition := p.expression()
		p.expect("then")
		branches = append(branches, branch{condition, p.block()})
	}
	if p.accept("else") {
		branches = append(branches, branch{nil, p.block()})
	}
	p.expectClosing("end", "if", at)
	return branches
}

func (p *parser) repeatStatement(at *tdf.Place) statement {
	outside := len(p.locals)
	p.loops++
	loop := &loopStatement{at: at, block: p.statements()}
	p.loops--
	p.expectClosing("until", "repeat", at)
	loop.until = p.expression()
	p.locals = p.locals[:outside]
	return loop
}

func (p *parser) names() []string {
	names := []string{p.name()}
	for p.accept(",") {
		names = append(names, p.name())
	}
	return names
}

func (p *parser) forStatement(at *tdf.Place) statement {
	names, slot := p.names(), len(p.locals)
	if len(names) == 1 && p.accept("=") {
		loop := &numericForStatement{at: at, slot: slot, start: p.expression(), step: &constantExpr{1.0}}
		p.expect(",")
		loop.limit = p.expression()
		if p.accept(",") {
			loop.step = p.expression()
		}
		loop.block = p.loopBody("for", at, names...)
		return loop
	}
	if len(names) == 1 && p.kind != "in" {
		p.fail(p.text, "'=' or 'in' expected")
	}
	p.expect("in")
	variables := localStatement{slot, len(names), p.expressions()}
	return &genericForStatement{at, variables, p.loopBody("for", at, names...)}
}

func (p *parser) functionStatement(at *tdf.Place) statement {
	target := p.variable()
	for p.accept(".") {
		target = p.member(target)
	}
	var parameters []string
	if p.accept(":") {
		target, parameters = p.member(target), []string{"self"}
	}
	return &assignStatement{at, []expr{target}, []expr{p.functionBody(at, parameters)}}
}

func (p *parser) localStatement(at *tdf.Place) statement {
	if p.accept("function") { // it is in sight of itself
		name := p.name()
		slot := p.declare(name)
		define := &assignStatement{at, []expr{&localExpr{name, slot}}, []expr{p.functionBody(at, nil)}}
		return doStatement{&localStatement{firstSlot: slot, count: 1}, define}
	}
	names := p.names()
	var values []expr
	if p.accept("=") {
		values = p.expressions()
	}
	return &localStatement{p.declare(names...), len(names), values}
}

func (p *parser) returnStatement() statement {
	if p.atEndOfBlock() || p.kind == ";" {
		return returnStatement(nil)
	}
	values := p.expressions()
	if call, ok := values[0].(*callExpr); ok && len(values) == 1 {
		return tailCallStatement{call}
	}
	return returnStatement(values)
}

func (p *parser) callOrAssignment(at *tdf.Place) statement {
	target := p.suffixed()
	if call, ok := target.(*callExpr); ok {
		return call
	}
	s := &assignStatement{at: at}
	for {
		switch target := target.(type) {
		case *callExpr, *parenExpr:
			p.fail(p.text, "syntax error")
		case *localExpr:
			p.m.Work(len(s.targets))
			readEarly(s.targets, target)
		}
		s.targets = append(s.targets, target)
		p.limit(len(s.targets), maxListed, "variables in an assignment")
		if !p.accept(",") {
			break
		}
		target = p.suffixed()
	}
	p.expect("=")
	s.values = p.expressions()
	return s
}

// readEarly hides a variable from Call.latest in the earlier targets of an assignment to it, as in t[i], i = ...
func readEarly(targets []expr, variable *localExpr) {
	hide := func(operand expr) expr {
		if local, ok := operand.(*localExpr); ok && local.slot == variable.slot {
			return &parenExpr{operand}
		}
		return operand
	}
	for _, target := range targets {
		if indexed, ok := target.(*indexExpr); ok {
			indexed.object, indexed.key = hide(indexed.object), hide(indexed.key)
		}
	}
}
