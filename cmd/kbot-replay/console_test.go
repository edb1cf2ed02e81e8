package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/urfave/cli/v2"
)

func TestConsoleLetsNoEscapeCodeThrough(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "out"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	c := newConsole(file)
	for _, b := range []byte("é\x1b[2J\u009b\r\x9b\u202e\t90°\n") {
		fmt.Fprint(c, string([]byte{b})) // even a character at a time
	}
	if got, err := os.ReadFile(file.Name()); string(got) != "é�[2J����\t90°\n" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestFlagsFirst(t *testing.T) {
	for line, want := range map[string]string{
		"verify a --json b":             "verify --json -- a b",
		"verify a -j 2 --shard=1/2":     "verify -j 2 --shard=1/2 -- a",
		"verify a --junit --json":       "verify --junit --json -- a",
		"verify a -- b --json -- c":     "verify -- a b --json -- c",
		"game check dir --json":         "game check --json -- dir",
		"verify a --help":               "verify --help",
		"verify - " + completionRequest: "verify - " + completionRequest,
		"dump 01 --tick 010":            "dump --tick 10 -- 01",
		"verify -j=08 --junit=007 a":    "verify -j=8 --junit=007 -- a",
		"--version":                     "--version",
		"verify a -- b --help --split":  "verify -- a b --help --split",
	} {
		got, err := flagsFirst(commands(), strings.Fields("kbot-replay "+line))
		if err != nil || !slices.Equal(got[1:], strings.Fields(want)) {
			t.Errorf("%s: got %q, %v; want %s", line, got, err, want)
		}
	}
}

// The manual leaves commands and flags to --help, so the help must explain every one of them.
func TestEveryCommandIsDocumented(t *testing.T) {
	var visit func(prefix string, commands []*cli.Command)
	visit = func(prefix string, commands []*cli.Command) {
		for _, command := range commands {
			name := prefix + command.Name
			if command.Usage == "" || command.Hidden {
				t.Errorf("the list of commands does not explain %s", name)
			}
			if !strings.Contains(command.Description, "Example") {
				t.Errorf("the help of %s has no example", name)
			}
			for _, flag := range command.Flags {
				described, ok := flag.(cli.DocGenerationFlag)
				if !ok || described.GetUsage() == "" || !slices.Contains(command.VisibleFlags(), flag) {
					t.Errorf("the help of %s does not explain --%s", name, flag.Names()[0])
				}
			}
			visit(name+" ", command.Subcommands)
		}
	}
	visit("", commands())
}
