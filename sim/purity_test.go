package sim_test

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/go/packages"
)

const modulePrefix = "github.com/kbot-replay/kbot-replay/"

// luaPackages starts the paths of the packages that run a mod's Lua files for the loader, which give out only text.
// Lua's numbers are floats.
const luaPackages = modulePrefix + "sim/gamedata/internal/lua"

func isPartOfLua(f impurity) bool { return f.kind == "float" || f.what == "runtime.Gosched" }

// exactMath is what Lua may use of package math, whose other functions differ from one processor to the next. Package
// rounded may also pass them its special cases.
var exactMath = strings.Fields(
	"Abs Ceil Copysign Float64bits Floor Frexp Inf IsInf IsNaN Ldexp Mod NaN Signbit Sqrt Trunc")

func TestLuaUsesOnlyExactMath(t *testing.T) {
	for _, p := range loadTyped(t, luaPackages, luaPackages+"data") {
		for use, object := range p.TypesInfo.Uses {
			function, ok := object.(*types.Func)
			if ok && strings.HasPrefix(function.FullName(), "math.") && !slices.Contains(exactMath, use.Name) {
				t.Errorf("%s: math.%s; use package rounded", p.Fset.Position(use.Pos()), use.Name)
			}
		}
	}
}

// sortsAMap is how state.Reflect reads another game's maps. The simulation may not call that.
const sortsAMap = modulePrefix + "sim/state.copyEntries"

// The core may use only the packages listed, so that a new way to reach the
// outside world fails until someone has judged it.
var (
	pureImports = []string{
		"bytes", "cmp", "encoding/binary", "encoding/json", "errors", "fmt", "iter", "math", "math/big", "math/bits",
		"reflect", "regexp", "slices", "sort", "strconv", "strings", "unicode", "unicode/utf8", "unsafe",
		"github.com/xrash/smetrics", "github.com/zeebo/xxh3",
	}
	loaderImports = []string{
		"context", "embed", "io", "io/fs", "path", "github.com/klauspost/compress/zlib",
		"golang.org/x/text/encoding/charmap", "golang.org/x/text/encoding/unicode", "golang.org/x/text/transform",
	}
	loaders = []string{"sim/gamedata", "cob/bos"}
)

// impureNames gives the kind of each package or name that is known to be impure.
var impureNames = map[string]string{
	"time": "clock",
	"os":   "I/O", "io": "I/O", "io/fs": "I/O", "print": "I/O", "println": "I/O",
	"fmt.Print": "I/O", "fmt.Printf": "I/O", "fmt.Println": "I/O",
	"fmt.Scan": "I/O", "fmt.Scanf": "I/O", "fmt.Scanln": "I/O",
	"sync": "goroutine", "sync/atomic": "goroutine", "iter.Pull": "goroutine", "iter.Pull2": "goroutine",
	"maps": "map order", "reflect.MapKeys": "map order", "reflect.MapRange": "map order",
}

// mutators are the functions that write to their first argument.
var mutators = []string{
	"clear", "copy", "delete", "slices.Compact", "slices.CompactFunc",
	"slices.Delete", "slices.DeleteFunc", "slices.Insert",
	"slices.Replace", "slices.Reverse", "slices.Sort", "slices.SortFunc",
	"slices.SortStableFunc", "sort.Slice", "sort.SliceStable",
}

func TestTheCoreIsPure(t *testing.T) {
	core := loadTyped(t, "../fixed/...", "../order/...", "../cob/...", "./...")
	for _, name := range []string{"fixed", "order", "cob", "cob/bos", "sim", "sim/defs", "sim/state"} {
		if !slices.ContainsFunc(core, func(p *packages.Package) bool { return p.PkgPath == modulePrefix+name }) {
			t.Errorf("package %s was not checked", name)
		}
	}
	for _, p := range core {
		for _, f := range impurities(p) {
			if !strings.HasPrefix(p.PkgPath, luaPackages) || !isPartOfLua(f) {
				t.Errorf("%s: %s: %s", f.at, f.kind, f.what)
			}
		}
	}
}

func TestTheSimulationLinksNoLoader(t *testing.T) {
	mode := packages.NeedName | packages.NeedImports | packages.NeedDeps
	list, err := packages.Load(&packages.Config{Mode: mode}, ".")
	if err != nil {
		t.Fatal(err)
	}
	var linked []string
	for p := range packages.Postorder(list) {
		linked = append(linked, p.PkgPath)
	}
	if !slices.Contains(linked, modulePrefix+"sim/defs") {
		t.Fatalf("the imports of sim were not listed: %v", linked)
	}
	for _, unwanted := range []string{"sim/gamedata", "cob/bos", "os/exec"} {
		if i := slices.IndexFunc(linked, func(path string) bool { return strings.Contains(path, unwanted) }); i >= 0 {
			t.Errorf("importing sim links %s", linked[i])
		}
	}
}

