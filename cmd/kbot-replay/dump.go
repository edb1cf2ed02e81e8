package main

import (
	"cmp"
	"errors"

	"github.com/urfave/cli/v2"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/dump"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
)

func dumpCommand() *cli.Command {
	return &cli.Command{
		Name:      "dump",
		Usage:     "show the state after a tick",
		ArgsUsage: "FILE [TABLE|PATH...]",
		Description: `A state that the file does not store is run to from the keyframe before it, and
checked against the recorded hash. Name tables, rows or fields to see only those.

Example:
   kbot-replay dump a.rep --tick 200 'unit[17]' side`,
		Flags: []cli.Flag{
			&cli.Uint64Flag{Name: "tick", Usage: "show the state after tick `N`", DefaultText: "the last"},
			engineFlag(),
			timeoutFlag(engineTimeout),
			jsonFlag(),
		},
		Action: withReplay(anyNumber, runDump),
	}
}

func runDump(c *cli.Context, r *replay.Reader) error {
	tick, err := optionalTick(c, "tick")
	if err != nil {
		return err
	}
	tick = cmp.Or(tick, new(r.Last()))
	bar := newProgress("running", unknownTotal)
	state, err := withDriver(c, kbot.Driver{}, func(d replay.Driver) (*dump.State, error) {
		return dump.Load(c.Context, r, *tick, d, bar.add)
	})
	bar.finish()
	_, lossy := errors.AsType[*replay.LossyRestore](err)
	if _, diverged := errors.AsType[*replay.Mismatch](err); diverged || lossy {
		return exitError{exitDiffers, err}
	}
	if err != nil {
		return err
	}
	for _, name := range c.Args().Tail() {
		if err := state.Select(name); err != nil {
			return err
		}
	}
	if r.Damage() != nil {
		warnf(c, "%s: %v", c.Args().First(), r.Damage())
	}
	if c.Bool("json") {
		return state.WriteJSON(c.App.Writer)
	}
	return state.WriteText(c.App.Writer)
}
