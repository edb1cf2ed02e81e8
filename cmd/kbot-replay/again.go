package main

// This file has what rerecord and changes share: running replays' orders again.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/schollz/progressbar/v3"
	"github.com/urfave/cli/v2"
	"golang.org/x/sync/errgroup"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/engine"
	"github.com/kbot-replay/kbot-replay/replay/gate"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
	"github.com/kbot-replay/kbot-replay/sim"
	"github.com/kbot-replay/kbot-replay/sim/defs"
)

// againFlags are read by newAgain.
func againFlags() []cli.Flag {
	return []cli.Flag{
		gameFlag(),
		&cli.BoolFlag{
			Name:               "afresh",
			Usage:              "have bots play their matches anew, and not repeat their old orders",
			DisableDefaultText: true,
		},
		&cli.BoolFlag{
			Name:               "allow-partial",
			Usage:              "take a damaged replay as far as its last good tick",
			DisableDefaultText: true,
		},
		jobsFlag("run `N` replays at once"),
		engineFlag(),
		timeoutFlag(engineTimeout),
		jsonFlag(),
	}
}

// again runs the orders of replays as the command line says.
type again struct {
	c        *cli.Context
	game     *defs.Game // nil keeps each file's
	evidence replay.Evidence
	oldBuild *engine.Program
	bar      *progressbar.ProgressBar
}

func newAgain(c *cli.Context) (a *again, err error) {
	if c.Bool("afresh") && c.IsSet("engine") {
		return nil, usageError(c, "--afresh plays and records on this build, so it takes no --engine")
	}
	if _, err := engineOf(c); err != nil {
		return nil, err
	}
	a = &again{c: c, bar: newProgress("recording", 1)} // one more than all the ticks
	if c.IsSet("evidence") {
		a.evidence, err = replay.ParseEvidence(c.String("evidence"))
	}
	if err == nil && c.IsSet("game") {
		a.game, err = gameOf(c)
	}
	return a, err
}

// rerecord writes a new recording of the file at a path.
func (a *again) rerecord(w io.Writer, path string) (result *gate.Change, err error) {
	err = withDriver(a.c, kbot.Driver{}, func(d replay.Driver) (err error) {
		result, err = gate.Changes(a.c.Context, w, path, gate.ChangeOptions{
			Driver: d, Afresh: a.c.Bool("afresh"), Expect: a.c.StringSlice("expect"), OldBuild: a.oldBuild,
			Recording: func(old *replay.Reader) (replay.RerecordOptions, error) { return a.options(path, old) },
		})
		return err
	})
	return result, err
}

func (a *again) options(path string, old *replay.Reader) (o replay.RerecordOptions, err error) {
	c := a.c
	if old.Damage() != nil && !c.Bool("allow-partial") {
		return o, replay.InFile(path, fmt.Errorf("%w; use --allow-partial to take that much", old.Damage()))
	}
	schema := sim.Schema()
	if c.IsSet("engine") {
		schema = old.Header().Schema
	}
	if old.Header().Engine == (kbot.Driver{}).Name() && !old.Fresh() && !old.Header().Schema.SameLayout(schema) {
		fmt.Fprintf(c.App.ErrWriter, "warning: %s goes on from a stored state with other fields than this build's; "+
			"those that it lacks start at 0\n", words.OneLine(path))
	}
	a.bar.AddMax64(old.Ticks())
	o = replay.RerecordOptions{Evidence: a.evidence, KeepRules: c.Bool("keep-rules")}
	o.Progress = func(ticks int) { _ = a.bar.Add(ticks) }
	o.Pokes, err = parsePokes(c, schema)
	if err == nil && a.game != nil {
		o.Game, err = kbot.WithGame(old.Header(), a.game)
	}
	return o, err
}

// againResult is what became of one file.
type againResult struct {
	*gate.Change
	Error string `json:"error,omitempty"`
	err   error
}

func (r againResult) crashed() bool {
	_, crashed := errors.AsType[*replay.Crash](r.err)
	return crashed
}

// each has the jobs run some files. A run may return a result beside its error.
func (a *again) each(files []string, run func(path string) (*gate.Change, error)) []againResult {
	defer a.bar.Finish() //nolint:errcheck // it only draws
	results := make([]againResult, len(files))
	var jobs errgroup.Group
	jobs.SetLimit(a.c.Int("jobs"))
	for i, path := range files {
		jobs.Go(func() error {
			r := &results[i]
			r.err = a.c.Err()
			if r.err == nil {
				r.Change, r.err = run(path)
			}
			r.Change = cmp.Or(r.Change, &gate.Change{Path: path})
			if r.err != nil {
				r.Error = strings.TrimPrefix(r.err.Error(), path+": ")
			}
			return nil
		})
	}
	_ = jobs.Wait() // each result has its own error
	return results
}

// printAgain prints the table or its JSON, and then what went wrong.
func printAgain(c *cli.Context, results []againResult) (err error) {
	var compared []*gate.Change
	for _, r := range results {
		if r.Ticks > 0 || r.err == nil {
			compared = append(compared, r.Change)
		}
	}
	switch {
	case c.Bool("json"):
		err = printJSON(c, struct {
			Files []againResult `json:"files"`
		}{results})
	case compared != nil:
		err = gate.WriteChanges(c.App.Writer, compared)
	}
	for _, r := range results {
		printTroubles(c, r.Change)
		if r.err != nil && !errors.Is(r.err, context.Canceled) {
			fmt.Fprintf(c.App.ErrWriter, "%s: %s\n", words.OneLine(r.Path), r.Error)
		}
	}
	return err
}

func printTroubles(c *cli.Context, r *gate.Change) {
	for _, warning := range r.Warnings {
		fmt.Fprintf(c.App.ErrWriter, "WARNING: %s: %s\n", words.OneLine(r.Path), warning)
	}
	if r.Unknown != "" {
		fmt.Fprintf(c.App.ErrWriter, "%s: cannot tell what has changed: %s\n", words.OneLine(r.Path), r.Unknown)
	}
}

// findReplays lists the files that the arguments name, with the replays under those that are folders.
func findReplays(c *cli.Context) ([]string, error) {
	files, _, err := gate.Find(c.Args().Slice())
	return files, err
}
