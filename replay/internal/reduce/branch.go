package reduce

// A candidate mostly starts as the best match does. Those ticks are copied from the best match's
// replay, so the engine runs them without giving their states, or skips them by loading its own save.

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay"
)

// maxSavedBytes bounds the saves that a reducer keeps.
const maxSavedBytes = 64 << 20

// saves holds the engine's own saves of the best match, by tick.
type saves map[uint32][]byte

// add saves a playhead's engine. The earliest saves go if there are too many.
func (s saves) add(p *replay.Playhead) error {
	saved, err := p.Save()
	if err != nil {
		return err
	}
	s[p.Tick()] = saved
	size := 0
	for _, tick := range slices.Backward(slices.Sorted(maps.Keys(s))) {
		size += len(s[tick])
		if size > maxSavedBytes {
			delete(s, tick)
		}
	}
	return nil
}

// sharedUntil returns the last tick up to which two matches have the same inputs. One of the two is
// derived from the other.
func (m Match) sharedUntil(other Match) uint32 {
	if m.First != other.First || !bytes.Equal(m.header.Setup, other.header.Setup) {
		return 0
	}
	same := 0
	for same < min(len(m.orders), len(other.orders)) && m.orders[same].equal(other.orders[same]) {
		same++
	}
	last := min(m.Last, other.Last)
	for _, rest := range [][]timedOrder{m.orders[same:], other.orders[same:]} {
		if len(rest) > 0 {
			last = min(last, rest[0].tick-1)
		}
	}
	return last
}

func (o timedOrder) equal(other timedOrder) bool {
	return o.tick == other.tick && bytes.Equal(o.order, other.order)
}

// record returns the replay of a candidate. With useSaves it may save and load the engine, and reports
// whether it has. That replay is then in doubt, since a save can lose what no hash shows yet.
func (r *Reducer) record(ctx context.Context, m Match, useSaves bool) (file []byte, inDoubt bool, err error) {
	best, err := replay.NewReader(bytes.NewReader(r.file), int64(len(r.file)))
	if err != nil {
		return nil, false, err
	}
	shared := m.sharedUntil(r.best)
	ticks := slices.DeleteFunc(best.BranchTicks(), func(tick uint32) bool { return tick > shared || tick == m.Last })
	if len(ticks) > 0 {
		file, inDoubt, err = r.branch(ctx, m, best, ticks, useSaves && r.saves != nil)
		if err == nil || errors.Is(err, replay.ErrEngineFailed) || ctx.Err() != nil {
			return file, inDoubt, err
		}
	}
	if inDoubt {
		file, _, err = r.record(ctx, m, false)
		if err == nil { // so it was the saves that failed
			r.saves = nil
		}
		return file, false, err
	}
	file, err = m.Record(ctx, r.Driver)
	return file, false, err
}

// branch records a candidate from the last of some ticks of the best match's replay.
func (r *Reducer) branch(ctx context.Context, m Match, best *replay.Reader, ticks []uint32, useSaves bool) (
	file []byte, usedSaves bool, err error,
) {
	e, err := m.open(r.Driver)
	if err != nil {
		return nil, false, err
	}
	defer replay.Release(e)
	p, last := replay.NewPlayhead(best.Stretches()[0], e), ticks[len(ticks)-1]
	useSaves = useSaves && replay.CapabilitiesOf(e).Save != nil
	if !useSaves {
		err = p.AdvanceTo(ctx, last)
	} else if crash := replay.Guard(e, last, func() { err = r.saves.reach(ctx, p, ticks) }); crash != nil {
		err = crash
	}
	if err != nil {
		return nil, useSaves, err
	}
	var out bytes.Buffer
	err = best.Branch(ctx, &out, last, m.on(e))
	if _, crashed := errors.AsType[*replay.Crash](err); crashed {
		err = nil
	}
	return out.Bytes(), useSaves, err
}

// reach brings a playhead to the last of some ticks. It loads the latest save among them, and saves at
// each one after that.
func (s saves) reach(ctx context.Context, p *replay.Playhead, ticks []uint32) error {
	for i, tick := range slices.Backward(ticks) {
		if saved, found := s[tick]; found {
			if err := p.Load(tick, bytes.Clone(saved)); err != nil {
				return err
			}
			ticks = ticks[i+1:]
			break
		}
	}
	for _, tick := range ticks {
		if err := p.AdvanceTo(ctx, tick); err != nil {
			return err
		}
		if err := s.add(p); err != nil {
			return err
		}
	}
	return nil
}
