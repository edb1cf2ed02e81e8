package replay_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/internal/testkit/toy"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

func TestDesyncedStoresTheRecentStates(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := startMatch(t, rapid.SampledFrom(levels).Draw(t, "level"), 220)
		kept, first := rapid.Uint32Range(1, 40).Draw(t, "kept"), m.tick
		m.recorder.KeepRecent(int(kept))
		var wanted []uint32
		for range rapid.IntRange(1, 6).Draw(t, "rounds") {
			m.play(rapid.Uint32Range(1, 25).Draw(t, "ticks"))
			if rapid.IntRange(0, 4).Draw(t, "resync") == 0 {
				m.resync(1)
				first = m.tick
			}
			for range rapid.IntRange(0, 2).Draw(t, "desyncs") {
				agreed := m.tick - rapid.Uint32Range(0, 50).Draw(t, "back")
				ok(t, m.recorder.DesyncedSince(agreed))
				for tick := max(agreed, m.tick+1-kept, first+1); tick <= m.tick; tick++ {
					wanted = append(wanted, tick)
				}
			}
		}
		killed, whole := bytes.Clone(m.file.Bytes()), m.finish()
		for _, file := range [][]byte{killed, whole} {
			r := open(t, file)
			for _, tick := range slices.Backward(wanted) {
				s, err := r.At(tick)
				ok(t, err)
				stored, err := s.State(tick)
				ok(t, err)
				equal(t, fmt.Sprint("tick ", tick), stored.Tables, m.states[tick].Tables)
			}
		}
		equal(t, "result", verify(t, whole, toy.Driver{}, 2).Account.Result(), replay.Same)
	})
}

// desynced returns a recording of 20 ticks that has just written the last 5.
func desynced(t *testing.T, faults ...string) *match {
	m := startMatch(t, replay.EvidenceHash, 0)
	m.recorder.KeepRecent(5)
	m.play(20, faults...)
	ok(t, m.recorder.Desynced())
	return m
}

func TestLateStatesAreSealedAndNotRerecorded(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.rep")
	file, err := os.Create(path)
	ok(t, err)
	_, err = file.Write(desynced(t).file.Bytes())
	ok(t, errors.Join(err, replay.Seal(file), file.Close()))
	r, err := replay.Open(path)
	ok(t, err)
	defer r.Close()
	equal(t, "whole", r.Damage() == nil, true)
	equal(t, "stored", r.Stretches()[0].Keyframes(), []uint32{0, 16, 17, 18, 19, 20})

	var again bytes.Buffer
	ok(t, replay.Rerecord(t.Context(), &again, r, toy.Driver{}, replay.RerecordOptions{}))
	equal(t, "stored again", open(t, again.Bytes()).Stretches()[0].Keyframes(), []uint32{0, 20})
}

func TestALateStateIsCheckedAgainstItsHash(t *testing.T) {
	ours := replay.Disassemble(desynced(t).file.Bytes())
	theirs := replay.Disassemble(desynced(t, "16:walker[1].score+=1").file.Bytes())
	first := slices.IndexFunc(ours, func(p replay.Piece) bool { return p.Kind == 'R' })
	ours[first] = theirs[first]
	r := open(t, replay.Assemble(replay.Format, ours))
	_, err := r.Stretches()[0].State(16)
	wantError(t, err, "the stored state of tick 16 does not match")
	_, err = replay.Verify(t.Context(), r, toy.Driver{}, replay.VerifyOptions{AllowCutOff: true})
	wantError(t, err, "the stored state of tick 16 does not match")
}

func TestALateStateOutOfPlaceIsDamage(t *testing.T) {
	pieces := replay.Disassemble(desynced(t).file.Bytes())
	for _, c := range []replay.Piece{
		{Kind: 'R', Tick: 21}, {Kind: 'R', Tick: 0}, {Kind: 'R', Tick: 18}, {Kind: 'E', Tick: 5}, {Kind: 'K', Tick: 20},
	} {
		r := open(t, replay.Assemble(replay.Format, append(slices.Clone(pieces), c)))
		wantError(t, r.Damage(), fmt.Sprintf("kind %q for tick %d is out of place", c.Kind, c.Tick))
	}
}

func TestDesyncedNeedsKeepRecent(t *testing.T) {
	wantError(t, startMatch(t, replay.EvidenceHash, 0).recorder.Desynced(), "the flight recorder is off")
}

type noiseRow struct {
	ID   uint32
	Bits [255]uint32
}

func TestRecentStatesAreBoundedInBytes(t *testing.T) {
	rows, random := make([]noiseRow, 1024), rand.New(rand.NewPCG(1, 1))
	schema := state.Schema{state.Describe[noiseRow]("noise")}
	next := func() state.Snapshot { // a mebibyte that cannot be compressed
		for i := range rows {
			rows[i].ID = uint32(i + 1)
			for j := range rows[i].Bits {
				rows[i].Bits[j] = random.Uint32()
			}
		}
		return state.Snapshot{Schema: schema, Tables: [][]byte{state.Bytes(rows)}}
	}
	r, err := replay.NewRecorder(io.Discard, header(replay.EvidenceHash), 0, next())
	ok(t, err)
	r.KeepRecent(1000)
	for range 70 {
		ok(t, r.Record(nil, next()))
	}
	if kept := r.KeptTicks(); kept < 60 || kept > 65 {
		t.Errorf("it keeps %d ticks; want those that fit in 64 MiB", kept)
	}
}
