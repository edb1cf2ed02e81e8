package main

import (
	"context"
	"os"

	"github.com/urfave/cli/v2"

	"github.com/kbot-replay/kbot-replay/replay/desync"
	"github.com/kbot-replay/kbot-replay/replay/scenario"
)

func engineCommand() *cli.Command {
	return &cli.Command{
		Name:  "engine",
		Usage: "run ticks for another build's diff or why, on standard input and output",
		Description: `diff and why start this themselves, by adding "engine" to the command line that
--engine-a or --engine-b gives them.

Example:
   kbot-replay diff a.rep b.rep --engine-b ./other-build`,
		Action: func(c *cli.Context) error {
			if err := wantArgs(c, 0, 0); err != nil {
				return err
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
		},
	}
}
