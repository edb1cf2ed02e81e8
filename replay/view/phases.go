package view

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay/desync"
	"github.com/kbot-replay/kbot-replay/replay/internal/rerun"
	"github.com/kbot-replay/kbot-replay/replay/view/internal/inspect"
)

// startPhase names the state before the first phase.
const startPhase = "(start)"

// phase is an entry in the list of a tick's phases.
type phase struct {
	Name    string `json:"name"`
	Changes bool   `json:"changes,omitempty"` // it changes the selected row
	Differs bool   `json:"differs,omitempty"` // the two sides differ at its end
}

// seekPhase moves a view to the end of a phase. If no side has that phase, the view stays at the end of the tick.
func (v *viewer) seekPhase(ctx context.Context, t *tickView, name string) error {
	phases := make([][]rerun.Phase, len(v.sides))
	failures := make([]error, len(v.sides))
	err := v.tickCursors.each(func(side int, c *cursor) error {
		t.states[side].Tables = t.states[side].Tables.Clone() // the cursor is about to move
		phases[side], failures[side] = c.phases(ctx, t.Tick)
		return ctx.Err()
	})
	if err != nil {
		return err
	}
	known := slices.Index(failures, nil)
	if known < 0 {
		t.Problem = fmt.Sprintf("The phases of tick %d are unknown: %v. This is its end.", t.Tick, failures[0])
		return nil
	}
	states := statesAfter(phases, name)
	if !states[known].Known() {
		t.Problem = fmt.Sprintf("Tick %d has no phase %.40q. This is its end.", t.Tick, name)
		return nil
	}
	t.Phase, t.states = name, states
	v.addPhases(t, phases[known], phases)
	for i, s := range v.sides {
		if !states[i].Known() {
			why := cmp.Or(failures[i], errors.New("it has other ones"))
			side := &t.Sides[i]
			side.Unknown, side.Remedy, side.Nearest = "its phases cannot be told: "+why.Error(), s.remedy, nil
			t.Difference = notCompared("Within the tick, the state of only one side is known.")
		}
	}
	return nil
}

// statesAfter returns each side's state at the end of a phase. It is unknown for a side that lacks the phase.
func statesAfter(bySide [][]rerun.Phase, name string) []desync.State {
	states := make([]desync.State, len(bySide))
	for side, phases := range bySide {
		if i := slices.IndexFunc(phases, func(p rerun.Phase) bool { return p.Name == name }); i >= 0 {
			states[side].Tables = phases[i].State
		}
	}
	return states
}

// addPhases lists the phases of a tick. It also sets the view's row, with the changes of the view's phase marked.
func (v *viewer) addPhases(t *tickView, listed []rerun.Phase, bySide [][]rerun.Phase) {
	var earlier *inspect.Row
	for _, next := range listed {
		states := statesAfter(bySide, next.Name)
		p := phase{Name: next.Name}
		var d *difference
		if len(states) == 2 && states[0].Known() && states[1].Known() {
			d = v.compare(t.Tick, states)
			p.Differs = d.Result == "different"
		}
		row, _ := v.inspect(states).Row(t.selected, t.page, d.comparison()) // addRow reports a wrong path
		if row != nil && earlier != nil {
			p.Changes = row.MarkChanges(earlier)
		}
		if p.Name == t.Phase {
			t.Row = row
		}
		t.Phases = append(t.Phases, p)
		earlier = row
	}
}
