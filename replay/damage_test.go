package replay_test

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/internal/testkit/toy"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// sample is a short replay with every kind of chunk, and how much of it a
// reader must be able to use once it has so many bytes.
type sample struct {
	*match
	data  []byte
	sizes []int    // of the file up to the last chunk of ticks, at each flush
	ticks []uint32 // the last tick at each flush
}

func newSample(t *testing.T, level replay.Evidence) *sample {
	s := &sample{match: startMatch(t, level, 251)}
	note := func() {
		ok(t, s.recorder.Flush())
		s.sizes, s.ticks = append(s.sizes, replay.EndOfTicks(s.file.Bytes())), append(s.ticks, s.tick)
	}
	note()
	s.recorder.KeepRecent(9)
	for _, ticks := range []uint32{2, 3, 6} { // the second ends on a keyframe
		s.play(ticks)
		note()
	}
	ok(t, s.recorder.Desynced())
	s.resync(2)
	note()
	s.play(2)
	note()
	s.data = s.finish()
	return s
}

// wantDamage checks a file that is sound for so many bytes and no further.
func (s *sample) wantDamage(t *testing.T, data []byte, sound int, cutOff bool) {
	flushes, _ := slices.BinarySearch(s.sizes, sound+1)
	r, err := read(data)
	if flushes == 0 {
		want := map[bool]string{true: "cut off before its first tick", false: "corrupt before its first tick"}[cutOff]
		if err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Fatalf("sound for %d bytes: got %v, want %q", sound, err, want)
		}
		return
	}
	ok(t, err)
	lastGood := s.ticks[flushes-1]
	if d := r.Damage(); d == nil || d.CutOff != cutOff || d.LastGood != lastGood || d.Offset > int64(sound) {
		t.Fatalf("sound for %d bytes: got %v, want damage after tick %d, cut off: %t", sound, d, lastGood, cutOff)
	}
	v, err := replay.Verify(t.Context(), r, toy.Driver{}, replay.VerifyOptions{})
	if r.Ticks() == 0 {
		wantError(t, err, "after tick 251")
		return
	}
	if !errors.Is(err, r.Damage()) || v.Account.Result() != replay.Partial || v.TicksChecked != r.Ticks() {
		t.Fatalf("sound for %d bytes: got %+v, want %d ticks the same", sound, v, r.Ticks())
	}
}

func TestEveryCut(t *testing.T) {
	for _, level := range levels {
		s := newSample(t, level)
		for size := range s.data {
			s.wantDamage(t, s.data[:size], size, true)
		}
	}
}

func TestAFlippedBitInEveryByte(t *testing.T) {
	for _, level := range levels {
		s := newSample(t, level)
		for i := range s.data {
			s.data[i] ^= 1 << (i % 8)
			s.wantDamage(t, s.data, i, false)
			s.data[i] ^= 1 << (i % 8)
		}
	}
}

func TestZeroedTail(t *testing.T) {
	s := newSample(t, replay.EvidenceFields)
	for i := len(s.data) - 1; i >= 8; i-- {
		if s.data[i] != 0 {
			s.data[i] = 0
			s.wantDamage(t, s.data, i, false)
		}
	}
}

func TestBytesAddedOrTakenOut(t *testing.T) {
	s := newSample(t, replay.EvidenceFields)
	s.wantDamage(t, append(slices.Clone(s.data), '\n'), len(s.data), false)
	s.wantDamage(t, slices.Concat(s.data[:s.sizes[1]], s.data[s.sizes[2]:]), s.sizes[1], false)
	s.wantDamage(t, slices.Concat(s.data[:s.sizes[2]], s.data[s.sizes[1]:]), s.sizes[2], false)
}

