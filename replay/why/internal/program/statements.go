package program

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"strings"
)

// step adds the site of a step, whose text is a range within a node. It returns the probe call that
// marks the start of the step.
func (f *fileProber) step(role Role, from, to token.Pos, node ast.Node) (site *Site, begin string) {
	site = &Site{Position: f.position(from), Role: role, Within: f.within, LastLine: f.position(to).Line}
	site.Tokens = f.tokens(from, to, node)
	if role != Iteration {
		f.function.Steps = append(f.function.Steps, site)
	}
	number := f.add(site)
	if role == Entry {
		return site, fmt.Sprintf("%s := %s.Enter(%d)", frameName, runtimeName, number)
	}
	return site, fmt.Sprintf("%s.At(%d)", frameName, number)
}

// stepOfNode adds a step for a whole node, and inserts its probe call before it.
func (f *fileProber) stepOfNode(role Role, node ast.Node) *Site {
	site, begin := f.step(role, node.Pos(), node.End(), node)
	f.insert(node.Pos(), "%s; ", begin)
	return site
}

func (f *fileProber) probeFunction(receiver *ast.FieldList, signature *ast.FuncType, body *ast.BlockStmt) {
	outerWithin, outerResults := f.within, f.results
	f.within = nil
	entry, begin := f.step(Entry, signature.Params.Pos(), signature.End(), signature)
	calls := []string{begin}
	for _, name := range append(namesOf(receiver), namesOf(signature.Params)...) {
		calls = append(calls, f.noteVariable(entry, Parameter, name, false))
	}
	f.within = entry
	f.results = namesOf(signature.Results)
	leave := []string{"0"}
	for i, name := range f.nameResults(signature.Results) {
		number := f.value(entry, &Site{Position: entry.Position, Role: Result, Source: "the result"})
		if i == 0 {
			leave[0] = fmt.Sprint(number)
		}
		leave = append(leave, "&"+name)
	}
	f.insert(body.Lbrace+1, "%s; defer %s.Leave(%s); ", strings.Join(calls, "; "), frameName, strings.Join(leave, ", "))
	f.block(body.List)
	f.within, f.results = outerWithin, outerResults
}

// namesOf returns the names in a field list, except blank ones.
func namesOf(fields *ast.FieldList) (names []*ast.Ident) {
	if fields == nil {
		return nil
	}
	for _, field := range fields.List {
		for _, name := range field.Names {
			if name.Name != "_" {
				names = append(names, name)
			}
		}
	}
	return names
}

// nameResults gives every result a name, and returns those.
func (f *fileProber) nameResults(results *ast.FieldList) (names []string) {
	if results == nil {
		return nil
	}
	if !results.Opening.IsValid() {
		f.insert(results.Pos(), "(")
		defer f.insert(results.End(), ")")
	}
	for _, field := range results.List {
		if field.Names == nil {
			names = append(names, fmt.Sprint(resultName, len(names)))
			f.insert(field.Pos(), "%s ", names[len(names)-1])
		}
		for _, name := range field.Names {
			given := name.Name
			if given == "_" {
				given = fmt.Sprint(resultName, len(names))
				f.replace(name.Pos(), name.End(), given)
			}
			names = append(names, given)
		}
	}
	return names
}

func (f *fileProber) block(list []ast.Stmt) {
	for _, s := range list {
		f.statement(s, s.Pos())
	}
}

// statement probes a statement. If it has a label, start is the position of the label.
func (f *fileProber) statement(statement ast.Stmt, start token.Pos) {
	switch s := statement.(type) {
	case *ast.LabeledStmt:
		f.statement(s.Stmt, start)
	case *ast.BlockStmt:
		f.block(s.List)
	case *ast.IfStmt:
		f.ifStatement(s)
	case *ast.SwitchStmt:
		f.switchStatement(s, start, s.Init, s.Tag, s.Body)
	case *ast.TypeSwitchStmt:
		f.switchStatement(s, start, s.Init, s.Assign, s.Body)
	case *ast.SelectStmt:
		f.selectStatement(s, start)
	case *ast.ForStmt:
		f.forStatement(s, start)
	case *ast.RangeStmt:
		f.rangeStatement(s, start)
	case *ast.BranchStmt:
		f.stepOfNode(Jump, s)
	case *ast.ReturnStmt:
		site := f.stepOfNode(Jump, s)
		f.reads(site, s.Results...)
		for _, name := range f.results {
			if s.Results == nil {
				f.use(site, name)
			}
		}
	case *ast.EmptyStmt:
	default:
		f.simpleStatement(s)
	}
}

// hoist moves the init statement of an "if" or a "switch" into a block round the whole, so that probes
// can follow it. The rest of the header begins at next. Calling reopen writes some text and then the keyword.
func (f *fileProber) hoist(s ast.Stmt, keyword string, first ast.Stmt, next token.Pos) (reopen func(begin string)) {
	if first == nil {
		return func(begin string) { f.insert(s.Pos(), "%s", begin) }
	}
	f.replace(s.Pos(), first.Pos(), "{ ")
	f.simpleStatement(first)
	return func(begin string) { f.replace(first.End(), next, "; "+begin+keyword+" ") }
}

