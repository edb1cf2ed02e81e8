package blame

import (
	"math"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay/why/internal/program"
)

// maxSteps bounds how many steps one search looks at.
const maxSteps = 50_000

// slicer searches backwards from values that differ, and collects causes. Its methods named follow...
// queue the steps that a difference comes from, and report whether they have found any.
type slicer struct {
	*program.Matching
	flaky      bool
	history    *history
	writes     []Write // of differing fields
	fromWrites bool    // the search has started from those writes
	budget     int     // how many more steps it may visit

	pending        []visit
	seen           map[point]bool
	differingInput map[point]bool // the cache of hasDifferingInput
	causes         []Cause
}

// point is a step up to one of the calls that it makes, or up to its end if call is none.
type point struct{ step, call Node }

// end returns the time from which on nothing is an input of the point.
func (m point) end() int32 {
	if m.call.Exists() {
		return m.call.time
	}
	return math.MaxInt32
}

// peer returns the same point of the other run.
func (m point) peer() point {
	other := point{step: m.step.Peer()}
	if m.call.Exists() {
		other.call = m.call.Peer()
	}
	return other
}

// visit is a point in the queue, with the value that has led to it.
type visit struct {
	point
	value Node
}

// sides returns a node and its peer as those of a and b.
func sides(n Node) (a, b Node) {
	if n.Side() == 0 {
		return n, n.Peer()
	}
	return n.Peer(), n
}

func (s *slicer) add(reason Reason, step, value Node, equalInputs bool) *Cause {
	c := Cause{Reason: reason, Step: step, Value: value, EqualInputs: equalInputs, ReachesState: s.fromWrites}
	c.time = timeOnSideB(step)
	if value.Exists() && value.time > step.time && value.trace == step.trace && reason != OneSided {
		c.time = timeOnSideB(value)
	}
	s.causes = append(s.causes, c)
	return &s.causes[len(s.causes)-1]
}

func (s *slicer) push(m point, value Node) {
	if m.step.Exists() && !s.seen[m] {
		s.seen[m] = true
		s.pending = append(s.pending, visit{m, value})
	}
}

// pushValue queues the step that has produced a value which differs, or which only one run has.
func (s *slicer) pushValue(v Node) {
	step := v.Parent()
	switch v.role() {
	case program.Parameter:
		s.push(point{step.Parent(), step}, v)
	case program.Result:
		for _, call := range []Node{step, step.Peer()} {
			if call.Exists() {
				s.push(s.history.returnPoint(call), v)
			}
		}
	default:
		s.push(point{step: step}, v)
	}
}

func (s *slicer) run() {
	for ; len(s.pending) > 0 && s.budget > 0; s.budget-- {
		v := s.pending[len(s.pending)-1]
		s.pending = s.pending[:len(s.pending)-1]
		if v.step.Peer().Exists() {
			s.explainPaired(v)
		} else {
			s.explainUnpaired(v)
		}
		if s.flaky {
			s.findGoroutines(v.step)
		}
	}
	s.pending = nil
}

// explainPaired examines a step that both runs have, and that gave a different result in each.
func (s *slicer) explainPaired(v visit) {
	s.seen[v.peer()] = true
	a, b := sides(v.step)
	edited := s.Changed(a.Site(), b.Site())
	in := s.compareInputs(v.point, edited)
	equalInputs := !in.differ && len(in.outside) == 0
	for _, read := range in.outside {
		s.explainOutside(read)
	}
	switch {
	case edited:
		if equalInputs {
			s.addNewCode(v)
		}
		s.add(Edited, b, onSideB(v.value), equalInputs).Edit = s.EditOf(a.Site(), b.Site())
	case equalInputs && b.role() == program.Iteration && b.Parent().Site().OverMap:
		s.add(MapOrder, b, onSideB(v.value), true)
	case equalInputs && !s.explainByGlobals(v) && !s.explainUnprobedRead(v):
		s.add(Unequal, b, onSideB(v.value), true)
	}
	for n := b; n.Exists() && s.Edited(); n = n.Parent() {
		if n.match().Moved && in.reordered {
			s.add(Moved, n, Node{}, true)
		}
	}
}

func onSideB(n Node) Node {
	if n.Exists() && n.Side() == 0 && n.Peer().Exists() {
		return n.Peer()
	}
	return n
}

// explainOutside examines a read that differs, though no write in the traces does.
func (s *slicer) explainOutside(read Node) {
	a, b := sides(read)
	if ofA, ofB := a.Site().Members, b.Site().Members; len(ofA) > 0 && len(ofB) > 0 {
		if edit, found := s.EditOfVariable(ofA[0], ofB[0]); found && ofB[0].Global {
			s.add(Edited, b.Parent(), b, true).Edit = edit
			return
		}
	}
	s.add(Outside, b.Parent(), b, true).Read = b.Site()
}

// explainUnprobedRead reports whether a step has a read without a probe. If so, it queues the last
// write behind that read, or else takes the read for a cause.
func (s *slicer) explainUnprobedRead(v visit) bool {
	a, b := sides(v.step)
	if a.Site().Unprobed == nil || b.Site().Unprobed == nil {
		return false
	}
	followed := false
	for _, step := range []Node{a, b} {
		if write := s.history.lastEntry(step.Site().Unprobed, step); write.Exists() && isUnmatched(write) {
			s.pushValue(write)
			followed = true
		}
	}
	if !followed {
		s.add(Outside, b, onSideB(v.value), true).Read = b.Site().Unprobed
	}
	return true
}

