package view

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay/desync"
)

// whyReport is the report of why that the user has given.
type whyReport struct {
	Text    string  `json:"text"`
	Tick    *uint32 `json:"tick,omitempty"`
	Phase   string  `json:"phase"`
	Warning string  `json:"warning,omitempty"` // unless it is known to be of the open files
}

func (v *viewer) why() *whyReport {
	r := v.options.Why
	if r == nil {
		return nil
	}
	return &whyReport{Text: textOf(r), Tick: r.Tick, Phase: r.Phase, Warning: v.checkRuns(r.Diff)}
}

// checkRuns returns a warning unless a report is of the open files, whatever they were called then.
func (v *viewer) checkRuns(reported *desync.Report) string {
	const unchecked = "This report does not tell which runs it is of, so it may be of others. Run why again."
	if reported == nil {
		return unchecked
	}
	a, b := v.sides[0].info, v.sides[len(v.sides)-1].info
	isPair := len(v.sides) == 2
	isSwapped := maybeSameRun(reported.B, a) && (!isPair || maybeSameRun(reported.A, b))
	switch isInOrder := maybeSameRun(reported.A, a) && (!isPair || maybeSameRun(reported.B, b)); {
	case !isInOrder && isSwapped:
		return "This report has the runs the other way round: its b is " + a.Path + "."
	case !isInOrder:
		return fmt.Sprintf("This report is of other runs: %s.", namesOf(reported))
	case isPair && !isSameFinding(reported, v.diffed):
		return fmt.Sprintf("This report is of other runs, or of other fields: %s differ otherwise.", namesOf(reported))
	case reported.A.LastHash == 0:
		return unchecked
	}
	return ""
}

func maybeSameRun(reported, open desync.SideInfo) bool {
	sameHash := reported.LastHash == 0 || reported.LastHash == open.LastHash
	return sameHash && reported.First == open.First && reported.Last == open.Last
}

// isSameFinding compares what both reports know. One may know more, from an engine.
func isSameFinding(reported, own *desync.Report) bool {
	if own == nil || (reported.Tick == nil) != (own.Tick == nil) {
		return false
	}
	sameChange := func(a, b desync.Change) bool { return a.Path == b.Path && a.A.Raw == b.A.Raw && a.B.Raw == b.B.Raw }
	sameChanges := !reported.Exact || !own.Exact || slices.EqualFunc(reported.Changes, own.Changes, sameChange)
	return own.Tick == nil || *own.Tick == *reported.Tick && sameChanges
}

func namesOf(r *desync.Report) string {
	return r.A.Path + " and " + cmp.Or(r.B.Path, "a run of its own")
}
