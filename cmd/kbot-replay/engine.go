package main

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/audit"
	"github.com/kbot-replay/kbot-replay/replay/desync"
	"github.com/kbot-replay/kbot-replay/replay/engine"
	"github.com/kbot-replay/kbot-replay/replay/scenario"
)

func engineCommand() *cli.Command {
	return &cli.Command{
		Name:  "engine",
		Usage: "be the engine of another build, on standard input and output; or check an engine",
		Description: `The other build starts this itself, by adding "engine" to the command line that
--engine, --engine-a or --engine-b gives it.

Example:
   kbot-replay diff a.rep b.rep --engine-b ./other-build`,
		Subcommands: []*cli.Command{engineCheckCommand(), engineRequestsCommand()},
		Action:      runEngine,
	}
}

func runEngine(c *cli.Context) error {
	if c.NArg() > 1 || c.NArg() == 1 && c.Args().First() != "engine" { // the user may have put that word in --engine
		return needCommand(c)
	}
	if isTerminal(os.Stdin) {
		return usageError(c, "this command answers another build, not a terminal")
	}
	done := make(chan error, 1) // a read of standard input cannot be interrupted
	go func() { done <- desync.ServeEngine(c.Context, os.Stdin, os.Stdout, scenario.Driver{}) }()
	select {
	case err := <-done:
		return err
	case <-c.Done():
		return context.Canceled
	}
}

func engineCheckCommand() *cli.Command {
	return &cli.Command{
		Name:      "check",
		Usage:     "test a program that speaks the line protocol",
		ArgsUsage: "CMD",
		Description: `It names what is wrong, and what each missing request would be good for. Exits 1
if a check fails, and 2 if the state never changes. The engine is asked for a
match with no setup and no orders, unless --replay names one.

Example:
   kbot-replay engine check 'node game.js'`,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "replay", Usage: "run the start of the match in `FILE`", TakesFile: true},
			timeoutFlag(10 * time.Second),
			jsonFlag(),
		},
		Action: withArgs(1, anyNumber, runEngineCheck),
	}
}

func runEngineCheck(c *cli.Context) (err error) {
	program := engine.Program{Command: c.Args().Slice(), Timeout: c.Duration("timeout")}
	if c.NArg() == 1 {
		program.Command, err = splitCommand(c, "CMD", c.Args().First())
	}
	matches, matchErr := matchesToCheck(c)
	if err := cmp.Or(err, matchErr); err != nil {
		return err
	}
	defer matches[len(matches)-1].Close()
	report, err := audit.Protocol(c.Context, program, matches...)
	if report == nil {
		return err
	}
	return cmp.Or(printAudit(c, report, report.Result), err)
}

// matchesToCheck returns the replay of --replay. Without that it returns nil, which stands for a match
// with no setup, and a small battle for an engine that is a kbot-replay.
func matchesToCheck(c *cli.Context) ([]*replay.Reader, error) {
	if c.IsSet("replay") {
		r, err := openReplay(c, c.String("replay"))
		return []*replay.Reader{r}, err
	}
	const units, ticks = 8, 30
	battle, err := scenario.Scene("battle", scenario.Options{Units: units})
	if err != nil {
		return nil, err
	}
	battle.Ticks = ticks
	var file bytes.Buffer
	if _, err := battle.Record(c.Context, &file, scenario.RecordOptions{}); err != nil {
		return nil, err
	}
	r, err := replay.NewReader(bytes.NewReader(file.Bytes()), int64(file.Len()))
	return []*replay.Reader{nil, r}, err
}

func engineRequestsCommand() *cli.Command {
	return &cli.Command{
		Name:      "requests",
		Usage:     "print the requests that take an engine to a tick, for a debugger",
		ArgsUsage: "FILE",
		Description: `It prints "open", and one "step" for each tick. An engine that reads them runs
the match alone, and its last step is that of tick N.

Example:
   kbot-replay engine requests a.rep --to 132 > requests.jsonl
   gdb -ex 'set args engine < requests.jsonl' ./game`,
		Flags:  []cli.Flag{&cli.Uint64Flag{Name: "to", DefaultText: "the last", Usage: "end with tick `N`"}},
		Action: withReplay(1, runEngineRequests),
	}
}

func runEngineRequests(c *cli.Context, r *replay.Reader) error {
	to, err := optionalTick(c, "to")
	if err != nil {
		return err
	}
	if to != nil {
		return engine.WriteRequests(c.Context, c.App.Writer, r, *to)
	}
	stretches := r.Stretches()
	if err := engine.WriteRequests(c.Context, c.App.Writer, r, stretches[len(stretches)-1].End()); err != nil {
		return err
	}
	if damage := r.Damage(); damage != nil {
		return damage
	}
	return nil
}
