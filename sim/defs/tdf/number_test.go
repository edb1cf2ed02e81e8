package tdf

import (
	"math"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestNumbers(t *testing.T) {
	for _, c := range []struct {
		text         string
		whole, fixed int64
		clean        bool
	}{
		{"12.6", 12, 825753, true},
		{".6", 0, 39321, true},
		{"-1.5f", -1, -98304, true},
		{"+007", 7, 7 << 16, true},
		{"1e3", 1, 1000 << 16, true},
		{"5D-1", 5, 1 << 15, true},
		{"", 0, 0, true},
		{"w", 0, 0, false},
		{"1,5", 1, 1 << 16, false},
		{"2e", 2, 2 << 16, false},
		{"1e99999999999999999999", 1, math.MaxInt64, true},
		{"-" + strings.Repeat("9", 50), -math.MaxInt64, -math.MaxInt64, true},
	} {
		n, clean := ParseNumber(c.text)
		if n.Int() != c.whole || n.Scale(1<<16, 1) != c.fixed || clean != c.clean {
			t.Errorf("%q: got %d, %d, %v; want %d, %d, %v",
				c.text, n.Int(), n.Scale(1<<16, 1), clean, c.whole, c.fixed, c.clean)
		}
	}
}

func TestShortNumbersScaleAsLongOnesDo(t *testing.T) {
	decimals := rapid.StringMatching(`-?[0-9]{0,10}\.[0-9]{0,10}`)
	factors := rapid.Int64Range(1, 1<<40)
	rapid.Check(t, func(t *rapid.T) {
		n, _ := ParseNumber(decimals.Draw(t, "text"))
		mul, div := factors.Draw(t, "mul"), factors.Draw(t, "div")
		if got, want := n.Scale(mul, div), n.scaleLong(mul, div); got != want {
			t.Fatalf("got %d, want %d", got, want)
		}
	})
}
