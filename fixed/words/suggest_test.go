package words

import (
	"fmt"
	"strings"
	"testing"

	"github.com/xrash/smetrics"
	"pgregory.net/rapid"
)

func TestSuggestPassesOverNoNearName(t *testing.T) {
	names := rapid.StringMatching(`[a-fA!]{1,9}`)
	rapid.Check(t, func(t *rapid.T) {
		name, known := names.Draw(t, "name"), rapid.SliceOf(names).Draw(t, "known")
		want, fewest := "", min(1+len(name)/lettersPerEdit, maxEdits)+1
		for _, candidate := range known {
			edits := smetrics.WagnerFischer(strings.ToLower(name), strings.ToLower(candidate), 1, 1, 1)
			if edits < fewest {
				want, fewest = fmt.Sprintf("; did you mean %q?", candidate), edits
			}
		}
		if got := Suggest(name, known); got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}
