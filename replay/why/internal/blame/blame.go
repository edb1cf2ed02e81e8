// Package blame compares the traces of two probed runs, and finds where a difference of state comes from.
//
// It reads each trace as a tree, and aligns the two, so that a node may have a peer in the other run.
// Then it slices backwards from the write of a differing field. From a value that differs, it goes to
// the differing inputs of its step. From a step that only one run has, it goes to the branch at which the
// runs forked. A cause is a step from which neither leads further. So a difference that does not reach
// the field is never visited.
package blame

import (
	"cmp"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay/why/internal/program"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// Reason is why a step is a cause.
type Reason int

// The reasons.
const (
	Edited     Reason = iota // its text differs, or that of a constant or a table that it reads
	OneSided                 // only one side's source has it
	Moved                    // it has another place among its neighbours
	MapOrder                 // it ranges over a map
	Goroutines               // it starts goroutines, in which the runs differ
	Outside                  // it reads a value that differed before the trace began
	Intrusion                // it writes from a call that only one run makes, outside the tick
	Unequal                  // its text and its inputs are equal, and its result is not
	Taken                    // only one run comes to it, by the branch that is the cause
)

// Cause is a step at which two runs diverge.
type Cause struct {
	Reason       Reason
	Step         Node
	Value        Node          // the value that differs, or none
	Edit         program.Edit  // if the reason is Edited
	Read         *program.Site // if the reason is Outside
	EqualInputs  bool          // no input of the step differs
	ReachesState bool          // it was found from the write of a differing field

	time int32 // of its first occurrence, as timeOnSideB gives it
}

// InSource reports whether the two sources differ at the cause.
func (c *Cause) InSource() bool { return c.Reason <= Moved }

// The ranks of causes, from the likeliest.
const (
	editThatReaches = iota
	unordered
	editFromEqualInputs
	editAfterAnother
	unedited
	bystander
)

func (c *Cause) rank() int {
	switch {
	case c.InSource() && c.EqualInputs && c.ReachesState:
		return editThatReaches
	case c.Reason == MapOrder || c.Reason == Goroutines:
		return unordered
	case c.InSource() && c.EqualInputs:
		return editFromEqualInputs
	case c.InSource() && c.ReachesState:
		return editAfterAnother
	case c.Reason == Taken || !c.ReachesState:
		return bystander
	}
	return unedited
}

// Result is what [Find] has found.
type Result struct {
	Causes []Cause // the likeliest first
	Writes []Write // of differing fields, the earliest first
	CutOff bool    // a trace has passed its limit, so only the start of the runs was compared
}

// Find explains some differing fields from the trace files of side a and side b. Flaky is set if both
// are runs of one build from one state.
func Find(m *program.Matching, files [2][]byte, fields []state.Change, flaky bool) (*Result, error) {
	traces, err := readTraces(m, files)
	if err != nil {
		return nil, err
	}
	s := &slicer{
		Matching: m, flaky: flaky, history: newHistory(traces), writes: findWrites(traces, fields),
		fromWrites: true, budget: maxSteps, seen: map[point]bool{}, differingInput: map[point]bool{},
	}
	for _, w := range s.writes {
		s.pushValue(w.Node)
	}
	s.run()
	found := slices.ContainsFunc(s.causes, func(c Cause) bool { return c.EqualInputs && c.InSource() || !m.Edited() })
	if !found {
		s.fromWrites = false
		s.budget = maxSteps
		for _, n := range firstDifferences(traces) {
			s.pushValue(n)
			s.run()
		}
	}
	causes, cutOff := ranked(s.causes), traces[0].cutOff || traces[1].cutOff
	switch {
	case len(causes) > 0 && causes[0].rank() <= editFromEqualInputs: // the rest only follows from that
		causes = slices.DeleteFunc(causes, func(c Cause) bool { return c.rank() >= unedited })
	case cutOff: // a step that one trace lacks may have come after its end
		causes = slices.DeleteFunc(causes, func(c Cause) bool {
			return c.rank() >= unedited && (c.Reason != Outside || !c.ReachesState)
		})
	}
	return &Result{causes, s.writes, cutOff}, nil
}

// firstDifferences returns the first values that differ and the first writes that only one
// side makes, one for each site.
func firstDifferences(traces [2]*trace) (list []Node) {
	const most = 64 // of each side
	for _, t := range traces {
		seen := map[*program.Site]bool{}
		for n := range t.all() {
			if !seen[n.Site()] && (n.differs() || isWrite(n) && !n.Peer().Exists()) {
				seen[n.Site()] = true
				list = append(list, n)
			}
			if len(seen) == most {
				break
			}
		}
	}
	return list
}

// ranked sorts causes, and keeps one for each line. A line gets its best rank and its earliest time. It
// keeps the values of the cause that was found first, which is the nearest to the write.
func ranked(causes []Cause) (kept []Cause) {
	index := map[program.Position]int{}
	for _, c := range causes {
		at := c.Step.Site().Position
		if c.Reason == Edited {
			at = c.Edit.B
		}
		i, seen := index[at]
		switch {
		case !seen:
			index[at] = len(kept)
			kept = append(kept, c)
		case c.rank() < kept[i].rank():
			kept[i] = c
		case c.rank() == kept[i].rank():
			kept[i].time = min(kept[i].time, c.time)
		}
	}
	slices.SortStableFunc(kept, func(x, y Cause) int {
		return cmp.Or(cmp.Compare(x.rank(), y.rank()), cmp.Compare(x.time, y.time))
	})
	return kept
}

// timeOnSideB returns the time of a node on side b, or that of the last one before it that b has.
func timeOnSideB(n Node) int32 {
	for n.Exists() && n.Side() == 0 {
		if peer := n.Peer(); peer.Exists() {
			return peer.time
		}
		n = n.previous()
	}
	return n.time
}
