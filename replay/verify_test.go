package replay_test

import (
	"bytes"
	"fmt"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/internal/testkit/toy"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

func TestVerifyFindsTheFirstBadTick(t *testing.T) {
	for _, tick := range []uint32{0, 1, 255, 256, 257, 512, 799, 800} {
		file := record(t, replay.EvidenceHash, 800, fmt.Sprint(tick, ":walker[5].score+=1"), "800:walker[1].x+=1")
		for _, workers := range []int{1, 3} {
			equal(t, fmt.Sprint(workers, " workers"), verify(t, file, toy.Driver{}, workers), &replay.Verdict{
				TicksChecked: int64(tick),
				Stretches: []replay.StretchVerdict{
					{Last: 800, TicksChecked: int64(tick), Result: replay.Diverged, Tick: tick},
				},
			})
		}
	}
}

func TestVerifyFindsAFaultThatHeals(t *testing.T) {
	tick, diverged := verify(t, record(t, replay.EvidenceHash, 400, "300:walker[5].gait=1"), toy.Driver{}, 1).Diverged()
	if !diverged || tick != 300 {
		t.Fatalf("got %t at tick %d, want a divergence at 300", diverged, tick)
	}
}

func TestVerifyReportsEachStretch(t *testing.T) {
	m := startMatch(t, replay.EvidenceFields, 100)
	m.play(50, "120:walker[1].score+=1")
	m.resync(10)
	m.play(400)
	file := m.finish()
	for _, workers := range []int{1, 2} {
		equal(t, "stretches", verify(t, file, toy.Driver{}, workers).Stretches, []replay.StretchVerdict{
			{First: 100, Last: 150, TicksChecked: 20, Result: replay.Diverged, Tick: 120},
			{First: 160, Last: 560, TicksChecked: 400, Result: replay.Same},
		})
	}
	_, err := open(t, file).At(155)
	wantError(t, err, "a resync goes from tick 150 to tick 160")
}

func TestVerifyNeverPassesWithoutChecking(t *testing.T) {
	_, err := replay.Verify(t.Context(), open(t, record(t, replay.EvidenceFields, 0)),
		toy.Driver{}, replay.VerifyOptions{})
	wantError(t, err, "no ticks")
	_, err = replay.Verify(t.Context(), open(t, record(t, replay.EvidenceFields, 9)), racing{}, replay.VerifyOptions{})
	wantError(t, err, `recorded with the engine "toy"`)
}

func TestVerifyReportsProgress(t *testing.T) {
	var ticks atomic.Int64
	o := replay.VerifyOptions{Workers: 2, Progress: func(n int) { ticks.Add(int64(n)) }}
	_, err := replay.Verify(t.Context(), open(t, record(t, replay.EvidenceHash, 640)), toy.Driver{}, o)
	ok(t, err)
	equal(t, "ticks", ticks.Load(), 640)
}

// fewer is the toy game's next revision, whose walkers have no score.
type fewer struct{ toy.Driver }

func (fewer) Rules() int { return 2 }

func (d fewer) Open(h *replay.Header) (replay.Engine, error) {
	e, err := d.Driver.Open(h)
	return scoreless{e}, err
}

type scoreless struct{ replay.Engine }

func (e scoreless) State() state.Snapshot {
	s := e.Engine.State()
	s.Schema = slices.Clone(s.Schema)
	t := &s.Schema[1]
	var rows []byte
	for row := range slices.Chunk(s.Tables[1], t.RowSize) {
		rows = append(rows, row[:t.RowSize-8]...)
	}
	s.Tables[1] = rows
	t.RowSize -= 8
	t.Fields = t.Fields[:len(t.Fields)-1]
	return s
}

func TestAFieldMoreOrFewer(t *testing.T) {
	for _, level := range levels {
		found := uint32(100)
		if level == replay.EvidenceHash {
			found = 256 // only at keyframes
		}
		more := record(t, level, 300, "50:walker[1].score+=1")
		var less bytes.Buffer
		ok(t, replay.Rerecord(t.Context(), &less, open(t, more), fewer{}, replay.RerecordOptions{}))
		equal(t, "rules after rerecording", verify(t, less.Bytes(), fewer{}, 1).OtherRules, false)

		equal(t, "the build has a field more", verify(t, less.Bytes(), toy.Driver{}, 2), &replay.Verdict{
			TicksChecked: 300, OtherRules: true, NewFields: []string{"walker.score"},
			Stretches: []replay.StretchVerdict{{Last: 300, TicksChecked: 300, Result: replay.Same}},
		})
		_, err := replay.Verify(t.Context(), open(t, more), fewer{}, replay.VerifyOptions{})
		wantError(t, err, "this build has no walker.score")
		v, err := replay.Verify(t.Context(), open(t, more), fewer{}, replay.VerifyOptions{Fields: ignore("score")})
		if level == replay.EvidenceHash {
			wantError(t, err, "298 of its 300 ticks are not proved equal")
		} else {
			equal(t, "without that field", v.Account.Result(), replay.Same)
		}

		tick, _ := verify(t, record(t, level, 300, "100:world[0].rolls+=1"), fewer{}, 1).Diverged()
		equal(t, "a shared field differs at", tick, found)

		s := open(t, less.Bytes()).Stretches()[0]
		stored, err := s.State(256)
		ok(t, err)
		equal(t, "score in the stored state", stored.Schema[1].Index("score"), -1)
		ok(t, replay.NewPlayhead(s, startMatch(t, level, 0).engine).Seek(t.Context(), 290))
		p := replay.NewPlayhead(open(t, more).Stretches()[0], scoreless{startMatch(t, level, 0).engine})
		wantError(t, p.Seek(t.Context(), 250), "lacks fields")
	}
}

func (e scoreless) Restore(s state.Snapshot) error {
	return e.Engine.Restore(state.Project(s, toy.Schema()))
}

func TestLateStartWithOtherFields(t *testing.T) {
	m := startMatch(t, replay.EvidenceFields, 10)
	m.play(10)
	more := m.finish()
	var less bytes.Buffer
	ok(t, replay.Rerecord(t.Context(), &less, open(t, more), fewer{}, replay.RerecordOptions{}))
	want := &replay.Verdict{
		TicksChecked: 10, OtherRules: true, NewFields: []string{"walker.score"},
		Stretches: []replay.StretchVerdict{{First: 10, Last: 20, TicksChecked: 10, Result: replay.Same}},
	}
	equal(t, "the build has a field more", verify(t, less.Bytes(), toy.Driver{}, 1), want)
	v, err := replay.Verify(t.Context(), open(t, more), fewer{}, replay.VerifyOptions{Fields: ignore("score")})
	ok(t, err)
	equal(t, "ticks of a build with a field fewer", v.TicksChecked, 10)

	poke, err := replay.ParsePoke(toy.Schema(), "15:world[0].rolls+=1")
	ok(t, err)
	var poked bytes.Buffer
	o := replay.RerecordOptions{Pokes: replay.Pokes{poke}}
	ok(t, replay.Rerecord(t.Context(), &poked, open(t, more), toy.Driver{}, o))
	tick, _ := verify(t, poked.Bytes(), fewer{}, 1).Diverged()
	equal(t, "a shared field differs at", tick, 15)
}
