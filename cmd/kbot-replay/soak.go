package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/gate"
	"github.com/kbot-replay/kbot-replay/replay/soak"
)

// soakTimeout is how long the engine of a soak has for each answer. Its matches are small.
const soakTimeout = 10 * time.Second

func soakCommand() *cli.Command {
	return &cli.Command{
		Name:  "soak",
		Usage: "play random matches until one fails, and shrink that",
		Description: `Each match is checked against a second run, against restores and, with --engine,
against another build. The seed decides every match, whatever the number of jobs.
Exits 1 and leaves a replay at the first failure, and 0 if there is none.

Example:
   kbot-replay soak --for 90s --engine ./other-build -o found`,
		Flags: []cli.Flag{
			&cli.DurationFlag{
				Name: "for", DefaultText: "1m, or no limit with --matches", Usage: "search for `TIME`, such as 90s",
			},
			&cli.IntFlag{Name: "matches", DefaultText: "no limit", Usage: "stop after `N` matches"},
			&cli.Uint64Flag{Name: "seed", Value: 1, Usage: "make the matches up from `N`"},
			jobsFlag("play `N` matches at once"),
			&cli.StringFlag{Name: "shard", Value: "1/1", Usage: "be machine `I/N`, with a seed that no other has"},
			gameFlag(),
			allowLuaErrorsFlag(),
			&cli.StringFlag{Name: "engine", Usage: "also compare with the build that `CMD` starts"},
			timeoutFlag(soakTimeout),
			&cli.StringFlag{
				Name: "output", Aliases: []string{"o"}, Value: ".", TakesFile: true,
				Usage: "write the replay of a failure into `DIR`",
			},
			jsonFlag(),
		},
		Before: guardLog,
		Action: withArgs(0, 0, runSoak),
	}
}

func runSoak(c *cli.Context) error {
	options, err := soakOptions(c)
	if err != nil {
		return err
	}
	dir := c.String("output")
	if err := makeWritableFolder(dir); err != nil {
		return err
	}
	bar := newProgress("soaking", unknownTotal)
	options.Progress = func() { bar.add(1) }
	options.Keep = func(f *soak.Failure, file []byte) error {
		bar.Describe("shrinking: " + f.After.String())
		if f.Path == "" {
			f.Path = unusedName(dir, fmt.Sprintf("soak-%d-%d", options.Seed, f.Match))
			bar.clear()
			fmt.Fprintf(c.App.ErrWriter, "match %d of seed %d fails; shrinking it...\n", f.Match, options.Seed)
		}
		suggestCommands(c, f)
		return writeBytes(c, f.Path, file)
	}
	report, err := soak.Run(c.Context, options)
	bar.finish()
	if err == nil || report.Matches > 0 || report.Failure != nil {
		err = cmp.Or(err, printReport(c, report, err == nil && report.Failure == nil))
	}
	if report.Failure != nil {
		return exitError{exitDiffers, err}
	}
	return err
}

func soakOptions(c *cli.Context) (o soak.Options, err error) {
	index, count, shardErr := gate.ParseShard(c.String("shard"))
	engine, engineErr := engineOf(c, "engine")
	if err := cmp.Or(shardErr, engineErr); err != nil {
		return o, err
	}
	o = soak.Options{Engine: engine, Jobs: c.Int("jobs"), For: c.Duration("for"), Matches: c.Int("matches")}
	switch {
	case c.IsSet("for") && o.For <= 0, c.IsSet("matches") && o.Matches < 1:
		return o, usageError(c, "--for and --matches must be above 0")
	case o.For == 0 && o.Matches == 0:
		o.For = time.Minute
	}
	o.Seed = c.Uint64("seed")*uint64(count) + uint64(index-1)
	o.Game, err = gameOf(c)
	return o, err
}

// suggestCommands says what to run on the replay of a failure.
func suggestCommands(c *cli.Context, f *soak.Failure) {
	path := words.Argument(f.Path)
	f.Again = []string{c.App.Name, "verify", path}
	f.Why = []string{c.App.Name, "why", path}
	if f.Check == soak.Engine {
		f.Again = append(f.Again, "--engine", c.String("engine"))
		f.Why = append(f.Why, "--engine-b", c.String("engine"))
	}
	if f.Verifies {
		f.Again[1] = "audit"
	}
	if f.Verifies && f.Check == soak.Restore && !f.Flaky { // why needs two runs that differ
		f.Why = nil
	}
}

// makeWritableFolder creates a folder and tests that it can be written to, before there is a finding to lose.
func makeWritableFolder(dir string) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return replay.InFile(dir, err)
	}
	trial, err := os.CreateTemp(dir, ".kbot-replay")
	if err != nil {
		return replay.InFile(dir, err)
	}
	return cmp.Or(trial.Close(), os.Remove(trial.Name()))
}

// unusedName returns a path for a replay that replaces no earlier finding.
func unusedName(dir, stem string) string {
	for n, name := 2, stem; ; n, name = n+1, fmt.Sprintf("%s.%d", stem, n) {
		path := filepath.Join(dir, name+".rep")
		if _, err := os.Lstat(path); err != nil {
			return path
		}
	}
}
