package why

import (
	"context"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay"
)

// explainRecordedCrash tries to repeat the crash with which the file of a side ends.
func (s *search) explainRecordedCrash(ctx context.Context, side *builtSide) {
	s.findBuilds(ctx, side)
	crash := side.Reader.Crash()
	config := timelineOf(side.Reader, len(side.Reader.Stretches())-1).fromStart(crash.Tick)
	s.setTick(crash.Tick)
	r := s.repeat(ctx, side.build.executable, config, runsFromStart)
	result := s.addTrial(config.name(), side, r...)
	for _, o := range r {
		if o.crashed && o.tick == crash.Tick {
			result.Reproduced++
		}
	}
	if o := r[0]; o.crashed && o.tick == crash.Tick {
		s.explainCrash(ctx, side, o.crash, r)
		return
	}
	if result.Outcomes == 1 && r[0].tick == crash.Tick {
		result.Text = "does not crash"
	}
	s.explainCrash(ctx, side, crash, nil)
	s.finding("That is what the file says. %s does not repeat it.", capital(side.build.name))
	for i := range s.report.Lines {
		s.report.Lines[i].Text = "" // the line numbers belong to another version of the source
	}
}

// crashesBeyond reports whether the build of a cut-off file crashes on the other file's later orders.
// A recorder that dies loses its last ticks, so its own file need not show the crash.
func (s *search) crashesBeyond(ctx context.Context, cut, whole *builtSide) bool {
	if cut.Reader.Damage() == nil || cut.Reader.Last() == whole.Reader.Last() {
		return false
	}
	s.findBuilds(ctx, cut)
	config := timelineOf(whole.Reader, 0).fromStart(whole.Reader.Stretches()[0].Last())
	o := s.run(ctx, cut.build.executable, config)
	if !o.crashed {
		return false
	}
	s.addTrial(config.name(), cut, o)
	s.explainNewCrash(ctx, cut, o)
	s.finding("%s is cut off after tick %d. Its build crashes on the orders of %s.",
		cut.letter(), cut.Reader.Last(), whole.letter())
	return true
}

// explainNewCrash takes a run that has crashed where no file does, and runs it once more.
func (s *search) explainNewCrash(ctx context.Context, side *builtSide, o *outcome) {
	config := o.config
	config.checks = lastOnly
	s.explainCrash(ctx, side, o.crash, trialRuns{o, s.run(ctx, side.build.executable, config)})
}

// explainCrash confirms the line of a panic if at least two of some runs panic there.
func (s *search) explainCrash(ctx context.Context, side *builtSide, crash *replay.Crash, r trialRuns) {
	repeats := 0
	for _, o := range r {
		if o.crashed && o.tick == crash.Tick && slices.Equal(o.crash.Calls, crash.Calls) {
			repeats++
		}
	}
	s.blame(Crash, side)
	s.setTick(crash.Tick)
	s.report.Phase, s.report.Crash = crash.Phase, crash
	for i, call := range crash.Calls[:min(len(crash.Calls), maxLines)] {
		line := Line{Call: call, Role: Calls}
		if i == 0 {
			line.Role = Panics
		}
		if i == 0 && repeats > 1 {
			line.confirm("%d of %d runs panic at this line", repeats, len(r))
		}
		if from := side.build.source; from != nil {
			_, line.Text = from.Place(ctx, from.FindFile(ctx, call.File), call.Line)
		}
		s.report.Lines = append(s.report.Lines, line)
	}
}
