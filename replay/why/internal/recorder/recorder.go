// Package recorder reads the part of a game's source that records a match with package adapt. An engine never runs
// that part, so no trial can show what it does to the world.
package recorder

import (
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
)

// function is a declared function, with its package.
type function struct {
	*packages.Package
	body *ast.BlockStmt
}

// walker searches the functions that the recorder calls.
type walker struct {
	functions map[*types.Func]function
	skipped   map[*types.Func]bool // those that the fields of the adapt.Game name, or that have been searched
	fields    []string
}

// lastName matches the name of the field with which a path such as "Bees[].At.X" ends.
var lastName = regexp.MustCompile(`(\w+)(\[[^]]*\])*$`)

// FindWrite looks for an assignment to one of some fields, which a function that records reaches other than through
// the game's New, Step, Save or Load. It returns the calls that lead there and then the assignment, or nil.
func FindWrite(list []*packages.Package, fields []string) []token.Position {
	w := &walker{functions: map[*types.Func]function{}, skipped: map[*types.Func]bool{}}
	for _, path := range fields {
		if m := lastName.FindStringSubmatch(path); m != nil {
			w.fields = append(w.fields, m[1])
		}
	}
	var recorders []function
	for _, pkg := range list {
		for _, file := range pkg.Syntax {
			recorders = append(recorders, w.read(pkg, file)...)
		}
	}
	for _, f := range recorders {
		if path := w.search(f); path != nil {
			return path
		}
	}
	return nil
}

func isOfAdapt(object types.Object) bool {
	return object != nil && object.Pkg() != nil && strings.HasSuffix(object.Pkg().Path(), "/replay/adapt")
}

// isGame reports whether a node is the literal of an adapt.Game.
func isGame(pkg *packages.Package, node ast.Node) bool {
	literal, _ := node.(*ast.CompositeLit)
	if literal == nil {
		return false
	}
	named, _ := pkg.TypesInfo.TypeOf(literal).(*types.Named)
	return named != nil && isOfAdapt(named.Obj())
}

// functionsIn returns those that a node names.
func functionsIn(pkg *packages.Package, root ast.Node) (list []*types.Func) {
	for node := range ast.Preorder(root) {
		name, _ := node.(*ast.Ident)
		if f, ok := pkg.TypesInfo.Uses[name].(*types.Func); ok {
			list = append(list, f.Origin())
		}
	}
	return list
}

// read notes the functions of a file, and returns those that record.
func (w *walker) read(pkg *packages.Package, file *ast.File) (recorders []function) {
	records := func(f *types.Func) bool { return isOfAdapt(f) && f.Name() == "Record" }
	for node := range ast.Preorder(file) {
		if isGame(pkg, node) {
			for _, f := range functionsIn(pkg, node) {
				w.skipped[f] = true
			}
		}
		if d, ok := node.(*ast.FuncDecl); ok && d.Body != nil {
			object, _ := pkg.TypesInfo.Defs[d.Name].(*types.Func)
			w.functions[object] = function{pkg, d.Body}
			if slices.ContainsFunc(functionsIn(pkg, d.Body), records) {
				recorders = append(recorders, w.functions[object])
			}
		}
	}
	return recorders
}

func (w *walker) search(f function) (path []token.Position) {
	ast.Inspect(f.body, func(node ast.Node) bool {
		if path != nil || isGame(f.Package, node) {
			return false
		}
		switch n := node.(type) {
		case *ast.AssignStmt:
			if slices.ContainsFunc(n.Lhs, w.isField) {
				path = []token.Position{f.Fset.Position(n.Pos())}
			}
		case *ast.IncDecStmt:
			if w.isField(n.X) {
				path = []token.Position{f.Fset.Position(n.Pos())}
			}
		case *ast.Ident:
			path = w.follow(f, n)
		}
		return true
	})
	return path
}

// follow searches the function that a name stands for, unless that has been done or it is a part of the tick.
func (w *walker) follow(caller function, name *ast.Ident) []token.Position {
	object, _ := caller.TypesInfo.Uses[name].(*types.Func)
	if object == nil || w.skipped[object.Origin()] || w.functions[object.Origin()].body == nil {
		return nil
	}
	w.skipped[object.Origin()] = true
	if rest := w.search(w.functions[object.Origin()]); rest != nil {
		return append([]token.Position{caller.Fset.Position(name.Pos())}, rest...)
	}
	return nil
}

func (w *walker) isField(target ast.Expr) bool {
	switch e := ast.Unparen(target).(type) {
	case *ast.IndexExpr:
		return w.isField(e.X)
	case *ast.SelectorExpr:
		return slices.Contains(w.fields, e.Sel.Name)
	}
	return false
}
