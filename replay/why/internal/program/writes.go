package program

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"
)

// value makes the site of one of a step's values, and returns its number.
func (f *fileProber) value(step, site *Site) int {
	site.Step = step
	site.Ordinal = step.values
	step.values++
	return f.add(site)
}

// noteVariable returns the call that records a local variable.
func (f *fileProber) noteVariable(step *Site, role Role, name *ast.Ident, inCondition bool) string {
	v := f.info.ObjectOf(name)
	site := &Site{Position: f.position(name.Pos()), Role: role, Source: name.Name, Addressable: f.shared[v]}
	if !site.Addressable {
		site.Variable = f.declaration(v)
	}
	number := f.value(step, site)
	if !site.Addressable && !inCondition && hasFloats(v.Type()) { // a trip through memory would round it
		return fmt.Sprintf("%s.Pass(%s, %d, %s)", runtimeName, frameName, number, name.Name)
	}
	return fmt.Sprintf("%s.Note(%d, &%s)", frameName, number, name.Name)
}

// note returns the call that records an expression which can be evaluated once more.
func (f *fileProber) note(step *Site, role Role, e ast.Expr) string {
	site := f.siteOf(role, e)
	number := f.value(step, site)
	if site.Addressable {
		return fmt.Sprintf("%s.Note(%d, &%s)", frameName, number, site.Source)
	}
	return fmt.Sprintf("%s.Pass(%s, %d, %s)", runtimeName, frameName, number, site.Source)
}

// targetsOf returns what a statement assigns to.
func targetsOf(statement ast.Stmt) (targets []ast.Expr) {
	switch s := statement.(type) {
	case *ast.AssignStmt:
		return s.Lhs
	case *ast.IncDecStmt:
		return []ast.Expr{s.X}
	case *ast.DeclStmt:
		for _, spec := range s.Decl.(*ast.GenDecl).Specs {
			for _, name := range spec.(*ast.ValueSpec).Names {
				targets = append(targets, name)
			}
		}
	}
	return targets
}

// simpleStatement probes a statement that holds no other.
func (f *fileProber) simpleStatement(s ast.Stmt) {
	if d, ok := s.(*ast.DeclStmt); ok && d.Decl.(*ast.GenDecl).Tok != token.VAR {
		return
	}
	site := f.stepOfNode(Statement, s)
	_, site.Spawns = s.(*ast.GoStmt)
	targets := targetsOf(s)
	if len(targets) > 0 {
		site.Target = len(f.tokens(s.Pos(), targets[len(targets)-1].End(), s))
	}
	if len(targets) == 1 && !f.repeatable(targets[0]) && f.info.Types[targets[0]].Addressable() {
		f.assignOnce(site, s, targets[0])
		return
	}
	var after []string
	for _, target := range targets {
		if isUpdate(s) && f.plainHolder(target) == nil && f.repeatable(target) {
			f.insert(s.Pos(), "%s; ", f.note(site, Read, target))
		}
		if !f.dependsOnOtherTarget(target, targets) {
			after = append(after, f.noteTarget(site, target)...)
		}
	}
	f.readsIn(site, s)
	after = append(after, f.noteElements(site, s)...)
	if len(after) > 0 {
		f.insert(s.End(), "; %s", strings.Join(after, "; "))
	}
}

// isUpdate reports whether an assignment reads its target.
func isUpdate(s ast.Stmt) bool {
	assignment, ok := s.(*ast.AssignStmt)
	_, counts := s.(*ast.IncDecStmt)
	return counts || ok && assignment.Tok != token.ASSIGN && assignment.Tok != token.DEFINE
}

// assignOnce probes an assignment whose target cannot be evaluated twice, by taking its address first.
func (f *fileProber) assignOnce(site *Site, s ast.Stmt, target ast.Expr) {
	f.insert(s.Pos(), "{ %s := &", targetName)
	f.readsWithin(site, target)
	f.insert(target.End(), "; *%s", targetName)
	if assignment, ok := s.(*ast.AssignStmt); ok {
		f.reads(site, assignment.Rhs...)
	}
	f.insert(s.End(), "; %s.Note(%d, %s) }", frameName, f.value(site, f.siteOf(Assigned, target)), targetName)
}

