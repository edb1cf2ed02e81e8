package replay_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/klauspost/compress/zstd"
	"pgregory.net/rapid"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/internal/testkit/toy"
	"github.com/kbot-replay/kbot-replay/replay/sketch"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

var levels = []replay.Evidence{replay.EvidenceHash, replay.EvidenceFields, replay.EvidenceFull}

// failer is what testing.T, testing.F and rapid.T share.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func ok(t failer, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func wantError(t failer, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("got the error %v, want one with %q", err, text)
	}
}

func equal[T any](t failer, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty(), cmpopts.IgnoreTypes(replay.Account{})); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

func header(level replay.Evidence) *replay.Header {
	h := toy.Header(7, 5)
	h.Evidence = level
	return h
}

func pokes(t failer, texts ...string) (pokes replay.Pokes) {
	for _, text := range texts {
		p, err := replay.ParsePoke(toy.Schema(), text)
		ok(t, err)
		pokes = append(pokes, p)
	}
	return pokes
}

func record(t failer, level replay.Evidence, ticks uint32, faults ...string) []byte {
	file, err := toy.Record(header(level), ticks, pokes(t, faults...)...)
	ok(t, err)
	return file
}

func read(file []byte) (*replay.Reader, error) {
	return replay.NewReader(bytes.NewReader(file), int64(len(file)))
}

func open(t failer, file []byte) *replay.Reader {
	t.Helper()
	r, err := read(file)
	ok(t, err)
	return r
}

func verify(t failer, file []byte, d replay.Driver, workers int) *replay.Verdict {
	t.Helper()
	o := replay.VerifyOptions{Workers: workers, AllowCutOff: true}
	v, err := replay.Verify(context.Background(), open(t, file), d, o)
	ok(t, err)
	return v
}

// match is a toy match being recorded, which remembers the truth.
type match struct {
	t        failer
	file     bytes.Buffer
	engine   replay.Engine
	recorder *replay.Recorder
	tick     uint32
	states   map[uint32]state.Snapshot
}

// startMatch runs to a tick, and records from there.
func startMatch(t failer, level replay.Evidence, from uint32) *match {
	engine, err := toy.Driver{}.Open(header(level))
	ok(t, err)
	m := &match{t: t, engine: engine, states: map[uint32]state.Snapshot{0: engine.State().Clone()}}
	m.skip(from)
	m.recorder, err = replay.NewRecorder(&m.file, header(level), from, engine.State())
	ok(t, err)
	return m
}

func (m *match) skip(ticks uint32) {
	for range ticks {
		m.tick++
		ok(m.t, m.engine.Step(toy.Orders(m.tick)))
		m.states[m.tick] = m.engine.State().Clone()
	}
}

func (m *match) play(ticks uint32, faults ...string) {
	for range ticks {
		m.skip(1)
		ok(m.t, pokes(m.t, faults...).Apply(m.engine, m.tick))
		ok(m.t, m.recorder.Record(toy.Orders(m.tick), m.engine.State()))
	}
}

func (m *match) resync(after uint32) {
	m.skip(after)
	ok(m.t, m.recorder.Resync(m.tick, m.engine.State()))
}

func (m *match) finish() []byte {
	ok(m.t, m.recorder.Finish(m.engine.State()))
	return m.file.Bytes()
}

// agrees checks all that a stretch says about a tick.
func (m *match) agrees(s *replay.Stretch, level replay.Evidence, tick uint32) {
	t, want := m.t, m.states[tick]
	hash, err := s.Hash(tick)
	ok(t, err)
	equal(t, "hash", hash, want.Hash())
	orders, err := s.Orders(tick)
	ok(t, err)
	if tick > s.First() {
		equal(t, "orders", orders, toy.Orders(tick))
	}
	digest, err := s.Sketch(tick)
	if errors.Is(err, replay.ErrNotStored) != (level == replay.EvidenceHash) ||
		err == nil && !digest.Equal(sketch.Of(want)) {
		t.Fatalf("tick %d: wrong sketch, or the error %v", tick, err)
	}
	stored, err := s.State(tick)
	if level != replay.EvidenceFull && !slices.Contains(s.Keyframes(), tick) {
		equal(t, "not stored", errors.Is(err, replay.ErrNotStored), true)
	} else if err != nil || !bytes.Equal(stored.Append(nil), want.Append(nil)) {
		t.Fatalf("tick %d: wrong stored state, or the error %v", tick, err)
	}
	ok(t, replay.NewPlayhead(s, m.engine).Seek(context.Background(), tick))
	equal(t, "hash after a seek", m.engine.State().Hash(), hash)
}

