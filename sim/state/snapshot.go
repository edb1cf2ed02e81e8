package state

import (
	"encoding/binary"
	"fmt"
	"slices"
	"sort"

	"github.com/zeebo/xxh3"
)

// Snapshot is a whole state. One that an engine returns is usually a view of
// its live tables, valid until its next step; [Snapshot.Clone] keeps it.
type Snapshot struct {
	Schema Schema
	Tables [][]byte // for each table of the schema, its packed rows in id order
}

// Hash returns the hash of every byte of every row. Starting from zero, each
// of the [Schema.Counted] tables in turn makes h = XXH3(h ‖ XXH3(rows)), with
// both as little-endian 64-bit words. The table (objects) counts only if it has rows.
func (s Snapshot) Hash() uint64 {
	var h uint64
	var pair [16]byte
	tables, objects := s.Tables, -1
	if s.Schema.Nested() {
		tables, objects = tables[:s.Schema.Counted()], s.Schema.Objects()
	}
	for i, rows := range tables {
		if i == objects && len(rows) == 0 {
			continue
		}
		binary.LittleEndian.PutUint64(pair[:], h)
		binary.LittleEndian.PutUint64(pair[8:], xxh3.Hash(rows))
		h = xxh3.Hash(pair[:])
	}
	return h
}

// Clone returns a copy that shares no rows with s.
func (s Snapshot) Clone() (clone Snapshot) {
	clone.CopyFrom(s)
	return clone
}

// CopyFrom makes s a copy of other, reusing its own storage.
func (s *Snapshot) CopyFrom(other Snapshot) {
	s.Schema = other.Schema
	s.Tables = slices.Grow(s.Tables[:0], len(other.Tables))[:len(other.Tables)]
	for i, rows := range other.Tables {
		s.Tables[i] = append(s.Tables[i][:0], rows...)
	}
}

// Len returns the number of rows in a table.
func (s Snapshot) Len(table int) int { return len(s.Tables[table]) / s.Schema[table].RowSize }

// Row returns the bytes of a table's i'th row.
func (s Snapshot) Row(table, i int) []byte {
	size := s.Schema[table].RowSize
	return s.Tables[table][i*size : (i+1)*size : (i+1)*size]
}

// Find returns the position at which the row with an id is, or would be.
func (s Snapshot) Find(table int, id ID) (i int, found bool) {
	t, n := &s.Schema[table], s.Len(table)
	i = sort.Search(n, func(i int) bool { return t.ID(s.Row(table, i)) >= id })
	return i, i < n && t.ID(s.Row(table, i)) == id
}

// Size returns how many bytes the rows of all tables take.
func (s Snapshot) Size() (size int) {
	for _, rows := range s.Tables {
		size += len(rows)
	}
	return size
}

// Append appends the binary form of s to b: for each table a 32-bit
// little-endian row count, then the rows. The schema is not included.
func (s Snapshot) Append(b []byte) []byte {
	for i, rows := range s.Tables {
		b = binary.LittleEndian.AppendUint32(b, uint32(s.Len(i)))
		b = append(b, rows...)
	}
	return b
}

// Decode reads and validates what [Snapshot.Append] wrote. The result shares
// memory with data.
func (s Schema) Decode(data []byte) (Snapshot, error) {
	snapshot := Snapshot{s, make([][]byte, len(s))}
	for i, t := range s {
		if len(data) < 4 {
			return Snapshot{}, fmt.Errorf("the state is cut off before table %s", t.Name)
		}
		count := binary.LittleEndian.Uint32(data)
		data = data[4:]
		if uint64(count)*uint64(t.RowSize) > uint64(len(data)) {
			return Snapshot{}, fmt.Errorf("table %s claims %d rows, but only %d bytes follow", t.Name, count, len(data))
		}
		size := int(count) * t.RowSize
		snapshot.Tables[i], data = data[:size:size], data[size:]
	}
	if len(data) > 0 {
		return Snapshot{}, fmt.Errorf("%d bytes follow the last table", len(data))
	}
	return snapshot, snapshot.Validate()
}
