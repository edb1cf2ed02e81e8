package main

import (
	"cmp"
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/kbot-replay/kbot-replay/replay/desync"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
)

func traceCommand() *cli.Command {
	return &cli.Command{
		Name:      "trace",
		Usage:     "show the history of one field or row",
		ArgsUsage: "FILE PATH",
		Description: `PATH is table[id].field or table[id]. Each change is shown with its tick and
phase, beside the orders and events that touched the row. Every tick is checked
against the recorded hash, and it exits 1 if this build does not reproduce one.

Example:
   kbot-replay trace a.rep 'unit[17].health' --from 150 --to 200`,
		Flags: []cli.Flag{
			&cli.Uint64Flag{Name: "from", DefaultText: "the first", Usage: "start at tick `N`"},
			&cli.Uint64Flag{Name: "to", Value: lastTick, DefaultText: "the last", Usage: "end at tick `N`"},
			jsonFlag(),
		},
		Action: runTrace,
	}
}

func runTrace(c *cli.Context) error {
	from, fromErr := tickValue(c, "from")
	to, toErr := tickValue(c, "to")
	if err := cmp.Or(wantArgs(c, 2, 2), fromErr, toErr); err != nil {
		return err
	}
	history, err := desync.Trace(c.Context, c.Args().Get(0), c.Args().Get(1), from, to, kbot.Driver{})
	if err == nil {
		err = printReport(c, history, history.Mismatch == nil)
	}
	switch {
	case err != nil:
		return err
	case history.Mismatch != nil:
		return errDiffers
	case history.Damage != "":
		return fmt.Errorf("%s: %s", c.Args().First(), history.Damage)
	}
	return nil
}
