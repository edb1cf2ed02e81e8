package rerun

import "slices"

// ReorderedPhases returns the phases that both steps have, from the first that is out of
// place to the last, in the order of each. It returns nil if there are none.
func ReorderedPhases(a, b *Step) (ofA, ofB []string) {
	ofA, ofB = sharedPhases(a, b), sharedPhases(b, a)
	if len(ofA) != len(ofB) || slices.Equal(ofA, ofB) {
		return nil, nil
	}
	from, to := 0, len(ofA)
	for ofA[from] == ofB[from] {
		from++
	}
	for ofA[to-1] == ofB[to-1] {
		to--
	}
	return ofA[from:to], ofB[from:to]
}

func sharedPhases(own, other *Step) (names []string) {
	for _, phase := range own.Phases {
		if slices.ContainsFunc(other.Phases, func(p Phase) bool { return p.Name == phase.Name }) {
			names = append(names, phase.Name)
		}
	}
	return names
}
