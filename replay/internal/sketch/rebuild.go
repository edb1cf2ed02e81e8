package sketch

import (
	"slices"

	"github.com/kbot-replay/kbot-replay/sim/state"
)

// Rebuilt is as much of a state as its sketch gave away.
type Rebuilt struct {
	// Whole says that State has the recorded hash. Otherwise State is right only in the
	// rows of the Owners, each of which its own print confirms.
	State  state.Snapshot
	Whole  bool
	Owners []state.Path

	// Forged says that a state was found that has the whole sketch, and another hash.
	Forged bool
}

// Confirms reports whether a row of the state's schema belongs to one of the Owners.
func (r Rebuilt) Confirms(row state.Path) bool {
	schema := r.State.Schema
	return slices.Contains(r.Owners, owner{ownerTable(schema, schema.Index(row.Table)), row.ID.Root()}.path(schema))
}

// Bounds on the guesses, which keep a rebuild that fails to a fraction of a second.
const (
	maxSteps      = 1 << 24 // at the rows of one table
	maxOwnerSteps = 1 << 22 // at all the owners
)

// Rebuild turns a known state into the one that has the given sketch and hash. It
// always succeeds when at most [MaxRows] rows differ, no two of them in one table. It
// often does with more rows, if at most [MaxOwners] owners differ. The near states are
// those of [Locate]; the one of the tick before is the most use.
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
		if l.rows != nil || !r.solveAnOwner(l) {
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
	steps    int     // that are left for the owners
	certain  []owner // those that were solved with so few guesses that none can be wrong
	doubtful bool    // some other owner was solved
}

// locate finds what still differs.
func (r *rebuilder) locate() *Location { return locate(r.tracker.Update(r.state), r.other, r.near) }

// confirmed returns the owners that no longer differ, and are certain. All are once the
// rows were located, since then both kinds of syndrome have tested them.
func (r *rebuilder) confirmed(differing []owner, rowsLocated bool) (owners []state.Path) {
	left := r.locate().locatedOwners()
	if left == nil { // every print matches and the state does not, so some guess was wrong
		rowsLocated = false
	}
	for _, o := range differing {
		if !slices.Contains(left, o) && (rowsLocated || slices.Contains(r.certain, o)) {
			owners = append(owners, o.path(r.state.Schema))
		}
	}
	return owners
}

// unexplained returns the weighted change of each field of a table.
func (l *Location) unexplained(table int) []int64 {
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
		left, b := l.unexplained(table), &budget{steps: maxSteps}
		for len(rows) > 0 {
			i := r.solveARow(rows, left, b)
			if i < 0 {
				break
			}
			rows = slices.Delete(rows, i, i+1)
		}
	}
}

// solveARow rewrites one of the rows of a table, and returns its position or -1. The
// last row of a table takes all that remains.
func (r *rebuilder) solveARow(rows []locatedRow, left []int64, b *budget) int {
	const reach = 1 << 32
	for _, guess := range []func(*attempt) bool{
		(*attempt).vanish, (*attempt).takeAll, (*attempt).takeSome, (*attempt).takeTwo, (*attempt).takeNudges,
	} {
		for i, row := range rows {
			a := newAttempt(r.state, row, byRow, left, b)
			a.reach = reach
			if guess(a) {
				a.store(r.state, left)
				return i
			}
		}
	}
	return -1
}
