package rerun

import (
	"slices"

	"github.com/kbot-replay/kbot-replay/replay/internal/relayout"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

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

// FirstDifference returns the first states of two steps that differ, and the phase that
// ends in them. That is "" for the states before or after the steps, and the search ends
// where the two run other phases.
func FirstDifference(a, b *Step) (phase string, states [2]state.Snapshot) {
	if a.Before.Schema != nil && !relayout.Same(a.Before, b.Before) {
		return "", [2]state.Snapshot{a.Before, b.Before}
	}
	for i := 0; i < min(len(a.Phases), len(b.Phases)) && a.Phases[i].Name == b.Phases[i].Name; i++ {
		if !relayout.Same(a.Phases[i].State, b.Phases[i].State) {
			return a.Phases[i].Name, [2]state.Snapshot{a.Phases[i].State, b.Phases[i].State}
		}
	}
	return "", [2]state.Snapshot{a.After, b.After}
}
