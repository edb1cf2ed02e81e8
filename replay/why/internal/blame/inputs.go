package blame

import (
	"slices"

	"github.com/kbot-replay/kbot-replay/replay/why/internal/program"
	"github.com/kbot-replay/kbot-replay/replay/why/internal/trace"
)

// inputs is how the inputs of a step compare in the two runs.
type inputs struct {
	differ    bool         // in some way that the search goes on from
	reordered bool         // one has been written at another time, or to another place
	outside   []trace.Node // the reads that differ for no reason in the traces
}

// compareInputs goes on from the differing inputs of a moment that both runs have.
func (s *slicer) compareInputs(m moment, edited bool) (in inputs) {
	var unexplained []trace.Node
	for ; m.step.Peer().Exists(); m = (moment{m.step.Parent(), m.step}) {
		in.differ = s.compareVariables(m, edited) || in.differ
		for _, side := range []moment{m, m.peer()} {
			differ, reads := s.compareChildren(side)
			in.differ = in.differ || differ
			if side == m {
				unexplained = append(unexplained, reads...)
			}
		}
		if m.step.Role() != program.Iteration {
			break
		}
		in.differ = s.followIterator(m.step) || in.differ // its inputs are also those of its loop
	}
	for _, read := range unexplained {
		switch {
		case in.differ: // so the two may have read different places
		case edited && !s.Edited, !edited && s.followWriters(read):
			in.reordered = true
		case !s.followValue(read):
			in.outside = append(in.outside, read)
		default:
			in.differ = true
		}
	}
	in.differ = in.differ || in.reordered
	return in
}

// compareVariables goes on from the plain variables that a step reads, where they differ.
func (s *slicer) compareVariables(m moment, edited bool) (differ bool) {
	steps := [2]trace.Node{m.step, m.step.Peer()}
	for side, step := range steps {
		other := steps[1-side]
		for i, variable := range step.Site().Uses {
			others := other.Site().Uses
			if edited {
				i = slices.IndexFunc(others, func(d *program.Declaration) bool { return d.Name == variable.Name })
			}
			own := s.history.lastSet(step, variable)
			theirs := trace.Node{}
			if i >= 0 && i < len(others) {
				theirs = s.history.lastSet(other, others[i])
			}
			switch {
			case !own.Exists():
			case !theirs.Exists():
				differ = s.follow(own) || differ
			case !own.Value().Equal(theirs.Value()):
				differ = true
				if isOdd(own) || !isOdd(theirs) {
					s.value(own)
				}
			}
		}
	}
	return differ
}

// isOdd reports whether the other run lacks a value, or has another.
func isOdd(v trace.Node) bool { return !v.Peer().Exists() || v.Differs() }

// follow goes on from a value that nothing can be compared with, if it is known to stem
// from a difference.
func (s *slicer) follow(v trace.Node) (differs bool) {
	step := v.Parent()
	switch {
	case v.Peer().Exists():
		differs = v.Differs()
	case !s.isNew(step):
		differs = !step.Peer().Exists()
	case v.Role() == program.Parameter:
		return s.inputsOf(moment{step.Parent(), step})
	case v.Role() == program.Result:
		return s.inputsOf(s.history.ending(step))
	default:
		return s.inputsOf(moment{step: step})
	}
	if differs {
		s.value(v)
	}
	return differs
}

// inputsOf is compareInputs for a moment of one run, which the other need not have.
func (s *slicer) inputsOf(m moment) (differ bool) {
	if known, seen := s.tainted[m]; seen || !m.step.Exists() {
		return known
	}
	s.tainted[m] = false
	for _, variable := range m.step.Site().Uses {
		if set := s.history.lastSet(m.step, variable); set.Exists() {
			differ = s.follow(set) || differ
		}
	}
	inChildren, _ := s.compareChildren(m)
	s.tainted[m] = differ || inChildren
	return s.tainted[m]
}

// compareChildren goes on from the reads of a moment, and from the results of its calls.
// It returns the reads that differ though what last wrote them does not.
func (s *slicer) compareChildren(m moment) (differ bool, unexplained []trace.Node) {
	for child := range m.step.Children() {
		switch {
		case child.Time >= m.end():
			return differ, unexplained
		case child.Role() == program.Entry:
			differ = s.compareResults(child) || differ
		case child.Role() != program.Read:
		case !child.Peer().Exists():
			for _, write := range s.history.lastWrites(child) {
				differ = !s.Intact(m.step.Trace.Side, m.step.Site()) && s.follow(write) || differ
			}
		case child.Differs() && s.followOddWriters(child):
			differ = true
		case child.Differs():
			unexplained = append(unexplained, child)
		}
	}
	return differ, unexplained
}

func (s *slicer) compareResults(call trace.Node) (differ bool) {
	if !call.Peer().Exists() && !s.isNew(call) {
		return !s.Intact(call.Trace.Side, call.Parent().Site()) && s.inputsOf(moment{call.Parent(), call})
	}
	for child := range call.Children() {
		if child.Role() == program.Result {
			differ = s.follow(child) || differ
		}
	}
	return differ
}

// followOddWriters goes on from the writes behind a read that differ, or that only one run makes.
func (s *slicer) followOddWriters(read trace.Node) (found bool) {
	for _, write := range append(s.history.lastWrites(read), s.history.lastWrites(read.Peer())...) {
		if isOdd(write) {
			s.value(write)
			found = true
		}
		if intrudes(write) && !slices.ContainsFunc(s.writes, func(w Write) bool { return w.Node == write }) {
			c := s.add(Outside, onSideB(read).Parent(), onSideB(read), true)
			c.Read, c.time = c.Shows.Site(), 0 // it leads the write
		}
	}
	return found
}

// intrudes reports whether a node lies in an outermost call that only its run makes.
func intrudes(n trace.Node) bool {
	for n.Parent().Exists() {
		n = n.Parent()
	}
	return !n.Peer().Exists()
}

// followWriters goes on from the last writes behind a read, if those are not peers. Then
// one of them went to another place, or came at another time.
func (s *slicer) followWriters(read trace.Node) (found bool) {
	writes := [2][]trace.Node{s.history.lastWrites(read), s.history.lastWrites(read.Peer())}
	for side := range writes {
		for _, write := range writes[side] {
			if !slices.Contains(writes[1-side], write.Peer()) {
				s.value(write)
				s.addMoved(write)
				found = true
			}
		}
	}
	return found
}

func (s *slicer) addMoved(n trace.Node) {
	for n = n.Parent(); n.Exists(); n = n.Parent() {
		if s.Moved(n.Trace.Side, n.Site()) {
			s.add(Moved, onSideB(n), trace.Node{}, true)
		}
	}
}

// followValue goes on from where the same two numbers were last seen. They may have come
// here in a copy that has no probe.
func (s *slicer) followValue(read trace.Node) (found bool) {
	earlier := s.history.sameDifference(read)
	if earlier.Exists() {
		s.value(earlier)
	}
	return earlier.Exists()
}

// followIterator goes on from the call by which a probed function has begun an iteration.
func (s *slicer) followIterator(iteration trace.Node) (found bool) {
	yield := iteration.Previous()
	if !iteration.Parent().Site().OverFunc || yield.Call() == iteration.Call() {
		return false
	}
	for yield.Call().Parent().Exists() && !yield.Role().IsStep() {
		yield = yield.Parent()
	}
	s.push(moment{step: yield}, trace.Node{})
	return yield.Call().Time > iteration.Parent().Time
}
