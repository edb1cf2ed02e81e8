package why

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/engine"
	"github.com/kbot-replay/kbot-replay/replay/internal/rerun"
	"github.com/kbot-replay/kbot-replay/replay/why/internal/probe"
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

	engine *engine.Engine // its process has ended
	step   *rerun.Step    // with only After, unless the config has watch
}

// ending is equal for runs that went the same way.
type ending struct {
	tick    uint32
	hash    uint64
	crashed bool
}

// session is an engine in a fresh process, with its playhead.
type session struct {
	*engine.Process
	*replay.Playhead
	engine *engine.Engine
	probed bool
}

func isRefusal(err error) bool { return errors.As(err, new(engine.Refusal)) }

var errBroken = errors.New("it has failed before")

// run runs a config in a fresh process. It reports a failure of the engine as a problem.
func (s *search) run(ctx context.Context, exe executable, config runConfig) *outcome {
	o := &outcome{config: config}
	session, err := s.begin(ctx, exe, config)
	if err == nil {
		defer session.Close()
		o.engine = session.engine
		err = session.play(ctx, o)
	}
	if crash, ok := errors.AsType[*replay.Crash](err); ok {
		if session != nil && crash.Tick == 0 { // it crashed before the step
			crash.Tick = session.Tick() + 1
		}
		at := ending{tick: crash.Tick, crashed: true}
		return &outcome{ending: at, config: config, crash: crash, engine: o.engine}
	}
	if err == nil {
		return o
	}
	if !isRefusal(err) && !errors.Is(err, errors.ErrUnsupported) {
		exe.broken.Store(true)
	}
	where := "cannot start the match"
	if session != nil {
		where = "fails"
	}
	if !errors.Is(err, errBroken) && !errors.Is(err, errors.ErrUnsupported) {
		s.problem("%s %s: %v", capital(exe.name), where, err)
	}
	return &outcome{config: config, failed: true, engine: o.engine}
}

// begin starts a process, and brings it to the first tick of a config.
func (s *search) begin(ctx context.Context, exe executable, config runConfig) (*session, error) {
	if exe.broken.Load() {
		return nil, errBroken
	}
	if exe.traceFile != "" {
		exe.Env = slices.Concat(exe.Env, []string{probe.FileVariable + "=" + exe.traceFile})
	}
	if exe.traceFile != "" && config.scope == wholeProcess {
		exe.Env = append(exe.Env, probe.OnVariable+"=1")
	}
	process, err := exe.Start(ctx)
	if err != nil {
		return nil, err
	}
	session := &session{Process: process, probed: exe.traceFile != ""}
	if err := session.open(ctx, config); err != nil {
		process.Close()
		return nil, err
	}
	return session, nil
}

func (s *session) open(ctx context.Context, config runConfig) (err error) {
	for _, h := range config.earlier {
		if err := s.playEarlier(ctx, h, config); err != nil {
			return err
		}
	}
	if config.scope == wholeMatch {
		// Any reply shows that the packages are initialised. It is a refusal if no match is open.
		if err := s.AskOnly(engine.OpTables); err != nil && !isRefusal(err) {
			return err
		}
		if err := s.switchProbes(probe.On); err != nil {
			return err
		}
	}
	s.engine, err = s.Open(config.timeline.header())
	if err != nil {
		return err
	}
	s.Playhead = replay.NewPlayhead(config.timeline.source(), s.engine)
	if config.restore.Schema != nil {
		return s.Restore(config.from, config.restore)
	}
	return s.Begin()
}

// earlierTicks is how far past the end of a config an earlier match is played.
const earlierTicks = 300

// playEarlier runs another match on the orders of a config, until it refuses them or crashes.
func (s *session) playEarlier(ctx context.Context, h *replay.Header, config runConfig) error {
	e, err := s.Open(h)
	if err == nil {
		source := config.timeline.source()
		err = replay.NewPlayhead(source, e).AdvanceTo(ctx, min(source.Last(), config.until+earlierTicks))
	}
	if _, crashed := errors.AsType[*replay.Crash](err); crashed || isRefusal(err) {
		return nil
	}
	return err
}

// play runs a config to its end, and fills in the outcome.
func (s *session) play(ctx context.Context, o *outcome) (err error) {
	for {
		if err := s.check(o); err != nil {
			return err
		}
		if s.Tick() == o.config.until || !o.reproduced || o.stale != "" {
			break
		}
		o.step, err = s.advance(ctx, o.config)
		if err != nil {
			return err
		}
	}
	if err := s.switchProbes(probe.Off); err != nil {
		return err
	}
	if o.step == nil {
		o.step = &rerun.Step{After: s.State().Clone()}
	}
	return s.engine.Err()
}

// check compares the engine's state with the recorded one, and notes the result in the outcome.
func (s *session) check(o *outcome) (err error) {
	o.tick = s.Tick()
	o.hash, err = s.Hash()
	if err != nil || o.tick > o.config.timeline.own.reader.Last() { // the recorder crashed there
		return err
	}
	err = s.Check()
	o.reproduced = err == nil
	if errors.Is(err, replay.ErrNotReproduced) || !s.Covers() { // the engine lacks fields of the file
		return nil
	}
	if err != nil || !o.config.caches {
		return err
	}
	err = s.engine.Capabilities().CheckCaches()
	if err != nil && s.engine.Err() == nil {
		o.stale = err.Error()
	}
	return s.engine.Err()
}

// advance runs one tick. It returns the step only if that is the one to watch.
func (s *session) advance(ctx context.Context, config runConfig) (step *rerun.Step, err error) {
	last := s.Tick()+1 == config.until
	if last {
		err = s.switchProbes(probe.On)
	}
	if err == nil && config.disturb != nil {
		err = config.disturb(s.engine.Capabilities())
	}
	switch {
	case err != nil:
		return nil, err
	case last && config.watch:
		return rerun.Watch(ctx, s.Playhead)
	}
	return nil, s.Advance(ctx)
}

func (s *session) switchProbes(line string) error {
	if !s.probed {
		return nil
	}
	answer, err := s.Send([]byte(line))
	var reply struct{ Error string }
	if err == nil {
		err = json.Unmarshal(answer, &reply)
	}
	if err == nil && reply.Error != "" {
		err = errors.New("its trace cannot be written: " + reply.Error)
	}
	return err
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
