package words_test

import (
	"strings"
	"testing"

	"github.com/kbot-replay/kbot-replay/fixed/words"
)

func TestCount(t *testing.T) {
	for n, want := range []string{"0 ticks", "1 tick", "2 ticks"} {
		if got := words.Count(n, "tick"); got != want {
			t.Errorf("Count(%d) = %q, want %q", n, got, want)
		}
	}
}

func TestSuggest(t *testing.T) {
	long := strings.Repeat("a", 65)
	known := []string{"health", "wealth", "heading", "x", long}
	for name, want := range map[string]string{
		"helth":    "health",
		"HEALTH":   "health",
		"mealth":   "health", // of two that are as near, the first
		"wealths":  "wealth", // the nearest, though an earlier one is near enough
		"y":        "x",
		"yz":       "",
		"velocity": "",
		long:       "",
		long[1:]:   "",
	} {
		if want != "" {
			want = `; did you mean "` + want + `"?`
		}
		if got := words.Suggest(name, known); got != want {
			t.Errorf("Suggest(%q) = %q, want %q", name, got, want)
		}
	}
}

func TestCommand(t *testing.T) {
	got := words.Command("run", words.Argument("-a.rep"), "unit[1].x", "", "{}", "it's", "a b")
	if want := `run ./-a.rep 'unit[1].x' '' {} 'it'\''s' 'a b'`; got != want {
		t.Errorf("the line is %s; want %s", got, want)
	}
}
