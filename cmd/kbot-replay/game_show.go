package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/urfave/cli/v2"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

func showCommand() *cli.Command {
	return &cli.Command{
		Name:      "show",
		Usage:     "print a definition as it is understood, with the file and line of each value",
		ArgsUsage: "NAME [DIR|ARCHIVE...]",
		Description: `NAME is a unit, weapon, feature, movement class, side or armour group. The game is
the folders and archives that follow it or that --game names, or else the built-in one.

Example:
   kbot-replay game show armcom mod/`,
		Flags:  []cli.Flag{gameFlag(), jsonFlag()},
		Action: showDefinition,
	}
}

func showDefinition(c *cli.Context) error {
	if err := wantArgs(c, 1, anyNumber); err != nil {
		return err
	}
	layers, err := gameFolders(slices.Concat(c.StringSlice("game"), c.Args().Tail()))
	if err != nil {
		return err
	}
	game, err := loadLayers(c, layers)
	if err != nil {
		return err
	}
	warnOfGame(c, game)
	name := c.Args().First()
	found := game.Show(name)
	if len(found) == 0 {
		return fmt.Errorf("the game defines nothing called %.128q%s", name, words.Suggest(name, game.Names()))
	}
	if c.Bool("json") {
		return printJSON(c, struct {
			Definitions []defs.Definition `json:"definitions"`
		}{found})
	}
	for i, d := range found {
		if i > 0 {
			fmt.Fprintln(c.App.Writer)
		}
		printDefinition(c.App.Writer, d)
	}
	return nil
}

func printDefinition(out io.Writer, d defs.Definition) {
	fmt.Fprintf(out, "%s %s, at %s:%d\n", d.Kind, d.Name, d.File, d.Line)
	if d.Summary != "" {
		fmt.Fprintln(out, d.Summary)
	}
	for _, read := range []bool{true, false} {
		values := slices.DeleteFunc(slices.Clone(d.Values), func(v defs.Value) bool { return v.Read != read })
		if len(values) > 0 && !read {
			fmt.Fprintln(out, "Not read:")
		}
		table := newTable(out)
		for _, v := range values {
			fmt.Fprintf(table, "  %s\t%.60s\t%s\n", v.Key, cmp.Or(v.Value, v.Written), originOf(v))
		}
		_ = table.Flush() // the console reports a failure to write
	}
}

// originOf says where a value comes from, and what stands there if that reads otherwise.
func originOf(v defs.Value) string {
	if v.File == "" {
		return "default"
	}
	origin := v.File + ":" + strconv.Itoa(v.Line)
	plain := strings.NewReplacer("true", "1", "false", "0")
	if v.Read && plain.Replace(v.Value) != plain.Replace(strings.ToLower(v.Written)) && v.Value != v.Written {
		origin += fmt.Sprintf(", which has %.40q", v.Written)
	}
	return origin
}

func newTable(out io.Writer) *tabwriter.Writer { return tabwriter.NewWriter(out, 0, 0, 2, ' ', 0) }
