package lua

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// snippet is a line of Lua in testdata, and the line after it, which is what lua5.1 gives.
type snippet struct{ source, wanted string }

func readSnippets(t *testing.T) (all []snippet) {
	t.Helper()
	files, _ := filepath.Glob("testdata/*.txt")
	for _, file := range files {
		for pair := range slices.Chunk(lines(readFile(t, file)), 2) {
			all = append(all, snippet{pair[0], strings.TrimPrefix(pair[1], "--> ")})
		}
	}
	if len(all) < 200 {
		t.Fatalf("found only %d snippets", len(all))
	}
	return all
}

func lines(text string) []string { return strings.Split(strings.TrimSuffix(text, "\n"), "\n") }

func readFile(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func (s snippet) check(t *testing.T, got Value) {
	t.Helper()
	if got != s.wanted {
		t.Errorf("%s\n got %v\nwant %s", s.source, got, s.wanted)
	}
}

func TestSnippets(t *testing.T) {
	show := readFile(t, "testdata/show.lua")
	for _, s := range readSnippets(t) {
		m := New(t.Context())
		var got Value
		m.Protect(func() { got = m.first(m.first(m.Compile("show.lua", show)), s.source) })
		s.check(t, got)
	}
}

func TestSnippetsAreWhatLua51Gives(t *testing.T) {
	if _, err := exec.LookPath("lua5.1"); err != nil {
		t.Skip("lua5.1 is not installed")
	}
	snippets := readSnippets(t)
	var input strings.Builder
	for _, s := range snippets {
		input.WriteString(s.source + "\n")
	}
	reference := exec.CommandContext(t.Context(), "lua5.1", "-e",
		`local show = dofile("testdata/show.lua") for line in io.lines() do print(show(line)) end`)
	reference.Stdin = strings.NewReader(input.String())
	output, err := reference.Output()
	results := lines(string(output))
	if err != nil || len(results) != len(snippets) {
		t.Fatalf("lua5.1 gave %d results for %d snippets: %v", len(results), len(snippets), err)
	}
	for i, s := range snippets {
		s.check(t, results[i])
	}
}
