package why

import (
	"context"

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
		s.explainCrash(side, o.crash)
		return
	}
	if result.Outcomes == 1 && r[0].tick == crash.Tick {
		result.Text = "does not crash"
	}
	s.explainCrash(side, crash)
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
	s.explainCrash(cut, o.crash)
	s.finding("%s is cut off after tick %d. Its build crashes on the orders of %s.",
		cut.letter(), cut.Reader.Last(), whole.letter())
	return true
}

func (s *search) explainCrash(side *builtSide, crash *replay.Crash) {
	s.blame(Crash, side)
	s.setTick(crash.Tick)
	s.report.Phase, s.report.Crash = crash.Phase, crash
	for i, call := range crash.Calls[:min(len(crash.Calls), maxLines)] {
		line := Line{Call: call, Role: Calls}
		if i == 0 {
			line.Role = Panics
		}
		if side.build.source != nil {
			line.Text = side.build.source.Line(call.File, call.Line)
		}
		s.report.Lines = append(s.report.Lines, line)
	}
}
