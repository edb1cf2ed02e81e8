package sim_test

import (
	"fmt"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"
)

// layers ranks the top-level folders. A package may import from its own folder,
// and from those of a lower rank.
var layers = map[string]int{"fixed": 1, "cob": 2, "order": 2, "sim": 3, "replay": 4, "cmd": 5}

func wrongImports(module fs.FS) (wrong []string, err error) {
	err = fs.WalkDir(module, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && name != "." && entry.IsDir() && (entry.Name() == "testdata" || entry.Name()[0] == '.') {
			return fs.SkipDir
		} else if err != nil || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") {
			return err
		}
		source, err := fs.ReadFile(module, name)
		if err != nil {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, source, parser.ImportsOnly)
		if err != nil {
			return err
		}
		from, _, _ := strings.Cut(name, "/")
		if layers[from] == 0 {
			wrong = append(wrong, name+" is in no layer")
		}
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			imported, ours := strings.CutPrefix(imported, modulePrefix)
			if to, _, _ := strings.Cut(imported, "/"); ours && to != from && layers[to] >= layers[from] {
				wrong = append(wrong, fmt.Sprintf("%s imports %s", name, imported))
			}
		}
		return nil
	})
	return wrong, err
}

func TestImportsRunOneWay(t *testing.T) {
	if wrong, err := wrongImports(os.DirFS("..")); err != nil || len(wrong) > 0 {
		t.Errorf("want cmd -> replay -> sim -> cob, order -> fixed; found %q, %v", wrong, err)
	}
}

func TestAnImportTheWrongWayIsCaught(t *testing.T) {
	importing := func(name string) *fstest.MapFile {
		return &fstest.MapFile{Data: []byte("package p; import " + strconv.Quote(modulePrefix+name))}
	}
	got, err := wrongImports(fstest.MapFS{
		"cob/a.go":       importing("order"),
		"cob/bos/a.go":   importing("cob"),
		"replay/a.go":    importing("sim/state"),
		"sim/state/a.go": importing("replay/wire"),
		"util/a.go":      {Data: []byte("package p")},
	})
	want := []string{"cob/a.go imports order", "sim/state/a.go imports replay/wire", "util/a.go is in no layer"}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}
