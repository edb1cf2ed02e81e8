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

// singleBots is how many sides are each tried as the only one with a bot.
const singleBots = 4

func bots(name string, sides ...int) disturbance {
	think := func(can replay.Capabilities) error { return can.Think(sides) }
	return disturbance{kind: OutsideWriter, name: name, disturb: think}
}

func (s *search) disturbances(d *side) (list []disturbance) {
	if d.can().Think != nil {
		list = append(list, bots("with bots"))
	}
	if d.can().Query != nil {
		query := func(can replay.Capabilities) error { return can.Query() }
		list = append(list, disturbance{kind: OutsideWriter, name: "with queries", disturb: query})
	}
	h := d.course.header()
	list = append(list, disturbance{kind: Leftover, name: "after the same match", earlier: []*replay.Header{h}})
	if driver, ok := s.Driver.(varier); ok && s.Driver.Name() == h.Engine {
		variants, _ := driver.Variants(h) // a match that this build cannot read has none
		for i := range variants {
			name := fmt.Sprintf("after another match (%d)", i+1)
			list = append(list, disturbance{kind: Leftover, name: name, earlier: variants[i : i+1]})
		}
	}
	return list
}

// isDisturbed looks for a disturbance that makes a side's build give its recorded state.
// What the recorder's process did is not on record, so one that changes the same fields
// is the next best.
func (s *search) isDisturbed(ctx context.Context, d *side) bool {
	if !s.isAstray(d) {
		return false
	}
	s.progress("disturbing %s", d.build.name)
	plain := d.starts[0]
	var found *disturbance
	var run runs
	for queue := s.disturbances(d); len(queue) > 0 && (found == nil || run.reproduced() == 0); queue = queue[1:] {
		p := plain.plan
		p.earlier, p.disturb = queue[0].earlier, queue[0].disturb
		o := s.run(ctx, d.build.launch, p)
		r := oneRun(p, o)
		s.addTrial(queue[0].name, d, r)
		changed := !o.failed && !o.crashed && o.ending != plain.first().ending
		if o.follows || changed && found == nil && s.changesSameFields(ctx, d, o) {
			found, run = &queue[0], r
		}
		for side := 0; changed && queue[0].name == "with bots" && side < singleBots; side++ {
			queue = append(queue, bots(fmt.Sprint("with a bot on side ", side), side))
		}
	}
	if found == nil {
		return false
	}
	s.blame(found.kind, d)
	if run.reproduced() > 0 {
		s.finding("%s reproduces %s only %s.", capital(d.build.name), d.letter(), found.name)
	} else {
		s.finding("%s does not reproduce %s. Run %s, it changes the same fields at tick %d.",
			capital(d.build.name), d.letter(), found.name, run.first().tick)
	}
	plain.plan.until, run.plan.until = run.first().tick, run.first().tick
	s.examine(ctx, contrast{arms: [2]arm{{"a plain run", d, plain.plan}, {found.name, d, run.plan}}})
	return true
}

// changesSameFields reports whether a disturbed run differs from a plain one in any of the
// fields in which the two sides do. Where the files name none, it must do so at the same tick.
func (s *search) changesSameFields(ctx context.Context, d *side, disturbed *outcome) bool {
	fields := s.report.Diff.Fields
	if len(fields) == 0 {
		return disturbed.tick == s.tick
	}
	plain := s.run(ctx, d.build.launch, d.course.fromStart(disturbed.tick))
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

// How many ticks a build must follow a file after the bad one, and at most does, to show
// that the two differ in nothing else.
const (
	leastFollowed = 30
	mostFollowed  = 1000
)

// wasWrittenTo takes a side that no trial has given. That is the work of an outside writer
// if the build is the one that made the file, which takes some evidence.
func (s *search) wasWrittenTo(ctx context.Context, d *side) bool {
	if !s.isAstray(d) || d.otherBuild() != "" || s.filesShowOtherCode() {
		return false
	}
	followed := s.followsWhenMended(ctx, d)
	if followed < leastFollowed {
		return false
	}
	s.finding("%s never gives %s's state of tick %d, but follows the %d ticks after it.",
		capital(d.build.name), d.letter(), s.tick, followed)
	s.finding("That is an outside writer only if this is the very build that recorded %s.", d.letter())
	s.blame(OutsideWriter, d)
	return true
}

// followsWhenMended gives a side's build the recorded state of the bad tick. It returns for
// how many ticks it then follows the file, or 0 if it leaves it again.
func (s *search) followsWhenMended(ctx context.Context, d *side) uint32 {
	p := d.starts[len(d.starts)-1].plan
	session, err := s.begin(ctx, d.build.launch, p)
	if err != nil {
		return 0
	}
	defer session.Close()
	if session.AdvanceTo(ctx, s.tick) != nil {
		return 0
	}
	own := d.course.own.stretch()
	mender := replay.NewPlayhead(own, session.engine)
	if mender.Restore(s.tick, session.engine.State()) != nil {
		return 0
	}
	if _, err := mender.Mend(); err != nil {
		return 0
	}
	rest := d.course.fromState(s.tick, session.engine.State(), min(own.Last(), s.tick+mostFollowed))
	o := s.run(ctx, d.build.launch, rest)
	s.addTrial("on from the recorded state", d, oneRun(rest, o))
	if !o.follows {
		return 0
	}
	return o.tick - s.tick
}

// varier is a [replay.Driver] that can make other matches out of one. A trial plays one first,
// to see whether anything outlives a match.
type varier interface {
	// Variants returns matches that can take the same orders, and in which as much as
	// possible has the same name and another value.
	Variants(h *replay.Header) ([]*replay.Header, error)
}
