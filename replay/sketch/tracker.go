package sketch

import (
	"math/bits"

	"github.com/kbot-replay/kbot-replay/sim/state"
)

// Tracker computes the sketches of a state from tick to tick. It does arithmetic only for the fields that changed.
type Tracker struct {
	differs differs
	changes changes
	sums    *accumulator
	objects objectSummer
}

// NewTracker returns a tracker for states of a valid schema. Its sketches have owner sums only if hasOwners is set.
func NewTracker(schema state.Schema, hasOwners bool) *Tracker {
	return &Tracker{differs: newDiffers(schema), sums: newAccumulator(schema, hasOwners)}
}

// Update returns the sketch of s, which is valid until the next call. It works for any state whose ids are in
// order, and is fast for one that is close to the last.
func (tr *Tracker) Update(s state.Snapshot) *Sketch {
	for i := range tr.differs { // one table at a time, to keep the list of changes small
		tr.changes.reset()
		tr.differs[i].diff(&tr.changes, s.Tables[i])
		tr.sums.apply(&tr.changes)
	}
	return tr.sums.endTick(tr.objects.update(s))
}

// AddTo adds the state of the last [Tracker.Update] to a digest, as the state of a given tick.
func (tr *Tracker) AddTo(d *Digest, tick uint32) {
	d.addTick(tick, tr.sums.contents, tr.objects.namedSums)
}

// accumulator keeps a sketch up to date with the changes to its state.
type accumulator struct {
	sketch      *Sketch
	contents    []uint64 // by column; see [Digest]
	tables      []summedTable
	owners      []*ownerList
	ownerTables ownerTables
	terms       []term // not yet in the syndromes
}

type summedTable struct {
	first   int // its first column
	windows []window
	owners  *ownerList // nil if the sketch has no owner sums
}

// termBatch is how many terms are collected before they are added, so that their multiplications overlap.
const termBatch = 256

func newAccumulator(schema state.Schema, hasOwners bool) *accumulator {
	s := &accumulator{sketch: newSketch(schema), ownerTables: ownerTablesOf(schema), terms: make([]term, 0, termBatch)}
	s.sketch.hasOwners = hasOwners
	s.contents = make([]uint64, len(s.sketch.sums))
	lists := make([]ownerList, len(schema))
	for i := range schema {
		t := summedTable{first: firstColumn(schema, i), windows: windowsOf(schema, i)}
		if hasOwners {
			t.owners = &lists[ownerTable(schema, i)]
		}
		s.tables = append(s.tables, t)
	}
	for _, table := range s.ownerTables {
		lists[table].table = table
		s.owners = append(s.owners, &lists[table])
	}
	return s
}

// apply adds some of the changes of a tick.
func (s *accumulator) apply(c *changes) {
	words := c.words
	for _, row := range c.rows {
		s.applyRow(row, words[:row.words])
		words = words[row.words:]
	}
}

// endTick returns the sketch, once all the changes of a tick are applied. It takes the contents of the
// fields in the table (objects).
func (s *accumulator) endTick(named namedSums) *Sketch {
	s.sketch.named.shorten(named)
	s.flushRows()
	s.updateOwners()
	for column, sum := range s.sketch.sums {
		s.sketch.sums[column] = s.sketch.wrap(column, sum)
	}
	return s.sketch
}

func (s *accumulator) applyRow(row rowChange, words []wordChange) {
	t, sums, contents := &s.tables[row.table], s.sketch.sums, s.contents
	seed := seedOf(uint64(row.id))
	var change int128 // in the fingerprint
	if row.count != 0 {
		sums[t.first] += int64(row.count)
		contents[t.first] += uint64(row.count) * seed
		change = change.addProduct(coefficient(t.first), uint64(1+row.count), 1)
	}
	rowWeight := weight(row.id)
	for _, word := range words {
		w := &t.windows[word.window]
		before, after := word.before^w.signs, word.after^w.signs
		for changed := (before ^ after) & w.mask; changed != 0; {
			l := &w.lanes[bits.TrailingZeros64(changed)/8%wordSize]
			changed &^= l.mask
			from, to := before&l.mask>>(l.shift%64), after&l.mask>>(l.shift%64)
			sums[l.column] += rowWeight * int64(to-from)
			contents[l.column] += mix(seed+to-l.bias) - mix(seed+from-l.bias)
			change = change.addProduct(l.coefficient, to, from)
		}
		if change.isLarge() {
			s.changeFingerprint(row, change)
			change = int128{}
		}
	}
	s.changeFingerprint(row, change)
}

func (s *accumulator) changeFingerprint(row rowChange, change int128) {
	x := locator(int(row.table), row.id)
	ofRow, ofOwner := change.residues()
	if l := s.tables[row.table].owners; l != nil {
		l.add(row.id.Root(), modOwner.mul(ofOwner, ownerFactor(x)))
	}
	s.terms = append(s.terms, term{x, ofRow})
	if len(s.terms) == termBatch {
		s.flushRows()
	}
}

func (s *accumulator) flushRows() {
	addRowTerms(s.sketch.rows[:], s.terms)
	s.terms = s.terms[:0]
}
