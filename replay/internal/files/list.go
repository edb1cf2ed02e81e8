package files

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// IsFolder reports whether a path is a folder, or a link to one.
func IsFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// IsReplayName reports whether a file's name ends in .rep, in any case.
func IsReplayName(name string) bool { return strings.EqualFold(filepath.Ext(name), ".rep") }

// List returns the files under a folder, by their paths within it, with slashes. It follows links
// to folders. A folder that cannot be read is an error, and a broken link is listed as a file.
//
// loops lists the links that it did not follow, because they lead to files that are listed anyway.
func List(dir string) (files, loops []string, err error) {
	info, err := os.Stat(dir)
	if err != nil {
		return nil, nil, err
	}
	w := walk{root: dir}
	err = w.enter("", []fs.FileInfo{info})
	return w.files, w.loops, err
}

type walk struct {
	root         string
	files, loops []string
	followed     []fs.FileInfo // each link is followed only once, so that the walk always ends
}

// enter lists one folder. The ancestors are the folders from the root down to that one.
func (w *walk) enter(folder string, ancestors []fs.FileInfo) error {
	entries, err := os.ReadDir(filepath.Join(w.root, folder))
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if err := w.visit(path.Join(folder, entry.Name()), entry, ancestors); err != nil {
			return err
		}
	}
	return nil
}

func (w *walk) visit(name string, entry fs.DirEntry, ancestors []fs.FileInfo) error {
	target, err := os.Stat(filepath.Join(w.root, name))
	if err != nil && entry.IsDir() {
		return err
	}
	if err != nil || !target.IsDir() {
		if !strings.HasPrefix(entry.Name(), "._") { // where macOS keeps a file's attributes
			w.files = append(w.files, name)
		}
		return nil
	}
	own, err := entry.Info() // of the link itself, if it is one
	if err != nil {
		return err
	}
	if contains(ancestors, target) || contains(w.followed, own) {
		w.loops = append(w.loops, name)
		return nil
	}
	if !entry.IsDir() {
		w.followed = append(w.followed, own)
	}
	return w.enter(name, append(ancestors, target))
}

func contains(files []fs.FileInfo, file fs.FileInfo) bool {
	return slices.ContainsFunc(files, func(other fs.FileInfo) bool { return os.SameFile(file, other) })
}
