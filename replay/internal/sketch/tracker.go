package sketch

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"github.com/kbot-replay/kbot-replay/sim/state"
)

// Tracker follows a state from tick to tick. Both digests are linear in the
// fields, so it does arithmetic only for the fields that changed.
type Tracker struct {
	sketch *Sketch
	tables []trackedTable
	terms  []term // the rows whose change is not yet in the syndromes
}

// term is the change of one row's print.
type term struct{ locator, print uint64 }

type trackedTable struct {
	*state.Table
	index        int
	sums         []int64  // the table's part of the sketch: row count, then fields
	coefficients []uint64 // likewise
	fieldAt      []int16  // for each byte of a row its field, or -1 in the id
	rows         []byte   // as of the last update
}

// termBatch is how many terms wait, so that their multiplications can overlap.
const termBatch = 256

// NewTracker returns a tracker for states of a valid schema.
func NewTracker(schema state.Schema) *Tracker {
	tr := &Tracker{sketch: New(schema), terms: make([]term, 0, termBatch)}
	for i := range schema {
		first := firstColumn(schema, i)
		t := trackedTable{Table: &schema[i], index: i, fieldAt: make([]int16, schema[i].RowSize)}
		t.sums = tr.sketch.sums[first : first+1+len(t.Fields)]
		for column := range t.sums {
			t.coefficients = append(t.coefficients, coefficient(first+column))
		}
		field := -1
		for at := range t.fieldAt {
			if field+1 < len(t.Fields) && t.Fields[field+1].Offset == at {
				field++
			}
			t.fieldAt[at] = int16(field)
		}
		tr.tables = append(tr.tables, t)
	}
	return tr
}

// Update returns the sketch of s, which is good until the next call. It is right
// for any state, and quick for one that is near the last. It allocates only when
// a table outgrows every earlier one.
func (tr *Tracker) Update(s state.Snapshot) *Sketch {
	for i := range tr.tables {
		t := &tr.tables[i]
		if bytes.Equal(t.rows, s.Tables[i]) {
			continue
		}
		tr.merge(t, t.rows, s.Tables[i])
		t.rows = append(t.rows[:0], s.Tables[i]...)
		for f := range t.Fields {
			t.sums[1+f] = wrap(&t.Fields[f], t.sums[1+f])
		}
	}
	tr.flush()
	return tr.sketch
}

// merge walks the old and the new rows of a table together, in id order.
func (tr *Tracker) merge(t *trackedTable, old, now []byte) {
	for len(old) > 0 || len(now) > 0 {
		aligned := tr.changeRows(t, old, now)
		old, now = old[aligned:], now[aligned:]
		switch {
		case len(old) > 0 && (len(now) == 0 || t.ID(old) < t.ID(now)):
			tr.countRow(t, old, false)
			old = old[t.RowSize:]
		case len(now) > 0:
			tr.countRow(t, now, true)
			now = now[t.RowSize:]
		}
	}
}

// changeRows accounts for the leading rows that have the same ids in old and
// now, and returns their length in bytes.
func (tr *Tracker) changeRows(t *trackedTable, old, now []byte) int {
	n := min(len(old), len(now))
	old, now = old[:n], now[:n]
	for at := mismatch(old, now, 0); at < n; {
		start := int(uint32(at) / uint32(t.RowSize) * uint32(t.RowSize))
		if t.fieldAt[at-start] < 0 {
			return start
		}
		id := t.ID(now[start:])
		w, change := weight(id), uint64(0)
		for end := start + t.RowSize; at < end; {
			i := int(t.fieldAt[at-start])
			f := &t.Fields[i]
			before, after := f.Get(old[start:]), f.Get(now[start:])
			t.sums[1+i] += w * (after - before)
			step := residue(after - before)
			if f.Size == 8 { // the subtraction may have wrapped
				step = sub(residue(after), residue(before))
			}
			change = add(change, mul(t.coefficients[1+i], step))
			at = mismatch(old, now, start+f.Offset+f.Size)
		}
		tr.push(term{locator(t.index, id), change})
	}
	return n
}

// mismatch returns the first position from at on where a and b differ, or their
// common length.
func mismatch(a, b []byte, at int) int {
	b = b[:len(a)]
	for ; at+8 <= len(a); at += 8 {
		if x := binary.LittleEndian.Uint64(a[at:at+8]) ^ binary.LittleEndian.Uint64(b[at:at+8]); x != 0 {
			return at + bits.TrailingZeros64(x)/8
		}
	}
	for at < len(a) && a[at] == b[at] {
		at++
	}
	return at
}

// countRow accounts for a row that has come or gone.
func (tr *Tracker) countRow(t *trackedTable, row []byte, come bool) {
	id, sign := t.ID(row), int64(-1)
	if come {
		sign = 1
	}
	t.sums[0] += sign
	w, whole := sign*weight(id), t.coefficients[0]
	for i := range t.Fields {
		value := t.Fields[i].Get(row)
		t.sums[1+i] += w * value
		whole = add(whole, mul(t.coefficients[1+i], residue(value)))
	}
	if !come {
		whole = sub(0, whole)
	}
	tr.push(term{locator(t.index, id), whole})
}

func (tr *Tracker) push(t term) {
	tr.terms = append(tr.terms, t)
	if len(tr.terms) == termBatch {
		tr.flush()
	}
}

func (tr *Tracker) flush() {
	terms := tr.terms
	for k, sum := range tr.sketch.syndromes {
		for i := range terms {
			t := &terms[i]
			sum = add(sum, t.print)
			t.print = mul(t.print, t.locator)
		}
		tr.sketch.syndromes[k] = sum
	}
	tr.terms = terms[:0]
}
