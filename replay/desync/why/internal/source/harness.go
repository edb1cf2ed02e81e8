package source

import (
	"bytes"
	_ "embed"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/kbot-replay/kbot-replay/replay/internal/protocol"
)

// kbot-replay's own engine is built as a small program that only answers the line protocol.
// That compiles in a fraction of the time of the whole command, and does so in the source
// of any release.

const (
	ownModule   = "github.com/kbot-replay/kbot-replay"
	harnessDir  = "replay/internal/whyengine"
	protocolDir = "replay/internal/protocol"

	// noDefinitions completes package protocol in a release that has neither.
	noDefinitions = `package protocol

import "` + ownModule + `/replay"

func definitionsOf(replay.Engine) [][3]string { return nil }
`
)

//go:embed harness.go.txt
var harnessMain []byte

func (s *Source) has(dir string) bool {
	_, err := os.Stat(filepath.Join(s.root, dir))
	return err == nil
}

func (s *Source) addHarness() error {
	if !s.has("replay/kbot") || !s.has("replay/scenario") {
		return errors.New("it is not the source of kbot-replay; for another game, name its engine with --package")
	}
	s.harness = map[string][]byte{filepath.Join(s.root, harnessDir, "main.go"): harnessMain}
	if !s.has(protocolDir) {
		addFiles(s.harness, filepath.Join(s.root, protocolDir), protocol.Portable)
		s.harness[filepath.Join(s.root, protocolDir, "definitions.go")] = []byte(noDefinitions)
	}
	for name, text := range s.harness { // a fork may have another path
		s.harness[name] = bytes.ReplaceAll(text, []byte(ownModule), []byte(s.module))
	}
	return nil
}

// addFiles copies embedded files, which can always be read.
func addFiles(files map[string][]byte, dir string, from fs.ReadFileFS) {
	names, _ := fs.Glob(from, "*.go")
	for _, name := range names {
		files[filepath.Join(dir, name)], _ = from.ReadFile(name)
	}
}

// main returns the package to build.
func (s *Source) main() string {
	if s.Package != "" {
		return s.Package
	}
	return path.Join(s.module, harnessDir)
}

// roots returns packages from which all of the game's can be reached.
func (s *Source) roots() []string {
	if s.Package != "" {
		return []string{s.Package}
	}
	return []string{path.Join(s.module, "replay/scenario")}
}

// isPlumbing reports whether a package only records and carries a game, and is none of it.
func (s *Source) isPlumbing(importPath string) bool {
	if s.Package != "" && strings.HasPrefix(importPath+"/", ownModule+"/sim/state/") {
		return true
	}
	for _, module := range []string{ownModule, s.module} {
		within, ok := strings.CutPrefix(importPath+"/", module+"/replay/")
		if ok && (module == ownModule || s.Package == "") {
			return within != "kbot/" && !strings.HasPrefix(within, "scenario/internal/")
		}
	}
	return false
}
