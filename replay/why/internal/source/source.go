// Package source builds an engine from a folder or a git revision, with or without probes.
// It writes only to a folder of its own.
package source

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/kbot-replay/kbot-replay/replay/internal/child"
	"github.com/kbot-replay/kbot-replay/replay/why/internal/program"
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
}

// Open finds a source. It keeps its files in work, which must be an empty folder.
func Open(ctx context.Context, spec Spec, work string) (*Source, error) {
	s := &Source{Spec: spec, work: work}
	if _, err := exec.LookPath("go"); err != nil {
		return nil, errors.New(`there is no Go toolchain: the program "go" is not on the PATH`)
	}
	var err error
	if info, statErr := os.Stat(spec.Name); statErr == nil && info.IsDir() {
		s.dir, err = filepath.Abs(spec.Name)
	} else {
		s.dir, err = checkOut(ctx, spec.Name, work)
	}
	if err == nil {
		s.dir, err = filepath.EvalSymlinks(s.dir)
	}
	if err == nil {
		err = s.findModule(ctx)
	}
	if err == nil {
		s.main, err = s.findMain()
	}
	return s, err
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

// checkOut copies a git revision into work, and returns the folder in the copy that corresponds to the
// current one. It uses a temporary index, so the repository is not changed.
func checkOut(ctx context.Context, revision, work string) (dir string, err error) {
	git := func(dir string, args ...string) (string, error) {
		env := []string{"GIT_INDEX_FILE=" + filepath.Join(work, "index"), "GIT_OPTIONAL_LOCKS=0"}
		settings := []string{"git", "-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false"}
		return output(ctx, dir, env, append(settings, args...)...)
	}
	top, err := git("", "rev-parse", "--show-toplevel")
	if err != nil {
		return "", fmt.Errorf("there is no such folder, and git cannot look for such a revision: %w", err)
	}
	commit, err := git("", "rev-parse", "--quiet", "--verify", "--end-of-options", revision+"^{commit}")
	if err != nil {
		return "", errors.New("there is no such folder, and the git repository has no such revision")
	}
	within, err := git("", "rev-parse", "--show-prefix")
	if err == nil {
		_, err = git(top, "read-tree", commit)
	}
	tree := filepath.Join(work, "tree")
	if err == nil {
		_, err = git(top, "checkout-index", "--all", "--prefix="+filepath.ToSlash(tree)+"/")
	}
	if err != nil {
		return "", err
	}
	dir = filepath.Join(tree, within)
	return dir, os.MkdirAll(dir, 0o700) // the revision need not have the current folder
}

// Line returns the text of a line, or "". The path is from the root of the module.
func (s *Source) Line(path string, number int) string {
	text, _ := fs.ReadFile(os.DirFS(s.root), path) // a line of another module has no text
	lines := strings.Split(string(text), "\n")
	return program.Position{File: &program.File{Lines: lines}, Line: number}.Text()
}
