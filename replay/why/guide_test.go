package why_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/kbot-replay/kbot-replay/replay/internal/testkit"
)

// TestGuide runs the examples that build a source. They run in a checkout whose tag v1.0 is
// sound, and whose files have the change that the manual describes.
func TestGuide(t *testing.T) {
	long(t)
	dir, bots := plant(t, nil), plant(t, testkit.Bugs["botrng"])
	for _, args := range [][]string{{"init", "-q"}, {"add", "."}, {"commit", "-qm", "Start"}, {"tag", "v1.0"}} {
		git(t, dir, args...)
	}
	check(testkit.CopySource(root, dir, testkit.Bugs["damage"]))
	check(os.Symlink(bots, filepath.Join(dir, "bots")))
	sound := buildProgram(t, nil)
	for name, command := range map[string][]string{
		"old.rep":  {sound, "record", "battle", "--units", "8"},
		"new.rep":  {buildProgram(t, testkit.Bugs["damage"]), "record", "battle", "--units", "8"},
		"bots.rep": {buildProgram(t, testkit.Bugs["botrng"]), "record", "skirmish", "--ticks", "600"},
	} {
		run(t, dir, append(command, "-o", name)...)
	}
	page := testkit.GuideRunner{Language: "shell-session", Dir: dir, Program: sound}
	page.Check(t, filepath.Join(root, "docs", "reference", "why.md"))
}
