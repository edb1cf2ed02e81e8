package sketch

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/kbot-replay/kbot-replay/sim/state"
)

var le = binary.LittleEndian

// changes lists what changed from one state to the next, by table and then by id.
type changes struct {
	rows  []rowChange
	words []wordChange // those of each row in turn
}

type rowChange struct {
	id    state.ID
	words uint16 // how many of its words changed
	table uint16
	count int8 // 1 for a new row, -1 for a removed one, and otherwise 0
}

// wordChange is the old and new contents of a [window]. A missing row counts as all zeros.
type wordChange struct {
	before, after uint64
	window        int
}

func (c *changes) reset() { c.rows, c.words = c.rows[:0], c.words[:0] }

// differ finds the changes to one table.
type differ struct {
	*state.Table
	index   int
	windows []int  // the offset of each in a row
	rows    []byte // a copy from the last state
	blank   []byte // a row of zeros
}

type differs []differ

func newDiffers(schema state.Schema) (all differs) {
	for i := range schema.Counted() {
		d := differ{Table: &schema[i], index: i, blank: make([]byte, schema[i].RowSize)}
		for _, w := range windowsOf(schema, i) {
			d.windows = append(d.windows, w.at)
		}
		all = append(all, d)
	}
	return all
}

// find adds the changes from the last state to s, whose rows must be whole. It reports whether the ids of s are
// in order, assuming that those of the last state were.
func (all differs) find(c *changes, s state.Snapshot) (rising bool) {
	rising = true
	for i := range all {
		rising = all[i].diff(c, s.Tables[i]) && rising
	}
	return rising
}

// diff walks the old and the new rows together in id order, adds the changes, and keeps a copy of the new rows.
// It reports whether their ids are in order. Only an added row can break that, so it checks no other.
func (d *differ) diff(c *changes, rows []byte) (rising bool) {
	if bytes.Equal(d.rows, rows) {
		return true
	}
	rising = true
	kept := d.diffMatchingRows(c, d.rows, rows)
	for old, now := d.rows[kept:], rows[kept:]; len(old) > 0 || len(now) > 0; {
		if len(old) > 0 && (len(now) == 0 || d.ID(old) < d.ID(now)) {
			d.diffRow(c, d.ID(old), old, d.blank, -1)
			old = old[d.RowSize:]
		} else {
			rising = rising && d.isInOrder(rows, len(rows)-len(now))
			d.diffRow(c, d.ID(now), d.blank, now, 1)
			now = now[d.RowSize:]
		}
		aligned := d.diffMatchingRows(c, old, now)
		old, now = old[aligned:], now[aligned:]
	}
	d.rows = append(d.rows[:kept], rows[kept:]...)
	return rising
}

// isInOrder reports whether the id of the row at a position is between its neighbours'.
func (d *differ) isInOrder(rows []byte, at int) bool {
	id, next := d.ID(rows[at:]), at+d.RowSize
	return (at == 0 || d.ID(rows[at-d.RowSize:]) < id) && (next == len(rows) || id < d.ID(rows[next:]))
}

// diffMatchingRows adds the changes to the leading rows that have the same ids in old and now. It updates those
// rows in old, and returns their size in bytes.
func (d *differ) diffMatchingRows(c *changes, old, now []byte) int {
	n := min(len(old), len(now))
	old, now = old[:n], now[:n]
	for at := firstMismatch(old, now, 0); at < n; {
		start := at - int(uint32(at)%uint32(d.RowSize))
		if at-start < d.IDSize() {
			return start
		}
		oldRow, row := old[start:start+d.RowSize], now[start:start+d.RowSize]
		d.diffRow(c, d.ID(row), oldRow, row, 0)
		copy(oldRow, row)
		at = firstMismatch(old, now, start+d.RowSize)
	}
	return n
}

// firstMismatch returns the first offset, from at on, where a and b differ, or len(a).
func firstMismatch(a, b []byte, at int) int {
	const stride, leap = 4 * wordSize, 64 * wordSize
	for b = b[:len(a)]; at <= len(a)-stride; at += stride {
		// Most of a state is unchanged, and bytes.Equal skips that fastest.
		for at%leap < stride && at <= len(a)-leap-stride && bytes.Equal(a[at:at+leap], b[at:at+leap]) {
			at += leap
		}
		p, q := (*[stride]byte)(a[at:at+stride:at+stride]), (*[stride]byte)(b[at:at+stride:at+stride])
		w0, w1 := le.Uint64(p[:])^le.Uint64(q[:]), le.Uint64(p[8:])^le.Uint64(q[8:])
		w2, w3 := le.Uint64(p[16:])^le.Uint64(q[16:]), le.Uint64(p[24:])^le.Uint64(q[24:])
		if w0|w1|w2|w3 != 0 {
			return at + trailingZeros(w0, trailingZeros(w1, trailingZeros(w2, trailingZeros(w3, 0))))/8
		}
	}
	for at < len(a) && a[at] == b[at] {
		at++
	}
	return at
}

// trailingZeros counts the low zero bits of a word, and adds more if the word is zero. It does not branch.
func trailingZeros(word uint64, more int) int {
	zeros := bits.TrailingZeros64(word)
	return zeros + more&-(zeros>>6)
}

// diffRow adds the changes to the first row of old and now.
func (d *differ) diffRow(c *changes, id state.ID, old, now []byte, count int8) {
	if d.RowSize < wordSize {
		var paddedOld, paddedNow [wordSize]byte
		copy(paddedOld[:], old[:d.RowSize])
		copy(paddedNow[:], now[:d.RowSize])
		old, now = paddedOld[:], paddedNow[:]
	}
	start := len(c.words)
	if cap(c.words)-start < len(d.windows) {
		c.words = slices.Grow(c.words, start+len(d.windows)) // double it; append grows a long slice by less
	}
	// Write every word, and advance only past a changed one. That avoids an unpredictable branch.
	room, n := c.words[start:start+len(d.windows)], 0
	for i, at := range d.windows {
		before, after := le.Uint64(old[at:at+wordSize:at+wordSize]), le.Uint64(now[at:at+wordSize:at+wordSize])
		room[n] = wordChange{before, after, i}
		if before != after {
			n++
		}
	}
	c.words = c.words[:start+n]
	c.rows = append(c.rows, rowChange{id, uint16(n), uint16(d.index), count})
}
