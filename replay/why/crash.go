package why

import (
	"context"

	"github.com/kbot-replay/kbot-replay/replay"
)

// explainRecordedCrash takes a side whose file ends in a crash, and tries to repeat that.
func (s *search) explainRecordedCrash(ctx context.Context, d *side) {
	s.findBuilds(ctx, d)
	crash := d.reader.Crash()
	p := courseOf(d.reader, len(d.reader.Stretches())-1).fromStart(crash.Tick)
	s.setTick(crash.Tick)
	r := s.repeat(ctx, d.build.launch, p, runsFromStart)
	result := s.addTrial(p.name(), d, r)
	for _, o := range r.outcomes {
		if o.crashed && o.tick == crash.Tick {
			result.Reproduced++
		}
	}
	if o := r.first(); o.crashed && o.tick == crash.Tick {
		s.explainCrash(d, o.crash)
		return
	}
	if result.Outcomes == 1 && r.first().tick == crash.Tick {
		result.Text = "does not crash"
	}
	s.explainCrash(d, crash)
	s.finding("That is what the file says. %s does not repeat it.", capital(d.build.name))
	for i := range s.report.Lines {
		s.report.Lines[i].Text = "" // the source is not the one that the numbers are of
	}
}

// crashesBeyond reports whether the build of a file that is cut off crashes on the orders
// with which the other goes on. A recorder that dies loses its last ticks.
func (s *search) crashesBeyond(ctx context.Context, cut, whole *side) bool {
	if cut.reader.Damage() == nil || cut.reader.Last() == whole.reader.Last() {
		return false
	}
	s.findBuilds(ctx, cut)
	p := courseOf(whole.reader, 0).fromStart(whole.reader.Stretches()[0].Last())
	o := s.run(ctx, cut.build.launch, p)
	if !o.crashed {
		return false
	}
	s.addTrial(p.name(), cut, oneRun(p, o))
	s.explainCrash(cut, o.crash)
	s.finding("%s is cut off after tick %d. Its build crashes on the orders of %s.",
		cut.letter(), cut.reader.Last(), whole.letter())
	return true
}

func (s *search) explainCrash(d *side, crash *replay.Crash) {
	s.blame(Crash, d)
	s.setTick(crash.Tick)
	s.report.Phase, s.report.Crash = crash.Phase, crash
	for i, call := range crash.Calls[:min(len(crash.Calls), maxLines)] {
		line := Line{Call: call, Role: Calls}
		if i == 0 {
			line.Role = Panics
		}
		if d.build.source != nil {
			line.Text = d.build.source.Line(call.File, call.Line)
		}
		s.report.Lines = append(s.report.Lines, line)
	}
}
