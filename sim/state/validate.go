package state

import (
	"encoding/binary"
	"fmt"
	"math/bits"
)

// Validate checks what the schema alone can tell: whole rows, rising ids, and
// flags and enums within their ranges. An engine checks the rest on restore.
func (s Snapshot) Validate() error {
	if len(s.Tables) != len(s.Schema) {
		return fmt.Errorf("the state has %d tables, and its schema %d", len(s.Tables), len(s.Schema))
	}
	for i := range s.Schema {
		if err := s.Schema[i].validateRows(s.Tables[i]); err != nil {
			return err
		}
	}
	return nil
}

func (t *Table) validateRows(rows []byte) error {
	if len(rows)%t.RowSize != 0 {
		return fmt.Errorf("table %s has %d bytes, which is not a number of %d-byte rows", t.Name, len(rows), t.RowSize)
	}
	if len(rows) == 0 || t.isPlainlyValid(rows) {
		return nil
	}
	return t.findInvalid(rows)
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

// isPlainlyValid checks a word of each row at a time. It is false for rows that are not valid, and for
// any that it cannot check that way.
func (t *Table) isPlainlyValid(rows []byte) bool {
	if t.RowSize < wordSize || !t.idsRise(rows) {
		return false
	}
	var word limitedBytes
	for i := range t.Fields {
		f := &t.Fields[i]
		if f.Format != Flag && f.Format != Enum {
			continue
		}
		values := 2
		if f.Format == Enum {
			values = min(len(f.Names), topBit)
		}
		if word.mask == 0 || f.Offset < word.offset || f.Offset+f.Size > word.offset+wordSize {
			if !word.holdIn(rows, t.RowSize) {
				return false
			}
			word = limitedBytes{offset: min(f.Offset, t.RowSize-wordSize)}
		}
		word.limit(f.Offset, values)
		for high := 1; high < f.Size; high++ {
			word.limit(f.Offset+high, 1)
		}
	}
	return word.holdIn(rows, t.RowSize)
}

// idsRise takes rows of at least a word.
func (t *Table) idsRise(rows []byte) bool {
	const rootBits = 32
	mask, size := ^uint64(0)>>(64-8*t.IDSize()), t.RowSize
	before := bits.RotateLeft64(binary.LittleEndian.Uint64(rows)&mask, rootBits)
	for at := size; at+wordSize <= len(rows); at += size {
		id := bits.RotateLeft64(binary.LittleEndian.Uint64(rows[at:at+wordSize])&mask, rootBits)
		if id <= before {
			return false
		}
		before = id
	}
	return true
}

// limitedBytes is a word of a row in which some bytes have limits.
type limitedBytes struct {
	offset int
	mask   uint64 // of those bytes
	bias   uint64 // for each, what takes a value at its limit to the top bit
}

// limit says that the byte at an offset of the row must be below a number, which is at most topBit.
func (l *limitedBytes) limit(offset, below int) {
	shift := 8 * (offset - l.offset)
	l.mask |= 0xff << shift
	l.bias |= uint64(topBit-below) << shift
}

// holdIn reports whether the limits hold in every row. A byte carries into the next only if it is out of range.
func (l limitedBytes) holdIn(rows []byte, rowSize int) bool {
	if l.mask == 0 {
		return true
	}
	var seen uint64
	for at := l.offset; at+wordSize <= len(rows); at += rowSize {
		word := binary.LittleEndian.Uint64(rows[at:at+wordSize]) & l.mask
		seen |= word | (word + l.bias)
	}
	return seen&topBits == 0
}
