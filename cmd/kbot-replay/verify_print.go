package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/replay/gate"
)

// With more than fewFiles files, one that passes gets no line of its own.
const fewFiles = 20

// checkFiles runs the gate. It prints each result as it comes, except the failures, which are grouped later.
func checkFiles(c *cli.Context, g *gate.Gate, files []string) gate.Results {
	bar := newProgress("verifying", growingTotal)
	defer bar.finish()
	g.Opened, g.Ran = bar.AddMax64, bar.add
	return g.Run(c.Context, files, func(r *gate.Result) {
		if c.Err() != nil {
			return
		}
		bar.clear()
		isPlainPass := r.Outcome == gate.Same && r.Notes == nil
		if !r.Fails() && (!isPlainPass || len(files) <= fewFiles || c.Bool("all")) {
			printResult(c, r)
		}
		if r.Error == "" {
			return
		}
		message := r.Error
		if !strings.HasPrefix(message, r.Path+":") { // a scenario's error already names its file
			message = words.OneLine(r.Path) + ": " + message
		}
		if r.Outcome == gate.Partial && r.LastGood != nil && !g.AllowPartial {
			message += "; use --allow-partial to accept that much"
		}
		fmt.Fprintln(c.App.ErrWriter, message)
	})
}

func printResult(c *cli.Context, r *gate.Result) {
	if !c.Bool("json") {
		printLabelled(c, r.Outcome, r.Text(c.Bool("all")))
	}
}

// printLabelled prints an outcome in colour, and then a text.
func printLabelled(c *cli.Context, outcome gate.Outcome, text string) {
	ink := map[gate.Outcome]colour{gate.Same: green, gate.Partial: yellow}[outcome]
	printColour(c, cmp.Or(ink, red), fmt.Sprintf("%-10s", outcome))
	fmt.Fprint(c.App.Writer, text)
}

// abridge keeps one of several reports from pushing the others off the screen.
func abridge(report string) string {
	const maxLines = 24
	lines := slices.Collect(strings.Lines(report))
	if len(lines) <= maxLines {
		return report
	}
	return strings.Join(lines[:maxLines-1], "") + "  ... verify that file alone for the rest.\n"
}

// printFailures prints one report for each group.
func printFailures(c *cli.Context, results gate.Results) {
	if c.Bool("json") {
		return
	}
	groups := results.Groups()
	for i, group := range groups {
		if len(results) == 1 {
			printResult(c, group.Quickest())
			return
		}
		fmt.Fprintf(c.App.Writer, "\nGroup %d of %d. %s.\n", i+1, len(groups), group.Title())
		text := group.Quickest().Text(c.Bool("all"))
		if len(groups) > 2 && !c.Bool("all") {
			text = abridge(text)
		}
		printLabelled(c, group.Quickest().Outcome, text+group.Others())
	}
	if len(groups) > 0 {
		fmt.Fprintln(c.App.Writer)
	}
}

func printResults(c *cli.Context, results gate.Results) error {
	if c.Bool("json") {
		return printJSON(c, struct {
			Files        []*gate.Result `json:"files"`
			TicksChecked int64          `json:"ticksChecked"`
			Groups       []*gate.Group  `json:"groups"`
		}{results, results.TicksChecked(), results.Groups()})
	}
	printFailures(c, results)
	if len(results) > 1 {
		fmt.Fprintln(c.App.Writer, results.Totals())
	}
	return nil
}
