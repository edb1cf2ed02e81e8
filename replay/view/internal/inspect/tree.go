package inspect

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/replay/internal/values"
	"github.com/kbot-replay/kbot-replay/replay/report"
	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// treeState is a [State] in its game's own shape. Any node that holds others is an owner.
type treeState struct {
	root     *tree.Node
	position report.Position
}

// owner returns the nearest row that a path lies within, or the list that has it as a plain value. It treats a
// path that does not exist as a field of the last row in that path.
func (t *treeState) owner(path string) (string, error) {
	own := t.root.Find(path)
	if own != nil && len(own.Children) > 0 {
		return path, nil
	}
	if list, last := tree.Cut(path); last.Key == tree.Order {
		return list, nil
	}
	for owner := path; owner != ""; {
		parent, last := tree.Cut(owner)
		n, holder := t.root.Find(owner), t.root.Find(parent)
		isListed := holder != nil && isList(holder)
		isObject := n != nil && len(n.Children) > 0 || n == nil && own == nil
		switch {
		case isObject && (last.Row || isListed):
			return owner, nil
		case isListed:
			return parent, nil
		}
		owner = parent
	}
	return "", nil
}

// holdsObjects reports whether a node is a list whose rows have several values each.
func holdsObjects(n *tree.Node) bool {
	return len(n.Children) > 0 && n.Children[0].Row && len(n.Children[0].Children) > 0 || report.IsKeyedByID(n)
}

// isList reports whether a node is shown apart from its parent.
func isList(n *tree.Node) bool { return len(n.Children) > PageSize || holdsObjects(n) }

func (t *treeState) outlines(owner string) []outline {
	n := t.root.Find(owner)
	switch {
	case n == nil:
		return nil
	case !isList(n):
		return t.describe(n, owner, owner != "")
	}
	list := outline{Entry: Entry{Path: owner, Label: rowCount(len(n.Children))}, items: t.ownItems(n, "", owner)}
	for i := range n.Children {
		child := &n.Children[i]
		path := tree.Join(owner, child.Step)
		if len(child.Children) == 0 {
			list.items = append(list.items, t.ownItems(child, tree.Join("", child.Step), path)...)
		} else {
			list.items = append(list.items, item{path: path, label: func() string { return labelOf(child) }})
		}
	}
	return []outline{list}
}

// describe returns the outline of a node. With children, it adds one for each row of the node's short lists.
func (t *treeState) describe(n *tree.Node, path string, withChildren bool) []outline {
	outlines := []outline{{Entry: Entry{Path: path, Label: labelOf(n)}}}
	var visit func(n *tree.Node, name, path string)
	visit = func(n *tree.Node, name, path string) {
		isApart := name != "" && isList(n)
		if isApart && (!withChildren || len(n.Children) > maxChildren) {
			outlines[0].items = append(outlines[0].items, listItem(path, len(n.Children)))
			return
		}
		outlines[0].items = append(outlines[0].items, t.ownItems(n, name, path)...)
		for i := range n.Children {
			child, step := &n.Children[i], n.Children[i].Step
			if isApart {
				rows := t.describe(child, tree.Join(path, step), false)
				outlines = append(outlines, rows...)
			} else {
				visit(child, tree.Join(name, step), tree.Join(path, step))
			}
		}
	}
	visit(n, "", path)
	return outlines
}

// ownItems returns the fields for a node's own value, and for the order of its rows.
func (t *treeState) ownItems(n *tree.Node, name, path string) (items []item) {
	if n.Value.Kind != tree.None {
		value := func() *Value { return t.value(n, path) }
		items = append(items, item{name: cmp.Or(name, tree.Itself), path: path, value: value})
	}
	if len(n.Children) > 1 && slices.ContainsFunc(n.Children, isRow) {
		order, value := tree.Step{Key: tree.Order}, func() *Value { return orderOf(n) }
		items = append(items, item{name: tree.Join(name, order), path: tree.Join(path, order), value: value})
	}
	return items
}

func isRow(n tree.Node) bool { return n.Row }

// orderOf returns the keys of a list's rows as one value.
func orderOf(list *tree.Node) *Value {
	rows := slices.DeleteFunc(slices.Clone(list.Children), func(n tree.Node) bool { return !n.Row })
	keys, _ := values.Keys(&tree.Node{Children: rows})
	return &Value{Text: keys, Raw: keys}
}

