package view

import (
	"fmt"
	"io"
	"os"
	"sync"

	"github.com/zeebo/xxh3"
)

// watchedFile tells whether a file has changed since it was opened. A regular file is read in place, so nothing
// can be shown once its bytes are others. It is safe for concurrent use.
type watchedFile struct {
	path   string
	file   *os.File // nil for a folder or a pipe, whose contents have been copied
	opened stamp
	hash   uint64 // of the bytes that it had

	mu        sync.Mutex
	checked   stamp // of the file, when it was last hashed
	rewritten bool
}

// stamp is what tells cheaply that a file or a folder may have changed.
type stamp struct{ size, modified int64 }

func stampOf(info os.FileInfo) stamp { return stamp{info.Size(), info.ModTime().UnixNano()} }

// stampAt returns the zero stamp for a pipe, or for a path that leads nowhere. For a folder it adds up its files.
func stampAt(path string) (sum stamp) {
	info, err := os.Stat(path)
	switch {
	case err == nil && info.Mode().IsRegular():
		return stampOf(info)
	case err != nil || !info.IsDir():
		return sum
	}
	entries, _ := os.ReadDir(path) // a folder that cannot be read has changed
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			sum = stamp{sum.size + info.Size(), sum.modified + stampOf(info).modified}
		}
	}
	return sum
}

// watch starts to watch a path. It leaves any error for the session to report, which opens the same path.
func watch(path string) *watchedFile {
	w := &watchedFile{path: path, opened: stampAt(path)}
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		w.file, _ = os.Open(path)
	}
	if w.file != nil {
		w.checked, w.hash = w.opened, w.hashNow()
	}
	return w
}

func (w *watchedFile) close() { w.file.Close() }

// hashNow hashes as many bytes as the file had when it was opened.
func (w *watchedFile) hashNow() uint64 {
	h := xxh3.New()
	_, _ = io.Copy(h, io.NewSectionReader(w.file, 0, w.opened.size)) // a failure gives another hash
	return h.Sum64()
}

// check returns an error if the bytes that were opened are gone.
func (w *watchedFile) check() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if info, err := w.file.Stat(); err == nil && stampOf(info) != w.checked { // there is an error for no file
		w.checked = stampOf(info)
		w.rewritten = w.rewritten || w.hashNow() != w.hash
	}
	if w.rewritten {
		return fmt.Errorf("%s has been rewritten since it was opened; run kbot-replay view again", w.path)
	}
	return nil
}

// notice says how a path has changed, where what was opened can still be shown. It returns "" if it has not.
func (w *watchedFile) notice() string {
	const remedy = " The page shows it as it was. Run kbot-replay view again to see what is new."
	now := stampAt(w.path)
	own, ownErr := w.file.Stat()
	named, _ := os.Stat(w.path)
	switch isSameFile := ownErr == nil && os.SameFile(own, named); {
	case now == w.opened || isSameFile && now.size == w.opened.size:
		return ""
	case now == stamp{}:
		return w.path + " is gone. The page shows it as it was."
	case isSameFile:
		return w.path + " has grown since it was opened." + remedy
	}
	return w.path + " has been rewritten since it was opened." + remedy
}
