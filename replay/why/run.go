package why

import (
	"cmp"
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

// outcome is how one run ended: at the last tick of its plan, or at the first that it did
// not reproduce.
type outcome struct {
	ending
	follows bool // it has the recorded hash there
	stale   string
	crash   *replay.Crash
	failed  bool // the engine has refused, hung or gone; the rest is then void

	engine *engine.Engine // which answers no more
	step   *rerun.Step    // with only After, unless the plan is to watch
}

// ending is equal for runs that went the same way.
type ending struct {
	tick    uint32
	hash    uint64
	crashed bool
}

// session is a fresh process at the start of a plan.
type session struct {
	*engine.Process
	*replay.Playhead
	engine *engine.Engine
	probed bool
}

var errBroken = errors.New("it has failed before")

// run carries out a plan in a fresh process.
func (s *search) run(ctx context.Context, l launch, p plan) *outcome {
	o := &outcome{}
	session, err := s.begin(ctx, l, p)
	if err == nil {
		defer session.Close()
		o.engine = session.engine
		err = session.follow(ctx, p, o)
	}
	if crash, ok := errors.AsType[*replay.Crash](err); ok {
		if session != nil && crash.Tick == 0 { // it crashed before the step
			crash.Tick = session.Tick() + 1
		}
		at := ending{tick: crash.Tick, crashed: true}
		return &outcome{ending: at, crash: crash, engine: o.engine}
	}
	if err == nil {
		return o
	}
	if _, refused := errors.AsType[engine.Refusal](err); !refused && !errors.Is(err, errors.ErrUnsupported) {
		l.broken.Store(true)
	}
	where := "cannot start the match"
	if session != nil {
		where = "fails"
	}
	if !errors.Is(err, errBroken) && !errors.Is(err, errors.ErrUnsupported) {
		s.problem("%s %s: %v", capital(l.name), where, err)
	}
	return &outcome{failed: true, engine: o.engine}
}

// begin starts a process, and brings it to the first tick of a plan.
func (s *search) begin(ctx context.Context, l launch, p plan) (*session, error) {
	if l.broken.Load() {
		return nil, errBroken
	}
	command := engine.Program{Command: l.command, Env: l.env, Timeout: s.Timeout}
	if l.trace != "" {
		command.Env = slices.Concat(l.env, []string{probe.FileVariable + "=" + l.trace})
	}
	if l.trace != "" && p.probing == wholeProcess {
		command.Env = append(command.Env, probe.OnVariable+"=1")
	}
	process, err := command.Start(ctx)
	if err != nil {
		return nil, err
	}
	session := &session{Process: process, probed: l.trace != ""}
	if err := session.open(ctx, p); err != nil {
		process.Close()
		return nil, err
	}
	return session, nil
}

func (s *session) open(ctx context.Context, p plan) (err error) {
	for _, h := range p.earlier {
		if err := s.playEarlier(ctx, h, p); err != nil {
			return err
		}
	}
	if p.probing == wholeMatch {
		if err := cmp.Or(s.awaitStart(), s.switchProbes(probe.On)); err != nil {
			return err
		}
	}
	s.engine, err = s.Open(p.course.header())
	if err != nil {
		return err
	}
	s.Playhead = replay.NewPlayhead(p.course.source(), s.engine)
	if p.restore.Schema != nil {
		return s.Restore(p.from, p.restore)
	}
	return s.Begin()
}

// earlierTicks is how far past the end of a plan an earlier match is played.
const earlierTicks = 300

// playEarlier runs another match on the orders of a plan, for as long as it takes them.
func (s *session) playEarlier(ctx context.Context, h *replay.Header, p plan) error {
	e, err := s.Open(h)
	if err == nil {
		source := p.course.source()
		err = replay.NewPlayhead(source, e).AdvanceTo(ctx, min(source.Last(), p.until+earlierTicks))
	}
	_, refused := errors.AsType[engine.Refusal](err)
	if _, crashed := errors.AsType[*replay.Crash](err); refused || crashed {
		return nil
	}
	return err
}

// follow runs a plan to its end, and fills in the outcome.
func (s *session) follow(ctx context.Context, p plan, o *outcome) (err error) {
	for {
		if err := s.check(p, o); err != nil {
			return err
		}
		if s.Tick() == p.until || !o.follows || o.stale != "" {
			break
		}
		o.step, err = s.advance(ctx, p)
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

func (s *session) check(p plan, o *outcome) (err error) {
	o.tick = s.Tick()
	o.hash, err = s.Hash()
	if err != nil || o.tick > p.course.own.reader.Last() { // the recorder crashed there
		return err
	}
	err = s.Check()
	o.follows = err == nil
	if errors.Is(err, replay.ErrNotReproduced) || !s.Covers() { // the engine lacks fields of the file
		return nil
	}
	if err != nil || !p.caches {
		return err
	}
	err = s.engine.Capabilities().CheckCaches()
	if err != nil && s.engine.Err() == nil {
		o.stale = err.Error()
	}
	return s.engine.Err()
}

// advance runs one tick. It returns the step only if that is the one to watch.
func (s *session) advance(ctx context.Context, p plan) (step *rerun.Step, err error) {
	last := s.Tick()+1 == p.until
	if last {
		err = s.switchProbes(probe.On)
	}
	if err == nil && p.disturb != nil {
		err = p.disturb(s.engine.Capabilities())
	}
	switch {
	case err != nil:
		return nil, err
	case last && p.watch:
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
// Snapshot if no build gives it. A flaky one may do so only now and then.
func (s *search) stateBefore(ctx context.Context, c course, tick uint32) state.Snapshot {
	const attempts = 3
	source := c.source()
	if tick == source.First() {
		return state.Snapshot{}
	}
	tick--
	hash, err := source.Hash(tick)
	if known, seen := s.states[hash]; seen || err != nil {
		return known
	}
	stretch := c.own.stretch()
	if tick < stretch.First() {
		stretch = c.lead.stretch()
	}
	keyframe := rerun.KeyframeBefore(stretch, tick)
	stored, err := stretch.State(keyframe)
	if err != nil || keyframe == tick {
		return stored
	}
	for _, p := range slices.Repeat([]plan{c.fromState(keyframe, stored, tick), c.fromStart(tick)}, attempts) {
		for _, d := range s.sides {
			if d.build == nil || p.restore.Schema != nil && !d.takesStates() {
				continue
			}
			if o := s.run(ctx, d.build.launch, p); o.follows {
				s.states[hash] = o.step.After
				return o.step.After
			}
		}
	}
	s.states[hash] = state.Snapshot{}
	return state.Snapshot{}
}

// awaitStart returns once the program has initialised its packages, and answers requests.
func (s *session) awaitStart() error {
	err := s.AskOnly(engine.OpTables)
	if _, refused := errors.AsType[engine.Refusal](err); refused { // no match is open
		return nil
	}
	return err
}
