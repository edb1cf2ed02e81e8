package why

import (
	"context"
	"slices"
)

// hasHiddenState looks for two starts of which only one gives the recorded state.
func (s *search) hasHiddenState(ctx context.Context, side *builtSide) bool {
	good := side.reproducing()
	bad := slices.IndexFunc(side.trials, func(r trialRuns) bool {
		return !r[0].failed && r[0].tick == s.tick && !r[0].reproduced && r[0].config.checkpoint == nil
	})
	if good == nil || bad < 0 {
		return false
	}
	s.blame(HiddenState, side)
	early, late := good.config, side.trials[bad][0].config
	s.finding("%s reproduces %s %s, but not %s.", capital(side.build.name), side.letter(), early.name(), late.name())
	if early.from > late.from || early.from == late.from && early.restore.Schema != nil {
		early, late = late, early
	}
	if !s.hasStaleCache(ctx, side, early) {
		runs := [2]pairedRun{{early.name(), side, early, nil}, {late.name(), side, late, nil}}
		s.findLeads(ctx, s.examine(ctx, runPair{runs: runs}))
	}
	return true
}

// hasStaleCache checks the caches on every tick of a run. It reports whether it has found the line that
// leaves a cache stale. That takes the source of the other side, which must keep the cache up to date.
func (s *search) hasStaleCache(ctx context.Context, side *builtSide, config runConfig) bool {
	if side.can().CheckCaches == nil {
		return false
	}
	checking := func(side *builtSide, config runConfig) *outcome {
		config.caches = true
		o := s.run(ctx, side.build.executable, config)
		result := s.addTrial("with the caches checked", side, o)
		if !o.failed && o.stale == "" && !o.crashed {
			result.Text = "none is stale"
		}
		return o
	}
	o := checking(side, config)
	if o.stale == "" {
		return false
	}
	s.report.Cache = o.stale
	s.finding("From tick %d on, %s.", o.tick, o.stale)
	other := s.sides[1-side.index]
	twoSources := other.build != side.build && other.build.source != nil && side.build.source != nil
	if !twoSources || other.can().CheckCaches == nil {
		return false
	}
	var pair runPair
	for i, side := range s.sides {
		pair.runs[i] = pairedRun{side: side, config: side.timeline.fromStart(o.tick)}
	}
	if own := checking(other, pair.runs[other.index].config); own.reproduced && own.stale == "" {
		s.findLeads(ctx, s.examine(ctx, pair))
	}
	return len(s.report.Lines) > 0
}
