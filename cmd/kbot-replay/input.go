package main

import (
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/urfave/cli/v2"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/replay"
)

// openReplay opens a replay, and names the file in an error.
func openReplay(c *cli.Context, path string) (*replay.Reader, error) {
	r, err := replay.OpenContext(c.Context, path)
	return r, replay.InFile(path, err)
}

// isReplay reports whether path is a file that starts as a replay does. It leaves
// a pipe unread.
func isReplay(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return false
	}
	r, err := replay.Open(path)
	if err == nil {
		r.Close()
	}
	_, unreadable := errors.AsType[*fs.PathError](err)
	return !unreadable && !errors.Is(err, replay.ErrNotReplay)
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// readStart returns up to limit bytes from the start of a file.
func readStart(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, limit))
}

// withReplay returns the action of a command whose first argument is a replay. It opens the file,
// and names it in the command's error.
func withReplay(maxArgs int, action func(*cli.Context, *replay.Reader) error) cli.ActionFunc {
	return withArgs(1, maxArgs, func(c *cli.Context) error {
		r, err := openReplay(c, c.Args().First())
		if err != nil {
			return err
		}
		defer r.Close()
		err = action(c, r)
		if exit, ok := errors.AsType[exitError](err); ok {
			return exitError{exit.code, replay.InFile(c.Args().First(), exit.cause)}
		}
		if _, named := errors.AsType[*fs.PathError](err); named {
			return err
		}
		return replay.InFile(c.Args().First(), err)
	})
}

// clock gives " (2:14.03)", or nothing for a game whose ticks are not timed.
func clock(h *replay.Header, tick uint32) string { return words.Aside(h.Clock(tick)) }
