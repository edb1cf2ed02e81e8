package program

import (
	"bytes"
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"
	"golang.org/x/tools/go/packages"
)

// The names that the probes add to the source.
const (
	runtimeName = "_kbot"
	frameName   = "_kbotFrame"
	targetName  = "_kbotTarget"
	resultName  = "_kbotResult"
)

// Instrument probes some packages, which must be loaded with their syntax, types and module. It returns
// the new text of each changed file, by its path. Runtime is the import path of the copy of package probe.
func Instrument(list []*packages.Package, runtime string) (*Program, map[string][]byte, error) {
	in := &instrumenter{
		runtime:      runtime,
		program:      &Program{Declared: map[string]bool{}},
		probed:       map[string][]byte{},
		packages:     map[*types.Package]bool{},
		declarations: map[types.Object]*Declaration{},
		files:        map[*token.File]*File{},
	}
	list = slices.SortedFunc(slices.Values(list), func(a, b *packages.Package) int {
		return strings.Compare(a.PkgPath, b.PkgPath)
	})
	byPackage := make([][]*fileProber, len(list))
	for i, pkg := range list {
		in.fset = pkg.Fset
		in.packages[pkg.Types] = true
		for _, syntax := range pkg.Syntax {
			f, err := in.open(pkg, syntax)
			if err != nil {
				return nil, nil, err
			}
			byPackage[i] = append(byPackage[i], f)
		}
	}
	for _, files := range byPackage {
		in.program.first = append(in.program.first, len(in.program.Sites))
		for _, f := range files {
			f.declare()
			f.probe()
		}
		if n := in.sitesInPackage(); n >= 1<<siteBits {
			return nil, nil, fmt.Errorf("package %s has %d places to probe; the limit is %d",
				files[0].pkg.PkgPath, n, 1<<siteBits)
		}
	}
	return in.program, in.probed, nil
}

type instrumenter struct {
	runtime      string
	program      *Program
	probed       map[string][]byte
	fset         *token.FileSet
	packages     map[*types.Package]bool
	declarations map[types.Object]*Declaration
	files        map[*token.File]*File
}

func (in *instrumenter) sitesInPackage() int {
	return len(in.program.Sites) - in.program.first[len(in.program.first)-1]
}

// fileProber inserts the probes of one file.
type fileProber struct {
	*instrumenter
	pkg    *packages.Package
	info   *types.Info
	syntax *ast.File
	file   *token.File
	text   []byte
	edits  []textEdit

	function *Function
	shared   map[types.Object]bool // its local variables that are not plain
	results  []*ast.Ident          // the named results of the innermost function
	within   *Site                 // the innermost Iteration or Entry
}

// textEdit replaces a range of the text, which is most often empty.
type textEdit struct {
	from, to int
	text     string
}

// ModuleDir returns the folder of a package's module, also under vendor/, or "" for the standard library.
func ModuleDir(pkg *packages.Package) string {
	if pkg.Module == nil {
		return ""
	}
	return strings.TrimSuffix(pkg.Dir, filepath.FromSlash(strings.TrimPrefix(pkg.PkgPath, pkg.Module.Path)))
}

// PathOf returns the name that a report gives to a file of a package. One of the main module is named from
// the root of that, and any other after its package, as in a stack trace.
func PathOf(pkg *packages.Package, file string) string {
	name := pkg.PkgPath + filepath.ToSlash(strings.TrimPrefix(file, pkg.Dir))
	if pkg.Module != nil && pkg.Module.Main {
		return strings.TrimPrefix(name, pkg.Module.Path+"/")
	}
	return name
}

func (in *instrumenter) open(pkg *packages.Package, syntax *ast.File) (*fileProber, error) {
	file := in.fset.File(syntax.Pos())
	text, err := os.ReadFile(file.Name())
	if err != nil {
		return nil, err
	}
	if len(text) != file.Size() {
		return nil, fmt.Errorf("%s changed while it was being read", file.Name())
	}
	in.program.Digest = xxh3.HashSeed(text, in.program.Digest)
	in.files[file] = &File{Path: PathOf(pkg, file.Name()), Lines: strings.Split(string(text), "\n")}
	return &fileProber{instrumenter: in, pkg: pkg, info: pkg.TypesInfo, syntax: syntax, file: file, text: text}, nil
}

