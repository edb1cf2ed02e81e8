package main

import (
	"cmp"

	"github.com/urfave/cli/v2"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/desync"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
	"github.com/kbot-replay/kbot-replay/replay/script"
	"github.com/kbot-replay/kbot-replay/sim"
)

func traceCommand() *cli.Command {
	return &cli.Command{
		Name:      "trace",
		Usage:     "show the history of one field or row",
		ArgsUsage: "FILE PATH",
		Description: `PATH is table[id].field or table[id], or any path of another game's state. Each
change is shown with its tick and phase, beside the orders and events that
touched the row. Every tick is checked against the recorded hash. It exits 1 if
this build does not reproduce one, or if its restore loses state. It exits 2 if
it cannot run the replay, and so reads only the stored states.

Example:
   kbot-replay trace a.rep 'unit[17].health' --from 150 --to 200`,
		Flags:  append(rangeFlags(), engineFlag(), timeoutFlag(engineTimeout), jsonFlag()),
		Action: withArgs(2, 2, runTrace),
	}
}

func runTrace(c *cli.Context) error {
	from, to, err := rangeOf(c)
	if err != nil {
		return err
	}
	var unchecked error // why not every tick was checked; the history is printed all the same
	builtIn := driverToTrace(c.Args().Get(1))
	history, err := withDriver(c, builtIn, func(d replay.Driver) (history *desync.History, _ error) {
		history, unchecked = desync.Trace(c.Context, c.Args().Get(0), c.Args().Get(1), from, to, d)
		return history, nil
	})
	if err != nil || history == nil {
		return cmp.Or(err, unchecked)
	}
	return cmp.Or(printReport(c, history, history.Result == desync.Same), unchecked, exitOf(history.Result))
}

// driverToTrace returns the built-in driver, which for a thread also tells what starts and ends it.
func driverToTrace(path string) replay.Driver {
	if p, err := sim.Schema().ParsePath(path); err == nil && p.Table == "thread" {
		return script.Driver{Row: p.ID}
	}
	return kbot.Driver{}
}
