package desync

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/desync/internal/rerun"
)

// afterTicks is for how long, at least, a local run follows a difference.
const afterTicks = 300

// Explain gives the report of [Diff] from one replay alone: side a is the file,
// and side b a run of its orders on this build. Tick is where [replay.Verify]
// found the two to differ.
func Explain(ctx context.Context, path string, tick uint32, d replay.Driver) (*Report, error) {
	file, err := openReplay(path)
	if err != nil {
		return nil, err
	}
	defer file.close()
	s, err := file.At(tick)
	if err != nil {
		return nil, inFile(path, err)
	}
	file.only = s
	// A run from a keyframe is short. It can go another way than one from the start
	// only if the engine is at fault, and then the long one is what was verified.
	near := rerun.KeyframeBefore(s, max(tick, s.First()+1)-1)
	for _, from := range slices.Compact([]uint32{near, s.First()}) {
		run := &localRun{file: file, stretch: s, from: from, tick: tick}
		r, err := run.compare(ctx, d)
		last := from == s.First()
		switch {
		case err != nil && (last || !errors.Is(err, rerun.ErrLost)):
			return nil, err
		case err != nil || r.Tick == nil || *r.Tick != tick && !last:
			continue
		case *r.Tick != tick:
			r.Notes = append(r.Notes,
				fmt.Sprintf("An earlier run of this build first differed at tick %d, so it disagrees with itself.",
					tick))
			r.next = []string{"audit", argument(path)}
		}
		r.TicksSame += int64(from - s.First())
		return r, nil
	}
	return nil,
		fmt.Errorf(
			"%s: a second run agrees with it at tick %d, so this build disagrees with itself; try 'kbot-replay audit'",
			path, tick)
}

// localRun records part of a replay's stretch again on this build.
type localRun struct {
	file       *input
	stretch    *replay.Stretch
	from, tick uint32
	step       *rerun.Step // of tick
}

func (run *localRun) compare(ctx context.Context, d replay.Driver) (*Report, error) {
	data, err := run.record(ctx, d)
	if err != nil {
		return nil, inFile(run.file.path, err)
	}
	local := &input{made: run}
	local.Reader, err = replay.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, err
	}
	return diffReplays(ctx, run.file, local, Options{Driver: d})
}

func (run *localRun) record(ctx context.Context, d replay.Driver) ([]byte, error) {
	s, header := run.stretch, *run.file.Header()
	header.Rules, header.Evidence = d.Rules(), replay.EvidenceFields
	e, err := run.file.Start(d)
	if err != nil {
		return nil, err
	}
	if run.from > 0 || s != run.file.Stretches()[0] {
		if err := rerun.Reach(ctx, s, e, run.from); err != nil {
			return nil, err
		}
	}
	var out bytes.Buffer
	recorder, err := replay.NewRecorder(&out, &header, run.from, e.State())
	for tick, end := run.from, run.end(); err == nil && tick < end; {
		tick++
		err = run.advance(ctx, e, recorder, tick)
	}
	if err == nil {
		err = recorder.Finish(e.State())
	}
	return out.Bytes(), err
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

func (run *localRun) advance(ctx context.Context, e replay.Engine, recorder *replay.Recorder, tick uint32) error {
	orders, err := run.stretch.Orders(tick)
	switch {
	case err != nil:
	case tick == run.tick:
		run.step, err = rerun.Watch(e, orders)
	default:
		err = rerun.Advance(ctx, run.stretch, e, tick)
	}
	if err != nil {
		return err
	}
	return recorder.Record(orders, e.State())
}
