package why

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/kbot-replay/kbot-replay/sim/state"
)

// link is how closely the effect of a setting matches the desync.
type link int

const (
	unrelated  link = iota
	sameFields      // it changes a field in which the files differ, but earlier; or it kills the engine at the bad tick
	atBadTick       // it first changes such a field at the bad tick
)

// dependence is a pair of runs that differ because of one change in their settings.
type dependence struct {
	control, varied *course
	tick            uint32 // at which they part; for atBadTick, in the fields of the desync
	changes         []Change
	link            link
	repeats         [2][]*outcome // of the two settings
}

func (d *dependence) kind() Kind {
	control, varied := d.control.setting, d.varied.setting
	if varied.randomised || varied.tunable != control.tunable {
		return AddressOrder
	}
	return Uninitialised
}

var errUnstable = errors.New("the runs of the control differ")

// findDependence returns the setting whose effect is the most like the desync, or nil if none has an effect.
// A fill wins a tie, since the contents of unset memory also depend on where it lies.
func (m *memorySearch) findDependence(ctx context.Context) (best *dependence, err error) {
	for _, screen := range []func(context.Context) *dependence{m.screenFills, m.screenRandomisation, m.screenLayouts} {
		d := screen(ctx)
		if d == nil || best != nil && d.link <= best.link {
			continue
		}
		confirmed, err := m.confirm(ctx, d)
		if err != nil {
			return nil, err
		}
		if confirmed {
			best = d
			m.dependsOnRandomisation = m.dependsOnRandomisation || d.varied.setting.randomised
		}
		if confirmed && d.link == atBadTick {
			return best, nil
		}
	}
	if best == nil && !m.bothRepeat() && !m.side.isFlaky() {
		return m.tryOtherFills(ctx)
	}
	return best, nil
}

func (m *memorySearch) screenFills(ctx context.Context) *dependence {
	var settings []memorySetting
	for _, fill := range usualFills {
		settings = append(settings, m.control.setting.filledWith(fill))
	}
	return m.screen(ctx, m.control, settings...)
}

// tryOtherFills is for a value that matters only if it equals some constant.
func (m *memorySearch) tryOtherFills(ctx context.Context) (*dependence, error) {
	const mostTime = 5 * time.Second
	deadline := time.Now().Add(mostTime)
	for fill := 0; fill < math.MaxUint8 && time.Now().Before(deadline); fill++ {
		d := m.screen(ctx, m.control, m.control.setting.filledWith(fill))
		if d == nil {
			continue
		}
		if confirmed, err := m.confirm(ctx, d); confirmed || err != nil {
			return d, err
		}
	}
	return nil, nil
}

func (m *memorySearch) screenRandomisation(ctx context.Context) *dependence {
	if m.process.randomised { // the control is no different
		return nil
	}
	setting := m.control.setting
	setting.name, setting.randomised = "with random addresses", true
	const fewestRuns, mostRuns = 5, 60
	runs := fewestRuns
	if m.side.isFlaky() {
		runs = mostRuns
	}
	deadline := time.Now().Add(trialTime)
	for i := 0; i < runs && (i < fewestRuns || time.Now().Before(deadline)); i++ {
		if d := m.screen(ctx, m.control, setting); d != nil {
			return d
		}
	}
	return nil
}

// screenLayouts is for a sort by address, which randomisation does not change: that moves the whole heap.
func (m *memorySearch) screenLayouts(ctx context.Context) *dependence {
	merged, mapped := m.control.setting, m.control.setting
	merged.name, merged.tunable = "with freed blocks merged", "glibc.malloc.mxfast=0"
	mapped.name, mapped.tunable = "with each block mapped apart", "glibc.malloc.mmap_threshold=0"
	return m.screen(ctx, m.control, merged, mapped)
}

// screen runs each setting once. Of those that differ from the control, it returns the one with the best link.
func (m *memorySearch) screen(ctx context.Context, control *course, settings ...memorySetting) (best *dependence) {
	for _, setting := range settings {
		d := m.compare(ctx, control, m.run(ctx, setting, m.tick, control))
		if d != nil && (best == nil || d.link > best.link) {
			best = d
		}
		if best != nil && best.link == atBadTick {
			break
		}
	}
	return best
}

// rowKeys matches what tells a path from its field, as in unit[17].health.
var rowKeys = regexp.MustCompile(`\[[^]]*\]`)

