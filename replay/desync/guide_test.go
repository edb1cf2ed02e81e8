package desync_test

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/kbot-replay/kbot-replay/replay/internal/testkit"
)

func TestGuide(t *testing.T) {
	t.Parallel()
	sound, other := build(t, "sound"), "other-build"
	if runtime.GOOS == "windows" {
		other += ".exe"
	}
	for _, pages := range [][]string{
		{"../../README.md"},
		{"../../docs/scenarios-and-mods.md"},
		{"../../docs/hunting-a-desync.md", "testdata/more-hunt.md"},
	} {
		dir := t.TempDir()
		check(os.WriteFile(filepath.Join(dir, other), plantedBuild(), 0o700))
		for _, page := range pages {
			testkit.GuideRunner{Language: "console", Dir: dir, Program: sound}.Check(t, page)
		}
	}
}

func TestGuideToScripts(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	check(os.CopyFS(dir, os.DirFS("../../testdata/script-slips")))
	check(os.CopyFS(filepath.Join(dir, "base"), os.DirFS("../../sim/gamedata/builtin")))
	runner := testkit.GuideRunner{Language: "console", Dir: dir, Program: build(t, "sound")}
	runner.Check(t, "../../docs/debugging-a-script.md")
}
