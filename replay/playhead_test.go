package replay_test

import (
	"bytes"
	"errors"
	"testing"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/internal/testkit/toy"
)

func playheadOn(t *testing.T, file []byte, d replay.Driver) *replay.Playhead {
	t.Helper()
	r := open(t, file)
	e, err := r.Start(d)
	ok(t, err)
	p := replay.NewPlayhead(r.Stretches()[0], e)
	ok(t, p.Begin())
	return p
}

func TestPlayheadSeeksBothWaysFromTheNearestKeyframe(t *testing.T) {
	p := playheadOn(t, record(t, replay.EvidenceHash, 600), toy.Driver{})
	ran := 0
	p.Progress = func(ticks int) { ran += ticks }
	ok(t, p.Seek(t.Context(), 520))
	equal(t, "ticks run from the keyframe at 512", ran, 8)
	ok(t, p.Seek(t.Context(), 3))
	ok(t, p.Step(t.Context()))
	equal(t, "tick", p.Tick(), 4)
	equal(t, "orders", p.Orders(), toy.Orders(4))
	wantError(t, p.AdvanceTo(t.Context(), 3), "cannot advance to tick 3 from tick 4")
	wantError(t, p.Seek(t.Context(), 601), "there is no tick 601")
}

func TestPlayheadFollowsASmallFault(t *testing.T) {
	const fault = "20:walker[1].score+=1"
	p := playheadOn(t, record(t, replay.EvidenceFields, 100, fault), toy.Driver{})
	err := p.Seek(t.Context(), 30)
	equal(t, "a seek does not reproduce it", errors.Is(err, replay.ErrNotReproduced), true)
	ok(t, p.Follow(t.Context(), 30))
	ok(t, p.Check())

	// A hash alone says nothing of what to mend.
	p = playheadOn(t, record(t, replay.EvidenceHash, 100, fault), toy.Driver{})
	mismatch, _ := errors.AsType[*replay.Mismatch](p.Follow(t.Context(), 90))
	equal(t, "mismatch", mismatch, &replay.Mismatch{Tick: 20, Keyframe: 100})
}

// brittle is the toy game with an engine that fails in one tick.
type brittle struct {
	toy.Driver
	steps *int // left before it fails
	fail  func() error
}

type brittleEngine struct {
	replay.Engine
	brittle
}

func (d brittle) Open(h *replay.Header) (replay.Engine, error) {
	e, err := d.Driver.Open(h)
	return brittleEngine{e, d}, err
}

func (e brittleEngine) Step(orders []replay.Order) error {
	*e.steps--
	if *e.steps == 0 {
		return e.fail()
	}
	return e.Engine.Step(orders)
}

func TestPlayheadTurnsAPanicIntoAnError(t *testing.T) {
	d := brittle{steps: new(7), fail: func() error { panic("no such walker") }}
	p := playheadOn(t, record(t, replay.EvidenceHash, 10), d)
	wantError(t, p.AdvanceTo(t.Context(), 10), "the engine panicked in tick 7: no such walker")
	equal(t, "tick", p.Tick(), 6)
}

func TestADivergenceStandsThoughALaterStretchFails(t *testing.T) {
	m := startMatch(t, replay.EvidenceHash, 0)
	m.play(10, "5:walker[1].score+=1")
	m.resync(0)
	m.play(10)
	d := brittle{steps: new(8), fail: func() error { return errors.New("refused") }}
	tick, diverged := verify(t, m.finish(), d, 1).Diverged()
	equal(t, "diverged", diverged, true)
	equal(t, "tick", tick, 5)
}

func TestRerecordPokesOnceAtAResync(t *testing.T) {
	m := startMatch(t, replay.EvidenceHash, 0)
	m.play(10)
	m.resync(0)
	m.play(10)
	var file bytes.Buffer
	options := replay.RerecordOptions{Pokes: pokes(t, "10:walker[1].score+=1")}
	ok(t, replay.Rerecord(t.Context(), &file, open(t, m.finish()), toy.Driver{}, options))
	for i, poked := range []bool{true, false} {
		hash, err := open(t, file.Bytes()).Stretches()[i].Hash(10)
		ok(t, err)
		equal(t, "poked", hash != m.states[10].Hash(), poked)
	}
}
