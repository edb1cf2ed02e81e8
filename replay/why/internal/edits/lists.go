package edits

import (
	"go/ast"
	"reflect"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay/why/internal/align"
)

// item is a declaration, or a member of a list: a statement, a case, a field, or an entry of a table with its comma.
type item struct {
	span
	node ast.Node
}

func (f *file) itemOf(node ast.Node) item { return item{f.spanOf(node), node} }

// list is the inside of a pair of brackets, or of a case.
type list struct {
	span
	node  ast.Node
	items []item
}

func listOf[N ast.Node](inside span, node ast.Node, members []N) list {
	l := list{span: inside, node: node}
	for _, member := range members {
		l.items = append(l.items, inside.file.itemOf(member))
	}
	return l
}

// asList returns the list that a node is, if it is one.
func (f *file) asList(node ast.Node) (l list, isList bool) {
	switch n := node.(type) {
	case *ast.BlockStmt:
		return listOf(f.between(n.Lbrace+1, n.Rbrace), n, n.List), true
	case *ast.CaseClause:
		return listOf(f.between(n.Colon+1, n.End()), n, n.Body), true
	case *ast.CommClause:
		return listOf(f.between(n.Colon+1, n.End()), n, n.Body), true
	case *ast.StructType:
		return listOf(f.between(n.Fields.Opening+1, n.Fields.Closing), n, n.Fields.List), true
	case *ast.GenDecl:
		if n.Lparen.IsValid() {
			return listOf(f.between(n.Lparen+1, n.Rparen), n, n.Specs), true
		}
	case *ast.CompositeLit:
		return withCommas(listOf(f.between(n.Lbrace+1, n.Rbrace), n, n.Elts))
	case *ast.CallExpr:
		if !n.Ellipsis.IsValid() {
			return withCommas(listOf(f.between(n.Lparen+1, n.Rparen), n, n.Args))
		}
	}
	return l, false
}

// withCommas adds its comma to each item. Expressions count as a list only if the last has one too.
func withCommas(l list) (_ list, isList bool) {
	for i, member := range l.items {
		rest := member.upTo(l.end()).words()
		if len(rest) == 0 {
			return l, false
		}
		l.items[i].to = rest[0].to
	}
	return l, len(l.items) > 0
}

// lists returns the outermost lists within an item.
func (it item) lists() (lists []list) {
	ast.Inspect(it.node, func(node ast.Node) bool {
		l, isList := it.file.asList(node)
		if isList {
			lists = append(lists, l)
		}
		return !isList
	})
	return lists
}

func sameKind(a, b ast.Node) bool {
	return reflect.TypeOf(a) == reflect.TypeOf(b) || isLoop(a) && isLoop(b)
}

func isLoop(node ast.Node) bool {
	_, isFor := node.(*ast.ForStmt)
	_, isRange := node.(*ast.RangeStmt)
	return isFor || isRange
}

// compareItems compares the lists of two items one by one, and the text between them.
func (d *Diff) compareItems(a, b item) (found []*Edit) {
	if a.equal(b.span) {
		return nil
	}
	var between []*Edit
	compare := func(x, y span) {
		if !x.equal(y) {
			e := d.replace(x, y)
			e.Role, e.Inner = Changed, d.withinNewCode(x, y)
			between = append(between, e)
		}
	}
	doneA, doneB := a.start(), b.start()
	listsA, listsB := a.lists(), b.lists()
	for i := 0; i < min(len(listsA), len(listsB)) && sameKind(listsA[i].node, listsB[i].node); i++ {
		compare(doneA.upTo(listsA[i].span), doneB.upTo(listsB[i].span))
		found = append(found, d.compareLists(listsA[i], listsB[i])...)
		doneA, doneB = listsA[i].span, listsB[i].span
	}
	compare(doneA.upTo(a.end()), doneB.upTo(b.end()))
	if _, isIf := b.node.(*ast.IfStmt); !isIf && len(between) > 1 { // one may close a bracket that another opens
		whole := join(between...)
		whole.Parts = between
		between = []*Edit{whole}
	}
	return append(between, found...)
}

// score says how much is gained by pairing two items.
func (d *Diff) score(a, b item) float64 {
	const leastAlike = 0.35
	if a.equal(b.span) {
		return align.Equal
	}
	alike := align.Similarity(a.texts(), b.texts())
	_, returns := a.node.(*ast.ReturnStmt) // unpaired, a's would only put b's out of reach
	if returns || haveSameHead(a, b) {
		alike = max(alike, leastAlike)
	}
	if alike < leastAlike || !sameKind(a.node, b.node) || d.callsHelper(b) {
		return 0
	}
	return alike
}

// haveSameHead reports whether two statements are equal up to their first block, as two versions of a case are.
func haveSameHead(a, b item) bool {
	_, isStatement := a.node.(ast.Stmt)
	listsA, listsB := a.lists(), b.lists()
	return isStatement && listsA != nil && listsB != nil &&
		a.start().upTo(listsA[0].span).equal(b.start().upTo(listsB[0].span))
}

// run is the items between two pairs, on one side.
type run struct {
	span  // from the pair before to the pair after
	items []item
}

