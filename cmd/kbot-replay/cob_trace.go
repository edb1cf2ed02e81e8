package main

import (
	"errors"
	"fmt"
	"math"

	"github.com/urfave/cli/v2"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/script"
)

func cobTraceCommand() *cli.Command {
	return &cli.Command{
		Name:      "trace",
		Usage:     "tell what the threads of a unit's script did",
		ArgsUsage: "FILE.rep",
		Description: `For each thread: who started it and with what, what it waited for, each random
number that it drew, and what it returned or which signal killed it. Every tick is
checked against the recorded hash. It exits 1 if this build does not reproduce one.

Example:
   kbot-replay cob trace a.rep --unit 17 --from 150 --to 200
   kbot-replay cob trace a.rep --unit 17 --break jackal.bos:41`,
		Flags: append(rangeFlags(),
			&cli.Uint64Flag{Name: "unit", Usage: "trace the unit with the id `N`", DefaultText: "none"},
			switchFlag("lines", "also give every line that is run, and every variable that is set"),
			&cli.StringSliceFlag{
				Name:  "break",
				Usage: "give the stack and variables at `PLACE`: FILE.bos:LINE, FILE.cob:PC or a script; repeatable",
			},
			&cli.StringSliceFlag{Name: "script", Usage: "give only what the script `NAME` does; repeatable"},
			jsonFlag(),
		),
		Action: withReplay(1, runCOBTrace),
	}
}

func runCOBTrace(c *cli.Context, r *replay.Reader) error {
	from, to, err := rangeOf(c)
	switch unit := c.Uint64("unit"); {
	case err != nil:
		return err
	case !c.IsSet("unit"):
		return usageError(c, "say which unit to trace with --unit; 'kbot-replay dump FILE unit' lists them")
	case unit > math.MaxUint32:
		return usageError(c, fmt.Sprintf("--unit %d is out of range", unit))
	}
	trace, err := script.NewTrace(c.Context, r, script.TraceOptions{
		Unit: uint32(c.Uint64("unit")), Ticks: replay.Span{First: from, Last: to},
		Lines: c.Bool("lines"), Breaks: c.StringSlice("break"), Scripts: c.StringSlice("script"),
	})
	if err != nil {
		return exitOfRun(err)
	}
	write := trace.WriteText
	if c.Bool("json") {
		write = trace.WriteJSON
	}
	return exitOfRun(write(c.Context, c.App.Writer))
}

// exitOfRun has a command exit 1 if this build does not reproduce a replay, or if the match crashes.
func exitOfRun(err error) error {
	if _, crashed := errors.AsType[*replay.Crash](err); crashed || errors.Is(err, replay.ErrNotReproduced) {
		return exitError{exitDiffers, err}
	}
	return err
}
