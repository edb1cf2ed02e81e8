package why

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/engine"
	"github.com/kbot-replay/kbot-replay/replay/internal/rerun"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// outcome is how one run ended: at the last tick of its config, or at the first that it did not reproduce.
type outcome struct {
	ending
	config     runConfig
	reproduced bool   // it has the recorded hash there
	stale      string // what the engine says of a stale cache
	crash      *replay.Crash
	failed     bool // the engine has refused, hung or gone; the rest is then void

	took       time.Duration
	checkpoint *replay.Checkpoint   // if the config has save
	loss       *replay.LossyRestore // of the engine's own Load
	trace      []byte               // what the probes or the switches have written

	engine *engine.Engine // its process has ended
	step   *rerun.Step    // with only After, unless the config has watch
}

// arrived reports whether the run has come to the last tick of its config.
func (o *outcome) arrived() bool { return !o.failed && !o.crashed && o.tick == o.config.until }

// ending is equal for runs that went the same way.
type ending struct {
	tick    uint32
	hash    uint64
	crashed bool
}

func isRefusal(err error) bool { return errors.As(err, new(engine.Refusal)) }

var errBroken = errors.New("it has failed before")

// run runs a config in a fresh process. It reports a failure of the engine as a problem.
func (s *search) run(ctx context.Context, exe executable, config runConfig) *outcome {
	if config.reload != nil && config.reload.manner == inFreshProcess {
		return s.runFromSave(ctx, exe, config)
	}
	o := s.runChecking(ctx, exe, config, config.checkedTicks())
	if config.checks == findParting && !o.failed && !o.reproduced && (o.crashed || o.tick < config.until) {
		return s.findParting(ctx, exe, o)
	}
	return o
}

// checkedTicks lists the ticks at which a run is compared with the file.
func (c runConfig) checkedTicks() []uint32 {
	switch {
	case c.checks == lastOnly || c.from == c.until:
		return []uint32{c.until}
	case c.checks == everyTick || c.caches:
		return ticksBetween(c.from, c.until, 1)
	}
	return slices.Compact([]uint32{c.from, c.until - 1, c.until})
}

// ticksBetween returns every so many ticks from one to another, with both of those.
func ticksBetween(first, last, stride uint32) (ticks []uint32) {
	for tick := uint64(first); tick < uint64(last); tick += uint64(stride) {
		ticks = append(ticks, uint32(tick))
	}
	return append(ticks, last)
}

// findParting takes a run that has left the file at some tick which it did not check, and looks for that tick. One run
// checks at long strides, and the next at every tick of the stride that failed. A flaky build may part somewhere else
// each time, so it tries several times, and at worst returns the earliest tick that it has seen to differ.
func (s *search) findParting(ctx context.Context, exe executable, o *outcome) *outcome {
	const attempts, shortRun = 6, 256
	config, stride := o.config, uint32(1)
	if span := o.tick - min(config.from, o.tick); span > shortRun {
		stride = uint32(math.Sqrt(float64(span)))
	}
	dense := config.until // from where every tick is checked
	for attempt := 0; attempt < attempts && o.tick > config.from; attempt++ {
		ticks := ticksBetween(config.from, config.until, stride)
		ticks = append(ticks, ticksBetween(dense, min(dense+2*stride, config.until), 1)...)
		ticks = slices.Compact(slices.Sorted(slices.Values(append(ticks, o.tick-1, o.tick))))
		again := s.runChecking(ctx, exe, config, ticks)
		if again.failed {
			break
		}
		if again.reproduced || again.tick > o.tick {
			continue
		}
		o = again
		if slices.Contains(ticks, o.tick-1) {
			break
		}
		dense = o.tick - min(stride, o.tick-config.from)
	}
	return o
}

// runChecking is one process of [search.run].
func (s *search) runChecking(ctx context.Context, exe executable, config runConfig, ticks []uint32) *outcome {
	o, began := &outcome{config: config}, time.Now()
	session, err := s.begin(ctx, exe, config)
	if err == nil {
		defer session.Close()
		err = session.play(ctx, o, ticks)
		o.engine, o.loss, o.took = session.engine, session.loss, time.Since(began)
	}
	if crash, ok := errors.AsType[*replay.Crash](err); ok {
		if session != nil && crash.Tick == 0 { // it crashed before the step
			crash.Tick = session.Tick() + 1
		}
		at := ending{tick: crash.Tick, crashed: true}
		return &outcome{ending: at, config: config, crash: crash, engine: o.engine, took: o.took}
	}
	if err == nil {
		return o
	}
	if !exe.mayFail {
		s.noteFailure(exe, session != nil, err)
	}
	return &outcome{config: config, failed: true, engine: o.engine}
}

func (s *search) noteFailure(exe executable, started bool, err error) {
	if !isRefusal(err) && !errors.Is(err, errors.ErrUnsupported) {
		exe.broken.Store(true)
	}
	where := "cannot start the match"
	if started {
		where = "fails"
	}
	if !errors.Is(err, errBroken) && !errors.Is(err, errors.ErrUnsupported) {
		s.problem("%s %s: %v", capital(exe.name), where, err)
	}
}

// stateBefore returns the recorded state of the tick before a given one, or the zero
// Snapshot if no build gives it. A flaky build may do so only now and then, so it tries several times.
func (s *search) stateBefore(ctx context.Context, t timeline, tick uint32) state.Snapshot {
	const attempts = 3
	source := t.source()
	if tick == source.First() {
		return state.Snapshot{}
	}
	tick--
	hash, err := source.Hash(tick)
	if known, seen := s.states[hash]; seen || err != nil {
		return known
	}
	stretch := t.own.stretch()
	if tick < stretch.First() {
		stretch = t.lead.stretch()
	}
	keyframe := rerun.KeyframeBefore(stretch, tick)
	stored, err := stretch.State(keyframe)
	if err != nil || keyframe == tick {
		return stored
	}
	configs := []runConfig{t.fromState(keyframe, stored, tick), t.fromStart(tick)}
	for _, config := range slices.Repeat(configs, attempts) {
		for _, side := range s.sides {
			if side.build == nil || config.restore.Schema != nil && !side.canRestore() {
				continue
			}
			if o := s.run(ctx, side.build.executable, config); o.reproduced {
				s.states[hash] = o.step.After
				return o.step.After
			}
		}
	}
	s.states[hash] = state.Snapshot{}
	return state.Snapshot{}
}
