package source

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/kbot-replay/kbot-replay/replay/internal/child"
)

// target is what "go env" says of a source.
type target struct{ GOMOD, GOWORK, GOMODCACHE, GOOS, GOARCH string }

// goEnv keeps the go command's temporary files where they are removed with ours.
func (s *Source) goEnv() []string { return slices.Concat(s.Env, []string{"GOTMPDIR=" + s.work}) }

func (s *Source) goCommand(ctx context.Context, args ...string) (string, error) {
	return output(ctx, s.dir, s.goEnv(), append([]string{"go"}, args...)...)
}

func (s *Source) findModule(ctx context.Context) error {
	text, err := s.goCommand(ctx, "env", "-json", "GOMOD", "GOWORK", "GOMODCACHE", "GOOS", "GOARCH")
	if err == nil {
		err = json.Unmarshal([]byte(text), &s.target)
	}
	if err != nil {
		return err
	}
	if s.target.GOMOD == "" || s.target.GOMOD == os.DevNull {
		return errors.New("it is not in a Go module")
	}
	goMod, err := os.ReadFile(s.target.GOMOD)
	s.root, s.module = filepath.Dir(s.target.GOMOD), modfile.ModulePath(goMod)
	return err
}

// Patch is how a build differs from that of the plain source.
type Patch struct {
	Files map[string][]byte   // added or replaced, by their absolute paths; they may lie in the module cache
	Flags map[string][]string // for the compiler, by import path
	Race  bool                // build with the race detector
}

// Binary is a compiled engine.
type Binary struct {
	Command []string
	Output  string // what the compiler has printed
}

// Remove deletes the program, which takes tens of megabytes.
func (b Binary) Remove() {
	if b.Command != nil {
		_ = os.RemoveAll(filepath.Dir(b.Command[len(b.Command)-1])) // or else it goes with the work folder
	}
}

// compileError is all that the go command has printed for a build that failed.
type compileError string

func (e compileError) Error() string {
	const mostLines = 12
	lines := strings.Split(strings.TrimSpace(string(e)), "\n")
	return "it does not compile:\n" + strings.Join(lines[:min(len(lines), mostLines)], "\n")
}

// Build compiles the engine, and returns the command that starts it.
func (s *Source) Build(ctx context.Context) (command []string, err error) {
	binary, err := s.Compile(ctx, Patch{})
	return binary.Command, err
}

// Compile builds the engine with a patch.
func (s *Source) Compile(ctx context.Context, patch Patch) (Binary, error) {
	dir, err := os.MkdirTemp(s.work, "build")
	if err != nil {
		return Binary{}, err
	}
	files, err := s.leaveModuleCache(ctx, patch.Files)
	if err != nil {
		return Binary{}, err
	}
	overlay, err := writeOverlay(dir, files)
	if err != nil {
		return Binary{}, err
	}
	program := filepath.Join(dir, "engine.exe")
	args := []string{"go", "build", "-overlay", overlay, "-buildvcs=false", "-ldflags=-s -w", "-o", program}
	for pkg, flags := range patch.Flags {
		args = append(args, "-gcflags="+pkg+"="+strings.Join(flags, " "))
	}
	if patch.Race {
		args = append(args, "-race")
	}
	cmd := child.Command(ctx, append(args, "--", s.main)...)
	cmd.Dir = s.dir
	cmd.Env = append(cmd.Environ(), s.goEnv()...)
	printed, err := cmd.CombinedOutput()
	switch {
	case ctx.Err() != nil:
		return Binary{}, ctx.Err()
	case err != nil:
		return Binary{}, compileError(cmp.Or(string(printed), err.Error()))
	}
	return Binary{append(s.target.runner(), program), string(printed)}, nil
}

func writeOverlay(dir string, files map[string][]byte) (path string, err error) {
	replace := map[string]string{}
	for original, text := range files {
		replace[original] = filepath.Join(dir, fmt.Sprintf("%d-%s", len(replace), filepath.Base(original)))
		if err := os.WriteFile(replace[original], text, 0o600); err != nil {
			return "", err
		}
	}
	text, _ := json.Marshal(struct{ Replace map[string]string }{replace}) // strings always encode
	path = filepath.Join(dir, "overlay.json")
	return path, os.WriteFile(path, text, 0o600)
}

// runner returns the program that runs a build for another machine, if there is one. It looks
// for the helper that "go run" would use, and then for qemu.
func (t target) runner() []string {
	if t.GOOS == runtime.GOOS && (t.GOARCH == runtime.GOARCH || t.GOARCH == "386" && runtime.GOARCH == "amd64") {
		return nil
	}
	machine := strings.NewReplacer("arm64", "aarch64", "amd64", "x86_64", "386", "i386").Replace(t.GOARCH)
	for _, name := range []string{"go_" + t.GOOS + "_" + t.GOARCH + "_exec", "qemu-" + machine} {
		if path, err := exec.LookPath(name); err == nil {
			return []string{path}
		}
	}
	return nil
}
