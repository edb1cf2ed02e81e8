package why

// The files native*.go look for faults of memory in an engine process under glibc:
//
//   - native.go decides the kind.
//   - native_runs.go runs the engine with its heap filled or moved.
//   - native_trials.go looks for such a setting that changes the result, against a control.
//   - native_valgrind.go asks Valgrind which unset values the engine uses.
//   - native_sites.go fills the blocks of one line alone, to confirm that line.
//   - native_linux.go looks at the process, and switches address randomisation off.

import (
	"context"
	"errors"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay/desync"
)

// hasMemoryFault reports whether the desync comes from memory that a side's engine has not set, or from
// the addresses of its memory. If so, it fills in the report.
func (s *search) hasMemoryFault(ctx context.Context, side *builtSide) bool {
	if !s.mayHaveMemoryFault(side) {
		return false
	}
	m := &memorySearch{search: s, side: side, other: s.sides[1-side.index]}
	if err := m.prepare(ctx); err != nil {
		s.problem("%s was not tested for unset memory or address order: %v.", capital(side.build.name), err)
		return false
	}
	s.progress("varying the memory of %s", side.build.name)
	found, err := m.findDependence(ctx)
	switch {
	case errors.Is(err, errUnstable):
		m.noteRandomAddresses()
		return false
	case found == nil:
		return m.blameUnfilledMemory(ctx)
	case found.kind() == AddressOrder:
		return m.blameAddresses(ctx, found)
	}
	return m.blameUnsetHeap(ctx, found)
}

// mayHaveMemoryFault rules out what needs no run: a Go engine, a build that the two sides share and
// that b has tested, and files whose orders are at fault.
func (s *search) mayHaveMemoryFault(side *builtSide) bool {
	diff := s.report.Diff
	switch {
	case side.spec.Engine == nil || side.engine() == nil || side.trials[0][0].failed:
		return false
	case side.can().Build().Go != "":
		return false
	case side.index == 0 && side.build == s.sides[1].build:
		return false
	}
	return diff.Cause != desync.CauseOrders && diff.Misapplied == nil
}

func (side *builtSide) isFlaky() bool { return earliestSplit(side.trials) != nil }

// bothRepeat reports whether each side's build always gives its own file. Other code would then explain
// the desync too, so a fault of memory needs better evidence.
func (m *memorySearch) bothRepeat() bool {
	return m.side.isReproduced() && m.other.isReproduced() && !m.side.isFlaky() && !m.other.isFlaky()
}

// explains reports whether a dependence on memory is the cause of this desync, and not a second fault.
func (m *memorySearch) explains(ctx context.Context, d *dependence) bool {
	if m.bothRepeat() {
		return m.explainsTwoBuilds(ctx, d)
	}
	if d.link == sameFields && d.kind() == Uninitialised && !m.side.isFlaky() {
		return !m.dependsOnEarlierMatch(ctx)
	}
	return d.link > unrelated
}

// explainsTwoBuilds takes either of two proofs. The builds agree on the bad tick once they have the same
// memory, or only this build depends on its memory and does so at that very tick.
func (m *memorySearch) explainsTwoBuilds(ctx context.Context, d *dependence) bool {
	if m.other.build == m.side.build {
		return false
	}
	var others [2]*course
	for i, own := range []*course{d.control, d.varied} {
		setting := own.setting
		setting.executable = m.other.build.executable
		others[i] = m.run(ctx, setting, m.tick, nil)
		if own.reaches(m.tick) && own.outcome.tick == m.tick && others[i].equals(own) {
			m.finding("Run %s, the two builds agree.", setting.name)
			return true
		}
	}
	return d.link == atBadTick && others[0].equals(others[1])
}

// dependsOnEarlierMatch reports whether an earlier match changes this one, even if the heap is filled.
func (m *memorySearch) dependsOnEarlierMatch(ctx context.Context) bool {
	later := m.control.setting
	later.secondMatch = true
	return !m.run(ctx, later, m.tick, nil).equals(m.control)
}