// Whatever depends on the dialect or the revision is a field of defs.Ruleset.
func TestTheSimulationAsksForNeitherDialectNorRevision(t *testing.T) {
	p := loadTyped(t, ".")[0]
	for use := range p.TypesInfo.Selections {
		if use.Sel.Name == "Profile" || use.Sel.Name == "Rules" {
			t.Errorf("%s: it reads %s; add a rule to defs.Ruleset", p.Fset.Position(use.Pos()), types.ExprString(use))
		}
	}
}

// Each impure line of the sample ends in a comment that names its kind.
func TestEachKindOfImpurityIsCaught(t *testing.T) {
	sample := loadTyped(t, "./testdata/impure")[0]
	want, got := map[int]string{}, map[int]string{}
	for _, comment := range sample.Syntax[0].Comments {
		if kind, ok := strings.CutPrefix(strings.TrimSpace(comment.Text()), "want "); ok {
			want[sample.Fset.Position(comment.Pos()).Line] = kind
		}
	}
	for _, f := range impurities(sample) {
		got[f.at.Line] = f.kind
	}
	if diff := cmp.Diff(want, got); diff != "" || len(want) == 0 {
		t.Errorf("kinds by line (-want +got):\n%s", diff)
	}
}

func loadTyped(t *testing.T, patterns ...string) []*packages.Package {
	t.Helper()
	mode := packages.NeedName | packages.NeedSyntax | packages.NeedTypes | packages.NeedTypesInfo
	list, err := packages.Load(&packages.Config{Mode: mode}, patterns...)
	if err != nil || len(list) == 0 || packages.PrintErrors(list) > 0 {
		t.Fatalf("cannot load %v: %v", patterns, err)
	}
	return list
}

type impurity struct {
	at         token.Position
	kind, what string
}

// inspector finds the impurities of one package.
type inspector struct {
	*types.Info
	pkg     *packages.Package
	loader  bool
	aliases map[types.Object]bool // local variables that point into a global
	allowed string                // an impure name that this declaration may use
	found   []impurity
}

// impurities lists at most one finding a line.
func impurities(p *packages.Package) []impurity {
	in := inspector{Info: p.TypesInfo, pkg: p, aliases: map[types.Object]bool{}}
	in.loader = slices.ContainsFunc(loaders, func(l string) bool {
		return strings.HasPrefix(p.PkgPath+"/", modulePrefix+l+"/")
	})
	for _, file := range p.Syntax {
		for _, decl := range file.Decls {
			fn, ok := decl.(*ast.FuncDecl)
			if ok && p.PkgPath+"."+fn.Name.Name == sortsAMap {
				in.allowed = "reflect.MapRange"
			}
			setsOnce := ok && fn.Recv == nil && fn.Name.Name == "init"
			for node := range ast.Preorder(decl) {
				in.construct(node)
				if !setsOnce {
					in.mutation(node)
				}
			}
			in.allowed = ""
		}
	}
	return slices.CompactFunc(in.found, func(a, b impurity) bool {
		return a.at.Filename == b.at.Filename && a.at.Line == b.at.Line
	})
}

func (in *inspector) report(node ast.Node, kind, what string) {
	in.found = append(in.found, impurity{in.pkg.Fset.Position(node.Pos()), kind, what})
}

func (in *inspector) construct(node ast.Node) {
	if e, ok := node.(ast.Expr); ok && isFloat(in.TypeOf(e)) {
		in.report(e, "float", types.ExprString(e))
	}
	switch n := node.(type) {
	case *ast.GoStmt, *ast.SelectStmt:
		in.report(n, "goroutine", "go or select")
	case *ast.ChanType:
		in.report(n, "goroutine", "chan")
	case *ast.RangeStmt:
		if isMap(in.TypeOf(n.X)) {
			in.report(n, "map order", "range over "+types.ExprString(n.X))
		}
	case *ast.ImportSpec:
		if name := in.PkgNameOf(n); name.Name() == "_" || name.Name() == "." {
			in.report(n, "unlisted import", n.Path.Value)
		}
	case *ast.Ident:
		if kind, impure := impureNames[in.qualified(n)]; impure && in.qualified(n) != in.allowed {
			in.report(n, kind, in.qualified(n))
		}
	case *ast.SelectorExpr:
		if id, ok := n.X.(*ast.Ident); ok {
			if name, ok := in.Uses[id].(*types.PkgName); ok {
				in.imported(n, name.Imported().Path())
			}
		}
	}
}

