package sketch

import (
	"math/bits"

	"github.com/kbot-replay/kbot-replay/sim/state"
)

// Tracker follows a state from tick to tick. The sums are over the fields, so
// it does arithmetic only for the fields that changed.
type Tracker struct {
	differs differs
	changes changes
	summer  *summer
}

// NewTracker returns a tracker for states of a valid schema. Its sketches have the part
// by owner only if that is asked for.
func NewTracker(schema state.Schema, hasOwners bool) *Tracker {
	return &Tracker{differs: newDiffers(schema), summer: newSummer(schema, hasOwners)}
}

// Update returns the sketch of s, which is good until the next call. It is right
// for any state whose ids rise, and quick for one that is near the last.
func (tr *Tracker) Update(s state.Snapshot) *Sketch {
	for i := range tr.differs { // table by table, since all the changes take more room than the state
		tr.changes.reset()
		tr.differs[i].merge(&tr.changes, s.Tables[i])
		tr.summer.apply(&tr.changes)
	}
	return tr.summer.endTick()
}

// AddTo adds the state of the last [Tracker.Update] to a digest, as that of a tick.
func (tr *Tracker) AddTo(d *Digest, tick uint32) { d.addTick(tick, tr.summer.contents) }

// summer keeps a sketch up to date with the changes of its state.
type summer struct {
	sketch      *Sketch
	contents    []uint64 // by column; see [Digest]
	tables      []summedTable
	ledgers     []*ledger
	ownerTables ownerTables
	terms       []term // not yet in the syndromes
}

type summedTable struct {
	first   int // its first column
	windows []window
	ledger  *ledger // of its owners; nil if the sketch is not by owner
}

// termBatch is how many terms wait, so that their multiplications can overlap.
const termBatch = 256

func newSummer(schema state.Schema, hasOwners bool) *summer {
	s := &summer{sketch: New(schema), ownerTables: ownerTablesOf(schema), terms: make([]term, 0, termBatch)}
	s.sketch.hasOwners = hasOwners
	s.contents = make([]uint64, len(s.sketch.sums))
	ledgers := make([]ledger, len(schema))
	for i := range schema {
		t := summedTable{first: firstColumn(schema, i), windows: windowsOf(schema, i)}
		if hasOwners {
			t.ledger = &ledgers[ownerTable(schema, i)]
		}
		s.tables = append(s.tables, t)
	}
	for _, table := range s.ownerTables {
		ledgers[table].table = table
		s.ledgers = append(s.ledgers, &ledgers[table])
	}
	return s
}

// apply takes in some of the changes of a tick.
func (s *summer) apply(c *changes) {
	words := c.words
	for _, row := range c.rows {
		s.applyRow(row, words[:row.words])
		words = words[row.words:]
	}
}

// endTick returns the sketch, once all the changes of a tick are applied.
func (s *summer) endTick() *Sketch {
	s.flushRows()
	s.settle()
	for column, f := range columns(s.sketch.schema) {
		s.sketch.sums[column] = wrap(f, s.sketch.sums[column])
	}
	return s.sketch
}

func (s *summer) applyRow(row rowChange, words []wordChange) {
	t, sums, contents := &s.tables[row.table], s.sketch.sums, s.contents
	seed := seedOf(uint64(row.id))
	var change int128 // of the print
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
			s.changePrint(row, change)
			change = int128{}
		}
	}
	s.changePrint(row, change)
}

func (s *summer) changePrint(row rowChange, change int128) {
	x := locator(int(row.table), row.id)
	ofRow, ofOwner := change.residues()
	if l := s.tables[row.table].ledger; l != nil {
		l.add(row.id.Root(), byOwner.mul(ofOwner, share(x)))
	}
	s.terms = append(s.terms, term{x, ofRow})
	if len(s.terms) == termBatch {
		s.flushRows()
	}
}

func (s *summer) flushRows() {
	addRowTerms(s.sketch.rows[:], s.terms)
	s.terms = s.terms[:0]
}
