package state

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"github.com/kbot-replay/kbot-replay/fixed"
)

// Describe derives a table's layout from its row struct. It panics if Row
// breaks the rules in the package comment.
//
// Nested fields are flattened into one name: Vel.X is "velX" and Cell[2] is
// "cell2". The types bool, fixed.Num, fixed.Wide and fixed.Angle set the
// field's format; so do the tags
//
//	`state:"enum=idle|move"`  `state:"ref=unit"`  `state:"bits"`  `state:"draws"`
//
// A type with the method EnumNames() []string is an enum with those names.
// The tag "inline" leaves a struct's own name out of its fields' names, and
// "axes" names an array's elements X, Y and Z. On a child row's Owner, the tag
// `state:"ref=unit"` names the table that owns it.
func Describe[Row any](name string) Table {
	row := reflect.TypeFor[Row]()
	t := Table{Name: name, RowSize: int(row.Size())}
	is := func(i int, name string, kind reflect.Kind) bool {
		return i < row.NumField() && row.Field(i).Name == name && row.Field(i).Type.Kind() == kind
	}
	t.Child = is(0, "Owner", reflect.Uint32) && is(1, "Slot", reflect.Uint16)
	if !t.Child && !is(0, "ID", reflect.Uint32) {
		panic(fmt.Sprintf("state: %s must start with ID uint32, or with Owner uint32 and Slot uint16", row))
	}
	if owner, tagged := strings.CutPrefix(row.Field(0).Tag.Get("state"), "ref="); tagged && t.Child {
		t.Owner = owner
	}
	t.flatten(row, "", "", 0)
	if err := t.validate(); err != nil {
		panic(fmt.Sprintf("state: %s: %v", row, err))
	}
	return t
}

func (t *Table) flatten(typ reflect.Type, name, tag string, offset int) {
	switch typ.Kind() {
	case reflect.Struct:
		for f := range typ.Fields() {
			inner, innerTag := name+strings.ToUpper(f.Name[:1])+f.Name[1:], f.Tag.Get("state")
			if innerTag == "inline" || f.Anonymous {
				inner = name
			}
			t.flatten(f.Type, inner, innerTag, offset+int(f.Offset))
		}
	case reflect.Array:
		for i := range typ.Len() {
			element, elementTag := strconv.Itoa(i), tag
			if tag == "axes" {
				element, elementTag = "XYZ"[i:i+1], ""
			}
			t.flatten(typ.Elem(), name+element, elementTag, offset+i*int(typ.Elem().Size()))
		}
	default:
		if offset >= t.IDSize() {
			t.Fields = append(t.Fields, describeField(typ, lowerHead(name), tag, offset))
		}
	}
}

// enum is a type that names its own values.
type enum interface{ EnumNames() []string }

func describeField(typ reflect.Type, name, tag string, offset int) Field {
	f := Field{Name: name, Offset: offset, Size: int(typ.Size())}
	switch typ.Kind() {
	case reflect.Bool:
		f.Format = Flag
	case reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64:
		f.Signed = true
	case reflect.Uint8, reflect.Uint16, reflect.Uint32:
	default:
		panic(fmt.Sprintf("state: field %s is a %s; want bool, int8 to int64, or uint8 to uint32", name, typ))
	}
	switch typ {
	case reflect.TypeFor[fixed.Num](), reflect.TypeFor[fixed.Wide]():
		f.Format = Fixed
	case reflect.TypeFor[fixed.Angle]():
		f.Format = Angle
	}
	if values, ok := reflect.TypeAssert[enum](reflect.Zero(typ)); ok {
		f.Format, f.Names = Enum, values.EnumNames()
	}
	switch format, detail, _ := strings.Cut(tag, "="); Format(format) {
	case "":
	case Enum:
		f.Format, f.Names = Enum, strings.Split(detail, "|")
	case Ref:
		f.Format, f.Ref = Ref, detail
	case Fixed, Angle, Flag, Bits, Draws:
		f.Format = Format(format)
	default:
		panic(fmt.Sprintf("state: field %s has the unknown tag %q", name, tag))
	}
	return f
}

// lowerHead turns "Health" into "health" and "PC" into "pc".
func lowerHead(name string) string {
	if name == strings.ToUpper(name) {
		return strings.ToLower(name)
	}
	return strings.ToLower(name[:1]) + name[1:]
}

// Bytes returns the memory of rows, without copying it. Row must be a type that
// [Describe] accepts.
func Bytes[Row any](rows []Row) []byte {
	var row Row
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(rows))), len(rows)*int(unsafe.Sizeof(row)))
}

// Load copies one table of a valid snapshot into rows, whose storage it reuses,
// and returns them.
func Load[Row any](rows []Row, data []byte) []Row {
	var row Row
	n := len(data) / int(unsafe.Sizeof(row))
	rows = slices.Grow(rows[:0], n)[:n]
	copy(Bytes(rows), data)
	return rows
}
