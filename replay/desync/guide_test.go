package desync_test

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
)

var rewrite = flag.Bool("rewrite", false, "rewrite the output in the guide")

var (
	consoleBlock = regexp.MustCompile("(?s)```console\n.*?```")
	commandLine  = regexp.MustCompile(`(?m)^\$ .*`)
	commandWord  = regexp.MustCompile(`'[^']*'|\S+`)
	buildName    = regexp.MustCompile(`\S+ \w+/\S+ go1\S*`)
)

func TestGuide(t *testing.T) {
	runExamples(t, "../../README.md")
	runExamples(t, "../../docs/hunting-a-desync.md")
}

// runExamples runs the commands of a page's console blocks, in one folder.
func runExamples(t *testing.T, guide string) {
	dir, other := t.TempDir(), "other-build"
	if runtime.GOOS == "windows" {
		other += ".exe"
	}
	check(os.WriteFile(filepath.Join(dir, other), plantedBuild(), 0o700))
	// The output is the same on every platform, but for the name of the build.
	gist := func(text string) string {
		return strings.Join(strings.Fields(buildName.ReplaceAllString(text, "")), " ")
	}
	text := consoleBlock.ReplaceAllStringFunc(string(must(os.ReadFile(guide))), func(block string) string {
		got := "```console\n"
		for _, line := range commandLine.FindAllString(block, -1) {
			got += line + "\n" + runLine(t, dir, line)
		}
		got += "```"
		if gist(got) != gist(block) && !*rewrite {
			t.Errorf("%s is out of date; run go test ./replay/desync -run Guide -rewrite\nit has:\n%s\nwant:\n%s",
				guide, block, got)
		}
		return got
	})
	if *rewrite {
		check(os.WriteFile(guide, []byte(text), 0o600))
	}
}

func runLine(t *testing.T, dir, line string) string {
	words := commandWord.FindAllString(line, -1)[1:]
	for i := range words {
		words[i] = strings.Trim(words[i], "'")
	}
	if words[0] == "kbot-replay" {
		words[0] = build("sound")
	}
	var complaint strings.Builder
	cmd := exec.CommandContext(t.Context(), words[0], words[1:]...)
	cmd.Dir, cmd.Stderr = dir, &complaint
	out, err := cmd.Output()
	if err != nil && cmd.ProcessState.ExitCode() != 1 {
		t.Fatalf("%s: %v\n%s", line, err, &complaint)
	}
	return string(out)
}
