package desync

import (
	"cmp"
	"slices"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/replay/internal/rerun"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// comparePhases compares two runs of a tick that each gave their recorded state, phase by phase.
func (c *comparison) comparePhases(a, b *tickState) {
	r := c.report
	if a.step.Before.Schema == nil || b.step.Before.Schema == nil {
		return
	}
	if !c.filter.SameStates(a.step.Before, b.step.Before) {
		return
	}
	if r.Cause == CauseState && c.filter == nil && r.A.Engine == "" && r.B.Engine == "" {
		c.note("From one state and the same orders this build gave both results, so it disagrees with itself.")
		r.Next = []string{"audit", words.Argument(r.A.Path)}
	}
	r.A.Phases, r.B.Phases = rerun.ReorderedPhases(a.step, b.step)
	c.reportParting(a, b, rerun.FindParting(a.step, b.step, c.filter))
	for _, stream := range r.Streams {
		r.Draws = append(r.Draws, compareDraws(stream.Path, a.step, b.step)...)
	}
}

// reportParting gives the phase in which two sides part, and their difference at its end.
func (c *comparison) reportParting(a, b *tickState, parting rerun.Parting) {
	if parting.Lacking != "" {
		c.note("The builds agree up to a's phase %s, which b's does not have next.", parting.Lacking)
	}
	if parting.Phase == "" {
		return
	}
	r := c.report
	d := compareStates(a.withinTick(parting.States[0]), b.withinTick(parting.States[1]), allChanges)
	r.PhaseChanges = d.Changes
	r.PhaseTexts = d.Texts
	r.Phase = parting.CertainPhase()
	if parting.Uncertain {
		c.note("It arose in phase %s, or just before in one that only b's build has.", parting.Phase)
	}
}

// withinTick returns the side at a state in the middle of the tick.
func (s *tickState) withinTick(now state.Snapshot) *tickState {
	now = state.Project(now, s.schema)
	return &tickState{schema: s.schema, state: now, labels: s.labels, filter: s.filter}
}

// compareDraws returns the phases in which two steps draw from a stream a different
// number of times.
func compareDraws(stream string, a, b *rerun.Step) (all []Draws) {
	s := func(phase string) *Draws {
		i := slices.IndexFunc(all, func(d Draws) bool { return d.Phase == phase })
		if i < 0 {
			i = len(all)
			all = append(all, Draws{Stream: stream, Phase: phase})
		}
		return &all[i]
	}
	for _, w := range writes(a, stream) {
		s(w.phase).A += w.by
	}
	for _, w := range writes(b, stream) {
		s(w.phase).B += w.by
	}
	return slices.DeleteFunc(all, func(d Draws) bool { return d.A == d.B })
}

// write is by how much a phase changes a field.
type write struct {
	phase string
	by    int64
}

// writes returns the changes of a field in a step.
func writes(step *rerun.Step, path string) (all []write) {
	p, err := step.After.Schema.ParsePath(path)
	if err != nil || p.Field == "" || step.Before.Schema == nil {
		return nil
	}
	before, _ := step.Before.Get(p)
	for _, phase := range step.Phases {
		if now, _ := phase.State.Get(p); now != before {
			all = append(all, write{phase.Name, now - before})
			before = now
		}
	}
	return all
}

// lastWriters returns, for each field of a finding, the last phase of a step that changes it in an
// owner which is known to differ. If no owner is known, any will do.
func lastWriters(step *rerun.Step, f *Finding) (phases map[string]string) {
	owners := slices.Concat(f.Owners, f.SomeOwners)
	before := step.Before
	for _, phase := range step.Phases {
		for change := range state.Diff(before, phase.State) {
			p := change.Path
			field := p.Table + "." + p.Field
			owner := state.Path{Table: cmp.Or(f.OwnedBy[p.Table], p.Table), ID: state.RootID(p.ID.Root())}
			if !slices.Contains(f.Fields, field) || len(owners) > 0 && !slices.Contains(owners, owner.String()) {
				continue
			}
			if phases == nil {
				phases = map[string]string{}
			}
			phases[field] = phase.Name
		}
		before = phase.State
	}
	return phases
}
