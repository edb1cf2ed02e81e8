package sim

import (
	"slices"
	"testing"

	"github.com/kbot-replay/kbot-replay/sim/state"
)

const dividesForEver = "Create() { while (1) { s0 = 1 / s1; sleep 30; } }"

// faultsIn runs some ticks, and returns their script faults.
func (a *arena) faultsIn(ticks int) (faults []Event) {
	for range ticks {
		a.Step(nil)
		for _, e := range a.Events() {
			if e.Kind == ScriptFault {
				faults = append(faults, e)
			}
		}
	}
	a.checkSound()
	return faults
}

func TestARepeatedFaultIsOneEvent(t *testing.T) {
	a := mod{script: dividesForEver}.arena(t)
	for n := range int32(20) {
		a.dummy("a", 0, 100+50*n, 400)
	}
	events := a.faultsIn(100)
	want(t, "events", len(events), 1)
	want(t, "the unit and the reason", [2]any{events[0].Unit, events[0].Reason}, [2]any{uint32(1), "division by zero"})
	faults := slices.Collect(a.Faults())
	want(t, "faults", len(faults), 1)
	want(t, "the fault", faults[0], FaultInfo{a.game.Unit("a"), events[0].Value, "division by zero", 0, 20 * 101})
	row := state.Path{Table: "fault", ID: state.RootID(0)}
	want(t, "the label", a.Label(a.State(), row), "a: division by zero")
}

func TestEachPlaceOfAFaultIsAnEvent(t *testing.T) {
	a := mod{script: "Create() { while (1) { sleep 30; s0 = 1 / s1; s0 = 2 / s1; s0 = get 121; } }"}.arena(t)
	a.dummy("a", 0, 400, 400)
	want(t, "events", len(a.faultsIn(100)), 3)
}

func TestFaultEventsDoNotDependOnHowATickWasReached(t *testing.T) {
	for _, counted := range []bool{false, true} {
		m := mod{script: "Create() { sleep 300; while (1) { s0 = 1 / s1; sleep 30; } }"}
		a, seeker := m.arena(t), m.arena(t)
		a.rules.FaultsAreCounted, seeker.rules.FaultsAreCounted = counted, counted
		a.dummy("a", 0, 400, 400)
		var states []state.Snapshot
		var events [][]Event
		for range 20 {
			states = append(states, a.State().Clone())
			events = append(events, a.faultsIn(1))
		}
		want(t, "there is one event", len(slices.Concat(events...)) == 1, counted)
		for tick, s := range slices.Backward(states) {
			want(t, "the error of Restore", seeker.Restore(s), nil)
			if got := seeker.faultsIn(1); !slices.Equal(got, events[tick]) {
				t.Errorf("after a restore at tick %d: got %v, want %v", tick, got, events[tick])
			}
		}
	}
}

func TestATypeHasFewRowsOfFaults(t *testing.T) {
	a := mod{script: "Create() { for (s1 = 5000; 1; ++s1) { s0 = get s1; sleep 30; } }"}.arena(t)
	a.dummy("a", 0, 400, 400)
	events := a.faultsIn(300)
	want(t, "events", len(events), faultsPerType)
	want(t, "the last", events[faultsPerType-1].Reason, "too many different faults to tell apart")
	want(t, "its count", a.faults[faultsPerType-1].Count, 301-(faultsPerType-1))
}
