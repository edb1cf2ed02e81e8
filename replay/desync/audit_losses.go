package desync

import (
	"context"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/internal/able"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// save is a match as an engine has saved it.
type save struct {
	tick  uint32
	state state.Snapshot // as it was then
	own   []byte         // if the engine is a [replay.Saver]
}

func canSave(e replay.Engine) bool { return able.ToSave(e) || able.ToRestore(e) }

// saveOf takes the state through its binary form, as a file or a socket would.
func saveOf(p *replay.Playhead) (s save, err error) {
	now := p.Engine().State()
	s.tick = p.Tick()
	s.state, err = now.Schema.Decode(now.Append(nil))
	if err != nil {
		return s, &fault{message: "its own state is invalid: " + err.Error()}
	}
	if able.ToSave(p.Engine()) {
		s.own, err = p.Engine().(replay.Saver).Save()
	}
	return s, asFault("it cannot save", err)
}

func (s save) restoreOn(p *replay.Playhead) error {
	const refuses = "it refuses its own state"
	if able.ToSave(p.Engine()) {
		return asFault(refuses, p.Load(s.tick, s.own))
	}
	return asFault(refuses, p.Restore(s.tick, s.state.Clone()))
}

// findLosses lists every field that a restore loses at some save of a stretch. The first save
// that fails shows only a few, since most fields start as a new engine has them. A crash
// ends the search, and the check has failed anyway.
func (t *trial) findLosses(ctx context.Context) (lost []string, err error) {
	var runs [2]*replay.Playhead
	for i := range runs {
		e, err := t.plain.Start(t.driver)
		if err != nil {
			return nil, err
		}
		defer able.Release(e)
		runs[i] = replay.NewPlayhead(t.stretch, e)
	}
	plain, restored := runs[0], runs[1]
	for err = plain.Begin(); err == nil; err = plain.AdvanceTo(ctx, plain.Tick()+t.Every) {
		var fields []string
		crash := replay.Guard(restored.Engine(), plain.Tick(), func() { fields = t.lossesOfSave(plain, restored) })
		lost = append(lost, fields...)
		slices.Sort(lost)
		lost = slices.Compact(lost)
		if crash != nil || t.stretch.Last()-plain.Tick() < t.Every {
			break
		}
	}
	ownHash := ownHashOf(t.plain.Header().Schema)
	return slices.DeleteFunc(lost, func(field string) bool { return field == ownHash }), ctx.Err()
}

// lossesOfSave returns none for a save that cannot be made or restored at all.
func (t *trial) lossesOfSave(from, to *replay.Playhead) []string {
	saved, err := saveOf(from)
	if err != nil || saved.restoreOn(to) != nil {
		return nil
	}
	before := liveEvidence(saved.state)
	before.choice = t.choice
	return compareStates(before, liveEvidence(to.Engine().State()), 0).Fields
}
