package feed

// The binary form of a table stores each column in as few bits as it needs:
//
//	rows     uvarint
//	child    1 byte: 1 if ids have slots
//	first    uvarint: the first id without its slot, or 0
//	columns  each id minus the one before (or first - 1); the slots, if any; each field in steps
//
// A column is its least value as a zigzag varint, a byte with a width from 0 to
// 64, and for each row its value minus the least in that many bits, lowest bit
// first, padded to a whole byte.

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"strconv"

	"github.com/kbot-replay/kbot-replay/replay/wire"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// maxCells is the most values, ids included, in one update of a table.
const maxCells = 4_000_000

// Table is the claimed fields of a table's rows.
type Table struct {
	Fields  []state.Field
	IDs     []state.ID // in ascending order
	Columns [][]int64  // for each field, its raw value in each row
}

// Column returns the values of the named field, or nil if it is not claimed.
func (t Table) Column(name string) []int64 {
	if f := slices.Index(fieldNames(t.Fields), name); f >= 0 {
		return t.Columns[f]
	}
	return nil
}

// MarshalJSON gives the rows as dump does: [{"id":17,"health":625},...].
func (t Table) MarshalJSON() ([]byte, error) {
	keys := make([]string, len(t.Fields))
	for f := range keys {
		keys[f] = "," + strconv.Quote(t.Fields[f].Name) + ":"
	}
	b := []byte{'['}
	for i, id := range t.IDs {
		if i > 0 {
			b = append(b, ',')
		}
		b = append(b, `{"id":`...)
		if _, child := id.Slot(); child {
			b = strconv.AppendQuote(b, id.String())
		} else {
			b = strconv.AppendUint(b, uint64(id.Root()), 10)
		}
		for f, key := range keys {
			b = strconv.AppendInt(append(b, key...), t.Columns[f][i], 10)
		}
		b = append(b, '}')
	}
	return append(b, ']'), nil
}

// pack returns the binary form.
func (t Table) pack() []byte {
	var first uint32
	var child byte
	gaps, slots := make([]int64, len(t.IDs)), make([]int64, len(t.IDs))
	for i, id := range t.IDs {
		if slot, ok := id.Slot(); ok {
			child, slots[i] = 1, int64(slot)
		}
		if i == 0 {
			first, gaps[0] = id.Root(), 1
		} else {
			gaps[i] = int64(id.Root() - t.IDs[i-1].Root())
		}
	}
	b := append(binary.AppendUvarint(nil, uint64(len(t.IDs))), child)
	b = appendColumn(binary.AppendUvarint(b, uint64(first)), gaps)
	if child == 1 {
		b = appendColumn(b, slots)
	}
	for _, column := range t.Columns {
		b = appendColumn(b, column)
	}
	return b
}

func appendColumn(b []byte, column []int64) []byte {
	if len(column) == 0 {
		return append(b, 0, 0)
	}
	least := slices.Min(column)
	width := bits.Len64(uint64(slices.Max(column) - least))
	b = append(binary.AppendVarint(b, least), byte(width))
	word, used := uint64(0), 0
	for _, value := range column {
		v := uint64(value - least)
		word |= v << used
		used += width
		if used >= 64 {
			b = binary.LittleEndian.AppendUint64(b, word)
			used -= 64
			word = v >> (width - used)
		}
	}
	return binary.LittleEndian.AppendUint64(b, word)[:len(b)+(used+7)/8]
}

// unpacker reads the binary form. After its first failure, it reads only zeros.
type unpacker struct {
	rest   []byte
	failed bool
}

func (u *unpacker) uvarint() uint64 {
	n, size := binary.Uvarint(u.rest)
	if size <= 0 {
		u.rest, u.failed = nil, true
		return 0
	}
	u.rest = u.rest[size:]
	return n
}

func (u *unpacker) column(rows int) []int64 {
	zigzag, width := u.uvarint(), u.uvarint()
	column := make([]int64, rows)
	size := (rows*int(min(width, 64)) + 7) / 8
	if width > 64 || size > len(u.rest) {
		u.rest, u.failed = nil, true
		return column
	}
	least := int64(zigzag>>1) ^ -int64(zigzag&1)
	for i := range column {
		at := i * int(width)
		var window [9]byte
		copy(window[:], u.rest[at/8:])
		v := binary.LittleEndian.Uint64(window[:])>>(at%8) | uint64(window[8])<<(64-at%8)
		column[i] = least + int64(v&(1<<width-1))
	}
	u.rest = u.rest[size:]
	return column
}

// unpackTable decodes the binary form, and scales its values by the steps of the claim.
func unpackTable(data []byte, layout *wire.Claimed) (Table, error) {
	u := unpacker{rest: data}
	rows, child, root := u.uvarint(), u.uvarint() == 1, uint32(u.uvarint())-1
	if rows > maxCells/uint64(len(layout.Fields)+1) {
		return Table{}, fmt.Errorf("it claims %d rows, which is past the limit of %d values", rows, maxCells)
	}
	t := Table{Fields: layout.Fields, IDs: make([]state.ID, rows)}
	for i, gap := range u.column(len(t.IDs)) {
		root += uint32(gap)
		t.IDs[i] = state.RootID(root)
	}
	if child {
		for i, slot := range u.column(len(t.IDs)) {
			t.IDs[i] = state.ChildID(t.IDs[i].Root(), uint16(slot))
		}
	}
	for range t.Fields {
		t.Columns = append(t.Columns, u.column(len(t.IDs)))
	}
	if u.failed || len(u.rest) > 0 || len(layout.Steps) != len(t.Fields) || !slices.IsSorted(t.IDs) {
		return Table{}, errors.New("the table is malformed")
	}
	return t.scale(layout.Steps), nil
}
