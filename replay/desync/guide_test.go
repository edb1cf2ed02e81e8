package desync_test

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/kbot-replay/kbot-replay/replay/internal/testkit"
)

func TestGuide(t *testing.T) {
	other := "other-build"
	if runtime.GOOS == "windows" {
		other += ".exe"
	}
	for _, page := range []string{"../../README.md", "../../docs/hunting-a-desync.md"} {
		dir := t.TempDir()
		check(os.WriteFile(filepath.Join(dir, other), plantedBuild(), 0o700))
		testkit.GuideRunner{Language: "console", Dir: dir, Program: build("sound")}.Check(t, page)
	}
}
