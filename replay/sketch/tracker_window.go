package sketch

import (
	"math/bits"

	"github.com/kbot-replay/kbot-replay/sim/state"
)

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
	field       uint32
}

// windowsOf returns windows that cover the fields of a table. A row shorter than a word is read as if padded
// with zeros.
func windowsOf(schema state.Schema, table int) (windows []window) {
	t, first := &schema[table], firstColumn(schema, table)
	for i, f := range t.Fields {
		if len(windows) == 0 || f.Offset+f.Size > windows[len(windows)-1].at+wordSize {
			windows = append(windows, window{at: min(f.Offset, max(t.RowSize-wordSize, 0))})
		}
		w := &windows[len(windows)-1]
		l := lane{coefficient: coefficient(first + 1 + i), shift: uint32(8 * (f.Offset - w.at)), field: uint32(i)}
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

// addCellsPortably adds the changed cells of some rows to the table's sums and contents, and sets each row's change.
func (t *trackedTable) addCellsPortably(rows []rowChange) {
	for i := range rows {
		row := &rows[i]
		old, now := row.before, row.after
		if t.RowSize < wordSize {
			var paddedOld, paddedNow [wordSize]byte
			copy(paddedOld[:], old[:t.RowSize])
			copy(paddedNow[:], now[:t.RowSize])
			old, now = paddedOld[:], paddedNow[:]
		}
		row.change = int128{}
		for j := range t.windows {
			w := &t.windows[j]
			before, after := le.Uint64(old[w.at:w.at+wordSize]), le.Uint64(now[w.at:w.at+wordSize])
			if before != after {
				t.addWindow(row, w, before^w.signs, after^w.signs)
			}
		}
	}
}

// addWindow adds the changed cells of one window, whose sign bits are flipped.
func (t *trackedTable) addWindow(row *rowChange, w *window, before, after uint64) {
	change := row.change
	for changed := (before ^ after) & w.mask; changed != 0; {
		l := &w.lanes[bits.TrailingZeros64(changed)/8%wordSize]
		changed &^= l.mask
		from, to := before&l.mask>>(l.shift%64), after&l.mask>>(l.shift%64)
		t.sums[l.field] += row.weight * int64(to-from)
		t.contents[l.field] += mix(row.seed+to-l.bias) - mix(row.seed+from-l.bias)
		change = change.addProduct(l.coefficient, to, from)
	}
	row.change = change.shrink()
}
