package inspect

import (
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/replay/internal/values"
	"github.com/kbot-replay/kbot-replay/replay/report"
	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// Row is an owner and its children, with their values on each side.
type Row struct {
	Path   string  `json:"path"`
	Groups []Group `json:"groups"` // the owner first; empty if no side has it

	// Missing is set if no side whose state is known has the path that was asked for.
	Missing bool `json:"missing,omitempty"`
}

// Group is the fields of one row, or else a list of rows.
type Group struct {
	Entry
	Has     []bool  `json:"has"` // by side
	Fields  []Field `json:"fields"`
	Entries []Entry `json:"entries,omitempty"` // rows that are only named here
	More    int     `json:"more,omitempty"`    // how many fields or entries are left out
	Differs bool    `json:"differs,omitempty"` // between the sides
	Changed bool    `json:"changed,omitempty"` // since the phase before
}

// Entry names a row or a list.
type Entry struct {
	Path  string `json:"path"`
	Label string `json:"label,omitempty"`
}

func (e Entry) contains(text string) bool {
	return strings.Contains(strings.ToLower(e.Path), text) || strings.Contains(strings.ToLower(e.Label), text)
}

// Field is one field of a group.
type Field struct {
	Name    string   `json:"name"`
	Path    string   `json:"path"`
	Values  []*Value `json:"values"` // by side; nil where the field is absent or unknown
	Differs bool     `json:"differs,omitempty"`
	Changed bool     `json:"changed,omitempty"`
}

// Value is the value of a field on one side.
type Value struct {
	Text   string   `json:"text"`             // as dump prints it
	Raw    string   `json:"raw"`              // as dump --json has it
	Note   string   `json:"note,omitempty"`   // in human units
	Link   string   `json:"link,omitempty"`   // the row that it refers to
	Number *float64 `json:"number,omitempty"` // nil unless it can be charted

	exact tree.Value // tells one NaN from another, which Raw does not
}

// present is the value of a row.
var present = Value{Text: "present", Raw: "1"}

func valueOf(value tree.Value) *Value {
	v := &Value{Text: values.Text(value), Raw: values.JSON(value), exact: value}
	if value.Kind == tree.Bool {
		v.Number = new(float64(value.Bits))
	} else if number, ok := report.NumberValue(value); ok {
		v.Number = &number
	}
	return v
}

// Equal reports whether two values are equal. Either may be nil.
func Equal(a, b *Value) bool {
	return a == b || a != nil && b != nil && a.Raw == b.Raw && a.exact == b.exact
}

// States is the state of each side, with nil for one that is unknown.
type States []State

// Known returns the states that are not nil.
func (states States) Known() States {
	return slices.DeleteFunc(slices.Clone(states), func(s State) bool { return s == nil })
}

// Row describes the owner of a path. It marks a field as differing only if isCompared is true for the field's path.
func (states States) Row(path string, isCompared func(path string) bool) (r *Row, err error) {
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
	for side, s := range states {
		if s != nil {
			r.merge(s.groups(r.Path), side, len(states))
		}
	}
	r.Missing = path != r.Path && !found || len(r.Groups) == 0
	if len(states.Known()) == 2 {
		for i := range r.Groups {
			r.Groups[i].compare(states, isCompared)
		}
	}
	return r, nil
}

// merge adds the groups of one side. A group that no earlier side has goes after its neighbour on this side.
func (r *Row) merge(groups []Group, side, sides int) {
	at := -1
	for _, g := range groups {
		fields := g.Fields
		if i := slices.IndexFunc(r.Groups, func(other Group) bool { return other.Path == g.Path }); i >= 0 {
			at = i
		} else {
			at++
			g.Has, g.Fields = make([]bool, sides), []Field{}
			r.Groups = slices.Insert(r.Groups, at, g)
		}
		r.Groups[at].merge(fields, side)
	}
}

func (g *Group) merge(fields []Field, side int) {
	g.Has[side] = true
	for _, f := range fields {
		i := slices.IndexFunc(g.Fields, func(other Field) bool { return other.Path == f.Path })
		if i < 0 {
			i = len(g.Fields)
			g.Fields = append(g.Fields, Field{Name: f.Name, Path: f.Path, Values: make([]*Value, len(g.Has))})
		}
		g.Fields[i].Values[side] = f.Values[0]
	}
}

func (g *Group) compare(states States, isCompared func(path string) bool) {
	for i := range g.Fields {
		f := &g.Fields[i]
		for side, s := range states {
			if f.Values[side] == nil { // the side may have the field beyond the limits on what is shown
				f.Values[side] = s.Value(f.Path)
			}
			g.Has[side] = g.Has[side] || f.Values[side] != nil
		}
		f.Differs = !Equal(f.Values[0], f.Values[1]) && isCompared(f.Path)
		g.Differs = g.Differs || f.Differs
	}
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
	return changed || len(r.Groups) != len(before.Groups)
}

// Search returns the rows of any side that match a text. If the text is the path of a field, that comes first.
func (states States) Search(text string) []Entry {
	found := []Entry{}
	add := func(e Entry) {
		isListed := slices.ContainsFunc(found, func(other Entry) bool { return other.Path == e.Path })
		if !isListed && len(found) < maxEntries {
			found = append(found, e)
		}
	}
	for _, s := range states.Known() {
		if v := s.Value(text); v != nil && *v != present {
			add(Entry{text, v.Text})
		}
		for _, e := range s.search(strings.ToLower(text)) {
			add(e)
		}
	}
	return found
}

// isNumber reports whether a search text has only digits.
func isNumber(text string) bool { return strings.Trim(text, "0123456789") == "" }

// listGroup describes a list of n rows by its first entries.
func listGroup(path string, n int, entry func(i int) Entry) []Group {
	g := Group{Entry: listEntry(path, n), More: max(n-maxEntries, 0)}
	for i := range min(n, maxEntries) {
		g.Entries = append(g.Entries, entry(i))
	}
	return []Group{g}
}

func listEntry(path string, rows int) Entry { return Entry{path, words.Count(rows, "row")} }