// explainByGlobals reports whether a step names a package-level variable that has been edited.
func (s *slicer) explainByGlobals(v visit) (found bool) {
	a, b := sides(v.step)
	for i := range min(len(a.Site().Globals), len(b.Site().Globals)) {
		if edit, edited := s.EditOfVariable(a.Site().Globals[i], b.Site().Globals[i]); edited {
			s.add(Edited, b, onSideB(v.value), true).Edit = edit
			found = true
		}
	}
	return found
}

// addNewCode adds as causes the steps of new helpers and new variables that an edited step uses,
// unless they have merely been extracted from the other side's version of that step.
func (s *slicer) addNewCode(v visit) {
	for _, m := range []point{v.point, v.peer()} {
		var steps []Node
		for callee := range m.step.Children() {
			if callee.role() == program.Entry && callee.isNew() && callee.time < m.end() {
				steps = append(steps, s.history.returnPoint(callee).step)
			}
		}
		for _, variable := range m.step.Site().Uses {
			if set := s.history.lastSet(m.step, variable); set.Exists() {
				steps = append(steps, set.Parent())
			}
		}
		for _, step := range steps {
			if step.Exists() && step.isNew() && !program.Extracted(step.Site(), m.step.Peer().Site()) {
				s.add(OneSided, step, v.value, true)
			}
		}
	}
}

// explainUnpaired examines a step that only one run has, and looks for where the runs forked.
func (s *slicer) explainUnpaired(v visit) {
	n := v.step
	var passed []Node // the steps of this run since the fork
	last := Node{}    // the last step that both runs have
	for !last.Exists() {
		var since []Node
		last, since = s.history.lastShared(n)
		passed = append(slices.DeleteFunc(since, func(step Node) bool { return !isControlFlow(step) }), passed...)
		passed = append(passed, n)
		call := n.Call()
		switch {
		case last.Exists():
		case !call.Parent().Exists():
			s.add(Intrusion, v.step, v.value, true)
			return
		case call.Parent().Peer().Exists() && !call.isNew():
			s.push(point{call.Parent(), call}, Node{})
			return
		case !call.isNew():
			passed = nil
			fallthrough
		default:
			n = call.Parent()
			if n.Peer().Exists() {
				last = n
			}
		}
	}
	s.explainFork(last, passed, v.value)
}

// isControlFlow reports whether a step can choose what runs next.
func isControlFlow(step Node) bool {
	role := step.role()
	return role == program.Branch || role == program.Jump || role == program.Loop
}

// explainFork examines the last step that two runs share, and what each does next. Passed is what
// one of them does.
func (s *slicer) explainFork(last Node, passed []Node, value Node) {
	branched := s.followBranch(last)
	others := s.history.unpairedAfter(last.Peer())
	others = slices.DeleteFunc(others, func(step Node) bool { return !isControlFlow(step) })
	explained := branched
	for _, step := range append(passed, others...) {
		switch match := step.match(); {
		case match.Partner == nil:
			differ := s.hasDifferingInput(point{step: step})
			s.add(OneSided, step, value, !branched && !differ)
			explained = true
		case step.role() == program.Branch && !match.Intact() && !branched: // the start of a case
			side, pair := step.Side(), [2]*program.Site{step.Site(), match.Partner}
			differ := s.hasDifferingInput(point{step: last})
			s.add(Edited, step, Node{}, !differ).Edit = s.EditOf(pair[side], pair[1-side])
		}
	}
	if branched && len(passed) > 0 && !s.Edited() {
		s.add(Taken, passed[len(passed)-1], value, false)
	}
	if !explained {
		s.followUnprobedChoice(last, passed)
	}
}

// followBranch follows a step that both runs have, if the traces show that it sent them different ways.
func (s *slicer) followBranch(last Node) bool {
	for child := range last.Children() {
		if child.role() == program.Outcome && child.differs() {
			s.pushValue(child)
			return true
		}
	}
	if a, b := sides(last); last.role() == program.Jump && s.Changed(a.Site(), b.Site()) {
		s.push(point{step: last}, Node{})
		return true
	}
	return false
}

// followUnprobedChoice queues a step whose choice has no probe: a switch, a range that ends
// sooner on one side, or a call that the other run has folded.
func (s *slicer) followUnprobedChoice(last Node, passed []Node) {
	if last.role() == program.Entry {
		s.push(point{last.Parent(), last}, Node{})
		return
	}
	for _, step := range append(passed, s.history.unpairedAfter(last.Peer())...) {
		for n := step; n.role() != program.Entry; n = n.Parent() {
			if n.role() == program.Iteration && !n.Peer().Exists() && n.Parent().Peer().Exists() {
				s.push(point{step: n.Parent()}, Node{})
				return
			}
		}
	}
	s.push(point{step: last}, Node{})
}

// findGoroutines adds as causes the steps that have started goroutines in any caller of a step.
func (s *slicer) findGoroutines(step Node) {
	for call := step.Call(); call.Parent().Exists() && !s.seen[point{call: call}]; call = call.Parent().Call() {
		s.seen[point{call: call}] = true
		for _, earlier := range s.history.callOf(call.Parent().Call()).steps {
			if earlier.Site().Spawns && earlier.time < call.time {
				s.add(Goroutines, earlier, Node{}, true)
			}
		}
	}
}
