package state

import (
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// SameLayout reports whether two schemas store the same fields in the same
// bytes, which is when their hashes can be compared.
func (s Schema) SameLayout(other Schema) bool {
	isOther := len(s) > 0 && len(s) == len(other) && &s[0] == &other[0]
	return isOther || slices.EqualFunc(s, other, sameLayout)
}

func sameLayout(a, b Table) bool {
	return a.Name == b.Name && a.Child == b.Child && slices.EqualFunc(a.Fields, b.Fields, func(f, g Field) bool {
		return f.Name == g.Name && f.Size == g.Size && f.Signed == g.Signed
	})
}

// Match returns the position of the table with the same name and kind of id as one of another schema, or -1.
func (s Schema) Match(t *Table) int {
	return slices.IndexFunc(s, func(own Table) bool { return own.Name == t.Name && own.Child == t.Child })
}

// Covers reports whether a schema has every field of another, so that its states can be hashed in the other.
func Covers(s, other Schema) bool {
	if s.SameLayout(other) {
		return true
	}
	lacking, _ := FieldsMissingFrom(other, s)
	return lacking == nil && !IsOpen(s) && (!IsOpen(other) || s.Objects() >= 0)
}

// Lacks reports whether a schema cannot tell the value of a field of another schema's table. An open schema
// always can: a field that it does not list is absent.
func Lacks(s Schema, t *Table, field string) bool {
	i := s.Match(t)
	return (i < 0 || s[i].Index(field) < 0) && !IsOpen(s) && t.Name != ObjectTable
}

// FieldsMissingFrom lists the fields that a schema has and another does not, and counts those that both have.
func FieldsMissingFrom(s, other Schema) (own []string, shared int) {
	for _, t := range s[:s.Counted()] {
		if t.Name == ObjectTable {
			continue
		}
		i := other.Match(&t)
		if i < 0 && len(t.Fields) == 0 {
			own = append(own, t.Name)
		}
		for _, f := range t.Fields {
			if i >= 0 && other[i].Index(f.Name) >= 0 {
				shared++
			} else if !mayBeInOther(f, s, other) {
				own = append(own, tree.Field(s.Column(t.Name, f.Name)))
			}
		}
	}
	return own, shared
}

// mayBeInOther reports whether a second schema that lacks a field of the first may still hold its values, in the
// table (other). A reflected schema without the table (objects) keeps some of its pointers there.
func mayBeInOther(f Field, first, second Schema) bool {
	return f.Format == Mixed && first.Objects() >= 0 && second.Objects() < 0
}

// IsOpen reports whether a schema was derived from the values of some trees, as for an imported log, and not
// from types. A field that an open schema does not list is known to be absent.
func IsOpen(s Schema) bool {
	isTyped := func(f Field) bool { return f.Format != Mixed && f.Name != tree.RowKey && f.Name != tree.Order }
	hasTypedField := func(t Table) bool { return slices.ContainsFunc(t.Fields, isTyped) }
	return s.Nested() && !slices.ContainsFunc(s[:s.Counted()], hasTypedField)
}

// SamePlaces reports whether two schemas store each object of a game in the same place. They do not if only one has
// the table (objects): the other then stores a shared object once for each pointer to it. Nor do they if some
// pointer has fields for its target in only one of them.
func SamePlaces(a, b Schema) bool {
	if (a.Objects() < 0) != (b.Objects() < 0) {
		return false
	}
	if a.Objects() < 0 || a.SameLayout(b) {
		return true
	}
	ofA, ofB := a.pointers(), b.pointers()
	return !slices.ContainsFunc(ofA, func(p pointerColumn) bool {
		return slices.Contains(ofB, pointerColumn{p.column, !p.hasFields})
	})
}

// pointerColumn is the column of a pointer, and whether that has columns below it.
type pointerColumn struct {
	column    string
	hasFields bool
}

func (s Schema) pointers() (pointers []pointerColumn) {
	var columns []string
	for _, t := range s[:s.Objects()] {
		for _, f := range t.gameFields() {
			columns = append(columns, joinName(t.Name, f.Name))
			if f.Format == Mixed {
				pointers = append(pointers, pointerColumn{column: joinName(t.Name, f.Name)})
			}
		}
	}
	slices.Sort(columns)
	for i, p := range pointers {
		next, _ := slices.BinarySearch(columns, p.column+".")
		pointers[i].hasFields = next < len(columns) && strings.HasPrefix(columns[next], p.column+".")
	}
	return pointers
}

// IsTree reports whether a state is certain to have no shared object and no chain, and to leave out nothing
// that its schema does not list. Then it has the same paths in any schema.
func (s Snapshot) IsTree() bool {
	return !slices.ContainsFunc(stringsOf(s), func(text string) bool {
		return strings.HasPrefix(text, mixedText("&").value) || strings.HasPrefix(text, leftOutMark) ||
			strings.Contains(text, "]."+keyName)
	})
}

// graphMark is a string of a state if that, or an earlier one of its run, has a reference or a row in (objects).
const graphMark = "\x00graph"

// SameHashes reports whether a run, up to its state s, has had the hashes that it would have in another schema. It
// has if that only lacks the table (objects), and the run has never needed it.
func (s Snapshot) SameHashes(other Schema) bool {
	isMark := func(text string) bool { return text == graphMark || strings.HasPrefix(text, leftOutMark) }
	return s.Schema.Objects() >= 0 && s.Schema.WithoutObjects().SameLayout(other) &&
		!slices.ContainsFunc(stringsOf(s), isMark)
}
