// Package arrays writes views and games for JavaScript, which reads them as typed arrays.
// The reader is replay/view/web/draw/view.js, and view.d.ts beside it describes what that gives.
//
// A message is the bytes of its arrays and tables, each starting at a multiple of 4; then a JSON value that says where
// those are; then the length of that JSON, in 4 bytes. Numbers are little-endian. A table is written row by row, and
// the reader turns it into an array for each field, since JavaScript does that faster than Go's WebAssembly.
package arrays

import (
	"encoding/binary"
	"encoding/json"
	"math"
	"reflect"
	"strings"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

const wordBytes = 4

type object = map[string]any

// message is being appended to a buffer.
type message struct {
	data  []byte
	start int
}

func (m *message) position() int { return len(m.data) - m.start }

func (m *message) finish(value object) []byte {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err) // the value holds only plain data
	}
	return binary.LittleEndian.AppendUint32(append(m.data, text...), uint32(len(text)))
}

// typedArrays gives JavaScript's class for each type of number.
var typedArrays = map[reflect.Kind]string{
	reflect.Uint8: "Uint8Array", reflect.Int32: "Int32Array",
	reflect.Uint32: "Uint32Array", reflect.Float32: "Float32Array",
}

// addArray writes some numbers, and returns what stands for them in the JSON.
func addArray[Number uint8 | uint32](m *message, numbers []Number) object {
	at := m.position()
	m.data = append(m.data, state.Bytes(numbers)...)
	m.data = append(m.data, make([]byte, -m.position()&(wordBytes-1))...)
	return object{"typedArray": typedArrays[reflect.TypeFor[Number]().Kind()], "at": at, "length": len(numbers)}
}

// table is the one that is being written. Each field of Row is a number of 4 bytes, or an array of those.
type table[Row any] struct {
	message *message
	at      int
	length  int
	row     [1]Row // scratch space
}

func newTable[Row any](m *message) *table[Row] { return &table[Row]{message: m, at: m.position()} }

func (t *table[Row]) add(row Row) {
	t.row[0] = row
	t.message.data = append(t.message.data, state.Bytes(t.row[:])...)
	t.length++
}

// column is a field of a table's rows.
type column struct {
	Name       string `json:"name"`
	TypedArray string `json:"class"`
	Width      int    `json:"width"` // numbers in each row
}

// finish returns what stands for the table in the JSON.
func (t *table[Row]) finish() object {
	var columns []column
	for field := range reflect.TypeFor[Row]().Fields() {
		number := field.Type
		if number.Kind() == reflect.Array {
			number = number.Elem()
		}
		name := strings.ToLower(field.Name[:1]) + field.Name[1:]
		if field.Name == "ID" {
			name = "id"
		}
		columns = append(columns, column{name, typedArrays[number.Kind()], int(field.Type.Size() / wordBytes)})
	}
	return object{"rowsOf": columns, "at": t.at, "length": t.length}
}

// addTable writes a row for each item of a list.
func addTable[Item, Row any](m *message, list []Item, rowOf func(*Item) Row) object {
	t := newTable[Row](m)
	for i := range list {
		t.add(rowOf(&list[i]))
	}
	return t.finish()
}

func float[Fixed fixed.Num | fixed.Wide](n Fixed) float32 { return float32(n) / fixed.One }

func radians(a fixed.Angle) float32 { return float32(a) * (math.Pi / float32(fixed.Half)) }

func flag(on bool) int32 {
	if on {
		return 1
	}
	return 0
}
