package sketch

import (
	"slices"

	"github.com/kbot-replay/kbot-replay/sim/state"
)

// Rebuilt is as much of a state as could be reconstructed from its sketch.
type Rebuilt struct {
	// If Whole is set, State has the recorded hash. Otherwise only the rows of the Owners are known to be
	// right, by their fingerprints.
	State  state.Snapshot
	Whole  bool
	Owners []state.Path

	// Forged means that a state matches the whole sketch but not the hash, so the two contradict each other.
	Forged bool
}

// Confirms reports whether a row of the state's schema belongs to one of the Owners.
func (r Rebuilt) Confirms(row state.Path) bool {
	schema := r.State.Schema
	return slices.Contains(r.Owners, owner{ownerTable(schema, schema.Index(row.Table)), row.ID.Root()}.path(schema))
}

// Limits on the guesses, so that a rebuild that fails takes a fraction of a second.
const (
	maxSteps      = 1 << 24 // for the rows of one table
	maxOwnerSteps = 1 << 22 // for all the owners
)

// Rebuild turns a known state into the one that has the given sketch and hash. It
// always succeeds when [Locate] finds the rows, and no two of them are in one table. It
// often does with more rows, if at most [MaxOwners] owners differ. The near states are
// those of [Locate]; the one of the tick before helps most.
func Rebuild(known state.Snapshot, other *Sketch, hash uint64, near ...state.Snapshot) Rebuilt {
	known.Schema = other.schema
	r := rebuilder{
		state:   known.Clone(),
		other:   other,
		tracker: NewTracker(other.schema, other.hasOwners),
		steps:   maxOwnerSteps,
		near:    append([]state.Snapshot{known}, near...),
	}
	l := r.locate()
	differing := l.locatedOwners()
	for range len(differing) {
		if l.rows != nil || !r.solveOneOwner(l) {
			break
		}
		l = r.locate()
	}
	r.solveRows(l)
	switch {
	case r.state.Hash() == hash && r.state.Validate() == nil:
		return Rebuilt{State: r.state, Whole: true}
	case r.tracker.Update(r.state).Equal(other):
		return Rebuilt{Forged: true}
	}
	return Rebuilt{State: r.state, Owners: r.confirmed(differing, l.rows != nil)}
}

type rebuilder struct {
	state    state.Snapshot // as far as it is rebuilt
	other    *Sketch
	tracker  *Tracker
	near     []state.Snapshot
	steps    int     // the guesses left for the owners
	certain  []owner // those solved with too few guesses for a match by chance
	doubtful bool    // some owner was solved with more guesses than that
}

// locate finds what still differs.
func (r *rebuilder) locate() *Location { return locate(r.tracker.Update(r.state), r.other, r.near) }

// confirmed returns the owners that no longer differ and are certain. If the rows were located, all are certain,
// since both kinds of syndrome have checked them.
func (r *rebuilder) confirmed(differing []owner, rowsLocated bool) (owners []state.Path) {
	left := r.locate().locatedOwners()
	if left == nil { // every fingerprint matches but the state does not, so some guess was wrong
		rowsLocated = false
	}
	for _, o := range differing {
		if !slices.Contains(left, o) && (rowsLocated || slices.Contains(r.certain, o)) {
			owners = append(owners, o.path(r.state.Schema))
		}
	}
	return owners
}

// sumChanges returns the change in the column sum of each field of a table.
func (l *Location) sumChanges(table int) []int64 {
	left := slices.Clone(l.b.table(table)[1:])
	for f, sum := range l.a.table(table)[1:] {
		left[f] -= sum
	}
	return left
}

// solveRows rewrites as many of the located rows as it can.
func (r *rebuilder) solveRows(l *Location) {
	for table := range r.state.Schema {
		rows := slices.DeleteFunc(slices.Clone(l.rows), func(row locatedRow) bool { return row.table != table })
		left, b := l.sumChanges(table), &budget{steps: maxSteps}
		for len(rows) > 0 {
			i := r.solveOneRow(rows, left, b)
			if i < 0 {
				break
			}
			rows = slices.Delete(rows, i, i+1)
		}
	}
}

// rowGuesses are the guesses for a located row, the cheapest first.
var rowGuesses = []func(*rowGuess) bool{
	(*rowGuess).tryMissing, (*rowGuess).tryAllFields, (*rowGuess).trySubsets,
	(*rowGuess).tryTwoFields, (*rowGuess).trySmallChanges,
}

// solveOneRow rewrites one of some rows of a table, and returns its index, or -1 if no guess matches. If only
// one row is left, tryAllFields solves it.
func (r *rebuilder) solveOneRow(rows []locatedRow, left []int64, b *budget) int {
	for _, guess := range rowGuesses {
		for i, row := range rows {
			g := newRowGuess(r.state, row, modRow, left, b)
			g.maxStep = 1 << 32
			if guess(g) {
				g.store(r.state, left)
				return i
			}
		}
	}
	return -1
}
