package state

import (
	"encoding/binary"
	"fmt"
	"math/bits"
)

// Validate checks what the schema alone can tell: whole rows, rising ids, and
// flags and enums within their ranges. An engine checks the rest on restore.
func (s Snapshot) Validate() error { return NewValidator(s.Schema).Validate(s.Tables) }

// Validator is [Snapshot.Validate] for many states of one schema. It never changes.
type Validator struct {
	schema Schema
	words  []rowWords // by table
}

// NewValidator returns the validator of a valid schema.
func NewValidator(s Schema) Validator {
	v := Validator{s, make([]rowWords, len(s))}
	for i := range s {
		v.words[i] = s[i].planWords()
	}
	return v
}

// Validate checks the tables of a state.
func (v Validator) Validate(tables [][]byte) error {
	if len(tables) != len(v.schema) {
		return fmt.Errorf("the state has %d tables, and its schema %d", len(tables), len(v.schema))
	}
	for i, rows := range tables {
		t := &v.schema[i]
		if len(rows)%t.RowSize != 0 {
			return fmt.Errorf("table %s has %d bytes, which is not a number of %d-byte rows",
				t.Name, len(rows), t.RowSize)
		}
		// This checks a word of each row at a time. It may doubt valid rows, but passes no others.
		if t.RowSize >= wordSize && v.words[i].holdIn(rows, t.RowSize) {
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

// rowWords is what must hold of the words of a table's rows.
type rowWords struct {
	idMask uint64         // of the first word
	limits []limitedBytes // the words that hold flags and enums
}

func (t *Table) planWords() rowWords {
	if t.RowSize < wordSize {
		return rowWords{}
	}
	w := rowWords{idMask: 1<<(8*t.IDSize()) - 1}
	var word *limitedBytes
	for i := range t.Fields {
		f := &t.Fields[i]
		if f.Format != Flag && f.Format != Enum {
			continue
		}
		if word == nil || f.Offset+f.Size > word.offset+wordSize {
			w.limits = append(w.limits, limitedBytes{offset: min(f.Offset, t.RowSize-wordSize)})
			word = &w.limits[len(w.limits)-1]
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
	return w
}

// holdIn takes whole rows of at least a word.
func (w *rowWords) holdIn(rows []byte, rowSize int) bool {
	if len(rows) == 0 {
		return true
	}
	for i := range w.limits {
		if !w.limits[i].holdIn(rows, rowSize) {
			return false
		}
	}
	return idsRise(rows, rowSize, w.idMask)
}

func wordAt(rows []byte, at int) uint64 { return binary.LittleEndian.Uint64(rows[at : at+wordSize]) }

func idsRise(rows []byte, rowSize int, mask uint64) bool {
	const ownerBits = 32 // the rotation puts the owner above the slot
	before := bits.RotateLeft64(wordAt(rows, 0)&mask, ownerBits)
	for at, last := rowSize, len(rows)-wordSize; at <= last; at += rowSize {
		id := bits.RotateLeft64(wordAt(rows, at)&mask, ownerBits)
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
	var seen uint64
	for at, last := l.offset, len(rows)-wordSize; at <= last; at += rowSize {
		word := wordAt(rows, at) & l.mask
		seen |= word | (word + l.bias)
	}
	return seen&topBits == 0
}