func (f *fileProber) probe() {
	if !slices.Contains(f.pkg.GoFiles, f.file.Name()) { // cgo has written it
		return
	}
	for _, declaration := range f.syntax.Decls {
		switch d := declaration.(type) {
		case *ast.FuncDecl:
			f.probeDeclared(d)
		case *ast.GenDecl:
			f.probeLiterals(d)
		}
	}
	if len(f.edits) > 0 {
		f.insert(f.syntax.Name.End(), "; import %s %q", runtimeName, f.runtime)
		f.probed[f.file.Name()] = f.apply()
	}
}

func (f *fileProber) probeDeclared(d *ast.FuncDecl) {
	object, _ := f.info.Defs[d.Name].(*types.Func)
	if d.Body == nil || object == nil {
		return
	}
	f.beginFunction(NameOf(d), keyOf(object), d)
	f.probeFunction(d.Recv, d.Type, d.Body)
}

// NameOf returns the name of a function, such as "(*World).steer".
func NameOf(d *ast.FuncDecl) string {
	if d.Recv == nil || len(d.Recv.List) == 0 {
		return d.Name.Name
	}
	receiver, _, _ := strings.Cut(types.ExprString(d.Recv.List[0].Type), "[")
	if strings.HasPrefix(receiver, "*") {
		receiver = "(" + receiver + ")"
	}
	return receiver + "." + d.Name.Name
}

// probeLiterals probes the functions in the values of package-level variables.
func (f *fileProber) probeLiterals(d *ast.GenDecl) {
	for _, spec := range d.Specs {
		value, ok := spec.(*ast.ValueSpec)
		if !ok {
			continue
		}
		n := 0
		ast.Inspect(value, func(node ast.Node) bool {
			literal, ok := node.(*ast.FuncLit)
			if ok {
				n++
				f.beginFunction(fmt.Sprintf("%s.func%d", value.Names[0].Name, n), "", literal)
				f.probeFunction(nil, literal.Type, literal.Body)
			}
			return !ok
		})
	}
}

func (f *fileProber) beginFunction(name, key string, node ast.Node) {
	f.function = &Function{Package: f.pkg.PkgPath, Name: name, Key: key, Locals: map[string]bool{}}
	f.program.Functions = append(f.program.Functions, f.function)
	f.findLocals(node)
}

// add registers a site, and returns its number in a trace.
func (f *fileProber) add(site *Site) int {
	number := (len(f.program.first)-1)<<siteBits | f.sitesInPackage()
	site.Index = len(f.program.Sites)
	site.Function = f.function
	f.program.Sites = append(f.program.Sites, site)
	return number
}

func (in *instrumenter) position(at token.Pos) Position {
	return Position{in.files[in.fset.File(at)], in.fset.PositionFor(at, false).Line}
}

func (f *fileProber) between(from, to token.Pos) []byte {
	return f.text[f.file.Offset(from):f.file.Offset(to)]
}

// source returns the text of a node, on one line.
func (f *fileProber) source(node ast.Node) string {
	if e, ok := node.(ast.Expr); ok && bytes.ContainsRune(f.between(e.Pos(), e.End()), '\n') {
		return types.ExprString(e)
	}
	return string(f.between(node.Pos(), node.End()))
}

// insert adds text at a position, after any text that has already been added there.
func (f *fileProber) insert(at token.Pos, format string, args ...any) {
	f.replace(at, at, fmt.Sprintf(format, args...))
}

// replace replaces a range of the text. It appends the line breaks of the old text, so that no line moves.
func (f *fileProber) replace(from, to token.Pos, text string) {
	breaks := strings.Repeat("\n", bytes.Count(f.between(from, to), []byte("\n")))
	f.edits = append(f.edits, textEdit{f.file.Offset(from), f.file.Offset(to), text + breaks})
}

func (f *fileProber) apply() (text []byte) {
	slices.SortStableFunc(f.edits, func(a, b textEdit) int {
		return cmp.Or(cmp.Compare(a.from, b.from), cmp.Compare(a.to, b.to))
	})
	done := 0
	for _, e := range f.edits {
		text = append(append(text, f.text[done:e.from]...), e.text...)
		done = e.to
	}
	return append(text, f.text[done:]...)
}
