package formats

import (
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/kbot-replay/kbot-replay/fixed"
)

// The binary formats are tested in package gamedata, which can write them.

func TestFromFloatBits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f := rapid.Float32().Draw(t, "f")
		want := min(max(math.Trunc(float64(f)*fixed.One), -math.MaxInt32), math.MaxInt32)
		if got := fromFloatBits(int64(math.Float32bits(f))); float64(got) != want {
			t.Fatalf("got %d, want %f", got, want)
		}
	})
}
