package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/desync"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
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
		Flags: slices.Concat(fieldFlags(), keyFlags(), []cli.Flag{
			&cli.Uint64Flag{
				Name:        "tick",
				DefaultText: "the first that differs",
				Usage:       "compare the state after tick `N`",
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
		Action: runDiff,
	}
}

func timeoutFlag(usual time.Duration) cli.Flag {
	return &cli.DurationFlag{
		Name:  "timeout",
		Value: usual,
		Usage: "stop an engine that has not answered after `TIME`, such as 30s; 0 never does",
		Action: func(c *cli.Context, timeout time.Duration) error {
			if timeout < 0 {
				return usageError(c, "--timeout must not be negative")
			}
			return nil
		},
	}
}

func allFlag() cli.Flag {
	return &cli.BoolFlag{Name: "all", Usage: "print the whole report, however long", DisableDefaultText: true}
}

func htmlFlag() cli.Flag {
	return &cli.StringFlag{Name: "html", Usage: "also write the report as a web page to `FILE`", TakesFile: true}
}

func runDiff(c *cli.Context) error {
	if err := wantArgs(c, 2, anyNumber); err != nil {
		return err
	}
	tick, tickErr := optionalTick(c, "tick")
	from, fromErr := optionalTick(c, "from")
	to, toErr := optionalTick(c, "to")
	engineA, errA := commandLine(c, "engine-a")
	engineB, errB := commandLine(c, "engine-b")
	html := c.String("html")
	if err := cmp.Or(tickErr, fromErr, toErr, errA, errB); err != nil {
		return err
	}
	options := desync.Options{
		Driver: kbot.Driver{}, EngineA: engineA, EngineB: engineB, Timeout: c.Duration("timeout"),
		Fields: fieldsOf(c), Keys: dumpKeys(c), Logs: logsOf(c),
	}
	options.Tick, options.Logs.From, options.Logs.To = tick, from, to
	paths := c.Args().Slice()
	folders := len(slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !isFolder(path) }))
	if !slices.ContainsFunc(paths, func(path string) bool { return isFolder(path) && !desync.IsRun(path) }) {
		folders = 0 // each is one dump
	}
	switch {
	case folders == 2 && len(paths) == 2 && html != "":
		return usageError(c, "--html is for one report; give it two files")
	case folders == 2 && len(paths) == 2:
		return diffFolders(c, options)
	case folders > 0:
		return usageError(c, "give files, or else two folders")
	case len(paths) > 2:
		return diffMany(c, options, html)
	}
	report, err := desync.Diff(c.Context, paths[0], paths[1], options)
	if report == nil {
		return err
	}
	return cmp.Or(printDiff(c, report, html), err, exitOf(report.Result))
}

// optionalTick returns nil for a flag that is not given.
func optionalTick(c *cli.Context, flag string) (*uint32, error) {
	tick, err := tickValue(c, flag)
	if !c.IsSet(flag) {
		return nil, nil
	}
	return &tick, err
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// exitOf returns the error that gives a result's exit code.
func exitOf(result replay.Result) error {
	switch result {
	case desync.Same:
		return nil
	case desync.Diverged, desync.Prefix:
		return errDiffers
	}
	return errors.New("not everything could be compared")
}

// diffMany writes the page of its first report, if there is one and the path is not "".
func diffMany(c *cli.Context, options desync.Options, html string) error {
	groups, unchecked := desync.DiffMany(c.Context, c.Args().Slice(), options)
	if groups == nil {
		return unchecked
	}
	err := printComparison(c, groups, groups.Result)
	switch {
	case err != nil || html == "":
	case len(groups.Groups) > 1:
		err = writeOutput(c, html, groups.Groups[1].Report.WriteHTML)
	default:
		fmt.Fprintln(c.App.ErrWriter, "warning: no file differs, so there is no page to write")
	}
	return cmp.Or(err, unchecked, exitOf(groups.Result))
}

func diffFolders(c *cli.Context, options desync.Options) error {
	folders, err := desync.DiffFolders(c.Context, c.Args().Get(0), c.Args().Get(1), options)
	if err != nil {
		return err
	}
	return cmp.Or(printComparison(c, folders, folders.Result), exitOf(folders.Result))
}

// comparison is a report that leaves some of itself out, unless all is asked for.
type comparison interface {
	WriteText(io.Writer) error
	WriteAll(io.Writer) error
}

func printComparison(c *cli.Context, report comparison, result replay.Result) error {
	if c.Bool("all") && !c.Bool("json") {
		return printText(c, report.WriteAll, result == desync.Same)
	}
	return printReport(c, report, result == desync.Same)
}

// printDiff also writes the page, unless its path is "".
func printDiff(c *cli.Context, report *desync.Report, html string) error {
	if err := printComparison(c, report, report.Result); err != nil || html == "" {
		return err
	}
	return writeOutput(c, html, report.WriteHTML)
}

// printReport prints a report as JSON, or as text with its first line in colour.
func printReport[R interface{ WriteText(io.Writer) error }](c *cli.Context, report R, good bool) error {
	if c.Bool("json") {
		return printJSON(c, report)
	}
	return printText(c, report.WriteText, good)
}

func printText(c *cli.Context, write func(io.Writer) error, good bool) error {
	var text strings.Builder
	if err := write(&text); err != nil {
		return err
	}
	verdict, rest, _ := strings.Cut(text.String(), "\n")
	ink := red
	if good {
		ink = green
	}
	printColour(c, ink, verdict)
	fmt.Fprint(c.App.Writer, "\n", rest)
	return nil
}
