package edits

// Where b has moved some of a's code into a new function or variable, the fault may lie in there. This file
// finds the edits that put a's code into the new place.

import (
	"go/ast"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/replay/why/internal/align"
)

// helperOf returns the function of a call, if only b has that, or nil.
func (d *Diff) helperOf(call *ast.CallExpr) *declaration {
	name, _ := call.Fun.(*ast.Ident)
	if method, ok := call.Fun.(*ast.SelectorExpr); ok {
		name = method.Sel
	}
	for _, helper := range d.helpers[1] {
		if function, ok := helper.node.(*ast.FuncDecl); ok && name != nil && function.Name.Name == name.Name &&
			function.Body != nil {
			return helper
		}
	}
	return nil
}

// callsHelper reports whether a statement of b is the call of a function that only b has.
func (d *Diff) callsHelper(it item) bool {
	s, _ := it.node.(*ast.ExprStmt)
	if s == nil {
		return false
	}
	call, _ := s.X.(*ast.CallExpr)
	return call != nil && d.helperOf(call) != nil
}

// leastKept is how like the old code a helper must be. If it is less, it is new code, and its call is the edit.
const leastKept = 0.6

// Hides reports whether some edits swap much code for nearly the same: in a helper that only one side has, or in
// another shape. The fault is then in some line of that code, and need not be at the edits' own lines. It also
// returns any edits of b's helper that may each be the fault.
func (d *Diff) Hides(edits []*Edit) (hides bool, candidates []*Edit) {
	const fewLines = 3
	var all []splice
	for _, e := range edits {
		a, b := wordsOf(e.splices)
		prefix, suffix := commonEnds(a, b)
		if core := b[prefix : len(b)-suffix]; e.Role == Changed && len(core) > 0 {
			f := e.splices[0].target.file
			wide := f.lineAt(core[len(core)-1].from)-f.lineAt(core[0].from) >= fewLines
			hides = hides || wide && align.Similarity(textsOf(a), textsOf(b)) >= leastKept
		}
		all = append(all, e.splices...)
	}
	a, b := wordsOf(all)
	for side, words := range [][]word{a, b} {
		other := [][]word{b, a}[side]
		for _, helper := range d.helpers[side] {
			function, _ := helper.node.(*ast.FuncDecl)
			isCalled := function != nil && function.Body != nil && slices.Contains(textsOf(words), function.Name.Name)
			if isCalled && align.Similarity(helper.file.spanOf(function.Body).texts(), textsOf(other)) >= leastKept {
				hides = true
			}
		}
	}
	candidates = d.withinHelper(all)
	return hides || candidates != nil, candidates
}

// wordsOf returns the words of a that some splices put in, and those of b that they take out.
func wordsOf(splices []splice) (a, b []word) {
	for _, s := range splices {
		a, b = append(a, s.with.words()...), append(b, s.target.words()...)
	}
	return a, b
}

// withinHelper compares the statements that some splices put back with the body of a new function whose call they
// take out.
func (d *Diff) withinHelper(splices []splice) []*Edit {
	var code span
	for _, s := range splices {
		switch {
		case s.with.from == s.with.to || s.with.file.syntax == nil:
		case code.file == nil:
			code = s.with
		case code.file == s.with.file:
			code.from, code.to = min(code.from, s.with.from), max(code.to, s.with.to)
		}
	}
	for i := 0; code.file != nil && i < len(splices); i++ {
		target := splices[i].target
		if target.file.syntax == nil {
			continue
		}
		for node := range ast.Preorder(target.file.syntax) {
			call, _ := node.(*ast.CallExpr)
			if call != nil && target.holds(target.file.spanOf(call)) && d.helperOf(call) != nil {
				return d.compareWithBody("", code, target.file, call)
			}
		}
	}
	return nil
}

