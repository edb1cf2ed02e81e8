package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/replay/gate"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
)

func verifyCommand() *cli.Command {
	return &cli.Command{
		Name:      "verify",
		Usage:     "run replays again and compare every tick",
		ArgsUsage: "FILE|DIR...",
		Description: `A folder stands for every .rep file under it. A replay that diverges gets the
report of diff, against this build. Exits 1 if any diverged or crashed, and
otherwise 2 if any could not be checked to its end.

Example:
   kbot-replay verify replays --shard 1/4 --junit report.xml`,
		Flags: append(fieldFlags(),
			jobsFlag("check `N` files at once"),
			&cli.BoolFlag{
				Name:               "split",
				Usage:              "have the jobs share each replay, keyframe to keyframe",
				DisableDefaultText: true,
			},
			&cli.StringFlag{
				Name:  "shard",
				Value: "1/1",
				Usage: "check only share `I/N` of the files, with I from 1 to N",
			},
			&cli.BoolFlag{
				Name:               "allow-partial",
				Usage:              "pass a replay that is cut off, if it agrees as far as it goes",
				DisableDefaultText: true,
			},
			&cli.BoolFlag{
				Name:               "bisect",
				Usage:              "exit 125 in place of 2, for git bisect run",
				DisableDefaultText: true,
			},
			&cli.StringFlag{Name: "junit", Usage: "also write JUnit XML to `FILE`", TakesFile: true},
			allFlag(),
			engineFlag(),
			timeoutFlag(engineTimeout),
			jsonFlag(),
		),
		Action: runVerify,
	}
}

// isBisecting reads the command line itself, because one that does not parse
// must not make git take a commit for bad either.
func isBisecting(args []string) bool {
	return len(args) > 1 && args[1] == "verify" && slices.ContainsFunc(args, func(arg string) bool {
		return strings.HasPrefix(arg, "-") && strings.TrimSuffix(strings.TrimLeft(arg, "-"), "=true") == "bisect"
	})
}

func runVerify(c *cli.Context) error {
	if err := wantArgs(c, 1, anyNumber); err != nil {
		return err
	}
	junit, junitErr := reportPath(c, "junit")
	engine, engineErr := engineOf(c)
	if err := cmp.Or(junitErr, engineErr); err != nil {
		return err
	}
	files, links, err := gate.Find(c.Args().Slice())
	for _, link := range links {
		fmt.Fprintf(c.App.ErrWriter,
			"warning: %s is a link to a folder, and is not followed; name it to have it checked\n", words.OneLine(link))
	}
	if err == nil {
		files, err = gate.Shard(files, c.String("shard"))
	}
	if err != nil {
		return err
	}
	g := &gate.Gate{
		Driver:       kbot.Driver{},
		Jobs:         c.Int("jobs"),
		Split:        c.Bool("split"),
		AllowPartial: c.Bool("allow-partial"),
		Fields:       fieldsOf(c),
		Engine:       engine,
	}
	results := checkFiles(c, g, files)
	if junit != "" && c.Err() == nil {
		err = writeOutput(junit, func(w io.Writer) error { return g.WriteJUnit(w, results) })
	}
	return summarise(c, g, results, err)
}

// checkFiles runs the gate, and prints each result as it comes.
func checkFiles(c *cli.Context, g *gate.Gate, files []string) []*gate.Result {
	bar := newProgress("verifying", 1) // one more than all the ticks, so that it is never done early
	defer bar.Finish()                 //nolint:errcheck // it only draws
	g.Opened = bar.AddMax64
	g.Ran = func(ticks int) { _ = bar.Add(ticks) }
	return g.Run(c.Context, files, func(r *gate.Result) {
		if c.Err() != nil {
			return
		}
		_ = bar.Clear()
		if !c.Bool("json") {
			ink := map[gate.Outcome]colour{gate.Same: green, gate.Partial: yellow}[r.Outcome]
			printColour(c, cmp.Or(ink, red), fmt.Sprintf("%-10s", r.Outcome))
			fmt.Fprint(c.App.Writer, r.Text(c.Bool("all")))
			if r.Report != nil && len(files) > 1 {
				fmt.Fprintln(c.App.Writer)
			}
		}
		switch {
		case r.Outcome == gate.Partial && !g.AllowPartial:
			fmt.Fprintf(c.App.ErrWriter, "%s: %s; use --allow-partial to accept that much\n", r.Path, r.Error)
		case r.Error != "":
			fmt.Fprintf(c.App.ErrWriter, "%s: %s\n", r.Path, r.Error)
		}
	})
}

// summarise prints the totals, and returns the command's error. A divergence
// decides the exit code even when something else went wrong too.
func summarise(c *cli.Context, g *gate.Gate, results []*gate.Result, failure error) error {
	var ticks int64
	counts, passed := map[gate.Outcome]int{}, true
	for _, r := range results {
		ticks += r.TicksChecked
		counts[r.Outcome]++
		passed = passed && g.Passes(r)
	}
	switch {
	case c.Err() != nil:
		return fmt.Errorf("interrupted, with %s checked", words.Count(ticks, "tick"))
	case c.Bool("json"):
		failure = cmp.Or(failure, printJSON(c, struct {
			Files        []*gate.Result `json:"files"`
			TicksChecked int64          `json:"ticksChecked"`
		}{results, ticks}))
	case len(results) > 1:
		crashed := ""
		if counts[gate.Crashed] > 0 {
			crashed = fmt.Sprintf(", %d crashed", counts[gate.Crashed])
		}
		fmt.Fprintf(c.App.Writer, "%d replays, %s checked: %d same, %d diverged%s, %d partial, %s.\n",
			len(results), words.Count(ticks, "tick"), counts[gate.Same], counts[gate.Diverged], crashed,
			counts[gate.Partial], words.Count(counts[gate.Failed], "error"))
	}
	switch {
	case counts[gate.Diverged]+counts[gate.Crashed] > 0:
		return exitError{exitDiffers, failure}
	case !passed:
		return exitError{exitUnknown, failure}
	}
	return failure
}
