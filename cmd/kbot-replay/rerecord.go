package main

import (
	"fmt"
	"io"

	"github.com/urfave/cli/v2"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
	"github.com/kbot-replay/kbot-replay/sim"
)

func rerecordCommand() *cli.Command {
	return &cli.Command{
		Name:      "rerecord",
		Usage:     "run a replay's orders on this build, and record that",
		ArgsUsage: "FILE -o OUT",
		Description: `It carries a replay over to new rules or other game data, raises its evidence,
or makes a copy with a planted fault. OUT may be FILE itself.

Example:
   kbot-replay rerecord a.rep -o b.rep --poke '200:unit[17].health+=-1'`,
		Flags: []cli.Flag{
			outputFlag("write the new replay to `OUT`"),
			gameFlag(),
			&cli.StringFlag{
				Name:        "evidence",
				DefaultText: "that of FILE",
				Usage:       "`LEVEL` of what to store for each tick: hash, fields or full",
			},
			&cli.IntFlag{
				Name:  "format",
				Value: replay.Format,
				Usage: "write replay format `N`; an older one is for an older build to read",
			},
			pokeFlag(),
			&cli.BoolFlag{
				Name:               "allow-partial",
				Usage:              "take a damaged replay as far as its last good tick",
				DisableDefaultText: true,
			},
			engineFlag(),
			timeoutFlag(engineTimeout),
			jsonFlag(),
		},
		Action: runRerecord,
	}
}

func runRerecord(c *cli.Context) error {
	if err := wantArgs(c, 1, 1); err != nil {
		return err
	}
	path, err := outputPath(c)
	if err != nil {
		return err
	}
	r, err := openReplay(c, c.Args().First())
	if err != nil {
		return err
	}
	defer r.Close()
	if r.Damage() != nil && !c.Bool("allow-partial") {
		return fmt.Errorf("%s: %w; use --allow-partial to take that much", c.Args().First(), r.Damage())
	}
	options, err := rerecordOptions(c, r)
	if err != nil {
		return err
	}
	bar := newProgress("recording", r.Ticks())
	options.Progress = func(ticks int) { _ = bar.Add(ticks) }
	var rules int
	err = writeRecording(path, func(w io.Writer) error {
		defer r.Close() // Windows cannot replace a file that is open
		return withDriver(c, kbot.Driver{}, func(d replay.Driver) error {
			err := replay.Rerecord(c.Context, w, r, d, options)
			rules = d.Rules()
			return err
		})
	})
	_ = bar.Finish()
	if err != nil {
		return err
	}
	if !r.Fresh() && !c.IsSet("engine") && !r.Header().Schema.SameLayout(sim.Schema()) {
		fmt.Fprintln(c.App.ErrWriter,
			"warning: it goes on from a stored state with other fields than this build's; those that it lacks "+
				"start at 0")
	}
	if c.Bool("json") {
		return printJSON(c, struct {
			Path  string `json:"path"`
			Ticks int64  `json:"ticks"`
			Rules int    `json:"rules"`
		}{path, r.Ticks(), rules})
	}
	fmt.Fprintf(c.App.Writer, "Recorded %s to %s, under rules revision %d.\n",
		words.Count(r.Ticks(), "tick"), path, rules)
	return nil
}

func rerecordOptions(c *cli.Context, r *replay.Reader) (o replay.RerecordOptions, err error) {
	o.Format = c.Int("format")
	if o.Format < 1 || o.Format > replay.Format {
		return o, usageError(c, fmt.Sprintf("--format is %d; want 1 to %d", o.Format, replay.Format))
	}
	if c.IsSet("evidence") {
		o.Evidence, err = replay.ParseEvidence(c.String("evidence"))
		if err != nil {
			return o, err
		}
	}
	schema := sim.Schema()
	if c.IsSet("engine") {
		schema = r.Header().Schema
	}
	o.Pokes, err = parsePokes(c, schema)
	if err != nil || !c.IsSet("game") {
		return o, err
	}
	layers, err := gameFolders(c.StringSlice("game"))
	if err != nil {
		return o, err
	}
	game, err := loadLayers(layers)
	if err != nil {
		return o, err
	}
	warnOfGame(c, game)
	o.Game, err = kbot.WithGame(r.Header(), game)
	return o, err
}
