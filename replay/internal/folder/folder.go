// Package folder lists the files under a folder.
package folder

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Is reports whether a path is that of a folder, or of a link to one.
func Is(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// IsReplayName reports whether a file's name ends in .rep, in any case.
func IsReplayName(name string) bool { return strings.EqualFold(filepath.Ext(name), ".rep") }

// List returns the files under a folder, by their paths within it, with slashes. It also
// returns the links to folders, which it does not follow.
func List(dir string) (files, links []string, err error) {
	err = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || entry.IsDir():
		case entry.Type()&fs.ModeSymlink != 0 && Is(filepath.Join(dir, name)):
			links = append(links, name)
		case !strings.HasPrefix(entry.Name(), "._"): // where macOS keeps a file's attributes
			files = append(files, name)
		}
		return err
	})
	return files, links, err
}
