package why_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/kbot-replay/kbot-replay/replay/kbot"
	"github.com/kbot-replay/kbot-replay/replay/why"
)

// root is that of the module.
var root = must(filepath.Abs("../.."))

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func needCompiler(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("needs the compiler; make test-all runs it")
	}
}

func long(t *testing.T) {
	t.Helper()
	needCompiler(t)
	if os.Getenv("KBOT_LONG") == "" {
		t.Skip("it takes KBOT_LONG")
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("want %q in:\n%s", part, text)
		}
	}
}

// run fails the test unless a program succeeds.
func run(t *testing.T, dir string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), args[0], args[1:]...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, out)
	}
	return string(out)
}

func git(t *testing.T, dir string, args ...string) string {
	t.Helper()
	return run(t, dir, append([]string{"git", "-c", "user.name=test", "-c", "user.email=test@invalid"}, args...)...)
}

func textOf(r *why.Report) string {
	var text strings.Builder
	check(r.WriteText(&text))
	return text.String()
}

// find also checks what every report must be: fit for a screen, and the same after JSON.
func find(t *testing.T, a, b string, o why.Options) *why.Report {
	t.Helper()
	o.Driver = kbot.Driver{}
	if o.Timeout == 0 {
		o.Timeout = time.Minute
	}
	r, err := why.Find(t.Context(), a, b, o)
	if err != nil {
		t.Fatal(err)
	}
	var decoded why.Report
	check(json.Unmarshal(must(json.Marshal(r)), &decoded))
	equal(t, "text after JSON", textOf(&decoded), textOf(r))
	if lines := strings.Count(textOf(r), "\n"); lines > 40 {
		t.Errorf("the report has %d lines:\n%s", lines, textOf(r))
	}
	return r
}

// lineOf returns the number of the one line of a file that has a text.
func lineOf(t *testing.T, file, text string) int {
	t.Helper()
	before, after, found := strings.Cut(string(must(os.ReadFile(file))), text)
	if !found || strings.Contains(after, text) {
		t.Fatalf("want %q once in %s", text, file)
	}
	return 1 + strings.Count(before, "\n")
}

// rankOf returns the place of a line in a report, from 1, or 0.
func rankOf(r *why.Report, file string, line int) int {
	return 1 + slices.IndexFunc(r.Lines, func(l why.Line) bool { return l.File == file && l.Line == line })
}
