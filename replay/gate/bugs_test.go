package gate_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kbot-replay/kbot-replay/replay/gate"
	"github.com/kbot-replay/kbot-replay/replay/internal/testkit"
)

// build returns a function that runs kbot-replay with some planted bugs, for its output and exit code.
func build(t *testing.T, bug string) func(args ...string) (string, int) {
	if os.Getenv("KBOT_LONG") == "" {
		t.Skip("it takes KBOT_LONG, since each bug is a build")
	}
	program, err := testkit.BuildWithBug(t.Context(), "../..", t.TempDir(), testkit.Bugs[bug])
	ok(t, err)
	return func(args ...string) (string, int) {
		cmd := exec.CommandContext(t.Context(), program, args...)
		cmd.Env = append(os.Environ(), "GITHUB_ACTIONS=")
		output, _ := cmd.CombinedOutput() // the exit code tells
		return string(output), cmd.ProcessState.ExitCode()
	}
}

func TestThreeBugsGiveThreeGroups(t *testing.T) {
	dir, sound := t.TempDir(), build(t, "sound")
	scenes := []string{"battle --units 30 --ticks 300", "melee --ticks 200", "showcase", "skirmish --ticks 7000"}
	record := func(bug string, files int) {
		run := build(t, bug)
		for i := range files {
			path := filepath.Join(dir, fmt.Sprintf("%s-%d.rep", bug, i))
			args := append(strings.Fields(scenes[i%len(scenes)]), "--seed", fmt.Sprint(i), "-o", path)
			if output, code := run(append([]string{"record"}, args...)...); code != 0 {
				t.Fatal(output)
			}
		}
	}
	record("sound", 140)
	for _, bug := range []string{"damage", "offbyone", "sleep"} {
		record(bug, 20)
	}
	text, code := sound("verify", dir)
	t.Logf("%d lines:\n%s", strings.Count(text, "\n"), text)
	if code != 1 || strings.Count(text, "\n") >= 100 || !strings.Contains(text, "140 same, 60 diverged") {
		t.Errorf("exit code %d; want 1, and 60 failures in under 100 lines", code)
	}
	text, _ = sound("verify", dir, "--json")
	var report struct{ Groups []gate.Group }
	ok(t, json.Unmarshal([]byte(text), &report))
	for _, g := range report.Groups {
		bug, _, _ := strings.Cut(filepath.Base(g.Smallest), "-")
		if strings.Count(strings.Join(g.Files, " "), bug+"-") != 20 || len(g.Files) != 20 || g.Phase == "" {
			t.Errorf("want a phase, and the 20 files of %s; got %+v", bug, g)
		}
	}
}

func TestNewRulesDoNotHollowOutAGolden(t *testing.T) {
	run, dir := build(t, "rules2"), t.TempDir()
	ok(t, os.CopyFS(dir, os.DirFS("../../testdata/golden")))
	skirmish := filepath.Join(dir, "skirmish.rep")
	for _, step := range []struct {
		args []string
		code int
		says string
	}{
		{[]string{"changes", filepath.Join(dir, "battle.rep"), "--expect", "unit.health"}, 0, "tick 132: unit.health"},
		{[]string{"changes", filepath.Join(dir, "battle.rep"), "--expect", "unit.x"}, 1, "not expected to differ"},
		{[]string{"changes", skirmish, "--expect", "unit.health"}, 2, "it has only hashes"},
		{[]string{"rerecord", dir, "--in-place"}, 1, "skirmish.rep: the victory of team 1 is lost"},
		{[]string{"verify", dir}, 1, "7 same, 1 diverged"},
		{[]string{"rerecord", dir, "--in-place", "--afresh"}, 0, "skirmish.rep (afresh)"},
		{[]string{"verify", dir}, 0, "8 same"},
	} {
		if output, code := run(step.args...); code != step.code || !strings.Contains(output, step.says) {
			t.Fatalf("%+v: exit code %d\n%s", step, code, output)
		}
	}
}
