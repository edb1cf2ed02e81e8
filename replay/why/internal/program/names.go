package program

import (
	"go/ast"
	"go/scanner"
	"go/token"
	"go/types"
)

// keyOf returns a unique key for a name that is declared outside functions.
func keyOf(object types.Object) string {
	switch o := object.(type) {
	case *types.Func:
		return o.Origin().FullName()
	case *types.Var:
		if o.IsField() {
			return o.Pkg().Path() + " field " + o.Name()
		}
	}
	return object.Pkg().Path() + "." + object.Name()
}

func isGlobal(object types.Object) bool {
	return object.Pkg() != nil && object.Parent() == object.Pkg().Scope()
}

func isLocal(object types.Object) bool {
	_, isPackage := object.(*types.PkgName)
	return object.Pkg() != nil && object.Parent() != nil && !isGlobal(object) && !isPackage
}

func (in *instrumenter) isProbed(object types.Object) bool { return in.packages[object.Pkg()] }

// declaration returns the Declaration of an object, or nil for one from outside the probed packages.
func (in *instrumenter) declaration(object types.Object) *Declaration {
	if v, ok := object.(*types.Var); ok {
		object = v.Origin()
	}
	if object == nil || !in.isProbed(object) {
		return nil
	}
	d := in.declarations[object]
	if d == nil {
		d = &Declaration{Position: in.position(object.Pos()), Name: object.Name(), Global: isGlobal(object)}
		if !isLocal(object) {
			d.Key = keyOf(object)
		}
		if c, ok := object.(*types.Const); ok {
			d.Value = c.Val().ExactString()
		}
		in.declarations[object] = d
	}
	return d
}

// declare records the names that a file declares, and the tokens of its constants and variables.
func (f *fileProber) declare() {
	ast.Inspect(f.syntax, func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.Ident:
			if object := f.info.Defs[n]; object != nil && object.Pkg() != nil && !isLocal(object) {
				f.program.Declared[keyOf(object)] = true
			}
		case *ast.GenDecl:
			f.declareValues(n)
		}
		return true
	})
}

func (f *fileProber) declareValues(group *ast.GenDecl) {
	var values []ast.Expr
	for _, spec := range group.Specs {
		s, ok := spec.(*ast.ValueSpec)
		if !ok {
			return
		}
		if s.Values != nil || group.Tok != token.CONST { // a constant without a value repeats the last
			values = s.Values
		}
		for i, name := range s.Names {
			if d := f.declaration(f.info.Defs[name]); d != nil && len(values) == len(s.Names) {
				d.Tokens = f.tokens(values[i].Pos(), values[i].End(), values[i])
			}
		}
	}
}

// findLocals lists the names that a function declares, and its variables that are not plain.
func (f *fileProber) findLocals(function ast.Node) {
	f.shared = map[types.Object]bool{}
	ast.Inspect(function, func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.Ident:
			if object := f.info.ObjectOf(n); object != nil && isLocal(object) {
				f.function.Locals[n.Name] = true
			}
		case *ast.FuncLit:
			f.shareCaptured(n)
		case *ast.UnaryExpr:
			if n.Op == token.AND {
				f.share(n.X)
			}
		case *ast.SliceExpr:
			if isKind[*types.Array](f.info.TypeOf(n.X)) {
				f.share(n.X)
			}
		case *ast.SelectorExpr:
			if f.takesAddress(n) {
				f.share(n.X)
			}
		}
		return true
	})
}

func (f *fileProber) shareCaptured(literal *ast.FuncLit) {
	for node := range ast.Preorder(literal.Body) {
		name, _ := node.(*ast.Ident)
		if v, ok := f.info.Uses[name].(*types.Var); ok && isLocal(v) && v.Pos() < literal.Pos() {
			f.shared[v] = true
		}
	}
}

func (f *fileProber) share(e ast.Expr) {
	if v := f.holder(e); v != nil {
		f.shared[v] = true
	}
}

// takesAddress reports whether a selector is of a method that takes the address of its operand.
func (f *fileProber) takesAddress(e *ast.SelectorExpr) bool {
	selection := f.info.Selections[e]
	if selection == nil || selection.Kind() != types.MethodVal {
		return false
	}
	receiver := selection.Obj().Type().(*types.Signature).Recv()
	return receiver != nil && isKind[*types.Pointer](receiver.Type()) && !crossesPointer(selection)
}

