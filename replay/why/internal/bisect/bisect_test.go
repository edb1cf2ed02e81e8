package bisect_test

import (
	"context"
	"math/bits"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/kbot-replay/kbot-replay/replay/why/internal/bisect"
)

func TestMinimalFindsWhatIsNeededInFewTests(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		all := make([]int, rapid.IntRange(1, 500).Draw(t, "changes"))
		for i := range all {
			all[i] = i
		}
		needed := rapid.SliceOfNDistinct(rapid.SampledFrom(all), 1, 3, rapid.ID).Draw(t, "needed")
		slices.Sort(needed)
		tests := 0
		got := bisect.Minimal(context.Background(), all, func(some []int) bool {
			tests++
			return len(bisect.Without(needed, some...)) == 0
		})
		if most := 3 * len(needed) * bits.Len(uint(len(all))); !slices.Equal(got, needed) || tests > most {
			t.Fatalf("got %v in %d tests, want %v in at most %d", got, tests, needed, most)
		}
	})
}

func TestMinimalPrefersTheEarlierChange(t *testing.T) {
	either := func(some []int) bool { return slices.Contains(some, 2) || slices.Contains(some, 5) }
	if got := bisect.Minimal(t.Context(), []int{0, 1, 2, 3, 4, 5, 6}, either); !slices.Equal(got, []int{2}) {
		t.Errorf("got %v, want [2]", got)
	}
}

func TestAnUnfinishedSearchFindsNothing(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	got := bisect.Minimal(ctx, []int{0, 1, 2, 3}, func([]int) bool {
		stop()
		return true
	})
	if got != nil {
		t.Errorf("got %v, want nothing", got)
	}
}
