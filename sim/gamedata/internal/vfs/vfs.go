// Package vfs reads a game's archives, and merges them and its folders into one tree whose paths
// ignore ASCII case, with the game's precedence.
package vfs

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/sim/defs/tdf"
)

// The limits of a tree.
const (
	maxFiles     = 200_000 // files and folders listed, in all layers and archives
	maxPathBytes = 400
	maxLinks     = 3         // to folders, along one path
	maxReadBytes = 160 << 20 // of all files read
)

// archiveTypes are in order of precedence, after loose files.
var archiveTypes = []string{".gp3", ".ccx", ".ufo", ".hpi"}

// File is the copy of a path that wins.
type File struct {
	Path  string // in lower case
	Name  string // for messages, and safe to print
	Rank  int    // of its folder or archive; the lowest takes precedence
	Hides bool   // another copy lies beneath it
	fsys  fs.FS
	real  string
}

// Tree is the merged layers.
type Tree struct {
	wanted  []string
	others  map[string]bool // the folders at the top that are not wanted
	folders map[string]*File
	files   []*File // by precedence
	byPath  map[string]*File
	listed  int
	read    int64
	sources int
}

// Layer is a game folder or archive, with the name that warnings and errors put before its paths.
type Layer struct {
	fs.FS
	Name string
}

// LimitError is a refusal that holds for the whole game, not just one file.
type LimitError struct{ error }

// New lists the files at the top of each layer, and those below the given
// lower-case folders. Later layers win.
func New(layers []fs.FS, folders ...string) (*Tree, error) {
	t := &Tree{wanted: folders, others: map[string]bool{}, folders: map[string]*File{}, byPath: map[string]*File{}}
	for _, layer := range slices.Backward(layers) {
		source := Layer{FS: layer}
		for named, ok := layer.(Layer); ok; named, ok = named.FS.(Layer) {
			source = Layer{FS: named.FS, Name: cmp.Or(source.Name, named.Name)}
		}
		if err := t.addLayer(source); err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(t.files, func(a, b *File) int {
		return cmp.Or(a.Rank-b.Rank, strings.Count(a.Path, "/")-strings.Count(b.Path, "/"),
			strings.Compare(a.Path, b.Path))
	})
	return t, nil
}

func (t *Tree) addLayer(layer Layer) error {
	top, err := t.addSource(layer)
	if err != nil {
		return err
	}
	slices.SortStableFunc(top, func(a, b string) int { return strings.Compare(tdf.Lower(a), tdf.Lower(b)) })
	for _, extension := range archiveTypes {
		for _, name := range top {
			if tdf.Lower(path.Ext(name)) != extension {
				continue
			}
			packed, err := OpenArchive(layer.FS, name)
			if err != nil {
				return Blame(show(layer, name), err)
			}
			if _, err := t.addSource(Layer{FS: packed, Name: show(layer, name)}); err != nil {
				return err
			}
		}
	}
	return nil
}

// addSource lists one folder or archive, and returns the files at its top.
func (t *Tree) addSource(source Layer) ([]string, error) {
	t.sources++
	return t.list(source, ".", 0)
}

func (t *Tree) list(source Layer, folder string, links int) (files []string, err error) {
	if links > maxLinks {
		return nil, fmt.Errorf("%s: the path has more than %d links, which is the limit; look for one that loops",
			show(source, folder), maxLinks)
	}
	entries, err := fs.ReadDir(source.FS, folder)
	if err != nil {
		return nil, Blame(show(source, folder), err)
	}
	t.listed += len(entries)
	if t.listed > maxFiles {
		return nil, fmt.Errorf("%s: the game has more than %d files, which is the limit",
			show(source, folder), maxFiles)
	}
	for _, entry := range entries {
		name, isFolder, links := path.Join(folder, entry.Name()), entry.IsDir(), links
		if strings.HasPrefix(entry.Name(), ".") { // such as .git, and the ._ twins that macOS writes
			continue
		}
		if len(name) > maxPathBytes {
			return nil, fmt.Errorf("%.120s...: the path is longer than %d bytes, which is the limit",
				show(source, name), maxPathBytes)
		}
		if entry.Type()&fs.ModeSymlink != 0 {
			info, err := fs.Stat(source.FS, name)
			isFolder = err == nil && info.IsDir() // a broken link is reported if it is read
			links++
		}
		switch {
		case !isFolder:
			files = append(files, name)
			t.add(source, name)
		case folder != "." || slices.Contains(t.wanted, tdf.Lower(name)):
			t.folders[tdf.Lower(name)] = &File{fsys: source.FS, real: name}
			if _, err := t.list(source, name, links); err != nil {
				return nil, err
			}
		default:
			t.others[tdf.Lower(name)] = true
		}
	}
	return files, nil
}

func (t *Tree) add(source Layer, name string) {
	if folded := tdf.Lower(name); t.byPath[folded] == nil {
		t.byPath[folded] = &File{folded, show(source, name), t.sources, false, source.FS, name}
		t.files = append(t.files, t.byPath[folded])
	} else {
		t.byPath[folded].Hides = true
	}
}

// show gives the name by which messages call a file of a layer.
func show(layer Layer, name string) string { return tdf.Plain(path.Join(layer.Name, name)) }

// Blame puts a file's name before an error, in place of any path in it.
func Blame(name string, err error) error {
	return fmt.Errorf("%s: %w", tdf.Plain(name), cause(err))
}

func cause(err error) error {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		return inner.Err
	}
	return err
}

