package edits

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"slices"

	"github.com/aymanbagabas/go-udiff"
)

// Apply returns the files of b that some edits change, by their paths. It fails if they give no valid syntax.
func (d *Diff) Apply(edits []*Edit) (map[string][]byte, error) {
	var splices []splice
	for _, e := range edits {
		splices = append(splices, e.splices...)
	}
	slices.SortFunc(splices, func(x, y splice) int { return cmp.Compare(x.order, y.order) })
	byFile := map[*file][]splice{}
	for _, s := range slices.Concat(splices, d.unneededHelpers(splices)) {
		byFile[s.target.file] = append(byFile[s.target.file], s)
	}
	for _, helper := range needed(d.helpers[0], insertedNames(splices)) {
		end := d.endOfTarget(helper.file)
		byFile[end.file] = append(byFile[end.file], splice{target: end, with: helper.span, keyword: helper.keyword})
	}
	texts := map[string][]byte{}
	for f, list := range byFile {
		text, err := f.patch(list)
		if err != nil {
			return nil, err
		}
		texts[f.path] = text
	}
	return texts, nil
}

func insertedNames(splices []splice) map[string]bool {
	names := map[string]bool{}
	for _, s := range splices {
		for _, w := range s.with.words() {
			names[w.text] = true
		}
	}
	return names
}

// needed returns the helpers that some names lead to. It adds the names that those use.
func needed(helpers []*declaration, names map[string]bool) (list []*declaration) {
	isUsed := func(w *word) bool { return names[w.text] }
	for count := -1; count < len(list); {
		count = len(list)
		for _, helper := range helpers {
			if !slices.Contains(list, helper) && slices.ContainsFunc(helper.names, isUsed) {
				list = append(list, helper)
				maps.Copy(names, namesIn(helper))
			}
		}
	}
	return list
}

// unneededHelpers returns the splices that delete the helpers of b which lose their last use to some others. Such
// a helper may use a field that has gone too.
func (d *Diff) unneededHelpers(splices []splice) (deletions []splice) {
	var gone []span
	for _, helper := range d.helpers[1] {
		gone = append(gone, helper.span)
	}
	for _, s := range splices {
		gone = append(gone, s.target)
	}
	names := insertedNames(splices)
	for _, f := range d.files[1] {
		own := slices.DeleteFunc(slices.Clone(gone), func(s span) bool { return s.file != f })
		for _, w := range f.words {
			if w.isName && !slices.ContainsFunc(own, func(s span) bool { return s.from <= w.from && w.from < s.to }) {
				names[w.text] = true
			}
		}
	}
	kept := needed(d.helpers[1], names)
	for _, helper := range d.helpers[1] {
		isEdited := func(s splice) bool { return helper.holds(s.target) }
		if !slices.Contains(kept, helper) && !slices.ContainsFunc(splices, isEdited) {
			deletions = append(deletions, splice{target: helper.span, with: helper.start()})
		}
	}
	return deletions
}

// patch returns the text of a file of b with some splices.
func (f *file) patch(splices []splice) ([]byte, error) {
	var edits []udiff.Edit
	var origins []*file
	for _, s := range splices {
		edit := udiff.Edit{Start: s.target.from, End: s.target.to, New: s.keyword + s.with.String()}
		if f.syntax != nil && edit.Start == edit.End {
			edit.New = "\n" + edit.New + "\n"
		}
		if edit.Start == edit.End || !slices.Contains(edits, edit) { // two calls may lead to one edit of a helper
			edits = append(edits, edit)
		}
		origins = append(origins, cmp.Or(s.with.file.origin, s.with.file))
	}
	text, err := udiff.ApplyBytes(f.text, edits)
	if err != nil || f.syntax == nil {
		return text, err
	}
	patched := &file{path: f.path, text: text, packageNames: f.packageNames}
	if err := patched.parse(); err != nil {
		return nil, err
	}
	return udiff.ApplyBytes(text, slices.Concat(patched.fixImports(origins), patched.useVariables()))
}

// fixImports blanks the imports that are no longer used, and adds those that are, from some files of a.
func (f *file) fixImports(origins []*file) (edits []udiff.Edit) {
	lacking := f.qualifiers()
	for _, spec := range f.syntax.Imports {
		name := f.nameOf(spec)
		if !lacking[name] && name != "." && name != "C" {
			edits = append(edits, udiff.Edit{Start: f.offset(spec.Pos()), End: f.offset(spec.Path.Pos()), New: "_ "})
		}
		delete(lacking, name)
	}
	for _, origin := range origins {
		for _, spec := range origin.syntax.Imports {
			if name := origin.nameOf(spec); lacking[name] {
				edits = append(edits, f.insertAt(f.syntax.Name.End(), "; import %s %s", name, spec.Path.Value))
				delete(lacking, name)
			}
		}
	}
	return edits
}

func (f *file) insertAt(at token.Pos, format string, args ...any) udiff.Edit {
	return udiff.Edit{Start: f.offset(at), End: f.offset(at), New: fmt.Sprintf(format, args...)}
}

// qualifiers returns the names before a dot that may be those of packages, since nothing round them declares them.
func (f *file) qualifiers() map[string]bool {
	names := map[string]bool{}
	resolved, _ := parser.ParseFile(token.NewFileSet(), "", f.text, 0) // it has been parsed before
	for node := range ast.Preorder(resolved) {
		if selector, ok := node.(*ast.SelectorExpr); ok {
			if name, ok := selector.X.(*ast.Ident); ok && name.Obj == nil {
				names[name.Name] = true
			}
		}
	}
	return names
}

// useVariables adds a blank use of each local variable, since an edit may have taken its last one.
func (f *file) useVariables() (edits []udiff.Edit) {
	use := func(at token.Pos, format string, declarations ...ast.Node) {
		for _, node := range declarations {
			for _, name := range namesOf(node) {
				edits = append(edits, f.insertAt(at, format, name))
			}
		}
	}
	for node := range ast.Preorder(f.syntax) {
		switch n := node.(type) {
		case *ast.RangeStmt:
			use(n.Body.Lbrace+1, "_ = %s;", n)
		case *ast.IfStmt:
			use(n.Body.Lbrace+1, "_ = %s;", n.Init)
		case *ast.DeclStmt:
			if group := n.Decl.(*ast.GenDecl); group.Tok == token.VAR {
				for _, spec := range group.Specs {
					use(n.End(), "; _ = %s", spec)
				}
			}
		case *ast.BlockStmt, *ast.CaseClause, *ast.CommClause:
			l, _ := f.asList(n)
			for _, statement := range l.items {
				if _, assigns := statement.node.(*ast.AssignStmt); assigns {
					use(statement.node.End(), "; _ = %s", statement.node)
				}
			}
		}
	}
	return edits
}
