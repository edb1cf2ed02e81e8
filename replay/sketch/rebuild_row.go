package sketch

import (
	"slices"

	"github.com/kbot-replay/kbot-replay/sim/state"
)

// Limits on the guesses for one row.
const (
	maxSubset       = 12      // how many fields trySubsets combines
	maxSmallChange  = 1 << 12 // the largest change that counts as small
	maxCombinations = 1 << 17 // how many combinations trySmallChanges tries
)

// rowGuess searches for the other side's version of one row. A guess is accepted if it explains the change in
// the row's fingerprint. Each try method leaves its guess in the fields guess and exists.
type rowGuess struct {
	*state.Table
	table, firstColumn int // the table's position, and its first column
	id                 state.ID

	modulus modulus
	change  uint64 // in the fingerprint
	maxStep int64  // the largest change to a field that is plausible
	budget  *budget

	known, guess []byte  // a missing row is all zeros
	existed      bool    // in the known state
	exists       bool    // in the other
	unexplained  []int   // the fields whose column sums still differ
	fullValue    []int64 // by field, its value if this row explains the whole difference
}

// budget counts guesses, across rows.
type budget struct {
	steps int   // how many more the long searches may make
	risk  int64 // how many different fingerprints the guesses so far would have accepted
}

// newRowGuess starts from the row in a known state. left holds, for each field of the table, the change in its
// column sum that no other row has explained.
func newRowGuess(known state.Snapshot, row locatedRow, m modulus, left []int64, b *budget) *rowGuess {
	t := &known.Schema[row.table]
	g := &rowGuess{
		Table: t, table: row.table, firstColumn: firstColumn(known.Schema, row.table), id: row.id,
		modulus: m, change: row.change, budget: b,
		known: t.NewRow(row.id), exists: true, fullValue: make([]int64, len(left)),
	}
	if i, found := known.Find(row.table, row.id); found {
		g.existed = true
		copy(g.known, known.Row(row.table, i))
	} else {
		g.change = m.sub(g.change, coefficient(g.firstColumn)%uint64(m))
	}
	g.guess = slices.Clone(g.known)
	for i := range t.Fields {
		f := &t.Fields[i]
		g.fullValue[i] = f.Truncate(f.Get(g.known) + unweigh(left[i], row.id))
		if wrap(f, left[i]) != 0 {
			g.unexplained = append(g.unexplained, i)
		}
	}
	return g
}

func (g *rowGuess) coefficient(field int) uint64 {
	return coefficient(g.firstColumn+1+field) % uint64(g.modulus)
}

// effect returns how much the fingerprint changes if a field gets a value.
func (g *rowGuess) effect(field int, value int64) uint64 {
	m := g.modulus
	return m.mul(g.coefficient(field), m.sub(m.residue(value), m.residue(g.Fields[field].Get(g.known))))
}

// matches reports whether a guess is accepted, given the change that it leaves unexplained.
func (g *rowGuess) matches(rest uint64) bool {
	g.budget.risk++
	return rest == 0
}

// tryMissing guesses that the other side lacks the row.
func (g *rowGuess) tryMissing() bool {
	rest := g.modulus.add(g.change, coefficient(g.firstColumn)%uint64(g.modulus))
	for i := range g.Fields {
		rest = g.modulus.sub(rest, g.effect(i, 0))
	}
	g.guess, g.exists = g.NewRow(g.id), false
	return g.existed && g.matches(rest)
}

// tryAllFields guesses that the row explains all the remaining differences in the column sums.
func (g *rowGuess) tryAllFields() bool {
	rest := g.change
	for _, i := range g.unexplained {
		rest = g.modulus.sub(rest, g.effect(i, g.fullValue[i]))
		g.Fields[i].Set(g.guess, g.fullValue[i])
	}
	return g.matches(rest)
}

// tryOneField guesses that only one of the unexplained fields changed.
func (g *rowGuess) tryOneField() bool {
	return slices.ContainsFunc(g.unexplained, func(i int) bool {
		return g.tryStep(i, g.modulus.mul(g.change, g.modulus.inverse(g.coefficient(i))))
	})
}