func (t *treeState) Contents(path string) (contents *tree.Node, isList bool) {
	n := t.root.Find(path)
	switch order := t.order(path); {
	case order != nil:
		return &tree.Node{Value: tree.Value{Text: order.Raw}}, false
	case n == nil || !holdsObjects(n) && n.Value.Kind != tree.EmptyList:
		return n, false
	}
	keys := new(tree.Node)
	for _, row := range n.Children {
		keys.Children = append(keys.Children, tree.Node{Step: tree.Step{Key: row.Key}})
	}
	return keys, true
}

// order returns nil unless a path is that of a list's order.
func (t *treeState) order(path string) *Value {
	if list, last := tree.Cut(path); last.Key == tree.Order && t.root.Find(list) != nil {
		return orderOf(t.root.Find(list))
	}
	return nil
}

func (t *treeState) Entry(unit UnitKey) Entry {
	return Entry{Path: unit.name, Label: labelOf(t.root.Find(unit.name))}
}

// labelOf returns the text of a row's field type, kind, name, class or template, or else the type that it holds.
func labelOf(row *tree.Node) string {
	for _, child := range row.Children {
		isLabel := slices.Contains([]string{"type", "kind", "name", "class", "template"}, strings.ToLower(child.Key))
		if isLabel && child.Value.Text != "" {
			return words.OneLine(child.Value.Text)
		}
	}
	return words.OneLine(row.Value.Text)
}

func (t *treeState) Value(path string) *Value {
	n := t.root.Find(path)
	switch {
	case n == nil:
		return t.order(path)
	case n.Value.Kind == tree.None:
		return new(present)
	}
	return t.value(n, path)
}

// value links a field to a row only if it is a reference or a pointer, or a string that is the key of
// another row of its own list. A number could equal such a key by chance.
func (t *treeState) value(n *tree.Node, path string) *Value {
	v := valueOf(n.Value)
	open := strings.LastIndexByte(path, '[')
	switch {
	case n.Value.Kind == tree.Int && strings.HasSuffix(n.Value.Text, "]"):
		v.Link = n.Value.Text
	case n.Value.Kind == tree.String && strings.HasPrefix(n.Value.Text, "&"):
		v.Link = n.Value.Text[1:]
	case n.Value.Kind == tree.String && open >= 0:
		v.Link = tree.Join(path[:open], tree.Step{Key: tree.Key(n.Value.Text), Row: true})
	}
	if v.Link != "" && (strings.HasPrefix(path, v.Link) || t.root.Find(v.Link) == nil) {
		v.Link = ""
	}
	return v
}

func (t *treeState) Rows(q Query) iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		walk(t.root, "", func(n *tree.Node, path string) (descend, goOn bool) {
			entry := Entry{Path: path, Label: labelOf(n)}
			isMatch := len(n.Children) > 0 && q.MatchesRow(entry)
			return !isMatch || !n.Row, !isMatch || yield(entry) // everything within a matching row would match too
		})
	}
}

func (t *treeState) Fields(q Query, within string) iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		walk(cmp.Or(t.root.Find(within), new(tree.Node)), within, func(n *tree.Node, path string) (descend, goOn bool) {
			isMatch := n.Value.Kind != tree.None && q.matchesField(path)
			return true, !isMatch || yield(Entry{Path: path, Label: values.Text(n.Value)})
		})
	}
}

// walk visits the nodes below one. It returns false if a visit has ended it.
func walk(n *tree.Node, path string, visit func(n *tree.Node, path string) (descend, goOn bool)) bool {
	for i := range n.Children {
		child, own := &n.Children[i], tree.Join(path, n.Children[i].Step)
		if descend, goOn := visit(child, own); !goOn || descend && !walk(child, own, visit) {
			return false
		}
	}
	return true
}

func (t *treeState) Spots() (spots []Spot) {
	for _, spot := range report.TreePositions(t.root, t.position) {
		spot.Team = cmp.Or(spot.Team, "no team")
		spots = append(spots, Spot{Spot: spot})
	}
	return spots
}

func (*treeState) Plan(string) *Plan { return nil }
func (*treeState) Outcome() string   { return "" }

func (t *treeState) AppendUnits(keys []UnitKey) []UnitKey {
	for _, spot := range report.TreePositions(t.root, t.position) {
		if !spot.Minor {
			keys = append(keys, UnitKey{name: spot.Name})
		}
	}
	return keys
}
