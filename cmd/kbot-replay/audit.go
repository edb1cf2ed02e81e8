package main

import (
	"cmp"
	"os"

	"github.com/urfave/cli/v2"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/audit"
	"github.com/kbot-replay/kbot-replay/replay/scenario"
)

func auditCommand() *cli.Command {
	return &cli.Command{
		Name:      "audit",
		Usage:     "test this build against itself and against a replay",
		ArgsUsage: "FILE",
		Description: `It runs the match twice, rebuilds every cache, saves and restores, rolls back,
joins late, observes, and has bots look on. None of that may change any tick's
state, which must also be the recorded one. Exits 1 if a check fails, and names
the check, the tick, the phase, and the field or the entry of a cache. Exits 2 if
none fails, but something could not be compared.

Example:
   kbot-replay audit a.rep`,
		Flags: append(fieldFlags(),
			&cli.Uint64Flag{Name: "every", Value: 1, Usage: "save and restore, and roll back, only every `N` ticks"},
			switchFlag("keep-going", "run every check, even if two plain runs differ"),
			engineFlag(),
			timeoutFlag(engineTimeout),
			jsonFlag(),
			switchFlag("worker", "make some of the checks for another audit, which passes this flag itself"),
		),
		Action: withArgs(1, 1, runAudit),
	}
}

func runAudit(c *cli.Context) error {
	if c.Bool("worker") {
		return audit.Work(c.Context, c.Args().First(), os.Stdin, os.Stdout, scenario.Driver{Charted: true})
	}
	every, err := tickValue(c, "every")
	if err != nil {
		return err
	}
	if every == 0 {
		return usageError(c, "--every must be at least 1")
	}
	bar := newProgress("auditing", unknownTotal)
	options := audit.Options{Every: every, KeepGoing: c.Bool("keep-going"), Fields: fieldsOf(c)}
	if !c.IsSet("engine") {
		options.Worker = []string{"audit", "--worker"}
	}
	options.Progress = func(done, total int64) {
		if bar.GetMax64() != total {
			bar.ChangeMax64(total)
		}
		_ = bar.Set64(done)
	}
	report, err := withDriver(c, scenario.Driver{}, func(d replay.Driver) (*audit.Report, error) {
		return audit.Run(c.Context, c.Args().First(), d, options)
	})
	bar.finish()
	if report == nil || err != nil && report.Result != audit.Incomplete {
		return err
	}
	return cmp.Or(printAudit(c, report, report.Result), err)
}

// printAudit returns errDiffers if a check has failed.
func printAudit(c *cli.Context, report textReport, result audit.Outcome) error {
	err := printReport(c, report, result == audit.Passed)
	if err == nil && result == audit.Failed {
		return errDiffers
	}
	return err
}