// trySubsets guesses that the row alone explains some of the fields, and that at most one more field also
// changed in other rows.
func (g *rowGuess) trySubsets() bool {
	inverses := g.inverses()
	// If a flag or an enum would be out of range, this row cannot explain it alone.
	isOutOfRange := func(i int) bool { return !g.Fields[i].Holds(g.fullValue[i]) }
	own := slices.DeleteFunc(slices.Clone(g.unexplained), isOutOfRange)
	own = own[:min(len(own), maxSubset)]
	for subset := 0; subset < 1<<len(own) && g.budget.steps > 0; subset++ {
		copy(g.guess, g.known)
		rest := g.change
		for bit, i := range own {
			if subset>>bit&1 != 0 {
				rest = g.modulus.sub(rest, g.effect(i, g.fullValue[i]))
				g.Fields[i].Set(g.guess, g.fullValue[i])
			}
		}
		if g.matches(rest) {
			return true
		}
		// Changes in two rows can cancel in a column, so every field is tried.
		for i := range g.Fields {
			if g.tryStep(i, g.modulus.mul(rest, inverses[i])) {
				return true
			}
		}
	}
	return false
}

// tryTwoFields guesses that two fields changed, one of them by a small amount.
func (g *rowGuess) tryTwoFields() bool {
	inverses := g.inverses()
	for _, i := range g.unexplained {
		f := &g.Fields[i]
		for by := int64(-maxSmallChange); by <= maxSmallChange && g.budget.steps > 0; by++ {
			value := f.Get(g.known) + by
			rest := g.modulus.sub(g.change, g.effect(i, value))
			for _, j := range g.unexplained {
				if j != i && f.Holds(value) && g.tryStep(j, g.modulus.mul(rest, inverses[j])) {
					f.Set(g.guess, value)
					return true
				}
			}
		}
	}
	return false
}

// trySmallChanges guesses that every unexplained field changed by a small amount at most, as happens when
// rounding differs.
func (g *rowGuess) trySmallChanges() bool {
	radius := int64(0)
	for radius < maxSmallChange && combinations(2*radius+3, len(g.unexplained)) <= maxCombinations {
		radius++
	}
	g.budget.steps -= int(combinations(2*radius+1, len(g.unexplained)))
	return g.budget.steps > 0 && g.searchSmallChanges(g.unexplained, radius, g.change)
}

// combinations returns choices^fields, or some number above maxCombinations if that is larger.
func combinations(choices int64, fields int) int64 {
	n := int64(1)
	for ; fields > 0 && n <= maxCombinations; fields-- {
		n *= choices
	}
	return n
}

func (g *rowGuess) searchSmallChanges(fields []int, radius int64, rest uint64) bool {
	if len(fields) == 0 {
		return g.matches(rest)
	}
	m, f := g.modulus, &g.Fields[fields[0]]
	old, step := f.Get(g.known), g.coefficient(fields[0])
	rest = m.add(rest, m.mul(step, uint64(radius)))
	for by := -radius; by <= radius; by++ {
		if g.searchSmallChanges(fields[1:], radius, rest) {
			f.Set(g.guess, old+by)
			return true
		}
		rest = m.sub(rest, step)
	}
	return false
}

// tryStep changes a field by step if that is plausible. Any one field can explain any change in a fingerprint,
// but for the wrong field the step is a random residue, which is rarely within maxStep.
func (g *rowGuess) tryStep(field int, step uint64) bool {
	g.budget.steps--
	g.budget.risk += 2*g.maxStep + 1
	f, change := &g.Fields[field], g.modulus.balanced(step)
	if change < -g.maxStep || change > g.maxStep || !f.Holds(f.Get(g.guess)+change) {
		return false
	}
	f.Set(g.guess, f.Get(g.guess)+change)
	return true
}

func (g *rowGuess) inverses() []uint64 {
	inverses := make([]uint64, len(g.Fields))
	for i := range inverses {
		inverses[i] = g.modulus.inverse(g.coefficient(i))
	}
	return inverses
}

// store writes the accepted guess into a state, and subtracts what it explains from left.
func (g *rowGuess) store(s state.Snapshot, left []int64) {
	for i := range g.Fields {
		left[i] -= weight(g.id) * (g.Fields[i].Get(g.guess) - g.Fields[i].Get(g.known))
	}
	i, _ := s.Find(g.table, g.id)
	from, to := i*g.RowSize, i*g.RowSize
	if g.existed {
		to += g.RowSize
	}
	if !g.exists {
		g.guess = nil
	}
	s.Tables[g.table] = slices.Replace(s.Tables[g.table], from, to, g.guess...)
}
