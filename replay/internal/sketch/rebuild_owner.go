package sketch

import (
	"slices"

	"github.com/kbot-replay/kbot-replay/sim/state"
)

// An owner's print has 32 bits, so enough guesses will match it by chance. A match is
// certain by itself only if at most this many prints would have passed.
const maxCertainRisk = 1 << 7

// ownerGuesses are the guesses at an owner of which one row differs, the least likely to
// pass by chance first.
var ownerGuesses = []struct {
	take  func(*attempt) bool
	reach int64
}{
	{(*attempt).vanish, 0},
	{(*attempt).takeAll, 0},
	{(*attempt).takeOne, 1},
	{(*attempt).takeOne, 1 << 4},
	{(*attempt).takeOne, 1 << 12},
	{(*attempt).takeSome, 0},
	{(*attempt).takeNudges, 0},
	{(*attempt).takeOne, 1 << 22},
	{(*attempt).takeOne, 1 << 31},
}

// maxOwnerRows bounds the rows of one owner that are guessed at.
const maxOwnerRows = 64

// solveAnOwner rewrites one of the located owners, and reports whether it could.
func (r *rebuilder) solveAnOwner(l *Location) bool {
	budgets := make([]budget, len(l.owners))
	for i, o := range l.owners {
		if r.copyOwner(o, &budgets[i]) {
			r.certain = append(r.certain, o.owner)
			return true
		}
	}
	for _, guess := range ownerGuesses {
		for i, o := range l.owners {
			budgets[i].steps = r.steps
			solved := r.guessAtOwner(l, o, guess.take, guess.reach, &budgets[i])
			r.steps = budgets[i].steps
			if solved {
				r.noteSolved(o.owner, budgets[i])
				return true
			}
		}
	}
	return false
}

// noteSolved trusts no guess after a doubtful one. A wrong guess has the right print, so what it leaves in the
// column sums has the print 0, and the next owner can take that on unnoticed.
func (r *rebuilder) noteSolved(o owner, spent budget) {
	r.doubtful = r.doubtful || spent.risk > maxCertainRisk
	if !r.doubtful {
		r.certain = append(r.certain, o)
	}
}

// guessAtOwner tries a guess on each row of an owner, as the only one that differs.
func (r *rebuilder) guessAtOwner(l *Location, o locatedOwner, take func(*attempt) bool, reach int64, b *budget) bool {
	tried := 0
	for table := range l.differingTables() {
		left := l.unexplained(table)
		for _, id := range l.nearRows(table, o.owner) {
			tried++
			if tried > maxOwnerRows {
				return false
			}
			change := byOwner.mul(o.change, byOwner.inverse(share(locator(table, id))))
			a := newAttempt(r.state, locatedRow{table, id, change}, byOwner, left, b)
			a.reach = reach
			if take(a) {
				a.store(r.state, left)
				return true
			}
		}
	}
	return false
}

// copyOwner tries whether the other side lacks an owner, or has it as a near state does.
// That is so when one side left it alone in this tick.
func (r *rebuilder) copyOwner(o locatedOwner, b *budget) bool {
	empty := state.Snapshot{Schema: r.state.Schema, Tables: make([][]byte, len(r.state.Schema))}
	wanted := byOwner.add(printOf(r.partOf(r.state, o.owner)), o.change)
	for _, s := range append([]state.Snapshot{empty}, r.near...) {
		rows := r.partOf(s, o.owner)
		b.risk++
		if printOf(rows) != wanted {
			continue
		}
		for table, t := range r.state.Schema {
			if ownerTable(r.state.Schema, table) == o.table {
				from, to := rowsOf(r.state, table, o.id)
				old := r.state.Tables[table]
				r.state.Tables[table] = slices.Replace(old, from*t.RowSize, to*t.RowSize, rows.Tables[table]...)
			}
		}
		return true
	}
	return false
}

// partOf returns a view of the part of a state that is one owner's.
func (r *rebuilder) partOf(s state.Snapshot, o owner) state.Snapshot {
	part := state.Snapshot{Schema: r.state.Schema, Tables: make([][]byte, len(s.Tables))}
	for table, t := range part.Schema {
		if ownerTable(part.Schema, table) == o.table {
			from, to := rowsOf(s, table, o.id)
			part.Tables[table] = s.Tables[table][from*t.RowSize : to*t.RowSize]
		}
	}
	return part
}

// printOf returns the print of the one owner of a state, which is its first syndrome.
func printOf(part state.Snapshot) uint64 { return Of(part).owners.syndromes[0] }
