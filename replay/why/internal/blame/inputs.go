package blame

import (
	"slices"

	"github.com/kbot-replay/kbot-replay/replay/why/internal/program"
)

// inputs is how the inputs of a step compare in the two runs.
type inputs struct {
	differ    bool   // one differs, and its origin has been queued
	reordered bool   // one was written at another time, or to another place
	outside   []Node // the reads that differ for no reason in the traces
}

// compareInputs compares the inputs of a point that both runs have, and follows those that differ.
func (s *slicer) compareInputs(m point, edited bool) (in inputs) {
	var unexplained []Node
	for ; m.step.Peer().Exists(); m = (point{m.step.Parent(), m.step}) {
		in.differ = s.compareVariables(m, edited) || in.differ
		for _, side := range []point{m, m.peer()} {
			differ, reads := s.compareChildren(side)
			in.differ = in.differ || differ
			if side == m {
				unexplained = append(unexplained, reads...)
			}
		}
		if m.step.role() != program.Iteration {
			break
		}
		in.differ = s.followIterator(m.step) || in.differ // its inputs are also those of its loop
	}
	for _, read := range unexplained {
		switch {
		case in.differ: // so the two may have read different places
		case edited && !s.Edited(), !edited && s.followUnpairedWrites(read):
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

// compareVariables compares the plain variables that a step reads, and follows those that differ.
func (s *slicer) compareVariables(m point, edited bool) (differ bool) {
	steps := [2]Node{m.step, m.step.Peer()}
	for side, step := range steps {
		other := steps[1-side]
		for i, variable := range step.Site().Uses {
			others := other.Site().Uses
			if edited {
				i = slices.IndexFunc(others, func(d *program.Declaration) bool { return d.Name == variable.Name })
			}
			own := s.history.lastSet(step, variable)
			theirs := Node{}
			if i >= 0 && i < len(others) {
				theirs = s.history.lastSet(other, others[i])
			}
			switch {
			case !own.Exists():
			case !theirs.Exists():
				differ = s.follow(own) || differ
			case !own.Value().equal(theirs.Value()):
				differ = true
				if isUnmatched(own) || !isUnmatched(theirs) {
					s.pushValue(own)
				}
			}
		}
	}
	return differ
}

// isUnmatched reports whether the other run lacks a value, or has a different one.
func isUnmatched(v Node) bool { return !v.Peer().Exists() || v.differs() }

// follow follows a value that the reading step cannot compare, if the value stems from a difference.
func (s *slicer) follow(v Node) (differs bool) {
	step := v.Parent()
	switch {
	case v.Peer().Exists():
		differs = v.differs()
	case !step.isNew():
		differs = !step.Peer().Exists()
	case v.role() == program.Parameter:
		return s.hasDifferingInput(point{step.Parent(), step})
	case v.role() == program.Result:
		return s.hasDifferingInput(s.history.returnPoint(step))
	default:
		return s.hasDifferingInput(point{step: step})
	}
	if differs {
		s.pushValue(v)
	}
	return differs
}

// hasDifferingInput is like compareInputs, for a point that the other run need not have.
func (s *slicer) hasDifferingInput(m point) (differ bool) {
	if known, seen := s.differingInput[m]; seen || !m.step.Exists() {
		return known
	}
	s.differingInput[m] = false
	for _, variable := range m.step.Site().Uses {
		if set := s.history.lastSet(m.step, variable); set.Exists() {
			differ = s.follow(set) || differ
		}
	}
	inChildren, _ := s.compareChildren(m)
	s.differingInput[m] = differ || inChildren
	return s.differingInput[m]
}

// compareChildren compares the reads of a point and the results of its calls, and follows those that
// differ. It returns the reads that differ though their last writes do not.
func (s *slicer) compareChildren(m point) (differ bool, unexplained []Node) {
	for child := range m.step.Children() {
		switch {
		case child.time >= m.end():
			return differ, unexplained
		case child.role() == program.Entry:
			differ = s.compareResults(child) || differ
		case child.role() != program.Read:
		case !child.Peer().Exists():
			for _, write := range s.history.lastWrites(child) {
				differ = !m.step.match().Intact() && s.follow(write) || differ
			}
		case child.differs() && s.followUnmatchedWrites(child):
			differ = true
		case child.differs():
			unexplained = append(unexplained, child)
		}
	}
	return differ, unexplained
}

func (s *slicer) compareResults(call Node) (differ bool) {
	if !call.Peer().Exists() && !call.isNew() {
		return !call.Parent().match().Intact() && s.hasDifferingInput(point{call.Parent(), call})
	}
	for child := range call.Children() {
		if child.role() == program.Result {
			differ = s.follow(child) || differ
		}
	}
	return differ
}

// followUnmatchedWrites follows the writes behind a read that differ, or that only one run makes.
func (s *slicer) followUnmatchedWrites(read Node) (found bool) {
	for _, write := range append(s.history.lastWrites(read), s.history.lastWrites(read.Peer())...) {
		if isUnmatched(write) {
			s.pushValue(write)
			found = true
		}
		if isOutsideTick(write) && !slices.ContainsFunc(s.writes, func(w Write) bool { return w.Node == write }) {
			c := s.add(Outside, onSideB(read).Parent(), onSideB(read), true)
			c.Read, c.time = c.Value.Site(), 0 // so that it ranks before the write
		}
	}
	return found
}

// isOutsideTick reports whether a node lies in an outermost call that only its run makes.
func isOutsideTick(n Node) bool {
	for n.Parent().Exists() {
		n = n.Parent()
	}
	return !n.Peer().Exists()
}

// followUnpairedWrites follows the last writes behind a read, if those are not peers. Then one of
// them went to another place, or came at another time.
func (s *slicer) followUnpairedWrites(read Node) (found bool) {
	writes := [2][]Node{s.history.lastWrites(read), s.history.lastWrites(read.Peer())}
	for side := range writes {
		for _, write := range writes[side] {
			if !slices.Contains(writes[1-side], write.Peer()) {
				s.pushValue(write)
				s.addMoved(write)
				found = true
			}
		}
	}
	return found
}

func (s *slicer) addMoved(n Node) {
	for n = n.Parent(); n.Exists(); n = n.Parent() {
		if n.match().Moved {
			s.add(Moved, onSideB(n), Node{}, true)
		}
	}
}

// followValue follows the last value that differed by the same two numbers as a read. They may have
// reached the read through a copy that has no probe.
func (s *slicer) followValue(read Node) (found bool) {
	earlier := s.history.sameDifference(read)
	if earlier.Exists() {
		s.pushValue(earlier)
	}
	return earlier.Exists()
}

// followIterator follows the call of yield by which a probed iterator has begun an iteration.
func (s *slicer) followIterator(iteration Node) (found bool) {
	yield := iteration.previous()
	if !iteration.Parent().Site().OverFunc || yield.Call() == iteration.Call() {
		return false
	}
	for yield.Call().Parent().Exists() && !yield.role().IsStep() {
		yield = yield.Parent()
	}
	s.push(point{step: yield}, Node{})
	return yield.Call().time > iteration.Parent().time
}
