package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/urfave/cli/v2"
)

// manualPage is the README or a page under docs.
type manualPage struct {
	name   string
	spans  []string // the inline code
	blocks []codeBlock
}

type codeBlock struct{ language, code string }

var (
	fencedBlock = regexp.MustCompile("(?sm)^```(\\S*)\n(.*?)^```")
	codeSpan    = regexp.MustCompile("`([^`]+)`")
)

func readManual(t *testing.T) (pages []manualPage) {
	paths, err := filepath.Glob("../../docs/*.md")
	if err != nil || len(paths) == 0 {
		t.Fatalf("found the pages %q, and the error %v", paths, err)
	}
	reference, _ := filepath.Glob("../../docs/reference/*.md") // the pattern is valid
	for _, path := range slices.Concat(paths, reference, []string{"../../README.md"}) {
		text := readText(t, path)
		page := manualPage{name: filepath.Base(path), spans: codeSpans(fencedBlock.ReplaceAllString(text, ""))}
		for _, match := range fencedBlock.FindAllStringSubmatch(text, -1) {
			page.blocks = append(page.blocks, codeBlock{match[1], match[2]})
		}
		pages = append(pages, page)
	}
	return pages
}

func readText(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func codeSpans(text string) (spans []string) {
	for _, match := range codeSpan.FindAllStringSubmatch(text, -1) {
		spans = append(spans, oneLine(match[1]))
	}
	return spans
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

var (
	// invocation finds the arguments of the program, where that starts a command.
	invocation = regexp.MustCompile(`(?m)(?:^|\$|\||run:|Next:| --) *kbot-replay +([a-z].*)`)

	// notOurs is the part of a command line that is quoted, or is for another program.
	notOurs = regexp.MustCompile(`'[^']*'|"[^"]*"| (--|\||&&|#) .*`)

	synopsis  = regexp.MustCompile(`^[a-z].* \[--`)
	onlyFlags = regexp.MustCompile(`^\[?--[a-z]{2}`)
	flagName  = regexp.MustCompile(`(?:^|[ \[])--?([a-zA-Z][\w-]*)`)
)

func flagsIn(line string) (names []string) {
	for _, match := range flagName.FindAllStringSubmatch(notOurs.ReplaceAllString(line, ""), -1) {
		names = append(names, match[1])
	}
	return names
}

// commandLines returns the arguments of each use of the program that a page shows.
func (p manualPage) commandLines() (lines []string) {
	texts := slices.Clone(p.spans)
	for _, block := range p.blocks {
		texts = append(texts, strings.ReplaceAll(block.code, "\\\n", ""))
	}
	for _, text := range texts {
		for _, match := range invocation.FindAllStringSubmatch(text, -1) {
			lines = append(lines, match[1])
		}
	}
	// Prose leaves out the program's name, as in "verify --bisect". A synopsis has flags in brackets.
	for _, span := range p.spans {
		command, _ := findCommand(strings.Fields(span))
		if command.Name != "" || synopsis.MatchString(span) {
			lines = append(lines, span)
		}
	}
	return lines
}

func TestManualShowsOnlyRealCommandsAndFlags(t *testing.T) {
	shown := map[string]bool{}
	for _, page := range readManual(t) {
		for _, line := range page.commandLines() {
			command, _ := findCommand(strings.Fields(line))
			if command.Name == "" {
				t.Errorf("%s: %q is no command", page.name, line)
				continue
			}
			shown[strings.Fields(line)[0]] = true
			for _, flag := range flagsIn(line) {
				if !hasFlag(command, flag) {
					t.Errorf("%s: in %q, the command has no flag %s", page.name, line, flag)
				}
			}
		}
		for _, span := range page.spans {
			if !onlyFlags.MatchString(span) {
				continue
			}
			for _, flag := range flagsIn(span) {
				if !anyHasFlag(commands(), flag) {
					t.Errorf("%s: in %q, no command has the flag %s", page.name, span, flag)
				}
			}
		}
	}
	for _, command := range commands() {
		if !shown[command.Name] {
			t.Errorf("the manual does not show the command %s", command.Name)
		}
	}
}

// findCommand follows words down to a command, and returns it with the rest. The top has no name.
func findCommand(words []string) (command *cli.Command, rest []string) {
	command = &cli.Command{Subcommands: commands()}
	for len(words) > 0 && command.Command(words[0]) != nil {
		command, words = command.Command(words[0]), words[1:]
	}
	return command, words
}

func hasFlag(command *cli.Command, name string) bool {
	return name == "help" ||
		slices.ContainsFunc(command.Flags, func(flag cli.Flag) bool { return slices.Contains(flag.Names(), name) })
}

func anyHasFlag(commands []*cli.Command, name string) bool {
	return slices.ContainsFunc(commands, func(command *cli.Command) bool {
		return hasFlag(command, name) || anyHasFlag(command.Subcommands, name)
	})
}
