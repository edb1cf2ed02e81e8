package program

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// siteOf describes a value that lies outside the plain variables.
func (f *fileProber) siteOf(role Role, e ast.Expr) *Site {
	_, isName := e.(*ast.Ident) // the name that a statement defines has no type on record
	return &Site{
		Position:    f.position(e.Pos()),
		Role:        role,
		Source:      f.source(e),
		Addressable: isName || f.info.Types[e].Addressable(),
		Members:     f.membersOf(e),
	}
}

// elementsSiteOf describes the elements of a slice.
func (f *fileProber) elementsSiteOf(role Role, e ast.Expr) *Site {
	site := f.siteOf(role, e)
	site.Addressable, site.Elements = false, true
	return site
}

// membersOf returns the variable and the fields through which an expression is reached, the outermost first.
func (f *fileProber) membersOf(e ast.Expr) (members []*Declaration) {
	var named types.Object
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		named = f.info.ObjectOf(e)
	case *ast.SelectorExpr:
		named = f.info.ObjectOf(e.Sel)
		if f.info.Selections[e] != nil && f.holder(e.X) == nil {
			members = f.membersOf(e.X)
		}
	case *ast.IndexExpr:
		return f.membersOf(e.X)
	case *ast.SliceExpr:
		return f.membersOf(e.X)
	case *ast.StarExpr:
		return f.membersOf(e.X)
	}
	if d := f.declaration(named); d != nil {
		members = append(members, d)
	}
	return members
}

// readsIn probes what a statement or an expression reads.
func (f *fileProber) readsIn(step *Site, node ast.Node) {
	switch n := node.(type) {
	case ast.Expr:
		f.reads(step, n)
	case *ast.AssignStmt:
		for _, target := range n.Lhs {
			if _, whole := target.(*ast.Ident); !whole || isUpdate(n) {
				f.readsWithin(step, target)
			}
		}
		f.reads(step, n.Rhs...)
	case *ast.IncDecStmt:
		f.readsWithin(step, n.X)
	case *ast.DeclStmt:
		for _, spec := range n.Decl.(*ast.GenDecl).Specs {
			f.reads(step, spec.(*ast.ValueSpec).Values...)
		}
	default:
		f.readsBelow(step, n)
	}
}

// readsBelow probes the expressions that are the direct parts of a node.
func (f *fileProber) readsBelow(step *Site, node ast.Node) {
	ast.Inspect(node, func(part ast.Node) bool {
		if e, ok := part.(ast.Expr); ok && part != node {
			f.reads(step, e)
		}
		return part == node
	})
}

// reads probes expressions whose values are wanted.
func (f *fileProber) reads(step *Site, list ...ast.Expr) {
	for _, e := range list {
		if f.isRead(e) {
			f.wrapRead(step, f.siteOf(Read, e), e)
		} else {
			f.readsWithin(step, e)
		}
	}
}

// readContents is like reads. If the expression is a slice that would get no probe, it records the elements.
func (f *fileProber) readContents(step *Site, e ast.Expr) {
	if f.isRead(e) || f.info.Types[e].IsType() || !isKind[*types.Slice](f.info.TypeOf(e)) {
		f.reads(step, e)
		return
	}
	f.wrapRead(step, f.elementsSiteOf(Read, e), e)
}

// isRead reports whether an expression takes a value from outside the plain variables.
func (f *fileProber) isRead(e ast.Expr) bool {
	known := f.info.Types[e]
	if !known.IsValue() || known.Value != nil || isKind[*types.Tuple](known.Type) {
		return false
	}
	switch e := e.(type) {
	case *ast.IndexExpr:
		if isKind[*types.Map](f.info.TypeOf(e.X)) {
			return true
		}
	case *ast.Ident, *ast.SelectorExpr, *ast.StarExpr:
	default:
		return false
	}
	return known.Addressable() && f.plainHolder(e) == nil
}

// wrapRead puts the probe of a read round an expression.
func (f *fileProber) wrapRead(step, site *Site, e ast.Expr) {
	opening, closing := "%s.Pass(%s, %d, ", ")"
	if site.Addressable {
		opening, closing = "(*%s.Read(%s, %d, &", "))"
	}
	f.insert(e.Pos(), opening, runtimeName, frameName, f.value(step, site))
	f.readsWithin(step, e)
	f.insert(e.End(), "%s", closing)
}

