package sketch

import (
	"slices"

	"github.com/kbot-replay/kbot-replay/sim/state"
)

// An owner's fingerprint has 32 bits, so enough guesses will match it by chance. A match is certain only if the
// guesses so far would have accepted at most this many fingerprints.
const maxCertainRisk = 1 << 7

// ownerGuesses are the guesses for an owner in which one row differs. Those least likely to match by chance come first.
var ownerGuesses = []ownerGuess{
	{(*rowGuess).tryMissing, 0},
	{(*rowGuess).tryAllFields, 0},
	{(*rowGuess).tryOneField, 1},
	{(*rowGuess).tryOneField, 1 << 4},
	{(*rowGuess).tryOneField, 1 << 12},
	{(*rowGuess).trySubsets, 0},
	{(*rowGuess).trySmallChanges, 0},
	{(*rowGuess).tryOneField, 1 << 22},
	{(*rowGuess).tryOneField, 1 << 31},
}

// maxOwnerRows is how many rows of one owner are tried.
const maxOwnerRows = 64

type ownerGuess struct {
	try     func(*rowGuess) bool
	maxStep int64
}

// solveOneOwner rewrites one of the located owners, and reports whether it could.
func (r *rebuilder) solveOneOwner(l *Location) bool {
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
			solved := r.guessAtOwner(l, o, guess, &budgets[i])
			r.steps = budgets[i].steps
			if solved {
				r.noteSolved(o.owner, budgets[i])
				return true
			}
		}
	}
	return false
}

// noteSolved records a solved owner as certain, unless this or an earlier match may have been by chance. A wrong
// guess has the right fingerprint, so the error that it leaves in the column sums has the fingerprint 0, and the
// next owner could absorb that unnoticed.
func (r *rebuilder) noteSolved(o owner, spent budget) {
	r.doubtful = r.doubtful || spent.risk > maxCertainRisk
	if !r.doubtful {
		r.certain = append(r.certain, o)
	}
}

// guessAtOwner tries a guess on each row of an owner, assuming that only that row differs.
func (r *rebuilder) guessAtOwner(l *Location, o locatedOwner, guess ownerGuess, b *budget) bool {
	tried := 0
	for _, table := range l.differingTables() {
		left := l.sumChanges(table)
		for _, id := range l.nearRows(table, o.owner) {
			tried++
			if tried > maxOwnerRows {
				return false
			}
			change := modOwner.mul(o.change, modOwner.inverse(ownerFactor(locator(table, id))))
			g := newRowGuess(r.state, locatedRow{table, id, change}, modOwner, left, b)
			g.maxStep = guess.maxStep
			if guess.try(g) {
				g.store(r.state, left)
				return true
			}
		}
	}
	return false
}

// copyOwner guesses that the other side lacks an owner, or has it as in a near state. That is the case when one
// side did not change the owner on this tick.
func (r *rebuilder) copyOwner(o locatedOwner, b *budget) bool {
	empty := state.Snapshot{Schema: r.state.Schema, Tables: make([][]byte, len(r.state.Schema))}
	wanted := modOwner.add(fingerprintOf(r.partOf(r.state, o.owner)), o.change)
	for _, s := range append([]state.Snapshot{empty}, r.near...) {
		rows := r.partOf(s, o.owner)
		b.risk++
		if fingerprintOf(rows) != wanted {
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

// partOf returns a view of one owner's rows in a state.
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

// fingerprintOf returns the fingerprint of the only owner in a state, which is its first syndrome.
func fingerprintOf(part state.Snapshot) uint64 { return Of(part).owners.syndromes[0] }
