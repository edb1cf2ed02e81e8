package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"github.com/kbot-replay/kbot-replay/replay"
)

// streamAt returns standard output or standard error if that is where a path leads, and otherwise
// nil. A terminal and /dev/null count as neither.
func streamAt(path string) *os.File {
	info, err := os.Stat(path)
	if err != nil || info.Mode()&fs.ModeCharDevice != 0 {
		return nil
	}
	for _, stream := range []*os.File{os.Stdout, os.Stderr} {
		if own, err := stream.Stat(); err == nil && os.SameFile(info, own) {
			return stream
		}
	}
	return nil
}

// writeOutput has write fill the file at path. If that fails, the path is left
// as it was.
func writeOutput(c *cli.Context, path string, write func(io.Writer) error) error {
	out, err := createOutput(c, path)
	if err != nil {
		return err
	}
	err = out.close(write(out.file))
	if err != nil {
		out.remove()
	}
	return err
}

// writeBytes is writeOutput for what is in memory.
func writeBytes(c *cli.Context, path string, data []byte) error {
	return writeOutput(c, path, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// writeRecording is writeOutput for a replay, which is worth keeping in part.
// What record writes goes straight to disk, so it outlives a crash. After a failure, the
// error says where that part is. Only a bad poke or a refused recording leaves nothing.
func writeRecording(c *cli.Context, path string, record func(io.Writer) error) error {
	out, err := createOutput(c, path)
	if err != nil {
		return err
	}
	err = out.close(record(out.file))
	if err == nil || out.device {
		return err
	}
	isRefusal := errors.Is(err, replay.ErrPoke) || errors.Is(err, errRefused)
	if info, statErr := os.Stat(out.file.Name()); statErr != nil || info.Size() == 0 || isRefusal {
		out.remove()
		return err
	}
	if errors.Is(err, context.Canceled) {
		err = errors.New("interrupted")
	}
	err = fmt.Errorf("%w; what was recorded is in %s", err, out.file.Name())
	if _, crashed := errors.AsType[*replay.Crash](err); crashed {
		return exitError{exitDiffers, err}
	}
	return err
}

// output is a file being written. A new one is written in place. One that
// exists is replaced only once the new contents, written beside it, are complete.
type output struct {
	file     *os.File
	replaces string // the path to which it is renamed at the end, or ""
	device   bool   // it is only written to, and never replaced or removed
}

var errReadOnly = errors.New("it is read-only")

func isReadOnly(info fs.FileInfo) bool { return info.Mode().Perm()&0o222 == 0 }

func createOutput(c *cli.Context, path string) (*output, error) {
	var out output
	info, err := os.Stat(path)
	_, isReplaceable := replaceablePaths(c).Load(path)
	switch stream := streamAt(path); {
	case err != nil:
		out.file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		replaceablePaths(c).Store(path, true)
	case !isReplaceable:
		err = errors.New("it was not there when the outputs were checked, so it is left alone")
	case stream != nil: // it may be a log that the shell appends to
		out.file, out.device = stream, true
	case !info.Mode().IsRegular():
		out.device = true
		out.file, err = os.OpenFile(path, os.O_WRONLY, 0)
	case isReadOnly(info): // renaming over it would succeed
		err = errReadOnly
	default:
		out.replaces, err = filepath.EvalSymlinks(path)
		if err == nil {
			out.file, err = createBeside(out.replaces, info.Mode().Perm())
		}
	}
	if err != nil {
		return nil, replay.InFile(path, err)
	}
	return &out, nil
}

// createBeside makes path.partial or, so as not to destroy what an earlier
// failure left, path.partial2 and so on.
func createBeside(path string, mode fs.FileMode) (*os.File, error) {
	for n, name := 2, path+".partial"; ; n, name = n+1, fmt.Sprint(path, ".partial", n) {
		file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
		if err == nil {
			_ = file.Chmod(mode) // undo the umask; not every file system has modes
		}
		if !errors.Is(err, fs.ErrExist) {
			return file, err
		}
	}
}

// close closes the file and, if writing it did not fail, puts it in place.
func (o *output) close(failure error) error {
	if o.file == os.Stdout || o.file == os.Stderr {
		return failure
	}
	if failure == nil && o.replaces != "" {
		failure = o.file.Sync()
	}
	if err := cmp.Or(failure, o.file.Close()); err != nil || o.replaces == "" {
		return err
	}
	return os.Rename(o.file.Name(), o.replaces)
}

func (o *output) remove() {
	if !o.device {
		os.Remove(o.file.Name())
	}
}
