package why

import (
	"context"
	"fmt"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// disturbance is something that the recorder's process may have done besides the match.
type disturbance struct {
	kind    Kind
	name    string
	earlier []*replay.Header
	disturb func(replay.Capabilities) error
}

// singleBots is how many of a match's sides are each tried as the only one with a bot.
const singleBots = 4

func bots(name string, sides ...int) disturbance {
	think := func(can replay.Capabilities) error { return can.Think(sides) }
	return disturbance{kind: OutsideWriter, name: name, disturb: think}
}

func (s *search) disturbances(side *builtSide) (list []disturbance) {
	if side.can().Think != nil {
		list = append(list, bots("with bots"))
	}
	if side.can().Query != nil {
		query := func(can replay.Capabilities) error { return can.Query() }
		list = append(list, disturbance{kind: OutsideWriter, name: "with queries", disturb: query})
	}
	h := side.timeline.header()
	list = append(list, disturbance{kind: Leftover, name: "after the same match", earlier: []*replay.Header{h}})
	if driver, ok := s.Driver.(variantDriver); ok && s.Driver.Name() == h.Engine {
		variants, _ := driver.Variants(h) // a match that this build cannot read has none
		for i := range variants {
			name := fmt.Sprintf("after another match (%d)", i+1)
			list = append(list, disturbance{kind: Leftover, name: name, earlier: variants[i : i+1]})
		}
	}
	return list
}

// isDisturbed looks for a disturbance under which a side's build gives its recorded state. What the
// recorder's process did is not on record, so it settles for one that changes the same fields.
func (s *search) isDisturbed(ctx context.Context, side *builtSide) bool {
	if !s.missesBadTick(side) {
		return false
	}
	s.progress("disturbing %s", side.build.name)
	plain := *side.trials[0][0]
	var found *disturbance
	var run *outcome
	for queue := s.disturbances(side); len(queue) > 0 && (found == nil || !run.reproduced); queue = queue[1:] {
		config := plain.config
		config.earlier, config.disturb = queue[0].earlier, queue[0].disturb
		o := s.run(ctx, side.build.executable, config)
		s.addTrial(queue[0].name, side, o)
		changed := !o.failed && !o.crashed && o.ending != plain.ending
		if o.reproduced || changed && found == nil && s.changesSameFields(ctx, side, o) {
			found, run = &queue[0], o
		}
		for n := 0; changed && queue[0].name == "with bots" && n < singleBots; n++ {
			queue = append(queue, bots(fmt.Sprint("with a bot on side ", n), n))
		}
	}
	if found == nil {
		return false
	}
	s.blame(found.kind, side)
	if run.reproduced {
		s.finding("%s reproduces %s only %s.", capital(side.build.name), side.letter(), found.name)
	} else {
		s.finding("%s does not reproduce %s. Run %s, it changes the same fields at tick %d.",
			capital(side.build.name), side.letter(), found.name, run.tick)
	}
	plain.config.until, run.config.until = run.tick, run.tick
	s.examine(ctx, runPair{runs: [2]pairedRun{{"a plain run", side, plain.config}, {found.name, side, run.config}}})
	return true
}

// changesSameFields reports whether a disturbed run differs from a plain one in any of the
// fields in which the two sides do. Where the files name none, it must do so at the same tick.
func (s *search) changesSameFields(ctx context.Context, side *builtSide, disturbed *outcome) bool {
	fields := s.report.Diff.Fields
	if len(fields) == 0 {
		return disturbed.tick == s.tick
	}
	plain := s.run(ctx, side.build.executable, side.timeline.fromStart(disturbed.tick))
	if plain.step == nil {
		return false
	}
	for c := range state.Diff(plain.step.After, disturbed.step.After) {
		if slices.Contains(fields, c.Path.Table+"."+c.Path.Field) {
			return true
		}
	}
	return false
}

// How many ticks after the bad one a build must match its file, to show that the two differ in nothing
// else, and how many are run at most.
const (
	minFollowed = 30
	maxFollowed = 1000
)

// hasOutsideWriter examines a side that no trial has reproduced. That points to an outside writer, but
// only with evidence that the build is the one that made the file.
func (s *search) hasOutsideWriter(ctx context.Context, side *builtSide) bool {
	if !s.missesBadTick(side) || side.buildMismatch() != "" || s.filesShowOtherCode() {
		return false
	}
	followed := s.ticksMatchedAfter(ctx, side)
	if followed < minFollowed {
		return false
	}
	s.finding("%s never gives %s's state of tick %d, but follows the %d ticks after it.",
		capital(side.build.name), side.letter(), s.tick, followed)
	s.finding("That is an outside writer only if this is the very build that recorded %s.", side.letter())
	s.blame(OutsideWriter, side)
	return true
}

// ticksMatchedAfter gives a side's build the recorded state of the bad tick. It returns for how many
// ticks the build then matches the file, or 0 if it diverges again.
func (s *search) ticksMatchedAfter(ctx context.Context, side *builtSide) uint32 {
	config := side.trials[len(side.trials)-1][0].config
	session, err := s.begin(ctx, side.build.executable, config)
	if err != nil {
		return 0
	}
	defer session.Close()
	if session.AdvanceTo(ctx, s.tick) != nil {
		return 0
	}
	own := side.timeline.own.stretch()
	mender := replay.NewPlayhead(own, session.engine)
	if mender.Restore(s.tick, session.engine.State()) != nil {
		return 0
	}
	if _, err := mender.Mend(); err != nil {
		return 0
	}
	rest := side.timeline.fromState(s.tick, session.engine.State(), min(own.Last(), s.tick+maxFollowed))
	o := s.run(ctx, side.build.executable, rest)
	s.addTrial("on from the recorded state", side, o)
	if !o.reproduced {
		return 0
	}
	return o.tick - s.tick
}

// variantDriver is a [replay.Driver] that can make other matches out of one. A trial plays one first,
// to see whether anything outlives a match.
type variantDriver interface {
	// Variants returns matches that can take the same orders, and in which as much as
	// possible has the same name and another value.
	Variants(h *replay.Header) ([]*replay.Header, error)
}
