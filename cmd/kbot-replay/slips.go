package main

// This file has cob build and game check look for slips in scripts.

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/kbot-replay/kbot-replay/cob"
	"github.com/kbot-replay/kbot-replay/cob/bos"
	"github.com/kbot-replay/kbot-replay/cob/lint"
	"github.com/kbot-replay/kbot-replay/sim/defs"
	"github.com/kbot-replay/kbot-replay/sim/defs/tdf"
	"github.com/kbot-replay/kbot-replay/sim/gamedata"
)

// checkScripts adds the slips of a game's scripts to its warnings, and lists the sources that are not used.
func (r *gameReport) checkScripts(c *cli.Context, game *defs.Game, layers []fs.FS) error {
	found, err := gamedata.CheckScripts(c.Context, game, layers...)
	r.Warnings = append(r.Warnings, found.Slips...)
	r.Unused = found.Unused
	return err
}

func printUnusedSources(c *cli.Context, unused []gamedata.UnusedSource) {
	const listed = 3
	for _, source := range unused[:min(len(unused), listed)] {
		fmt.Fprintf(c.App.Writer, "note: %s: the source is not used: %s\n", source.File, source.Reason)
	}
	if len(unused) > listed {
		fmt.Fprintf(c.App.Writer, "note: %d sources in all are not used, so their scripts have no lines or names; "+
			"--json lists them\n", len(unused))
	}
}

// layersOfScript opens the game of --game, or else the one that a source lies in. It returns nil if there is none.
func layersOfScript(c *cli.Context, source string) ([]fs.FS, error) {
	switch {
	case c.IsSet("game") && c.Bool("no-game"):
		return nil, usageError(c, "--game and --no-game do not go together")
	case c.IsSet("game"):
		return openLayers(c.StringSlice("game"))
	case c.Bool("no-game"):
		return nil, nil
	}
	root, _ := placeInGame(source)
	entries, _ := os.ReadDir(root)
	if !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return strings.EqualFold(e.Name(), "units") }) {
		return nil, nil
	}
	return []fs.FS{gamedata.Named(filepath.ToSlash(root), os.DirFS(root))}, nil
}

// placeInGame returns the folder above the nearest folder called scripts that holds a file, or "" if there is none.
// The name is the one by which units know the script.
func placeInGame(file string) (root, name string) {
	file, _ = filepath.Abs(file)
	name = strings.TrimSuffix(filepath.Base(file), filepath.Ext(file))
	below := name
	for dir := filepath.Dir(file); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if strings.EqualFold(filepath.Base(dir), "scripts") {
			return filepath.Dir(dir), tdf.Canonical(below)
		}
		below = filepath.Base(dir) + "/" + below
	}
	return "", tdf.Canonical(name)
}

// findSlips checks a file that has just been compiled.
func findSlips(c *cli.Context, source string, file *cob.File, symbols cob.Symbols, layers []fs.FS) []buildWarning {
	var list []buildWarning
	for _, slip := range lint.Check(file, symbols, gameOfScript(c, source, layers)) {
		at := bos.Diagnostic{
			File: cmp.Or(slip.File, filepath.ToSlash(source)), Line: max(slip.Line, 1), Column: max(slip.Column, 1),
			Message: slip.Message,
		}
		list = append(list, buildWarning{at, slip.Kind})
	}
	return list
}

// gameOfScript finds the units that use a source, or else its output, if that lies in a scripts folder. It returns
// nil if no game loads. It says what it could not check only if the user has named the game.
func gameOfScript(c *cli.Context, source string, layers []fs.FS) *lint.Game {
	if layers == nil {
		return nil
	}
	_, name := placeInGame(source)
	names := []string{name}
	if root, output := placeInGame(c.String("output")); root != "" {
		names = append(names, output)
	}
	game, err := gamedata.LoadForScript(c.Context, names, layers...)
	switch {
	case !c.IsSet("game"):
	case err != nil:
		warnf(c, "pieces and weapons are not checked, since the game does not load: %v", err)
	case len(game.Units) == 0:
		warnf(c, "pieces and weapons are not checked, since no unit of the game uses the script %q", name)
	}
	return game
}
