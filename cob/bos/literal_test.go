package bos

import (
	"math"
	"testing"

	"pgregory.net/rapid"
)

func TestShortNumbersHaveTheirExactValue(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		l := literal{
			text:     rapid.StringMatching(`[0-9]{0,8}(\.[0-9]{0,8}){0,2}|[0-9]\.5|[0-9]{14}|0x1F`).Draw(t, "text"),
			measure:  measure(rapid.IntRange(0, int(angular)).Draw(t, "measure")),
			negative: rapid.Bool().Draw(t, "negative"),
		}
		s := rapid.SampledFrom(append([]scales{{linear: math.MaxInt32, angular: -1}}, usualScales...)).Draw(t, "scales")
		s.rounds = rapid.Bool().Draw(t, "rounds")
		want := l.exactValue(s)
		fits := want != nil && want.IsInt64() && want.Int64() >= math.MinInt32 && want.Int64() <= math.MaxUint32
		if got, ok := l.value(s); ok != fits || ok && got != want.Int64() {
			t.Fatalf("%+v at %+v gives %d, %t; want %v", l, s, got, ok, want)
		}
	})
}
