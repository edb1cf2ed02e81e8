package fusion

import (
	"go/ast"
	"go/token"
	"go/types"
	"os"
	"slices"

	"github.com/aymanbagabas/go-udiff"
	"golang.org/x/tools/go/ast/astutil"
	"golang.org/x/tools/go/packages"
)

// Code is the source in which sites lie.
type Code struct{ files map[string]file }

type file struct {
	*packages.Package
	syntax *ast.File
}

// NewCode takes packages with their syntax and types.
func NewCode(list []*packages.Package) Code {
	c := Code{map[string]file{}}
	for _, pkg := range list {
		for _, syntax := range pkg.Syntax {
			c.files[pkg.Fset.File(syntax.Pos()).Name()] = file{pkg, syntax}
		}
	}
	return c
}

// enclosing returns the nodes round a position, the innermost first. It returns none for an unknown file.
func (c Code) enclosing(p Position) (f file, nodes []ast.Node) {
	f, known := c.files[p.File]
	if !known || p.Line > f.Fset.File(f.syntax.Pos()).LineCount() {
		return f, nil
	}
	at := f.Fset.File(f.syntax.Pos()).LineStart(p.Line) + token.Pos(p.Column-1)
	nodes, _ = astutil.PathEnclosingInterval(f.syntax, at, at+1)
	return f, nodes
}

// operandsOf returns what an addition, a subtraction or a call is given. It returns nil for any other node.
func operandsOf(node ast.Node) []ast.Expr {
	switch n := node.(type) {
	case *ast.BinaryExpr:
		return []ast.Expr{n.X, n.Y}
	case *ast.AssignStmt:
		return slices.Concat(n.Lhs, n.Rhs)
	case *ast.CallExpr:
		if method, ok := n.Fun.(*ast.SelectorExpr); ok {
			return append([]ast.Expr{method.X}, n.Args...)
		}
		return n.Args
	}
	return nil
}

// Meeting returns the index in a site's stack of the line at which the product meets the sum. That is not the
// addition's own line if that only adds what its function is given, as the Add of a vector does.
func (c Code) Meeting(site Site) int {
	for i, p := range site.Stack[:len(site.Stack)-1] {
		f, nodes := c.enclosing(p)
		if nodes == nil {
			continue
		}
		operands := operandsOf(nodes[0])
		if operands == nil || slices.ContainsFunc(operands, func(e ast.Expr) bool { return !f.isGiven(e) }) {
			return i
		}
	}
	return len(site.Stack) - 1
}

// isGiven reports whether an expression is a constant, a parameter, or a part of a parameter.
func (f file) isGiven(e ast.Expr) bool {
	switch e := ast.Unparen(e).(type) {
	case *ast.SelectorExpr:
		return f.isGiven(e.X)
	case *ast.IndexExpr:
		return f.isGiven(e.X)
	case *ast.StarExpr:
		return f.isGiven(e.X)
	case *ast.Ident:
		v, isVariable := f.TypesInfo.Uses[e].(*types.Var)
		return !isVariable || v.Kind() == types.ParamVar || v.Kind() == types.RecvVar
	}
	return f.TypesInfo.Types[e].Value != nil
}

// Round returns the text of each file in which some sites add, with conversions that round the products first.
func (c Code) Round(sites []Site) (map[string][]byte, error) {
	edits := map[string][]udiff.Edit{}
	var done []ast.Expr
	for _, site := range sites {
		f, nodes := c.enclosing(site.Stack[0])
		if nodes == nil {
			continue
		}
		for _, e := range f.products(nodes[0]) {
			if !slices.Contains(done, e) {
				done = append(done, e)
				edits[site.Stack[0].File] = append(edits[site.Stack[0].File], f.conversion(e)...)
			}
		}
	}
	texts := map[string][]byte{}
	for path := range edits {
		text, err := os.ReadFile(path)
		if err == nil {
			texts[path], err = udiff.ApplyBytes(text, edits[path])
		}
		if err != nil {
			return nil, err
		}
	}
	return texts, nil
}

// products returns the operands of an addition that may be products.
func (f file) products(addition ast.Node) (list []ast.Expr) {
	operands := operandsOf(addition)
	if assignment, ok := addition.(*ast.AssignStmt); ok {
		operands = assignment.Rhs
	}
	for _, e := range operands {
		inner, isBinary := ast.Unparen(e).(*ast.BinaryExpr)
		if f.TypesInfo.Types[e].Value == nil && (!isBinary || inner.Op == token.MUL || inner.Op == token.QUO) {
			list = append(list, e)
		}
	}
	isPlain := func(e ast.Expr) bool {
		_, isBinary := ast.Unparen(e).(*ast.BinaryExpr)
		_, isCall := ast.Unparen(e).(*ast.CallExpr)
		return !isBinary && !isCall
	}
	if written := slices.DeleteFunc(slices.Clone(list), isPlain); len(written) > 0 {
		return written
	}
	return list
}

// conversion returns the edits that convert an expression to its own type.
func (f file) conversion(e ast.Expr) []udiff.Edit {
	name := types.TypeString(f.TypesInfo.TypeOf(e), func(pkg *types.Package) string {
		if pkg == f.Types {
			return ""
		}
		return pkg.Name()
	})
	start, end := f.Fset.PositionFor(e.Pos(), false).Offset, f.Fset.PositionFor(e.End(), false).Offset
	if _, bracketed := e.(*ast.ParenExpr); bracketed {
		return []udiff.Edit{{Start: start, End: start, New: name}}
	}
	return []udiff.Edit{{Start: start, End: start, New: name + "("}, {Start: end, End: end, New: ")"}}
}
