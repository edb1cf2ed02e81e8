package sketch

import "slices"

// Once the owners are known, their few rows can be guessed. A guessed row uses up one syndrome, where decoding
// it uses two. So guessing locates twice as many rows, with one syndrome left as a check.
const maxRowGuesses = 1 << 20

// rowSearch looks for the few locators that give the row syndromes.
type rowSearch struct {
	candidates []uint64
	chosen     []uint64
	guesses    int
}

// searchRows returns the differing rows, if they are few enough and all but one of them
// are in the near states. The owners must be known.
func (l *Location) searchRows(sums []uint64) []locatedRow {
	if len(l.owners) >= len(sums) {
		return nil
	}
	var byTable [][]uint64
	for _, table := range l.differingTables() {
		var locators []uint64
		for _, o := range l.owners {
			for _, id := range l.nearRows(table, o.owner) {
				locators = append(locators, locator(table, id))
			}
		}
		byTable = append(byTable, locators)
	}
	// Try the tables with the fewest candidates first, since each of those is likelier to differ.
	slices.SortStableFunc(byTable, func(p, q []uint64) int { return len(p) - len(q) })
	s := rowSearch{candidates: slices.Concat(byTable...)}
	if !s.search(sums, 0) {
		return nil
	}
	rows := l.rowsAt(modRow.termsAt(s.chosen, sums))
	if !slices.Equal(l.ownersOfRows(rows), l.locatedOwners()) {
		return nil
	}
	return rows
}

// search chooses more locators, starting at the candidate from, until they explain the sums.
func (s *rowSearch) search(sums []uint64, from int) bool {
	if slices.Max(sums) == 0 {
		return true
	}
	if isOneTerm(sums) {
		s.chosen = append(s.chosen, modRow.mul(sums[1], modRow.inverse(sums[0])))
		return true
	}
	if len(sums) == 1 {
		return false
	}
	rest := make([]uint64, len(sums)-1)
	for i := from; i < len(s.candidates) && s.guesses < maxRowGuesses; i++ {
		s.guesses++
		x := s.candidates[i]
		for k := range rest { // this cancels the term of x, and only scales the others
			rest[k] = modRow.sub(sums[k+1], modRow.mul(x, sums[k]))
		}
		s.chosen = append(s.chosen, x)
		if s.search(rest, i+1) {
			return true
		}
		s.chosen = s.chosen[:len(s.chosen)-1]
	}
	return false
}

// isOneTerm reports whether the sums come from a single term: there are at least three, and they have a constant ratio.
func isOneTerm(sums []uint64) bool {
	for k := 2; k < len(sums); k++ {
		if modRow.mul(sums[k], sums[k-2]) != modRow.mul(sums[k-1], sums[k-1]) {
			return false
		}
	}
	return len(sums) > 2 && sums[0] != 0
}