// crossesPointer reports whether the way to a field or a method leads through a pointer.
func crossesPointer(selection *types.Selection) bool {
	t, path := selection.Recv(), selection.Index()
	for _, i := range path[:len(path)-1] {
		fields, ok := t.Underlying().(*types.Struct)
		if !ok {
			return true
		}
		t = fields.Field(i).Type()
	}
	return isKind[*types.Pointer](t)
}

// holder returns the local variable in which an expression lies, or nil.
func (f *fileProber) holder(e ast.Expr) *types.Var {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		if v, ok := f.info.ObjectOf(e).(*types.Var); ok && isLocal(v) {
			return v
		}
	case *ast.SelectorExpr:
		if s := f.info.Selections[e]; s != nil && s.Kind() == types.FieldVal && !crossesPointer(s) {
			return f.holder(e.X)
		}
	case *ast.IndexExpr:
		if isKind[*types.Array](f.info.TypeOf(e.X)) {
			return f.holder(e.X)
		}
	}
	return nil
}

// plainHolder is like holder, but returns nil unless the variable is plain.
func (f *fileProber) plainHolder(e ast.Expr) *types.Var {
	if v := f.holder(e); !f.shared[v] {
		return v
	}
	return nil
}

func isKind[Kind types.Type](t types.Type) bool {
	if t == nil {
		return false
	}
	_, is := t.Underlying().(Kind)
	return is
}

// hasFloats reports whether a type contains a float. It does not follow pointers.
func hasFloats(t types.Type) bool {
	switch t := t.Underlying().(type) {
	case *types.Basic:
		return t.Info()&(types.IsFloat|types.IsComplex) != 0
	case *types.Array:
		return hasFloats(t.Elem())
	case *types.Struct:
		for field := range t.Fields() {
			if hasFloats(field.Type()) {
				return true
			}
		}
	}
	return false
}

// tokens scans a range of the file, which lies within a node. It leaves out commas and the bodies of
// function literals.
func (f *fileProber) tokens(from, to token.Pos, root ast.Node) (list []Token) {
	starting := f.singleTokens(root, to)
	text := f.between(from, to)
	scanned := token.NewFileSet().AddFile("", -1, len(text))
	var s scanner.Scanner
	s.Init(scanned, text, nil, 0)
	for next := from; ; {
		offset, kind, spelling := s.Scan()
		at := from + token.Pos(scanned.Offset(offset))
		switch node := starting[at]; {
		case kind == token.EOF:
			return list
		case at < next || kind == token.COMMA || kind == token.SEMICOLON:
		case node != nil:
			list = append(list, f.tokenOf(node))
			next = node.End()
		case spelling != "":
			list = append(list, Token{Position: f.position(at), Text: spelling})
		default:
			list = append(list, Token{Position: f.position(at), Text: kind.String()})
		}
	}
}

// singleTokens returns, by their start, the nodes that count as one token each.
func (f *fileProber) singleTokens(root ast.Node, end token.Pos) map[token.Pos]ast.Node {
	starting := map[token.Pos]ast.Node{}
	ast.Inspect(root, func(node ast.Node) bool {
		if node == nil || node.Pos() >= end {
			return false
		}
		_, isName := node.(*ast.Ident)
		_, isBlock := node.(*ast.BlockStmt)
		e, _ := node.(ast.Expr)
		if isName || isBlock || f.info.Types[e].Value != nil {
			starting[node.Pos()] = node
			return false
		}
		return true
	})
	return starting
}

func (f *fileProber) tokenOf(node ast.Node) Token {
	t := Token{Position: f.position(node.Pos()), Text: "{}"}
	e, _ := node.(ast.Expr)
	if value := f.info.Types[e].Value; value != nil {
		t.Text = value.ExactString()
		for part := range ast.Preorder(e) {
			name, _ := part.(*ast.Ident)
			if c, ok := f.info.Uses[name].(*types.Const); ok && f.isProbed(c) {
				t.Constants = append(t.Constants, f.declaration(c))
			}
		}
		return t
	}
	if name, ok := node.(*ast.Ident); ok {
		t.Text = name.Name
		if object := f.info.ObjectOf(name); object != nil && isLocal(object) {
			t.Local = true
		} else if _, isPackage := object.(*types.PkgName); object != nil && !isPackage && f.isProbed(object) {
			t.Key = keyOf(object)
		}
	}
	return t
}
