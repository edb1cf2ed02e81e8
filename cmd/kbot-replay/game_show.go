package main

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/replay/report"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

func gameShowCommand() *cli.Command {
	return &cli.Command{
		Name:      "show",
		Usage:     "print a definition as it is understood, with the file and line of each value",
		ArgsUsage: "NAME [DIR|ARCHIVE...]",
		Description: `NAME is a unit, weapon, feature, movement class, side or armour group. The game is
the folders and archives that follow it or that --game names, or else the built-in one.

Example:
   kbot-replay game show armcom mod/`,
		Flags:  []cli.Flag{gameFlag(), allowLuaErrorsFlag(), jsonFlag()},
		Action: withArgs(1, anyNumber, runGameShow),
	}
}

func runGameShow(c *cli.Context) error {
	game, _, err := loadGame(c, slices.Concat(c.StringSlice("game"), c.Args().Tail()))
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
		return printJSON(c, map[string]any{"definitions": found})
	}
	var t report.Text
	for _, d := range found {
		addDefinition(&t, d)
		t.Row()
	}
	return t.Flush(c.App.Writer)
}

func addDefinition(t *report.Text, d defs.Definition) {
	t.Row(fmt.Sprintf("%s %s, at %s:%d", d.Kind, d.Name, d.File, d.Line))
	if d.Summary != "" {
		t.Row(d.Summary)
	}
	for _, read := range []bool{true, false} {
		values := slices.DeleteFunc(slices.Clone(d.Values), func(v defs.Value) bool { return v.Read != read })
		if len(values) > 0 && !read {
			t.Row("Not read:")
		}
		for _, v := range values {
			t.Row("  "+v.Key, fmt.Sprintf("%.60s", cmp.Or(v.Value, v.Written)), originOf(v))
		}
	}
}

// originOf says where a value comes from, and quotes the file if the value is written differently there.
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
