package sketch

import (
	"slices"

	"github.com/kbot-replay/kbot-replay/sim/state"
)

// Rebuild turns a known state into the one that has the given sketch and hash.
// It always succeeds when at most [MaxRows] rows differ, no two of them in one
// table, and often when they do share a table. It never returns a state whose
// hash is another.
func Rebuild(known state.Snapshot, other *Sketch, hash uint64) (rebuilt state.Snapshot, ok bool) {
	own := Of(known)
	rows, ok := locate(own, other)
	if !ok {
		return state.Snapshot{}, false
	}
	rebuilt = known.Clone()
	for len(rows) > 0 {
		table, n := rows[0].table, 1
		for n < len(rows) && rows[n].table == table {
			n++
		}
		s := solver{
			Table: &known.Schema[table], table: table, state: rebuilt, steps: maxSteps,
			first: firstColumn(known.Schema, table),
		}
		left := slices.Clone(other.table(table)[1:])
		for f := range left {
			left[f] -= own.table(table)[1+f]
		}
		if !s.solve(rows[:n], left) {
			return state.Snapshot{}, false
		}
		rows = rows[n:]
	}
	if rebuilt.Hash() != hash || rebuilt.Validate() != nil {
		return state.Snapshot{}, false
	}
	return rebuilt, true
}

// Bounds on the search for how one table's column differences are shared among
// its rows.
const (
	maxSteps  = 1 << 24 // guesses in all
	maxSubset = 12      // fields whose every subset is tried
	maxNudge  = 1 << 12 // the change tried for one of two fields that other rows share
)

// solver shares out the column differences of one table. A row's print is the
// test of each guess at that row, so rows are solved one by one.
type solver struct {
	*state.Table
	table, first int // its position, and that of its first column
	state        state.Snapshot
	steps        int
}

// solve rewrites rows so that they account for left, the weighted change of each
// field. The last row takes all that remains.
func (s *solver) solve(rows []located, left []int64) bool {
	if len(rows) == 0 {
		return true
	}
	for _, guess := range []func(*attempt) bool{
		(*attempt).vanish, (*attempt).takeAll, (*attempt).takeSome, (*attempt).takeTwo,
	} {
		for i, row := range rows {
			if a := s.attempt(row, left); guess(a) {
				s.store(a, left)
				return s.solve(slices.Delete(slices.Clone(rows), i, i+1), left)
			}
		}
	}
	return false
}

// attempt is a search for one row's other version.
type attempt struct {
	*solver
	located
	old, now []byte  // a missing row is all zeros
	existed  bool    // in the known state
	exists   bool    // in the other
	open     []int   // the fields with a change left to account for
	whole    []int64 // by field, its value if this row accounts for all of that
}

func (s *solver) attempt(row located, left []int64) *attempt {
	a := &attempt{solver: s, located: row, old: s.NewRow(row.id), exists: true, whole: make([]int64, len(left))}
	if i, found := s.state.Find(s.table, row.id); found {
		a.existed = true
		copy(a.old, s.state.Row(s.table, i))
	} else {
		a.change = sub(a.change, coefficient(s.first))
	}
	a.now = slices.Clone(a.old)
	for i := range s.Fields {
		f := &s.Fields[i]
		a.whole[i] = narrow(f, f.Get(a.old)+unweigh(left[i], row.id))
		if wrap(f, left[i]) != 0 {
			a.open = append(a.open, i)
		}
	}
	return a
}

// effect returns how much giving a field a value changes the row's print.
func (a *attempt) effect(field int, value int64) uint64 {
	return mul(coefficient(a.first+1+field), sub(residue(value), residue(a.Fields[field].Get(a.old))))
}

// vanish tries whether the other side lacks the row.
func (a *attempt) vanish() bool {
	change := sub(0, coefficient(a.first))
	for i := range a.Fields {
		change = add(change, a.effect(i, 0))
	}
	a.now, a.exists = a.NewRow(a.id), false
	return a.existed && change == a.change
}

// takeAll tries whether the row accounts for all that is left.
func (a *attempt) takeAll() bool {
	change := uint64(0)
	for _, i := range a.open {
		change = add(change, a.effect(i, a.whole[i]))
		a.Fields[i].Set(a.now, a.whole[i])
	}
	return change == a.change
}

// takeSome tries each subset of the open fields as the row's alone, together
// with at most one field that it shares with other rows.
func (a *attempt) takeSome() bool {
	inverses := a.inverses()
	// A flag or an enum that would be out of range is not this row's alone.
	own := slices.DeleteFunc(slices.Clone(a.open), func(i int) bool { return !a.Fields[i].Holds(a.whole[i]) })
	own = own[:min(len(own), maxSubset)]
	for subset := 0; subset < 1<<len(own) && a.steps > 0; subset++ {
		copy(a.now, a.old)
		rest := a.change
		for bit, i := range own {
			if subset>>bit&1 != 0 {
				rest = sub(rest, a.effect(i, a.whole[i]))
				a.Fields[i].Set(a.now, a.whole[i])
			}
		}
		if rest == 0 {
			return true
		}
		// Changes in two rows can cancel in a column, so every field is a suspect.
		for i := range a.Fields {
			if a.takeRest(i, mul(rest, inverses[i])) {
				return true
			}
		}
	}
	return false
}

// takeTwo tries two shared fields, of which one changed by little.
func (a *attempt) takeTwo() bool {
	inverses := a.inverses()
	for _, i := range a.open {
		f := &a.Fields[i]
		for nudge := int64(-maxNudge); nudge <= maxNudge && a.steps > 0; nudge++ {
			value := f.Get(a.old) + nudge
			rest := sub(a.change, a.effect(i, value))
			for _, j := range a.open {
				if j != i && f.Holds(value) && a.takeRest(j, mul(rest, inverses[j])) {
					f.Set(a.now, value)
					return true
				}
			}
		}
	}
	return false
}

// takeRest changes a field by step if that is plausible. Any change of a print
// can be put down to any one field, but a wrong field's step is a random residue,
// which is almost never small.
func (a *attempt) takeRest(field int, step uint64) bool {
	a.steps--
	f, change := &a.Fields[field], balanced(step)
	if change < -1<<32 || change > 1<<32 || !f.Holds(f.Get(a.now)+change) {
		return false
	}
	f.Set(a.now, f.Get(a.now)+change)
	return true
}

func (s *solver) inverses() []uint64 {
	inverses := make([]uint64, len(s.Fields))
	for i := range inverses {
		inverses[i] = inverse(coefficient(s.first + 1 + i))
	}
	return inverses
}

// store puts a solved row into the state, and takes its share out of left.
func (s *solver) store(a *attempt, left []int64) {
	for i := range s.Fields {
		left[i] -= weight(a.id) * (s.Fields[i].Get(a.now) - s.Fields[i].Get(a.old))
	}
	i, _ := s.state.Find(s.table, a.id)
	from, to := i*s.RowSize, i*s.RowSize
	if a.existed {
		to += s.RowSize
	}
	if !a.exists {
		a.now = nil
	}
	s.state.Tables[s.table] = slices.Replace(s.state.Tables[s.table], from, to, a.now...)
}