// imported judges the use of a name from another package.
func (in *inspector) imported(use *ast.SelectorExpr, from string) {
	switch name := in.qualified(use); {
	case name == modulePrefix+"sim/state.Reflect":
		in.report(use, "map order", name)
	case strings.HasPrefix(from, modulePrefix), slices.Contains(pureImports, from):
	case in.loader && slices.Contains(loaderImports, from):
	case in.loader && name == "time.Time": // an fs.FileInfo returns one
	case impureNames[from] != "":
		in.report(use, impureNames[from], name)
	default:
		in.report(use, "unlisted import", name)
	}
}

// qualified gives "path.Name" for a name of any package, and "name" for a built-in.
func (in *inspector) qualified(e ast.Expr) string {
	if s, ok := e.(*ast.SelectorExpr); ok {
		e = s.Sel
	}
	id, _ := e.(*ast.Ident)
	switch object := in.Uses[id]; {
	case object == nil:
		return ""
	case object.Pkg() == nil:
		return object.Name()
	default:
		return object.Pkg().Path() + "." + object.Name()
	}
}

// isFloat passes over an untyped constant such as 1e6, which is exact.
func isFloat(t types.Type) bool {
	if tuple, ok := t.(*types.Tuple); ok {
		return slices.ContainsFunc(slices.Collect(tuple.Variables()), func(v *types.Var) bool {
			return isFloat(v.Type())
		})
	} else if t == nil {
		return false
	}
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&(types.IsFloat|types.IsComplex) != 0 && basic.Info()&types.IsUntyped == 0
}

// isMap also knows a type parameter that stands for a map.
func isMap(t types.Type) bool {
	switch t := t.Underlying().(type) {
	case *types.Map:
		return true
	case *types.Interface:
		return slices.ContainsFunc(slices.Collect(t.EmbeddedTypes()), isMap)
	case *types.Union:
		return isMap(t.Term(0).Type())
	}
	return false
}

// mutation follows a global through local variables, but not into a callee.
func (in *inspector) mutation(node ast.Node) {
	switch n := node.(type) {
	case *ast.AssignStmt:
		for i, target := range n.Lhs {
			id, plain := target.(*ast.Ident)
			if !plain || isGlobal(in.ObjectOf(id)) {
				in.write(target)
			} else if len(n.Lhs) == len(n.Rhs) && isReference(in.TypeOf(n.Rhs[i])) && in.inGlobal(n.Rhs[i]) {
				in.aliases[in.ObjectOf(id)] = true
			}
		}
	case *ast.IncDecStmt:
		in.write(n.X)
	case *ast.CallExpr:
		if slices.Contains(mutators, in.qualified(n.Fun)) {
			in.write(n.Args[0])
		}
		for _, arg := range n.Args {
			if address, ok := arg.(*ast.UnaryExpr); ok && address.Op == token.AND {
				in.write(address.X)
			}
		}
	case *ast.SelectorExpr:
		if s := in.Selections[n]; s != nil && s.Kind() == types.MethodVal && !isReference(s.Recv()) {
			if _, byPointer := s.Obj().(*types.Func).Signature().Recv().Type().(*types.Pointer); byPointer {
				in.write(n.X)
			}
		}
	}
}

func (in *inspector) write(target ast.Expr) {
	if in.inGlobal(target) {
		in.report(target, "mutable global", types.ExprString(target))
	}
}

// inGlobal reports whether e is a package variable, or a part of one.
func (in *inspector) inGlobal(e ast.Expr) bool {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return isGlobal(in.ObjectOf(e)) || in.aliases[in.ObjectOf(e)]
	case *ast.SelectorExpr:
		return isGlobal(in.Uses[e.Sel]) || in.inGlobal(e.X)
	case *ast.IndexExpr:
		return in.inGlobal(e.X)
	case *ast.SliceExpr:
		return in.inGlobal(e.X)
	case *ast.StarExpr:
		return in.inGlobal(e.X)
	case *ast.UnaryExpr:
		return in.inGlobal(e.X)
	}
	return false
}

func isGlobal(object types.Object) bool {
	v, ok := object.(*types.Var)
	return ok && v.Kind() == types.PackageVar
}

func isReference(t types.Type) bool {
	if t == nil { // as of the x.(type) of a switch
		return false
	}
	switch t.Underlying().(type) {
	case *types.Pointer, *types.Slice, *types.Map:
		return true
	}
	return false
}