func (d *Diff) compareLists(a, b list) (found []*Edit) {
	pairs := align.Pairs(a.items, b.items, d.score)
	moves := findMoves(a.items, b.items, pairs)
	done, next := [2]span{a.start(), b.start()}, [2]int{}
	for _, pair := range append(pairs, [2]int{len(a.items), len(b.items)}) {
		var runs [2]run
		for side, l := range []list{a, b} {
			after := l.end()
			if pair[side] < len(l.items) {
				after = l.items[pair[side]].span
			}
			runs[side] = run{done[side].upTo(after), l.items[next[side]:pair[side]]}
			done[side], next[side] = after, pair[side]+1
		}
		found = append(found, d.compareRuns(runs, moves)...)
		if pair[0] < len(a.items) {
			found = append(found, d.compareItems(a.items[pair[0]], b.items[pair[1]])...)
		}
	}
	return found
}

// findMoves returns an empty edit for each two equal items that are not paired, under both their nodes.
func findMoves(a, b []item, pairs [][2]int) map[ast.Node]*Edit {
	paired := map[ast.Node]bool{}
	for _, pair := range pairs {
		paired[a[pair[0]].node], paired[b[pair[1]].node] = true, true
	}
	moves := map[ast.Node]*Edit{}
	for _, x := range a {
		for i := 0; i < len(b) && !paired[x.node]; i++ {
			if y := b[i]; !paired[y.node] && x.equal(y.span) {
				paired[x.node], paired[y.node] = true, true
				e := &Edit{Role: Moved, A: x.place(x.start()), B: y.place(y.start())}
				moves[x.node], moves[y.node] = e, e
			}
		}
	}
	return moves
}

// compareRuns returns the edits for items that have no pair.
func (d *Diff) compareRuns(runs [2]run, moves map[ast.Node]*Edit) (found []*Edit) {
	if wrapped := d.compareWrapped(runs); wrapped != nil {
		return wrapped
	}
	var removed, added []*Edit
	for _, it := range runs[0].items {
		e := d.insertion(it.span, runs)
		if move := moves[it.node]; move != nil {
			move.splices = append(move.splices, e.splices...)
		} else {
			removed = append(removed, e)
		}
	}
	for _, it := range runs[1].items {
		e := d.deletion(it, runs[0].span)
		if move := moves[it.node]; move != nil {
			move.splices = append(move.splices, e.splices...)
			found = append(found, move)
		} else {
			added = append(added, e)
		}
	}
	parts := slices.Concat(added, removed)
	if len(parts) < 2 {
		return append(found, parts...)
	}
	whole := join(parts...)
	whole.Parts = parts
	if added != nil && removed != nil {
		whole.Role, whole.A = Changed, removed[0].A
	}
	return append(found, whole)
}

// insertion returns the edit that puts a part of a's run into b's. Its line in b is as far into the run as in a.
func (d *Diff) insertion(text span, runs [2]run) *Edit {
	a, b := runs[0], runs[1]
	e := d.replace(text, b.start())
	end := b.to // a case ends with its last statement, so the run goes on up to the next word
	if next := (span{b.file, b.to, len(b.file.text)}).words(); len(next) > 0 {
		end = next[0].from
	}
	line := min(e.B.Line+e.A.Line-a.file.lineAt(a.from), b.file.lineAt(end))
	e.B = Place{e.B.File, line, line, line}
	return e
}

// deletion returns the edit that takes an item out of b. If several statements stand in it, they are its parts.
func (d *Diff) deletion(it item, placeInA span) *Edit {
	e := d.replace(placeInA.start(), it.span)
	for _, l := range it.lists() {
		if _, isBlock := l.node.(ast.Stmt); isBlock {
			for _, inner := range l.items {
				e.Parts = append(e.Parts, d.deletion(inner, placeInA))
			}
		}
	}
	if len(e.Parts) < 2 {
		e.Parts = nil
	}
	return e
}

// compareWrapped handles statements that only one side has put into a block, such as that of an "if". It
// returns nil if the runs have none.
func (d *Diff) compareWrapped(runs [2]run) []*Edit {
	for side, r := range runs {
		other := runs[1-side]
		if len(r.items) != 1 || len(other.items) == 0 {
			continue
		}
		wrapper, lists := r.items[0], r.items[0].lists()
		isShared := func(it item) bool {
			return slices.ContainsFunc(other.items, func(o item) bool { return o.equal(it.span) })
		}
		if len(lists) != 1 || !slices.ContainsFunc(lists[0].items, isShared) {
			continue
		}
		head, tail := wrapper.start().upTo(lists[0].span), lists[0].upTo(wrapper.end())
		bare := list{span: other.span, items: other.items}
		if side == 1 {
			e := join(d.replace(other.start(), head), d.replace(other.start(), tail))
			return append([]*Edit{e}, d.compareLists(bare, lists[0])...)
		}
		opening := d.insertion(head, runs)
		inner := d.compareLists(lists[0], bare)
		return append([]*Edit{join(opening, d.replace(tail, other.items[len(other.items)-1].end()))}, inner...)
	}
	return nil
}
