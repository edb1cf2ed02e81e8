package inspect

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/replay/internal/logs"
	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// Row is an owner and its children, with their values on each side.
type Row struct {
	Path   string  `json:"path"`
	Groups []Group `json:"groups"` // the owner first; empty if no side has it

	// Missing is set if no side whose state is known has the path that was asked for.
	Missing bool `json:"missing,omitempty"`
}

// Group is one page of the fields of a row, and of the rows that it only names.
type Group struct {
	Entry
	Fields  []Field `json:"fields"`
	Entries []Entry `json:"entries"`
	Page    Page    `json:"page"`
	Changed bool    `json:"changed,omitempty"` // since the phase before
}

// Entry names a row or a list.
type Entry struct {
	Path    string `json:"path"`
	Label   string `json:"label,omitempty"`
	Only    string `json:"only,omitempty"`    // the letter of the one side that has it, if the other is known not to
	Differs bool   `json:"differs,omitempty"` // between the sides

	typeName string // of a unit, as the game's files have it; a label has the name that players see
}

// Field is one field of a group.
type Field struct {
	Name    string   `json:"name"`
	Path    string   `json:"path"`
	Values  []*Value `json:"values"` // by side; nil where the field is absent or unknown
	Unequal bool     `json:"unequal,omitempty"`
	Differs bool     `json:"differs,omitempty"` // it is unequal, and is compared
	Changed bool     `json:"changed,omitempty"`
}

// outline is what one side has of a group. Its values are read only for the page that is shown.
type outline struct {
	Entry
	items []item
}

// item is a field, which has a value, or else an entry, which has a label.
type item struct {
	path, name string
	value      func() *Value
	label      func() string
}

func rowCount(rows int) string { return words.Count(rows, "row") }

func listItem(path string, rows int) item {
	return item{path: path, label: func() string { return rowCount(rows) }}
}

// States is the state of each side, with nil for one that is unknown.
type States []State

// Known returns the states that are not nil.
func (states States) Known() States {
	return slices.DeleteFunc(slices.Clone(states), func(s State) bool { return s == nil })
}

// Comparison is what is known of how two states differ. It is a [desync.TickDiff].
type Comparison interface {
	Differs(path string) bool
	Counts(path string) bool
}

// Row describes the owner of a path. For the page 0, it takes the one that has the path.
func (states States) Row(path string, page int, c Comparison) (r *Row, err error) {
	r = &Row{Groups: []Group{}}
	found := false
	for _, s := range states.Known() { // the first side that has the path decides the owner
		r.Path, err = s.owner(path)
		found = err == nil && s.Value(path) != nil
		if found {
			break
		}
	}
	if err != nil {
		return nil, err
	}
	var outlines [2][]outline
	for side, s := range states {
		if s != nil {
			outlines[side] = s.outlines(r.Path)
		}
	}
	m := merger{states, c, path}
	for _, pair := range pairUp(outlines, func(o *outline) string { return o.Path }) {
		r.Groups = append(r.Groups, m.group(pair, page))
		page = 0 // it is the owner's
	}
	r.Missing = path != r.Path && !found || len(r.Groups) == 0
	return r, nil
}

// pairUp joins two lists by their paths. What only the second has goes after its neighbour there.
func pairUp[Item any](sides [2][]Item, pathOf func(*Item) string) (pairs [][2]*Item) {
	positions := make(map[string]int, len(sides[0])) // from 1
	for i := range sides[0] {
		positions[pathOf(&sides[0][i])] = i + 1
	}
	partners, following := map[int]*Item{}, map[int][][2]*Item{}
	neighbour := 0
	for i := range sides[1] {
		own := &sides[1][i]
		if position := positions[pathOf(own)]; position > 0 {
			partners[position], neighbour = own, position
		} else {
			following[neighbour] = append(following[neighbour], [2]*Item{nil, own})
		}
	}
	pairs = following[0]
	for i := range sides[0] {
		pairs = append(append(pairs, [2]*Item{&sides[0][i], partners[i+1]}), following[i+1]...)
	}
	return pairs
}

