package main

import (
	"context"
	"errors"
	"io/fs"
	"math"
	"os"

	"github.com/urfave/cli/v2"

	"github.com/kbot-replay/kbot-replay/replay"
)

const lastTick = math.MaxUint32

// openReplay opens a replay, and names the file in an error.
func openReplay(path string) (*replay.Reader, error) {
	r, err := replay.Open(path)
	if err != nil {
		return nil, fileError(path, err)
	}
	return r, nil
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
		r, err := openReplay(c.Args().First())
		if err != nil {
			return err
		}
		defer r.Close()
		err = action(c, r)
		if exit, ok := errors.AsType[exitError](err); ok {
			if exit.cause != nil {
				exit.cause = fileError(c.Args().First(), exit.cause)
			}
			return exit
		}
		if _, named := errors.AsType[*fs.PathError](err); err == nil || named || errors.Is(err, context.Canceled) {
			return err
		}
		return fileError(c.Args().First(), err)
	}
}

// clock gives " (2:14.03)", or nothing for a game whose ticks are not timed.
func clock(h *replay.Header, tick uint32) string { return aside(h.Clock(tick)) }

// aside gives " (text)", or nothing for no text.
func aside(text string) string {
	if text == "" {
		return ""
	}
	return " (" + text + ")"
}
