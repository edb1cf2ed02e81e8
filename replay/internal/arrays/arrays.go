// Package arrays writes views and games for JavaScript, which reads their columns as typed arrays without copying.
// The reader is replay/view/web/draw/view.js, and view.d.ts beside it describes what that gives.
//
// A message is the bytes of the arrays, each starting at a multiple of 4; then a JSON value, in which an
// [array] stands for each of those; then the length of that JSON, in 4 bytes. Numbers are little-endian.
package arrays

import (
	"encoding/binary"
	"encoding/json"
	"math"

	"github.com/kbot-replay/kbot-replay/fixed"
)

const wordBytes = 4

type object = map[string]any

// array says where the bytes of a typed array are.
type array struct {
	Class  string `json:"typedArray"`
	At     int    `json:"at"`
	Length int    `json:"length"`
}

// message is being appended to a buffer.
type message struct {
	data  []byte
	start int
}

// add makes room for an array, and returns that room.
func (m *message) add(class string, length, itemBytes int) (array, []byte) {
	at, size := len(m.data), (length*itemBytes+wordBytes-1)/wordBytes*wordBytes
	m.data = append(m.data, make([]byte, size)...)
	return array{class, at - m.start, length}, m.data[at:]
}

func (m *message) words(class string, length int, word func(i int) uint32) array {
	a, room := m.add(class, length, wordBytes)
	for i := range length {
		binary.LittleEndian.PutUint32(room[i*wordBytes:], word(i))
	}
	return a
}

func (m *message) finish(value object) []byte {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err) // the value holds only plain data
	}
	return binary.LittleEndian.AppendUint32(append(m.data, text...), uint32(len(text)))
}

// table writes the columns of some rows.
type table[Row any] struct {
	message *message
	rows    []Row
	columns object
}

func newTable[Row any](m *message, rows []Row) table[Row] {
	return table[Row]{m, rows, object{"length": len(rows)}}
}

func (t table[Row]) ids(name string, get func(*Row) uint32) {
	t.columns[name] = t.message.words("Uint32Array", len(t.rows), func(i int) uint32 { return get(&t.rows[i]) })
}

func (t table[Row]) ints(name string, get func(*Row) int) {
	t.columns[name] = t.message.words("Int32Array", len(t.rows), func(i int) uint32 { return uint32(get(&t.rows[i])) })
}

func (t table[Row]) flags(name string, get func(*Row) bool) {
	t.ints(name, func(r *Row) int { return flag(get(r)) })
}

func (t table[Row]) floats(name string, get func(*Row) float32) {
	t.columns[name] = t.message.words("Float32Array", len(t.rows), func(i int) uint32 {
		return math.Float32bits(get(&t.rows[i]))
	})
}

// vectors writes three columns.
func (t table[Row]) vectors(x, y, z string, get func(*Row) *fixed.Vec3) {
	t.floats(x, func(r *Row) float32 { return float(get(r).X) })
	t.floats(y, func(r *Row) float32 { return float(get(r).Y) })
	t.floats(z, func(r *Row) float32 { return float(get(r).Z) })
}

func float[Fixed fixed.Num | fixed.Wide](n Fixed) float32 { return float32(n) / fixed.One }

func radians(a fixed.Angle) float32 { return float32(a) * (math.Pi / float32(fixed.Half)) }

func flag(on bool) int {
	if on {
		return 1
	}
	return 0
}
