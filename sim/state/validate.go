package state

import (
	"encoding/binary"
	"fmt"
)

// Validate checks what the schema alone can tell: whole rows, rising ids, and
// flags and enums within their ranges. An engine checks the rest on restore.
func (s Snapshot) Validate() error { return NewValidator(s.Schema).Validate(s.Tables) }

// Validator is [Snapshot.Validate] for many states of one schema. It never changes.
type Validator struct {
	schema Schema
	limits []limitedBytes // in the order of the tables
}

// NewValidator returns the validator of a valid schema.
func NewValidator(s Schema) Validator {
	v := Validator{s, make([]limitedBytes, 0, len(s))}
	for i := range s {
		v.addLimits(i)
	}
	return v
}

// Validate checks the tables of a state.
func (v Validator) Validate(tables [][]byte) error {
	if len(tables) != len(v.schema) {
		return fmt.Errorf("the state has %d tables, and its schema %d", len(tables), len(v.schema))
	}
	limits := v.limits
	for i, rows := range tables {
		t := &v.schema[i]
		if len(rows)%t.RowSize != 0 {
			return fmt.Errorf("table %s has %d bytes, which is not a number of %d-byte rows",
				t.Name, len(rows), t.RowSize)
		}
		// This checks a word of each row at a time. It may doubt valid rows, but passes no others.
		plainlyValid := t.RowSize >= wordSize && t.idsRise(rows)
		for ; len(limits) > 0 && limits[0].table == i; limits = limits[1:] {
			plainlyValid = plainlyValid && limits[0].holdIn(rows, t.RowSize)
		}
		if plainlyValid {
			continue
		}
		if err := t.findInvalid(rows); err != nil {
			return err
		}
	}
	return nil
}

// findInvalid checks one value at a time.
func (t *Table) findInvalid(rows []byte) error {
	for at := t.RowSize; at < len(rows); at += t.RowSize {
		if id, before := t.ID(rows[at:]), t.ID(rows[at-t.RowSize:]); id <= before {
			return fmt.Errorf("%s[%s] follows %s[%s]; ids must rise", t.Name, id, t.Name, before)
		}
	}
	for i := range t.Fields {
		f := &t.Fields[i]
		for at := 0; at < len(rows) && (f.Format == Flag || f.Format == Enum); at += t.RowSize {
			if v := f.Get(rows[at:]); !f.Holds(v) {
				return fmt.Errorf("%s is %d, which is out of range", Path{t.Name, t.ID(rows[at:]), f.Name}, v)
			}
		}
	}
	return nil
}

const (
	wordSize = 8
	topBit   = 0x80
	topBits  = 0x8080808080808080
)

// addLimits adds the words that hold a table's flags and enums.
func (v *Validator) addLimits(table int) {
	t := &v.schema[table]
	var word *limitedBytes
	for i := range t.Fields {
		f := &t.Fields[i]
		if f.Format != Flag && f.Format != Enum || t.RowSize < wordSize {
			continue
		}
		if word == nil || f.Offset+f.Size > word.offset+wordSize {
			v.limits = append(v.limits, limitedBytes{table: table, offset: min(f.Offset, t.RowSize-wordSize)})
			word = &v.limits[len(v.limits)-1]
		}
		values := 2
		if f.Format == Enum {
			values = min(len(f.Names), topBit)
		}
		word.limit(f.Offset, values)
		for high := 1; high < f.Size; high++ {
			word.limit(f.Offset+high, 1)
		}
	}
}

// idsRise takes rows of at least a word.
func (t *Table) idsRise(rows []byte) bool {
	const slotBits = 16
	var slotMask uint64
	if t.Child {
		slotMask = 1<<slotBits - 1
	}
	before := int64(-1)
	for size := t.RowSize; len(rows) >= wordSize && len(rows) >= size; rows = rows[size:] {
		word := binary.LittleEndian.Uint64(rows)
		id := int64(uint64(uint32(word))<<slotBits | word>>32&slotMask)
		if id <= before {
			return false
		}
		before = id
	}
	return true
}

// limitedBytes is a word of a row in which some bytes have limits.
type limitedBytes struct {
	table, offset int
	mask          uint64 // of those bytes
	bias          uint64 // for each, what takes a value at its limit to the top bit
}

// limit says that the byte at an offset of the row must be below a number, which is at most topBit.
func (l *limitedBytes) limit(offset, below int) {
	shift := 8 * (offset - l.offset)
	l.mask |= 0xff << shift
	l.bias |= uint64(topBit-below) << shift
}

// holdIn reports whether the limits hold in every row. A byte carries into the next only if it is out of range.
func (l limitedBytes) holdIn(rows []byte, rowSize int) bool {
	var seen uint64
	for at := l.offset; at+wordSize <= len(rows); at += rowSize {
		word := binary.LittleEndian.Uint64(rows[at:at+wordSize]) & l.mask
		seen |= word | (word + l.bias)
	}
	return seen&topBits == 0
}
