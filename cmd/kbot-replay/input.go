package main

import (
	"errors"
	"io/fs"
	"math"
	"os"

	"github.com/urfave/cli/v2"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/replay"
)

const lastTick = math.MaxUint32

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

// withReplay makes the action of a command whose first argument, of at most so
// many, is a replay. It names the file in the command's error.
func withReplay(most int, action func(*cli.Context, *replay.Reader) error) cli.ActionFunc {
	return func(c *cli.Context) error {
		if err := wantArgs(c, 1, most); err != nil {
			return err
		}
		r, err := openReplay(c, c.Args().First())
		if err != nil {
			return err
		}
		defer r.Close()
		err = action(c, r)
		if exit, ok := errors.AsType[exitError](err); ok {
			if exit.cause != nil {
				exit.cause = replay.InFile(c.Args().First(), exit.cause)
			}
			return exit
		}
		if _, named := errors.AsType[*fs.PathError](err); named {
			return err
		}
		return replay.InFile(c.Args().First(), err)
	}
}

// clock gives " (2:14.03)", or nothing for a game whose ticks are not timed.
func clock(h *replay.Header, tick uint32) string { return words.Aside(h.Clock(tick)) }