func (m *memorySearch) blameUnsetHeap(ctx context.Context, d *dependence) bool {
	uses := m.findUnsetUses(ctx)
	line, ofLine := m.confirmSite(ctx, uses, d)
	if ofLine != nil && ofLine.link > d.link { // another line's values have hidden this one's effect
		d = ofLine
	}
	if !m.explains(ctx, d) {
		m.noteUnrelated(d)
		return false
	}
	m.blameDependence(Uninitialised, d)
	if ofLine != nil {
		m.finding("Filling only the blocks from the line below changes the state too, and zeroing them undoes that.")
		m.addLine(line)
		return true
	}
	m.finding("So it reads heap memory that it has not set yet, or has already freed.")
	m.addLeads(slices.DeleteFunc(uses, func(u unsetUse) bool { return u.origin == onStack || u.cleared }), d.tick)
	return true
}

// blameAddresses first asks whether the addresses come from memory that no fill reaches, such as an unset
// variable on the stack that holds an old pointer.
func (m *memorySearch) blameAddresses(ctx context.Context, d *dependence) bool {
	if !m.explains(ctx, d) {
		m.noteUnrelated(d)
		return false
	}
	uses := slices.DeleteFunc(m.findUnsetUses(ctx), func(u unsetUse) bool {
		return u.origin == onHeap || u.tick > d.tick // the fills have shown the former to be harmless
	})
	isCause := func(u unsetUse) bool { return u.startsAt(d.tick) && (u.printed || u.origin != onStack) }
	// A pointer on the stack changes with randomisation. The rest of the heap also changes with its layout.
	suspect := slices.IndexFunc(uses, func(u unsetUse) bool { return m.dependsOnRandomisation || u.origin != onStack })
	switch {
	case slices.ContainsFunc(uses, isCause):
		m.blameDependence(Uninitialised, d)
		m.finding("On that very tick, Valgrind sees it use memory that is not set, which may hold an old address.")
		m.addLeads(uses, d.tick)
		return true
	case suspect >= 0:
		m.finding("%s depends on addresses. It also uses memory that is not set, which may hold one: %s.",
			capital(m.side.build.name), uses[suspect].place())
		return false
	}
	m.blameDependence(AddressOrder, d)
	m.finding("Look for a sort, a comparison or a hash of pointers.")
	return true
}

// blameUnfilledMemory is for an engine that no fill or move of its heap changes. Only Valgrind sees
// the stack, and the few bytes of the heap that glibc does not fill.
func (m *memorySearch) blameUnfilledMemory(ctx context.Context) bool {
	if m.side.isFlaky() || m.process.makesCode { // a virtual machine's collector reads unset words by design
		return false
	}
	if !m.process.hasDebugInfo { // as with most interpreters, in which Valgrind would only take long
		if !m.bothRepeat() {
			m.problem("Variables on the stack were not tested, since %s has no debug information.", m.side.build.name)
		}
		return false
	}
	uses := slices.DeleteFunc(m.findUnsetUses(ctx), func(u unsetUse) bool { return u.origin == onHeap })
	isCause := func(u unsetUse) bool { return u.startsAt(m.tick) && (u.printed || !m.bothRepeat()) }
	if !slices.ContainsFunc(uses, isCause) {
		if len(uses) > 0 {
			m.finding("As a lead, %s uses memory that is not set: %s.", m.side.build.name, uses[0].place())
		}
		return false
	}
	m.blame(Uninitialised, m.side)
	m.finding("At tick %d, Valgrind sees %s start to use memory that is not set, or is freed.",
		m.tick, m.side.build.name)
	m.addLeads(uses, m.tick)
	return true
}

func (m *memorySearch) blameDependence(kind Kind, d *dependence) {
	m.blame(kind, m.side)
	m.addTrials(d)
	m.finding("%s", m.describeDependence(d))
	if d.tick < m.tick {
		m.finding("That is before the files part, and in the same fields.")
	}
	if len(d.changes) > 0 {
		m.report.Runs = []string{d.control.setting.name, d.varied.setting.name}
		m.report.Changes = d.changes[:min(len(d.changes), maxChanges)]
	}
}

func (m *memorySearch) noteUnrelated(d *dependence) {
	m.finding("%s\nThat is a fault, but it is not shown to cause this desync.", m.describeDependence(d))
}

// noteRandomAddresses is for an engine whose runs differ although its heap is filled.
func (m *memorySearch) noteRandomAddresses() {
	if m.process.randomised {
		m.problem("Address randomisation cannot be switched off here, so it may be why the runs of %s differ.",
			m.side.build.name)
	}
}
