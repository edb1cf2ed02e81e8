package sketch

import "github.com/kbot-replay/kbot-replay/sim/state"

// Tracker computes the sketches of a state from tick to tick. It does arithmetic only for the rows that changed.
//
// It works on a batch of rows at a time, in steps that each have a tight loop: find the rows that changed, add
// their cells to the columns, add their fingerprints to their owners', and raise the locators to each power.
type Tracker struct {
	sketch   *Sketch
	contents []uint64 // by column; see [Digest]
	tables   []trackedTable
	owners   *ownerTracker // nil if the sketch has no owner sums
	objects  objectSummer

	batch []rowChange // of one table, and not yet in any sum
	terms terms       // not yet in the row syndromes
}

// batchSize is how many rows or terms are collected before they are added.
const batchSize = 128

// trackedTable is a table with its rows of the last state.
type trackedTable struct {
	*state.Table
	index, first int    // its position in the schema, and its first column
	owner        int    // the position of the table that names its owners
	rows         []byte // a copy from the last state
	blank        []byte // a row of zeros

	// These are by field, and padded to whole groups. The sums are not wrapped.
	sums     []int64
	contents []uint64

	windows []window
	groups  []group // nil unless vector instructions add its cells
}

// rowChange is a row that differs from the last state's.
type rowChange struct {
	before, after []byte // a missing row is all zeros
	id            state.ID
	inPlace       bool // before is to be overwritten with after
	count         int8 // 1 for a new row, -1 for a removed one, and otherwise 0
	weight        int64
	seed          uint64
	ofOwner       uint64 // the change in its owner's fingerprint; set by addBatch
	change        int128 // in the fields' part of its fingerprint, modulo both primes; set by addCells
}

func (row *rowChange) set(id state.ID, before, after []byte, count int8) {
	row.before, row.after = before, after
	row.id, row.count, row.inPlace = id, count, false
}

// NewTracker returns a tracker for states of a valid schema. Its sketches have owner sums only if hasOwners is set.
func NewTracker(schema state.Schema, hasOwners bool) *Tracker {
	tr := &Tracker{sketch: newSketch(schema), batch: make([]rowChange, 0, batchSize)}
	tr.contents = make([]uint64, len(tr.sketch.sums))
	if hasOwners {
		tr.sketch.hasOwners = true
		tr.owners = newOwnerTracker(schema, &tr.sketch.owners)
	}
	for i := range schema.Counted() {
		t := &schema[i]
		padded := (len(t.Fields) + groupSize - 1) / groupSize * groupSize
		tr.tables = append(tr.tables, trackedTable{
			Table: t, index: i, first: firstColumn(schema, i), owner: ownerTable(schema, i),
			blank: make([]byte, t.RowSize), sums: make([]int64, padded), contents: make([]uint64, padded),
			windows: windowsOf(schema, i), groups: groupsOf(schema, i),
		})
	}
	return tr
}

// Update returns the sketch of s, which is valid until the next call. It works for any state whose ids are in
// order, and is fast for one that is close to the last.
func (tr *Tracker) Update(s state.Snapshot) *Sketch {
	tr.updateTables(s)
	return tr.endTick(s)
}

// AddTo adds the state of the last [Tracker.Update] to a digest, as the state of a given tick.
func (tr *Tracker) AddTo(d *Digest, tick uint32) { d.addTick(tick, tr.contents, tr.objects.namedSums) }

// updateTables adds the changes from the last state to s, whose rows must be whole. It reports whether the ids of s
// are in order, assuming that those of the last state were.
func (tr *Tracker) updateTables(s state.Snapshot) (rising bool) {
	rising = true
	for i := range tr.tables {
		rising = tr.updateTable(&tr.tables[i], s.Tables[i]) && rising
	}
	return rising
}

// endTick returns the sketch, once the tables are updated to s.
func (tr *Tracker) endTick(s state.Snapshot) *Sketch {
	tr.sketch.named.shorten(tr.objects.update(s))
	tr.terms.addToRows(tr.sketch.rowSyndromes())
	if tr.owners != nil {
		tr.owners.flush()
	}
	return tr.sketch
}

// extendBatch adds some rows to the batch, for the caller to set.
func (tr *Tracker) extendBatch(t *trackedTable, rows int) []rowChange {
	if len(tr.batch)+rows > batchSize {
		tr.addBatch(t)
	}
	start := len(tr.batch)
	tr.batch = tr.batch[:start+rows]
	return tr.batch[start:]
}

// addBatch adds the rows of the batch to all sums, and empties it.
func (tr *Tracker) addBatch(t *trackedTable) {
	rows := tr.batch
	tr.batch = rows[:0]
	for i := range rows {
		row := &rows[i]
		row.weight, row.seed = weight(row.id), seedOf(uint64(row.id))
	}
	t.addCells(rows)
	if !tr.terms.hasRoom(len(rows)) {
		tr.terms.addToRows(tr.sketch.rowSyndromes())
	}
	locators, changes := tr.terms.extend(len(rows))
	ofCount := coefficient(t.first)
	for i := range rows {
		row := &rows[i]
		if row.inPlace {
			copy(row.before[:t.RowSize], row.after)
		}
		change := row.change
		if row.count != 0 {
			tr.sketch.sums[t.first] += int64(row.count)
			tr.contents[t.first] += uint64(row.count) * row.seed
			change = change.addProduct(ofCount, uint64(1+row.count), 1)
		}
		x := locator(t.index, row.id)
		ofRow, ofOwner := change.residues()
		locators[i], changes[i] = x, ofRow
		row.ofOwner = ofOwner * ownerFactor(x) % ownerPrime
	}
	if tr.owners != nil {
		tr.owners.add(t.owner, rows)
	}
}

// publish copies a table's sums to their columns.
func (tr *Tracker) publish(t *trackedTable) {
	first := t.first + 1
	for i, sum := range t.sums[:len(t.Fields)] {
		tr.sketch.sums[first+i] = tr.sketch.wrap(first+i, sum)
	}
	copy(tr.contents[first:], t.contents[:len(t.Fields)])
}
