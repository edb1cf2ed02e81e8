package state

import (
	"encoding/binary"
	"unsafe"

	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// cell copies one value of an object, or several that follow each other, to bytes that start as zeros.
type cell struct {
	from     uintptr // an offset within the object; for a slot, its number
	to, size uint32
	source   source
	check    *checkedValue // nil unless the value may need another form for its field
}

// source is how a cell's value is read.
type source uint8

const (
	fromBytes   source = iota // as they are
	fromSigned                // an integer, which is extended to 8 bytes
	fromUintptr               // see [lowestAddress]
	fromString
	fromSlot  // what the walk has found for a pointer or an interface
	fromEmpty // a row that is a struct without fields
	fromNone  // an object that has no other value, so that it still has a row
)

// checkedValue is an enum or a flag, which may be out of range, or a value whose field is Mixed.
type checkedValue struct {
	own      Field // what the value is, under its name within the object
	field    *Field
	isFlag   bool  // the field is
	overflow *plan // of the values that are out of range; nil until there is one
}

// appendCell appends a cell, or extends the last one by it.
func appendCell(cells []cell, next cell) []cell {
	if len(cells) > 0 && next.source == fromBytes && next.check == nil {
		last := &cells[len(cells)-1]
		follows := last.from+uintptr(last.size) == next.from && last.to+last.size == next.to
		if follows && last.source == fromBytes && last.check == nil {
			last.size += next.size
			return cells
		}
	}
	return append(cells, next)
}

// writeCells writes some values of an element.
func (c *capture) writeCells(cells []cell, row []byte, o *object, e element) {
	at := o.address(e.position)
	for i := range cells {
		value := &cells[i]
		var raw uint64
		switch value.source {
		case fromBytes:
			from := unsafe.Add(at, value.from)
			switch {
			case value.size == 1 && (value.check == nil || value.check.isFlag && *(*byte)(from) <= 1):
				row[value.to] = *(*byte)(from)
				continue
			case value.check != nil:
				raw = readUnsigned(from, uintptr(value.size))
			case value.size == 8:
				raw = *(*uint64)(from)
			default:
				copy(row[value.to:], unsafe.Slice((*byte)(from), value.size))
				continue
			}
		case fromSigned:
			raw = readSigned(unsafe.Add(at, value.from), uintptr(value.size))
		case fromUintptr:
			raw = uint64(min(*(*uintptr)(unsafe.Add(at, value.from)), lowestAddress))
		case fromString:
			raw = c.strings.add(*(*string)(unsafe.Add(at, value.from)))
		case fromSlot:
			raw = c.rawOf(&c.found[c.slots[int(o.slots)+int(e.position)*o.plan.slots+int(value.from)]])
		case fromEmpty:
			raw = uint64(tree.EmptyObject) << kindShift
		case fromNone:
		}
		if value.check != nil {
			c.writeChecked(value, row, int64(raw), e)
		} else {
			binary.LittleEndian.PutUint64(row[value.to:], raw)
		}
	}
}

func (c *capture) rawOf(f *found) uint64 {
	switch {
	case f.place != nil:
		return c.referenceTo(f.place)
	case f.typeName != nil:
		return c.hashOf(f.typeName) | exponentBits
	}
	return f.raw
}

// writeChecked writes a value that its field may not take as it is. One that is out of range goes to the
// table (objects).
func (c *capture) writeChecked(value *cell, row []byte, raw int64, e element) {
	check, o := value.check, &c.objects[e.object]
	if check.field.Format != Mixed && check.field.Holds(raw) {
		check.field.Set(row, raw)
		return
	}
	v := check.own.Value(raw)
	switch {
	case value.source == fromString:
		v = tree.Value{Kind: tree.String, Text: *(*string)(unsafe.Add(o.address(e.position), value.from))}
	case v.Kind == tree.Bool && !check.own.Holds(raw):
		v.Kind = tree.Int
	}
	if check.field.Format == Mixed {
		check.field.Set(row, int64(c.strings.encodeMixed(v)))
		return
	}
	name := joinName("", check.own.Name)
	if check.overflow == nil {
		check.overflow = valuePlan(joinName(o.plan.column, name))
	}
	c.addValue(check.overflow, c.member(c.placeOf(e), name), found{raw: c.strings.encodeMixed(v)})
}

// readUnsigned reads a number of 1, 2, 4 or 8 bytes.
func readUnsigned(at unsafe.Pointer, size uintptr) uint64 {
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

// readSigned is readUnsigned, but extends the sign.
func readSigned(at unsafe.Pointer, size uintptr) uint64 {
	spare := 64 - 8*size
	return uint64(int64(readUnsigned(at, size)<<spare) >> spare)
}
