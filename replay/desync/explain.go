package desync

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/internal/fields"
	"github.com/kbot-replay/kbot-replay/replay/internal/rerun"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// afterTicks is for how long, at least, a local run follows a difference.
const afterTicks = 300

// Explain gives the report of [Diff] from one replay alone: side a is the file,
// and side b a run of its orders on this build. Tick is where [replay.Verify]
// found the two to differ, in the same fields.
func (s *Side) Explain(ctx context.Context, tick uint32, d replay.Driver, f replay.Fields) (*Report, error) {
	if err := s.NeedReplay(); err != nil {
		return nil, err
	}
	part, err := s.Reader.At(tick)
	if err != nil {
		return nil, s.Wrap(err)
	}
	// A run from a keyframe is short. It can go another way than one from the start
	// only if the engine is at fault, and then the long one is what was verified.
	near := rerun.KeyframeBefore(part, max(tick, part.First()+1)-1)
	for _, from := range slices.Compact([]uint32{near, part.First()}) {
		run := &localRun{file: s, stretch: part, from: from, tick: tick, fields: f}
		r, err := run.compare(ctx, d)
		last := from == part.First()
		switch {
		case err != nil && (last || !errors.Is(err, replay.ErrNotReproduced)):
			return nil, err
		case err != nil || r.Tick == nil:
			continue
		case *r.Tick < tick && len(f.Ignore)+len(f.Only) > 0: // the states show what the sketches hid
		case *r.Tick != tick && !last:
			continue
		case *r.Tick != tick:
			note := fmt.Sprintf("An earlier run of this build first differed at tick %d, so it disagrees with itself.",
				tick)
			r.Notes = append(r.Notes, note)
			r.Next = []string{"audit", words.Argument(s.Name)}
		}
		r.TicksSame += int64(from - part.First())
		return r, nil
	}
	return nil, s.Wrap(fmt.Errorf(
		"a second run agrees with it at tick %d, so this build disagrees with itself; try 'kbot-replay audit'", tick))
}

// localRun records part of a replay's stretch again on this build.
type localRun struct {
	file       *Side
	stretch    *replay.Stretch
	from, tick uint32
	fields     replay.Fields
	step       *rerun.Step // of tick
}

func (run *localRun) compare(ctx context.Context, d replay.Driver) (*Report, error) {
	data, err := run.record(ctx, d)
	if _, crashed := errors.AsType[*replay.Crash](err); err != nil && (!crashed || run.step == nil) {
		return nil, run.file.Wrap(err)
	}
	local, err := Read("", bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	a := replaySide(run.file, []*replay.Stretch{run.stretch}, d)
	b := replaySide(local, local.Reader.Stretches(), d)
	b.fresh = run
	if err := chooseFields(run.fields, a, b); err != nil {
		return nil, err
	}
	r, err := compare(ctx, a, b, Options{Driver: d})
	if r == nil {
		return nil, err
	}
	if r.Tick != nil && *r.Tick == run.tick && run.step != nil && !run.step.After.Schema.Nested() {
		r.WrittenIn = lastWriters(run.step, &r.Finding)
	}
	return r, nil
}

func (run *localRun) record(ctx context.Context, d replay.Driver) ([]byte, error) {
	header := *run.file.Reader.Header()
	header.Evidence = replay.EvidenceFields
	e, err := run.file.Reader.Start(d)
	if err != nil {
		return nil, err
	}
	defer replay.Release(e)
	header.Rules = replay.RulesFor(d, &header)
	p := replay.NewPlayhead(run.stretch, e)
	if run.from == p.Tick() || !p.Covers() {
		err = cmp.Or(p.Begin(), p.AdvanceTo(ctx, run.from))
	} else {
		err = p.Follow(ctx, run.from)
	}
	if err != nil {
		return nil, err
	}
	return rerun.Record(ctx, &header, p, run.end(), func() (err error) {
		if p.Tick()+1 != run.tick {
			return p.Advance(ctx)
		}
		run.step, err = rerun.Watch(ctx, p)
		return err
	})
}

// end returns where to stop: on a keyframe, so that both states are stored there.
func (run *localRun) end() uint32 {
	for _, tick := range run.stretch.Keyframes() {
		if tick > run.tick && tick-run.tick >= afterTicks {
			return tick
		}
	}
	return run.stretch.Last()
}

// Examine says how the state at a playhead, side b, differs from the one that a stretch of this replay has
// recorded. Hint is a state that may be near the recorded one, or the zero Snapshot.
func (s *Side) Examine(ctx context.Context, part *replay.Stretch, p *replay.Playhead, hint state.Snapshot, o Options) (
	*Finding, error,
) {
	chosen, err := fields.New(o.Fields)
	if err != nil {
		return nil, err
	}
	recorded, err := recordedState(part, p.Tick(), chosen)
	if err != nil {
		return nil, err
	}
	live := liveState(p.Engine().State().Clone())
	recorded.labels, live.labels = labelsOf(p.Engine()), labelsOf(p.Engine())
	recorded.recoverFrom(hint)
	recorded.recoverFrom(live.state)
	if !recorded.known() && part.First() == 0 {
		e, err := s.Reader.Start(o.Driver)
		if err != nil {
			return nil, err
		}
		defer replay.Release(e)
		step, err := rerun.FromStart(ctx, part, e, p.Tick())
		if err != nil {
			return nil, err
		}
		recorded.recoverFrom(step.After)
	}
	return &compareTicks(recorded, live, allChanges).Finding, nil
}
