// Package source builds an engine from a folder or a git revision, with or without probes.
// It writes only to a folder of its own.
package source

import (
	"bytes"
	"context"
	"errors"
	"go/build"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/kbot-replay/kbot-replay/replay/internal/child"
)

// Spec says what to build.
type Spec struct {
	Name    string   // a folder, or a revision of the repository round the current folder
	Env     []string // for the go command, such as GOARCH=arm64
	Package string   // the engine's main package; "" for kbot-replay's own engine
}

// Source is a Go module with an engine.
type Source struct {
	Spec
	dir          string // in which the go command runs
	root, module string // the main module's folder and path
	work         string
	main         string // the import path of the engine
	target       target
	graph        graph
}

// Open finds a source. It keeps its files in work, which must be an empty folder.
func Open(ctx context.Context, spec Spec, work string) (*Source, error) {
	s := &Source{Spec: spec, work: work}
	if _, err := exec.LookPath("go"); err != nil {
		return nil, errors.New(`there is no Go toolchain: the program "go" is not on the PATH`)
	}
	dir := spec.Name
	if !isFolder(dir) {
		dir = "."
	}
	dir, err := filepath.Abs(dir)
	if err == nil {
		s.dir, err = filepath.EvalSymlinks(dir)
	}
	switch {
	case err != nil:
		return s, err
	case !isFolder(spec.Name):
		return s, s.openRevision(ctx)
	}
	s.enterPackage(isFolder)
	return s, s.findEngine(ctx)
}

// enterPackage has the go command run in the engine's folder, if that is how the package is named. Its module
// may begin below the current folder.
func (s *Source) enterPackage(isFolder func(string) bool) {
	if dir := filepath.Join(s.dir, s.Package); build.IsLocalImport(filepath.ToSlash(s.Package)) && isFolder(dir) {
		s.dir, s.Package = dir, "."
	}
}

// findEngine finds the main module and the package to build.
func (s *Source) findEngine(ctx context.Context) error {
	err := s.findModule(ctx)
	if err != nil && s.Package != "" { // at the top of a workspace there need be no module
		if dir, listErr := s.goCommand(ctx, "list", "-buildvcs=false", "-f={{.Dir}}", "--", s.Package); listErr == nil {
			s.dir = dir
			err = s.findModule(ctx)
		}
	}
	if err == nil {
		s.main, err = s.findMain()
	}
	return err
}

// output runs a program, and returns its standard output. If it fails, the error is the start of its standard error.
func output(ctx context.Context, dir string, env []string, args ...string) (string, error) {
	const mostLines = 12
	var stderr bytes.Buffer
	cmd := child.Command(ctx, args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	cmd.Env = append(cmd.Environ(), env...)
	out, err := cmd.Output()
	lines := strings.Split(strings.TrimSpace(stderr.String()), "\n")
	switch {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case err != nil && lines[0] != "":
		return "", errors.New(strings.Join(lines[:min(len(lines), mostLines)], "\n"))
	}
	return strings.TrimSpace(string(out)), err
}