// compare returns nil if a run does not differ from its control. An engine that dies when its blocks are
// moved shows nothing about their order, so that is no difference either.
func (m *memorySearch) compare(ctx context.Context, control, varied *course) *dependence {
	if varied.equals(control) || varied.outcome.failed {
		return nil
	}
	d := &dependence{control: control, varied: varied, tick: varied.partsFrom(control)}
	if varied.kept.Schema == nil {
		if d.kind() == AddressOrder {
			return nil
		}
		if d.tick == m.tick {
			d.link = sameFields
		}
		return d
	}
	d.changes = m.changesAt(ctx, d.tick, control, varied)
	switch {
	case d.tick == m.tick && (m.touchesDesync(d.changes) || len(m.report.Diff.Fields) == 0):
		d.link = atBadTick
	case m.touchesDesync(d.changes):
		d.link = sameFields
	case d.tick < m.tick && !varied.setting.randomised: // a second fault may have come first, in other fields
		changes := m.changesAt(ctx, m.tick, control, varied)
		if m.touchesDesync(changes) && !m.touchesDesync(m.changesAt(ctx, m.tick-1, control, varied)) {
			d.tick, d.changes, d.link = m.tick, changes, atBadTick
		}
	}
	return d
}

// changesAt returns how two courses differ at a tick. It runs a course again unless that has kept the state.
func (m *memorySearch) changesAt(ctx context.Context, tick uint32, courses ...*course) []Change {
	var states [2]state.Snapshot
	for i, c := range courses {
		if c.keptTick != tick {
			c = m.run(ctx, c.setting, tick, nil)
		}
		if c.kept.Schema == nil {
			return nil
		}
		states[i] = c.kept
	}
	return m.describeChanges(ctx, pairedRun{side: m.side, config: m.side.timeline.fromStart(tick)}, states)
}

// touchesDesync reports whether some change is in a field in which the two files differ.
func (m *memorySearch) touchesDesync(changes []Change) bool {
	return slices.ContainsFunc(changes, func(c Change) bool {
		return slices.Contains(m.report.Diff.Fields, rowKeys.ReplaceAllString(c.Path, ""))
	})
}

// neededDeviations is how often a setting must differ from its control, while that never differs from itself.
// A build that is flaky for another reason passes that less than once in a thousand times.
const neededDeviations = 12

// confirm repeats the two runs of a dependence side by side. They start in the order of the Thue-Morse
// sequence, so that neither a clock nor a process id can keep step with the setting.
func (m *memorySearch) confirm(ctx context.Context, d *dependence) (bool, error) {
	const mostRounds = 400
	settings := [2]memorySetting{d.control.setting, d.varied.setting}
	deadline := time.Now().Add(trialTime)
	for round, deviations := 0, 0; deviations < neededDeviations; round++ {
		isLate := round >= 4*neededDeviations && time.Now().After(deadline)
		if round == mostRounds || isLate {
			return false, nil
		}
		var both [2]*course
		var running sync.WaitGroup
		for turn := range both {
			i := (bits.OnesCount(uint(round)) + turn) % 2
			running.Go(func() { both[i] = m.run(ctx, settings[i], m.tick, d.control) })
		}
		running.Wait()
		if !both[0].equals(d.control) {
			return false, errUnstable
		}
		for i, c := range both {
			d.repeats[i] = append(d.repeats[i], c.outcome)
		}
		if !both[1].equals(d.control) {
			deviations++
		}
		if settings[1].randomised && d.link < atBadTick { // each such run may part at another tick
			d.prefer(m.compare(ctx, d.control, both[1]))
		}
	}
	return true, nil
}

// prefer takes over another run of the same setting, if that has a better link. It may be nil.
func (d *dependence) prefer(other *dependence) {
	if other != nil && other.link > d.link {
		other.repeats = d.repeats
		*d = *other
	}
}

func (m *memorySearch) addTrials(d *dependence) {
	m.addTrial(d.control.setting.name, m.side, d.repeats[0]...)
	m.addTrial(d.varied.setting.name, m.side, d.repeats[1]...)
}

func (m *memorySearch) describeDependence(d *dependence) string {
	effect := "gives another state"
	if d.varied.kept.Schema == nil {
		effect = "crashes"
	}
	return fmt.Sprintf("%s %s at tick %d when it is run %s.",
		capital(m.side.build.name), effect, d.tick, d.varied.setting.name)
}
