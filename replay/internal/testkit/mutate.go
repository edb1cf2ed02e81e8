package testkit

import (
	"bytes"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Mutation is a change within one line. It need not compile.
type Mutation struct {
	File string // from the root of the module, with slashes
	Line int
	Kind string // such as "operator"

	splice
}

// splice replaces a range of a text.
type splice struct {
	from, to int
	text     string
}

// applySplices takes ranges that do not overlap.
func applySplices(text []byte, splices ...splice) []byte {
	slices.SortStableFunc(splices, func(a, b splice) int { return b.from - a.from })
	for _, s := range splices {
		text = slices.Concat(text[:s.from], []byte(s.text), text[s.to:])
	}
	return text
}

// Mark ends a mutated line, so that it can be found after other edits.
const Mark = " // mutated"

// Apply returns the text of the file with the change.
func (m Mutation) Apply(text []byte) []byte {
	end := m.to + bytes.IndexByte(text[m.to:], '\n')
	return applySplices(text, splice{end, end, Mark}, m.splice)
}

// Mutations returns every change that can be made to the source under some folders of a
// module, in an order that the seed decides.
func Mutations(root string, seed uint64, folders ...string) (all []Mutation, err error) {
	visit := func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go") {
			return err
		}
		fset := token.NewFileSet()
		file, err := parser.ParseFile(fset, filepath.Join(root, path), nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		for node := range ast.Preorder(file) {
			kind, from, to, text := mutate(node)
			if start, end := fset.Position(from), fset.Position(to); kind != "" && start.Line == end.Line {
				all = append(all, Mutation{path, start.Line, kind, splice{start.Offset, end.Offset, text}})
			}
		}
		return nil
	}
	for _, folder := range folders {
		if err := fs.WalkDir(os.DirFS(root), folder, visit); err != nil {
			return nil, err
		}
	}
	rand.New(rand.NewPCG(seed, 0)).Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	return all, nil
}

// opposites holds each word and the one that it is changed to.
var opposites = map[string]string{
	"+": "-", "-": "+", "*": "+", "/": "*", "%": "/", "<<": ">>", ">>": "<<", "&": "|", "|": "&",
	"<": "<=", "<=": "<", ">": ">=", ">=": ">", "==": "!=", "!=": "==", "&&": "||", "||": "&&",
	"+=": "-=", "-=": "+=", "|=": "&=", "++": "--", "--": "++",
	"min": "max", "max": "min", "true": "false", "false": "true", "break": "continue", "continue": "break",
}

// mutate returns the change to make to a node, or no kind.
func mutate(node ast.Node) (kind string, from, to token.Pos, text string) {
	word := func(kind string, at token.Pos, old string) (string, token.Pos, token.Pos, string) {
		if opposites[old] == "" {
			kind = ""
		}
		return kind, at, at + token.Pos(len(old)), opposites[old]
	}
	switch n := node.(type) {
	case *ast.BinaryExpr:
		return word("operator", n.OpPos, n.Op.String())
	case *ast.IncDecStmt:
		return word("operator", n.TokPos, n.Tok.String())
	case *ast.Ident:
		return word("name", n.Pos(), n.Name)
	case *ast.BranchStmt:
		return word("jump", n.Pos(), n.Tok.String())
	case *ast.BasicLit:
		if value, err := strconv.ParseInt(n.Value, 0, 32); err == nil {
			return "number", n.Pos(), n.End(), strconv.FormatInt(value+1, 10)
		}
	case *ast.UnaryExpr:
		if n.Op == token.NOT || n.Op == token.SUB {
			return "negation", n.Pos(), n.X.Pos(), ""
		}
	case *ast.ExprStmt:
		return "dropped call", n.Pos(), n.End(), ""
	case *ast.AssignStmt:
		if n.Tok == token.ASSIGN {
			return "dropped assignment", n.Pos(), n.End(), ""
		}
		return word("operator", n.TokPos, n.Tok.String())
	}
	return "", 0, 0, ""
}
