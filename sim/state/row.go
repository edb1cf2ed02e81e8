package state

import (
	"encoding/binary"
	"math"
	"strconv"

	"github.com/kbot-replay/kbot-replay/fixed"
)

// ID names a row within its table. IDs sort as the rows do, and are less than
// 1<<49.
type ID uint64

const childBit = 1 << 48

// RootID returns the id written "n".
func RootID(n uint32) ID { return ID(n) << 16 }

// ChildID returns the id written "owner:slot".
func ChildID(owner uint32, slot uint16) ID { return childBit | RootID(owner) | ID(slot) }

// Root returns a root row's number, or a child row's owner.
func (id ID) Root() uint32 { return uint32(id >> 16) }

// Slot returns a child row's slot, and whether id is a child's.
func (id ID) Slot() (slot uint16, child bool) { return uint16(id), id&childBit != 0 }

// String gives "17" or "17:3".
func (id ID) String() string {
	text := strconv.FormatUint(uint64(id.Root()), 10)
	if slot, child := id.Slot(); child {
		text += ":" + strconv.Itoa(int(slot))
	}
	return text
}

// IDSize returns how many bytes at the start of each row hold its id.
func (t *Table) IDSize() int {
	if t.Child {
		return 6
	}
	return 4
}

// ID reads the id of the row that row starts with.
func (t *Table) ID(row []byte) ID {
	root := binary.LittleEndian.Uint32(row)
	if t.Child {
		return ChildID(root, binary.LittleEndian.Uint16(row[4:]))
	}
	return RootID(root)
}

// NewRow returns a row with the given id and every field zero.
func (t *Table) NewRow(id ID) []byte {
	row := make([]byte, t.RowSize)
	t.setID(row, id)
	return row
}

func (t *Table) setID(row []byte, id ID) {
	binary.LittleEndian.PutUint32(row, id.Root())
	if t.Child {
		binary.LittleEndian.PutUint16(row[4:], uint16(id))
	}
}

// Get reads the field from a row.
func (f *Field) Get(row []byte) int64 {
	row = row[f.Offset:]
	switch f.Size {
	case 1:
		return f.Truncate(int64(row[0]))
	case 2:
		return f.Truncate(int64(binary.LittleEndian.Uint16(row)))
	case 4:
		return f.Truncate(int64(binary.LittleEndian.Uint32(row)))
	}
	return int64(binary.LittleEndian.Uint64(row))
}

// Truncate returns the value that the field has after [Field.Set] with a given one, which may be too large.
func (f *Field) Truncate(value int64) int64 {
	spare := 64 - 8*uint(f.Size)
	if f.Signed {
		return value << spare >> spare
	}
	return int64(uint64(value) << spare >> spare)
}

// Set writes the low bits of value to the field of a row.
func (f *Field) Set(row []byte, value int64) {
	for i := range f.Size {
		row[f.Offset+i] = byte(value >> (8 * i))
	}
}

// Holds reports whether value is one that the field may have.
func (f *Field) Holds(value int64) bool {
	switch f.Format {
	case Flag:
		return value == 0 || value == 1
	case Enum:
		return value >= 0 && value < int64(len(f.Names)) && f.Truncate(value) == value
	}
	return f.Truncate(value) == value
}

// Text formats a value of the field for people: 625.0, 90°, patrol. It shows a float or a string as its bits;
// see [Field.Value].
func (f *Field) Text(value int64) string {
	switch {
	case !f.Holds(value):
	case f.Format == Fixed:
		return fixed.Wide(value).String()
	// Different values must print differently, so an angle of a turn or more stays raw.
	case f.Format == Angle && 0 <= value && value <= math.MaxUint16:
		return fixed.Angle(value).String()
	case f.Format == Angle && -math.MaxUint16 <= value && value < 0:
		return "-" + fixed.Angle(-value).String()
	case f.Format == Flag:
		return strconv.FormatBool(value == 1)
	case f.Format == Enum:
		return f.Names[value]
	case f.Format == Ref && value == 0:
		return "none"
	case f.Format == Ref:
		return f.Ref + "[" + strconv.FormatInt(value, 10) + "]"
	case f.Format == Unsigned:
		return strconv.FormatUint(uint64(value), 10)
	case f.Format == Bits, f.Format == Float, f.Format == String, f.Format == Mixed:
		return "0x" + strconv.FormatUint(uint64(value)&(1<<(8*f.Size)-1), 16)
	}
	return strconv.FormatInt(value, 10)
}
