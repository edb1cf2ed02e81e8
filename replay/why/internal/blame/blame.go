// Package blame finds in two aligned traces where a difference of state comes from.
//
// It starts at the write of a differing field and goes back in time. From a value that
// differs, it goes to the inputs of its step that differ. From a step that only one side
// runs, it goes to the branch at which the two parted. A cause is a step from which
// neither leads further. So a difference that does not reach the field is never met.
package blame

import (
	"cmp"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay/why/internal/match"
	"github.com/kbot-replay/kbot-replay/replay/why/internal/program"
	"github.com/kbot-replay/kbot-replay/replay/why/internal/trace"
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

// Cause is a step at which two runs part.
type Cause struct {
	Reason  Reason
	Step    trace.Node
	Shows   trace.Node    // the value in which the difference shows, or none
	Edit    match.Edit    // if the reason is Edited
	Read    *program.Site // if the reason is Outside
	Firm    bool          // no input of the step differs
	Reaches bool          // it was found from the write of a differing field

	time int32 // of its first occurrence, by side b's clock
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
	case c.InSource() && c.Firm && c.Reaches:
		return editThatReaches
	case c.Reason == MapOrder || c.Reason == Goroutines:
		return unordered
	case c.InSource() && c.Firm:
		return editFromEqualInputs
	case c.InSource() && c.Reaches:
		return editAfterAnother
	case c.Reason == Taken || !c.Reaches:
		return bystander
	}
	return unedited
}

// Options says what is to be explained.
type Options struct {
	Fields []Field // that differ
	Edited bool    // the two sources are not the same
	Flaky  bool    // the two are runs of one build, from one state
}

// Find returns the causes, the likeliest first, and the writes of differing fields.
func Find(m *match.Matching, traces [2]*trace.Trace, o Options) ([]Cause, []Write) {
	s := newSlicer(m, traces, o)
	s.writes = findWrites(traces, o.Fields)
	s.reaching = true
	for _, w := range s.writes {
		s.value(w.Node)
	}
	s.run()
	found := slices.ContainsFunc(s.causes, func(c Cause) bool { return c.Firm && c.InSource() || !o.Edited })
	if !found {
		s.reaching = false
		s.budget = maxSteps
		for _, n := range firstDifferences(traces) {
			s.value(n)
			s.run()
		}
	}
	causes := ranked(s.causes)
	switch {
	case len(causes) > 0 && causes[0].rank() <= editFromEqualInputs: // the rest only follows from that
		causes = slices.DeleteFunc(causes, func(c Cause) bool { return c.rank() >= unedited })
	case traces[0].CutOff || traces[1].CutOff: // what one seems to lack, it may have done later
		causes = slices.DeleteFunc(causes, func(c Cause) bool {
			return c.rank() >= unedited && (c.Reason != Outside || !c.Reaches)
		})
	}
	return causes, s.writes
}

// firstDifferences returns the first values that differ and the first writes that only one
// side makes, one for each site.
func firstDifferences(traces [2]*trace.Trace) (list []trace.Node) {
	const most = 64 // of each side
	for _, t := range traces {
		seen := map[*program.Site]bool{}
		for n := range t.All() {
			if !seen[n.Site()] && (n.Differs() || isWrite(n) && !n.Peer().Exists()) {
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

// ranked keeps one cause for each line. That has the rank of its first occurrence, and the
// values of the one that was found first, which is the nearest to the write.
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

// clock returns the time of a node on side b, or that of the last one before it that b has.
func clock(n trace.Node) int32 {
	for n.Exists() && n.Trace.Side == 0 {
		if peer := n.Peer(); peer.Exists() {
			return peer.Time
		}
		n = n.Previous()
	}
	return n.Time
}
