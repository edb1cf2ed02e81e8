// Package tdf parses the text format of FBI, TDF and OTA files:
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

// Section is a named block.
type Section struct {
	Name     string     // in lower case
	Fields   []Field    // sorted by key, without repeats
	Sections []*Section // in the file's order, with any repeats
	File     string
	Line     int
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
	i := sort.Search(len(s.Fields), func(i int) bool { return s.Fields[i].Key >= key })
	if i == len(s.Fields) || s.Fields[i].Key != key {
		return nil
	}
	return &s.Fields[i]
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

// SortFields puts Fields in order. Of fields with one key, the last stays.
func (s *Section) SortFields() {
	slices.Reverse(s.Fields)
	slices.SortStableFunc(s.Fields, func(a, b Field) int { return strings.Compare(a.Key, b.Key) })
	s.Fields = slices.CompactFunc(s.Fields, func(a, b Field) bool { return a.Key == b.Key })
}

// FileOf returns the file in which one of the section's fields was written.
func (s *Section) FileOf(f *Field) string { return cmp.Or(f.File, s.File) }
