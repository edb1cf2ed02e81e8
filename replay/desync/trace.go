package desync

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/internal/rerun"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// Trace returns the history of a path, such as "unit[17].health" or "unit[17]",
// from one tick of a replay to another or to its end. If the result is [Partial], the
// history comes with an error that says why.
func Trace(ctx context.Context, file, path string, from, to uint32, d replay.Driver) (*History, error) {
	s, err := Open(ctx, file)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	return s.Trace(ctx, path, from, to, d)
}

// Trace is the package's [Trace] on a side that is open.
func (s *Side) Trace(ctx context.Context, path string, from, to uint32, d replay.Driver) (*History, error) {
	if err := s.NeedReplay(); err != nil {
		return nil, err
	}
	from = max(from, s.Reader.First())
	t, err := newTracer(s.Reader, path, from, d)
	if err != nil {
		return nil, err
	}
	if _, err := s.Reader.At(from); err != nil && from > s.Reader.Last() {
		return nil, s.Wrap(err)
	}
	if to < from {
		return nil, fmt.Errorf("the trace would start at tick %d and end at tick %d", from, to)
	}
	err = t.run(ctx, s, to)
	if loss := t.findLoss(ctx, s.Reader, err); loss != nil {
		if !s.Reader.Fresh() {
			return nil, s.Wrap(loss)
		}
		t, _ = newTracer(s.Reader, path, from, d) // the same arguments have just been accepted
		t.history.Lossy = loss
		t.account.Differ()
		err = t.run(ctx, s, to)
	}
	if err != nil {
		return nil, s.Wrap(err)
	}
	t.history.Result = t.account.Result()
	return t.history, s.Wrap(t.account.Err())
}

type tracer struct {
	traced  traced
	schema  state.Schema // of the file
	driver  replay.Driver
	engine  replay.Engine // nil if only stored states can be read
	labels  labels
	history *History
	account replay.Account
}

func newTracer(r *replay.Reader, path string, from uint32, d replay.Driver) (t *tracer, err error) {
	t = &tracer{schema: r.Header().Schema, driver: d, history: &History{From: from, Moments: []Moment{}}}
	t.traced, t.history.Path, err = newTraced(r.Header().Schema, path)
	return t, err
}

// findLoss returns nil unless a lossy restore is why a run has not followed the recording.
func (t *tracer) findLoss(ctx context.Context, r *replay.Reader, failure error) *replay.LossyRestore {
	if mismatch := t.history.Mismatch; failure == nil && mismatch != nil {
		failure = &replay.Mismatch{Tick: *mismatch}
	}
	return r.Stretches()[0].FindLoss(ctx, t.driver, t.history.From, failure)
}

func (t *tracer) run(ctx context.Context, file *Side, to uint32) error {
	h := t.history
	if err := t.start(file.Reader); err != nil {
		return err
	}
	h.Sampled = t.engine == nil
	opening := "(start)"
	for _, s := range file.Reader.Stretches() {
		first, last := max(h.From, s.First()), min(to, s.Last())
		if first > last || h.Stopped {
			continue
		}
		t.account.Expect(replay.Span{First: first, Last: last}.Len())
		follow := t.follow
		if h.Sampled {
			follow = t.sample
		}
		if err := follow(ctx, s, first, last, opening); err != nil {
			return err
		}
		opening = "(resync)"
	}
	unread := t.account.Unchecked()
	if h.Sampled && unread > 0 {
		t.account.Doubt(fmt.Errorf("%s could not be read, since this build cannot run it; --engine names one that can",
			words.Count(unread, "tick")))
	}
	if damage := file.Reader.Damage(); to > file.Reader.Last() && damage != nil {
		h.Damage = damage.Error()
		t.account.Doubt(damage)
	}
	switch missing := t.traced.missing(); {
	case missing == "" || h.Stopped:
		return nil
	case unread > 0:
		return fmt.Errorf("%s is in no stored state of those ticks, and may be in the others: %w", missing,
			t.account.Err())
	default:
		return fmt.Errorf("there is no %s in any state that was read, from tick %d to tick %d",
			missing, h.From, min(to, file.Reader.Last()))
	}
}

