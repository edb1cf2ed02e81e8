package state

// The fields of a nested state hold the hashes of its strings. The strings themselves are in its last
// table, one byte to a row, each after its length as a uvarint. That table only decodes the hashes, so it
// is not part of the state's hash or of its diff.

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/zeebo/xxh3"
)

const textTable = "(text)"

// textRowSize is the size of an id and a byte.
const textRowSize = 5

func newTextTable() Table {
	t := Table{Name: textTable, Fields: []Field{{Name: "byte", Size: 1}}}
	t.pack()
	return t
}

// Counted returns how many tables, from the first, are hashed and compared. That is all of them, except for the
// strings of a nested schema.
func (s Schema) Counted() int {
	if s.Nested() {
		return len(s) - 1
	}
	return len(s)
}

// hashString returns the value that a field holds for a string.
func hashString(text string) uint64 {
	if text == "" {
		return 0
	}
	return xxh3.HashString(text)
}

// stringSet collects the strings of one state, each once.
type stringSet struct {
	list []string
	seen map[uint64]bool
}

func (t *stringSet) add(text string) (hash uint64) {
	hash = hashString(text)
	if hash == 0 || t.seen[hash] {
		return hash
	}
	if t.seen == nil {
		t.seen = map[uint64]bool{}
	}
	t.seen[hash] = true
	t.list = append(t.list, text)
	return hash
}

// rows returns the table of the strings, newest first. The newest are the paths of rows, which change least from
// tick to tick.
func (t *stringSet) rows() (rows []byte) {
	for _, text := range slices.Backward(t.list) {
		rows = appendTextRows(rows, text)
	}
	return rows
}

// appendTextRows adds a string to the table of the strings.
func appendTextRows(rows []byte, text string) []byte {
	var length [binary.MaxVarintLen64]byte
	sized := append(binary.AppendUvarint(length[:0], uint64(len(text))), text...)
	id := uint32(len(rows) / textRowSize)
	if size := len(sized) * textRowSize; cap(rows)-len(rows) < size {
		rows = slices.Grow(rows, len(rows)+size) // double it; append grows a long slice by less
	}
	for i, b := range sized {
		rows = append(binary.LittleEndian.AppendUint32(rows, id+uint32(i)), b)
	}
	return rows
}

// stringLookup finds a string by its hash, either the whole hash or its form in a Mixed field.
type stringLookup map[uint64]string

func lookupOf(list []string) stringLookup {
	d := stringLookup{}
	for _, text := range list {
		d[hashString(text)] = text
		d[hashString(text)|exponentBits] = text
	}
	return d
}

// stringsOf returns the strings of some other states, and then those of s. It skips a state that is not nested.
func stringsOf(s Snapshot, others ...Snapshot) (list []string) {
	for _, other := range others {
		list = append(list, stringsOf(other)...)
	}
	if !s.Schema.Nested() {
		return list
	}
	return appendStrings(list, s.Tables[s.Schema.Counted()])
}

// appendStrings appends the strings in some rows of their table.
func appendStrings(list []string, rows []byte) []string {
	data := make([]byte, len(rows)/textRowSize)
	for i := range data {
		data[i] = rows[(i+1)*textRowSize-1]
	}
	for size, n := binary.Uvarint(data); n > 0 && size <= uint64(len(data)-n); size, n = binary.Uvarint(data) {
		list = append(list, string(data[n:][:size]))
		data = data[n:][size:]
	}
	return list
}

// TextPool collects the strings of nested states, to be stored with a later state. That lets a keyframe name
// rows that came and went since the keyframe before. The zero TextPool is empty.
type TextPool struct {
	strings stringSet
	size    int
	last    []byte // the table of strings that was added last
}

// maxPooled is how many bytes a pool keeps.
const maxPooled = 256 << 10

// Add adds the strings of a state, unless the pool is full.
func (p *TextPool) Add(s Snapshot) {
	if !s.Schema.Nested() || p.size >= maxPooled {
		return
	}
	first := p.last == nil // its strings do not count, since the keyframe probably has them anyway
	added, hasGrown := bytes.CutPrefix(s.Tables[s.Schema.Counted()], p.last)
	if first || !hasGrown {
		p.last = make([]byte, 0, len(added))
	}
	p.last = append(p.last, added...)
	for _, text := range appendStrings(nil, added) {
		if !first && !p.strings.seen[hashString(text)] {
			p.size += len(text)
		}
		p.strings.add(text)
	}
}

// Flush returns s with the pool's strings added, and leaves the pool empty.
func (p *TextPool) Flush(s Snapshot) Snapshot {
	if p.strings.list != nil {
		for _, text := range stringsOf(s) {
			p.strings.add(text)
		}
		s.Tables = append(slices.Clone(s.Tables[:s.Schema.Counted()]), p.strings.rows())
	}
	*p = TextPool{}
	return s
}
