package main

import (
	"bytes"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/wire"
)

// outputKind is a kind of file that commands write. An output replaces only an empty file or one
// of its own kind, so a slip such as "-o *.yaml" destroys nothing.
type outputKind struct {
	name     string // for messages
	matches  func(path string) bool
	isReport bool // it must not be named like a replay or a scenario, or verify would read it
}

var (
	replayKind  = &outputKind{name: "a replay", matches: isReplayOutput}
	demoKind    = &outputKind{name: "a replay that demo wrote", matches: isDemoReplay}
	cobKind     = &outputKind{name: "a compiled script", matches: isCOB}
	captureKind = &outputKind{name: "a wire capture", matches: isCapture}
	junitKind   = &outputKind{name: "a JUnit report", matches: startsLike(junitStart), isReport: true}
	htmlKind    = &outputKind{name: "a report of diff", matches: startsLike(htmlStart), isReport: true}
	lcovKind    = &outputKind{name: "an LCOV report", matches: startsLike(lcovStart), isReport: true}

	// folderKind is a folder in which a command makes files under names that are not yet taken.
	folderKind = &outputKind{name: "a folder"}
)

// These match the start of the reports that any release has written, and no other XML file or web page.
var (
	junitStart = regexp.MustCompile(`^\s*(<\?xml[^>]*>\s*)?<testsuites?[\s/>]`)
	lcovStart  = regexp.MustCompile(`^(TN:.*\r?\n)?SF:`)
	htmlStart  = regexp.MustCompile(`(?s)^<!doctype html>\s.*` +
		`content="default-src 'none'; style-src 'unsafe-inline'">.*\bheader\.same \{`)
)

// startOf returns the first bytes of a file, or none if it cannot be read.
func startOf(path string) []byte {
	start, _ := readStart(path, 64<<10)
	return start
}

func startsLike(start *regexp.Regexp) func(path string) bool {
	return func(path string) bool { return start.Match(startOf(path)) }
}

// hasExtension looks at the name of the file itself, and not at that of a link to it.
func hasExtension(path, extension string) bool {
	return strings.EqualFold(filepath.Ext(resolve(path)), extension)
}

// isReplayOutput also goes by the name, so that a file which is damaged at its start can be recorded again.
func isReplayOutput(path string) bool { return hasExtension(path, ".rep") || isReplay(path) }

func isDemoReplay(path string) bool {
	r, err := replay.Open(path)
	if err != nil {
		return false
	}
	defer r.Close()
	return r.Header().Title == demoTitle
}

func isCOB(path string) bool {
	_, err := readCOB(path)
	return err == nil || hasExtension(path, ".cob")
}

func isCapture(path string) bool {
	for _, err := range wire.ReadCapture(path, bytes.NewReader(startOf(path))) {
		return err == nil
	}
	return false
}
