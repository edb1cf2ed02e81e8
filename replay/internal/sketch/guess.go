package sketch

import (
	"slices"

	"github.com/kbot-replay/kbot-replay/sim/state"
)

// Bounds on the guesses at one row.
const (
	maxSubset = 12      // fields whose every subset is tried
	maxNudge  = 1 << 12 // the change tried for one of two fields that other rows share
	maxNudges = 1 << 17 // ways to change each of several fields by little
)

// attempt is a search for one row's other version. The change of its print is the test
// of each guess. Each method that takes a guess leaves that version in now and exists.
type attempt struct {
	*state.Table
	table, first int // its position, and that of its first column
	id           state.ID

	modulus modulus
	change  uint64
	reach   int64 // the greatest step that is plausible for a field
	budget  *budget

	old, now []byte  // a missing row is all zeros
	existed  bool    // in the known state
	exists   bool    // in the other
	open     []int   // the fields with a change left to account for
	whole    []int64 // by field, its value if this row accounts for all of that
}

// budget counts guesses, across attempts.
type budget struct {
	steps int   // how many more may be made in the long searches
	risk  int64 // how many changes of a print would have passed a guess so far
}

// newAttempt starts from the row in a known state. Left is the weighted change of each
// field of its table that no other row has accounted for.
func newAttempt(known state.Snapshot, row locatedRow, m modulus, left []int64, b *budget) *attempt {
	t := &known.Schema[row.table]
	a := &attempt{
		Table: t, table: row.table, first: firstColumn(known.Schema, row.table), id: row.id,
		modulus: m, change: row.change, budget: b,
		old: t.NewRow(row.id), exists: true, whole: make([]int64, len(left)),
	}
	if i, found := known.Find(row.table, row.id); found {
		a.existed = true
		copy(a.old, known.Row(row.table, i))
	} else {
		a.change = m.sub(a.change, coefficient(a.first)%uint64(m))
	}
	a.now = slices.Clone(a.old)
	for i := range t.Fields {
		f := &t.Fields[i]
		a.whole[i] = narrow(f, f.Get(a.old)+unweigh(left[i], row.id))
		if wrap(f, left[i]) != 0 {
			a.open = append(a.open, i)
		}
	}
	return a
}

func (a *attempt) coefficient(field int) uint64 {
	return coefficient(a.first+1+field) % uint64(a.modulus)
}

// effect returns how much giving a field a value changes the row's print.
func (a *attempt) effect(field int, value int64) uint64 {
	m := a.modulus
	return m.mul(a.coefficient(field), m.sub(m.residue(value), m.residue(a.Fields[field].Get(a.old))))
}

// passes tests a guess that leaves so much of the change unexplained.
func (a *attempt) passes(rest uint64) bool {
	a.budget.risk++
	return rest == 0
}

// vanish tries whether the other side lacks the row.
func (a *attempt) vanish() bool {
	rest := a.modulus.add(a.change, coefficient(a.first)%uint64(a.modulus))
	for i := range a.Fields {
		rest = a.modulus.sub(rest, a.effect(i, 0))
	}
	a.now, a.exists = a.NewRow(a.id), false
	return a.existed && a.passes(rest)
}

// takeAll tries whether the row accounts for all that is left.
func (a *attempt) takeAll() bool {
	rest := a.change
	for _, i := range a.open {
		rest = a.modulus.sub(rest, a.effect(i, a.whole[i]))
		a.Fields[i].Set(a.now, a.whole[i])
	}
	return a.passes(rest)
}

// takeOne tries each open field as the only one to change.
func (a *attempt) takeOne() bool {
	return slices.ContainsFunc(a.open, func(i int) bool {
		return a.takeRest(i, a.modulus.mul(a.change, a.modulus.inverse(a.coefficient(i))))
	})
}

