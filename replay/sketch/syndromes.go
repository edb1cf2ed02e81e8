package sketch

// term is the change in the fingerprint of one row or owner. It adds change·locator^k to syndrome k.
type term struct{ locator, change uint64 }

// difference returns the syndromes of b less those of a.
func (m modulus) difference(a, b []uint64) []uint64 {
	sums := make([]uint64, len(a))
	for k := range sums {
		sums[k] = m.sub(b[k], a[k])
	}
	return sums
}

// decode returns the terms that add up to some syndromes, if there are at most half as many terms as syndromes.
func (m modulus) decode(sums []uint64) (terms []term, ok bool) {
	product := m.recurrence(sums)
	count := len(product) - 1
	if 2*count > len(sums) {
		return nil, false
	}
	locators := m.roots(product)
	if len(locators) != count {
		return nil, false
	}
	return m.termsAt(locators, sums), true
}

// termsAt solves for the terms that add up to some syndromes, given their distinct locators. It leaves out terms
// whose change is zero.
func (m modulus) termsAt(locators, sums []uint64) (terms []term) {
	product := poly{1}
	for _, x := range locators {
		product = m.times(product, poly{m.sub(0, x), 1})
	}
	for _, x := range locators {
		// A polynomial that vanishes at the other locators leaves this term alone.
		others, _ := m.divide(product, poly{m.sub(0, x), 1})
		scaled := uint64(0)
		for k, c := range others {
			scaled = m.add(scaled, m.mul(c, sums[k]))
		}
		if scaled != 0 {
			terms = append(terms, term{x, m.mul(scaled, m.inverse(m.evaluate(others, x)))})
		}
	}
	return terms
}
