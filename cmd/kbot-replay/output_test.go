package main

import (
	"context"
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/urfave/cli/v2"
)

// eachFlag visits the flags of every command, with the command's full name.
func eachFlag(group string, commands []*cli.Command, visit func(command string, f cli.Flag)) {
	for _, command := range commands {
		for _, f := range command.Flags {
			visit(group+command.Name, f)
		}
		eachFlag(group+command.Name+" ", command.Subcommands, visit)
	}
}

func TestEveryFlagWithAPathIsAnInputOrAnOutput(t *testing.T) {
	inputs := []string{"game", "include", "page", "replay", "scenario", "tls-ca", "tls-cert", "tls-key", "why"}
	namesPath := regexp.MustCompile("`(FILE|DIR|OUT|PATH)`")
	eachFlag("", commands(), func(command string, f cli.Flag) {
		var takesFile bool
		switch f := f.(type) {
		case *cli.StringFlag:
			takesFile = f.TakesFile
		case *cli.StringSliceFlag:
			takesFile = f.TakesFile
		}
		name := f.Names()[0]
		switch isKnown := outputFlags[command][name] != nil || slices.Contains(inputs, name); {
		case !takesFile && namesPath.MatchString(f.(cli.DocGenerationFlag).GetUsage()):
			t.Errorf("%s --%s names a path; set its TakesFile", command, name)
		case takesFile && !isKnown:
			t.Errorf("%s --%s names a path; add it to outputFlags, or to the inputs of this test", command, name)
		}
	})
}

func TestNoOutputFlagReplacesAUsersFile(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	notes := filepath.Join(dir, "notes.txt")
	if err := os.WriteFile(notes, []byte("mine"), 0o666); err != nil {
		t.Fatal(err)
	}
	for command, flags := range outputFlags {
		for name := range flags {
			args := append(strings.Fields(command), "--"+name, "notes.txt", "missing")
			output, code := runIn(t, dir, "kbot-replay", args...)
			text, _ := os.ReadFile(notes)
			if code != exitUnknown || !strings.Contains(output, "notes.txt: it is not a") || string(text) != "mine" {
				t.Errorf("%q exits %d, leaves %q, and says %s", args, code, text, output)
			}
		}
	}
}

func TestAnUncheckedOutputReplacesNothing(t *testing.T) {
	path := filepath.Join(t.TempDir(), "notes.txt")
	if err := os.WriteFile(path, []byte("mine"), 0o666); err != nil {
		t.Fatal(err)
	}
	c := cli.NewContext(newApp(), flag.NewFlagSet("", flag.PanicOnError), &cli.Context{Context: context.Background()})
	err := withOutputCheck("new", func(c *cli.Context) error { return writeBytes(c, path, nil) })(c)
	if text, _ := os.ReadFile(path); err == nil || string(text) != "mine" {
		t.Errorf("the file holds %q, and the error is %v", text, err)
	}
}

func TestOnlyOneFileWritesFiles(t *testing.T) {
	writes := regexp.MustCompile(`os\.(Create|WriteFile|OpenFile|Rename|Truncate)\(.*`)
	sources, _ := filepath.Glob("*.go")
	for _, source := range sources {
		if source == "output.go" || strings.HasSuffix(source, "_test.go") {
			continue
		}
		text, err := os.ReadFile(source)
		if err != nil {
			t.Fatal(err)
		}
		for _, call := range writes.FindAllString(string(text), -1) {
			if !strings.Contains(call, "os.O_APPEND") {
				t.Errorf("%s calls %s; use writeOutput, which replaces only what has been checked", source, call)
			}
		}
	}
}
