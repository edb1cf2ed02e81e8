package sketch

import (
	"math"
	"slices"
)

// maxMarkGuesses bounds how many sets of several owners are tried for one bucket. A wrong
// set passes once in 2^40 guesses.
const maxMarkGuesses = 1 << 12

// member is an owner in its bucket.
type member struct {
	owner
	mark uint64
}

// sample fills in the examples and the estimate from the buckets.
func (l *Location) sample() {
	var tables []int
	for table := range l.differingTables() {
		tables = append(tables, ownerTable(l.a.schema, table))
	}
	slices.Sort(tables)
	var candidates []owner
	most := int64(0)
	for _, table := range slices.Compact(tables) {
		candidates = slices.AppendSeq(candidates, l.nearOwners(table))
		most += max(l.a.table(table)[0], l.b.table(table)[0])
	}
	slices.SortFunc(candidates, compareOwners)
	var members [bucketCount][]member
	for _, o := range slices.Compact(candidates) {
		bucket, mark := o.bucket()
		members[bucket] = append(members[bucket], member{o, mark})
	}
	var some []owner
	for bucket := range members {
		some = append(some, marked(members[bucket], l.a.owners.buckets[bucket]^l.b.owners.buckets[bucket])...)
	}
	slices.SortFunc(some, compareOwners)
	for _, o := range some {
		l.Some = append(l.Some, o.path(l.a.schema))
	}
	l.About = max(l.estimate(most), len(some))
	if !l.a.owners.wide && !l.b.owners.wide { // then fewer would have been listed
		l.About = max(l.About, MaxOwners+1)
	}
}

// marked returns the owners whose marks give a difference, if few enough guesses find them.
func marked(members []member, difference uint64) []owner {
	sets, guesses := int64(1), int64(0)
	for size := 1; size <= len(members) && difference != 0; size++ {
		sets = sets * int64(len(members)-size+1) / int64(size)
		guesses += sets
		if size > 1 && guesses > maxMarkGuesses {
			break
		}
		if owners, ok := choose(members, size, difference); ok {
			return owners
		}
	}
	return nil
}

// choose looks for so many members whose marks give a difference.
func choose(members []member, size int, difference uint64) (owners []owner, ok bool) {
	if size == 0 {
		return nil, difference == 0
	}
	for i, m := range members {
		if owners, ok := choose(members[i+1:], size-1, difference^m.mark); ok {
			return append(owners, m.owner), true
		}
	}
	return nil, false
}

// estimate returns the number of differing owners, up to a bound, under which it is
// likeliest that just these buckets differ. It has two significant digits.
func (l *Location) estimate(most int64) int {
	const growth = 1.1 // from one number that is tried to the next
	best, bestLikelihood := 1.0, math.Inf(-1)
	for n := float64(min(most, math.MaxInt32)); n >= 1; n /= growth {
		likelihood := 0.0
		for bucket := range bucketCount {
			shown := n * bucketShare(bucket) / 2 // half of the differing prints change from odd to even, or back
			if l.a.owners.buckets[bucket] == l.b.owners.buckets[bucket] {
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
