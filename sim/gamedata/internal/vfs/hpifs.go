package vfs

import (
	"bytes"
	"io"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/kbot-replay/kbot-replay/sim/defs/tdf"
)

// Open implements fs.FS. It unpacks a file whole.
func (a *archive) Open(name string) (fs.File, error) {
	n, err := a.find("open", name)
	if err != nil {
		return nil, err
	}
	if n.folder {
		return &openFolder{node: n, unread: n.children}, nil
	}
	data, err := a.ReadFile(name)
	if err != nil {
		return nil, err
	}
	return &openFile{n, bytes.NewReader(data)}, nil
}

// ReadFile implements fs.ReadFileFS.
func (a *archive) ReadFile(name string) (data []byte, err error) {
	n, err := a.find("read", name)
	if err != nil {
		return nil, err
	}
	err = fs.ErrInvalid
	if !n.folder {
		err = a.with(func(r reader) error {
			data, err = r.unpack(n)
			return err
		})
	}
	if err != nil {
		return nil, &fs.PathError{Op: "read", Path: name, Err: err}
	}
	return data, nil
}

// Stat implements fs.StatFS, so that a caller can refuse a file by its size
// before it is unpacked.
func (a *archive) Stat(name string) (fs.FileInfo, error) {
	n, err := a.find("stat", name)
	if err != nil {
		return nil, err
	}
	return n, nil
}

func (a *archive) find(op, name string) (*node, error) {
	if !fs.ValidPath(name) {
		return nil, &fs.PathError{Op: op, Path: name, Err: fs.ErrInvalid}
	}
	n := a.root
	if name == "." {
		return n, nil
	}
	for part := range strings.SplitSeq(tdf.Lower(name), "/") {
		i, ok := slices.BinarySearchFunc(n.children, part, func(n *node, part string) int {
			return strings.Compare(n.folded, part)
		})
		if !ok {
			return nil, &fs.PathError{Op: op, Path: name, Err: fs.ErrNotExist}
		}
		n = n.children[i]
	}
	return n, nil
}

// A node is its own fs.FileInfo.

func (n *node) Name() string               { return n.name }
func (n *node) Size() int64                { return n.size }
func (n *node) IsDir() bool                { return n.folder }
func (n *node) ModTime() time.Time         { return time.Time{} }
func (n *node) Sys() any                   { return nil }
func (n *node) Stat() (fs.FileInfo, error) { return n, nil }
func (n *node) Close() error               { return nil }

func (n *node) Mode() fs.FileMode {
	if n.folder {
		return fs.ModeDir | 0o555
	}
	return 0o444
}

type openFile struct {
	*node
	io.Reader
}

type openFolder struct {
	*node
	unread []*node
}

func (f *openFolder) Read([]byte) (int, error) {
	return 0, &fs.PathError{Op: "read", Path: f.name, Err: fs.ErrInvalid}
}

func (f *openFolder) ReadDir(count int) ([]fs.DirEntry, error) {
	if count > 0 && len(f.unread) == 0 {
		return nil, io.EOF
	}
	if count <= 0 || count > len(f.unread) {
		count = len(f.unread)
	}
	entries := make([]fs.DirEntry, count)
	for i := range entries {
		entries[i] = fs.FileInfoToDirEntry(f.unread[i])
	}
	f.unread = f.unread[count:]
	return entries, nil
}
