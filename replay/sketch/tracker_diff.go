package sketch

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

var le = binary.LittleEndian

// updateTable walks the old and the new rows together in id order, adds the changes, and keeps a copy of the new
// rows. It reports whether their ids are in order. Only an added row can break that, so it checks no other.
func (tr *Tracker) updateTable(t *trackedTable, rows []byte) (rising bool) {
	if bytes.Equal(t.rows, rows) {
		return true
	}
	// Up to the first row that came or went, only the rows that changed need to be copied.
	kept := tr.noteMatchingRows(t, t.rows, rows, true)
	rising = true
	for old, now := t.rows[kept:], rows[kept:]; len(old) > 0 || len(now) > 0; {
		if len(old) > 0 && (len(now) == 0 || t.ID(old) < t.ID(now)) {
			tr.extendBatch(t, 1)[0].set(t.ID(old), old, t.blank, -1)
			old = old[t.RowSize:]
		} else {
			rising = rising && t.isInOrder(rows, len(rows)-len(now))
			tr.extendBatch(t, 1)[0].set(t.ID(now), t.blank, now, 1)
			now = now[t.RowSize:]
		}
		matched := tr.noteMatchingRows(t, old, now, false)
		old, now = old[matched:], now[matched:]
	}
	tr.addBatch(t)
	tr.publish(t)
	t.rows = append(t.rows[:kept], rows[kept:]...)
	return rising
}

// isInOrder reports whether the id of the row at a position is between its neighbours'.
func (t *trackedTable) isInOrder(rows []byte, at int) bool {
	id, next := t.ID(rows[at:]), at+t.RowSize
	return (at == 0 || t.ID(rows[at-t.RowSize:]) < id) && (next == len(rows) || id < t.ID(rows[next:]))
}

// noteMatchingRows notes the changes to the leading rows that have the same ids in old and now. It returns the size
// of those rows in bytes. If inPlace is set, each changed row of old is overwritten once it is added.
func (tr *Tracker) noteMatchingRows(t *trackedTable, old, now []byte, inPlace bool) (matched int) {
	for size := min(len(old), len(now)); matched < size; {
		runEnd := min(size, matched+runSize*t.RowSize)
		before, after := old[matched:runEnd], now[matched:runEnd]
		end, changed := t.findChanged(before, after)
		rows := tr.extendBatch(t, bits.OnesCount64(changed))
		for i := range rows {
			at := bits.TrailingZeros64(changed) * t.RowSize
			changed &= changed - 1
			rows[i].set(t.ID(after[at:]), before[at:], after[at:], 0)
			rows[i].inPlace = inPlace
		}
		matched += end
		if matched < runEnd {
			break
		}
	}
	return matched
}

// runSize is how many rows are compared at a time: one for each bit of a word.
const runSize = 64

// findChangedPortably compares two equally long runs of rows, and sets a bit for each that differs. It ends before
// a row whose ids differ, and returns the offset at which it ended.
func (t *trackedTable) findChangedPortably(old, now []byte) (end int, changed uint64) {
	for {
		at := firstMismatch(old, now, end)
		row := int(uint32(at) / uint32(t.RowSize))
		end = row * t.RowSize
		if at-end < t.IDSize() { // also at the end of the run
			return end, changed
		}
		changed |= 1 << (row % runSize)
		end += t.RowSize
	}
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
