package state

// The fields of a nested state hold the hashes of its strings. The strings themselves are in
// its last table, one byte to a row, each after its length as a uvarint. That table only
// says what the hashes stand for, so it is no part of the state's hash or of its diff.

import (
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

// dictionaryOf passes over a state that is not nested, such as the zero Snapshot.
func dictionaryOf(states ...Snapshot) dictionary {
	d := dictionary{}
	for _, s := range states {
		if !s.Schema.Nested() {
			continue
		}
		var data []byte
		for _, row := range Load[textRow](nil, s.Tables[s.Schema.Counted()]) {
			data = append(data, row.Byte)
		}
		d.read(data)
	}
	return d
}

func (d dictionary) read(data []byte) {
	for {
		size, n := binary.Uvarint(data)
		if n <= 0 || size == 0 || size > uint64(len(data)-n) {
			return
		}
		text := string(data[n:][:size])
		data = data[n:][size:]
		d[textHash(text)] = text
		d[textHash(text)|exponentBits] = text
	}
}