func TestWhatIsRecordedIsRead(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		level := rapid.SampledFrom(levels).Draw(t, "level")
		span := rapid.OneOf(rapid.Uint32Range(0, 300), rapid.SampledFrom([]uint32{0, 1, 255, 256}))
		m := startMatch(t, level, span.Draw(t, "start"))
		stretches, ticks := 1, int64(0)
		for range rapid.IntRange(1, 4).Draw(t, "parts") {
			n := span.Draw(t, "ticks")
			m.play(n)
			ticks += int64(n)
			switch rapid.IntRange(0, 2).Draw(t, "then") {
			case 0:
				ok(t, m.recorder.Flush())
			case 1:
				m.resync(rapid.Uint32Range(0, 3).Draw(t, "gap"))
				stretches++
			}
		}
		r := open(t, m.finish())
		if r.Damage() != nil || len(r.Stretches()) != stretches || r.Ticks() != ticks {
			t.Fatalf("damage %v, %d stretches, %d ticks; want none, %d, %d",
				r.Damage(), len(r.Stretches()), r.Ticks(), stretches, ticks)
		}
		for range 20 {
			s := r.Stretches()[rapid.IntRange(0, stretches-1).Draw(t, "stretch")]
			m.agrees(s, level, rapid.Uint32Range(s.First(), s.Last()).Draw(t, "tick"))
		}
		if ticks > 0 {
			v := verify(t, m.file.Bytes(), toy.Driver{}, rapid.IntRange(1, 3).Draw(t, "workers"))
			_, diverged := v.Diverged()
			equal(t, "diverged", diverged, false)
			equal(t, "ticks checked", v.TicksChecked, ticks)
		}
	})
}

func TestFileIsAZstdStream(t *testing.T) {
	for _, level := range levels {
		stream, err := zstd.NewReader(bytes.NewReader(record(t, level, 300)))
		ok(t, err)
		text, err := io.ReadAll(stream)
		stream.Close()
		ok(t, err)
		equal(t, "it holds the header", bytes.Contains(text, []byte(`"engine":"toy"`)), true)
	}
}

func TestHashEvidenceIsSmall(t *testing.T) {
	for _, flushEvery := range []uint32{30, 240} {
		const ticks = 240 // no keyframe comes between
		m := startMatch(t, replay.EvidenceHash, 0)
		before := m.file.Len()
		for range ticks / flushEvery {
			m.play(flushEvery)
			ok(t, m.recorder.Flush())
		}
		if size := m.file.Len() - before; size > 12*ticks {
			t.Errorf("%d bytes for %d ticks and their orders, flushed every %d", size, ticks, flushEvery)
		}
	}
}

func TestFlushedTicksSurviveACrash(t *testing.T) {
	for _, level := range levels {
		m := startMatch(t, level, 0)
		m.play(40)
		ok(t, m.recorder.Flush())
		m.play(10)
		d := open(t, m.file.Bytes()).Damage()
		if d == nil || !d.CutOff || d.LastGood != 40 {
			t.Fatalf("%s: damage is %v, want cut off after tick 40", level, d)
		}
		equal(t, "ticks checked", verify(t, m.file.Bytes(), toy.Driver{}, 1).TicksChecked, 40)
	}
}

func TestHeaderTravels(t *testing.T) {
	sent := header(replay.EvidenceFull)
	data, err := sent.MarshalBinary()
	ok(t, err)
	var got replay.Header
	ok(t, got.UnmarshalBinary(data))
	equal(t, "header", &got, sent)
	wantError(t, got.UnmarshalBinary(data[:len(data)-1]), "ends early")
	wantError(t, got.UnmarshalBinary(append(data, 0)), "more bytes")

	got.Build.OS = "the host's"
	file, err := toy.Record(&got, 3)
	ok(t, err)
	equal(t, "build", open(t, file).Header().Build, replay.ThisBuild())
	equal(t, "clock", got.Clock(1343), "2:14.30")
}

func TestRecorderRefusesMisuse(t *testing.T) {
	m := startMatch(t, replay.EvidenceFields, 5)
	m.play(5)
	wantError(t, m.recorder.Resync(9, m.engine.State()), "cannot go back")
	wantError(t, m.recorder.Record([]replay.Order{make([]byte, 17<<20)}, m.engine.State()), "over the limit")
	wantError(t, m.recorder.Finish(m.states[9]), "not that of tick 10")
	ok(t, m.recorder.Finish(state.Snapshot{}))
	wantError(t, m.recorder.Record(nil, m.engine.State()), "finished")
	r := open(t, m.file.Bytes())
	equal(t, "keyframes", r.Stretches()[0].Keyframes(), []uint32{5})
	equal(t, "whole", r.Damage() == nil, true)
	_, err := r.At(4)
	wantError(t, err, "starts at tick 5")
	_, err = r.At(11)
	wantError(t, err, "ends at tick 10")
}

