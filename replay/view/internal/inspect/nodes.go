package inspect

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/replay/internal/values"
	"github.com/kbot-replay/kbot-replay/replay/report"
	"github.com/kbot-replay/kbot-replay/replay/view/internal/game"
	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// nodes is a state in its game's own shape. Any node that holds others is an owner.
type nodes struct {
	root  *tree.Node
	words *Words
}

// Owner takes a path that is not there for a field of the last row that it names.
func (t *nodes) Owner(path string) (string, error) {
	if n := t.root.Find(path); n != nil && len(n.Kids) > 0 {
		return path, nil
	}
	for owner := path; owner != ""; {
		parent, last := tree.Cut(owner)
		if n := t.root.Find(owner); last.Row && (n == nil || len(n.Kids) > 0) {
			return owner, nil
		}
		owner = parent
	}
	return "", nil
}

func (t *nodes) Sheets(owner string) []Sheet {
	n := t.root.Find(owner)
	if n == nil {
		return nil
	}
	if isList(n) {
		sheet := Sheet{Path: owner, Label: words.Count(len(n.Kids), "row"), More: max(len(n.Kids)-maxEntries, 0)}
		for i := range min(len(n.Kids), maxEntries) {
			sheet.Entries = append(sheet.Entries, Entry{tree.Join(owner, n.Kids[i].Step), labelOf(&n.Kids[i])})
		}
		return []Sheet{sheet}
	}
	return t.sheets(n, owner, owner != "")
}

// isList reports whether a node holds rows of several values each, or too many others to show.
func isList(n *tree.Node) bool {
	return len(n.Kids) > maxCells || len(n.Kids) > 0 && n.Kids[0].Row && len(n.Kids[0].Kids) > 0
}

// sheets returns that of a node, and may add those of the rows of its short lists.
func (t *nodes) sheets(n *tree.Node, path string, withChildren bool) []Sheet {
	sheet := Sheet{Path: path, Label: labelOf(n)}
	var children []Sheet
	var visit func(n *tree.Node, name, path string)
	visit = func(n *tree.Node, name, path string) {
		switch {
		case len(sheet.Cells) >= maxCells:
			sheet.More++
		case isList(n) && withChildren && len(n.Kids) <= maxSheets:
			for i := range n.Kids {
				children = append(children, t.sheets(&n.Kids[i], tree.Join(path, n.Kids[i].Step), false)...)
			}
		case isList(n):
			sheet.Entries = append(sheet.Entries, Entry{path, words.Count(len(n.Kids), "row")})
		default:
			if n.Value.Kind != tree.None {
				sheet.Cells = append(sheet.Cells, Cell{cmp.Or(name, tree.Itself), path, t.value(n, path)})
			}
			for i := range n.Kids {
				visit(&n.Kids[i], tree.Join(name, n.Kids[i].Step), tree.Join(path, n.Kids[i].Step))
			}
		}
	}
	visit(n, "", path)
	return append([]Sheet{sheet}, children...)
}

// labelOf returns what a row says that it is, or "".
func labelOf(row *tree.Node) string {
	for _, kid := range row.Kids {
		isLabel := slices.Contains([]string{"type", "kind", "name", "class"}, strings.ToLower(kid.Key))
		if isLabel && kid.Value.Text != "" {
			return words.OneLine(kid.Value.Text)
		}
	}
	return ""
}

func (t *nodes) Value(path string) *Value {
	n := t.root.Find(path)
	switch {
	case n == nil:
		return nil
	case n.Value.Kind == tree.None:
		return new(present)
	}
	return new(t.value(n, path))
}

// value takes a field for a reference only if its schema has said so, or if it holds the key of
// another row of its own list as text. Any number could be such a key by chance.
func (t *nodes) value(n *tree.Node, path string) Value {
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

func valueOf(value tree.Value) Value {
	v := Value{Text: values.Text(value), Raw: values.JSON(value), exact: value}
	if value.Kind == tree.Bool {
		v.Number = new(float64(value.Bits))
	} else if number, ok := report.NumberValue(value); ok {
		v.Number = &number
	}
	return v
}

// Search takes a number for a key.
func (t *nodes) Search(text string) (found []Entry) {
	isKey := strings.Trim(text, "0123456789") == ""
	var visit func(n *tree.Node, path string)
	visit = func(n *tree.Node, path string) {
		for i := 0; i < len(n.Kids) && len(found) < maxEntries; i++ {
			kid := &n.Kids[i]
			if len(kid.Kids) == 0 {
				continue
			}
			entry := Entry{tree.Join(path, kid.Step), labelOf(kid)}
			if kid.Key == text || !isKey && entry.has(text) {
				found = append(found, entry)
			}
			if !entry.has(text) || !kid.Row { // all within a row would match by its path
				visit(kid, entry.Path)
			}
		}
	}
	visit(t.root, "")
	return found
}

func (t *nodes) Spots() (spots []game.Spot) {
	for _, spot := range report.TreePositions(t.root, t.words.position) {
		spots = append(spots, game.Spot{Spot: spot})
	}
	return spots
}

func (t *nodes) Units(keys []Key) []Key {
	for _, spot := range report.TreePositions(t.root, t.words.position) {
		keys = append(keys, Key{list: spot.Name})
	}
	return keys
}
