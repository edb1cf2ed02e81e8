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
	"github.com/kbot-replay/kbot-replay/replay/gate"
)

func rerecordCommand() *cli.Command {
	return &cli.Command{
		Name:      "rerecord",
		Usage:     "run the orders of replays on this build, and record that",
		ArgsUsage: "FILE|DIR -o OUT | FILE|DIR... --in-place",
		Description: `It carries replays over to new rules or other game data, raises their evidence,
or makes a copy with a planted fault. It replaces a file only with --in-place, or
if -o names that file, and only once its successor is whole.

It says how each outcome has changed. A replay that would lose its victory, or have
orders rejected, is left alone, and the exit code is 1. A copy only gets a warning.

Example:
   kbot-replay rerecord replays --in-place
   kbot-replay rerecord a.rep -o b.rep --poke '200:unit[17].health+=-1'`,
		Flags: append([]cli.Flag{
			outputFlag("write the new replay to `OUT`, or those of a folder under it"),
			&cli.BoolFlag{Name: "in-place", Usage: "replace the files that are named", DisableDefaultText: true},
			&cli.BoolFlag{
				Name:               "allow-losses",
				Usage:              "replace even a replay that loses its victory or has orders rejected",
				DisableDefaultText: true,
			},
			&cli.BoolFlag{
				Name:               "strict",
				Usage:              "write not even a copy that loses a victory or has orders rejected",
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

// rerecordOutputs lists the files that the command line has rerecord write.
func rerecordOutputs(c *cli.Context) (outputs []plannedOutput, err error) {
	if err := checkRerecordUsage(c); err != nil {
		return nil, err
	}
	source, out := c.Args().First(), c.String("output")
	if !rerecordsMany(c) {
		return []plannedOutput{{path: out, kind: replayKind, inPlace: isSameFile(source, out), mustBeFree: true}}, nil
	}
	files, _, err := gate.Find(c.Args().Slice())
	if err != nil {
		return nil, err
	}
	inPlace := c.Bool("in-place")
	if !inPlace {
		outputs = []plannedOutput{{path: out, kind: folderKind}}
	}
	for _, file := range files {
		path, err := placeOf(c, file)
		if err != nil {
			return nil, err
		}
		outputs = append(outputs,
			plannedOutput{path: path, kind: replayKind, inPlace: inPlace, makesPath: true, mustBeFree: true})
	}
	return outputs, nil
}

func checkRerecordUsage(c *cli.Context) error {
	switch {
	case c.NArg() == 0:
		return wantArgs(c, 1, anyNumber)
	case c.Bool("keep-rules") && c.Bool("afresh"):
		return usageError(c, "--afresh plays under the latest rules, and does not go with --keep-rules")
	case c.Bool("strict") && c.Bool("allow-losses"):
		return usageError(c, "--strict does not go with --allow-losses")
	case c.IsSet("output") && (c.NArg() > 1 || c.Bool("in-place")):
		return usageError(c, "-o takes the recording of one file or folder, and does not go with --in-place")
	case !c.IsSet("output") && !c.Bool("in-place"):
		return usageError(c, "say which file to write with -o, or replace what is named with --in-place")
	}
	return nil
}

func rerecordsMany(c *cli.Context) bool { return c.Bool("in-place") || isFolder(c.Args().First()) }

func runRerecord(c *cli.Context) error {
	if rerecordsMany(c) {
		return rerecordMany(c)
	}
	return rerecordOne(c)
}

// errHollow is why a recording that may test less than the old one is not kept.
var errHollow = errors.New("the new recording is refused")

// write is [again.rerecord] of the file at path, for the output at out. It refuses a recording that may
// test less, if that would replace the original or the flags are strict.
func (a *again) write(w io.Writer, path, out string) (*gate.Change, error) {
	result, err := a.rerecord(w, path)
	remedy := "--allow-losses takes it"
	if a.c.Bool("strict") {
		remedy += ", in place of --strict"
	}
	isGuarded := a.c.Bool("strict") || isSameFile(path, out) && !a.c.Bool("allow-losses")
	switch {
	case err != nil || !isGuarded:
		return result, err
	case len(result.Warnings) > 0:
		return result, fmt.Errorf("%w, since it would test less (%s)", errHollow, remedy)
	case result.After.Rejected == nil && (result.Tick != nil || result.Unknown != ""):
		return result, fmt.Errorf("%w, since the engine does not say which orders it rejects (%s)", errHollow, remedy)
	}
	return result, nil
}

func rerecordOne(c *cli.Context) error {
	out := c.String("output")
	a, err := newAgain(c)
	if err != nil {
		return err
	}
	var result *gate.Change
	err = writeRecording(c, out, func(w io.Writer) (err error) {
		result, err = a.write(w, c.Args().First(), out)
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

func printRerecorded(c *cli.Context, out string, result *gate.Change, refused bool) error {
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
	return gate.WriteChanges(c.App.Writer, []*gate.Change{result})
}

func rerecordMany(c *cli.Context) error {
	files, err := findReplays(c)
	if err != nil {
		return err
	}
	a, err := newAgain(c)
	if err != nil {
		return err
	}
	if c.Bool("in-place") {
		files = withoutAliases(files)
	}
	results := a.each(files, func(path string) (result *gate.Change, err error) {
		out, err := placeOf(c, path)
		if err == nil && out != path {
			err = os.MkdirAll(filepath.Dir(out), 0o777)
		}
		if err != nil {
			return nil, err
		}
		err = writeOutput(c, out, func(w io.Writer) (err error) {
			result, err = a.write(w, path, out)
			return err
		})
		return result, err
	})
	return cmp.Or(printAgain(c, results), judgeRerecorded(c, results))
}

// withoutAliases keeps one path to each file, so that no file is recorded over twice.
func withoutAliases(files []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(files, func(path string) bool {
		place := resolve(path)
		isAlias := seen[place]
		seen[place] = true
		return isAlias
	})
}

// placeOf returns where the new recording of one of many files goes.
func placeOf(c *cli.Context, path string) (string, error) {
	if c.Bool("in-place") {
		return path, nil
	}
	within, err := filepath.Rel(c.Args().First(), path)
	return filepath.Join(c.String("output"), within), err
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
			"--afresh has bots play theirs anew.\n", warned)
	}
	return cmp.Or(c.Err(), verdict(failed, unknown))
}
