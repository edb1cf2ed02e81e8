package why

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/why/internal/bisect"
	"github.com/kbot-replay/kbot-replay/replay/why/internal/edits"
	"github.com/kbot-replay/kbot-replay/replay/why/internal/source"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// fewEdits is up to how many declarations may differ for a search to cost less than probes on a long run.
const fewEdits = 32

// editSearch looks for the fewest of a's lines with which b gives a's state.
type editSearch struct {
	experiment
	diff     *edits.Diff
	verdicts map[string]verdict // by the set of edits
}

// confirmEdits reports whether the sources are shown not to be the cause.
func (s *search) confirmEdits(ctx context.Context, d *difference) (innocent bool) {
	diff := s.compareSources(ctx)
	if d == nil || diff == nil || len(diff.Edits) == 0 {
		return diff != nil && len(diff.Edits) == 0
	}
	if !d.isLong() && s.sides[0].madeBy().Target() == s.sides[1].madeBy().Target() || len(diff.Edits) > fewEdits {
		s.findLeads(ctx, d)
	}
	e := &editSearch{s.experimentOn(d, 1), diff, map[string]verdict{}}
	if a, b := replay.SchemaOf(d.plain[0].engine), replay.SchemaOf(d.plain[1].engine); !state.Covers(a, b) {
		// A patch may have the fields of neither file, so it is judged only by the fields that it shares with a.
		e.config = d.runs[0].side.timeline.fromStart(s.tick)
		e.config.checks = lastOnly
	}
	var leads []Line
	s.withinBudget(ctx, func(ctx context.Context) {
		s.progress("giving b parts of a's code")
		if e.side.spec.Engine != nil && e.experiment.try(ctx, source.Patch{}) != remains {
			return // the source is not that of the engine
		}
		needed, narrow := e.narrow(ctx, e.find(ctx))
		leads = e.linesOf(ctx, needed)
		if narrow && ctx.Err() == nil {
			s.addConfirmed(confirmAll(leads, "with a's code here, b gives a's state")...)
		}
	})
	if leads != nil && !s.isConfirmed() {
		s.findLeads(ctx, d)
		s.finding("With a's code round %s:%d, b gives a's state. That is not narrowed down to a line.",
			leads[0].File, leads[0].Line)
		s.addLeads(slices.Concat(s.report.Lines, leads))
	}
	return e.verdicts[nameOf(diff.Edits)] == remains
}

// compareSources returns nil unless both sides have a source.
func (s *search) compareSources(ctx context.Context) *edits.Diff {
	a, b := s.sides[0].build.source, s.sides[1].build.source
	if a == nil || b == nil {
		return nil
	}
	ofA, errA := a.Packages(ctx)
	ofB, errB := b.Packages(ctx)
	if err := cmp.Or(errA, errB); err != nil {
		s.problem("The sources cannot be listed: %v", err)
		return nil
	}
	diff, err := edits.Compare(ofA, ofB)
	if err != nil {
		s.problem("The sources cannot be compared: %v", err)
	}
	return diff
}

// nameOf is equal for sets of edits that give the same patch.
func nameOf(list []*edits.Edit) string {
	var names []string
	for _, leaf := range leavesOfEdits(list) {
		names = append(names, fmt.Sprintf("%p", leaf))
	}
	return fmt.Sprint(slices.Sorted(slices.Values(names)))
}

func leavesOfEdits(list []*edits.Edit) (leaves []*edits.Edit) {
	for _, edit := range list {
		leaves = append(leaves, edit.Leaves()...)
	}
	return leaves
}

func (e *editSearch) try(ctx context.Context, list []*edits.Edit) verdict {
	v, known := e.verdicts[nameOf(list)]
	if known {
		return v
	}
	if files, err := e.diff.Apply(list); err == nil {
		v = e.experiment.try(ctx, source.Patch{Files: files})
	}
	e.verdicts[nameOf(list)] = v
	return v
}

// find returns the edits that are needed, each as small as it can be, or nil.
func (e *editSearch) find(ctx context.Context) []*edits.Edit {
	removes := func(list []*edits.Edit) bool { return e.try(ctx, list) == gone }
	needed := e.suspects(ctx, removes)
	if needed == nil {
		return nil
	}
	needed = bisect.Minimal(ctx, leavesOfEdits(bisect.Minimal(ctx, needed, removes)), removes)
	for pending := slices.Clone(needed); len(pending) > 0 && ctx.Err() == nil; pending = pending[1:] {
		edit, others := pending[0], bisect.Without(needed, pending[0])
		suffices := func(parts []*edits.Edit) bool { return removes(slices.Concat(others, parts)) }
		parts := slices.Concat(edit.Parts, edit.Inner) // it has at most one of the two
		if parts == nil || !suffices(parts) {
			continue
		}
		parts = fewestParts(ctx, parts, suffices)
		if len(parts) < len(edit.Parts) || edit.Inner != nil {
			needed, pending = slices.Concat(others, parts), append(pending, parts...)
		}
	}
	return needed
}

