package fixed

import (
	"math/big"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestParseMatchesBig(t *testing.T) {
	decimals := rapid.StringMatching(`[-+]?([0-9]{1,16}(\.[0-9]{0,30})?|\.[0-9]{1,30})([eE][-+]?[0-9]{1,2})?`)
	rapid.Check(t, func(t *rapid.T) {
		text := decimals.Draw(t, "text")
		r, _ := new(big.Rat).SetString(text)
		want := quotient(new(big.Int).Lsh(r.Num(), 16), r.Denom())
		if got, err := ParseWide(text); (err == nil) != want.IsInt64() || err == nil && int64(got) != want.Int64() {
			t.Errorf("ParseWide gives %d, %v; want %d", got, err, want)
		}
		fits := exact(narrow(want)).Cmp(want) == 0
		if got, err := Parse(text); (err == nil) != fits || err == nil && got != narrow(want) {
			t.Errorf("Parse gives %d, %v; want %d", got, err, want)
		}
	})
}

func TestParseRefusesWithTheCause(t *testing.T) {
	for cause, texts := range map[string][]string{
		"not a decimal": {"", ".", "-", "e3", "1e", "1e1.5", "1,5", "1.2.3",
			".-5", "--1", " 1", "1_000", "0x10", "NaN", "Inf", "½"},
		"out of range": {"32768", "-32768.00002", "1e100"},
		"too long":     {"1e101", "1e-101", "1e99999999999999999999", "0." + strings.Repeat("1", 400)},
	} {
		for _, text := range texts {
			if n, err := Parse(text); err == nil || !strings.Contains(err.Error(), cause) {
				t.Errorf("%q gives %v, %v; want %q", text, n, err, cause)
			}
		}
	}
}

func TestEveryFractionPrintsShortestAndReadsBack(t *testing.T) {
	for n := range Num(One) {
		text := n.String()
		if back, err := Parse(text); err != nil || back != n {
			t.Fatalf("%d prints as %s, which reads as %d, %v", n, text, back, err)
		}
		// Of the decimals that are one digit shorter, only the two beside it could do.
		if digits := len(text) - len("0."); digits > 1 {
			scale := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(digits-1)), nil).Int64()
			if below := int64(n) * scale / One; below*One/scale == int64(n) || (below+1)*One/scale == int64(n) {
				t.Fatalf("%d prints as %s, which is not the shortest", n, text)
			}
		}
	}
}

func TestWideReadsBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := Wide(anyInt64.Draw(t, "w"))
		if back, err := ParseWide(w.String()); err != nil || back != w {
			t.Fatalf("%s reads as %d, %v", w, back, err)
		}
	})
}
