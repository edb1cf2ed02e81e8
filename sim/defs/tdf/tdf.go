// Package tdf holds the tree of sections and keys in which a game's definitions are written. It is
// what FBI, TDF and OTA files parse to, and what a mod's Lua tables are converted to:
//
//	[name]
//	{
//		key=value;	// a comment
//		[nested] { key=value; }
//	}
//
// The tree is canonical: letter case in names and keys, the order of keys,
// comments and white space leave no trace in it, apart from line numbers.
package tdf

import (
	"cmp"
	"slices"
	"sort"
	"strings"
)

// MaxDepth is how deep sections can nest.
const MaxDepth = 32

// Place is a line of a file.
type Place struct {
	File string
	Line int // 0 for the whole file
}

// Section is a named block.
type Section struct {
	Name     string     // in lower case
	Fields   []Field    // sorted by key, without repeats
	Sections []*Section // in the file's order, with any repeats
	Place
}

// Field is one assignment.
type Field struct {
	Key   string // in lower case
	Value string // each run of white space is one space
	File  string // if it may not be its section's
	Line  int
}

// Field returns the field with a lower-case key, or nil. The section may be nil.
func (s *Section) Field(key string) *Field {
	if s == nil {
		return nil
	}
	i := sort.Search(len(s.Fields), func(i int) bool { return !precedes(s.Fields[i].Key, key) })
	if i == len(s.Fields) || s.Fields[i].Key != key {
		return nil
	}
	return &s.Fields[i]
}

// precedes is a < b. Most keys differ in their first letters, which takes no call to find.
func precedes(a, b string) bool {
	if a != "" && b != "" && a[0] != b[0] {
		return a[0] < b[0]
	}
	return a < b
}

// Value returns the value of a lower-case key, or "". The section may be nil.
func (s *Section) Value(key string) string {
	if f := s.Field(key); f != nil {
		return f.Value
	}
	return ""
}

// Child returns the first nested section with a lower-case name, or nil. The
// section may be nil.
func (s *Section) Child(name string) *Section {
	for _, child := range s.Children() {
		if child.Name == name {
			return child
		}
	}
	return nil
}

// Children returns the nested sections. The section may be nil.
func (s *Section) Children() []*Section {
	if s == nil {
		return nil
	}
	return s.Sections
}

// SortFields puts Fields in order. Of fields with one key, the last stays. The result is in new storage, so
// the caller may use the old again.
func (s *Section) SortFields() {
	fields := s.Fields
	order := make([]int32, len(fields)) // which is cheaper to sort than the fields are
	for i := range order {
		order[i] = int32(i)
	}
	slices.SortFunc(order, func(a, b int32) int {
		return cmp.Or(strings.Compare(fields[a].Key, fields[b].Key), int(b-a))
	})
	order = slices.CompactFunc(order, func(a, b int32) bool { return fields[a].Key == fields[b].Key })
	s.Fields = slices.Grow([]Field(nil), len(order))
	for _, i := range order {
		s.Fields = append(s.Fields, fields[i])
	}
}

// PlaceOf returns where one of the section's fields was written.
func (s *Section) PlaceOf(f *Field) Place { return Place{cmp.Or(f.File, s.File), f.Line} }

// At returns where a key was written, or else where the section was.
func (s *Section) At(key string) Place {
	if f := s.Field(key); f != nil {
		return s.PlaceOf(f)
	}
	return s.Place
}

// NumberedFields returns the fields whose key is prefix and a number, by that number.
func (s *Section) NumberedFields(prefix string) []Field {
	return Numbered(s.Fields, prefix, func(f Field) string { return f.Key })
}

// NumberedChildren is NumberedFields for nested sections. The section may be nil.
func (s *Section) NumberedChildren(prefix string) []*Section {
	return Numbered(s.Children(), prefix, func(child *Section) string { return child.Name })
}

// Find returns the section with a name from a list that is sorted by name, or nil.
func Find(list []*Section, name string) *Section {
	i := sort.Search(len(list), func(i int) bool { return list[i].Name >= name })
	if i == len(list) || list[i].Name != name {
		return nil
	}
	return list[i]
}