// readsWithin probes what it takes to evaluate an expression, but not the expression itself.
func (f *fileProber) readsWithin(step *Site, expression ast.Expr) {
	if known := f.info.Types[expression]; known.Value != nil || known.IsType() {
		return
	}
	switch e := expression.(type) {
	case *ast.Ident:
		f.use(step, e)
	case *ast.SelectorExpr:
		f.selector(step, e)
	case *ast.IndexExpr:
		if isKind[*types.Tuple](f.info.TypeOf(e)) {
			f.noteUnprobed(step, e)
		}
		f.operand(step, e.X)
		f.reads(step, e.Index)
	case *ast.StarExpr:
		f.operand(step, e.X)
	case *ast.SliceExpr:
		f.operand(step, e.X)
		f.reads(step, slices.DeleteFunc([]ast.Expr{e.Low, e.High, e.Max}, func(e ast.Expr) bool { return e == nil })...)
	case *ast.ParenExpr:
		f.readsWithin(step, e.X)
	case *ast.UnaryExpr:
		if e.Op == token.AND {
			f.readsWithin(step, e.X)
		} else {
			f.reads(step, e.X)
		}
	case *ast.CallExpr:
		f.call(step, e)
	case *ast.FuncLit:
		f.probeFunction(nil, e.Type, e.Body)
	default:
		f.readsBelow(step, e)
	}
}

// operand probes the x of x[i], x[i:j] or *x. That is a read of its own only if it is a pointer or a
// slice in a local variable.
func (f *fileProber) operand(step *Site, e ast.Expr) {
	t := f.info.TypeOf(e)
	if f.holder(e) != nil && (isKind[*types.Pointer](t) || isKind[*types.Slice](t)) {
		f.reads(step, e)
	} else {
		f.readsWithin(step, e)
	}
}

func (f *fileProber) selector(step *Site, e *ast.SelectorExpr) {
	switch selection := f.info.Selections[e]; {
	case selection == nil: // it is a name in another package
		f.use(step, e.Sel)
	case selection.Kind() == types.MethodVal && !f.takesAddress(e):
		f.reads(step, e.X)
	case f.holder(e.X) != nil && crossesPointer(selection):
		f.reads(step, e.X)
	default:
		f.readsWithin(step, e.X)
	}
}

func (f *fileProber) call(step *Site, call *ast.CallExpr) {
	f.readsWithin(step, call.Fun)
	opaque := f.isOpaque(call)
	if method, ok := call.Fun.(*ast.SelectorExpr); ok && opaque && f.info.Selections[method] != nil {
		step.Spawns = step.Spawns || method.Sel.Name == "Go" // as sync.WaitGroup and errgroup.Group do
		f.noteUnprobed(step, method.X)
	}
	for _, argument := range call.Args {
		if name := f.builtin(call); opaque && name != "len" && name != "cap" {
			f.readContents(step, argument)
		} else {
			f.reads(step, argument)
		}
	}
}

func (f *fileProber) noteUnprobed(step *Site, e ast.Expr) {
	if site := f.siteOf(Read, e); len(site.Members) > 0 && site.Members[0].Key != "" {
		site.Function = f.function
		step.Unprobed = site
	}
}

// use notes that a step names a variable.
func (f *fileProber) use(step *Site, name *ast.Ident) {
	v, ok := f.info.ObjectOf(name).(*types.Var)
	if !ok {
		return
	}
	switch d := f.declaration(v); {
	case d == nil:
	case d.Global && !slices.Contains(step.Globals, d):
		step.Globals = append(step.Globals, d)
	case isLocal(v) && !f.shared[v] && !slices.Contains(step.Uses, d):
		step.Uses = append(step.Uses, d)
	}
}

// usesIn notes the variables of a node that gets no probes.
func (f *fileProber) usesIn(step *Site, node ast.Node) {
	for part := range ast.Preorder(node) {
		if name, ok := part.(*ast.Ident); ok {
			f.use(step, name)
		}
	}
}
