package sketch

import (
	"math"
	"slices"
)

// maxMarkGuesses bounds how many sets of several owners are tried for one bucket. A wrong
// set passes once in 2^32 guesses, or in 2^40 if neither sketch is short.
const maxMarkGuesses = 1 << 12

// member is an owner in its bucket.
type member struct {
	owner
	mark uint64
}

// sampleOwners sets Some and About from the buckets.
func (l *Location) sampleOwners() {
	var tables []int
	for _, table := range l.differingTables() {
		tables = append(tables, ownerTable(l.a.schema, table))
	}
	slices.Sort(tables)
	var candidates []owner
	most := int64(0)
	for _, table := range slices.Compact(tables) {
		candidates = append(candidates, l.nearOwners(table)...)
		most += max(l.a.table(table)[0], l.b.table(table)[0])
	}
	slices.SortFunc(candidates, compareOwners)
	var members [bucketCount][]member
	for _, o := range slices.Compact(candidates) {
		bucket, mark := o.bucket()
		members[bucket] = append(members[bucket], member{o, mark & sharedMarkMask(l.a, l.b)})
	}
	var some []owner
	for bucket, change := range bucketChanges(l.a, l.b) {
		some = append(some, ownersWithMarks(members[bucket], change)...)
	}
	slices.SortFunc(some, compareOwners)
	for _, o := range some {
		l.Some = append(l.Some, o.path(l.a.schema))
	}
	l.About = max(l.estimateOwners(most), len(some))
	if !l.a.owners.wide && !l.b.owners.wide { // the syndromes would have located fewer
		l.About = max(l.About, MaxOwners+1)
	}
}

// ownersWithMarks returns the members whose marks XOR to a difference, or nil if finding them takes too many guesses.
func ownersWithMarks(members []member, difference uint64) []owner {
	sets, guesses := int64(1), int64(0)
	for size := 1; size <= len(members) && difference != 0; size++ {
		sets = sets * int64(len(members)-size+1) / int64(size)
		guesses += sets
		if size > 1 && guesses > maxMarkGuesses {
			break
		}
		if owners, ok := findMarks(members, size, difference); ok {
			return owners
		}
	}
	return nil
}

// findMarks looks for size members whose marks XOR to a difference.
func findMarks(members []member, size int, difference uint64) (owners []owner, ok bool) {
	if size == 0 {
		return nil, difference == 0
	}
	for i, m := range members {
		if owners, ok := findMarks(members[i+1:], size-1, difference^m.mark); ok {
			return append(owners, m.owner), true
		}
	}
	return nil, false
}

// estimateOwners returns the maximum-likelihood estimate of how many owners differ, given which buckets do. It
// has two significant digits, and does not exceed most.
func (l *Location) estimateOwners(most int64) int {
	const growth = 1.1 // from one number that is tried to the next
	best, bestLikelihood := 1.0, math.Inf(-1)
	changes := bucketChanges(l.a, l.b)
	for n := float64(min(most, math.MaxInt32)); n >= 1; n /= growth {
		likelihood := 0.0
		for bucket, change := range changes {
			shown := n * bucketShare(bucket) / 2 // half of the differing fingerprints change from odd to even, or back
			if change == 0 {
				likelihood -= shown
			} else {
				likelihood += math.Log(-math.Expm1(-shown))
			}
		}
		if likelihood > bestLikelihood {
			best, bestLikelihood = n, likelihood
		}
	}
	unit := max(math.Pow(10, math.Floor(math.Log10(best))-1), 1)
	return int(math.Floor(best/unit) * unit)
}
