package why

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/kbot-replay/kbot-replay/replay/why/internal/align"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// disturbance is something that the recorder's process may have done besides the match.
type disturbance struct {
	kind  Kind
	name  string
	row   string // of the table of trials, which it shares with others; "" for its name
	after string // it is tried only if the disturbance of that name has an effect; may be ""
	apply func(*runConfig)
}

// effect is a disturbance that changes a run.
type effect struct {
	disturbance
	run      *outcome
	likeness float64 // to the desync, from 0 to 1; or exact, or lasting
}

// The likeness of a run that gives the recorded state, and of one that also goes on as the file does.
const (
	exact   = 2
	lasting = 3
)

// disturbanceSearch tries the disturbances of one side.
type disturbanceSearch struct {
	*search
	side  *builtSide
	plain map[uint32]*outcome  // by the last tick
	rows  map[string]trialRuns // the runs of each row of the table
	best  *effect
}

// isDisturbed looks for a disturbance under which a side's build gives its recorded state. What the recorder's
// process did is not on record, so it settles for the one whose changes are most like the desync. That takes a
// build which nothing speaks against.
func (s *search) isDisturbed(ctx context.Context, side *builtSide) bool {
	first := side.trials[0][0]
	doubted := s.doubtOf(side) != "" || s.filesShowOtherCode()
	if side.isReproduced() || first.failed || first.crashed || doubted && !s.missesBadTick(side) {
		return false
	}
	s.progress("disturbing %s", side.build.name)
	d := &disturbanceSearch{s, side, map[uint32]*outcome{first.tick: first}, map[string]trialRuns{}, nil}
	for _, family := range [][]disturbance{observers(side), s.earlierMatches(side), s.reloads(side)} {
		d.tryFamily(ctx, family)
	}
	if d.best != nil && !d.repeats(ctx) {
		side.leftover = nil
		return s.isNondeterministic(ctx, side)
	}
	if d.best == nil || d.best.likeness < exact && (doubted || d.best.likeness == 0 || first.tick < s.tick) {
		return false
	}
	s.blameDisturbance(ctx, side, d.best)
	return true
}

// repeats is the control: it runs the best disturbance and the plain run once more. The runs of a trial may have
// agreed by chance, as those that read the clock within one second do. A plain run that differs joins its trial.
func (d *disturbanceSearch) repeats(ctx context.Context) bool {
	side, exe := d.side, d.side.build.tentative()
	disturbed := d.run(ctx, exe, d.best.run.config)
	plain := slices.Concat(side.trials[0], trialRuns{d.run(ctx, exe, side.trials[0][0].config)})
	if plain.isSplit() {
		side.trials[0] = plain
		d.addTrial(plain[0].config.name(), side, plain...)
	}
	return !plain.isSplit() && disturbed.ending == d.best.run.ending
}

// tryFamily stops once a run follows the file, or the time of a trial is up. It tries at least two. Once it
// has changed the very fields of the desync, the rest can only make the wording surer, so they get less time.
func (d *disturbanceSearch) tryFamily(ctx context.Context, family []disturbance) {
	effective, began := map[string]bool{"": true}, time.Now()
	for i, each := range family {
		limit := trialTime
		if d.best != nil && d.best.likeness >= 1 {
			limit /= runsFromStart
		}
		if d.best != nil && d.best.likeness == lasting || i >= 2 && each.row != "" && time.Since(began) > limit {
			return
		}
		if effective[each.after] {
			effective[each.name] = d.try(ctx, each)
		}
	}
}

// try reports whether a disturbance has an effect.
func (d *disturbanceSearch) try(ctx context.Context, each disturbance) bool {
	config := d.side.timeline.fromStart(d.tick)
	if each.kind != OutsideWriter {
		config.checks = lastTwo
	}
	each.apply(&config)
	o := d.run(ctx, d.side.build.tentative(), config)
	row := cmp.Or(each.row, each.name)
	if !o.failed || len(d.rows[row]) == 0 {
		d.rows[row] = append(slices.DeleteFunc(d.rows[row], func(o *outcome) bool { return o.failed }), o)
		d.addTrial(row, d.side, d.rows[row]...)
	}
	if o.failed || o.crashed {
		return false
	}
	plain := d.plainRun(ctx, o.tick)
	if !plain.arrived() || o.hash == plain.hash {
		o.step = nil
		return false
	}
	found := &effect{each, o, d.likenessOf(ctx, plain, o)}
	if d.best == nil || found.likeness > d.best.likeness {
		d.best = found
	}
	if each.kind == Leftover && (d.side.leftover == nil || found.likeness > d.side.leftover.likeness) {
		d.side.leftover = found
	}
	return true
}

