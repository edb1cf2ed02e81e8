package replay_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"testing"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/internal/testkit/toy"
)

// exercise uses a file in every way. Errors are expected; panics are not.
func exercise(t *testing.T, file []byte) {
	r, err := read(file)
	if err != nil {
		return
	}
	for _, s := range r.Stretches() {
		for _, tick := range s.Keyframes() {
			if stored, err := s.State(tick); err == nil {
				hash, err := s.Hash(tick)
				ok(t, errors.Join(err, stored.Validate()))
				equal(t, "hash of a stored state", stored.Hash(), hash)
			}
		}
		for _, tick := range []uint32{s.Last(), s.First() + (s.Last()-s.First())/2} {
			_, _ = s.Orders(tick)
			_, _ = s.Sketch(tick)
		}
	}
	if len(r.Header().Setup) > len("7 99") {
		return // so many walkers are slow, and test nothing more
	}
	if v, err := replay.Verify(t.Context(), r, toy.Driver{}, replay.VerifyOptions{}); err == nil {
		if _, diverged := v.Diverged(); !diverged &&
			v.Definitions == nil && (v.TicksChecked == 0 || v.TicksChecked != r.Ticks()) {
			t.Fatalf("passed after checking %d of %d ticks", v.TicksChecked, r.Ticks())
		}
	}
	_ = replay.Rerecord(t.Context(), io.Discard, r, toy.Driver{}, replay.RerecordOptions{})
}

func FuzzFile(f *testing.F) {
	for _, level := range levels {
		f.Add(record(f, level, 3))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		exercise(t, file)
		_ = new(replay.Header).UnmarshalBinary(file)
	})
}

// FuzzChunks gets past the checksums, which stop nearly all of FuzzFile's
// inputs. Its input is each chunk's kind, tick, ticks, size and payload.
func FuzzChunks(f *testing.F) {
	le := binary.LittleEndian
	for _, level := range levels {
		m := startMatch(f, level, 0)
		m.recorder.KeepRecent(4)
		m.play(5)
		ok(f, m.recorder.Desynced())
		m.resync(1)
		m.play(2)
		var seed []byte
		for _, p := range replay.Disassemble(m.finish()) {
			seed = le.AppendUint16(le.AppendUint32(append(seed, p.Kind), p.Tick), p.Ticks)
			seed = append(le.AppendUint16(seed, uint16(len(p.Payload))), p.Payload...)
		}
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var pieces []replay.Piece
		for len(data) >= 9 {
			end := min(9+int(le.Uint16(data[7:])), len(data))
			pieces = append(pieces, replay.Piece{
				Kind:    data[0],
				Tick:    le.Uint32(data[1:]),
				Ticks:   le.Uint16(data[5:]),
				Payload: data[9:end],
			})
			data = data[end:]
		}
		exercise(t, replay.Assemble(replay.Format, pieces))
	})
}

func FuzzSnapshot(f *testing.F) {
	m := startMatch(f, replay.EvidenceHash, 30)
	f.Add(m.states[0].Append(nil))
	f.Add(m.states[30].Append(nil))
	schema := toy.Schema()
	f.Fuzz(func(t *testing.T, data []byte) {
		s, err := schema.Decode(data)
		if err != nil {
			return
		}
		equal(t, "encoded again", bytes.Equal(s.Append(nil), data), true)
		var file bytes.Buffer
		recorder, err := replay.NewRecorder(&file, header(replay.EvidenceFull), 0, m.states[30])
		ok(t, errors.Join(err, recorder.Record(nil, s), recorder.Finish(s)))
		stored, err := open(t, file.Bytes()).Stretches()[0].State(1)
		ok(t, err)
		equal(t, "stored as a delta", bytes.Equal(stored.Append(nil), data), true)
	})
}

func TestNewerFormatIsRefusedByName(t *testing.T) {
	_, err := read(replay.Assemble(4, replay.Disassemble(record(t, replay.EvidenceHash, 3))))
	wantError(t, err, "it is in replay format 4, and this build reads up to format 3")
}

func TestSmallFileThatClaimsToBeHuge(t *testing.T) {
	file := record(t, replay.EvidenceHash, 3)
	replay.Claim(file, 24, 1<<32-1)
	_, err := read(file)
	wantError(t, err, "over the limit")
	replay.Claim(file, 24, 100<<20)
	_, err = read(file)
	wantError(t, err, "does not hold the 104857600 bytes")
}

func TestVerifyChecksStoredStates(t *testing.T) {
	for _, level := range levels {
		for _, workers := range []int{1, 2} {
			pieces := replay.Disassemble(record(t, level, 300))
			pieces = pieces[:len(pieces)-1]
			i := slices.IndexFunc(pieces, func(p replay.Piece) bool { return p.Kind == 'K' })
			pieces[i].Payload[len(pieces[i].Payload)-1]++
			_, err := replay.Verify(t.Context(), open(t, replay.Assemble(replay.Format, pieces)),
				toy.Driver{}, replay.VerifyOptions{Workers: workers})
			wantError(t, err, "corrupt after tick 255")
			wantError(t, err, "the stored state of tick 256 does not match")
		}
	}
}
