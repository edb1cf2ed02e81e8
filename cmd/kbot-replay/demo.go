package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/desync"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
	"github.com/kbot-replay/kbot-replay/replay/scenario"
	"github.com/kbot-replay/kbot-replay/sim"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

func demoCommand() *cli.Command {
	return &cli.Command{
		Name:      "demo",
		Usage:     "record a battle twice, once with a planted fault, and find the fault",
		ArgsUsage: "[DIR]",
		Description: `It leaves clean.rep and faulty.rep in DIR, or else in a new temporary folder.

Example:
   kbot-replay demo hunt --html hunt/report.html`,
		Flags:  []cli.Flag{htmlFlag(), jsonFlag()},
		Action: withArgs(0, 1, runDemo),
	}
}

// demoTitle marks the replays of demo, which are the only ones that it replaces.
const demoTitle = "demo"

func demoPaths(dir string) [2]string {
	return [2]string{filepath.Join(dir, "clean.rep"), filepath.Join(dir, "faulty.rep")}
}

// demoOutputs adds the folder and its replays to the outputs that the flags name.
func demoOutputs(c *cli.Context, outputs []plannedOutput) []plannedOutput {
	dir := c.Args().First()
	if dir == "" {
		return outputs
	}
	for i := range outputs {
		outputs[i].makesFolders = resolve(filepath.Dir(outputs[i].path)) == resolve(dir)
	}
	outputs = append(outputs, plannedOutput{path: dir, kind: folderKind})
	for _, path := range demoPaths(dir) {
		outputs = append(outputs, plannedOutput{path: path, kind: demoKind, makesFolders: true})
	}
	return outputs
}

func runDemo(c *cli.Context) error {
	battle, err := scenario.Scene("battle", scenario.Options{})
	if err != nil {
		return err
	}
	battle.Name = demoTitle
	poke, err := demoFault(battle)
	if err != nil {
		return err
	}
	dir := c.Args().First()
	if dir == "" {
		dir, err = os.MkdirTemp("", "kbot-demo")
	} else {
		err = os.MkdirAll(dir, 0o777)
	}
	if err != nil {
		return err
	}
	paths := demoPaths(dir)
	for i, pokes := range []replay.Pokes{nil, {poke}} {
		if err := writeOutput(c, paths[i], func(w io.Writer) error {
			_, err := battle.Record(c.Context, w, scenario.RecordOptions{Pokes: pokes})
			return err
		}); err != nil {
			return err
		}
	}
	if !c.Bool("json") {
		fmt.Fprintf(c.App.Writer, "Recorded a battle of %d tanks twice, the second time with --poke '%s'.\n",
			len(battle.Setup.Units), poke)
		fmt.Fprint(c.App.Writer, "The files hold no note of that. This is what diff makes of them:\n\n")
	}
	report, err := desync.Diff(c.Context, paths[0], paths[1], desync.Options{Driver: kbot.Driver{}})
	if err != nil {
		return err
	}
	if err := printDiff(c, report); err != nil || c.Bool("json") {
		return err
	}
	view := words.Command("kbot-replay", "view", words.Argument(paths[0]), words.Argument(paths[1]))
	_, err = fmt.Fprintln(c.App.Writer, "See it on the map:", view)
	return err
}

// demoFault returns a poke that makes one hit, in the middle of the battle, do its damage twice.
func demoFault(battle *scenario.Scenario) (replay.Poke, error) {
	const fromTick = 200
	w, err := battle.NewWorld()
	if err != nil {
		return replay.Poke{}, err
	}
	for player := battle.Player(); !battle.Done(w); {
		w.Step(player.Orders(w))
		for _, e := range w.Events() {
			unit, alive := w.Unit(e.Unit)
			if w.Tick() >= fromTick && e.Kind == sim.Hit && alive && unit.Health > e.Value {
				health := state.Path{Table: "unit", ID: state.RootID(e.Unit), Field: "health"}
				return replay.Poke{Tick: w.Tick(), Path: health, Value: -int64(e.Value), Add: true}, nil
			}
		}
	}
	return replay.Poke{}, errors.New("no unit is hit in the demo's battle")
}