// fewestParts is [bisect.Minimal], and then tries each of a few parts alone. One may suffice where no two do,
// if the others together only take a harmless edit back.
func fewestParts(ctx context.Context, parts []*edits.Edit, suffices func([]*edits.Edit) bool) []*edits.Edit {
	const few = 4
	parts = bisect.Minimal(ctx, parts, suffices)
	for i := 0; len(parts) <= few && i < len(parts) && ctx.Err() == nil; i++ {
		if suffices(parts[i : i+1]) {
			return parts[i : i+1]
		}
	}
	return parts
}

// narrow takes needed edits that may hide the fault in moved code, and looks for it in there. It
// reports whether the edits that it returns are narrow enough for their lines to be the answer.
func (e *editSearch) narrow(ctx context.Context, needed []*edits.Edit) (_ []*edits.Edit, narrow bool) {
	hides, candidates := e.diff.Hides(needed)
	for ; len(candidates) > 0 && ctx.Err() == nil; candidates = candidates[1:] {
		if e.try(ctx, candidates[:1]) == gone {
			hides, _ = e.diff.Hides(candidates[:1])
			return candidates[:1], !hides
		}
	}
	return needed, !hides && ctx.Err() == nil
}

// suspects returns some edits that take the difference away, or nil. It tries those at the leads, and then all.
// If all together do not compile or run, it tries each declaration alone.
func (e *editSearch) suspects(ctx context.Context, removes func([]*edits.Edit) bool) []*edits.Edit {
	var atLeads []*edits.Edit
	for _, lead := range e.report.Lines {
		for _, group := range e.diff.Edits {
			isAtLead := func(edit *edits.Edit) bool { return e.isAt(ctx, edit, lead) }
			at := slices.IndexFunc(group.Parts, isAtLead)
			if at >= 0 && atLeads == nil && removes(group.Parts[at:at+1]) {
				return group.Parts[at : at+1]
			}
			if at >= 0 && !slices.Contains(atLeads, group) {
				atLeads = append(atLeads, group)
			}
		}
	}
	switch all := e.diff.Edits; {
	case atLeads != nil && removes(atLeads):
		return atLeads
	case removes(all):
		return all
	case e.try(ctx, all) == remains:
		return nil
	}
	for i := 0; i < len(e.diff.Edits) && ctx.Err() == nil; i++ {
		if single := e.diff.Edits[i : i+1]; removes(single) {
			return single
		}
	}
	return nil
}

// isAt reports whether a lead lies in an edit or in one of its parts.
func (e *editSearch) isAt(ctx context.Context, edit *edits.Edit, lead Line) bool {
	inPart := func(part *edits.Edit) bool { return e.isAt(ctx, part, lead) }
	if edit.B.First > lead.Line || edit.B.Last < lead.Line {
		return slices.ContainsFunc(slices.Concat(edit.Parts, edit.Inner), inPart)
	}
	return e.lineAt(ctx, edit.B.File, edit.B.Line, Edited).File == lead.File
}

var editRoles = map[edits.Role]Role{
	edits.Changed: Edited, edits.Added: Added, edits.Removed: Removed, edits.Moved: Moved,
}

// linesOf returns the lines of some edits that are all needed. An edit without which the others do not
// compile, such as a declaration that they use, is not shown to change the result. It is left out.
func (e *editSearch) linesOf(ctx context.Context, needed []*edits.Edit) (lines []Line) {
	for _, edit := range needed {
		if len(needed) > 1 && e.try(ctx, bisect.Without(needed, edit)) == void {
			continue
		}
		line := e.lineAt(ctx, edit.B.File, edit.B.Line, editRoles[edit.Role])
		if edit.Role == edits.Changed || edit.Role == edits.Removed {
			_, line.TextA = e.sides[0].build.source.Place(ctx, edit.A.File, edit.A.Line)
			line.LineA = edit.A.Line
		}
		if edit.Role == edits.Removed {
			line.Text = ""
		}
		lines = append(lines, line)
	}
	return lines
}
