package blame

import (
	"math"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay/why/internal/match"
	"github.com/kbot-replay/kbot-replay/replay/why/internal/program"
	"github.com/kbot-replay/kbot-replay/replay/why/internal/trace"
)

// maxSteps bounds how many steps one search looks at.
const maxSteps = 50_000

// slicer goes back from values that differ.
type slicer struct {
	*match.Matching
	Options
	history  *history
	writes   []Write // of differing fields
	reaching bool
	budget   int

	pending []visit
	seen    map[moment]bool
	tainted map[moment]bool // the answers of inputsOf
	causes  []Cause
}

// moment is a step, up to one of the calls that it makes or else to its end.
type moment struct{ step, call trace.Node }

// end returns the time from which on nothing is an input of the moment.
func (m moment) end() int32 {
	if m.call.Exists() {
		return m.call.Time
	}
	return math.MaxInt32
}

// peer returns the same moment of the other run.
func (m moment) peer() moment {
	other := moment{step: m.step.Peer()}
	if m.call.Exists() {
		other.call = m.call.Peer()
	}
	return other
}

type visit struct {
	moment
	shows trace.Node
}

func newSlicer(m *match.Matching, traces [2]*trace.Trace, o Options) *slicer {
	return &slicer{
		Matching: m, Options: o, history: newHistory(traces), budget: maxSteps,
		seen: map[moment]bool{}, tainted: map[moment]bool{},
	}
}

func (s *slicer) isNew(n trace.Node) bool { return s.Class(n.Trace.Side, n.Site()) == 0 }

// sides returns a node and its peer as those of a and b.
func sides(n trace.Node) (a, b trace.Node) {
	if n.Trace.Side == 0 {
		return n, n.Peer()
	}
	return n.Peer(), n
}

func (s *slicer) add(reason Reason, step, shows trace.Node, firm bool) *Cause {
	c := Cause{Reason: reason, Step: step, Shows: shows, Firm: firm, Reaches: s.reaching, time: clock(step)}
	if shows.Exists() && shows.Time > step.Time && shows.Trace == step.Trace && reason != OneSided {
		c.time = clock(shows)
	}
	s.causes = append(s.causes, c)
	return &s.causes[len(s.causes)-1]
}

func (s *slicer) push(m moment, shows trace.Node) {
	if m.step.Exists() && !s.seen[m] {
		s.seen[m] = true
		s.pending = append(s.pending, visit{m, shows})
	}
}

// value goes on from a value that differs, or that only one run has.
func (s *slicer) value(v trace.Node) {
	step := v.Parent()
	switch v.Role() {
	case program.Parameter:
		s.push(moment{step.Parent(), step}, v)
	case program.Result:
		for _, call := range []trace.Node{step, step.Peer()} {
			if call.Exists() {
				s.push(s.history.ending(call), v)
			}
		}
	default:
		s.push(moment{step: step}, v)
	}
}

func (s *slicer) run() {
	for ; len(s.pending) > 0 && s.budget > 0; s.budget-- {
		v := s.pending[len(s.pending)-1]
		s.pending = s.pending[:len(s.pending)-1]
		if v.step.Peer().Exists() {
			s.explain(v)
		} else {
			s.fork(v)
		}
		if s.Flaky {
			s.findGoroutines(v.step)
		}
	}
	s.pending = nil
}

// explain looks at a step that both runs have, and that did something else in each.
func (s *slicer) explain(v visit) {
	s.seen[v.peer()] = true
	a, b := sides(v.step)
	edited := s.Changed(a.Site(), b.Site())
	in := s.compareInputs(v.moment, edited)
	firm := !in.differ && len(in.outside) == 0
	for _, read := range in.outside {
		s.explainOutside(read)
	}
	switch {
	case edited:
		if firm {
			s.addNewCode(v)
		}
		s.add(Edited, b, onSideB(v.shows), firm).Edit = s.EditOf(a.Site(), b.Site())
	case firm && b.Role() == program.Iteration && b.Parent().Site().OverMap:
		s.add(MapOrder, b, onSideB(v.shows), true)
	case firm && !s.explainByTables(v) && !s.explainUnseen(v):
		s.add(Unequal, b, onSideB(v.shows), true)
	}
	for n := b; n.Exists() && s.Edited; n = n.Parent() {
		if s.Moved(1, n.Site()) && in.reordered {
			s.add(Moved, n, trace.Node{}, true)
		}
	}
}

func onSideB(n trace.Node) trace.Node {
	if n.Exists() && n.Trace.Side == 0 && n.Peer().Exists() {
		return n.Peer()
	}
	return n
}

// explainOutside looks at a read that differs, though no write in the traces does.
func (s *slicer) explainOutside(read trace.Node) {
	a, b := sides(read)
	if ofA, ofB := a.Site().Members, b.Site().Members; len(ofA) > 0 && len(ofB) > 0 {
		if edit, found := s.EditOfVariable(ofA[0], ofB[0]); found && ofB[0].Global {
			s.add(Edited, b.Parent(), b, true).Edit = edit
			return
		}
	}
	s.add(Outside, b.Parent(), b, true).Read = b.Site()
}

// explainUnseen reports whether a step has a read without a probe, and goes on from that.
func (s *slicer) explainUnseen(v visit) bool {
	a, b := sides(v.step)
	if a.Site().Unseen == nil || b.Site().Unseen == nil {
		return false
	}
	followed := false
	for _, step := range []trace.Node{a, b} {
		if write := s.history.lastEntry(step.Site().Unseen, step); write.Exists() && isOdd(write) {
			s.value(write)
			followed = true
		}
	}
	if !followed {
		s.add(Outside, b, onSideB(v.shows), true).Read = b.Site().Unseen
	}
	return true
}

