package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"testing"
)

// maxValuesAssigned is how many values one assignment may compute: enough for a
// swap or a vector.
const maxValuesAssigned = 3

// TestOneStepToALine holds the whole module to the house rules for which the
// linter has none.
func TestOneStepToALine(t *testing.T) {
	positions := token.NewFileSet()
	files := 0
	err := filepath.WalkDir("../..", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (entry.Name() == "bin" || entry.Name() == ".git"):
			return fs.SkipDir
		case filepath.Ext(path) != ".go":
			return nil
		}
		file, err := parser.ParseFile(positions, path, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		files++
		for node := range ast.Preorder(file) {
			if problem := styleProblem(node); problem != "" {
				t.Errorf("%s: %s", positions.Position(node.Pos()), problem)
			}
		}
		return nil
	})
	if err != nil || files == 0 {
		t.Fatalf("read %d files: %v", files, err)
	}
}

func styleProblem(node ast.Node) string {
	switch node := node.(type) {
	case *ast.IfStmt:
		return headerProblem(node.Init)
	case *ast.SwitchStmt:
		return headerProblem(node.Init)
	case *ast.AssignStmt:
		if len(node.Rhs) > maxValuesAssigned {
			return "this assigns too many values at once; give each a line"
		}
	}
	return ""
}

// headerProblem lets the header of an if or a switch declare what it tests, and
// nothing more.
func headerProblem(init ast.Stmt) string {
	declaration, ok := init.(*ast.AssignStmt)
	if init == nil || ok && declaration.Tok == token.DEFINE {
		return ""
	}
	return "this header changes something while it tests it; give the change a line of its own"
}
