package rerun

import (
	"slices"

	"github.com/kbot-replay/kbot-replay/replay/internal/fields"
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

// Parting is where two runs of one tick first differ.
type Parting struct {
	// States are the first two that differ. If Phase is "", they are those before or after the tick.
	States [2]state.Snapshot

	// Phase is the one at whose end they do.
	Phase string

	// Uncertain is set if b has run a phase that a lacks just before Phase, so that either may be at fault.
	Uncertain bool

	// Lacking is the phase of a at which the search has stopped, because b does not run it next.
	Lacking string
}

// FindParting compares two steps phase by phase, for as long as they run their phases in one order.
// It compares the chosen fields, which for nil is all of them.
func FindParting(a, b *Step, fields *fields.Filter) Parting {
	if a.Before.Schema != nil && !fields.SameStates(a.Before, b.Before) {
		return Parting{States: [2]state.Snapshot{a.Before, b.Before}}
	}
	atEnd := Parting{States: [2]state.Snapshot{a.After, b.After}}
	reordered, _ := ReorderedPhases(a, b)
	rest := b.Phases
	for _, phase := range a.Phases {
		if slices.Contains(reordered, phase.Name) {
			break
		}
		i := slices.IndexFunc(rest, func(p Phase) bool { return p.Name == phase.Name })
		if i < 0 {
			atEnd.Lacking = phase.Name
			break
		}
		if !fields.SameStates(phase.State, rest[i].State) {
			return Parting{States: [2]state.Snapshot{phase.State, rest[i].State}, Phase: phase.Name, Uncertain: i > 0}
		}
		rest = rest[i+1:]
	}
	return atEnd
}

// CertainPhase returns the phase in which the difference arose, or "" if that is unknown.
func (p Parting) CertainPhase() string {
	if p.Uncertain {
		return ""
	}
	return p.Phase
}