func TestOtherFilesAreNotReplays(t *testing.T) {
	for _, text := range []string{"x", "{}", strings.Repeat("version https://git-lfs.github.com/spec/v1\n", 3)} {
		if _, err := read([]byte(text)); !errors.Is(err, replay.ErrNotReplay) {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

// smallDisk takes so many bytes, and part of the write that goes past them.
type smallDisk struct {
	bytes.Buffer
	room int
}

var errFull = errors.New("no space left")

func (d *smallDisk) Write(p []byte) (int, error) {
	n, _ := d.Buffer.Write(p[:min(len(p), d.room-d.Len())])
	if n < len(p) {
		return n, errFull
	}
	return n, nil
}

func TestFullDiskIsReportedAndLeavesAReadableFile(t *testing.T) {
	whole := record(t, replay.EvidenceFields, 600)
	disk := smallDisk{room: len(whole) * 2 / 3}
	err := replay.Rerecord(t.Context(), &disk, open(t, whole), toy.Driver{}, replay.RerecordOptions{})
	equal(t, "reported", errors.Is(err, errFull), true)
	equal(t, "ticks checked", verify(t, disk.Bytes(), toy.Driver{}, 1).TicksChecked, 256)

	e := startMatch(t, replay.EvidenceHash, 0).engine
	disk = smallDisk{room: 1 << 20}
	r, err := replay.NewRecorder(&disk, header(replay.EvidenceHash), 0, e.State())
	ok(t, errors.Join(err, r.Record(nil, e.State())))
	disk.room = disk.Len()
	wantError(t, r.Flush(), "no space")
	disk.room = 1 << 20
	wantError(t, r.Record(nil, e.State()), "no space")
	wantError(t, r.Finish(state.Snapshot{}), "no space")
}

func TestInterruptKeepsEveryTickThatWasRun(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	var file bytes.Buffer
	ticks := 0
	r := open(t, record(t, replay.EvidenceFields, 100))
	err := replay.Rerecord(ctx, &file, r, toy.Driver{}, replay.RerecordOptions{Progress: func(n int) {
		ticks += n
		if ticks == 33 {
			interrupt()
		}
	}})
	equal(t, "reported", errors.Is(err, context.Canceled), true)
	equal(t, "last good tick", open(t, file.Bytes()).Damage().LastGood, 33)
	_, err = replay.Verify(ctx, r, toy.Driver{}, replay.VerifyOptions{})
	equal(t, "verify stops too", errors.Is(err, context.Canceled), true)
}

func TestAChunkFromAnotherRecordingIsNoticed(t *testing.T) {
	for _, level := range []replay.Evidence{replay.EvidenceFields, replay.EvidenceFull} {
		ours := replay.Disassemble(record(t, level, 300))
		theirs := replay.Disassemble(record(t, level, 300, "299:walker[1].score+=1"))
		spliced := 0
		for i, piece := range theirs {
			if !strings.ContainsRune("SKDF", rune(piece.Kind)) || bytes.Equal(piece.Payload, ours[i].Payload) {
				continue
			}
			pieces := slices.Clone(ours)
			pieces[i] = piece
			spliced++
			want := "does not match that tick's hash"
			if piece.Kind == 'F' {
				want = "do not match those ticks' hashes"
			}
			for _, workers := range []int{1, 2} {
				r := open(t, replay.Assemble(replay.Format, pieces))
				_, err := replay.Verify(t.Context(), r, toy.Driver{}, replay.VerifyOptions{Workers: workers})
				wantError(t, err, want)
			}
		}
		equal(t, "a sketch and a state were tried", spliced >= 2, true)
	}
}

// Nothing in format 1 ties a sketch to its hash, so only a run shows that.
func TestASketchFromAnotherRecordingIsNoticedInFormat1(t *testing.T) {
	ours := replay.Disassemble(frozen(t, "toy-100.rep"))
	theirs := replay.Disassemble(frozen(t, "toy-100-poked.rep")) // at tick 99
	ours, last := ours[:len(ours)-1], len(ours)-3
	equal(t, "kind", ours[last].Kind, 'F')
	ours[last] = theirs[last]
	_, err := replay.Verify(t.Context(), open(t, replay.Assemble(1, ours)), toy.Driver{}, replay.VerifyOptions{})
	wantError(t, err, "the sketch of tick 100 does not match that tick's state")
}
