package probe

import (
	"fmt"
	"reflect"
	"strings"
	"unsafe"
)

// Type says how a value is recorded: as a list of integers, its leaves. None is an
// address, so two processes give equal values equal leaves.
type Type struct {
	Size    uint64
	Slice   bool   // its leaves are its length and a hash of its elements
	Element uint64 // the size of one element
	Leaves  []Leaf

	number   int
	scalars  []Leaf // all that are read; the last of Leaves is a hash of those past it
	elements []Leaf // the scalars of a slice's element
}

// Leaf is one number of a value.
type Leaf struct {
	Name string // such as ".Pos.X"; "" for a value that is one number
	Form Form
	Of   string // for an ID, the name of the type that has it

	offset, size uintptr
	target       *Leaf // within what a pointer points to
}

// Form says what the number of a leaf means.
type Form string

// The forms.
const (
	Signed   Form = "signed"
	Unsigned Form = "unsigned"
	Bool     Form = "bool"
	Float32  Form = "float32" // its bits
	Float64  Form = "float64"
	Text     Form = "text"    // a hash of a string
	Hash     Form = "hash"    // of many numbers
	Length   Form = "length"  // of a slice
	Present  Form = "present" // 0 for nil
	ID       Form = "id"      // of what a pointer points to; -1 for nil
)

const (
	maxLeaves  = 64
	maxScalars = 512 // of one value, or of the elements of one slice
)

func describe(of reflect.Type, number int) *Type {
	t := &Type{Size: uint64(of.Size()), number: number}
	if of.Kind() == reflect.Slice {
		t.Slice = true
		t.Element = uint64(of.Elem().Size())
		t.Leaves = []Leaf{{Form: Length}, {Form: Hash}}
		t.elements = appendScalars(nil, of.Elem(), "", 0)
		return t
	}
	t.scalars = appendScalars(nil, of, "", 0)
	t.Leaves = t.scalars
	if len(t.scalars) > maxLeaves {
		t.Leaves = append(t.Leaves[:maxLeaves:maxLeaves], Leaf{Form: Hash})
	}
	return t
}

func appendScalars(list []Leaf, of reflect.Type, name string, offset uintptr) []Leaf {
	if len(list) >= maxScalars {
		return list
	}
	leaf := Leaf{Name: name, Form: formOf(of.Kind()), offset: offset, size: of.Size()}
	switch of.Kind() {
	case reflect.Struct:
		for i := 0; i < of.NumField(); i++ {
			field := of.Field(i)
			list = appendScalars(list, field.Type, name+"."+field.Name, offset+field.Offset)
		}
		return list
	case reflect.Array:
		for i := 0; i < of.Len() && i < maxScalars; i++ {
			list = appendScalars(list, of.Elem(), fmt.Sprintf("%s[%d]", name, i), offset+uintptr(i)*of.Elem().Size())
		}
		return list
	case reflect.Pointer:
		leaf.target = identityOf(of.Elem(), 2)
		if leaf.target != nil {
			leaf.Form = ID
			leaf.Of = leaf.target.Of
		}
	}
	return append(list, leaf)
}

func formOf(kind reflect.Kind) Form {
	switch {
	case kind == reflect.Bool:
		return Bool
	case kind >= reflect.Int && kind <= reflect.Int64:
		return Signed
	case kind >= reflect.Uint && kind <= reflect.Uint64:
		return Unsigned
	case kind == reflect.Float32:
		return Float32
	case kind == reflect.Float64:
		return Float64
	case kind == reflect.String:
		return Text
	case kind == reflect.Slice:
		return Length
	}
	return Present
}

// identityOf returns the first field of a struct, if that identifies it, as an id or a name does. It
// follows at most the given number of embedded pointers.
func identityOf(of reflect.Type, pointers int) *Leaf {
	if of.Kind() != reflect.Struct || of.NumField() == 0 {
		return nil
	}
	first := of.Field(0)
	leaf := &Leaf{Form: formOf(first.Type.Kind()), size: first.Type.Size()}
	if first.Anonymous && first.Type.Kind() == reflect.Pointer && pointers > 0 {
		leaf.Form = ID
		leaf.target = identityOf(first.Type.Elem(), pointers-1)
		if leaf.target == nil {
			return nil
		}
		return leaf
	}
	switch strings.ToLower(first.Name) {
	case "id":
		leaf.Of = of.Name()
	case "owner", "index", "name":
	default:
		return nil
	}
	return leaf
}

// put adds a value to the event.
func (t *Type) put(at unsafe.Pointer) {
	if t.Slice {
		t.putSlice(*(*[]byte)(at))
		return
	}
	var rest int64
	for i := range t.scalars {
		if n := t.scalars[i].read(at); i < maxLeaves {
			put(n)
		} else {
			rest = Mix(rest, n)
		}
	}
	if len(t.scalars) > maxLeaves {
		put(rest)
	}
}

// putSlice adds a slice of any type to the event. The argument is its header, cast to []byte.
func (t *Type) putSlice(slice []byte) {
	first := *(*unsafe.Pointer)(unsafe.Pointer(&slice))
	var contents int64
	for i := 0; i < len(slice) && (i+1)*len(t.elements) <= maxScalars && i < maxScalars; i++ {
		for j := range t.elements {
			contents = Mix(contents, t.elements[j].read(unsafe.Add(first, uintptr(i)*uintptr(t.Element))))
		}
	}
	put(int64(uintptr(first)))
	put(int64(len(slice)))
	put(contents)
}

func (l *Leaf) read(value unsafe.Pointer) (n int64) {
	at := unsafe.Add(value, l.offset)
	switch l.Form {
	case Signed:
		unused := 64 - 8*l.size
		return int64(readBits(at, l.size)<<unused) >> unused
	case Text:
		for _, r := range *(*string)(at) {
			n = Mix(n, int64(r))
		}
		return n
	case Length:
		return int64(len(*(*[]byte)(at)))
	case Present:
		if *(*uintptr)(at) != 0 {
			return 1
		}
		return 0
	case ID:
		if target := *(*unsafe.Pointer)(at); target != nil {
			return l.target.read(target)
		}
		return -1
	}
	return int64(readBits(at, l.size))
}

func readBits(at unsafe.Pointer, size uintptr) uint64 {
	switch size {
	case 1:
		return uint64(*(*uint8)(at))
	case 2:
		return uint64(*(*uint16)(at))
	case 4:
		return uint64(*(*uint32)(at))
	}
	return *(*uint64)(at)
}

// Mix adds a number to a hash.
func Mix(hash, n int64) int64 {
	mixed := (uint64(hash) ^ uint64(n) + 1) * 0x9e3779b97f4a7c15
	return int64(mixed ^ mixed>>29)
}
