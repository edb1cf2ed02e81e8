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
	"github.com/kbot-replay/kbot-replay/replay"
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
			switchFlag("in-place", "replace the files that are named"),
			switchFlag("allow-losses", "replace even a replay that loses its victory or has orders rejected"),
			switchFlag("strict", "write not even a copy that loses a victory or has orders rejected"),
			&cli.StringFlag{Name: "evidence", DefaultText: "that of FILE", Usage: evidenceUsage},
			switchFlag("keep-rules", "stay with the file's revision of the rules, in place of the latest"),
			pokeFlag(),
		}, rerecorderFlags()...),
		Before: guardLog,
		Action: runRerecord,
	}
}

// rerecordOutputs lists the files that the command line has rerecord write.
func rerecordOutputs(c *cli.Context) (outputs []plannedOutput, err error) {
	if err := checkRerecordUsage(c); err != nil {
		return nil, err
	}
	for _, path := range c.Args().Slice() {
		// An output with the name of a missing input would be created first, and then read as an empty replay.
		if _, err := os.Stat(path); err != nil && (c.Bool("in-place") || path == c.String("output")) {
			return nil, replay.InFile(path, err)
		}
	}
	source, out := c.Args().First(), c.String("output")
	if !rerecordsMany(c) {
		return []plannedOutput{{path: out, kind: replayKind, inPlace: isSameFile(source, out), mustBeNew: true}}, nil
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
		path, err := destinationOf(c, file)
		if err != nil {
			return nil, err
		}
		outputs = append(outputs,
			plannedOutput{path: path, kind: replayKind, inPlace: inPlace, makesFolders: true, mustBeNew: true})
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

// errRefused is wrapped by the error for a recording that may test less than the old one.
var errRefused = errors.New("the new recording is refused")

// write records the replay at path again, for the output file out. It refuses a recording that may
// test less than the old one, if that would replace the old one or --strict is set.
func (re *rerecorder) write(w io.Writer, path, out string) (*gate.Change, error) {
	result, err := re.rerecord(w, path)
	remedy := "--allow-losses takes it"
	if re.c.Bool("strict") {
		remedy += ", in place of --strict"
	}
	isGuarded := re.c.Bool("strict") || isSameFile(path, out) && !re.c.Bool("allow-losses")
	switch {
	case err != nil || !isGuarded:
		return result, err
	case len(result.Warnings) > 0:
		return result, fmt.Errorf("%w, since it would test less (%s)", errRefused, remedy)
	case result.After.Rejected == nil && (result.Tick != nil || result.Unknown != ""):
		return result, fmt.Errorf("%w, since the engine does not say which orders it rejects (%s)", errRefused, remedy)
	}
	return result, nil
}

func runRerecord(c *cli.Context) error {
	re, err := newRerecorder(c)
	if err != nil {
		return err
	}
	if rerecordsMany(c) {
		return rerecordMany(c, re)
	}
	out := c.String("output")
	var result *gate.Change
	err = writeRecording(c, out, func(w io.Writer) (err error) {
		result, err = re.write(w, c.Args().First(), out)
		return err
	})
	re.bar.finish()
	refused := errors.Is(err, errRefused)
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
	defer printChangeWarnings(c, result)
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
	return gate.WriteChanges(c.App.Writer, result)
}

func rerecordMany(c *cli.Context, re *rerecorder) error {
	files, _, err := gate.Find(c.Args().Slice())
	if err != nil {
		return err
	}
	if c.Bool("in-place") {
		files = withoutDuplicates(files)
	}
	results := re.each(files, func(path string) (result *gate.Change, err error) {
		out, err := destinationOf(c, path)
		if err == nil && out != path {
			err = os.MkdirAll(filepath.Dir(out), 0o777)
		}
		if err != nil {
			return nil, err
		}
		err = writeOutput(c, out, func(w io.Writer) (err error) {
			result, err = re.write(w, path, out)
			return err
		})
		return result, err
	})
	return cmp.Or(printChanges(c, results), judgeRerecorded(c, results))
}

// withoutDuplicates keeps one path to each file, so that no file is recorded over twice.
func withoutDuplicates(files []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(files, func(path string) bool {
		place := resolve(path)
		isDuplicate := seen[place]
		seen[place] = true
		return isDuplicate
	})
}

// destinationOf returns where the new recording of one of many files goes.
func destinationOf(c *cli.Context, path string) (string, error) {
	if c.Bool("in-place") {
		return path, nil
	}
	within, err := filepath.Rel(c.Args().First(), path)
	return filepath.Join(c.String("output"), within), err
}

// judgeRerecorded prints the totals, and returns the command's error.
func judgeRerecorded(c *cli.Context, results []fileChange) error {
	var warned, failed, unknown int
	for _, r := range results {
		switch {
		case errors.Is(r.err, errRefused) || r.crashed():
			failed++
		case r.err != nil:
			unknown++
		case len(r.Warnings) > 0:
			warned++
		}
	}
	if !c.Bool("json") {
		fmt.Fprintf(c.App.Writer, "%s: %d recorded, %d left alone.\n",
			words.Count(len(results), "replay"), len(results)-failed-unknown, failed+unknown)
	}
	if warned > 0 {
		fmt.Fprintf(c.App.ErrWriter, "WARNING: %d of the new recordings may test less than the old ones did. "+
			"--afresh has bots play theirs anew.\n", warned)
	}
	return cmp.Or(c.Err(), exitOfMany(failed, unknown))
}
