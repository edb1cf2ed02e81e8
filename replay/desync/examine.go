package desync

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/replay/desync/internal/rerun"
	"github.com/kbot-replay/kbot-replay/replay/internal/relayout"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// examine fills in the report on a tick whose states differ.
func (c *comparison) examine(ctx context.Context, at *position) error {
	r := c.report
	// A run that has just been made is b, and has its step at hand for a to start from.
	b, err := c.rerun(ctx, at, 1, rerunSide{})
	if err != nil {
		return c.sides[1].failed(err)
	}
	a, err := c.rerun(ctx, at, 0, b)
	if err != nil {
		return c.sides[0].failed(err)
	}
	sides := [2]rerunSide{a, b}
	for _, s := range sides {
		// A run that gave neither side's state may still be near enough to rebuild them.
		if s.step != nil && !s.reproduced {
			a.recoverFrom(s.step.After)
			b.recoverFrom(s.step.After)
		}
	}
	d := compareEvidence(a.evidence, b.evidence, allChanges)
	r.Finding = d.Finding
	r.Map = drawMap(a.evidence, b.evidence, d, at.tick)
	if at.tick == at.first && at.tick > 0 && !r.Asked {
		c.note("Tick %d is the first of a stretch that both hold, so the difference may be older.", at.tick)
	}
	if a.reproduced && b.reproduced {
		c.findPhase(a, b)
	}
	c.suggest(sides, at)
	return c.findEvents(sides, at, d.rows)
}

// findPhase compares two faithful runs of a tick, phase by phase.
func (c *comparison) findPhase(a, b rerunSide) {
	r := c.report
	if a.step.Before.Schema == nil || b.step.Before.Schema == nil || !relayout.Same(a.step.Before, b.step.Before) {
		return
	}
	if r.Cause == CauseState && r.A.Engine == "" && r.B.Engine == "" {
		c.note("From one state and the same orders this build gave both results, so it disagrees with itself.")
		r.Next = []string{"audit", argument(r.A.Path)}
	}
	theirs := b.step.Phases
	for _, phase := range a.step.Phases {
		i := slices.IndexFunc(theirs, func(p rerun.Phase) bool { return p.Name == phase.Name })
		if i < 0 {
			c.note("The builds agree up to a's phase %s, which b's does not have next.", phase.Name)
			return
		}
		if !relayout.Same(phase.State, theirs[i].State) {
			d := compareStates(a.midway(phase.State), b.midway(theirs[i].State), allChanges)
			r.PhaseChanges = d.Changes
			r.PhaseTexts = d.Texts
			if i == 0 {
				r.Phase = phase.Name
			} else {
				c.note("It arose in phase %s, or just before in one that only b's build has.", phase.Name)
			}
			return
		}
		theirs = theirs[i+1:]
	}
}

// midway returns the evidence of a state within the tick.
func (s rerunSide) midway(now state.Snapshot) *evidence {
	now = relayout.Project(now, s.schema)
	return &evidence{schema: s.schema, state: now, labels: s.labels}
}

// maxTraced is for how many rows the events are looked up, and for how many
// fields the phases that write them.
const (
	maxTracedRows   = 64
	maxTracedFields = 3
)

// findEvents tells what touched the differing rows, on a side that was reproduced.
func (c *comparison) findEvents(sides [2]rerunSide, at *position, rows []state.Path) error {
	side := 0
	if !sides[0].reproduced || sides[1].reproduced && sides[0].step.Events == nil {
		side = 1
	}
	if !sides[side].reproduced {
		return nil
	}
	r, step := c.report, sides[side].step
	orders, err := at.sources[side].Orders(at.tick)
	if err != nil {
		return c.sides[side].failed(err)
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
func (c *comparison) suggest(sides [2]rerunSide, at *position) {
	r := c.report
	if r.Next != nil || c.driver == nil || r.Cause != CauseState && r.Cause != CauseRules {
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
		r.Next = []string{"trace", argument(file), first.Path, "--from", fmt.Sprint(from), "--to", fmt.Sprint(at.tick)}
	case !r.Exact && r.A.Engine == "" && r.B.Engine == "" && r.B.Path != "":
		r.Next = []string{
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
