package desync

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/desync/internal/rerun"
	"github.com/kbot-replay/kbot-replay/replay/internal/relayout"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// suspect is one side at the tick under examination.
type suspect struct {
	*witness
	engine     replay.Engine // of this build; nil if it has none for this side
	step       *rerun.Step   // the tick run again; nil if it could not be
	reproduced bool          // step ends in the recorded state
}

// examine fills in the report on a tick whose states differ.
func (c *comparison) examine(ctx context.Context, at *spot) error {
	r := c.report
	var sides [2]suspect
	for _, side := range []int{1, 0} { // a run that has just been made is b, and has its step at hand
		if err := c.question(ctx, at, side, &sides); err != nil {
			return inFile(c.sides[side].path, err)
		}
	}
	a, b := sides[0], sides[1]
	for _, s := range sides {
		for _, source := range sides {
			if source.step != nil && !source.reproduced {
				s.offer(source.step.After)
			}
		}
	}
	var rows []state.Path
	r.Finding, rows = weigh(a.witness, b.witness)
	r.plan = drawMap(a.witness, b.witness, rows, at.tick)
	if at.tick == at.first && at.tick > 0 && !r.asked {
		r.Notes = append(r.Notes,
			fmt.Sprintf("Tick %d is the first of a stretch that both hold, so the difference may be older.", at.tick))
	}
	if a.reproduced && b.reproduced {
		c.findPhase(a, b)
	}
	c.suggest(sides, at)
	return c.findEvents(sides, at, rows)
}

// findPhase compares two faithful runs of a tick, phase by phase.
func (c *comparison) findPhase(a, b suspect) {
	r := c.report
	if a.step.Before.Schema == nil || b.step.Before.Schema == nil || !sameState(a.step.Before, b.step.Before) {
		return
	}
	if r.Cause == CauseState && r.A.Engine == "" && r.B.Engine == "" {
		r.Notes = append(r.Notes,
			"From one state and the same orders this build gave both results, so it disagrees with itself.")
		r.next = []string{"audit", argument(r.A.Path)}
	}
	theirs := b.step.Phases
	for _, phase := range a.step.Phases {
		i := slices.IndexFunc(theirs, func(p rerun.Phase) bool { return p.Name == phase.Name })
		if i < 0 {
			r.Notes = append(r.Notes,
				fmt.Sprintf("The builds agree up to a's phase %s, which b's does not have next.", phase.Name))
			return
		}
		if !sameState(phase.State, theirs[i].State) {
			f, _ := compareStates(a.midway(phase.State), b.midway(theirs[i].State), allChanges)
			r.PhaseChanges = f.Changes
			if i == 0 {
				r.Phase = phase.Name
			} else {
				r.Notes = append(r.Notes,
					fmt.Sprintf("It arose in phase %s, or just before in one that only b's build has.", phase.Name))
			}
			return
		}
		theirs = theirs[i+1:]
	}
}

// midway returns the witness of a state within the tick.
func (s suspect) midway(now state.Snapshot) *witness {
	now = relayout.Project(now, s.schema)
	return &witness{schema: s.schema, state: now, words: s.words}
}

// maxTraced is for how many rows the events are looked up, and for how many
// fields the phases that write them.
const (
	maxTracedRows   = 64
	maxTracedFields = 3
)

// findEvents tells what touched the differing rows, on a side that was reproduced.
func (c *comparison) findEvents(sides [2]suspect, at *spot, rows []state.Path) error {
	side := 0
	if !sides[0].reproduced || sides[1].reproduced && sides[0].step.Events == nil {
		side = 1
	}
	if !sides[side].reproduced {
		return nil
	}
	r, step := c.report, sides[side].step
	orders, err := at.stretches[side].Orders(at.tick)
	if err != nil {
		return inFile(c.sides[side].path, err)
	}
	rows = rows[:min(len(rows), maxTracedRows)]
	for _, line := range ordersTouching(c.driver, orders, rows) {
		r.Events = append(r.Events, "order: "+line)
	}
	for _, event := range step.Events {
		if slices.ContainsFunc(rows, func(row state.Path) bool { return event.Touches(row.Table, row.ID) }) {
			r.Events = append(r.Events, event.String())
		}
	}
	if r.Phase != "" || len(r.Changes) > maxTracedFields {
		return nil
	}
	for _, change := range r.Changes {
		if phases := writers(step, change.Path); len(phases) > 0 {
			r.Events = append(r.Events,
				fmt.Sprintf("%s changes in phase %s", change.Path, strings.Join(phases, ", then in ")))
		}
	}
	return nil
}

// writers returns the phases of a step that change a field.
func writers(step *rerun.Step, path string) (phases []string) {
	p, err := step.After.Schema.ParsePath(path)
	if err != nil || p.Field == "" || step.Before.Schema == nil {
		return nil
	}
	before, _ := step.Before.Get(p)
	for _, phase := range step.Phases {
		if now, _ := phase.State.Get(p); now != before {
			phases, before = append(phases, phase.Name), now
		}
	}
	return phases
}

// suggest chooses the command that would tell the most next.
func (c *comparison) suggest(sides [2]suspect, at *spot) {
	r := c.report
	if r.next != nil || c.driver == nil || r.Cause != CauseState && r.Cause != CauseRules {
		return
	}
	file := r.A.Path
	if sides[1].reproduced && !sides[0].reproduced && r.B.Path != "" {
		file = r.B.Path
	}
	switch {
	case len(r.Changes) > 0 && at.tick > at.first && c.sameLayout:
		first := r.Changes[0]
		if len(r.PhaseChanges) > 0 {
			first = r.PhaseChanges[0]
		}
		const lead = 10 // ticks
		from := at.tick - min(at.tick-at.first, lead)
		r.next = []string{"trace", argument(file), first.Path, "--from", fmt.Sprint(from), "--to", fmt.Sprint(at.tick)}
	case !r.Exact && r.A.Engine == "" && r.B.Engine == "" && r.B.Path != "":
		r.next = []string{
			"diff", argument(r.A.Path), argument(r.B.Path), "--engine-a", "BUILD_A", "--engine-b", "BUILD_B",
		}
	}
}

// argument keeps a file's name from being read as a flag.
func argument(path string) string {
	if strings.HasPrefix(path, "-") {
		return "./" + path
	}
	return path
}
