package source

import (
	"context"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/why/internal/program"
)

// packageOf returns the package whose folder is the nearest above a file, or nil.
func (s *Source) packageOf(ctx context.Context, file string) (nearest *packages.Package) {
	all, _ := s.Packages(ctx)
	for _, pkg := range all {
		if _, holds := within(pkg.Dir, file); holds && (nearest == nil || len(pkg.Dir) > len(nearest.Dir)) {
			nearest = pkg
		}
	}
	return nearest
}

// moduleOf returns the module of a file, or nil, and the file's path in it.
func (s *Source) moduleOf(ctx context.Context, file string) (*packages.Module, string) {
	all, _ := s.Packages(ctx)
	var nearest *packages.Module
	path := file
	for _, pkg := range all {
		if rest, holds := within(program.ModuleDir(pkg), file); holds && len(rest) < len(path) {
			nearest, path = pkg.Module, rest
		}
	}
	return nearest, path
}

// Abs returns the path of a file that the go command has printed.
func (s *Source) Abs(file string) string {
	if filepath.IsAbs(file) {
		return file
	}
	return filepath.Join(s.dir, file)
}

// Place describes a line of a file, which is given by its absolute path. It also returns the line's text.
// The Function of the call is the name of whatever declaration the line is in.
func (s *Source) Place(ctx context.Context, file string, line int) (replay.Call, string) {
	text, _ := os.ReadFile(file) // the line then has no text
	call := replay.Call{File: file, Line: line, Function: declarationAt(text, line)}
	if pkg := s.packageOf(ctx, file); pkg != nil {
		call.File = program.PathOf(pkg, file)
	}
	return call, LineOf(text, line)
}

// LineOf returns a line of a text without its indentation, or "".
func LineOf(text []byte, line int) string {
	return program.Position{File: &program.File{Lines: strings.Split(string(text), "\n")}, Line: line}.Text()
}

// CutModule takes the name of a file as [program.PathOf] gives it. If the file is in a dependency, it returns
// that module and the path in it.
func (s *Source) CutModule(ctx context.Context, name string) (module, rest string) {
	all, _ := s.Packages(ctx)
	rest = name
	for _, pkg := range all {
		if m := pkg.Module; m != nil && !m.Main && len(m.Path) > len(module) && strings.HasPrefix(name, m.Path+"/") {
			module, rest = m.Path, name[len(m.Path)+1:]
		}
	}
	return module, rest
}

// declarationAt returns the name of the declaration in which a line lies, or "".
func declarationAt(text []byte, line int) string {
	files := token.NewFileSet()
	syntax, _ := parser.ParseFile(files, "", text, parser.SkipObjectResolution) // it may be a file of data
	for node := range ast.Preorder(syntax) {
		if files.PositionFor(node.Pos(), false).Line > line || files.PositionFor(node.End(), false).Line < line {
			continue
		}
		switch d := node.(type) {
		case *ast.FuncDecl:
			return program.NameOf(d)
		case *ast.ValueSpec:
			return d.Names[0].Name
		case *ast.TypeSpec:
			return d.Name.Name
		}
	}
	return ""
}

// FindFile returns the absolute path of a file of a stack trace, or "". The trace names one of the main module
// from its root, one of package main by itself, and any other after its package.
func (s *Source) FindFile(ctx context.Context, name string) string {
	all, _ := s.Packages(ctx)
	folder, base := path.Split(name)
	for _, pkg := range all {
		own := pkg.PkgPath + "/"
		named := own == folder || own == s.module+"/"+folder || folder == "" && pkg.Name == "main"
		if file := filepath.Join(pkg.Dir, base); named && slices.Contains(pkg.GoFiles, file) {
			return file
		}
	}
	return ""
}
