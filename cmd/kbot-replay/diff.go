package main

import (
	"cmp"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/kbot-replay/kbot-replay/replay/desync"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
)

func diffCommand() *cli.Command {
	return &cli.Command{
		Name:      "diff",
		Usage:     "find where two replays, wire captures or wire snapshots part",
		ArgsUsage: "A B",
		Description: `It compares setup, game data and orders before state, over the ticks that both
hold, and names the first tick, the fields, the rows and both values. Exits 0 if
the two are the same, and 1 if they differ or one ends early.

CMD is any command line that runs a kbot-replay. It is split at spaces; quote a
word that holds one. With both engines the report also names the phase.

Example:
   kbot-replay diff x86.rep arm.rep --engine-b 'qemu-aarch64 ./kbot-replay-arm64'`,
		Flags: []cli.Flag{
			&cli.Uint64Flag{
				Name:        "tick",
				DefaultText: "the first that differs",
				Usage:       "compare the state after tick `N`",
			},
			htmlFlag(),
			&cli.StringFlag{Name: "engine-a", Usage: "run A again on the build that `CMD` starts"},
			&cli.StringFlag{Name: "engine-b", Usage: "run B again on the build that `CMD` starts"},
			jsonFlag(),
		},
		Action: runDiff,
	}
}

func htmlFlag() cli.Flag {
	return &cli.StringFlag{Name: "html", Usage: "also write the report as a web page to `FILE`", TakesFile: true}
}

func runDiff(c *cli.Context) error {
	if err := wantArgs(c, 2, 2); err != nil {
		return err
	}
	tick, tickErr := tickValue(c, "tick")
	engineA, errA := commandLine(c, "engine-a")
	engineB, errB := commandLine(c, "engine-b")
	html, htmlErr := reportPath(c, "html")
	if err := cmp.Or(tickErr, errA, errB, htmlErr, refuseInputs(c, html, c.Args().Slice()...)); err != nil {
		return err
	}
	options := desync.Options{Driver: kbot.Driver{}, EngineA: engineA, EngineB: engineB}
	if c.IsSet("tick") {
		options.Tick = &tick
	}
	report, err := desync.Diff(c.Context, c.Args().Get(0), c.Args().Get(1), options)
	if err == nil {
		err = printDiff(c, report, html)
	}
	if err == nil && report.Result != desync.Same {
		return errDiffers
	}
	return err
}

// printDiff also writes the page, unless its path is "".
func printDiff(c *cli.Context, report *desync.Report, html string) error {
	if err := printReport(c, report, report.Result == desync.Same); err != nil || html == "" {
		return err
	}
	return writeOutput(html, report.WriteHTML)
}

// printReport prints a report as JSON, or as text with its first line in colour.
func printReport[R interface{ WriteText(io.Writer) error }](c *cli.Context, report R, good bool) error {
	if c.Bool("json") {
		return printJSON(c, report)
	}
	var text strings.Builder
	if err := report.WriteText(&text); err != nil {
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

// refuseInputs keeps an output from replacing the evidence that it comes from.
func refuseInputs(c *cli.Context, output string, inputs ...string) error {
	for _, input := range inputs {
		if isSameFile(input, output) {
			return usageError(c, fmt.Sprintf("writing %s would destroy the input %s", output, input))
		}
	}
	return nil
}

// A word is a run of bare and quoted parts. A backslash is plain, as in a Windows path.
var (
	commandWord = regexp.MustCompile(`(?:[^\s'"]|'[^']*'|"[^"]*")+`)
	quotedPart  = regexp.MustCompile(`'([^']*)'|"([^"]*)"`)
)

// commandLine splits a flag into a program and its arguments. No shell sees it.
func commandLine(c *cli.Context, flag string) (words []string, err error) {
	line := c.String(flag)
	if strings.TrimSpace(commandWord.ReplaceAllString(line, "")) != "" {
		return nil, usageError(c, fmt.Sprintf("--%s has a quote that is not closed", flag))
	}
	for _, word := range commandWord.FindAllString(line, -1) {
		words = append(words, quotedPart.ReplaceAllString(word, "$1$2"))
	}
	if c.IsSet(flag) && words == nil {
		return nil, usageError(c, fmt.Sprintf("--%s is empty; want a command that runs a kbot-replay", flag))
	}
	return words, nil
}
