package sketch

import "math/bits"

// terms is a batch of [term] that is yet to be added to some syndromes. One power of all the terms is computed at a
// time, so that the multiplications overlap.
type terms struct {
	locators, changes [2 * batchSize]uint64
	count             int
}

func (t *terms) hasRoom(count int) bool { return t.count+count <= len(t.changes) }

// extend adds some terms, for the caller to set.
func (t *terms) extend(count int) (locators, changes []uint64) {
	start := t.count
	t.count += count
	return t.locators[start:t.count], t.changes[start:t.count]
}

// addToRowsPortably adds the terms to row syndromes, and empties the batch. Each change must be below 2^63.
func (t *terms) addToRowsPortably(syndromes []uint64) {
	locators, changes := t.locators[:t.count], t.changes[:t.count]
	for k, sum := range syndromes {
		var carries, carry uint64
		for i, change := range changes {
			sum, carry = bits.Add64(sum, change, 0)
			carries, _ = bits.Add64(carries, 0, carry)
			high, low := bits.Mul64(change, locators[i]<<3)
			changes[i] = high + low>>3 // still below 2^63, since a locator is at most 2^60
		}
		syndromes[k] = (sum%rowPrime + carries<<3) % rowPrime
	}
	t.count = 0
}

// addToOwnersPortably adds the terms to owner syndromes, and empties the batch. Each change must be below the prime.
//
// To avoid divisions, it turns each locator into a 64-bit fraction of the prime. The fractional part of a multiple
// of that, times the prime, is the remainder of the multiple.
func (t *terms) addToOwnersPortably(syndromes []uint64) {
	fractions, changes := t.locators[:t.count], t.changes[:t.count]
	for i, locator := range fractions {
		fraction, _ := bits.Div64(locator, 0, ownerPrime)
		fractions[i] = fraction + 1
	}
	for k, sum := range syndromes {
		for i, change := range changes {
			sum += change
			changes[i], _ = bits.Mul64(change*fractions[i], ownerPrime)
		}
		syndromes[k] = sum % ownerPrime
	}
	t.count = 0
}