// explainByTables reports whether a step names a package-level variable that has been edited.
func (s *slicer) explainByTables(v visit) (found bool) {
	a, b := sides(v.step)
	for i := range min(len(a.Site().Globals), len(b.Site().Globals)) {
		if edit, edited := s.EditOfVariable(a.Site().Globals[i], b.Site().Globals[i]); edited {
			s.add(Edited, b, onSideB(v.shows), true).Edit = edit
			found = true
		}
	}
	return found
}

// addNewCode adds the steps of new helpers and new variables that an edited step draws on,
// unless they only hold a part of what the other side has in that step.
func (s *slicer) addNewCode(v visit) {
	for _, m := range []moment{v.moment, v.peer()} {
		var steps []trace.Node
		for callee := range m.step.Children() {
			if callee.Role() == program.Entry && s.isNew(callee) && callee.Time < m.end() {
				steps = append(steps, s.history.ending(callee).step)
			}
		}
		for _, variable := range m.step.Site().Uses {
			if set := s.history.lastSet(m.step, variable); set.Exists() {
				steps = append(steps, set.Parent())
			}
		}
		for _, step := range steps {
			if step.Exists() && s.isNew(step) && !match.Extracted(step.Site(), m.step.Peer().Site()) {
				s.add(OneSided, step, v.shows, true)
			}
		}
	}
}

// fork looks at a step that only one run has, for where the two parted.
func (s *slicer) fork(v visit) {
	n := v.step
	var passed []trace.Node // the steps of this run since the parting
	last := trace.Node{}    // that both runs have
	for !last.Exists() {
		var since []trace.Node
		last, since = s.history.lastShared(n)
		passed = append(slices.DeleteFunc(since, func(step trace.Node) bool { return !decides(step) }), passed...)
		passed = append(passed, n)
		call := n.Call()
		switch {
		case last.Exists():
		case !call.Parent().Exists():
			s.add(Intrusion, v.step, v.shows, true)
			return
		case call.Parent().Peer().Exists() && !s.isNew(call):
			s.push(moment{call.Parent(), call}, trace.Node{})
			return
		case !s.isNew(call):
			passed = nil
			fallthrough
		default:
			n = call.Parent()
			if n.Peer().Exists() {
				last = n
			}
		}
	}
	s.parted(last, passed, v.shows)
}

// decides reports whether a step can choose what runs next.
func decides(step trace.Node) bool {
	role := step.Role()
	return role == program.Branch || role == program.Jump || role == program.Loop
}

// parted looks at the last step that two runs share, and at what each does next.
func (s *slicer) parted(last trace.Node, passed []trace.Node, shows trace.Node) {
	branched := s.branched(last)
	others := s.history.alone(last.Peer())
	others = slices.DeleteFunc(others, func(step trace.Node) bool { return !decides(step) })
	explained := branched
	for _, step := range append(passed, others...) {
		side, site := step.Trace.Side, step.Site()
		switch partner := s.Partner(side, site); {
		case partner == nil:
			differ := s.inputsOf(moment{step: step})
			s.add(OneSided, step, shows, !branched && !differ)
			explained = true
		case site.Role == program.Branch && !s.Intact(side, site) && !branched: // the start of a case
			pair := [2]*program.Site{site, partner}
			s.add(Edited, step, trace.Node{}, !s.inputsOf(moment{step: last})).Edit = s.EditOf(pair[side], pair[1-side])
		}
	}
	if branched && len(passed) > 0 && !s.Edited {
		s.add(Taken, passed[len(passed)-1], shows, false)
	}
	if !explained {
		s.partedUnseen(last, passed)
	}
}

// branched reports whether a step that both runs have is seen to send them different ways,
// and goes on from it if so.
func (s *slicer) branched(last trace.Node) bool {
	for child := range last.Children() {
		if child.Role() == program.Outcome && child.Differs() {
			s.value(child)
			return true
		}
	}
	if a, b := sides(last); last.Role() == program.Jump && s.Changed(a.Site(), b.Site()) {
		s.push(moment{step: last}, trace.Node{})
		return true
	}
	return false
}

// partedUnseen goes on from a step whose choice has no probe: a switch, a range that ends
// sooner on one side, or a call that the other run has folded.
func (s *slicer) partedUnseen(last trace.Node, passed []trace.Node) {
	if last.Role() == program.Entry {
		s.push(moment{last.Parent(), last}, trace.Node{})
		return
	}
	for _, step := range append(passed, s.history.alone(last.Peer())...) {
		for n := step; n.Role() != program.Entry; n = n.Parent() {
			if n.Role() == program.Iteration && !n.Peer().Exists() && n.Parent().Peer().Exists() {
				s.push(moment{step: n.Parent()}, trace.Node{})
				return
			}
		}
	}
	s.push(moment{step: last}, trace.Node{})
}

// findGoroutines adds the start of goroutines by any function that a step runs under.
func (s *slicer) findGoroutines(step trace.Node) {
	for call := step.Call(); call.Parent().Exists() && !s.seen[moment{call: call}]; call = call.Parent().Call() {
		s.seen[moment{call: call}] = true
		for _, earlier := range s.history.of(call.Parent().Call()).steps {
			if earlier.Site().Spawns && earlier.Time < call.Time {
				s.add(Goroutines, earlier, trace.Node{}, true)
			}
		}
	}
}
