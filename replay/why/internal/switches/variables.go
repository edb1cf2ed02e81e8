package switches

import (
	"go/ast"
	"go/token"
	"go/types"
	"strings"

	"golang.org/x/tools/go/packages"
)

// Variables puts a switch on each package-level variable, which resets it.
func Variables(f *file) {
	for _, declaration := range f.syntax.Decls {
		group, ok := declaration.(*ast.GenDecl)
		if !ok || group.Tok != token.VAR {
			continue
		}
		for _, spec := range group.Specs {
			for _, name := range spec.(*ast.ValueSpec).Names {
				f.variable(name)
			}
		}
	}
}

func (f *file) variable(name *ast.Ident) {
	if name.Name != "_" {
		key := f.add(Variable, name.Pos(), name.Name)
		f.appendLine("func init() { %s.Variable(%q, &%s) }", runtimeName, key, name.Name)
	}
}

// Saves puts a switch on each package-level variable and each field, which carries it over the Save and Load
// of an adapt.Game.
func Saves(f *file) {
	Variables(f)
	f.walk(func(node ast.Node) (leave func()) {
		switch n := node.(type) {
		case *ast.TypeSpec:
			f.fields(n)
		case *ast.SelectorExpr:
			return f.game(n)
		}
		return nil
	})
}

// RuntimePath returns the import path of a package as package reflect gives it.
func RuntimePath(pkg *packages.Package) string {
	if pkg.Name == "main" {
		return "main"
	}
	return pkg.PkgPath
}

// fields registers those of a struct, under the keys that package probe finds by reflection.
func (f *file) fields(spec *ast.TypeSpec) {
	structure, ok := f.TypeOf(spec.Type).(*types.Struct)
	if !ok {
		return
	}
	for field := range structure.Fields() {
		name := spec.Name.Name + "." + field.Name()
		f.found[RuntimePath(f.pkg)+"."+name] = Switch{Field, f.Name(), f.PositionFor(field.Pos(), false).Line, name}
	}
}

// game wraps an adapt.Game where it is made an engine.
func (f *file) game(e *ast.SelectorExpr) (leave func()) {
	_, function := f.function(e)
	if function == nil || !strings.HasSuffix(function.Pkg().Path(), "/replay/adapt") ||
		function.Name() != "Serve" && function.Name() != "Driver" {
		return nil
	}
	follow := ""
	if _, isPointer := f.TypeOf(e.X).(*types.Pointer); isPointer {
		follow = "*"
	}
	f.insert(e.X.Pos(), "%s.Saving(%s", runtimeName, follow)
	return func() { f.insert(e.X.End(), ")") }
}
