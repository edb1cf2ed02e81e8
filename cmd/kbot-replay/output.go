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
	"github.com/kbot-replay/kbot-replay/replay/gate"
)

// outputPath reads an outputFlag that the command cannot do without.
func outputPath(c *cli.Context) (string, error) {
	if c.String("output") == "" {
		return "", usageError(c, "say which file to write with -o")
	}
	return claimOutput(c, c.String("output"))
}

// reportPath reads a flag that names a report to write, and gives "" if it is not
// set. It refuses a replay, which is what "--junit *.rep" would name.
func reportPath(c *cli.Context, flag string) (string, error) {
	switch path := c.String(flag); {
	case !c.IsSet(flag):
		return "", nil
	case path == "":
		return "", usageError(c, "say which file to write with --"+flag)
	case gate.IsReplayName(path) || isReplay(path):
		return "", usageError(c,
			fmt.Sprintf("--%s names the report to write, and %s is the name of a replay", flag, path))
	default:
		return claimOutput(c, path)
	}
}

// claimOutput checks the name of an output. If that is where standard output
// goes, the command's own words move to standard error so as not to spoil it.
func claimOutput(c *cli.Context, path string) (string, error) {
	if path == "-" {
		return "", usageError(c, `"-" does not stand for standard output; use /dev/stdout, or ./- for a file`)
	}
	out, outErr := os.Stat(path)
	if stdout, err := os.Stdout.Stat(); cmp.Or(outErr, err) == nil &&
		out.Mode()&fs.ModeCharDevice == 0 && os.SameFile(out, stdout) {
		c.App.Writer = c.App.ErrWriter
	}
	return path, nil
}

func isSameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// writeOutput has write fill the file at path. If that fails, the path is left
// as it was.
func writeOutput(path string, write func(io.Writer) error) error {
	out, err := createOutput(path)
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
func writeBytes(path string, data []byte) error {
	return writeOutput(path, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// writeRecording is writeOutput for a replay, which is worth keeping in part.
// What record writes goes straight to disk, so it outlives a crash. After a
// failure other than a refusal, the error says where that part is.
func writeRecording(path string, record func(io.Writer) error) error {
	out, err := createOutput(path)
	if err != nil {
		return err
	}
	err = out.close(record(out.file))
	if err == nil || out.device {
		return err
	}
	isRefusal := errors.Is(err, replay.ErrPoke) || errors.Is(err, errHollow)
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
// exists is replaced only when its successor, written beside it, is whole.
type output struct {
	file     *os.File
	replaces string
	device   bool // not a regular file, so it has no contents to lose
}

func createOutput(path string) (*output, error) {
	var out output
	info, err := os.Stat(path)
	switch {
	case err != nil:
		out.file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if target, linkErr := os.Readlink(path); linkErr == nil {
			err = fmt.Errorf("it is a link to %s, which does not exist", target)
		}
	case !info.Mode().IsRegular():
		out.device = true
		out.file, err = os.OpenFile(path, os.O_WRONLY, 0)
	case info.Mode().Perm()&0o222 == 0: // renaming over it would succeed
		err = errors.New("it is read-only")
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
			_ = file.Chmod(mode) // past the umask, where the file system has modes
		}
		if !errors.Is(err, fs.ErrExist) {
			return file, err
		}
	}
}

// close closes the file and, if writing it did not fail, puts it in place.
func (o *output) close(failure error) error {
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
