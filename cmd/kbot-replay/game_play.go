package main

// This file is game check --play.

import (
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/kbot-replay/kbot-replay/replay/report"
	"github.com/kbot-replay/kbot-replay/replay/scenario/trial"
	"github.com/kbot-replay/kbot-replay/replay/script"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

func wantsCoverage(c *cli.Context) bool { return c.Bool("cover") || c.IsSet("lcov") }

// play runs the trials, and writes the file of --lcov.
func (r *gameReport) play(c *cli.Context, game *defs.Game) (err error) {
	if !wantsCoverage(c) {
		r.Play, err = trial.Run(c.Context, game)
		return err
	}
	var coverage *script.Coverage
	r.Play, coverage, err = trial.Cover(c.Context, game)
	if err != nil {
		return err
	}
	r.Coverage = script.Report(coverage.Files())
	return writeLCOV(c, coverage.Files(), c.Args().Slice())
}

func printTrials(c *cli.Context, r *trial.Report) {
	out := c.App.Writer
	fmt.Fprintln(out)
	for _, f := range r.Failures {
		if f.LeftOut {
			printColour(c, yellow, "left out: ")
		} else {
			printColour(c, red, "failed: ")
		}
		fmt.Fprintf(out, "%s (%s), told %s: %s", f.Unit, f.Kind, f.Job, f.Cause)
		if len(f.Lacks) > 0 {
			fmt.Fprintf(out, "; the game lacks its %s", strings.Join(f.Lacks, " and its "))
		}
		fmt.Fprintln(out)
	}
	var table report.Text
	table.Row("KIND", "PASSED", "FAILED", "LEFT OUT")
	for _, k := range r.Kinds {
		table.Row(k.Kind, fmt.Sprint(k.Passed), fmt.Sprint(k.Failed), fmt.Sprint(k.LeftOut))
	}
	_ = table.Flush(out) // run reports a failed write
}
