package reduce

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/internal/testkit/tally"
	"github.com/kbot-replay/kbot-replay/replay/internal/testkit/toy"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestABranchIsTheSameFileAsAWholeRecording(t *testing.T) {
	for _, level := range []replay.Evidence{replay.EvidenceHash, replay.EvidenceFields, replay.EvidenceFull} {
		best := read(t, must(toy.Record(toy.Header(1, 4), 1100))).WithEvidence(level)
		r := &Reducer{Driver: toy.Driver{}, best: best, file: must(best.Record(t.Context(), toy.Driver{}))}
		longer := best
		longer.Last += 200
		candidates := []Match{best.EndingAt(256), best.EndingAt(257), best.EndingAt(512), longer}
		for i := 0; i < best.Orders(); i += best.Orders() / 7 {
			candidates = append(candidates, best.WithoutOrders(i, i+1))
		}
		for i, m := range candidates {
			file, _, err := r.record(t.Context(), m, true)
			if err != nil || !bytes.Equal(file, must(m.Record(t.Context(), toy.Driver{}))) {
				t.Errorf("at evidence %s, candidate %d differs (%v)", level, i, err)
			}
		}
	}
}

// reduceTally cuts down a match of 6,000 ticks, with 20 orders that are all pending at tick 3,072. The
// test fails on a file in which the sum reaches 2. Each file that is kept must be a true recording.
func reduceTally(t *testing.T, lossy bool) *tally.Counts {
	path := filepath.Join(t.TempDir(), "a.rep")
	if err := tally.Record(path, 6000, func(tick uint32) bool { return tick > 3050 && tick <= 3070 }); err != nil {
		t.Fatal(err)
	}
	var best Match
	counts := new(tally.Counts)
	r := &Reducer{Driver: counts.Game(lossy).Driver(), KeepStart: true}
	r.Test = func(_ context.Context, file []byte) (bool, error) {
		s := must(replay.NewReader(bytes.NewReader(file), int64(len(file)))).Stretches()[0]
		return must(s.State(s.Last())).Tree().Find("Sum").Value.Bits >= 2, nil
	}
	r.Keep = func(m Match, file []byte) error {
		if !bytes.Equal(file, must(m.Record(t.Context(), new(tally.Counts).Game(false).Driver()))) {
			t.Errorf("the file of %d ticks and %d orders is not a true recording", m.Last, m.Orders())
		}
		best = m
		return nil
	}
	if err := r.Reduce(t.Context(), read(t, must(os.ReadFile(path)))); err != nil {
		t.Fatal(err)
	}
	if best.Last != 3052+tally.Delay || best.Orders() != 2 {
		t.Errorf("got %d ticks with %d orders", best.Last, best.Orders())
	}
	t.Logf("%d captures, %d steps, %d loads", counts.Captures.Load(), counts.Steps.Load(), counts.Loads.Load())
	return counts
}

func TestCandidatesCaptureOnlyTheirOwnTicks(t *testing.T) {
	if counts := reduceTally(t, false); counts.Captures.Load() > 4*6000 || counts.Loads.Load() == 0 {
		t.Error("it should capture the whole match once, and then only the ends of candidates, from saves")
	}
}

func TestALossySaveDoesNotChangeTheResult(t *testing.T) { reduceTally(t, true) }