// start opens an engine, if this build can run the replay.
func (t *tracer) start(r *replay.Reader) error {
	if !replay.CanRun(t.driver, r.Header().Engine) {
		return nil
	}
	e, err := r.Start(t.driver)
	if err != nil || !state.Covers(replay.SchemaOf(e), r.Header().Schema) {
		return err
	}
	t.engine = e
	t.labels = labelsOf(e)
	if t.history.From > 0 {
		return nil
	}
	// Seeking tick 0 restores it, which would hide that it is not this build's.
	err = replay.NewPlayhead(r.Stretches()[0], e).Check()
	if mismatch, differs := errors.AsType[*replay.Mismatch](err); differs {
		t.noteMismatch(mismatch)
		return nil
	}
	return err
}

// noteMismatch keeps the first tick that this build does not reproduce.
func (t *tracer) noteMismatch(m *replay.Mismatch) {
	t.account.Differ()
	if t.history.Mismatch == nil {
		t.history.Mismatch = &m.Tick
		t.history.Keyframe = &m.Keyframe
	}
}

func (t *tracer) sample(ctx context.Context, s *replay.Stretch, first, last uint32, opening string) error {
	for _, tick := range s.Keyframes() {
		if tick < first || tick > last {
			continue
		}
		stored, err := s.State(tick)
		err = cmp.Or(err, ctx.Err())
		if err != nil {
			return err
		}
		t.add(t.readMoment(tick, opening, stored))
		t.account.Prove(1)
		t.history.To, opening = tick, "(stored)"
	}
	return nil
}

// sampleRun goes on without the engine for as long as the file stores every tick, as it does at a desync.
func (t *tracer) sampleRun(ctx context.Context, s *replay.Stretch, last uint32) error {
	h := t.history
	end := h.To
	for _, tick := range s.Keyframes() {
		if tick == end+1 && tick <= last {
			end = tick
		}
	}
	h.Stopped = end < last
	return t.sample(ctx, s, h.To+1, end, "(recorded)")
}

func (t *tracer) follow(ctx context.Context, s *replay.Stretch, first, last uint32, opening string) error {
	h := t.history
	p := replay.NewPlayhead(s, t.engine)
	if err := t.seek(ctx, p, first); err != nil {
		return err
	}
	t.add(t.readMoment(first, opening, p.State()))
	t.account.Prove(1)
	for h.To = first; h.To < last; h.To++ {
		moments, err := t.step(ctx, p)
		if err != nil {
			return err
		}
		mended, err := p.Mend()
		if mismatch, differs := errors.AsType[*replay.Mismatch](err); differs {
			t.noteMismatch(mismatch)
			return t.sampleRun(ctx, s, last)
		}
		if err != nil {
			return err
		}
		t.add(moments...)
		t.account.Prove(1)
		if mended != nil {
			t.noteMismatch(mended)
			t.add(t.readMoment(p.Tick(), "(recorded)", p.State()))
		}
	}
	return nil
}

// seek runs from tick 0 in place of a keyframe, if the engine's restore is known to be lossy.
func (t *tracer) seek(ctx context.Context, p *replay.Playhead, tick uint32) error {
	if t.history.Lossy == nil {
		return p.Follow(ctx, tick)
	}
	if err := p.AdvanceTo(ctx, tick); err != nil {
		return err
	}
	return p.Check()
}

// step runs a tick, and returns a moment for each of its phases.
func (t *tracer) step(ctx context.Context, p *replay.Playhead) (moments []Moment, err error) {
	tick := p.Tick() + 1
	err = p.Observe(ctx, func(phase string) { moments = append(moments, t.readMoment(tick, phase, p.State())) })
	if err != nil {
		return nil, err
	}
	moments = append(moments, t.readMoment(tick, "", p.State()))
	for _, event := range rerun.Events(t.engine) {
		m := &moments[slices.IndexFunc(moments, func(m Moment) bool {
			return m.Phase == event.Phase() || m.Phase == ""
		})]
		if t.traced.touches(event, m.Changes != nil) {
			m.Events = append(m.Events, event.String())
		}
	}
	moments[0].Orders = ordersTouching(t.driver, p.Orders(), t.traced.rows())
	return moments, nil
}

// readMoment compares the traced values with what they were at the last look.
func (t *tracer) readMoment(tick uint32, phase string, s state.Snapshot) Moment {
	changes, label := t.traced.look(state.Project(s, t.schema), t.labels)
	t.history.Label = cmp.Or(t.history.Label, label)
	return Moment{Tick: tick, Phase: phase, Changes: changes}
}

func (t *tracer) add(moments ...Moment) {
	for _, m := range moments {
		if len(m.Changes)+len(m.Orders)+len(m.Events) > 0 {
			t.history.Moments = append(t.history.Moments, m)
		}
	}
}
