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
	in, err := openReplay(file)
	if err != nil {
		return nil, err
	}
	defer in.close()
	t := &tracer{driver: d, history: &History{From: max(from, in.first()), Moments: []Moment{}}}
	t.path, err = in.Header().Schema.ParsePath(path)
	if err != nil {
		return nil, err
	}
	if _, err := in.At(t.history.From); err != nil && from > in.last() {
		return nil, inFile(file, err)
	}
	if to < t.history.From {
		return nil, fmt.Errorf("the trace would start at tick %d and end at tick %d", t.history.From, to)
	}
	if err := t.run(ctx, in, to); err != nil {
		return nil, inFile(file, err)
	}
	return t.history, nil
}

type tracer struct {
	path    state.Path
	driver  replay.Driver
	engine  replay.Engine // nil if only stored states can be read
	words   words
	history *History
	values  []Value // of the traced fields when last looked at; nil without the row
	seen    bool    // the row has existed
}

func (t *tracer) run(ctx context.Context, in *input, to uint32) error {
	h := t.history
	if d := t.driver; d != nil && d.Name() == in.Header().Engine {
		e, err := in.Start(d)
		if err != nil {
			return err
		}
		if e.State().Schema.SameLayout(in.Header().Schema) {
			t.engine, t.words = e, wordsOf(e)
			// Reaching tick 0 restores it, which would hide that it is not this build's.
			if hash, err := in.Stretches()[0].Hash(0); h.From == 0 && err == nil && hash != e.State().Hash() {
				h.Mismatch, h.Keyframe = new(uint32(0)), new(uint32(0))
			}
		}
	}
	h.Path, h.Sampled = t.path.String(), t.engine == nil
	opening := "(start)"
	for _, s := range in.Stretches() {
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
	if to > in.last() {
		h.Damage = in.damage()
	}
	if !t.seen && !h.Stopped {
		row := state.Path{Table: t.path.Table, ID: t.path.ID}
		return fmt.Errorf("there is no row %s in any state that was read, from tick %d to tick %d",
			row, h.From, min(to, in.last()))
	}
	return nil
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
	if err := rerun.Reach(ctx, s, t.engine, first); errors.Is(err, rerun.ErrLost) {
		return fmt.Errorf("%w; the nearest stored state is that of tick %d", err, nearestKeyframe(s, first))
	} else if err != nil {
		return err
	}
	t.add(t.look(first, opening, t.engine.State()))
	for h.To = first; h.To < last; h.To++ {
		tick := h.To + 1
		moments, err := t.step(ctx, s, tick)
		mended := false
		if err == nil {
			mended, err = rerun.Mend(s, t.engine, tick)
		}
		h.Stopped = errors.Is(err, rerun.ErrLost)
		if (mended || h.Stopped) && h.Mismatch == nil {
			h.Mismatch, h.Keyframe = &tick, new(nearestKeyframe(s, tick))
		}
		if h.Stopped {
			break
		}
		if err != nil {
			return err
		}
		t.add(moments...)
		if mended {
			t.add(t.look(tick, "(recorded)", t.engine.State()))
		}
	}
	return nil
}

func nearestKeyframe(s *replay.Stretch, tick uint32) uint32 {
	distance := func(other uint32) uint32 { return max(tick, other) - min(tick, other) }
	return slices.MinFunc(s.Keyframes(), func(p, q uint32) int { return cmp.Compare(distance(p), distance(q)) })
}

// step runs a tick, and returns a moment for each of its phases.
func (t *tracer) step(ctx context.Context, s *replay.Stretch, tick uint32) (moments []Moment, err error) {
	if phased, ok := t.engine.(replay.Phased); ok {
		phased.Observe(func(phase string) { moments = append(moments, t.look(tick, phase, t.engine.State())) })
		defer phased.Observe(nil)
	}
	if err := rerun.Advance(ctx, s, t.engine, tick); err != nil {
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
	orders, err := s.Orders(tick)
	moments[0].Orders = ordersTouching(t.driver, orders, []state.Path{t.path})
	return moments, err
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
		t.history.Label = cmp.Or(t.history.Label, t.words.label(s, state.Path{Table: t.path.Table, ID: t.path.ID}))
	}
	for i, before := range t.values {
		var now Value
		if found {
			raw := fields[i].Get(s.Row(table, row))
			if before.Text != "" && raw == before.Raw {
				continue
			}
			now = t.words.value(s, state.Path{Table: t.path.Table, ID: t.path.ID, Field: fields[i].Name}, raw)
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
