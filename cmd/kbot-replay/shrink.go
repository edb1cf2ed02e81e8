package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"

	"github.com/urfave/cli/v2"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/audit"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
)

func shrinkCommand() *cli.Command {
	return &cli.Command{
		Name:      "shrink",
		Usage:     "cut a replay down for as long as a command still fails on it",
		ArgsUsage: "FILE -o OUT -- CMD...",
		Description: `It drops ticks, starting units and orders. This build records each candidate,
and CMD is run with {} standing for that file; a candidate fails if CMD exits 1.
OUT always holds the smallest failing replay so far. A command that is seen to
be flaky is run more often.

With --engine, that engine records the candidates. CMD may then be left out, and
a candidate fails if the engine fails its audit.

Example:
   kbot-replay shrink a.rep -o small.rep -- kbot-replay verify {} --engine ./other-build`,
		Flags: []cli.Flag{
			outputFlag("keep the smallest failing replay in `OUT`"),
			&cli.IntFlag{Name: "tries", Value: 1, Usage: "give up a candidate only when it has passed `N` times"},
			&cli.DurationFlag{
				Name: "timeout", DefaultText: "none", Usage: "take a run of CMD for a pass after `TIME`, such as 30s",
			},
			switchFlag("keep-start", "never start from the state of a later tick"),
			engineFlag(),
			jsonFlag(),
		},
		Action: runShrink,
	}
}

func runShrink(c *cli.Context) error {
	path, err := outputPath(c)
	least := 2
	if c.IsSet("engine") {
		least = 1
	}
	err = cmp.Or(wantArgs(c, least, anyNumber), err)
	if err != nil {
		return err
	}
	if c.Int("tries") < 1 || c.Duration("timeout") < 0 {
		return usageError(c, "--tries must be at least 1, and --timeout not negative")
	}
	bar, kept := newProgress("shrinking", unknownTotal), ""
	options := audit.ShrinkOptions{
		Command: testCommand(c), Audit: c.NArg() == 1, Timeout: c.Duration("timeout"),
		Tries: c.Int("tries"), KeepStart: c.Bool("keep-start"),
		Progress: func() { bar.add(1) },
		Keep: func(file []byte, size audit.Size) error {
			kept = size.String()
			bar.Describe(kept)
			return writeBytes(c, path, file)
		},
	}
	shrunk, err := withDriver(c, kbot.Driver{}, func(d replay.Driver) (*audit.Shrunk, error) {
		return audit.Shrink(c.Context, c.Args().First(), d, options)
	})
	bar.finish()
	if errors.Is(err, context.Canceled) && kept != "" {
		return fmt.Errorf("interrupted; %s holds the smallest so far: %s", path, kept)
	} else if err != nil {
		return err
	}
	return printShrunk(c, path, shrunk)
}

// testCommand returns CMD. If its program is kbot-replay and the PATH has none, this build is run.
func testCommand(c *cli.Context) []string {
	command := c.Args().Tail()
	if len(command) == 0 || command[0] != c.App.Name {
		return command
	}
	_, notFound := exec.LookPath(command[0])
	if self, err := os.Executable(); notFound != nil && err == nil {
		command[0] = self
	}
	return command
}

func printShrunk(c *cli.Context, path string, shrunk *audit.Shrunk) error {
	if shrunk.Damage != "" {
		fmt.Fprintf(c.App.ErrWriter, "%s: %s; only the ticks before that were used\n", c.Args().First(), shrunk.Damage)
	}
	if c.Bool("json") {
		return printJSON(c, struct {
			Path string `json:"path"`
			*audit.Shrunk
		}{path, shrunk})
	}
	test := "command"
	if c.NArg() == 1 {
		test = "audit"
	}
	fmt.Fprintf(c.App.Writer, "Shrunk to %s, in %s of the %s.\n\n  before  %s\n  after   %s\n",
		path, words.Count(shrunk.Runs, "run"), test, shrunk.Before, shrunk.After)
	if shrunk.Flaky {
		fmt.Fprintf(c.App.Writer, "\nThe %s is flaky: it both passed and failed on one file.\n", test)
	}
	return nil
}
