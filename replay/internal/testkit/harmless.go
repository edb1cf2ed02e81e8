package testkit

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
)

// refactoring is one edit that changes no result, as splices by the name of their file.
type refactoring struct {
	at      token.Pos
	splices map[string][]splice
}

// refactorer finds those in a package.
type refactorer struct {
	*packages.Package
	texts map[string][]byte
}

// Refactor makes 20 harmless edits to the package of a file that has a line with a [Mark]:
// 7 extracted helpers, 7 renames and 6 moved functions. Of each kind, two are the nearest
// to that line and the rest anywhere.
func Refactor(file string, seed uint64) error {
	random := rand.New(rand.NewPCG(seed, 0))
	for _, round := range []struct {
		count int
		find  func(*refactorer) []refactoring
	}{{7, (*refactorer).extractions}, {7, (*refactorer).renames}, {6, (*refactorer).moves}} {
		r, marked, err := loadMarked(file)
		if err != nil {
			return err
		}
		all := round.find(r)
		if len(all) < round.count {
			return fmt.Errorf("%s allows only %d edits of a kind", r.PkgPath, len(all))
		}
		distance := func(e refactoring) int { return max(int(e.at-marked), int(marked-e.at)) }
		slices.SortStableFunc(all, func(a, b refactoring) int { return distance(a) - distance(b) })
		rest := all[2:]
		random.Shuffle(len(rest), func(i, j int) { rest[i], rest[j] = rest[j], rest[i] })
		if err := r.write(all[:round.count]); err != nil {
			return err
		}
	}
	return nil
}

func loadMarked(file string) (r *refactorer, marked token.Pos, err error) {
	list, err := packages.Load(&packages.Config{Dir: filepath.Dir(file), Mode: packages.LoadSyntax}, ".")
	if err != nil {
		return nil, 0, err
	}
	if len(list[0].Errors) > 0 {
		return nil, 0, list[0].Errors[0]
	}
	r = &refactorer{list[0], map[string][]byte{}}
	for _, syntax := range r.Syntax {
		name := r.Fset.File(syntax.Pos()).Name()
		r.texts[name], err = os.ReadFile(name)
		if err != nil {
			return nil, 0, err
		}
		if at := bytes.Index(r.texts[name], []byte(Mark)); at >= 0 {
			marked = syntax.FileStart + token.Pos(at)
		}
	}
	return r, marked, nil
}

func (r *refactorer) write(edits []refactoring) error {
	for name, text := range r.texts {
		var splices []splice
		for _, e := range edits {
			splices = append(splices, e.splices[name]...)
		}
		if err := os.WriteFile(name, applySplices(text, splices...), 0o600); err != nil {
			return err
		}
	}
	return nil
}

// relocate replaces a node, and adds a text to the end of its file.
func (r *refactorer) relocate(node ast.Node, replacement, ending string) refactoring {
	from, to := r.Fset.Position(node.Pos()), r.Fset.Position(node.End())
	end := len(r.texts[from.Filename])
	splices := []splice{{from.Offset, to.Offset, replacement}, {end, end, "\n" + ending + "\n"}}
	return refactoring{node.Pos(), map[string][]splice{from.Filename: splices}}
}

func (r *refactorer) text(node ast.Node) string {
	from := r.Fset.Position(node.Pos())
	return string(r.texts[from.Filename][from.Offset:r.Fset.Position(node.End()).Offset])
}

func (r *refactorer) moves() (all []refactoring) {
	for _, file := range r.Syntax {
		for _, d := range file.Decls {
			if f, ok := d.(*ast.FuncDecl); ok && !bytes.Contains(r.lineOf(f.End()), []byte(Mark)) {
				all = append(all, r.relocate(f, "", r.text(f)))
			}
		}
	}
	return all
}

func (r *refactorer) lineOf(at token.Pos) []byte {
	position := r.Fset.Position(at)
	return bytes.Split(r.texts[position.Filename], []byte("\n"))[position.Line-1]
}

