package main

import (
	"cmp"
	"slices"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/kbot-replay/kbot-replay/replay/desync"
)

func diffCommand() *cli.Command {
	return &cli.Command{
		Name:      "diff",
		Usage:     "find where replays, dumps or wire captures part",
		ArgsUsage: "A B [C...] | DIR DIR",
		Description: `It compares setup, game data and orders before state, over the ticks that both
hold, and names the first tick, the fields, the units and both values. Exits 0 if
the two are proved the same, 1 if they differ or one ends early, and 2 if not
everything could be compared.

A dump is what another game writes: JSON, CSV or any text, perhaps compressed by
gzip or zstd, or a folder with a file for each tick. A GLOB is a path such as
unit.health, 'ships[s4]' or '*.x'; a bare name matches at any depth.

With more files it says which agree, and diffs the others against the majority,
which is then side a. With two other folders it diffs the files of the same name.

CMD is any command line that runs a kbot-replay. It is split at spaces; quote a
word that holds one. With both engines the report also names the phase.

Example:
   kbot-replay diff x86.rep arm.rep --engine-b 'qemu-aarch64 ./kbot-replay-arm64'`,
		Flags: slices.Concat(fieldFlags(), logFlags(), []cli.Flag{
			&cli.Uint64Flag{
				Name: "tick", DefaultText: "the first that differs", Usage: "compare the state after tick `N`",
			},
			&cli.Uint64Flag{Name: "from", DefaultText: "the first", Usage: "compare dumps from tick `N` on"},
			&cli.Uint64Flag{Name: "to", DefaultText: "the last", Usage: "compare dumps up to tick `N`"},
			allFlag(),
			htmlFlag(),
			&cli.StringFlag{Name: "engine-a", Usage: "run A again on the build that `CMD` starts"},
			&cli.StringFlag{Name: "engine-b", Usage: "run B again on the build that `CMD` starts"},
			timeoutFlag(10 * time.Minute),
			jsonFlag(),
		}),
		Action: withArgs(2, anyNumber, runDiff),
	}
}

func runDiff(c *cli.Context) error {
	tick, tickErr := optionalTick(c, "tick")
	from, fromErr := optionalTick(c, "from")
	to, toErr := optionalTick(c, "to")
	options, err := diffOptions(c)
	if err := cmp.Or(tickErr, fromErr, toErr, err); err != nil {
		return err
	}
	options.Tick, options.Logs.From, options.Logs.To = tick, from, to
	paths := c.Args().Slice()
	isCollection := func(path string) bool { return isFolder(path) && !desync.IsRun(path) } // and not one dump
	switch {
	case slices.ContainsFunc(paths, isCollection):
		return diffFolders(c, paths, options)
	case len(paths) > 2:
		return diffMany(c, paths, options)
	}
	report, err := desync.Diff(c.Context, paths[0], paths[1], options)
	if report == nil {
		return err
	}
	return cmp.Or(printDiff(c, report), err, exitOf(report.Result))
}

// printDiff prints a report, and writes the page of --html.
func printDiff(c *cli.Context, report *desync.Report) error {
	if err := printReport(c, report, report.Result == desync.Same); err != nil || !c.IsSet("html") {
		return err
	}
	return writeOutput(c, c.String("html"), report.WriteHTML)
}

// diffMany compares three files or more. The page of --html shows the first of its reports.
func diffMany(c *cli.Context, paths []string, options desync.Options) error {
	groups, unchecked := desync.DiffMany(c.Context, paths, options)
	if groups == nil {
		return unchecked
	}
	err := printReport(c, groups, groups.Result == desync.Same)
	switch {
	case err != nil || !c.IsSet("html"):
	case len(groups.Groups) > 1:
		err = writeOutput(c, c.String("html"), groups.Groups[1].Report.WriteHTML)
	default:
		warnf(c, "no file differs, so there is no page to write")
	}
	return cmp.Or(err, unchecked, exitOf(groups.Result))
}

func diffFolders(c *cli.Context, paths []string, options desync.Options) error {
	switch {
	case len(paths) != 2 || !isFolder(paths[0]) || !isFolder(paths[1]):
		return usageError(c, "give files, or else two folders")
	case c.IsSet("html"):
		return usageError(c, "--html is for one report; give it two files")
	}
	folders, err := desync.DiffFolders(c.Context, paths[0], paths[1], options)
	if err != nil {
		return err
	}
	return cmp.Or(printReport(c, folders, folders.Result == desync.Same), exitOf(folders.Result))
}