// merger makes groups from the outlines of the sides.
type merger struct {
	states States
	Comparison
	selected string
}

func (m merger) group(sides [2]*outline, page int) Group {
	var items [2][]item
	var labels [2]*string
	for side, o := range sides {
		if o != nil {
			items[side], labels[side] = o.items, &o.Label
		}
	}
	g := Group{Entry: m.entry(cmp.Or(sides[0], sides[1]).Path, labels), Fields: []Field{}, Entries: []Entry{}}
	either := func(pair [2]*item) *item { return cmp.Or(pair[0], pair[1]) }
	pairs := slices.DeleteFunc(pairUp(items, func(i *item) string { return i.path }), func(pair [2]*item) bool {
		path := either(pair).path
		isOrder := strings.HasSuffix(path, tree.Order) || path == logs.LineOrder
		return isOrder && path != m.selected && !m.Differs(path)
	})
	selected := slices.IndexFunc(pairs, func(pair [2]*item) bool { return either(pair).path == m.selected })
	pairs, g.Page = Paginate(pairs, page, selected, func(pair [2]*item) bool { return m.Differs(either(pair).path) })
	for _, pair := range pairs {
		if own := either(pair); own.value != nil {
			g.Fields = append(g.Fields, m.field(own, pair))
		} else {
			g.Entries = append(g.Entries, m.entry(own.path, labelsOf(pair)))
		}
	}
	return g
}

func labelsOf(pair [2]*item) (labels [2]*string) {
	for side, own := range pair {
		if own != nil && own.label != nil {
			labels[side] = new(own.label())
		}
	}
	return labels
}

// entry takes nil as the label of a side that does not list the path. That side may have it in another shape.
func (m merger) entry(path string, labels [2]*string) Entry {
	e := Entry{Path: path, Label: *cmp.Or(labels[0], labels[1]), Differs: m.Differs(path)}
	if labels[0] != nil && labels[1] != nil && *labels[0] != *labels[1] {
		e.Label = fmt.Sprintf("%s in a; %s in b", cmp.Or(*labels[0], "nothing"), cmp.Or(*labels[1], "nothing"))
	}
	for side, s := range m.states {
		if s != nil && labels[side] == nil && s.Value(path) == nil {
			e.Only = [2]string{"b", "a"}[side]
		}
	}
	return e
}

func (m merger) field(own *item, pair [2]*item) Field {
	f := Field{Name: own.name, Path: own.path, Values: make([]*Value, len(m.states))}
	for side, s := range m.states {
		if pair[side] != nil && pair[side].value != nil {
			f.Values[side] = pair[side].value()
		} else if s != nil {
			f.Values[side] = s.Value(f.Path)
		}
	}
	f.Unequal = len(m.states.Known()) == 2 && !Equal(f.Values[0], f.Values[1])
	f.Differs = f.Unequal && m.Counts(f.Path)
	f.Values = Shorten(f.Values)
	return f
}

// MarkChanges marks the fields that had other values in an earlier version of the row, and reports whether
// anything has changed.
func (r *Row) MarkChanges(before *Row) (changed bool) {
	old := make(map[string][]*Value)
	for _, g := range before.Groups {
		for _, f := range g.Fields {
			old[f.Path] = f.Values
		}
	}
	for i := range r.Groups {
		g := &r.Groups[i]
		for j := range g.Fields {
			f := &g.Fields[j]
			f.Changed = !slices.EqualFunc(f.Values, old[f.Path], Equal)
			g.Changed = g.Changed || f.Changed
		}
		changed = changed || g.Changed
	}
	sameSize := func(a, b Group) bool { return a.Page.Items == b.Page.Items }
	return changed || !slices.EqualFunc(r.Groups, before.Groups, sameSize)
}