// plainRun returns an undisturbed run up to a tick.
func (d *disturbanceSearch) plainRun(ctx context.Context, tick uint32) *outcome {
	if known := d.plain[tick]; known == nil || known.config.until != tick {
		config := d.side.timeline.fromStart(tick)
		config.checks = lastOnly
		d.plain[tick] = d.run(ctx, d.side.build.executable, config)
	}
	return d.plain[tick]
}

// likenessOf is the share of the fields that a disturbance and the desync have in common, of those that either
// changes. Where the files name none, the disturbance must show at the same tick.
func (d *disturbanceSearch) likenessOf(ctx context.Context, plain, disturbed *outcome) float64 {
	const ofEarlierTick, ofSave = 0.9, 0.5 // a save is tried at the bad tick, so showing there says little
	const leastOfSave = 0.5                // many saves lose something that had no part in the desync
	ofDesync, weight := d.report.Diff.Fields, 1.0
	switch {
	case disturbed.reproduced && d.lasts(ctx, disturbed.config):
		return lasting
	case disturbed.reproduced:
		return exact
	case disturbed.config.reload != nil:
		weight = ofSave
	case disturbed.tick < d.tick:
		weight = ofEarlierTick
	}
	if len(ofDesync) == 0 && disturbed.tick == d.tick {
		return weight
	}
	states := [2]state.Snapshot{plain.step.After, disturbed.step.After}
	diff := d.diffStates(ctx, pairedRun{side: d.side, config: plain.config}, states)
	if diff == nil {
		return 0
	}
	shared := align.Similarity(diff.Fields, ofDesync)
	if disturbed.config.reload != nil && shared < leastOfSave {
		return 0
	}
	return weight * shared
}

// lasts reports whether a run that gives the recorded state also gives a later one. That only matters if the engine
// has saves, since a package-level variable shows both after an earlier match and after a load.
func (d *disturbanceSearch) lasts(ctx context.Context, config runConfig) bool {
	config.until, config.checks = min(config.timeline.source().Last(), d.tick+maxFollowed), lastOnly
	return d.side.can().Save == nil || d.run(ctx, d.side.build.tentative(), config).reproduced
}

// blameDisturbance examines a disturbed run against a plain one, from the first tick at which it leaves the file.
func (s *search) blameDisturbance(ctx context.Context, side *builtSide, found *effect) {
	s.blame(found.kind, side)
	disturbed := found.run
	if plain := side.trials[0][0]; !disturbed.arrived() && disturbed.config.checks == lastTwo && plain.arrived() {
		disturbed = s.findParting(ctx, side.build.tentative(), disturbed)
	}
	name := capital(side.build.name)
	switch {
	case found.likeness >= exact:
		s.finding("%s reproduces %s only %s.", name, side.letter(), found.name)
	case found.likeness > 0:
		s.finding("%s does not reproduce %s. Run %s, it changes the same fields at tick %d.",
			name, side.letter(), found.name, disturbed.tick)
	default:
		s.finding("%s does not reproduce %s. Run %s, it goes another way at tick %d.",
			name, side.letter(), found.name, disturbed.tick)
	}
	pair := runPair{runs: [2]pairedRun{
		{"a plain run", side, side.timeline.fromStart(disturbed.tick), side.trials[0][0]},
		{found.name, side, disturbed.config, disturbed},
	}}
	for i := range pair.runs {
		pair.runs[i].config.until, pair.runs[i].config.checks = disturbed.tick, lastOnly
	}
	d := s.examine(ctx, pair)
	switch {
	case d == nil:
	case found.kind == Leftover:
		s.confirmLeftover(ctx, d, found.likeness > 0 || len(s.report.Diff.Fields) == 0)
	case found.kind == HiddenState:
		s.confirmLoss(ctx, d, disturbed.loss)
	}
	s.findLeads(ctx, d)
}
