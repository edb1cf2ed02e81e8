package desync

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/desync/internal/rerun"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// Trace returns the history of a path, such as "unit[17].health" or "unit[17]",
// from one tick of a replay to another or to its end.
func Trace(ctx context.Context, file, path string, from, to uint32, d replay.Driver) (*History, error) {
	return withFile(ctx, file, func(in *Input) (*History, error) { return in.Trace(ctx, path, from, to, d) })
}

// Trace is the package's [Trace] on the input.
func (in *Input) Trace(ctx context.Context, path string, from, to uint32, d replay.Driver) (_ *History, err error) {
	if err := in.needReplay(); err != nil {
		return nil, err
	}
	t := &tracer{driver: d, history: &History{From: max(from, in.reader.First()), Moments: []Moment{}}}
	t.path, err = in.reader.Header().Schema.ParsePath(path)
	if err != nil {
		return nil, err
	}
	if _, err := in.reader.At(t.history.From); err != nil && from > in.reader.Last() {
		return nil, in.failed(err)
	}
	if to < t.history.From {
		return nil, fmt.Errorf("the trace would start at tick %d and end at tick %d", t.history.From, to)
	}
	if err := t.run(ctx, in, to); err != nil {
		return nil, in.failed(err)
	}
	return t.history, nil
}

type tracer struct {
	path    state.Path
	driver  replay.Driver
	engine  replay.Engine // nil if only stored states can be read
	labels  labels
	history *History
	values  []Value // of the traced fields when last looked at; nil without the row
	seen    bool    // the row has existed
}

func (t *tracer) run(ctx context.Context, in *Input, to uint32) error {
	h := t.history
	if err := t.start(in.reader); err != nil {
		return err
	}
	h.Path, h.Sampled = t.path.String(), t.engine == nil
	opening := "(start)"
	for _, s := range in.reader.Stretches() {
		first, last := max(h.From, s.First()), min(to, s.Last())
		if first > last || h.Stopped {
			continue
		}
		follow := t.follow
		if h.Sampled {
			follow = t.sample
		}
		if err := follow(ctx, s, first, last, opening); err != nil {
			return err
		}
		opening = "(resync)"
	}
	if to > in.reader.Last() {
		h.Damage = in.damage()
	}
	if !t.seen && !h.Stopped {
		row := state.Path{Table: t.path.Table, ID: t.path.ID}
		return fmt.Errorf("there is no row %s in any state that was read, from tick %d to tick %d",
			row, h.From, min(to, in.reader.Last()))
	}
	return nil
}

// start opens an engine, if this build can run the replay.
func (t *tracer) start(r *replay.Reader) error {
	if t.driver == nil || t.driver.Name() != r.Header().Engine {
		return nil
	}
	e, err := r.Start(t.driver)
	if err != nil || !e.State().Schema.SameLayout(r.Header().Schema) {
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
		t.add(t.look(tick, opening, stored))
		t.history.To, opening = tick, "(stored)"
	}
	return nil
}

func (t *tracer) follow(ctx context.Context, s *replay.Stretch, first, last uint32, opening string) error {
	h := t.history
	p := replay.NewPlayhead(s, t.engine)
	if err := p.Follow(ctx, first); err != nil {
		return err
	}
	t.add(t.look(first, opening, t.engine.State()))
	for h.To = first; h.To < last; h.To++ {
		moments, err := t.step(ctx, p)
		if err != nil {
			return err
		}
		mended, err := p.Mend()
		if mismatch, differs := errors.AsType[*replay.Mismatch](err); differs {
			t.noteMismatch(mismatch)
			h.Stopped = true
			return nil
		}
		if err != nil {
			return err
		}
		t.add(moments...)
		if mended != nil {
			t.noteMismatch(mended)
			t.add(t.look(p.Tick(), "(recorded)", t.engine.State()))
		}
	}
	return nil
}

// step runs a tick, and returns a moment for each of its phases.
func (t *tracer) step(ctx context.Context, p *replay.Playhead) (moments []Moment, err error) {
	tick := p.Tick() + 1
	err = p.Observe(ctx, func(phase string) { moments = append(moments, t.look(tick, phase, t.engine.State())) })
	if err != nil {
		return nil, err
	}
	moments = append(moments, t.look(tick, "", t.engine.State()))
	for _, event := range rerun.Events(t.engine) {
		m := &moments[slices.IndexFunc(moments, func(m Moment) bool {
			return m.Phase == event.Phase() || m.Phase == ""
		})]
		// A phase that leaves a field alone has nothing to tell of it.
		if (t.path.Field == "" || m.Changes != nil) && event.Touches(t.path.Table, t.path.ID) {
			m.Events = append(m.Events, event.String())
		}
	}
	moments[0].Orders = ordersTouching(t.driver, p.Orders(), []state.Path{t.path})
	return moments, nil
}

// look compares the traced fields with what they were at the last look.
func (t *tracer) look(tick uint32, phase string, s state.Snapshot) Moment {
	m, table := Moment{Tick: tick, Phase: phase}, s.Schema.Index(t.path.Table)
	fields := s.Schema[table].Fields
	if i := s.Schema[table].Index(t.path.Field); i >= 0 {
		fields = fields[i : i+1]
	}
	row, found := s.Find(table, t.path.ID)
	if found && t.values == nil {
		t.values, t.seen = make([]Value, len(fields)), true
		t.history.Label = cmp.Or(t.history.Label, t.labels.label(s, state.Path{Table: t.path.Table, ID: t.path.ID}))
	}
	for i, before := range t.values {
		var now Value
		if found {
			raw := fields[i].Get(s.Row(table, row))
			if before.Text != "" && raw == before.Raw {
				continue
			}
			now = t.labels.value(s, state.Path{Table: t.path.Table, ID: t.path.ID, Field: fields[i].Name}, raw)
		}
		t.values[i], m.Changes = now, append(m.Changes, Transition{fields[i].Name, before, now})
	}
	if !found {
		t.values = nil
	}
	return m
}

func (t *tracer) add(moments ...Moment) {
	for _, m := range moments {
		if len(m.Changes)+len(m.Orders)+len(m.Events) > 0 {
			t.history.Moments = append(t.history.Moments, m)
		}
	}
}
