package main

import (
	"cmp"
	"fmt"
	"io"

	"github.com/urfave/cli/v2"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/replay/gate"
)

func changesCommand() *cli.Command {
	return &cli.Command{
		Name:      "changes",
		Usage:     "say where this build parts from each replay, and how the outcome moves",
		ArgsUsage: "FILE|DIR...",
		Description: `It runs each replay's orders on this build, and writes nothing. Exits 1 if a match
first differs in a field that --expect does not name, and 2 if that cannot be told.

Example:
   kbot-replay changes replays --expect unit.health`,
		Flags: append(rerecorderFlags(),
			&cli.StringSliceFlag{
				Name:  "expect",
				Usage: "pass a match that first differs only in fields that `GLOB` matches; repeatable",
			},
			&cli.StringFlag{
				Name:  "engine-a",
				Usage: "have the old build, `CMD`, name the fields of a replay that has only hashes",
			},
		),
		Before: guardLog,
		Action: withArgs(1, anyNumber, runChanges),
	}
}

func runChanges(c *cli.Context) error {
	if err := (gate.ChangeOptions{Expect: c.StringSlice("expect")}).Check(); err != nil {
		return usageError(c, "--expect: "+err.Error())
	}
	files, _, err := gate.Find(c.Args().Slice())
	if err != nil {
		return err
	}
	re, err := newRerecorder(c)
	if err != nil {
		return err
	}
	results := re.each(files, func(path string) (*gate.Change, error) { return re.rerecord(io.Discard, path) })
	if err := cmp.Or(c.Err(), printChanges(c, results)); err != nil {
		return err
	}
	return judgeChanges(c, results)
}

// judgeChanges prints the unexpected fields and the totals, and returns the command's error.
func judgeChanges(c *cli.Context, results []fileChange) error {
	const maxFields = 12
	changed, unexpected, unknown := 0, 0, 0
	for _, r := range results {
		if r.Tick != nil {
			changed++
		}
		switch {
		case len(r.Unexpected) > 0:
			unexpected++
			fmt.Fprintln(c.App.ErrWriter, words.OneLine(fmt.Sprintf("%s: not expected to differ at tick %d: %s",
				r.Path, *r.Tick, words.Some(r.Unexpected, maxFields))))
		case r.Tick != nil && !c.IsSet("expect"), r.crashed():
			unexpected++
		case r.err != nil || r.Unknown != "":
			unknown++
		}
	}
	if !c.Bool("json") {
		totals := fmt.Sprintf("%s: %d changed", words.Count(len(results), "replay"), changed)
		if c.IsSet("expect") {
			totals += fmt.Sprintf(", %d of them not as expected", unexpected)
		}
		if unknown > 0 {
			totals += fmt.Sprintf(", %d could not be judged", unknown)
		}
		fmt.Fprintln(c.App.Writer, totals+".")
	}
	return exitOfMany(unexpected, unknown)
}
