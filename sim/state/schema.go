// Package state describes simulation state as flat tables. One [Schema],
// derived from the row structs, drives the hash, snapshots, field paths and
// the diff, so no list of fields is ever written by hand. It knows nothing of
// any particular game.
//
// A table is a slice of rows in id order. A row is a struct of sized numbers,
// booleans, and arrays and structs of those. It starts with its id:
// either `ID uint32`, or for a child row `Owner uint32; Slot uint16`.
// Only little-endian targets are supported.
//
// A game whose state is not such rows gets them from [Reflect], or from a
// [Shape] and a [Layout]. Its schema is then nested: the tables hold a tree.
//
// States with different schemas are compared by the names of their tables and
// fields, and a [Projection] converts a state from one schema to another.
package state

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Format says how a field's raw integer reads.
type Format string

// The formats. The zero Format is a plain integer.
const (
	Fixed Format = "fixed" // 16 fraction bits
	Angle Format = "angle" // 65536 to the circle
	Flag  Format = "flag"  // 0 or 1
	Enum  Format = "enum"  // an index into Field.Names
	Ref   Format = "ref"   // an id in the table Field.Ref, or 0 for none
	Bits  Format = "bits"  // a bit mask
	Draws Format = "draws" // how many numbers a random stream has given

	Unsigned Format = "unsigned" // the bits of a uint64
	Float    Format = "float"    // the bits of a float32 or a float64
	String   Format = "string"   // the hash of a text
	Mixed    Format = "mixed"    // a value of any kind, or none
)

// Field is one integer of a row.
type Field struct {
	Name   string   `json:"name"`
	Offset int      `json:"offset"`
	Size   int      `json:"size"` // 1, 2, 4 or 8 bytes; a field of 8 is signed
	Signed bool     `json:"signed,omitempty"`
	Format Format   `json:"format,omitempty"`
	Names  []string `json:"names,omitempty"`
	Ref    string   `json:"ref,omitempty"`

	// OwnHash marks the hash that the game makes of its own state.
	OwnHash bool `json:"ownHash,omitempty"`
}

// Table is the layout of one table's rows.
type Table struct {
	Name    string  `json:"name"`
	Child   bool    `json:"child,omitempty"` // its ids are (owner, slot)
	RowSize int     `json:"rowSize"`
	Fields  []Field `json:"fields"` // every byte after the id, in order

	// Owner is the root table whose rows own those of a child table, or "" if that
	// is not stated. It is no part of the layout.
	Owner string `json:"owner,omitempty"`

	// Skipped lists the fields that [Reflect] left out. It is set only on the first table.
	Skipped []string `json:"skipped,omitempty"`
}

// Schema lists the tables of a state.
type Schema []Table

// Limits on a schema.
const (
	maxTables  = 256
	maxFields  = 16384 // in all tables; fields are looked up by a linear search
	maxRowSize = 4096
	maxLabel   = 64 // bytes in one of Field.Names, or in Field.Ref
)

// identifier is the form of table and field names, which paths must be able to
// spell and terminals to show.
var identifier = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_]{0,63}$`)

// nestedName is the form of names in a nested schema, where they are paths themselves.
var nestedName = regexp.MustCompile(`^\PC+$`)

// maxNameLength is in characters. It is not part of nestedName, since that regexp would then be slow to compile
// at startup.
const maxNameLength = 128

func isValidName(form *regexp.Regexp, name string) bool {
	return form.MatchString(name) && utf8.RuneCountInString(name) <= maxNameLength
}

// Validate checks a schema that comes from outside. Nothing else in this
// package is safe to call on one that fails.
func (s Schema) Validate() error {
	if len(s) == 0 || len(s) > maxTables {
		return fmt.Errorf("the schema has %d tables; want 1 to %d", len(s), maxTables)
	}
	fields := 0
	for i := range s {
		fields += len(s[i].Fields)
	}
	if fields > maxFields {
		return fmt.Errorf("the schema has %d fields; the limit is %d", fields, maxFields)
	}
	for i := range s {
		if s.Index(s[i].Name) != i {
			return fmt.Errorf("the schema has two tables named %.70q", s[i].Name)
		}
		if err := s[i].validate(s.Nested()); err != nil {
			return fmt.Errorf("table %.70q: %w", s[i].Name, err)
		}
		if owner := s.Index(s[i].Owner); s[i].Owner != "" && (!s[i].Child || owner < 0 || s[owner].Child) {
			return fmt.Errorf("table %s has the owner %.70q; only a child table has one, and that is a root table",
				s[i].Name, s[i].Owner)
		}
	}
	if s.Nested() {
		return s.validateNested()
	}
	return nil
}

func (t *Table) validate(nested bool) error {
	form := identifier
	if nested {
		form = nestedName
	}
	if !isValidName(form, t.Name) {
		return fmt.Errorf("the name does not match %s within %d characters", form, maxNameLength)
	}
	if t.RowSize > maxRowSize {
		return fmt.Errorf("rows of %d bytes are over the limit of %d", t.RowSize, maxRowSize)
	}
	end := t.IDSize()
	for i, f := range t.Fields {
		switch {
		case !isValidName(form, f.Name):
			return fmt.Errorf("field name %.70q does not match %s within %d characters", f.Name, form, maxNameLength)
		case f.Name == "id" && !nested || t.Index(f.Name) != i:
			return fmt.Errorf("two fields are named %q", f.Name)
		case f.Size != 1 && f.Size != 2 && f.Size != 4 && (f.Size != 8 || !f.Signed):
			return fmt.Errorf("field %s is not an integer of 1, 2 or 4 bytes, or a signed one of 8", f.Name)
		case !f.canHaveFormat(nested):
			return fmt.Errorf("field %s cannot have the format %s", f.Name, f.Format)
		case f.Offset != end || end+f.Size > t.RowSize:
			return fmt.Errorf("field %s is at byte %d of %d; want it at %d, with no padding",
				f.Name, f.Offset, t.RowSize, end)
		}
		for _, label := range append([]string{f.Ref}, f.Names...) {
			if len(label) > maxLabel || !utf8.ValidString(label) || strings.ContainsFunc(label, unprintable) {
				return fmt.Errorf("field %s has the label %.70q; want at most %d bytes of printable text",
					f.Name, label, maxLabel)
			}
		}
		end += f.Size
	}
	if end != t.RowSize {
		return fmt.Errorf("the fields fill %d bytes of a row's %d; want no padding", end, t.RowSize)
	}
	return nil
}

func (f *Field) canHaveFormat(nested bool) bool {
	switch f.Format {
	case Unsigned:
		return f.Size == 8
	case Float:
		return f.Size == 8 || f.Size == 4 && !f.Signed
	case String, Mixed:
		return f.Size == 8 && nested
	}
	return true
}

func unprintable(r rune) bool { return !strconv.IsPrint(r) }

// Index returns the position of the named table, or -1.
func (s Schema) Index(name string) int {
	return slices.IndexFunc(s, func(t Table) bool { return t.Name == name })
}

// Index returns the position of the named field, or -1.
func (t *Table) Index(name string) int {
	return slices.IndexFunc(t.Fields, func(f Field) bool { return f.Name == name })
}
