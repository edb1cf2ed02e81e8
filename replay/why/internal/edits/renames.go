package edits

import (
	"cmp"
	"go/ast"
	"go/token"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay/why/internal/align"
)

// renaming gives b's names for some of a's.
type renaming map[string]string

func (r renaming) of(name string) string { return cmp.Or(r[name], name) }

// apply renames the words of a span of a. Beside it stand those of b's version, if there is one. Where that
// still has the old name, the name means two things, and the neighbours of each use tell which.
func (r renaming) apply(a span, beside []word) {
	words := a.words()
	for i, w := range words {
		name, renamed := r[w.text]
		if !renamed {
			continue
		}
		if kept := bestMatch(words, i, beside, w.text); kept == 0 || bestMatch(words, i, beside, name) > kept {
			words[i].text = name
		}
	}
}

// bestMatch rates how like the neighbours of a word are to those of any use of a name in another text. It
// is 0 if the other lacks the name.
func bestMatch(words []word, i int, other []word, name string) (best float64) {
	for j, w := range other {
		if w.text == name {
			best = max(best, 1+align.Similarity(neighbours(words, i, nil), neighbours(other, j, nil)))
		}
	}
	return best
}

// neighbours describes the words round one. It leaves out the text of any that may have been renamed.
func neighbours(words []word, i int, unsure []string) (list []string) {
	const reach = 2
	for j := max(i-reach, 0); j <= min(i+reach, len(words)-1); j++ {
		text := words[j].text
		if slices.Contains(unsure, text) {
			text = ""
		}
		if j != i {
			list = append(list, string(rune('0'+reach+j-i))+text)
		}
	}
	return list
}

// findRenames pairs names that a declares more often than b with those that b declares more often, by the
// words round their uses. It looks either at the names within functions, or at all others.
func findRenames(all [2][]*declaration, local bool) renaming {
	const leastAlike = 0.4
	only := surplusNames(all, local)
	contexts := contextsOf(all, slices.Concat(only[0], only[1]))
	type candidate struct {
		old, name string
		alike     float64
	}
	var candidates []candidate
	swaps := swapsIn(all, local)
	for _, old := range only[0] {
		for _, name := range only[1] {
			before := slices.Concat(contexts[0][old], contexts[0][name]) // either name may also mean something else
			after := slices.Concat(contexts[1][old], contexts[1][name])
			alike := align.Similarity(before, after)
			if swaps[[2]string{old, name}] {
				alike++
			}
			if alike > leastAlike {
				candidates = append(candidates, candidate{old, name, alike})
			}
		}
	}
	slices.SortStableFunc(candidates, func(x, y candidate) int { return cmp.Compare(y.alike, x.alike) })
	renames, taken := renaming{}, map[string]bool{}
	for _, c := range candidates {
		if renames[c.old] == "" && !taken[c.name] {
			renames[c.old], taken[c.name] = c.name, true
		}
	}
	return renames
}

// swapsIn returns the words of a and of b that stand in the same place of a declaration, and are its only change.
// For two versions of one function, it returns the names of each parameter.
func swapsIn(all [2][]*declaration, local bool) map[[2]string]bool {
	swaps := map[[2]string]bool{}
	if local {
		a, b := parametersOf(all[0][0].node), parametersOf(all[1][0].node)
		for i := 0; len(a) == len(b) && i < len(a); i++ {
			swaps[[2]string{a[i], b[i]}] = true
		}
		return swaps
	}
	pairs, _ := pairDeclarations(all, nil)
	for _, pair := range pairs {
		a, b := pair[0].words(), pair[1].words()
		if prefix, suffix := commonEnds(a, b); len(a) == len(b) && prefix+suffix == len(a)-1 {
			swaps[[2]string{a[prefix].text, b[prefix].text}] = true
		}
	}
	return swaps
}

// parametersOf returns the names of a function's receiver and parameters, or nil for any other declaration.
func parametersOf(node ast.Node) (names []string) {
	function, ok := node.(*ast.FuncDecl)
	if !ok {
		return nil
	}
	for _, field := range slices.Concat(cmp.Or(function.Recv, new(ast.FieldList)).List, function.Type.Params.List) {
		names = append(names, namesOf(field)...)
	}
	return names
}

// contextsOf returns, for each side, the neighbours of all uses of each of some names.
func contextsOf(all [2][]*declaration, names []string) [2]map[string][]string {
	contexts := [2]map[string][]string{{}, {}}
	for side, list := range all {
		for _, d := range list {
			words := d.words()
			for i, w := range words {
				if w.isName && slices.Contains(names, w.text) {
					contexts[side][w.text] = append(contexts[side][w.text], neighbours(words, i, names)...)
				}
			}
		}
	}
	return contexts
}

// surplusNames returns the names that each side declares more often than the other, in the order of the source.
func surplusNames(all [2][]*declaration, local bool) (only [2][]string) {
	surplus := map[string]int{}
	for side, list := range all {
		for _, d := range list {
			for _, name := range declaredIn(d.node, local) {
				only[side] = append(only[side], name)
				surplus[name] += 1 - 2*side
			}
		}
	}
	for side := range only {
		only[side] = slices.DeleteFunc(only[side], func(name string) bool {
			return surplus[name]*(1-2*side) <= 0 || name == "init"
		})
	}
	return only
}

// declaredIn lists the names of the local variables of a declaration, or else its own and those of its fields.
func declaredIn(root ast.Node, local bool) (names []string) {
	function, isFunction := root.(*ast.FuncDecl)
	switch {
	case isFunction && !local:
		return []string{function.Name.Name}
	case isFunction == local:
		for node := range ast.Preorder(root) {
			names = append(names, namesOf(node)...)
		}
	}
	return names
}

// namesOf returns the names that one node declares, except blank ones.
func namesOf(node ast.Node) (names []string) {
	var declared []ast.Expr
	var identifiers []*ast.Ident
	switch n := node.(type) {
	case *ast.TypeSpec:
		identifiers = []*ast.Ident{n.Name}
	case *ast.ValueSpec:
		identifiers = n.Names
	case *ast.Field:
		identifiers = n.Names
	case *ast.AssignStmt:
		if n.Tok == token.DEFINE {
			declared = n.Lhs
		}
	case *ast.RangeStmt:
		if n.Tok == token.DEFINE {
			declared = []ast.Expr{n.Key, n.Value}
		}
	}
	for _, name := range identifiers {
		declared = append(declared, name)
	}
	for _, e := range declared {
		if name, ok := e.(*ast.Ident); ok && name.Name != "_" {
			names = append(names, name.Name)
		}
	}
	return names
}