func (f *fileProber) ifStatement(s *ast.IfStmt) {
	f.hoist(s, "if", s.Init, s.Cond.Pos())("")
	site, begin := f.step(Branch, s.Cond.Pos(), s.Cond.End(), s.Cond)
	f.condition(site, s.Cond, begin)
	f.block(s.Body.List)
	if s.Else != nil {
		f.statement(s.Else, s.Else.Pos())
	}
	if s.Init != nil {
		f.insert(s.End(), " }")
	}
}

// condition probes a condition, and puts some probe calls before it. Those must return true.
func (f *fileProber) condition(site *Site, e ast.Expr, before ...string) {
	number := f.value(site, &Site{Position: f.position(e.Pos()), Role: Outcome, Source: f.source(e)})
	f.insert(e.Pos(), "%s && %s.Test(%d, (", strings.Join(before, " && "), frameName, number)
	f.reads(site, e)
	f.insert(e.End(), ") == true)")
}

// switchStatement probes a switch. Its tag is an expression, the assignment of a type switch, or nil.
func (f *fileProber) switchStatement(s ast.Stmt, start token.Pos, first ast.Stmt, tag ast.Node, body *ast.BlockStmt) {
	next := body.Lbrace
	if tag != nil {
		next = tag.Pos()
	}
	reopen := func(begin string) { f.insert(start, "%s", begin) }
	hoisted := first != nil && start == s.Pos() // a label must stay on its switch
	if hoisted {
		reopen = f.hoist(s, "switch", first, next)
	}
	if tag == nil {
		reopen("")
	} else {
		site, begin := f.step(Branch, tag.Pos(), tag.End(), tag)
		reopen(begin + "; ")
		f.readsIn(site, tag)
	}
	for _, clause := range body.List {
		f.caseClause(clause.(*ast.CaseClause), tag != nil)
	}
	if hoisted {
		f.insert(s.End(), " }")
	}
}

func (f *fileProber) caseClause(c *ast.CaseClause, tagged bool) {
	if tagged {
		_, begin := f.step(Branch, c.Pos(), c.Colon, c)
		f.insert(c.Colon+1, " %s; ", begin)
	} else {
		for _, e := range c.List {
			site, begin := f.step(Branch, e.Pos(), e.End(), e)
			f.condition(site, e, begin)
		}
	}
	f.block(c.Body)
}

func (f *fileProber) selectStatement(s *ast.SelectStmt, start token.Pos) {
	site, begin := f.step(Branch, s.Pos(), s.Body.Lbrace, s)
	site.Spawns = true
	f.insert(start, "%s; ", begin)
	for _, clause := range s.Body.List {
		c := clause.(*ast.CommClause)
		_, begin := f.step(Branch, c.Pos(), c.Colon, c)
		f.insert(c.Colon+1, " %s; ", begin)
		f.block(c.Body)
	}
}

// loop makes the two steps of a loop, and returns the call that begins an iteration.
func (f *fileProber) loop(s ast.Stmt, start token.Pos, body *ast.BlockStmt) (loop *Site, begin string) {
	loop, begin = f.step(Loop, s.Pos(), body.Lbrace, s)
	f.insert(start, "%s; ", begin)
	loop.Iteration, begin = f.step(Iteration, s.Pos(), body.Lbrace, s)
	loop.Iteration.Within = loop
	return loop, begin
}

func (f *fileProber) loopBody(loop *Site, body *ast.BlockStmt) {
	f.within = loop.Iteration
	f.block(body.List)
	f.within = loop.Within
}

// forStatement probes a three-clause loop. Each iteration records the variables that the header assigns.
func (f *fileProber) forStatement(s *ast.ForStmt, start token.Pos) {
	loop, begin := f.loop(s, start, s.Body)
	calls, noted := []string{begin}, map[types.Object]bool{}
	for _, part := range []ast.Stmt{s.Init, s.Post} {
		for _, target := range targetsOf(part) {
			name, _ := target.(*ast.Ident)
			if v := f.holder(target); name != nil && v != nil && name.Name != "_" && !noted[v] {
				noted[v] = true
				calls = append(calls, f.noteVariable(loop.Iteration, Assigned, name, true))
			}
		}
	}
	if s.Init != nil {
		f.readsIn(loop, s.Init)
	}
	if s.Post != nil {
		f.usesIn(loop.Iteration, s.Post)
	}
	if s.Cond != nil {
		f.condition(loop.Iteration, s.Cond, calls...)
	} else {
		f.insert(s.Body.Lbrace+1, "%s; ", strings.Join(calls, "; "))
	}
	f.loopBody(loop, s.Body)
}

func (f *fileProber) rangeStatement(s *ast.RangeStmt, start token.Pos) {
	loop, begin := f.loop(s, start, s.Body)
	over := f.info.TypeOf(s.X)
	loop.OverMap = isKind[*types.Map](over) || f.callsInto(s.X, "maps")
	loop.OverFunc = isKind[*types.Signature](over)
	if isKind[*types.Array](over) && s.Value == nil {
		f.usesIn(loop, s.X) // it is not evaluated
	} else {
		f.readContents(loop, s.X)
	}
	calls := []string{begin}
	for _, e := range []ast.Expr{s.Key, s.Value} {
		if name, ok := e.(*ast.Ident); ok && name.Name != "_" && f.holder(name) != nil {
			calls = append(calls, f.noteVariable(loop.Iteration, Assigned, name, false))
		}
	}
	f.insert(s.Body.Lbrace+1, "%s; ", strings.Join(calls, "; "))
	f.loopBody(loop, s.Body)
}