// renames are of variables, fields and functions that are not exported.
func (r *refactorer) renames() (all []refactoring) {
	byPosition := map[token.Pos]refactoring{}
	for _, file := range r.Syntax {
		for node := range ast.Preorder(file) {
			name, _ := node.(*ast.Ident)
			object := r.TypesInfo.ObjectOf(name)
			v, isVariable := object.(*types.Var)
			_, isFunction := object.(*types.Func)
			if !isFunction && (!isVariable || v.Embedded()) || object.Exported() || object.Pkg() != r.Types ||
				name.Name == "_" {
				continue
			}
			if byPosition[object.Pos()].splices == nil {
				byPosition[object.Pos()] = refactoring{object.Pos(), map[string][]splice{}}
			}
			end, splices := r.Fset.Position(name.End()), byPosition[object.Pos()].splices
			splices[end.Filename] = append(splices[end.Filename], splice{end.Offset, end.Offset, "Renamed"})
		}
	}
	for _, at := range slices.Sorted(maps.Keys(byPosition)) {
		all = append(all, byPosition[at])
	}
	return all
}

// extractions move a call or an assignment to a field into a helper, or the value that a
// new variable starts with.
func (r *refactorer) extractions() (all []refactoring) {
	for _, file := range r.Syntax {
		for node := range ast.Preorder(file) {
			block, ok := node.(*ast.BlockStmt)
			for i := 0; ok && i < len(block.List); i++ {
				if e, possible := r.extract(file, block.List[i]); possible {
					all = append(all, e)
				}
			}
		}
	}
	return all
}

func (r *refactorer) extract(file *ast.File, s ast.Stmt) (e refactoring, possible bool) {
	var part ast.Node = s
	var result types.Type
	assignment, assigns := s.(*ast.AssignStmt)
	switch _, calls := s.(*ast.ExprStmt); {
	case assigns && assignment.Tok == token.DEFINE && len(assignment.Lhs) == 1:
		part, result = assignment.Rhs[0], r.TypesInfo.TypeOf(assignment.Lhs[0])
	case assigns && len(assignment.Lhs) == 1 && r.isBehindPointer(assignment.Lhs[0]), calls:
	default:
		return e, false
	}
	text := r.text(part)
	possible = !strings.Contains(text, "\n") && !strings.Contains(text, "func") && !strings.Contains(text, "&") &&
		!strings.HasPrefix(text, "panic") && !bytes.Contains(r.lineOf(s.End()), []byte(Mark))
	typeName := func(t types.Type) string {
		name, nameable := r.nameOf(file, t)
		possible = possible && nameable
		return name
	}
	var names, parameters []string
	for node := range ast.Preorder(part) {
		name, _ := node.(*ast.Ident)
		object := r.TypesInfo.Uses[name]
		if object == nil || object.Pkg() != r.Types || object.Parent() == nil || object.Parent().Parent() == nil ||
			object.Parent().Parent() == types.Universe || object.Parent().Parent() == r.Types.Scope() ||
			slices.Contains(names, name.Name) {
			continue
		}
		_, isVariable := object.(*types.Var)
		possible = possible && isVariable && copiesSafely(object.Type())
		names, parameters = append(names, name.Name), append(parameters, name.Name+" "+typeName(object.Type()))
	}
	helper := fmt.Sprint("helper", int(s.Pos()))
	head := fmt.Sprintf("func %s(%s)", helper, strings.Join(parameters, ", "))
	if result != nil {
		head, text = head+" "+typeName(result), "return "+text
	}
	return r.relocate(part, helper+"("+strings.Join(names, ", ")+")", head+" {\n\t"+text+"\n}"), possible
}

func (r *refactorer) isBehindPointer(target ast.Expr) bool {
	selector, ok := target.(*ast.SelectorExpr)
	return ok && r.TypesInfo.Selections[selector] != nil && r.TypesInfo.Selections[selector].Indirect()
}

// copiesSafely reports whether a helper can take a variable by value. A method may change
// an array or a struct in place, unless that has only pointers and positions, as an actor does.
func copiesSafely(t types.Type) bool {
	switch u := t.Underlying().(type) {
	case *types.Struct:
		return u.NumFields() > 0 && u.Field(0).Embedded()
	case *types.Array:
		return false
	}
	return types.NewMethodSet(types.NewPointer(t)).Len() <= types.NewMethodSet(t).Len()
}

// nameOf writes a type as a file can. It reports false if that cannot.
func (r *refactorer) nameOf(file *ast.File, t types.Type) (name string, nameable bool) {
	nameable = true
	name = types.TypeString(t, func(p *types.Package) string {
		imports := func(spec *ast.ImportSpec) bool { return spec.Path.Value == `"`+p.Path()+`"` }
		if p == r.Types {
			return ""
		}
		nameable = nameable && slices.ContainsFunc(file.Imports, imports)
		return p.Name()
	})
	_, err := types.Eval(r.Fset, r.Types, file.Name.End(), name)
	return name, nameable && err == nil
}
