package main

import (
	"cmp"
	"fmt"
	"os"
	"runtime/debug"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/kbot-replay/kbot-replay/replay/kbot"
	"github.com/kbot-replay/kbot-replay/replay/why"
)

func whyCommand() *cli.Command {
	var flags []cli.Flag
	for _, side := range []string{"a", "b"} {
		flags = append(flags,
			&cli.StringFlag{
				Name:        "source-" + side,
				DefaultText: "the current folder",
				Usage:       "build side " + side + " from `SOURCE`, a folder or a git revision",
			},
			&cli.StringFlag{Name: "engine-" + side, Usage: "run side " + side + " on the build that `CMD` starts"},
			&cli.StringSliceFlag{Name: "env-" + side, Usage: "build and run side " + side + " with `NAME=VALUE`"},
		)
	}
	return &cli.Command{
		Name:      "why",
		Usage:     "find the kind of fault behind a desync, and its line of source",
		ArgsUsage: "A [B]",
		Description: `It runs each side's build in fresh processes, which shows the kind of fault. With
the source and Go it then names the line, and confirms it by building without
what that line does. Any other line is printed as a lead. The source is never
written to. With one file, side b is a run of its orders.

Exits 1 if it explains a difference, 0 if it proves that there is none, and 2 if
it cannot tell.

Example:
   kbot-replay why linux.rep mac.rep --source-a v0.3.0 --source-b .`,
		Flags: append(flags,
			&cli.StringFlag{Name: "package", Usage: "build `PACKAGE`, the engine command of another Go game"},
			&cli.DurationFlag{Name: "budget", Value: why.DefaultBudget, Usage: "spend at most `TIME` on experiments"},
			timeoutFlag(engineTimeout),
			jsonFlag(),
		),
		Action: withArgs(1, 2, runWhy),
	}
}

// whyMemory is the garbage collector's soft limit. Traces are large but short-lived, so collecting early pays.
const whyMemory = 600 << 20

func runWhy(c *cli.Context) error {
	a, errA := whySide(c, "a")
	b, errB := whySide(c, "b")
	if err := cmp.Or(errA, errB); err != nil {
		return err
	}
	if c.NArg() == 2 && c.Args().Get(1) == "" {
		return usageError(c, "the name of the second file is empty")
	}
	if c.Duration("budget") <= 0 {
		return usageError(c, fmt.Sprintf("--budget is %v; want more than 0", c.Duration("budget")))
	}
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(whyMemory)
	}
	options := why.Options{
		A: a, B: b, Package: c.String("package"), Driver: kbot.Driver{}, Timeout: c.Duration("timeout"),
		Budget: c.Duration("budget"),
	}
	if self, err := os.Executable(); err == nil {
		options.Fallback = []string{self}
	}
	options.Progress = func(step string) { fmt.Fprintln(c.App.ErrWriter, step+"...") }
	report, err := why.Find(c.Context, c.Args().Get(0), c.Args().Get(1), options)
	if err == nil {
		err = printReport(c, report, report.Kind == "")
	}
	switch {
	case err != nil:
		return err
	case report.Kind == why.Unknown:
		return exitError{code: exitUnknown}
	case report.Kind != "":
		return errDiffers
	}
	return nil
}

func whySide(c *cli.Context, letter string) (side why.BuildSpec, err error) {
	side.Source = c.String("source-" + letter)
	if c.IsSet("source-"+letter) && side.Source == "" {
		return side, usageError(c, fmt.Sprintf("--source-%s is empty; want a folder or a git revision", letter))
	}
	side.Env = c.StringSlice("env-" + letter)
	for _, variable := range side.Env {
		if strings.Index(variable, "=") < 1 {
			return side, usageError(c, fmt.Sprintf("--env-%s has %q; want NAME=VALUE", letter, variable))
		}
	}
	side.Engine, err = commandLine(c, "engine-"+letter)
	return side, err
}