func TestRecorderRefusesRowsOutOfOrder(t *testing.T) {
	m := startMatch(t, replay.EvidenceHash, 0)
	s := m.engine.State().Clone()
	first := bytes.Clone(s.Row(1, 0))
	copy(s.Row(1, 0), s.Row(1, 1))
	copy(s.Row(1, 1), first)
	const want = "walker[1] follows walker[2]"
	_, err := replay.NewRecorder(io.Discard, header(replay.EvidenceHash), 0, s)
	wantError(t, err, want)
	wantError(t, m.recorder.Record(nil, s), want)
	wantError(t, m.recorder.Resync(1, s), want)
	m.play(3)
	equal(t, "ticks checked", verify(t, m.finish(), toy.Driver{}, 1).TicksChecked, 3)
}

func TestRecordingASteadyTickAllocatesNothing(t *testing.T) {
	m := startMatch(t, replay.EvidenceFields, 0)
	m.play(512)
	s := m.engine.State()
	equal(t, "allocations", testing.AllocsPerRun(100, func() { ok(t, m.recorder.Record(nil, s)) }), 0)
}

func TestSeekNamesTheNearestStoredState(t *testing.T) {
	r := open(t, record(t, replay.EvidenceHash, 600, "300:walker[1].score+=1"))
	s := r.Stretches()[0]
	e, err := r.Start(toy.Driver{})
	ok(t, err)
	p := replay.NewPlayhead(s, e)
	ok(t, p.Seek(t.Context(), 299))
	mismatch, _ := errors.AsType[*replay.Mismatch](p.Step(t.Context()))
	equal(t, "step", mismatch, &replay.Mismatch{Tick: 300, Keyframe: 256})
	mismatch, _ = errors.AsType[*replay.Mismatch](p.Seek(t.Context(), 500))
	equal(t, "seek", mismatch, &replay.Mismatch{Tick: 500, Keyframe: 512})
	ok(t, p.Seek(t.Context(), 550))
}

func TestRerecord(t *testing.T) {
	m := startMatch(t, replay.EvidenceHash, 10)
	m.play(20, "15:walker[1].score+=1")
	m.resync(0)
	m.play(20)
	m.resync(5)
	m.play(20)
	r := open(t, m.finish())
	again := func(faults ...string) ([]byte, error) {
		var file bytes.Buffer
		o := replay.RerecordOptions{Evidence: replay.EvidenceFull, Pokes: pokes(t, faults...)}
		err := replay.Rerecord(t.Context(), &file, r, toy.Driver{}, o)
		return file.Bytes(), err
	}
	file, err := again("60:walker[2].score=0")
	ok(t, err)
	equal(t, "evidence", open(t, file).Header().Evidence, replay.EvidenceFull)
	equal(t, "stretches", verify(t, file, toy.Driver{}, 1).Stretches, []replay.StretchVerdict{
		{First: 10, Last: 30, TicksChecked: 20, Result: replay.Same},
		{First: 30, Last: 50, TicksChecked: 20, Result: replay.Same},
		{First: 55, Last: 75, TicksChecked: 5, Result: replay.Diverged, Tick: 60},
	})
	for _, fault := range []string{"52:walker[1].x=0", "76:walker[1].x=0", "20:walker[9].x=0"} {
		if _, err := again(fault); !errors.Is(err, replay.ErrPoke) {
			t.Errorf("%s: got %v, want a refusal", fault, err)
		}
	}
}

func TestPokes(t *testing.T) {
	for text, problem := range map[string]string{
		"walker[1].x=1":           "want TICK:PATH=N",
		"1:walker[1].x=1.5":       "raw integer",
		"1:walker[1].gaol=1":      `did you mean "goal"`,
		"1:walker[1]=1":           "it is a row",
		"4294967296:world[0].x=1": "out of range",
	} {
		_, err := replay.ParsePoke(toy.Schema(), text)
		wantError(t, err, problem)
	}
	good := pokes(t, "0:walker[1].score=5", "0:walker[1].score+=-7", "1:mark[1:4].life=1")
	equal(t, "text", good[1].String(), "0:walker[1].score+=-7")
	ok(t, good.Within(0, 1))
	wantError(t, good.Within(0, 0), "covers ticks 0 to 0")

	e := startMatch(t, replay.EvidenceHash, 0).engine
	ok(t, good.Apply(e, 0))
	score, err := e.State().Get(good[0].Path)
	ok(t, err)
	equal(t, "score", score, -2)
	before := e.State().Hash()
	wantError(t, pokes(t, "0:walker[1].x=9", "0:walker[1].gait=2").Apply(e, 0), "cannot hold 2")
	wantError(t, pokes(t, "0:walker[1].score+=-9223372036854775807").Apply(e, 0), "overflows")
	equal(t, "hash after refusals", e.State().Hash(), before)
}