// takeSome tries each subset of the open fields as the row's alone, together
// with at most one field that it shares with other rows.
func (a *attempt) takeSome() bool {
	inverses := a.inverses()
	// A flag or an enum that would be out of range is not this row's alone.
	own := slices.DeleteFunc(slices.Clone(a.open), func(i int) bool { return !a.Fields[i].Holds(a.whole[i]) })
	own = own[:min(len(own), maxSubset)]
	for subset := 0; subset < 1<<len(own) && a.budget.steps > 0; subset++ {
		copy(a.now, a.old)
		rest := a.change
		for bit, i := range own {
			if subset>>bit&1 != 0 {
				rest = a.modulus.sub(rest, a.effect(i, a.whole[i]))
				a.Fields[i].Set(a.now, a.whole[i])
			}
		}
		if a.passes(rest) {
			return true
		}
		// Changes in two rows can cancel in a column, so every field is tried.
		for i := range a.Fields {
			if a.takeRest(i, a.modulus.mul(rest, inverses[i])) {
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
		for nudge := int64(-maxNudge); nudge <= maxNudge && a.budget.steps > 0; nudge++ {
			value := f.Get(a.old) + nudge
			rest := a.modulus.sub(a.change, a.effect(i, value))
			for _, j := range a.open {
				if j != i && f.Holds(value) && a.takeRest(j, a.modulus.mul(rest, inverses[j])) {
					f.Set(a.now, value)
					return true
				}
			}
		}
	}
	return false
}

// takeNudges tries whether every open field changed by little, if at all, as they do
// when a rounding differs.
func (a *attempt) takeNudges() bool {
	radius := int64(0)
	for radius < maxNudge && ways(2*radius+3, len(a.open)) <= maxNudges {
		radius++
	}
	a.budget.steps -= int(ways(2*radius+1, len(a.open)))
	return a.budget.steps > 0 && a.nudge(a.open, radius, a.change)
}

// ways returns choices^fields, or else some number above maxNudges.
func ways(choices int64, fields int) int64 {
	n := int64(1)
	for ; fields > 0 && n <= maxNudges; fields-- {
		n *= choices
	}
	return n
}

func (a *attempt) nudge(fields []int, radius int64, rest uint64) bool {
	if len(fields) == 0 {
		return a.passes(rest)
	}
	m, f := a.modulus, &a.Fields[fields[0]]
	old, step := f.Get(a.old), a.coefficient(fields[0])
	rest = m.add(rest, m.mul(step, uint64(radius)))
	for by := -radius; by <= radius; by++ {
		if a.nudge(fields[1:], radius, rest) {
			f.Set(a.now, old+by)
			return true
		}
		rest = m.sub(rest, step)
	}
	return false
}

// takeRest changes a field by step if that is plausible. Any change of a print
// can be put down to any one field, but a wrong field's step is a random residue,
// which is seldom within reach.
func (a *attempt) takeRest(field int, step uint64) bool {
	a.budget.steps--
	a.budget.risk += 2*a.reach + 1
	f, change := &a.Fields[field], a.modulus.balanced(step)
	if change < -a.reach || change > a.reach || !f.Holds(f.Get(a.now)+change) {
		return false
	}
	f.Set(a.now, f.Get(a.now)+change)
	return true
}

func (a *attempt) inverses() []uint64 {
	inverses := make([]uint64, len(a.Fields))
	for i := range inverses {
		inverses[i] = a.modulus.inverse(a.coefficient(i))
	}
	return inverses
}

// store puts the row's other version into a state, and takes its share out of left.
func (a *attempt) store(s state.Snapshot, left []int64) {
	for i := range a.Fields {
		left[i] -= weight(a.id) * (a.Fields[i].Get(a.now) - a.Fields[i].Get(a.old))
	}
	i, _ := s.Find(a.table, a.id)
	from, to := i*a.RowSize, i*a.RowSize
	if a.existed {
		to += a.RowSize
	}
	if !a.exists {
		a.now = nil
	}
	s.Tables[a.table] = slices.Replace(s.Tables[a.table], from, to, a.now...)
}
