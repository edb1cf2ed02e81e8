package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/replay/engine"
	"github.com/kbot-replay/kbot-replay/replay/gate"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
)

func verifyCommand() *cli.Command {
	return &cli.Command{
		Name:      "verify",
		Usage:     "run replays again and compare every tick; test scenarios",
		ArgsUsage: "FILE|DIR...",
		Description: `A folder stands for every .rep file and every YAML scenario under it. A scenario
must have expectations. The files that fail are grouped by what first differs, and
the quickest of each group gets the report of diff, against this build. Each is
also run again in a fresh process, to see whether it is flaky. Exits 1 if any
fails, and otherwise 2 if any could not be checked to its end.

Example:
   kbot-replay verify replays --shard 1/4 --junit report.xml`,
		Flags: append(fieldFlags(),
			jobsFlag("check `N` files at once"),
			switchFlag("split", "have the jobs share each replay, keyframe to keyframe"),
			&cli.StringFlag{
				Name: "shard", Value: "1/1", Usage: "check only share `I/N` of the files, with I from 1 to N",
			},
			switchFlag("allow-partial", "pass a replay that is cut off, if it agrees as far as it goes"),
			switchFlag("bisect", "exit 125 in place of 2, for git bisect run"),
			&cli.StringFlag{Name: "junit", Usage: "also write JUnit XML to `FILE`", TakesFile: true},
			gameFlag(),
			allowLuaErrorsFlag(),
			allFlag(),
			engineFlag(),
			timeoutFlag(engineTimeout),
			jsonFlag(),
		),
		Before: guardLog,
		Action: runVerify,
	}
}

// isBisecting reports whether verify was given --bisect. It reads the arguments itself, since even a
// command line that does not parse must not make git mark a commit as bad.
func isBisecting(args []string) (bisecting bool) {
	if len(args) < 2 || args[1] != "verify" {
		return false
	}
	for _, arg := range args {
		name, value, _ := strings.Cut(arg, "=")
		if name == "--bisect" || name == "-bisect" {
			on, err := strconv.ParseBool(value)
			bisecting = on || err != nil
		}
	}
	return bisecting
}

func runVerify(c *cli.Context) error {
	g, gateErr := gateOf(c)
	files, findErr := findTests(c)
	if err := cmp.Or(wantArgs(c, 1, anyNumber), gateErr, findErr); err != nil {
		nothing := &gate.Result{Path: c.Args().First(), Outcome: gate.Errored, Error: err.Error()}
		return errors.Join(err, reportToCI(c, gate.Results{nothing}))
	}
	results := checkFiles(c, g, files)
	if c.Err() != nil {
		interrupted := fmt.Errorf("interrupted, with %s checked", words.Count(results.TicksChecked(), "tick"))
		printFailures(c, results)
		return errors.Join(interrupted, reportToCI(c, results))
	}
	err := cmp.Or(printResults(c, results), reportToCI(c, results))
	switch {
	case slices.ContainsFunc(results, (*gate.Result).Fails): // whatever else went wrong
		return exitError{exitDiffers, err}
	case slices.ContainsFunc(results, func(r *gate.Result) bool { return !g.Passes(r) }):
		return exitError{exitUnknown, err}
	}
	return err
}

func gateOf(c *cli.Context) (g *gate.Gate, err error) {
	g = &gate.Gate{
		Driver:       kbot.Driver{},
		Jobs:         c.Int("jobs"),
		Split:        c.Bool("split"),
		AllowPartial: c.Bool("allow-partial"),
		Fields:       fieldsOf(c),
	}
	if self, err := os.Executable(); err == nil {
		g.Fresh = &engine.Program{Command: []string{self}, Timeout: c.Duration("timeout")}
	}
	g.Engine, err = engineOf(c, "engine")
	if err == nil {
		g.Scenarios, err = sceneOptions(c)
	}
	if err == nil && g.Scenarios.Game != nil {
		warnOfGame(c, g.Scenarios.Game)
	}
	return g, err
}

func findTests(c *cli.Context) ([]string, error) {
	files, skipped, err := gate.FindTests(c.Args().Slice())
	for _, path := range skipped {
		fmt.Fprintf(c.App.ErrWriter, "note: passed over %s, which has none of a scenario's keys\n", words.OneLine(path))
	}
	if err != nil {
		return nil, err
	}
	return gate.Shard(files, c.String("shard"))
}
