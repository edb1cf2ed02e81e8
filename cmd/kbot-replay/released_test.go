package main

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// TestReleasedInterface holds this build to the commands, flags, exit codes and JSON keys of each
// release, except for what the changelog says is gone.
func TestReleasedInterface(t *testing.T) {
	t.Parallel()
	releases, err := filepath.Glob("../../testdata/released/*.txtar")
	if err != nil || len(releases) == 0 {
		t.Fatalf("found the releases %q, and the error %v", releases, err)
	}
	gone := goneIn(readText(t, "../../CHANGELOG.md"))
	for _, release := range releases {
		t.Run(filepath.Base(release), func(t *testing.T) {
			t.Parallel()
			archive := txtar.Parse([]byte(readText(t, release)))
			dir := t.TempDir()
			if err := txtar.Write(archive, dir); err != nil {
				t.Fatal(err)
			}
			checkRelease(t, dir, string(archive.Comment), gone)
		})
	}
}

var goneSentence = regexp.MustCompile("(`[^`]+`(,|\\s|and)+)+(is|are)\\s+gone")

// goneIn lists the subjects of sentences such as "`serve --rules` and `diff .a.rules` are gone".
func goneIn(changelog string) (gone []string) {
	for _, sentence := range goneSentence.FindAllString(changelog, -1) {
		gone = append(gone, codeSpans(sentence)...)
	}
	return gone
}

func TestOnlyWhatIsCalledGoneMayGo(t *testing.T) {
	changelog := "- Use `a --new`, since `a --old`, `b` and\n  `c .key` are gone. `d --kept` is the default."
	wantEqual(t, "gone", goneIn(changelog), []string{"a --old", "b", "c .key"})
}

func checkRelease(t *testing.T, dir, lines string, gone []string) {
	missing := func(what string) {
		if !slices.Contains(gone, what) {
			t.Errorf("%s is missing; bring it back, or write \"`%[1]s` is gone\" and the upgrade step in CHANGELOG.md",
				what)
		}
	}
	var last *exec.Cmd
	var output []byte
	for line := range strings.Lines(lines) {
		verb, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		switch verb {
		case "flags":
			name, flags, _ := strings.Cut(rest, ":")
			command, unknown := findCommand(strings.Fields(name))
			if len(unknown) > 0 {
				missing(name)
				continue
			}
			for flag := range strings.FieldsSeq(flags) {
				if !hasFlag(command, flag) {
					missing(name + " --" + flag)
				}
			}
		case "$":
			last = exec.CommandContext(t.Context(), "kbot-replay", strings.Fields(rest)...)
			last.Dir = dir
			output, _ = last.Output() // the next line has the exit code
		case "exit":
			if code := strconv.Itoa(last.ProcessState.ExitCode()); code != rest {
				t.Errorf("%q exits %s, want %s", last.Args, code, rest)
			}
		case "keys":
			keys := keysOf("", output)
			for key := range strings.FieldsSeq(rest) {
				if path, _, _ := strings.Cut(key, "="); !slices.Contains(keys, key) {
					t.Logf("%q gives no %s", last.Args, key)
					missing(last.Args[1] + " " + path)
				}
			}
		}
	}
}

// keysOf lists the paths in a JSON value with their types, as in ".files[].path=string".
func keysOf(path string, value json.RawMessage) (keys []string) {
	var members map[string]json.RawMessage
	var items []json.RawMessage
	switch {
	case string(value) == "null":
		return []string{path + "=null"}
	case json.Unmarshal(value, &members) == nil:
		for name, member := range members {
			keys = append(keys, keysOf(path+"."+name, member)...)
		}
		return keys
	case json.Unmarshal(value, &items) == nil:
		for _, item := range items {
			keys = append(keys, keysOf(path+"[]", item)...)
		}
		return append(keys, path+"=list")
	case json.Unmarshal(value, new(string)) == nil:
		return []string{path + "=string"}
	case json.Unmarshal(value, new(bool)) == nil:
		return []string{path + "=bool"}
	}
	return []string{path + "=number"}
}
