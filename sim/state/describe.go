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
// breaks the rules in the package comment, or has padding; see [DescribePadded].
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
// `state:"ref=unit"` names the table that owns it. The tag "hash" marks the
// game's own hash of its state, in a table of one row.
func Describe[Row any](name string) Table {
	t, padding := DescribePadded[Row](name)
	if padding.strip != nil {
		panic(fmt.Sprintf("state: %s %s; or use DescribePadded", reflect.TypeFor[Row](), padding.firstGap(&t)))
	}
	return t
}

// DescribePadded is [Describe] for a struct that may have padding. The table leaves that out, so
// the rows must go through the [Padding] on their way to and from a snapshot.
func DescribePadded[Row any](name string) (Table, Padding) {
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
	padding := t.closeGaps()
	if err := t.validate(false); err != nil {
		panic(fmt.Sprintf("state: %s: %v", row, err))
	}
	return t, padding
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
			t.Fields = append(t.Fields, describeField(typ, lowerFirst(name), tag, offset))
		}
	}
}

// enum is a type that names its own values.
type enum interface{ EnumNames() []string }

func describeField(typ reflect.Type, name, tag string, offset int) Field {
	f, err := scalarField(typ, tag)
	if kind := typ.Kind(); f.Size == 0 || kind == reflect.Int || kind == reflect.Uint || kind == reflect.String {
		err = fmt.Errorf("is a %s; want bool or a number of a set size, or else use Reflect", typ)
	}
	if err != nil {
		panic(fmt.Sprintf("state: field %s %v", name, err))
	}
	f.Name, f.Offset = name, offset
	return f
}

// scalarField returns the field for a type, without its name and offset. Its size is 0 if the type is not a scalar.
func scalarField(typ reflect.Type, tag string) (f Field, err error) {
	f.Size = int(typ.Size())
	switch typ.Kind() {
	case reflect.Bool:
		f.Format = Flag
	case reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64:
		f.Signed = true
	case reflect.Uint8, reflect.Uint16, reflect.Uint32:
	case reflect.Int: // for 32-bit and 64-bit targets to agree
		f = Field{Size: 8, Signed: true}
	case reflect.Uint64, reflect.Uint:
		f = Field{Size: 8, Signed: true, Format: Unsigned}
	case reflect.Float32, reflect.Float64:
		f.Format, f.Signed = Float, f.Size == 8
	case reflect.String:
		f = Field{Size: 8, Signed: true, Format: String}
	default:
		return Field{}, nil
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
	return f, f.applyTag(tag)
}

func (f *Field) applyTag(tag string) error {
	format, detail, _ := strings.Cut(tag, "=")
	switch {
	case tag == "":
	case tag == "hash":
		f.OwnHash = true
	case f.Format == Float || f.Format == String:
		return fmt.Errorf("has the tag %q, which is for integers", tag)
	case Format(format) == Enum:
		f.Format, f.Names = Enum, strings.Split(detail, "|")
	case Format(format) == Ref:
		f.Format, f.Ref = Ref, detail
	case slices.Contains([]Format{Fixed, Angle, Flag, Bits, Draws}, Format(format)):
		f.Format = Format(format)
	default:
		return fmt.Errorf("has the unknown tag %q", tag)
	}
	return nil
}

// lowerFirst turns "Health" into "health" and "PC" into "pc".
func lowerFirst(name string) string {
	if name == strings.ToUpper(name) {
		return strings.ToLower(name)
	}
	return strings.ToLower(name[:1]) + name[1:]
}

// Bytes returns the memory of rows, without copying it. Row must be a type that
// [Describe] or [DescribePadded] accepts.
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