// Find returns the file at a path, or nil.
func (t *Tree) Find(name string) *File {
	return t.byPath[tdf.Lower(path.Clean(strings.ReplaceAll(name, `\`, "/")))]
}

// HasFolder reports whether a layer has a folder at its top, listed or not. The name is in lower case.
func (t *Tree) HasFolder(name string) bool { return t.others[name] || t.folders[name] != nil }

// Below returns the files anywhere below a folder that have an extension. They
// are in order of precedence, then of depth, then of path.
func (t *Tree) Below(folder, extension string) (files []*File) {
	for _, f := range t.files {
		if strings.HasPrefix(f.Path, folder+"/") && strings.HasSuffix(f.Path, extension) {
			files = append(files, f)
		}
	}
	return files
}

// Unlist makes [Tree.Below] pass over some files. [Tree.Find] still finds them.
func (t *Tree) Unlist(unwanted func(*File) bool) { t.files = slices.DeleteFunc(t.files, unwanted) }

// Read returns a file's contents, unless it has more than limit bytes. An error
// does not repeat the file's name.
func (t *Tree) Read(f *File, limit int64) ([]byte, error) {
	if err := t.admit(f, limit); err != nil {
		return nil, err
	}
	data, err := fs.ReadFile(f.fsys, f.real)
	return data, cause(err)
}

func (t *Tree) admit(f *File, limit int64) error {
	info, err := fs.Stat(f.fsys, f.real)
	switch {
	case err != nil:
		return cause(err)
	case !info.Mode().IsRegular():
		return errors.New("not a regular file")
	case info.Size() > limit:
		return LimitError{fmt.Errorf("the file has %d bytes; the limit is %d", info.Size(), limit)}
	}
	t.read += info.Size()
	if t.read > maxReadBytes {
		return LimitError{
			fmt.Errorf("the game's files have more than %d bytes in all, which is the limit", maxReadBytes),
		}
	}
	return nil
}

// Limited returns the tree as an fs.FS that opens only files, of up to limit bytes.
func (t *Tree) Limited(limit int64) fs.FS { return limited{t, limit} }

type limited struct {
	tree  *Tree
	limit int64
}

func (l limited) Open(name string) (fs.File, error) {
	f, err := l.tree.Find(name), fs.ErrNotExist
	if f != nil {
		err = l.tree.admit(f, l.limit)
	}
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	return f.fsys.Open(f.real)
}

func (l limited) Stat(name string) (fs.FileInfo, error) {
	f := cmp.Or(l.tree.Find(name), l.tree.folders[tdf.Lower(name)])
	if f == nil {
		return nil, &fs.PathError{Op: "stat", Path: name, Err: fs.ErrNotExist}
	}
	return fs.Stat(f.fsys, f.real)
}
