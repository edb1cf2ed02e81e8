package source

import (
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
)

// target is what "go env" says of a source.
type target struct{ GOMOD, GOOS, GOARCH string }

// goEnv keeps the go command's temporary files where they are removed with ours.
func (s *Source) goEnv() []string { return slices.Concat(s.Env, []string{"GOTMPDIR=" + s.work}) }

func (s *Source) goCommand(ctx context.Context, args ...string) (string, error) {
	return output(ctx, s.dir, s.goEnv(), append([]string{"go"}, args...)...)
}

func (s *Source) findModule(ctx context.Context) error {
	text, err := s.goCommand(ctx, "env", "-json", "GOMOD", "GOOS", "GOARCH")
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

// Build compiles the engine, and returns the command that starts it.
func (s *Source) Build(ctx context.Context) (command []string, err error) {
	return s.compile(ctx, nil)
}

// compile builds the engine with some files added or replaced.
func (s *Source) compile(ctx context.Context, files map[string][]byte, flags ...string) ([]string, error) {
	dir, err := os.MkdirTemp(s.work, "build")
	if err != nil {
		return nil, err
	}
	overlay, err := writeOverlay(dir, files)
	if err != nil {
		return nil, err
	}
	program := filepath.Join(dir, "engine.exe")
	args := []string{"build", "-overlay", overlay, "-buildvcs=false", "-ldflags=-s -w", "-o", program}
	if _, err := s.goCommand(ctx, slices.Concat(args, flags, []string{"--", s.main})...); err != nil {
		return nil, fmt.Errorf("it does not compile:\n%w", err)
	}
	return append(s.target.runner(), program), nil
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
