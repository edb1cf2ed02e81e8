// Package switches rewrites a game's source so that a [probe.Plan] can take suspected faults away at run time.
// One build then serves a whole search. No line moves, and a switch that is not set changes no result.
package switches

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"golang.org/x/tools/go/packages"
)

// Kind is what a switch stands at.
type Kind int

// The kinds.
const (
	MapOrder Kind = iota
	Goroutine
	Select
	Pool
	Clock
	Random
	Variable
	Field
	Math
	Conversion // of a float to an integer
	IntSize
)

// Switch is a place whose behaviour a plan chooses.
type Switch struct {
	Kind Kind
	File string // its absolute path
	Line int
	Name string // of a variable, a field or a function of package math
}

// Family puts one family of switches into a file.
type Family func(*file)

// runtimeName is the name under which package probe is imported.
const runtimeName = "_kbot"

// Insert puts a family of switches into some packages, which must have their syntax and types. It returns
// the switches by their keys, and the new text of each changed file by its path.
func Insert(list []*packages.Package, runtime string, family Family) (map[string]Switch, map[string][]byte, error) {
	found, texts := map[string]Switch{}, map[string][]byte{}
	for _, pkg := range list {
		for _, syntax := range pkg.Syntax {
			f := &file{pkg: pkg, Info: pkg.TypesInfo, syntax: syntax, File: pkg.Fset.File(syntax.Pos()), found: found}
			if !slices.Contains(pkg.GoFiles, f.Name()) { // cgo has written it
				continue
			}
			text, err := f.rewrite(runtime, family)
			if err != nil {
				return nil, nil, err
			}
			if text != nil {
				texts[f.Name()] = text
			}
		}
	}
	return found, texts, nil
}

// file is a file that is being rewritten.
type file struct {
	*token.File
	*types.Info
	pkg    *packages.Package
	syntax *ast.File
	text   []byte
	edits  []udiff.Edit
	found  map[string]Switch
}

// rewrite returns nil if the family changes nothing in the file.
func (f *file) rewrite(runtime string, family Family) (text []byte, err error) {
	f.text, err = os.ReadFile(f.Name())
	if err != nil {
		return nil, err
	}
	if len(f.text) != f.Size() {
		return nil, fmt.Errorf("%s changed while it was being read", f.Name())
	}
	family(f)
	if f.edits == nil {
		return nil, nil
	}
	f.insert(f.syntax.Name.End(), "; import %s %q", runtimeName, runtime)
	return udiff.ApplyBytes(f.text, f.edits)
}

// walk calls visit for each node. Visit returns a function to call after the node's parts, or nil. So the
// text that closes a wrapper comes after that of any wrapper within it.
func (f *file) walk(visit func(ast.Node) (leave func())) {
	var open []func()
	ast.Inspect(f.syntax, func(node ast.Node) bool {
		if node != nil {
			open = append(open, visit(node))
			return true
		}
		if leave := open[len(open)-1]; leave != nil {
			leave()
		}
		open = open[:len(open)-1]
		return true
	})
}

// add registers a switch, and returns its key. Those of one kind on one line are one switch.
func (f *file) add(kind Kind, at token.Pos, name string) string {
	line := f.PositionFor(at, false).Line
	key := fmt.Sprintf("%s/%s:%d %d %s", f.pkg.PkgPath, filepath.Base(f.Name()), line, kind, name)
	f.found[key] = Switch{kind, f.Name(), line, name}
	return key
}

func (f *file) source(node ast.Node) string {
	return string(f.text[f.Offset(node.Pos()):f.Offset(node.End())])
}

func (f *file) insert(at token.Pos, format string, args ...any) { f.replace(at, at, format, args...) }

func (f *file) replace(from, to token.Pos, format string, args ...any) {
	f.edits = append(f.edits, udiff.Edit{Start: f.Offset(from), End: f.Offset(to), New: fmt.Sprintf(format, args...)})
}

// appendLine adds a declaration to the end of the file.
func (f *file) appendLine(format string, args ...any) {
	f.insert(f.Pos(f.Size()), "\n"+format+"\n", args...)
}

// wrap makes an expression the argument after the key, in a call of a function of package probe. It returns
// the function that closes the call, with any further arguments.
func (f *file) wrap(e ast.Expr, function, key, further string) (leave func()) {
	f.insert(e.Pos(), "%s.%s(%q, ", runtimeName, function, key)
	return func() { f.insert(e.End(), "%s)", further) }
}

// function returns the function or method that a selector names, or nil.
func (f *file) function(e ast.Expr) (*ast.SelectorExpr, *types.Func) {
	selector, ok := e.(*ast.SelectorExpr)
	if !ok {
		return nil, nil
	}
	function, _ := f.Uses[selector.Sel].(*types.Func)
	if function == nil || function.Pkg() == nil {
		return nil, nil
	}
	return selector, function
}

// isRepeatable reports whether an expression is on one line, and neither calls nor receives.
func (f *file) isRepeatable(e ast.Expr) bool { return !strings.ContainsAny(f.source(e), "(<\n") }

// basic returns the basic type under that of an expression. It is the invalid one if there is none.
func (f *file) basic(e ast.Expr) *types.Basic {
	if t := f.TypeOf(e); t != nil {
		if b, ok := t.Underlying().(*types.Basic); ok {
			return b
		}
	}
	return types.Typ[types.Invalid]
}
