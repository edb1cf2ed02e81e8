package edits

import (
	"go/ast"
	"go/token"
	"path/filepath"
	"slices"
)

// declaration is a function, a type, a variable or a constant. Constants that count with iota are one.
type declaration struct {
	item
	keyword  string  // what its text needs before it to stand by itself
	names    []*word // that it declares
	receiver *word   // the type of a method, or nil
}

func (f *file) wordAt(at token.Pos) *word { return &f.between(at, at+1).words()[0] }

func (f *file) declarations() (list []*declaration) {
	for _, node := range f.syntax.Decls {
		switch n := node.(type) {
		case *ast.FuncDecl:
			d := &declaration{item: f.itemOf(n), names: []*word{f.wordAt(n.Name.Pos())}}
			if n.Recv != nil {
				words := f.spanOf(n.Recv.List[0].Type).words()
				d.receiver = &words[slices.IndexFunc(words, func(w word) bool { return w.isName })]
			}
			list = append(list, d)
		case *ast.GenDecl:
			list = append(list, f.specsOf(n)...)
		}
	}
	return list
}

func (f *file) specsOf(group *ast.GenDecl) (list []*declaration) {
	whole := &declaration{item: f.itemOf(group)}
	for _, spec := range group.Specs {
		d := &declaration{item: f.itemOf(spec), keyword: group.Tok.String() + " "}
		switch s := spec.(type) {
		case *ast.ImportSpec:
			return nil
		case *ast.TypeSpec:
			d.names = append(d.names, f.wordAt(s.Name.Pos()))
		case *ast.ValueSpec:
			for _, name := range s.Names {
				d.names = append(d.names, f.wordAt(name.Pos()))
			}
		}
		list, whole.names = append(list, d), append(whole.names, d.names...)
	}
	if len(list) > 0 && !group.Lparen.IsValid() || slices.Contains(whole.texts(), "iota") {
		return []*declaration{whole}
	}
	return list
}

// keys returns the names by which the other side's version is found.
func (d *declaration) keys() (keys []string) {
	for _, name := range d.names {
		key := d.file.scope + " " + name.text
		switch {
		case d.receiver != nil:
			key += " of " + d.receiver.text
		case name.text == "init" || name.text == "_" && len(d.names) == 1:
			key += " in " + filepath.Base(d.file.path)
		case name.text == "_":
			continue
		}
		keys = append(keys, key)
	}
	return keys
}

// compareDeclarations compares all those of the files that differ.
func (d *Diff) compareDeclarations() {
	var all [2][]*declaration
	for side, files := range d.files {
		for _, f := range files {
			all[side] = append(all[side], f.declarations()...)
		}
	}
	renames := findRenames(all, false)
	pairs, alone := pairDeclarations(all, renames)
	for _, lone := range alone[0] {
		renames.apply(lone.span, nil)
	}
	for _, pair := range pairs {
		renames.apply(pair[0].span, pair[1].words())
		findRenames([2][]*declaration{{pair[0]}, {pair[1]}}, true).apply(pair[0].span, pair[1].words())
	}
	d.sortLoners(alone, all)
	for _, pair := range pairs {
		d.addGroup(d.compareItems(pair[0].bare(pair[1]), pair[1].bare(pair[0])))
	}
}

// bare returns a declaration without its keyword, if the other side's version stands in a group.
func (d *declaration) bare(other *declaration) item {
	if group, ok := d.node.(*ast.GenDecl); ok && other.keyword != "" && len(group.Specs) == 1 {
		return d.file.itemOf(group.Specs[0])
	}
	return d.item
}

func pairDeclarations(all [2][]*declaration, renames renaming) (pairs [][2]*declaration, alone [2][]*declaration) {
	byKey := map[string][]*declaration{}
	for _, own := range all[1] {
		for _, key := range own.keys() {
			byKey[key] = append(byKey[key], own)
		}
	}
	paired := map[*declaration]bool{}
	for _, other := range all[0] {
		var candidates []*declaration
		for _, key := range slices.Concat(other.keys(), other.renamed(renames).keys()) {
			candidates = append(candidates, byKey[key]...)
		}
		i := slices.IndexFunc(candidates, func(c *declaration) bool { return !paired[c] })
		if i < 0 {
			alone[0] = append(alone[0], other)
			continue
		}
		paired[candidates[i]] = true
		pairs = append(pairs, [2]*declaration{other, candidates[i]})
	}
	alone[1] = slices.DeleteFunc(slices.Clone(all[1]), func(own *declaration) bool { return paired[own] })
	return pairs, alone
}

// renamed returns a copy with the names that it would declare after a renaming.
func (d *declaration) renamed(renames renaming) *declaration {
	c := &declaration{item: d.item}
	for _, name := range d.names {
		c.names = append(c.names, &word{text: renames.of(name.text)})
	}
	if d.receiver != nil {
		c.receiver = &word{text: renames.of(d.receiver.text)}
	}
	return c
}

// sortLoners takes the declarations that only one side has. One that does something by being there is an
// edit: an init function, or a method of a type that both have, with a name that both know. Any other is a helper.
func (d *Diff) sortLoners(alone, all [2][]*declaration) {
	for side, list := range alone {
		known := namesIn(all[1-side]...)
		for _, lone := range list {
			name := lone.names[0].text
			isType := func(other *declaration) bool {
				return other.receiver == nil && other.names[0].text == lone.receiver.text
			}
			switch {
			case lone.receiver != nil && slices.ContainsFunc(list, isType):
				lone.names = []*word{lone.receiver} // it comes and goes with its type
				d.helpers[side] = append(d.helpers[side], lone)
			case name != "init" && name != "_" && (lone.receiver == nil || !known[name]):
				d.helpers[side] = append(d.helpers[side], lone)
			case side == 0 && lone.keyword == "":
				d.addGroup([]*Edit{d.replace(lone.span, d.endOfTarget(lone.file))})
			case side == 1:
				d.addGroup([]*Edit{d.replace(span{lone.file, 0, 0}, lone.span)})
			}
		}
	}
}

// endOfTarget returns the place in b for a declaration of a file of a.
func (d *Diff) endOfTarget(a *file) span {
	target := d.targets[a]
	return span{target, len(target.text), len(target.text)}
}

func namesIn(list ...*declaration) map[string]bool {
	names := map[string]bool{}
	for _, d := range list {
		for _, w := range d.words() {
			names[w.text] = true
		}
	}
	return names
}
