package main

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/urfave/cli/v2"
)

// manualPage is a Markdown file of the repository.
type manualPage struct {
	path   string
	name   string   // the last element of the path
	prose  string   // the text without its code blocks
	spans  []string // the inline code
	blocks []codeBlock
}

type codeBlock struct{ language, code string }

var (
	fencedBlock = regexp.MustCompile("(?sm)^```(\\S*)\n(.*?)^```")
	codeSpan    = regexp.MustCompile("`([^`]+)`")
)

// readManual returns the README and the pages under docs.
func readManual(t *testing.T) (pages []manualPage) {
	paths, err := filepath.Glob("../../docs/*.md")
	if err != nil || len(paths) == 0 {
		t.Fatalf("found the pages %q, and the error %v", paths, err)
	}
	reference, _ := filepath.Glob("../../docs/reference/*.md") // the pattern is valid
	for _, path := range slices.Concat(paths, reference, []string{"../../README.md"}) {
		pages = append(pages, readManualPage(t, path))
	}
	return pages
}

func readManualPage(t *testing.T, path string) manualPage {
	text := strings.ReplaceAll(readText(t, path), "\r\n", "\n")
	prose := fencedBlock.ReplaceAllString(text, "")
	page := manualPage{path: path, name: filepath.Base(path), prose: prose, spans: codeSpans(prose)}
	for _, match := range fencedBlock.FindAllStringSubmatch(text, -1) {
		page.blocks = append(page.blocks, codeBlock{match[1], match[2]})
	}
	return page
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

	onlyFlags = regexp.MustCompile(`^--[a-z]{2}`)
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
	// Prose leaves out the program's name, as in "verify --bisect".
	for _, span := range p.spans {
		command, _ := findCommand(strings.Fields(span))
		if command.Name != "" {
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

var (
	markdownLink    = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	markdownHeading = regexp.MustCompile(`(?m)^#+ (.*)`)
	notInAnchor     = regexp.MustCompile(`[^\pL\pN _-]`)
)

// anchors returns the anchor that GitHub gives to each heading.
func (p manualPage) anchors() (anchors []string) {
	for _, match := range markdownHeading.FindAllStringSubmatch(p.prose, -1) {
		words := notInAnchor.ReplaceAllString(strings.ToLower(match[1]), "")
		anchors = append(anchors, strings.ReplaceAll(words, " ", "-"))
	}
	return anchors
}

func TestManualLinksResolve(t *testing.T) {
	for _, page := range append(readManual(t), readManualPage(t, "../../CHANGELOG.md")) {
		for _, match := range markdownLink.FindAllStringSubmatch(codeSpan.ReplaceAllString(page.prose, ""), -1) {
			link := match[1]
			if strings.Contains(link, "://") {
				continue
			}
			file, anchor, _ := strings.Cut(link, "#")
			target := filepath.Join(filepath.Dir(page.path), cmp.Or(file, page.name))
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: the link %s is broken: %v", page.name, link, err)
			} else if anchor != "" && !slices.Contains(readManualPage(t, target).anchors(), anchor) {
				t.Errorf("%s: the link %s names no heading", page.name, link)
			}
		}
	}
}
