package main

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/wire"
)

// outputKind is a kind of file that commands write. An output replaces only an empty file or one
// of its own kind, so a slip such as "-o *.yaml" destroys nothing.
type outputKind struct {
	name     string // for messages
	matches  func(path string) bool
	isReport bool
}

var (
	replayKind  = &outputKind{name: "a replay", matches: isReplayOutput}
	demoKind    = &outputKind{name: "a replay that demo wrote", matches: isDemoReplay}
	cobKind     = &outputKind{name: "a compiled script", matches: isCOB}
	captureKind = &outputKind{name: "a wire capture", matches: isCapture}
	junitKind   = &outputKind{name: "a JUnit report", matches: startsLike(junitStart), isReport: true}
	htmlKind    = &outputKind{name: "a report of diff", matches: startsLike(htmlStart), isReport: true}

	// folderKind is a folder in which a command makes files under names that are not yet taken.
	folderKind = &outputKind{name: "a folder"}
)

// The starts of the reports of every release. Any other web page is somebody's work.
var (
	junitStart = regexp.MustCompile(`^\s*(<\?xml[^>]*>\s*)?<testsuites?[\s/>]`)
	htmlStart  = regexp.MustCompile(`(?s)^<!doctype html>\s.*` +
		`content="default-src 'none'; style-src 'unsafe-inline'">.*\bheader\.same \{`)
)

// startOf returns the first bytes of a file, or none if it cannot be read.
func startOf(path string) []byte {
	const enough = 64 << 10
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, enough))
	return start
}

func startsLike(start *regexp.Regexp) func(path string) bool {
	return func(path string) bool { return start.Match(startOf(path)) }
}

// hasExtension looks at the name of the file itself, and not at that of a link to it.
func hasExtension(path string, extensions ...string) bool {
	return slices.Contains(extensions, strings.ToLower(filepath.Ext(resolve(path))))
}

// isTestName reports whether verify would take a file of this name out of a folder.
func isTestName(path string) bool { return hasExtension(path, ".rep", ".yaml", ".yml") }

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