// withinNewCode takes two texts that differ. If b only names a new function or variable where a has an expression,
// it compares that expression with the new code.
func (d *Diff) withinNewCode(a, b span) (found []*Edit) {
	wordsA, wordsB := a.words(), b.words()
	prefix, suffix := commonEnds(wordsA, wordsB)
	ast.Inspect(b.file.syntax, func(node ast.Node) bool {
		if node == nil || found != nil || b.file.offset(node.End()) < b.from || b.file.offset(node.Pos()) > b.to {
			return false
		}
		use := b.file.spanOf(node)
		if !b.holds(use) {
			return true
		}
		before, after := len(b.start().upTo(use).words()), len(use.upTo(b.end()).words())
		if before > prefix || after > suffix || before+after >= len(wordsA) {
			return false
		}
		expression := span{a.file, wordsA[before].from, wordsA[len(wordsA)-1-after].to}
		switch n := node.(type) {
		case *ast.CallExpr:
			if d.helperOf(n) != nil {
				found = d.compareWithBody("return ", expression, b.file, n)
			}
		case *ast.Ident:
			if value := definitionOf(b.file, n); value != nil && !slices.Contains(expression.texts(), n.Name) {
				found = []*Edit{d.replace(expression, b.file.spanOf(value))}
			}
		}
		return true
	})
	return found
}

// definitionOf returns the value with which a local variable is declared, if it has no other use.
func definitionOf(f *file, use *ast.Ident) (value ast.Expr) {
	for _, declaration := range f.syntax.Decls {
		if use.Pos() < declaration.Pos() || use.Pos() >= declaration.End() {
			continue
		}
		uses := 0
		for node := range ast.Preorder(declaration) {
			switch n := node.(type) {
			case *ast.Ident:
				if n.Name == use.Name {
					uses++
				}
			case *ast.AssignStmt:
				if len(n.Lhs) == 1 && n.End() < use.Pos() && slices.Contains(namesOf(n), use.Name) {
					value = n.Rhs[0]
				}
			}
		}
		if uses == 2 {
			return value
		}
	}
	return nil
}

// compareWithBody compares some code of a, after a keyword, with the body of the helper that b calls in its place.
func (d *Diff) compareWithBody(keyword string, code span, caller *file, call *ast.CallExpr) []*Edit {
	helper := d.helperOf(call)
	function := helper.node.(*ast.FuncDecl)
	arguments, names := call.Args, parametersOf(function)
	if method, ok := call.Fun.(*ast.SelectorExpr); ok && function.Recv != nil {
		arguments = slices.Concat([]ast.Expr{method.X}, arguments)
	}
	if len(names) != len(arguments) {
		return nil
	}
	var spans []span
	for _, argument := range arguments {
		spans = append(spans, caller.spanOf(argument))
	}
	blankLines := strings.Repeat("\n", code.file.lineAt(code.from)-1) // so that the code keeps its lines
	moved := &file{path: code.file.path, origin: code.file}
	moved.text = []byte("package p; func _() {" + blankLines + keyword + substitute(code, spans, names) + "\n}")
	if moved.parse() != nil {
		return nil
	}
	own, _ := moved.asList(moved.syntax.Decls[0].(*ast.FuncDecl).Body)
	body, _ := helper.file.asList(function.Body)
	if align.Similarity(own.texts(), body.texts()) < leastKept {
		return nil
	}
	return d.compareLists(own, body)
}

// substitute returns some code with names in the place of arguments.
func substitute(code span, arguments []span, names []string) string {
	var text strings.Builder
	words, done := code.words(), code.start()
	for i := 0; i < len(words); i++ {
		n := slices.IndexFunc(arguments, func(argument span) bool {
			own := argument.words()
			return slices.EqualFunc(words[i:min(i+len(own), len(words))], own, sameWord)
		})
		if n < 0 || i > 0 && words[i-1].text == "." {
			continue
		}
		last := i + len(arguments[n].words()) - 1
		found := span{code.file, words[i].from, words[last].to}
		text.WriteString(done.upTo(found).String() + names[n])
		done, i = found, last
	}
	return text.String() + done.upTo(code.end()).String()
}
