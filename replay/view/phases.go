package view

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay/desync"
	"github.com/kbot-replay/kbot-replay/replay/internal/rerun"
	"github.com/kbot-replay/kbot-replay/replay/view/internal/cursor"
	"github.com/kbot-replay/kbot-replay/replay/view/internal/inspect"
)

// start stands for the state before the first phase.
const start = "(start)"

// phase is one step within a tick.
type phase struct {
	Name    string `json:"name"`
	Changes bool   `json:"changes,omitempty"` // the selected row
	Differs bool   `json:"differs,omitempty"` // the two sides do at its end
}

// lookWithin moves a picture to the end of a phase, and returns the states there. If no side has
// that phase, it leaves the picture at the end of the tick, whose states it is given.
func (v *viewer) lookWithin(
	ctx context.Context, f *picture, name, selected string, atEnd []desync.State,
) ([]desync.State, error) {
	steps := make([]*rerun.Step, len(v.sides))
	whyNot := make([]error, len(v.sides))
	for i := range atEnd {
		atEnd[i].Tables = atEnd[i].Tables.Clone()
	}
	err := v.pictures.each(func(side int, c *cursor.Cursor) error {
		steps[side], whyNot[side] = c.Step(ctx, f.Tick)
		if whyNot[side] != nil {
			steps[side] = nil
		}
		return ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	told := slices.IndexFunc(steps, func(s *rerun.Step) bool { return s != nil })
	if told < 0 {
		f.Problem = fmt.Sprintf("The phases of tick %d are unknown: %v. This is its end.", f.Tick, whyNot[0])
		return atEnd, nil
	}
	names := []string{start}
	for _, p := range steps[told].Phases {
		names = append(names, p.Name)
	}
	if !slices.Contains(names, name) {
		f.Problem = fmt.Sprintf("Tick %d has no phase %.40q. This is its end.", f.Tick, name)
		return atEnd, nil
	}
	f.Phase = name
	v.listPhases(f, names, steps, selected)
	states := statesAfter(steps, name)
	for i, p := range f.Sides {
		if !states[i].Known() {
			p.Unknown = fmt.Sprint("its phases cannot be told: ", cmp.Or(whyNot[i], errOtherPhases))
			p.Remedy, p.Nearest = v.sides[i].Remedy(), nil
		}
	}
	if len(states) == 2 && (!states[0].Known() || !states[1].Known()) {
		f.Difference = &difference{Result: "unknown", Remark: "Within the tick, the state of only one side is known."}
	}
	return states, nil
}

var errOtherPhases = errors.New("it has other ones")

// statesAfter returns that of each side at the end of a phase. A step may be nil.
func statesAfter(steps []*rerun.Step, name string) []desync.State {
	states := make([]desync.State, len(steps))
	for side, step := range steps {
		if step == nil {
			continue
		}
		if name == start {
			states[side].Tables = step.Before
		} else if i := slices.IndexFunc(step.Phases, func(p rerun.Phase) bool { return p.Name == name }); i >= 0 {
			states[side].Tables = step.Phases[i].State
		}
	}
	return states
}

// listPhases also gives the picture its row, with the changes of its own phase marked.
func (v *viewer) listPhases(f *picture, names []string, steps []*rerun.Step, selected string) {
	var before *inspect.Row
	for _, name := range names {
		states := statesAfter(steps, name)
		p := phase{Name: name}
		row, _ := v.inspect(states).Row(selected, v.runs.Chosen) // the picture tells of a wrong path
		if row != nil && before != nil {
			p.Changes = row.MarkChanges(before)
		}
		if name == f.Phase {
			f.Row = row
		}
		if len(states) == 2 && states[0].Known() && states[1].Known() {
			p.Differs = v.compare(f, states).Result == "different"
		}
		f.Phases = append(f.Phases, p)
		before = row
	}
}
