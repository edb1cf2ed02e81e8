package lua

import "github.com/kbot-replay/kbot-replay/sim/defs/tdf"

// binaryOperators gives how tightly each operator binds on its left and on its right, and the metamethods of
// arithmetic.
var binaryOperators = map[string]struct {
	left, right int
	event       string
}{
	"or": {1, 1, ""}, "and": {2, 2, ""},
	"<": {3, 3, ""}, "<=": {3, 3, ""}, ">": {3, 3, ""}, ">=": {3, 3, ""}, "==": {3, 3, ""}, "~=": {3, 3, ""},
	"..": {5, 4, ""},
	"+":  {6, 6, "__add"}, "-": {6, 6, "__sub"},
	"*": {7, 7, "__mul"}, "/": {7, 7, "__div"}, "%": {7, 7, "__mod"},
	"^": {10, 9, "__pow"},
}

const unaryBinding = 8

func (p *parser) expressions() []expr {
	list := []expr{p.expression()}
	for p.accept(",") {
		list = append(list, p.expression())
		p.limit(len(list), maxListed, "expressions in a list")
	}
	return list
}

func (p *parser) expression() expr { return p.tighterThan(0) }

// tighterThan parses an expression, up to an operator that binds no more tightly than the given one.
func (p *parser) tighterThan(binding int) expr {
	p.nest()
	var e expr
	if operator := p.kind; p.accept("not") || p.accept("-") || p.accept("#") {
		operand := p.tighterThan(unaryBinding)
		e = &unaryExpr{p.previous, operator, operand}
	} else {
		e = p.simple()
	}
	for binaryOperators[p.kind].left > binding {
		operator := p.kind
		p.advance()
		right := p.tighterThan(binaryOperators[operator].right)
		e = &binaryExpr{p.previous, operator, binaryOperators[operator].event, e, right}
	}
	p.nesting--
	return e
}

func (p *parser) simple() expr {
	at, value := p.at, p.value
	switch {
	case p.accept(numberToken), p.accept(stringToken), p.accept("nil"):
		return &constantExpr{value}
	case p.accept("true"):
		return &constantExpr{true}
	case p.accept("false"):
		return &constantExpr{false}
	case p.accept("function"):
		return p.functionBody(at, nil)
	case p.kind == "{":
		return p.constructor()
	case p.kind == "...":
		if !p.hasDots {
			p.fail(p.text, "cannot use '...' outside a vararg function")
		}
		p.function.usesDots = true
		p.advance()
		return dotsExpr{}
	}
	e := p.suffixed()
	if paren, ok := e.(*parenExpr); ok {
		if _, cutsValues := paren.inner.(multiExpr); !cutsValues {
			return paren.inner
		}
	}
	return e
}

func (p *parser) variable() expr {
	name := p.name()
	if found := p.resolve(p.scope, name); found != nil {
		return found
	}
	return &globalExpr{p.previous, name}
}

// member parses the name after a dot or a colon.
func (p *parser) member(object expr) *indexExpr {
	at := p.at
	return &indexExpr{at: at, object: object, key: &constantExpr{p.name()}}
}

// suffixed parses a variable or an expression in parentheses, with any indexes and calls after it.
func (p *parser) suffixed() (e expr) {
	switch at := p.at; {
	case p.kind == nameToken:
		e = p.variable()
	case p.accept("("):
		e = &parenExpr{p.expression()}
		p.expectClosing(")", "(", at)
	default:
		p.fail(p.text, "unexpected symbol")
	}
	for {
		switch {
		case p.accept("."):
			e = p.member(e)
		case p.accept("["):
			key := p.expression()
			p.expect("]")
			e = &indexExpr{at: p.previous, object: e, key: key}
		case p.accept(":"):
			method := p.member(e)
			method.isMethod = true
			e = p.call(method)
		case p.kind == "(" || p.kind == "{" || p.kind == stringToken:
			e = p.call(e)
		default:
			return e
		}
	}
}

func (p *parser) call(callee expr) expr {
	call := &callExpr{at: p.at, callee: callee}
	switch p.kind {
	case "{", stringToken:
		call.args = []expr{p.simple()}
	case "(":
		if p.at.Line != p.previous.Line {
			p.fail(p.text, "ambiguous syntax (function call x new statement)")
		}
		p.advance()
		if p.kind != ")" {
			call.args = p.expressions()
		}
		p.expectClosing(")", "(", call.at)
	default:
		p.fail(p.text, "function arguments expected")
	}
	return call
}

func (p *parser) constructor() expr {
	table := &tableExpr{at: p.at}
	p.expect("{")
	endsInMulti := false
	for more := true; more && p.kind != "}"; more = p.accept(",") || p.accept(";") {
		f := field{key: p.fieldKey()}
		f.at = p.at
		f.value = p.expression()
		table.fields = append(table.fields, f)
		_, isMulti := f.value.(multiExpr)
		endsInMulti = isMulti && f.key == nil
		if f.key != nil {
			table.keyed++
		}
	}
	p.expectClosing("}", "{", table.at)
	table.items = len(table.fields) - table.keyed
	if endsInMulti {
		table.items--
	}
	return table
}

// fieldKey parses a constructor's field up to its value. It returns nil for an item of the list.
func (p *parser) fieldKey() (key expr) {
	switch {
	case p.accept("["):
		key = p.expression()
		p.expect("]")
	case p.kind == nameToken && p.isBeforeAssignment():
		key = &constantExpr{p.name()}
	default:
		return nil
	}
	p.expect("=")
	return key
}

func (p *parser) isBeforeAssignment() bool {
	ahead := p.scanner
	ahead.skipBlanks()
	return !ahead.skip("==") && ahead.skip("=")
}

// functionBody parses a function from its list of parameters on. A method has one parameter already.
func (p *parser) functionBody(at *tdf.Place, parameters []string) expr {
	function := &functionExpr{at: at, inFile: p.function.inFile}
	p.m.Allocate(functionBytes)
	p.scope = &scope{outer: p.scope, function: function}
	p.expect("(")
	for more := p.kind != ")"; more; more = !p.hasDots && p.accept(",") {
		if p.kind != nameToken && p.kind != "..." {
			p.fail(p.text, "<name> or '...' expected")
		}
		p.hasDots = p.accept("...")
		if !p.hasDots {
			parameters = append(parameters, p.name())
		}
	}
	p.expect(")")
	function.parameters, function.variadic = len(parameters), p.hasDots
	p.declare(parameters...)
	if function.variadic {
		p.declare("arg")
	}
	function.block = p.statements()
	p.expectClosing("end", "function", at)
	p.scope = p.outer
	return function
}
