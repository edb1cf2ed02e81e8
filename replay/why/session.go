package why

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/engine"
	"github.com/kbot-replay/kbot-replay/replay/internal/rerun"
	"github.com/kbot-replay/kbot-replay/replay/why/internal/probe"
)

// session is an engine in a fresh process, with its playhead.
type session struct {
	*engine.Process
	*replay.Playhead
	engine *engine.Engine
	loss   *replay.LossyRestore // of the last load of the engine's own save
	folder string               // for the files of package probe; "" if the build has neither probes nor switches
}

// Close ends the process, and removes its files.
func (s *session) Close() {
	if s.Process != nil {
		s.Process.Close()
	}
	if s.folder != "" {
		_ = os.RemoveAll(s.folder) // or else it goes with the work folder
	}
}

// begin starts a process, and brings it to the first tick of a config.
func (s *search) begin(ctx context.Context, exe executable, config runConfig) (_ *session, err error) {
	if exe.broken.Load() {
		return nil, errBroken
	}
	session := &session{}
	if exe.probed {
		exe.Env, err = session.prepareProbes(s.work, exe.Env, config)
	}
	if err == nil {
		session.Process, err = exe.Start(ctx)
	}
	if err == nil {
		err = session.open(ctx, config)
	}
	if err != nil {
		session.Close()
		return nil, err
	}
	return session, nil
}

func (s *session) traceFile() string { return filepath.Join(s.folder, "trace") }

// prepareProbes makes the session's folder, and adds the variables that package probe reads to an environment.
func (s *session) prepareProbes(work string, env []string, config runConfig) (_ []string, err error) {
	s.folder, err = os.MkdirTemp(work, "run")
	if err != nil {
		return nil, err
	}
	env = slices.Concat(env, []string{probe.FileVariable + "=" + s.traceFile()})
	if config.scope == wholeProcess {
		env = append(env, probe.OnVariable+"=1")
	}
	if config.plan == nil {
		return env, nil
	}
	path := filepath.Join(s.folder, "plan")
	text, _ := json.Marshal(config.plan) // it is only numbers and strings
	return append(env, probe.PlanVariable+"="+path), os.WriteFile(path, text, 0o600)
}

func (s *session) open(ctx context.Context, config runConfig) error {
	if config.plan != nil {
		if err := s.controlOnceServing(probe.Mark); err != nil {
			return err
		}
	}
	for _, h := range config.earlier {
		if err := s.playEarlier(ctx, h, config); err != nil {
			return err
		}
	}
	if config.scope == wholeMatch {
		if err := s.controlOnceServing(probe.On, probe.Reset); err != nil {
			return err
		}
	}
	switch err := s.openMatch(config); {
	case err != nil:
		return err
	case config.checkpoint != nil:
		return s.load(*config.checkpoint)
	case config.restore.Schema != nil:
		return s.Restore(config.from, config.restore)
	}
	return s.Begin()
}

func (s *session) openMatch(config runConfig) (err error) {
	s.engine, err = s.Open(config.timeline.header())
	if err == nil {
		s.Playhead = replay.NewPlayhead(config.timeline.source(), s.engine)
	}
	return err
}

// play runs a config up to its end, or to the first of some ticks that differs from the file. It fills in the outcome.
func (s *session) play(ctx context.Context, o *outcome, checked []uint32) (err error) {
	for _, tick := range checked {
		if err := s.advanceTo(ctx, o, tick); err != nil {
			return err
		}
		if err := s.check(o); err != nil {
			return err
		}
		if !o.reproduced || o.stale != "" {
			break
		}
	}
	if err := s.control(probe.Off); err != nil {
		return err
	}
	if o.step == nil && o.config.plan == nil {
		o.step = &rerun.Step{After: s.State().Clone()}
	}
	if o.config.save {
		saved, err := s.Checkpoint()
		o.checkpoint = &saved
		return err
	}
	if s.folder != "" {
		o.trace, err = os.ReadFile(s.traceFile())
	}
	return cmp.Or(s.engine.Err(), err)
}

// advanceTo runs on to a tick. It goes in one stretch, except where the config has something to do on the way.
func (s *session) advanceTo(ctx context.Context, o *outcome, tick uint32) (err error) {
	config := o.config
	for err == nil && s.Tick() < tick {
		stop := min(tick, config.until-1)
		if r := config.reload; r != nil && s.Tick() < r.tick {
			stop = min(stop, r.tick)
		}
		if config.disturb == nil && s.Tick() < stop {
			err = s.AdvanceTo(ctx, stop)
		} else {
			o.step, err = s.advance(ctx, config)
		}
		if r := config.reload; err == nil && r != nil && s.Tick() == r.tick {
			err = s.reload(config)
		}
	}
	return err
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
		err = s.control(probe.On)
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

// controlOnceServing is control for a process that may still be initialising its packages.
func (s *session) controlOnceServing(lines ...string) error {
	if s.folder == "" {
		return nil
	}
	err := s.AskOnly(engine.OpTables) // any reply will do; it is a refusal if no match is open
	if isRefusal(err) {
		err = nil
	}
	for i := 0; i < len(lines) && err == nil; i++ {
		err = s.control(lines[i])
	}
	return err
}

// control sends a line to package probe, if the build has that.
func (s *session) control(line string) error {
	if s.folder == "" {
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
