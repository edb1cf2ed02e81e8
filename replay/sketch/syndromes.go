package sketch

import "math/bits"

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

// decode returns the terms that add up to some syndromes, if there are fewer than half as many terms as syndromes.
func (m modulus) decode(sums []uint64) (terms []term, ok bool) {
	product := m.recurrence(sums)
	count := len(product) - 1
	if 2*count >= len(sums) {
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

// addRowTerms adds terms to the row syndromes, and overwrites the terms. For speed, it computes one power of all
// the terms at a time, so that the multiplications overlap, and it reduces as little as possible.
func addRowTerms(syndromes []uint64, terms []term) {
	for k, sum := range syndromes {
		var carries, carry uint64
		for i := range terms {
			t := &terms[i]
			sum, carry = bits.Add64(sum, t.change, 0)
			carries, _ = bits.Add64(carries, 0, carry)
			high, low := bits.Mul64(t.change, t.locator<<3)
			t.change = high + low>>3 // below 2^62, since a locator is at most 2^60
		}
		syndromes[k], _ = int128{int64(carries), sum}.residues()
	}
}

// addOwnerTerms is addRowTerms for the owner syndromes. To avoid divisions, it turns each locator into a 64-bit
// fraction of the prime. The fractional part of a multiple of that, times the prime, is the remainder of the
// multiple.
func addOwnerTerms(syndromes []uint64, terms []term) {
	for i := range terms {
		fraction, _ := bits.Div64(terms[i].locator, 0, ownerPrime)
		terms[i].locator = fraction + 1
	}
	for k, sum := range syndromes {
		for i := range terms {
			t := &terms[i]
			sum += t.change
			t.change, _ = bits.Mul64(t.change*t.locator, ownerPrime)
		}
		syndromes[k] = sum % ownerPrime
	}
}
