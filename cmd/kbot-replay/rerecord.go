package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/replay/change"
)

func rerecordCommand() *cli.Command {
	return &cli.Command{
		Name:      "rerecord",
		Usage:     "run the orders of replays on this build, and record that",
		ArgsUsage: "FILE -o OUT | DIR...",
		Description: `It carries replays over to new rules or other game data, raises their evidence,
or makes a copy with a planted fault. OUT may be FILE itself. The replays under a
folder are replaced, each only once its successor is whole, unless -o names
another folder.

It says how each outcome has changed, and warns if a victory is lost or orders are
now rejected. With --strict such a file is left alone, and the exit code is 1.

Example:
   kbot-replay rerecord replays --strict
   kbot-replay rerecord a.rep -o b.rep --poke '200:unit[17].health+=-1'`,
		Flags: append([]cli.Flag{
			outputFlag("write the new replay to `OUT`, or those of a folder under it"),
			&cli.BoolFlag{Name: "in-place", Usage: "replace the files that are named", DisableDefaultText: true},
			&cli.BoolFlag{
				Name:               "strict",
				Usage:              "write no replay that has lost a victory or has orders now rejected",
				DisableDefaultText: true,
			},
			&cli.StringFlag{
				Name:        "evidence",
				DefaultText: "that of FILE",
				Usage:       "`LEVEL` of what to store for each tick: hash, fields or full",
			},
			&cli.BoolFlag{
				Name:               "keep-rules",
				Usage:              "stay with the file's revision of the rules, in place of the latest",
				DisableDefaultText: true,
			},
			pokeFlag(),
		}, againFlags()...),
		Before: guardLog,
		Action: runRerecord,
	}
}

func runRerecord(c *cli.Context) error {
	if err := wantArgs(c, 1, anyNumber); err != nil {
		return err
	}
	allFolders := !slices.ContainsFunc(c.Args().Slice(), func(arg string) bool { return !isFolder(arg) })
	switch {
	case c.Bool("keep-rules") && c.Bool("afresh"):
		return usageError(c, "--afresh plays under the latest rules, and does not go with --keep-rules")
	case c.IsSet("output") && (c.NArg() > 1 || c.Bool("in-place")):
		return usageError(c, "-o takes the recording of one file or folder, and does not go with --in-place")
	case allFolders || c.Bool("in-place"):
		return rerecordMany(c)
	case !c.IsSet("output"):
		return usageError(c, "say which file to write with -o, or replace what is named with --in-place")
	}
	return rerecordOne(c)
}

// errHollow is why --strict writes no file.
var errHollow = errors.New("--strict refuses the new recording")

// write is [again.rerecord] under the rule of --strict.
func (a *again) write(w io.Writer, path string) (*change.Result, error) {
	result, err := a.rerecord(w, path)
	switch {
	case err != nil || !a.c.Bool("strict"):
		return result, err
	case len(result.Warnings) > 0:
		return result, fmt.Errorf("%w, which would test less", errHollow)
	case result.After.Rejected == nil && (result.Tick != nil || result.Unknown != ""):
		return result, fmt.Errorf("%w, since it cannot tell which orders are rejected", errHollow)
	}
	return result, nil
}

func rerecordOne(c *cli.Context) error {
	out, err := outputPath(c)
	if err != nil {
		return err
	}
	a, err := newAgain(c)
	if err != nil {
		return err
	}
	var result *change.Result
	err = writeRecording(out, func(w io.Writer) (err error) {
		result, err = a.write(w, c.Args().First())
		return err
	})
	_ = a.bar.Finish()
	refused := errors.Is(err, errHollow)
	if err != nil && !refused {
		return err
	}
	printErr := printRerecorded(c, out, result, refused)
	if refused {
		return exitError{exitDiffers, fmt.Errorf("%w; %s is left alone", err, out)}
	}
	return printErr
}

func printRerecorded(c *cli.Context, out string, result *change.Result, refused bool) error {
	defer printTroubles(c, result)
	if c.Bool("json") {
		written := *result
		written.Path = out
		return printJSON(c, written)
	}
	if !refused {
		fmt.Fprintf(c.App.Writer, "Recorded %s to %s, under rules revision %d.\n",
			words.Count(result.Ticks, "tick"), out, result.Rules)
	}
	if result.Tick == nil || c.IsSet("poke") && result.Warnings == nil {
		return nil
	}
	return change.WriteTable(c.App.Writer, []*change.Result{result})
}

func rerecordMany(c *cli.Context) error {
	if c.IsSet("output") && c.String("output") == "" {
		return usageError(c, "say which folder to write to with -o")
	}
	files, err := findReplays(c)
	if err != nil {
		return err
	}
	a, err := newAgain(c)
	if err != nil {
		return err
	}
	results := a.each(files, func(path string) (result *change.Result, err error) {
		out, err := placeOf(c, path)
		if err != nil {
			return nil, err
		}
		err = writeOutput(out, func(w io.Writer) (err error) {
			result, err = a.write(w, path)
			return err
		})
		return result, err
	})
	return cmp.Or(printAgain(c, results), judgeRerecorded(c, results))
}

// placeOf returns where the new recording of one of many files goes, and makes its folder.
func placeOf(c *cli.Context, path string) (string, error) {
	if !c.IsSet("output") {
		return path, nil
	}
	within, err := filepath.Rel(c.Args().First(), path)
	if err != nil {
		return "", err
	}
	out := filepath.Join(c.String("output"), within)
	return out, os.MkdirAll(filepath.Dir(out), 0o777)
}

// judgeRerecorded prints the totals, and returns the command's error.
func judgeRerecorded(c *cli.Context, results []againResult) error {
	var written, warned, failed, unknown int
	for _, r := range results {
		switch {
		case errors.Is(r.err, errHollow) || r.crashed():
			failed++
		case r.err != nil:
			unknown++
		case len(r.Warnings) > 0:
			warned++
			written++
		default:
			written++
		}
	}
	if !c.Bool("json") {
		fmt.Fprintf(c.App.Writer, "%s: %d recorded, %d left alone.\n",
			words.Count(len(results), "replay"), written, failed+unknown)
	}
	if warned > 0 {
		fmt.Fprintf(c.App.ErrWriter, "WARNING: %d of the new recordings may test less than the old ones did. "+
			"--strict would leave those alone, and --afresh has bots play theirs anew.\n", warned)
	}
	return cmp.Or(c.Err(), verdict(failed, unknown))
}
