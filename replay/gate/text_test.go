package gate_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/gate"
)

func TestACrashListsItsNearestCallers(t *testing.T) {
	r := crashed("a\n.rep", 9, 1)
	for line := range 5 {
		r.Crash.Calls = append(r.Crash.Calls, replay.Call{Function: "step", File: "b.go", Line: line})
	}
	r.Rerun = gate.RerunSame
	lines := strings.Split(r.String(), "\n")
	want := []string{
		"  from " + r.Crash.Calls[1].String(), "  from " + r.Crash.Calls[2].String(),
		"  from " + r.Crash.Calls[3].String(), "  It fails the same way in a fresh process.", "",
	}
	if !strings.HasPrefix(lines[0], "a\ufffd.rep: 9 ticks checked; ") || !slices.Equal(lines[1:], want) {
		t.Errorf("got:\n%s", r)
	}
}

func TestOnlyAllListsEveryDefinition(t *testing.T) {
	r := gate.Result{Path: "a.rep", Outcome: gate.Diverged, LeftOut: []string{"unit.x", "unit.z"}}
	for i := range 14 {
		r.Definitions = append(r.Definitions, replay.Difference{What: fmt.Sprint("weapon ", i), A: "1", B: "2"})
	}
	const start = "a.rep: 0 ticks checked\n  Left out  unit.x, unit.z\n  The file's build and this one compiled"
	for all, end := range map[bool]string{
		false: "\n    weapon 11 1, 2\n    ... and 2 more; --all lists them.\n",
		true:  "\n    weapon 12 1, 2\n    weapon 13 1, 2\n",
	} {
		if text := r.Text(all); !strings.HasPrefix(text, start) || !strings.HasSuffix(text, end) {
			t.Errorf("with all %v:\n%s", all, text)
		}
	}
}

func TestOthersNamesEachFolderOnce(t *testing.T) {
	results := gate.Results{diverged("quickest.rep", 1, "unit.x"), diverged("b/flaky.rep", 9, "unit.x")}
	results[1].Rerun = gate.RerunPasses
	for i := range 9 {
		results = append(results, diverged(fmt.Sprintf("a/match-%d.rep", 9-i), 5, "unit.x"))
	}
	results = append(results, diverged("b/new\nline.rep", 5, "unit.x"))
	want := `Also failing:
  a/match-1.rep, match-2.rep, match-3.rep, match-4.rep, match-5.rep, match-6.rep,
    match-7.rep, match-8.rep, match-9.rep
  b/new�line.rep
Also failing, but not in a fresh process:
  b/flaky.rep
`
	if diff := cmp.Diff(want, results.Groups()[0].Others()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
