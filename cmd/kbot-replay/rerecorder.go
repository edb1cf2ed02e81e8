package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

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

// rerecorderFlags are the flags that a rerecorder reads.
func rerecorderFlags() []cli.Flag {
	return []cli.Flag{
		gameFlag(),
		allowLuaErrorsFlag(),
		switchFlag("afresh", "have bots play their matches anew, and not repeat their old orders"),
		switchFlag("allow-partial", "take a damaged replay as far as its last good tick"),
		jobsFlag("run `N` replays at once"),
		engineFlag(),
		timeoutFlag(engineTimeout),
		jsonFlag(),
	}
}

// rerecorder runs the orders of replays again, for the commands rerecord and changes.
type rerecorder struct {
	c        *cli.Context
	game     *defs.Game // nil keeps each file's own
	evidence replay.Evidence
	oldBuild *engine.Program
	bar      progress
}

func newRerecorder(c *cli.Context) (*rerecorder, error) {
	if c.Bool("afresh") && c.IsSet("engine") {
		return nil, usageError(c, "--afresh plays and records on this build, so it takes no --engine")
	}
	_, engineErr := engineOf(c, "engine") // reported once, and not for each file
	oldBuild, oldErr := engineOf(c, "engine-a")
	err := cmp.Or(engineErr, oldErr)
	re := &rerecorder{c: c, oldBuild: oldBuild, bar: newProgress("recording", growingTotal)}
	if err == nil && c.IsSet("evidence") {
		re.evidence, err = replay.ParseEvidence(c.String("evidence"))
	}
	if err == nil {
		re.game, err = gameOf(c)
	}
	return re, err
}

// rerecord writes a new recording of the replay at path.
func (re *rerecorder) rerecord(w io.Writer, path string) (*gate.Change, error) {
	return withDriver(re.c, kbot.Driver{}, func(d replay.Driver) (*gate.Change, error) {
		return gate.Changes(re.c.Context, w, path, gate.ChangeOptions{
			Driver: d, Afresh: re.c.Bool("afresh"), Expect: re.c.StringSlice("expect"), OldBuild: re.oldBuild,
			Recording: func(old *replay.Reader) (replay.RerecordOptions, error) { return re.options(path, old) },
		})
	})
}

func (re *rerecorder) options(path string, old *replay.Reader) (o replay.RerecordOptions, err error) {
	c := re.c
	if old.Damage() != nil && !c.Bool("allow-partial") {
		return o, replay.InFile(path, fmt.Errorf("%w; use --allow-partial to take that much", old.Damage()))
	}
	schema := sim.Schema()
	if c.IsSet("engine") {
		schema = old.Header().Schema
	}
	if old.Header().Engine == (kbot.Driver{}).Name() && !old.Fresh() && !old.Header().Schema.SameLayout(schema) {
		warnf(c, "%s goes on from a stored state with other fields than this build's; those that it lacks start at 0",
			words.OneLine(path))
	}
	re.bar.AddMax64(old.Ticks())
	o = replay.RerecordOptions{Evidence: re.evidence, KeepRules: c.Bool("keep-rules"), Progress: re.bar.add}
	o.Pokes, err = parsePokes(c, schema)
	if err == nil && re.game != nil {
		o.Symbols = kbot.EncodeSymbols(re.game)
		o.Game, err = kbot.WithGame(old.Header(), re.game)
	}
	return o, err
}

// fileChange is the result for one of many files.
type fileChange struct {
	*gate.Change
	Error string `json:"error,omitempty"`
	err   error
}

func (r fileChange) crashed() bool {
	_, crashed := errors.AsType[*replay.Crash](r.err)
	return crashed
}

// each calls run for every file, --jobs at a time. run may return both a change and an error.
func (re *rerecorder) each(files []string, run func(path string) (*gate.Change, error)) []fileChange {
	defer re.bar.finish()
	results := make([]fileChange, len(files))
	var jobs errgroup.Group
	jobs.SetLimit(re.c.Int("jobs"))
	for i, path := range files {
		jobs.Go(func() error {
			r := &results[i]
			r.err = re.c.Err()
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

// printChanges prints the table or its JSON, and then what went wrong.
func printChanges(c *cli.Context, results []fileChange) (err error) {
	var compared []*gate.Change
	for _, r := range results {
		if r.Ticks > 0 || r.err == nil {
			compared = append(compared, r.Change)
		}
	}
	switch {
	case c.Bool("json"):
		err = printJSON(c, map[string]any{"files": results})
	case compared != nil:
		err = gate.WriteChanges(c.App.Writer, compared...)
	}
	for _, r := range results {
		printChangeWarnings(c, r.Change)
		if r.err != nil && !errors.Is(r.err, context.Canceled) {
			fmt.Fprintf(c.App.ErrWriter, "%s: %s\n", words.OneLine(r.Path), r.Error)
		}
	}
	return err
}

func printChangeWarnings(c *cli.Context, r *gate.Change) {
	for _, warning := range r.Warnings {
		fmt.Fprintf(c.App.ErrWriter, "WARNING: %s: %s\n", words.OneLine(r.Path), warning)
	}
	if r.Unknown != "" {
		fmt.Fprintf(c.App.ErrWriter, "%s: cannot tell what has changed: %s\n", words.OneLine(r.Path), r.Unknown)
	}
}
