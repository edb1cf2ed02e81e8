package testkit

import (
	"flag"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

var rewrite = flag.Bool("rewrite", false, "rewrite the output in the manual")

var (
	commandLine = regexp.MustCompile(`(?m)^\$ .*`)
	commandWord = regexp.MustCompile(`'[^']*'|\S+`)
	buildName   = regexp.MustCompile(`\S+ \w+/\S+ go1\S*`)
)

// GuideRunner runs the commands of the blocks that are marked with one language.
type GuideRunner struct {
	Language string
	Dir      string // in which they all run
	Program  string // that "kbot-replay" stands for
}

// gist is the same on every platform.
func gist(output string) string {
	return strings.Join(strings.Fields(buildName.ReplaceAllString(output, "")), " ")
}

// Check fails if a page has other output than its commands give, or has no commands.
func (r GuideRunner) Check(t *testing.T, page string) {
	t.Helper()
	text, err := os.ReadFile(page)
	opening := "```" + r.Language + "\n"
	if err != nil || !strings.Contains(string(text), opening) {
		t.Fatalf("%s has no example to run: %v", page, err)
	}
	blocks := regexp.MustCompile("(?s)" + opening + ".*?```")
	rewritten := blocks.ReplaceAllStringFunc(string(text), func(block string) string {
		got := opening
		for _, line := range commandLine.FindAllString(block, -1) {
			got += line + "\n" + r.run(t, line)
		}
		got += "```"
		if gist(got) != gist(block) && !*rewrite {
			t.Errorf("%s is out of date; run this test with -rewrite\nit has:\n%s\nwant:\n%s", page, block, got)
		}
		return got
	})
	if *rewrite {
		err = os.WriteFile(page, []byte(rewritten), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func (r GuideRunner) run(t *testing.T, line string) string {
	words := commandWord.FindAllString(line, -1)[1:]
	for i := range words {
		words[i] = strings.Trim(words[i], "'")
		if words[i] == "kbot-replay" {
			words[i] = r.Program
		}
	}
	var complaint strings.Builder
	cmd := exec.CommandContext(t.Context(), words[0], words[1:]...)
	cmd.Env = append(os.Environ(), "GITHUB_ACTIONS=") // the manual shows what a terminal does
	cmd.Dir, cmd.Stderr = r.Dir, &complaint
	out, err := cmd.Output()
	if err != nil && cmd.ProcessState.ExitCode() != 1 {
		t.Fatalf("%s: %v\n%s", line, err, &complaint)
	}
	return string(out)
}
