package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/scenario"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// sceneFlags are the flags that openScenario reads.
func sceneFlags() []cli.Flag {
	return []cli.Flag{
		gameFlag(),
		&cli.StringFlag{Name: "map", Usage: "play on the map `NAME`: flat, generated, or one of the game's"},
		&cli.Uint64Flag{
			Name:        "seed",
			Usage:       "seed the random numbers and the generated map with `N`",
			DefaultText: "the file's, or 1",
		},
		&cli.Uint64Flag{Name: "ticks", Usage: "stop after `N` ticks, at 30 a second", DefaultText: "the scenario's"},
		&cli.IntFlag{Name: "units", Usage: "put `N` units in idle, march, battle or maze", DefaultText: "100"},
	}
}

// openScenario returns a built-in scene or a scenario file, adapted by
// sceneFlags, and prints its warnings.
func openScenario(c *cli.Context, nameOrFile string) (*scenario.Scenario, error) {
	ticks, err := tickValue(c, "ticks")
	if err != nil {
		return nil, err
	}
	open := scenario.Scene
	if !slices.Contains(scenario.Scenes(), nameOrFile) {
		text, err := readScenario(nameOrFile)
		if err != nil {
			return nil, err
		}
		open = func(name string, opts scenario.Options) (*scenario.Scenario, error) {
			return scenario.Parse(name, text, opts)
		}
	}
	opts, err := sceneOptions(c)
	if err != nil {
		return nil, err
	}
	s, err := open(nameOrFile, opts)
	if err != nil {
		return nil, err
	}
	if c.IsSet("ticks") {
		s.Ticks = ticks
	}
	warnOfGame(c, s.Game)
	printWarnings(c, s.Warnings)
	return s, nil
}

func sceneOptions(c *cli.Context) (opts scenario.Options, err error) {
	opts.Map, opts.Units = c.String("map"), c.Int("units")
	if c.IsSet("units") && opts.Units < 1 {
		return opts, usageError(c, fmt.Sprintf("--units %d is out of range; want at least 1", opts.Units))
	}
	if seed := c.Uint64("seed"); seed > math.MaxUint32 {
		return opts, usageError(c,
			fmt.Sprintf("--seed %d is out of range; want at most %d", seed, uint32(math.MaxUint32)))
	} else if c.IsSet("seed") {
		opts.Seed = new(uint32(seed))
	}
	opts.Layers, err = gameFolders(c.StringSlice("game"))
	if len(opts.Layers) > 0 {
		opts.Game, err = loadLayers(c, opts.Layers)
	}
	return opts, err
}

func readScenario(path string) ([]byte, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		scenes := scenario.Scenes()
		return nil, fmt.Errorf("%s: neither a file nor a scene (%s)%s",
			path, strings.Join(scenes, ", "), state.Suggest(path, scenes))
	}
	if err != nil {
		return nil, replay.InFile(path, err)
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, scenario.MaxFileBytes+1))
	if err != nil {
		return nil, replay.InFile(path, err)
	}
	return text, nil
}

// printWarnings prints the first few of a list on standard error.
func printWarnings[T string | scenario.Problem](c *cli.Context, warnings []T) {
	const most = 10
	for _, warning := range warnings[:min(len(warnings), most)] {
		fmt.Fprintln(c.App.ErrWriter, "warning:", warning)
	}
	if len(warnings) > most {
		fmt.Fprintf(c.App.ErrWriter, "warning: and %d more of that sort\n", len(warnings)-most)
	}
}
