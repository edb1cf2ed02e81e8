package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// The game in testdata is built and run by the guide's test, and the Examples by go test.
func TestManualTakesItsGoFromCodeThatRuns(t *testing.T) {
	var running strings.Builder
	for path, source := range goSources(t) {
		if strings.HasSuffix(path, "example_test.go") || strings.HasPrefix(path, "testdata/games/") {
			running.WriteString(oneLine(source))
		}
	}
	for _, page := range readManual(t) {
		for _, block := range page.blocks {
			if block.language == "go" && !strings.Contains(running.String(), oneLine(block.code)) {
				t.Errorf("%s: this is no part of an Example, or of a game in testdata:\n%s", page.name, block.code)
			}
		}
	}
}

var (
	// qualifiedName is the start of "state.Describe", "World.Restore" or "gamedata.Game.Encode".
	qualifiedName = regexp.MustCompile(`^\*?([A-Za-z]+(?:\.[A-Z]\w*)+)(?:$|[(\[{])`)

	// bareName is the start of "CheckCaches" or "Rounded(step)".
	bareName = regexp.MustCompile(`^([A-Z][a-z]\w*)(?:$|\()`)

	// pagesOnGo are those on which a bare name is one of Go. Others also name keys and scripts of games.
	pagesOnGo = []string{"architecture.md", "building-a-game.md", "protocol.md", "your-own-game.md"}

	// foreignNames are of Lua, of the standard library and of other modules.
	foreignNames = regexp.MustCompile(
		`^(Spring|VFS|Table|fs|io|errors|context|unsafe|sync|reflect|gfx|SetReadLimit|NaN|Infinity)\b`)
)

func TestManualNamesOnlyGoThatExists(t *testing.T) {
	declared := declaredNames(t)
	for _, page := range readManual(t) {
		for _, span := range page.spans {
			name := qualifiedName.FindStringSubmatch(span)
			if name == nil && slices.Contains(pagesOnGo, page.name) {
				name = bareName.FindStringSubmatch(span)
			}
			if name == nil || foreignNames.MatchString(span) {
				continue
			}
			// The guide has "var game adapt.Game".
			if !declared[strings.Replace(name[1], "game.", "adapt.Game.", 1)] {
				t.Errorf("%s: there is no %s", page.name, name[1])
			}
		}
	}
}

// declaredNames has each name of this module in all its forms: "sim.World.Step", "World.Step" and "Step".
func declaredNames(t *testing.T) map[string]bool {
	declared := map[string]bool{}
	for path, source := range goSources(t) {
		file, err := parser.ParseFile(token.NewFileSet(), path, source, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range namesIn(file) {
			parts := strings.Split(file.Name.Name+"."+name, ".")
			for i := range parts {
				declared[strings.Join(parts[i:], ".")] = true
			}
		}
	}
	return declared
}

// namesIn lists what a file declares at its top, with methods and fields as "Type.Name".
func namesIn(file *ast.File) (names []string) {
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncDecl:
			names = append(names, receiverPrefix(node)+node.Name.Name)
		case *ast.ValueSpec:
			for _, name := range node.Names {
				names = append(names, name.Name)
			}
		case *ast.TypeSpec:
			names = append(names, node.Name.Name)
			for _, member := range membersOf(node.Type) {
				for _, name := range member.Names {
					names = append(names, node.Name.Name+"."+name.Name)
				}
			}
		default:
			return true
		}
		return false
	})
	return names
}

// receiverPrefix gives "Type." for a method, and "" for a function.
func receiverPrefix(function *ast.FuncDecl) string {
	if function.Recv == nil {
		return ""
	}
	for node := range ast.Preorder(function.Recv.List[0].Type) {
		if name, ok := node.(*ast.Ident); ok {
			return name.Name + "."
		}
	}
	return ""
}

func membersOf(typ ast.Expr) []*ast.Field {
	switch typ := typ.(type) {
	case *ast.StructType:
		return typ.Fields.List
	case *ast.InterfaceType:
		return typ.Methods.List
	}
	return nil
}

// goSources returns the text of every Go file, by its path in the module.
func goSources(t *testing.T) map[string]string {
	sources := map[string]string{}
	err := fs.WalkDir(os.DirFS("../.."), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && (path == "bin" || path == ".git") {
			return fs.SkipDir
		}
		if strings.HasSuffix(path, ".go") {
			sources[path] = readText(t, "../../"+path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return sources
}
