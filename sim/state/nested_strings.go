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

type textRow struct {
	ID   [4]byte
	Byte byte
}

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
func (t *stringSet) rows() []byte {
	var data []byte
	for _, text := range slices.Backward(t.list) {
		data = append(binary.AppendUvarint(data, uint64(len(text))), text...)
	}
	rows := make([]textRow, len(data))
	for i, b := range data {
		binary.LittleEndian.PutUint32(rows[i].ID[:], uint32(i))
		rows[i].Byte = b
	}
	return Bytes(rows)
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
	var data []byte
	for _, row := range Load[textRow](nil, s.Tables[s.Schema.Counted()]) {
		data = append(data, row.Byte)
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
	if !s.Schema.Nested() || p.size >= maxPooled || bytes.Equal(p.last, s.Tables[s.Schema.Counted()]) {
		return
	}
	first := p.last == nil // its strings do not count, since the keyframe probably has them anyway
	p.last = append([]byte{}, s.Tables[s.Schema.Counted()]...)
	for _, text := range stringsOf(s) {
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
