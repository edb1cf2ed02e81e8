package state

// The fields of a nested state hold the hashes of its strings. The strings themselves are in
// its last table, one byte to a row, each after its length as a uvarint. That table only
// says what the hashes stand for, so it is no part of the state's hash or of its diff.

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

// Counted returns how many of the tables, from the first on, are state. That is all but the
// strings of a nested schema.
func (s Schema) Counted() int {
	if s.Nested() {
		return len(s) - 1
	}
	return len(s)
}

// textHash is what a field holds of a text.
func textHash(text string) uint64 {
	if text == "" {
		return 0
	}
	return xxh3.HashString(text)
}

// texts gathers those of one state.
type texts struct {
	list []string
	seen map[uint64]bool
}

func (t *texts) add(text string) (hash uint64) {
	hash = textHash(text)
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

// rows starts with the texts that came last. Those are the paths of rows, which change least.
func (t *texts) rows() []byte {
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

// dictionary gives texts by their hashes, in full and as the format Mixed has them.
type dictionary map[uint64]string

func dictionaryOf(list []string) dictionary {
	d := dictionary{}
	for _, text := range list {
		d[textHash(text)] = text
		d[textHash(text)|exponentBits] = text
	}
	return d
}

// textsOf passes over a state that is not nested, such as the zero Snapshot.
func textsOf(states ...Snapshot) (list []string) {
	for _, s := range states {
		if !s.Schema.Nested() {
			continue
		}
		var data []byte
		for _, row := range Load[textRow](nil, s.Tables[s.Schema.Counted()]) {
			data = append(data, row.Byte)
		}
		for size, n := binary.Uvarint(data); n > 0 && size <= uint64(len(data)-n); size, n = binary.Uvarint(data) {
			list = append(list, string(data[n:][:size]))
			data = data[n:][size:]
		}
	}
	return list
}

// TextPool keeps the strings of some nested states for a later one to carry. That lets a
// keyframe name what has come and gone since the one before. The zero TextPool is empty.
type TextPool struct {
	texts texts
	size  int
	last  []byte // the table of strings that was added last
}

// maxPooled is how many bytes a pool keeps.
const maxPooled = 256 << 10

// Add keeps the strings of a state, as far as there is room.
func (p *TextPool) Add(s Snapshot) {
	if !s.Schema.Nested() || p.size >= maxPooled || bytes.Equal(p.last, s.Tables[s.Schema.Counted()]) {
		return
	}
	first := p.last == nil // whose strings the keyframe is likely to have anyway
	p.last = append([]byte{}, s.Tables[s.Schema.Counted()]...)
	for _, text := range textsOf(s) {
		if !first && !p.texts.seen[textHash(text)] {
			p.size += len(text)
		}
		p.texts.add(text)
	}
}

// Empty returns a state that also has the pool's strings, and leaves the pool empty.
func (p *TextPool) Empty(s Snapshot) Snapshot {
	if p.texts.list != nil {
		for _, text := range textsOf(s) {
			p.texts.add(text)
		}
		s.Tables = append(slices.Clone(s.Tables[:s.Schema.Counted()]), p.texts.rows())
	}
	*p = TextPool{}
	return s
}
