package replay_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/internal/testkit/toy"
)

// The frozen files are never recorded again. If one of these tests fails, the
// change would break the replays that users keep.

// The toy game's rules never change, so every part of its files has one right
// value for good. They have ticks 0 to 40, a resync, and ticks 250 to 270.
func TestFrozenToyReplays(t *testing.T) {
	for _, name := range []string{"toy-hash.rep", "toy-fields.rep", "toy-full.rep", "toy-fields-format2.rep"} {
		r, err := replay.Open(filepath.Join("testdata", name))
		ok(t, err)
		defer r.Close()
		v, err := replay.Verify(t.Context(), r, toy.Driver{}, replay.VerifyOptions{})
		ok(t, err)
		equal(t, "whole", r.Damage() == nil, true)
		equal(t, "verdict", v, &replay.Verdict{TicksChecked: 60, Stretches: []replay.StretchVerdict{
			{First: 0, Last: 40, TicksChecked: 40, Result: replay.Same},
			{First: 250, Last: 270, TicksChecked: 20, Result: replay.Same},
		}})
		level := r.Header().Evidence
		truth := startMatch(t, level, 270)
		for _, s := range r.Stretches() {
			for tick := s.First(); tick <= s.Last(); tick++ {
				truth.agrees(s, level, tick)
			}
		}
	}
}

// The simulation's rules do change, so its files are only read, never run.
func TestFrozenReplaysOpenWhole(t *testing.T) {
	for _, level := range levels {
		r, err := replay.Open(filepath.Join("..", "testdata", "frozen", string(level)+".rep"))
		ok(t, err)
		defer r.Close()
		equal(t, "whole", r.Damage() == nil, true)
		equal(t, "evidence", r.Header().Evidence, level)
		equal(t, "ticks", r.Ticks(), 30)
		s, stored := r.Stretches()[0], 0
		for tick := range s.Last() + 1 {
			_, err := s.Orders(tick)
			ok(t, err)
			if _, err := s.Sketch(tick); level != replay.EvidenceHash {
				ok(t, err)
			}
			if _, err := s.State(tick); !errors.Is(err, replay.ErrNotStored) {
				ok(t, err)
				stored++
			}
		}
		equal(t, "stored states", stored, map[bool]int{true: 31, false: 2}[level == replay.EvidenceFull])
	}
}

func frozen(t *testing.T, name string) []byte {
	file, err := os.ReadFile(filepath.Join("testdata", name))
	ok(t, err)
	return file
}
