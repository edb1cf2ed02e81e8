package main

// This file loads the game data and the scenario that a command line names.

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/scenario"
	"github.com/kbot-replay/kbot-replay/sim"
	"github.com/kbot-replay/kbot-replay/sim/defs"
	"github.com/kbot-replay/kbot-replay/sim/gamedata"
)

func gameFlag() cli.Flag {
	const usage = "read game data from `DIR`; repeatable, and later folders win"
	return &cli.StringSliceFlag{Name: "game", Usage: usage, TakesFile: true, KeepSpace: true}
}

// allowLuaErrors names the flag that goes with every gameFlag.
const allowLuaErrors = "allow-lua-errors"

func allowLuaErrorsFlag() cli.Flag {
	return switchFlag(allowLuaErrors, "use a mod whose Lua post-processing fails, though its numbers may be wrong")
}

// gameOf loads the game of --game, and warns of its problems. It returns nil if the flag is not set.
func gameOf(c *cli.Context) (*defs.Game, error) {
	if !c.IsSet("game") {
		return nil, nil
	}
	game, _, err := loadGame(c, c.StringSlice("game"))
	if err == nil {
		warnOfGame(c, game)
	}
	return game, err
}

// loadGame loads folders and archives as the layers of one game. With no paths it loads the built-in game.
func loadGame(c *cli.Context, paths []string) (game *defs.Game, layers []fs.FS, err error) {
	if len(paths) == 0 {
		game, err = gamedata.Builtin()
		return game, nil, err
	}
	layers, err = openLayers(paths)
	if err != nil {
		return nil, nil, err
	}
	game, err = gamedata.LoadContext(c.Context, layers...)
	if failed, ok := errors.AsType[*gamedata.LuaError](err); ok {
		if c.Bool(allowLuaErrors) {
			return failed.Game, layers, nil
		}
		err = fmt.Errorf("%w; use --%s to play it anyway", err, allowLuaErrors)
	}
	return game, layers, err
}

func openLayers(paths []string) (layers []fs.FS, err error) {
	for _, path := range paths {
		layer := os.DirFS(path)
		info, err := os.Stat(path)
		if err == nil && !info.IsDir() {
			layer, err = gamedata.OpenArchive(os.DirFS(filepath.Dir(path)), filepath.Base(path))
		}
		if err != nil {
			return nil, replay.InFile(path, err)
		}
		layers = append(layers, gamedata.Named(filepath.ToSlash(path), layer))
	}
	return layers, nil
}

// warnOfGame says in one line that a game is played in spite of its problems.
func warnOfGame(c *cli.Context, game *defs.Game) {
	problems := words.Count(len(game.Warnings), "problem")
	if i := slices.IndexFunc(game.Warnings, func(w defs.Warning) bool { return w.Damaged }); i >= 0 {
		problems += ", and not all of " + game.Warnings[i].File + " loads"
	}
	if len(game.Warnings) > 0 {
		warnf(c, "the game data has %s; see 'kbot-replay game check'", problems)
	}
}

// sceneFlags are the flags that openScenario reads.
func sceneFlags() []cli.Flag {
	return []cli.Flag{
		gameFlag(),
		allowLuaErrorsFlag(),
		&cli.StringFlag{Name: "map", Usage: "play on the map `NAME`: flat, generated, or one of the game's"},
		&cli.Uint64Flag{
			Name:        "seed",
			Usage:       "seed the random numbers and the generated map with `N`",
			DefaultText: "the file's, or 1",
		},
		&cli.Uint64Flag{Name: "ticks", Usage: "stop after `N` ticks, at 30 a second", DefaultText: "the scenario's"},
		&cli.IntFlag{Name: "units", Usage: "put `N` units in idle, march, battle or maze", DefaultText: "100"},
		&cli.StringFlag{
			Name:        "sight",
			Usage:       "use the `KIND` of sight: circular, or terrain, which hills block",
			DefaultText: "the file's, or terrain in a Spring mod",
		},
		&cli.StringFlag{
			Name:        "difficulty",
			Usage:       "set the bots to `LEVEL`: easy, medium or hard, or a list such as easy,hard with one for each",
			DefaultText: "the file's, or hard",
		},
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
	opts.Sight = sim.Sight(c.String("sight"))
	if c.IsSet("sight") && !slices.Contains(sim.Sights(), opts.Sight) {
		return opts, usageError(c, fmt.Sprintf("--sight %.40q is unknown; want one of %q", opts.Sight, sim.Sights()))
	}
	opts.Difficulty, err = difficulties(c)
	if err == nil && c.IsSet("game") {
		opts.Game, opts.Layers, err = loadGame(c, c.StringSlice("game"))
	}
	return opts, err
}

// difficulties reads the list of --difficulty.
func difficulties(c *cli.Context) (levels []sim.Difficulty, err error) {
	if !c.IsSet("difficulty") {
		return nil, nil
	}
	for word := range strings.SplitSeq(c.String("difficulty"), ",") {
		if !slices.Contains(sim.Difficulties(), sim.Difficulty(word)) {
			return nil, usageError(c,
				fmt.Sprintf("--difficulty %.40q is unknown; want one of %q", word, sim.Difficulties()))
		}
		levels = append(levels, sim.Difficulty(word))
	}
	return levels, nil
}

func readScenario(path string) ([]byte, error) {
	text, err := readStart(path, scenario.MaxFileBytes+1) // Parse refuses a file that is too large
	if errors.Is(err, fs.ErrNotExist) {
		scenes := scenario.Scenes()
		return nil, fmt.Errorf("%s: neither a file nor a scene (%s)%s",
			path, strings.Join(scenes, ", "), words.Suggest(path, scenes))
	}
	return text, replay.InFile(path, err)
}
