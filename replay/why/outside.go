package why

import (
	"context"
	"fmt"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/why/internal/recorder"
)

// singleBots is how many of a match's sides are each tried as the only one with a bot.
const singleBots = 4

const withBots = "with bots"

// observers lists the ways in which a side's engine can be looked at between ticks.
func observers(side *builtSide) (list []disturbance) {
	add := func(name string, look func(replay.Capabilities) error) {
		apply := func(c *runConfig) { c.disturb = look }
		list = append(list, disturbance{kind: OutsideWriter, name: name, apply: apply})
	}
	if side.can().Think != nil {
		add(withBots, func(can replay.Capabilities) error { return can.Think(nil) })
		for n := range singleBots {
			think := func(can replay.Capabilities) error { return can.Think([]int{n}) }
			add(fmt.Sprint("with a bot on side ", n), think)
			list[len(list)-1].after = withBots
		}
	}
	if side.can().Query != nil {
		add("with queries", func(can replay.Capabilities) error { return can.Query() })
	}
	return list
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
	if !s.missesBadTick(side) || s.doubtOf(side) != "" || s.filesShowOtherCode() || side.can().NoRestore {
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

// hasWritingRecorder is for a game on package adapt, which cannot be given the recorded state. It looks in the source
// for a write to a differing field that the recorder's loop reaches outside the tick. Its lines are only leads.
func (s *search) hasWritingRecorder(ctx context.Context, side *builtSide) bool {
	from := side.build.source
	if !s.missesBadTick(side) || s.doubtOf(side) != "" || from == nil {
		return false
	}
	typed, _ := from.Typed(ctx) // without them it finds nothing
	path := recorder.FindWrite(typed, s.report.Diff.Fields)
	if path == nil {
		return false
	}
	s.blame(OutsideWriter, side)
	s.finding("%s never gives %s's state of tick %d, and its recorder can write the same field outside the tick.",
		capital(side.build.name), side.letter(), s.tick)
	s.finding("That is the cause only if this is the very build that recorded %s.", side.letter())
	for i, at := range slices.Backward(path) {
		line := Line{Role: Calls}
		line.Call, line.Text = from.Place(ctx, at.Filename, at.Line)
		if i == len(path)-1 {
			line.Role = Intrudes
		}
		s.report.Lines = append(s.report.Lines, line)
	}
	return true
}
