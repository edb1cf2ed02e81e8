package sketch

import "github.com/kbot-replay/kbot-replay/sim/state"

const wordSize = 8

// window is an 8-byte word of a row that holds whole fields. One comparison shows which of them changed.
type window struct {
	at    int
	mask  uint64         // the bits of its fields
	signs uint64         // flipping these makes signed fields unsigned, and keeps their differences
	lanes [wordSize]lane // for each byte, its field
}

// lane is a field within a window.
type lane struct {
	mask        uint64
	coefficient uint64
	bias        uint64 // what flipping the sign bit adds to the value
	shift       uint32
	column      uint32
}

// windowsOf returns windows that cover the fields of a table. A row shorter than a word is read as if padded
// with zeros.
func windowsOf(schema state.Schema, table int) (windows []window) {
	t, first := &schema[table], firstColumn(schema, table)
	for i, f := range t.Fields {
		if len(windows) == 0 || f.Offset+f.Size > windows[len(windows)-1].at+wordSize {
			windows = append(windows, window{at: min(f.Offset, max(t.RowSize-wordSize, 0))})
		}
		w, column := &windows[len(windows)-1], first+1+i
		l := lane{coefficient: coefficient(column), shift: uint32(8 * (f.Offset - w.at)), column: uint32(column)}
		l.mask = (1<<(8*f.Size) - 1) << l.shift
		w.mask |= l.mask
		if f.Signed {
			l.bias = 1 << (8*f.Size - 1)
			w.signs |= l.bias << l.shift
		}
		for b := range f.Size {
			w.lanes[f.Offset-w.at+b] = l
		}
	}
	return windows
}