// noteTarget returns the call that records what was assigned, if there can be one.
func (f *fileProber) noteTarget(site *Site, target ast.Expr) []string {
	if name, ok := ast.Unparen(target).(*ast.Ident); ok && name.Name == "_" || !f.repeatable(target) {
		return nil
	}
	holder := f.holder(target)
	_, whole := target.(*ast.Ident)
	if holder == nil || !whole && f.shared[holder] {
		return []string{f.note(site, Assigned, target)}
	}
	for node := range ast.Preorder(target) {
		if name, ok := node.(*ast.Ident); ok && f.info.ObjectOf(name) == holder {
			return []string{f.noteVariable(site, Assigned, name, false)}
		}
	}
	return nil
}

// dependsOnOtherTarget reports whether a target of an assignment contains another, as in "i, x[i] = ...".
func (f *fileProber) dependsOnOtherTarget(target ast.Expr, targets []ast.Expr) bool {
	for node := range ast.Preorder(target) {
		part, ok := node.(ast.Expr)
		isTarget := func(other ast.Expr) bool { return other != target && f.source(other) == f.source(part) }
		if ok && part != target && slices.ContainsFunc(targets, isTarget) {
			return true
		}
	}
	return false
}

// noteElements returns the calls that record the slices that a statement hands to code
// without probes, such as a sort, and the element that it appends.
func (f *fileProber) noteElements(site *Site, statement ast.Stmt) (calls []string) {
	switch s := statement.(type) {
	case *ast.ExprStmt:
		call, ok := s.X.(*ast.CallExpr)
		if !ok || !f.isOpaque(call) || f.builtin(call) == "panic" || len(call.Args) == 0 {
			return nil
		}
		if first := call.Args[0]; isKind[*types.Slice](f.info.TypeOf(first)) && f.repeatable(first) {
			if _, isName := first.(*ast.Ident); isName && f.plainHolder(first) != nil {
				calls = f.noteTarget(site, first)
			}
			elements := f.elementsSiteOf(Assigned, first)
			number := f.value(site, elements)
			calls = append(calls, fmt.Sprintf("%s.Pass(%s, %d, %s)", runtimeName, frameName, number, elements.Source))
		}
	case *ast.AssignStmt:
		call, ok := s.Rhs[0].(*ast.CallExpr)
		if ok && len(s.Lhs) == 1 && f.builtin(call) == "append" && len(call.Args) > 1 && !call.Ellipsis.IsValid() &&
			f.repeatable(s.Lhs[0]) && isKind[*types.Slice](f.info.TypeOf(s.Lhs[0])) {
			last := f.siteOf(Assigned, s.Lhs[0])
			last.Addressable = true
			calls = append(calls, fmt.Sprintf("%s.Note(%d, %s.Last(%s))",
				frameName, f.value(site, last), runtimeName, last.Source))
		}
	}
	return calls
}

// builtin returns the name of the built-in function that is called, or "".
func (f *fileProber) builtin(call *ast.CallExpr) string {
	if b, ok := typeutil.Callee(f.info, call).(*types.Builtin); ok {
		return b.Name()
	}
	return ""
}

// isOpaque reports whether a call is of a function that has no probes.
func (f *fileProber) isOpaque(call *ast.CallExpr) bool {
	callee := typeutil.Callee(f.info, call)
	_, isVariable := callee.(*types.Var)
	return callee != nil && !isVariable && !f.isProbed(callee)
}

// callsInto reports whether an expression is a call of a function of a package.
func (f *fileProber) callsInto(e ast.Expr, path string) bool {
	call, ok := e.(*ast.CallExpr)
	if !ok {
		return false
	}
	callee := typeutil.Callee(f.info, call)
	return callee != nil && callee.Pkg() != nil && callee.Pkg().Path() == path
}

// repeatable reports whether an expression can be evaluated again without side effects.
func (f *fileProber) repeatable(e ast.Expr) bool {
	for node := range ast.Preorder(e) {
		switch n := node.(type) {
		case *ast.CallExpr:
			harmless := slices.Contains([]string{"len", "cap", "min", "max"}, f.builtin(n))
			if !harmless && !f.info.Types[n.Fun].IsType() {
				return false
			}
		case *ast.UnaryExpr:
			if n.Op == token.ARROW {
				return false
			}
		case *ast.FuncLit, *ast.CompositeLit:
			return false
		}
	}
	return true
}
