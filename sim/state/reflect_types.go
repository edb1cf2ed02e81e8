package state

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unsafe"
)

// goTypes caches what is known of a game's types.
type goTypes struct {
	known map[reflect.Type]*goType
	held  map[string][]reflect.Type // the types that interfaces have held, by their names
	skips *skips
	err   error // for the fields whose tags are wrong
}

// goType is a type of a game, without its fields that are left out.
type goType struct {
	reflect.Type
	number  int32
	size    uintptr
	element *goType  // of a pointer, a slice, an array or a map
	members []member // of a struct

	convert func(unsafe.Pointer) unsafe.Pointer // nil unless the type is a [standIn]

	key       *member // nil if it has none
	keyTagged bool
	readKey   func(unsafe.Pointer) rowKey // the cache of [capture.keyReader]

	// pointedTo is set once a pointer to the type is known. Only then do its values need their homes noted.
	pointedTo bool
	sliced    bool // a slice of the type is known, so its lists may overlap
}

// member is a field that is state.
type member struct {
	reflect.StructField
	of       *goType
	fullName string // such as Unit.sprite
}

func newGoTypes(skip []string) *goTypes {
	return &goTypes{known: map[reflect.Type]*goType{}, held: map[string][]reflect.Type{}, skips: newSkips(skip)}
}

// of returns a type, after looking up all those that it leads to.
func (all *goTypes) of(t reflect.Type) *goType {
	if known := all.known[t]; known != nil {
		return known
	}
	own := &goType{Type: t, size: t.Size(), number: int32(len(all.known))}
	all.known[t] = own
	if other := standInFor(t); other.Type != nil {
		t, own.Type, own.convert = other.Type, other.Type, other.convert
	}
	switch {
	case hasElement(t):
		own.element = all.of(t.Elem())
		own.element.sliced = own.element.sliced || t.Kind() == reflect.Slice
	case t.Kind() == reflect.Struct:
		all.addMembers(own)
	}
	return own
}

// isInterface reports whether the memory of a type is that of an interface.
func (t *goType) isInterface() bool { return t.Kind() == reflect.Interface && t.convert == nil }

// isLeaf reports whether a type has no pointer, interface or list.
func (t *goType) isLeaf() bool {
	hasLink := func(m member) bool { return !m.of.isLeaf() }
	return t.element == nil && t.Kind() != reflect.Interface && !slices.ContainsFunc(t.members, hasLink)
}

func hasElement(t reflect.Type) bool { return t.Kind() == reflect.Pointer || isList(t) }

func isList(t reflect.Type) bool {
	return t.Kind() == reflect.Slice || t.Kind() == reflect.Array || t.Kind() == reflect.Map
}

func (all *goTypes) addMembers(t *goType) {
	for f := range t.Fields() {
		if t.PkgPath() == "sync/atomic" && f.Type.Kind() == reflect.UnsafePointer {
			f.Type = t.Field(0).Type.Elem() // an atomic.Pointer[T] starts with a [0]*T
		}
		if f.Name != "_" && !all.skips.leavesOutField(t.Type, f) {
			t.members = append(t.members, member{f, all.of(f.Type), fieldName(t.Type, f.Name)})
		}
	}
	for i := range t.members {
		switch m := &t.members[i]; {
		case m.tag() == "key":
			t.key, t.keyTagged = m, true
		case t.key == nil && strings.EqualFold(m.Name, "id") && m.Type.Comparable():
			t.key = m
		}
	}
}

func (m *member) tag() string { return m.Tag.Get("state") }

// scalar returns the field for a type that holds no other, without its offset.
func (all *goTypes) scalar(t reflect.Type, name, tag string) Field {
	if tag == "key" || tag == "inline" || tag == "axes" {
		tag = ""
	}
	if t.Kind() == reflect.Uintptr {
		t = reflect.TypeFor[uint64]()
	}
	f, err := scalarField(t, tag)
	if err != nil {
		all.err = errors.Join(all.err, fmt.Errorf("field %s %w", name, err))
	}
	return f
}

func isComplex(t reflect.Type) bool {
	return t.Kind() == reflect.Complex64 || t.Kind() == reflect.Complex128
}

// mixedField is the field of a pointer or an interface.
func mixedField() Field { return Field{Size: 8, Signed: true, Format: Mixed} }
