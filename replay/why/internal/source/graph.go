package source

import (
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/version"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/tools/go/packages"
)

// graph caches what is known of the packages of a source.
type graph struct {
	sync.Mutex
	all    []*packages.Package
	typed  []*packages.Package
	copies map[string]string // the folders of the copies of cached modules, by the modules' own
}

func (s *Source) loadConfig(ctx context.Context, mode packages.LoadMode) *packages.Config {
	env := slices.Concat(os.Environ(), s.goEnv(), []string{"GOPACKAGESDRIVER=off"})
	return &packages.Config{Context: ctx, Dir: s.dir, Env: env, Mode: mode | packages.NeedModule}
}

// Packages returns every package of the engine, each after its imports, with the names of its files. One of
// the standard library has no Module.
func (s *Source) Packages(ctx context.Context) ([]*packages.Package, error) {
	s.graph.Lock()
	defer s.graph.Unlock()
	if s.graph.all != nil {
		return s.graph.all, nil
	}
	const mode = packages.LoadFiles&^packages.NeedCompiledGoFiles | packages.NeedEmbedFiles |
		packages.NeedImports | packages.NeedDeps
	roots, err := packages.Load(s.loadConfig(ctx, mode), s.main)
	if err != nil {
		return nil, err
	}
	if len(roots) != 1 {
		return nil, fmt.Errorf("%s is %d packages; want one", s.main, len(roots))
	}
	s.graph.all = slices.Collect(packages.Postorder(roots))
	return s.graph.all, nil
}

// GamePackages returns the packages that may take part in a tick: those that the engine imports, also from
// other modules. It leaves out the standard library, our own tools, and whatever only those import. It also leaves
// out the platform layer, which is large and slow to compile: golang.org/x, and any cached module that uses C.
func (s *Source) GamePackages(ctx context.Context) (game []*packages.Package, err error) {
	all, err := s.Packages(ctx)
	if err != nil {
		return nil, err
	}
	native := map[string]bool{}
	for _, pkg := range all {
		if pkg.Module != nil && !isEditable(pkg.Module) && usesC(pkg) {
			native[pkg.Module.Path] = true
		}
	}
	wanted := map[string]bool{all[len(all)-1].PkgPath: true} // the engine's main package
	for _, pkg := range slices.Backward(all) {
		m := pkg.Module
		if !wanted[pkg.PkgPath] || m == nil || native[m.Path] || strings.HasPrefix(m.Path, "golang.org/x/") {
			continue
		}
		if !s.isTooling(pkg.PkgPath) {
			game = append(game, pkg)
		}
		ours := m.Path == ownModule || s.Package == "" // no dependency of ours takes part in a tick
		for _, imported := range pkg.Imports {
			if !ours || imported.Module != nil && imported.Module.Path == m.Path {
				wanted[imported.PkgPath] = true
			}
		}
	}
	return game, nil
}

// isEditable reports whether a module is the main one, or one that a folder replaces.
func isEditable(m *packages.Module) bool {
	return m.Main || m.Replace != nil && m.Replace.Version == ""
}

// libraryLoaders are the packages through which Go calls C without cgo.
var libraryLoaders = []string{"github.com/ebitengine/purego", "golang.org/x/sys/windows"}

// usesC reports whether a package has or calls code in C or a like language.
func usesC(pkg *packages.Package) bool {
	isForeign := func(file string) bool { return filepath.Ext(file) != ".s" && filepath.Ext(file) != ".h" }
	isLoader := func(path string) bool { return pkg.Imports[path] != nil }
	return slices.ContainsFunc(libraryLoaders, isLoader) || slices.ContainsFunc(pkg.OtherFiles, isForeign) ||
		slices.ContainsFunc(pkg.GoFiles, importsC)
}

func importsC(file string) bool {
	syntax, _ := parser.ParseFile(token.NewFileSet(), file, nil, parser.ImportsOnly) // it has compiled
	isC := func(spec *ast.ImportSpec) bool { return spec.Path.Value == `"C"` }
	return syntax != nil && slices.ContainsFunc(syntax.Imports, isC)
}

// Typed returns the [Source.GamePackages] with their syntax and types, except any that has errors.
func (s *Source) Typed(ctx context.Context) ([]*packages.Package, error) {
	game, err := s.GamePackages(ctx)
	s.graph.Lock()
	defer s.graph.Unlock()
	if err != nil || s.graph.typed != nil {
		return slices.Clone(s.graph.typed), err
	}
	if len(game) == 0 {
		return nil, errors.New("it has no package of a game")
	}
	var paths []string
	for _, pkg := range game {
		paths = append(paths, pkg.PkgPath)
	}
	list, err := packages.Load(s.loadConfig(ctx, packages.LoadSyntax), paths...)
	for _, pkg := range list {
		if len(pkg.Errors) == 0 {
			s.graph.typed = append(s.graph.typed, pkg)
		}
	}
	if err == nil && len(s.graph.typed) == 0 && len(list) > 0 {
		err = list[0].Errors[0]
	}
	return slices.Clone(s.graph.typed), err
}

// lacksGenerics reports whether the go directive of a package's module is too old for the calls of package probe.
func lacksGenerics(pkg *packages.Package) bool {
	return version.Compare("go"+pkg.Module.GoVersion, withGenerics) < 0
}

// withGenerics is the last version of the language whose loops behave as those of all earlier ones.
const withGenerics = "go1.21"
