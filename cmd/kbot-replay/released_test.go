package main

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/urfave/cli/v2"
)

// TestReleasedInterface holds this build to the flags, exit codes and JSON keys of each release.
func TestReleasedInterface(t *testing.T) {
	t.Parallel()
	releases, err := filepath.Glob("../../testdata/released/*.txtar")
	if err != nil || len(releases) == 0 {
		t.Fatalf("found the releases %q, and the error %v", releases, err)
	}
	for _, release := range releases {
		archive, err := txtar.ParseFile(release)
		if err != nil {
			t.Fatal(err)
		}
		dir := t.TempDir()
		if err := txtar.Write(archive, dir); err != nil {
			t.Fatal(err)
		}
		checkRelease(t, dir, string(archive.Comment))
	}
}

func checkRelease(t *testing.T, dir, lines string) {
	var last *exec.Cmd
	var output []byte
	for line := range strings.Lines(lines) {
		verb, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		switch verb {
		case "flags":
			command, flags, _ := strings.Cut(rest, ":")
			wantAll(t, "the flags of "+command, flagsOf(t, command), flags)
		case "$":
			last = exec.CommandContext(t.Context(), "kbot-replay", strings.Fields(rest)...)
			last.Dir = dir
			output, _ = last.Output() // the next line has the exit code
		case "exit":
			if code := strconv.Itoa(last.ProcessState.ExitCode()); code != rest {
				t.Errorf("%q exits %s, want %s", last.Args, code, rest)
			}
		case "keys":
			wantAll(t, "the keys of "+strings.Join(last.Args, " "), keysOf("", output), rest)
		}
	}
}

func wantAll(t *testing.T, what string, got []string, want string) {
	t.Helper()
	for word := range strings.FieldsSeq(want) {
		if !slices.Contains(got, word) {
			t.Errorf("%s lack %s", what, word)
		}
	}
}

func flagsOf(t *testing.T, name string) (flags []string) {
	command := &cli.Command{Subcommands: commands()}
	for word := range strings.FieldsSeq(name) {
		command = command.Command(word)
		if command == nil {
			t.Fatalf("there is no command %s", name)
		}
	}
	for _, flag := range command.Flags {
		flags = append(flags, flag.Names()...)
	}
	return flags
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
