package state

import (
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// Tree returns the tree that the tables of a [Schema.Nested] state hold. A state that was rebuilt from a sketch
// may lack some of its strings, which are then looked up in the others.
func (s Snapshot) Tree(others ...Snapshot) *tree.Node {
	lookup := lookupOf(stringsOf(s, others...))
	all := drafts{"": {}}
	for i := range s.Schema.Counted() {
		t := &s.Schema[i]
		if t.Name == ObjectTable {
			all.addObjects(s, lookup)
			continue
		}
		for n := range s.Len(i) {
			row := s.Row(i, n)
			path := lookup.pathOf(t, row)
			if i > 0 {
				all.at(path).link |= t.Fields[orderPosition].Get(row) // a second row for its value has no link
			}
			for j := range t.gameFields() {
				f := &t.gameFields()[j]
				all.set(joinName(path, f.Name), f, lookup.decode(f, f.Get(row)))
			}
		}
	}
	return new(all[""].node())
}

// pathOf returns the path of a row of a nested table.
func (d stringLookup) pathOf(t *Table, row []byte) string {
	if t.Name == topTable {
		return ""
	}
	hash := t.Fields[keyPosition].Get(row)
	if path, known := d[uint64(hash)]; known {
		return path
	}
	if hash == 0 {
		return t.pathFromID(t.ID(row))
	}
	list := strings.TrimSuffix(strings.ReplaceAll(t.Name, "[]", "[?]"), "[?]")
	return list + "[?" + t.ID(row).String() + "]" // the id keeps rows with unknown keys distinct
}

// draft is a node whose children are still being collected.
type draft struct {
	tree.Step
	value    tree.Value
	children []*draft
	link     int64 // see linksOf
}

// drafts holds the drafts of a tree by their paths.
type drafts map[string]*draft

func (all drafts) at(path string) *draft {
	if all[path] == nil {
		parentPath, step := tree.Cut(path)
		parent := all.at(parentPath)
		all[path] = &draft{Step: step}
		parent.children = append(parent.children, all[path])
	}
	return all[path]
}

// set gives a node its value. A typed field cannot be absent, so it holds zero below a nil pointer, for
// instance. Such a field is skipped.
func (all drafts) set(path string, f *Field, v tree.Value) {
	if v.Kind != tree.None && (f.Format == Mixed || !all.isBelowValue(path)) {
		all.at(path).value = v
	}
}

// isBelowValue reports whether the nearest existing ancestor of a path has a value of its own.
func (all drafts) isBelowValue(path string) bool {
	for path != "" {
		path, _ = tree.Cut(path)
		if above := all[path]; above != nil {
			return above.value.Kind != tree.None
		}
	}
	return false
}

func (d *draft) node() tree.Node {
	n := tree.Node{Step: d.Step, Value: d.value}
	var rows []*draft
	for _, child := range d.children {
		if child.Row {
			rows = append(rows, child)
		} else {
			n.Children = append(n.Children, child.node())
		}
	}
	for _, row := range inListOrder(rows) {
		n.Children = append(n.Children, row.node())
	}
	return n
}

// inListOrder is the inverse of linksOf. If the links do not join every row, it gives the
// natural order.
func inListOrder(rows []*draft) []*draft {
	slices.SortFunc(rows, func(a, b *draft) int { return tree.CompareKeys(a.Key, b.Key) })
	if !slices.ContainsFunc(rows, func(row *draft) bool { return row.link != 0 }) {
		return rows
	}
	following := make(map[int64]*draft, len(rows))
	natural := int64(firstLink)
	for _, row := range rows {
		if row.link != 0 {
			natural = row.link
		}
		following[natural] = row
		natural = int64(hashString(row.Key))
	}
	var ordered []*draft
	for row := following[firstLink]; row != nil && len(ordered) <= len(rows); {
		ordered = append(ordered, row)
		row = following[int64(hashString(row.Key))]
	}
	if len(ordered) != len(rows) {
		return rows
	}
	return ordered
}
