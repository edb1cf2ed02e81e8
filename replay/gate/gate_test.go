package gate_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/gate"
	"github.com/kbot-replay/kbot-replay/replay/internal/testkit/toy"
)

func ok(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestResultsSurviveJSON(t *testing.T) {
	poke, err := replay.ParsePoke(toy.Schema(), "20:walker[1].score+=1")
	ok(t, err)
	good, err := toy.Record(toy.Header(7, 5), 600)
	ok(t, err)
	bad, err := toy.Record(toy.Header(7, 5), 600, poke)
	ok(t, err)
	dir := t.TempDir()
	for name, data := range map[string][]byte{"a": good, "b": bad, "c": good[:len(good)-9], "d": []byte("text")} {
		ok(t, os.WriteFile(filepath.Join(dir, name+".rep"), data, 0o600))
	}
	files, _, err := gate.Find([]string{dir})
	ok(t, err)

	g := gate.Gate{Driver: toy.Driver{}, Jobs: 2}
	var outcomes []gate.Outcome
	results := g.Run(t.Context(), files, func(r *gate.Result) {
		outcomes = append(outcomes, r.Outcome)
		r.Elapsed = 0
	})
	if diff := cmp.Diff([]gate.Outcome{gate.Same, gate.Diverged, gate.Partial, gate.Errored}, outcomes); diff != "" {
		t.Errorf("outcomes (-want +got):\n%s", diff)
	}

	text, err := json.Marshal(results)
	ok(t, err)
	var decoded gate.Results
	ok(t, json.Unmarshal(text, &decoded))
	var junit, decodedJUnit strings.Builder
	ok(t, results.WriteJUnit(&junit))
	ok(t, decoded.WriteJUnit(&decodedJUnit))
	if diff := cmp.Diff(junit.String(), decodedJUnit.String()); diff != "" {
		t.Errorf("JUnit (-results +decoded):\n%s", diff)
	}
	if !strings.Contains(junit.String(), `tests="4" failures="1" errors="2"`) {
		t.Errorf("want 4 tests, 1 failure and 2 errors in:\n%s", &junit)
	}
}
