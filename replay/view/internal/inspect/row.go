package inspect

import (
	"slices"
	"strings"
)

// Row is an owner with its children, with a value for each side.
type Row struct {
	Path   string  `json:"path"`
	Groups []Group `json:"groups"` // the owner's own first; none if no side has it

	// Missing is set if no side whose state is known has the path that was asked for.
	Missing bool `json:"missing,omitempty"`
}

// Group is a [Sheet] of both sides.
type Group struct {
	Entry
	Has     []bool  `json:"has"` // by side
	Fields  []Field `json:"fields"`
	Entries []Entry `json:"entries,omitempty"`
	More    int     `json:"more,omitempty"`
	Differs bool    `json:"differs,omitempty"`
	Changed bool    `json:"changed,omitempty"`
}

// Field is a [Cell] of both sides.
type Field struct {
	Name    string   `json:"name"`
	Path    string   `json:"path"`
	Values  []*Value `json:"values"` // by side; nil where it is absent or unknown
	Differs bool     `json:"differs,omitempty"`
	Changed bool     `json:"changed,omitempty"`
}

// Sides is the state of each side, with nil for one that is unknown.
type Sides []State

// Known returns those that are.
func (sides Sides) Known() Sides {
	return slices.DeleteFunc(slices.Clone(sides), func(s State) bool { return s == nil })
}

// Owner is [State.Owner] on whichever side has the path.
func (sides Sides) Owner(path string) (owner string, err error) {
	for _, s := range sides.Known() {
		owner, err = s.Owner(path)
		if err == nil && s.Value(path) != nil {
			break
		}
	}
	return owner, err
}

// Row returns the owner of a path. Chosen says whether a field is one that is compared.
func (sides Sides) Row(path string, chosen func(path string) bool) (*Row, error) {
	owner, err := sides.Owner(path)
	if err != nil {
		return nil, err
	}
	r := &Row{Path: owner, Groups: []Group{}}
	r.Missing = path != owner && !slices.ContainsFunc(sides.Known(), func(s State) bool { return s.Value(path) != nil })
	for side, s := range sides {
		if s != nil {
			r.add(s.Sheets(owner), side, len(sides))
		}
	}
	r.Missing = r.Missing || len(r.Groups) == 0
	if len(sides.Known()) == 2 {
		for i := range r.Groups {
			r.Groups[i].compare(sides, chosen)
		}
	}
	return r, nil
}

// add merges a side's sheets in. One that only it has comes after its neighbour.
func (r *Row) add(sheets []Sheet, side, sides int) {
	at := -1
	for _, sheet := range sheets {
		if i := slices.IndexFunc(r.Groups, func(g Group) bool { return g.Path == sheet.Path }); i >= 0 {
			at = i
		} else {
			at++
			g := Group{Entry: Entry{sheet.Path, sheet.Label}, Entries: sheet.Entries, More: sheet.More}
			g.Has, g.Fields = make([]bool, sides), []Field{}
			r.Groups = slices.Insert(r.Groups, at, g)
		}
		r.Groups[at].add(sheet.Cells, side)
	}
}

func (g *Group) add(cells []Cell, side int) {
	g.Has[side] = true
	for _, cell := range cells {
		i := slices.IndexFunc(g.Fields, func(f Field) bool { return f.Path == cell.Path })
		if i < 0 {
			i = len(g.Fields)
			g.Fields = append(g.Fields, Field{Name: cell.Name, Path: cell.Path, Values: make([]*Value, len(g.Has))})
		}
		g.Fields[i].Values[side] = &cell.Value
	}
}

func (g *Group) compare(sides Sides, chosen func(path string) bool) {
	for i := range g.Fields {
		f := &g.Fields[i]
		for side, s := range sides {
			if f.Values[side] == nil { // its sheets may only have been cut short
				f.Values[side] = s.Value(f.Path)
			}
			g.Has[side] = g.Has[side] || f.Values[side] != nil
		}
		f.Differs = !Same(f.Values[0], f.Values[1]) && chosen(f.Path)
		g.Differs = g.Differs || f.Differs
	}
}

// Same reports whether two values, which may be nil, are.
func Same(a, b *Value) bool {
	return a == b || a != nil && b != nil && a.Raw == b.Raw && a.exact == b.exact
}

// MarkChanges marks what was otherwise in an earlier form of the row, and reports whether
// there is any such thing.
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
			f.Changed = !slices.EqualFunc(f.Values, old[f.Path], Same)
			g.Changed = g.Changed || f.Changed
		}
		changed = changed || g.Changed
	}
	return changed || len(r.Groups) != len(before.Groups)
}

// Search returns the rows of any side that some text names, with a whole path first.
func (sides Sides) Search(text string) []Entry {
	found := []Entry{}
	seen := make(map[string]bool)
	add := func(e Entry) {
		if !seen[e.Path] && len(found) < maxEntries {
			seen[e.Path] = true
			found = append(found, e)
		}
	}
	for _, s := range sides.Known() {
		if v := s.Value(text); v != nil && *v != present {
			add(Entry{text, v.Text})
		}
		for _, e := range s.Search(strings.ToLower(text)) {
			add(e)
		}
	}
	return found
}
