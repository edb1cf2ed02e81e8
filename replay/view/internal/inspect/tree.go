package inspect

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/replay/report"
	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// treeState is a [State] in its game's own shape. Any node that holds others is an owner.
type treeState struct {
	root     *tree.Node
	position report.Position
}

// owner treats a path that does not exist as a field of the last row in that path.
func (t *treeState) owner(path string) (string, error) {
	if n := t.root.Find(path); n != nil && len(n.Children) > 0 {
		return path, nil
	}
	for owner := path; owner != ""; {
		parent, last := tree.Cut(owner)
		if n := t.root.Find(owner); last.Row && (n == nil || len(n.Children) > 0) {
			return owner, nil
		}
		owner = parent
	}
	return "", nil
}

func (t *treeState) groups(owner string) []Group {
	n := t.root.Find(owner)
	switch {
	case n == nil:
		return nil
	case isList(n):
		return listGroup(owner, len(n.Children), func(i int) Entry { return childEntry(owner, &n.Children[i]) })
	}
	return t.describe(n, owner, owner != "")
}

// isList reports whether a node holds rows of several values each, or too many values to show.
func isList(n *tree.Node) bool {
	return len(n.Children) > maxFields || len(n.Children) > 0 && n.Children[0].Row && len(n.Children[0].Children) > 0
}

// describe returns the group of a node. With children, it adds a group for each row of the node's short lists.
func (t *treeState) describe(n *tree.Node, path string, withChildren bool) []Group {
	g := Group{Entry: Entry{path, labelOf(n)}}
	var children []Group
	var visit func(n *tree.Node, name, path string)
	visit = func(n *tree.Node, name, path string) {
		switch {
		case len(g.Fields) >= maxFields:
			g.More++
		case isList(n) && withChildren && len(n.Children) <= maxChildren:
			for i := range n.Children {
				children = append(children, t.describe(&n.Children[i], tree.Join(path, n.Children[i].Step), false)...)
			}
		case isList(n):
			g.Entries = append(g.Entries, listEntry(path, len(n.Children)))
		default:
			if n.Value.Kind != tree.None {
				field := Field{Name: cmp.Or(name, tree.Itself), Path: path, Values: []*Value{t.value(n, path)}}
				g.Fields = append(g.Fields, field)
			}
			for i := range n.Children {
				visit(&n.Children[i], tree.Join(name, n.Children[i].Step), tree.Join(path, n.Children[i].Step))
			}
		}
	}
	visit(n, "", path)
	return append([]Group{g}, children...)
}

func childEntry(parent string, child *tree.Node) Entry {
	return Entry{tree.Join(parent, child.Step), labelOf(child)}
}

// labelOf returns the text of a row's field type, kind, name or class, or "".
func labelOf(row *tree.Node) string {
	for _, child := range row.Children {
		isLabel := slices.Contains([]string{"type", "kind", "name", "class"}, strings.ToLower(child.Key))
		if isLabel && child.Value.Text != "" {
			return words.OneLine(child.Value.Text)
		}
	}
	return ""
}

func (t *treeState) Value(path string) *Value {
	n := t.root.Find(path)
	switch {
	case n == nil:
		return nil
	case n.Value.Kind == tree.None:
		return new(present)
	}
	return t.value(n, path)
}

// value links a field to a row only if the schema calls it a reference, or if it is a string that is the key of
// another row of its own list. A number could equal such a key by chance.
func (t *treeState) value(n *tree.Node, path string) *Value {
	v := valueOf(n.Value)
	open := strings.LastIndexByte(path, '[')
	switch {
	case n.Value.Kind == tree.Int && strings.HasSuffix(n.Value.Text, "]"):
		v.Link = n.Value.Text
	case n.Value.Kind == tree.String && open >= 0:
		v.Link = tree.Join(path[:open], tree.Step{Key: tree.Key(n.Value.Text), Row: true})
	}
	if v.Link != "" && (strings.HasPrefix(path, v.Link) || t.root.Find(v.Link) == nil) {
		v.Link = ""
	}
	return v
}

// search matches a number only against whole keys.
func (t *treeState) search(text string) (found []Entry) {
	isKey := isNumber(text)
	var visit func(n *tree.Node, path string)
	visit = func(n *tree.Node, path string) {
		for i := 0; i < len(n.Children) && len(found) < maxEntries; i++ {
			child := &n.Children[i]
			if len(child.Children) == 0 {
				continue
			}
			entry := childEntry(path, child)
			if child.Key == text || !isKey && entry.contains(text) {
				found = append(found, entry)
			}
			if !entry.contains(text) || !child.Row { // everything within a matching row would match by its path
				visit(child, entry.Path)
			}
		}
	}
	visit(t.root, "")
	return found
}

func (t *treeState) Spots() (spots []Spot) {
	for _, spot := range report.TreePositions(t.root, t.position) {
		spots = append(spots, Spot{Spot: spot})
	}
	return spots
}

func (*treeState) Plan(string) *Plan { return nil }

func (t *treeState) AppendUnits(keys []UnitKey) []UnitKey {
	for _, spot := range report.TreePositions(t.root, t.position) {
		keys = append(keys, UnitKey{name: spot.Name})
	}
	return keys
}
