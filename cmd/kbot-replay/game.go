package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/kbot-replay/kbot-replay/cob"
	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/replay/scenario/trial"
	"github.com/kbot-replay/kbot-replay/replay/script"
	"github.com/kbot-replay/kbot-replay/sim/defs"
	"github.com/kbot-replay/kbot-replay/sim/gamedata"
)

func gameCommand() *cli.Command {
	return &cli.Command{
		Name:  "game",
		Usage: "work with a game's data files",
		Description: `Example:
   kbot-replay game check mod/ --play
   kbot-replay game show armcom mod/`,
		Subcommands: []*cli.Command{{
			Name:      "check",
			Usage:     "load game data, and report counts and problems",
			ArgsUsage: "[DIR|ARCHIVE...]",
			Description: `Loads the folders and archives as one game, in which later ones win. With none,
it loads the built-in game. Exits 1 if a file is cut off or corrupt, and 2 if
the game cannot be loaded at all. It also warns of likely slips in the scripts.

With --play, every unit type is set its jobs: to move, build, carry or attack.
Those that fail are listed with the cause, and the exit code is then 1.

Example:
   kbot-replay game check base/ patch.ufo --map 'Two Lakes'`,
			Flags: []cli.Flag{
				&cli.StringFlag{Name: "map", Usage: "also load the map `NAME` from the game's maps folder"},
				switchFlag("strict", "exit 1 for any warning"),
				switchFlag("play", "set every unit type its jobs, and list those that fail"),
				switchFlag("cover", "with --play, also say which lines of the scripts ran"),
				lcovFlag(),
				allowLuaErrorsFlag(),
				jsonFlag(),
			},
			Action: runGameCheck,
		}, gameShowCommand()},
	}
}

// gameReport is the output of game check.
type gameReport struct {
	Dialect  string                  `json:"dialect"`
	Units    int                     `json:"units"`
	Weapons  int                     `json:"weapons"`
	Features int                     `json:"features"`
	Scripts  int                     `json:"scripts"`
	Models   int                     `json:"models"`
	Sides    []string                `json:"sides"`
	Map      *mapReport              `json:"map,omitempty"`
	Warnings []defs.Warning          `json:"warnings"`
	Unused   []gamedata.UnusedSource `json:"unusedSources,omitempty"`
	Play     *trial.Report           `json:"play,omitempty"`
	Coverage *script.CoverageReport  `json:"coverage,omitempty"`
}

type mapReport struct {
	Name     string `json:"name"`
	Width    int32  `json:"width"`
	Height   int32  `json:"height"`
	Starts   int    `json:"starts"`
	Features int    `json:"features"`
}

func runGameCheck(c *cli.Context) error {
	if c.IsSet("map") && c.NArg() == 0 {
		return usageError(c, "--map loads a map from a game's folder, and the built-in game has none")
	}
	if wantsCoverage(c) && !c.Bool("play") {
		return usageError(c, "--cover and --lcov count the lines that --play runs; add that")
	}
	game, layers, err := loadGame(c, c.Args().Slice())
	var refusal error // to play a game whose problems can still be listed
	if failed, ok := errors.AsType[*gamedata.LuaError](err); ok {
		game, refusal = failed.Game, err
	} else if err != nil {
		return err
	}
	r := newGameReport(game)
	err = r.checkScripts(c, game, layers)
	if err != nil {
		return err
	}
	if c.IsSet("map") {
		m, err := gamedata.LoadMap(c.String("map"), layers...)
		if err != nil {
			return err
		}
		r.Map = &mapReport{m.Name, m.Width, m.Height, len(m.Starts), len(m.Features)}
		r.Warnings = append(r.Warnings, m.Problems(game)...)
	}
	if c.Bool("play") && refusal == nil {
		if err := r.play(c, game); err != nil {
			return err
		}
	}
	if c.Bool("json") {
		err = printJSON(c, r)
	} else {
		r.print(c)
	}
	switch {
	case err != nil:
		return err
	case refusal != nil && c.Bool("play"):
		return refusal
	case refusal != nil:
		warnf(c, "%v", refusal)
	}
	if r.fails(c.Bool("strict")) {
		return errDiffers
	}
	return nil
}

func (r gameReport) fails(strict bool) bool {
	counts := func(f trial.Failure) bool { return !f.LeftOut || strict }
	return slices.ContainsFunc(r.Warnings, func(w defs.Warning) bool { return w.Damaged || strict }) ||
		r.Play != nil && slices.ContainsFunc(r.Play.Failures, counts)
}

func newGameReport(game *defs.Game) gameReport {
	r := gameReport{
		Dialect: "original", Units: len(game.Units), Weapons: len(game.Weapons), Features: len(game.Features),
		Sides: []string{}, Warnings: append([]defs.Warning{}, game.Warnings...),
	}
	if game.Profile == cob.Spring {
		r.Dialect = "spring"
	}
	r.Scripts, r.Models = game.Counts()
	for _, side := range game.Sides {
		r.Sides = append(r.Sides, side.Name)
	}
	return r
}

// print puts the problems on standard output, since they are this command's result.
func (r gameReport) print(c *cli.Context) {
	out, damaged := c.App.Writer, 0
	for _, w := range r.Warnings {
		if w.Damaged {
			damaged++
			printColour(c, red, "error: ")
		} else {
			printColour(c, yellow, "warning: ")
		}
		fmt.Fprintln(out, w)
	}
	printUnusedSources(c, r.Unused)
	fmt.Fprintf(out, "%s, %s, %s, %s, %s (%s dialect)\n",
		words.Count(r.Units, "unit"), words.Count(r.Weapons, "weapon"),
		words.Count(r.Features, "feature"), words.Count(r.Scripts, "script"), words.Count(r.Models, "model"), r.Dialect)
	if len(r.Sides) > 0 {
		fmt.Fprintf(out, "%s: %s\n", words.Count(len(r.Sides), "side"), strings.Join(r.Sides, ", "))
	}
	if m := r.Map; m != nil {
		fmt.Fprintf(out, "map %s: %d x %d cells, %s, %s\n",
			m.Name, m.Width, m.Height, words.Count(m.Starts, "start"), words.Count(m.Features, "feature"))
	}
	fmt.Fprintf(out, "%s, %s\n", words.Count(damaged, "error"), words.Count(len(r.Warnings)-damaged, "warning"))
	if r.Play != nil {
		printTrials(c, r.Play)
	}
	if c.Bool("cover") && r.Coverage != nil {
		fmt.Fprintln(out)
		_ = r.Coverage.WriteText(out) // run reports a failed write
	}
}
