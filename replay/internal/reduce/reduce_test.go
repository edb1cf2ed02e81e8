package reduce

import (
	"bytes"
	"context"
	"math/rand/v2"
	"testing"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/internal/testkit/toy"
)

func read(t *testing.T, file []byte) Match {
	r, err := replay.NewReader(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		t.Fatal(err)
	}
	m, err := Load(r, r.Stretches()[0], toy.Driver{})
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// reduced cuts down a match whose failure takes one order of each of two ticks,
// and the nine ticks after the second. The test sees a failure with some odds.
func reduced(t *testing.T, first, second uint32, odds float64, seed uint64) (best Match, r *Reducer) {
	file, err := toy.Record(toy.Header(1, 4), second+100)
	if err != nil {
		t.Fatal(err)
	}
	random := rand.New(rand.NewPCG(seed, 0))
	r = &Reducer{Driver: toy.Driver{}, Keep: func(m Match, _ []byte) error { best = m; return nil }}
	r.Test = func(_ context.Context, file []byte) (bool, error) {
		m, culprits := read(t, file), 0
		for _, o := range m.orders {
			if (o.tick == first || o.tick == second) && o.order[0] == 4 {
				culprits++
			}
		}
		return culprits == 2 && m.Last >= second+9 && random.Float64() < odds, nil
	}
	if err := r.Reduce(t.Context(), read(t, file)); err != nil {
		t.Fatal(err)
	}
	return best, r
}

func TestAShortMatchKeepsItsStart(t *testing.T) {
	if m, r := reduced(t, 41, 101, 1, 0); m.First != 0 || m.Last != 110 || m.Orders() != 2 || r.Flaky() {
		t.Errorf("got ticks %d to %d with %d orders", m.First, m.Last, m.Orders())
	}
}

func TestALongMatchStartsAsLateAsItCan(t *testing.T) {
	if m, _ := reduced(t, 841, 901, 1, 0); m.First != 840 || m.Last != 910 || m.Orders() != 2 {
		t.Errorf("got ticks %d to %d with %d orders", m.First, m.Last, m.Orders())
	}
}

func TestAFlakyTestStillGivesTheSmallestMatch(t *testing.T) {
	seeds := uint64(10)
	if testing.Short() {
		seeds = 2
	}
	for seed := range seeds {
		if m, r := reduced(t, 41, 101, .5, seed); m.Last != 110 || m.Orders() != 2 || !r.Flaky() {
			t.Errorf("seed %d: got %d ticks with %d orders in %d runs", seed, m.Last, m.Orders(), r.Runs())
		}
	}
}
