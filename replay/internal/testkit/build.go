// Package testkit is for this module's tests. It plants bugs in the engine, either as a [Fault] or as
// an [Edit] of the source that go build -overlay applies. It also runs the commands in the manual.
package testkit

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Edit replaces the one occurrence of a text in a file. With no Old, it adds to the end.
type Edit struct{ File, Old, New string }

// BuildWithBug compiles the module at root with some edits, and returns the program. It keeps
// that and the edited files in dir.
func BuildWithBug(ctx context.Context, root, dir string, edits []Edit) (program string, err error) {
	root, err = filepath.Abs(root)
	if err != nil {
		return "", err
	}
	replace := make(map[string]string)
	for _, e := range edits {
		original, edited := filepath.Join(root, e.File), filepath.Join(dir, strings.ReplaceAll(e.File, "/", "-"))
		from := original
		if replace[original] != "" {
			from = edited
		}
		if err := e.apply(from, edited); err != nil {
			return "", err
		}
		replace[original] = edited
	}
	overlay, program := filepath.Join(dir, "overlay.json"), filepath.Join(dir, "kbot-replay.exe")
	text, _ := json.Marshal(struct{ Replace map[string]string }{replace}) // strings always encode
	if err := os.WriteFile(overlay, text, 0o600); err != nil {
		return "", err
	}
	cmd := exec.CommandContext(ctx, "go", "build", "-overlay", overlay, "-o", program, "./cmd/kbot-replay")
	cmd.Dir = root
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("the edited source does not compile: %w\n%s", err, out)
	}
	return program, nil
}

// CopySource writes the source of the module at root to dir, without its tests, and edits it.
func CopySource(root, dir string, edits []Edit) error {
	err := fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || path == ".":
			return err
		case entry.IsDir() && (entry.Name() == "testdata" || strings.HasPrefix(entry.Name(), ".")):
			return fs.SkipDir
		case entry.IsDir() && (path == "bin" || path == "dist"): // what make has built or installed
			return fs.SkipDir
		case entry.IsDir():
			return os.MkdirAll(filepath.Join(dir, path), 0o700)
		case strings.HasSuffix(path, "_test.go") || strings.HasPrefix(entry.Name(), "."):
			return nil
		}
		text, err := os.ReadFile(filepath.Join(root, path))
		if err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(dir, path), text, 0o600)
	})
	for i := 0; err == nil && i < len(edits); i++ {
		file := filepath.Join(dir, edits[i].File)
		err = edits[i].apply(file, file)
	}
	return err
}

func (e Edit) apply(from, to string) error {
	source, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	text := string(source)
	switch n := strings.Count(text, e.Old); {
	case e.Old == "":
		text += "\n" + e.New + "\n"
	case n == 1:
		text = strings.Replace(text, e.Old, e.New, 1)
	default:
		return fmt.Errorf("%s has %q %d times; want it once", e.File, e.Old, n)
	}
	return os.WriteFile(to, []byte(text), 0o600)
}
