package source

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
)

// lfsPointer matches what Git LFS commits in place of a file. The groups are the folders and the name of its object.
var lfsPointer = regexp.MustCompile(`\Aversion https://git-lfs.github.com/spec/v1\noid sha256:((\w\w)(\w\w)\w{60})\n`)

// fillLargeFile replaces a pointer of Git LFS by its file, without the filter that would fetch it. It removes
// a pointer whose file is not here, so that no build embeds the pointer.
func (c *checkout) fillLargeFile(commit, dir, name string) error {
	const longestPointer = 1024
	path := filepath.Join(dir, name)
	if info, err := c.mirror.Lstat(inMirror(path)); err != nil || info.Size() > longestPointer {
		return err
	}
	text, err := c.mirror.ReadFile(inMirror(path))
	id := lfsPointer.FindStringSubmatch(string(text))
	if id == nil {
		return err
	}
	for _, store := range c.stores {
		if object := filepath.Join(store, "lfs", "objects", id[2], id[3], id[1]); exists(object) {
			return c.copyFile(object, path)
		}
	}
	what := fmt.Sprintf("the file %q is in Git LFS, and not here", c.nameOf(path))
	c.gaps = append(c.gaps, gap{path, fetchable(what, dir, "lfs", "fetch", "origin", commit)})
	return c.mirror.Remove(inMirror(path))
}

// copyFile gives the copy of a path the contents of a file on disk.
func (c *checkout) copyFile(from, path string) error {
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := c.mirror.Create(inMirror(path))
	if err != nil {
		return err
	}
	defer out.Close()
	if _, err := io.Copy(out, in); err != nil {
		return err
	}
	return out.Close()
}
