package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/lockstep"
	"github.com/kbot-replay/kbot-replay/replay/wire"
	"github.com/kbot-replay/kbot-replay/sim"
)

func joinCommand() *cli.Command {
	return &cli.Command{
		Name:      "join",
		Usage:     "play or spectate a live match, and explain a desync as it happens",
		ArgsUsage: "URL",
		Description: `Runs its own world in step with the host's, and compares every tick's hash. It
needs no game data. A bot plays, unless orders come from --scenario or --stdin.
In a full match it spectates, or fails if given --seat, --bot or orders.

At a desync it prints the report of diff, with the host as a, and keeps both
replays in a new folder desync-TICK. Then it exits 1: at once, or at the end if it
resyncs. It exits 2 if it fell so far behind that it skipped ticks. If it loses
the host, it exits 2 within 30 seconds and keeps what it has recorded.

Example:
   kbot-replay join ws://127.0.0.1:8642/ -o mine.rep --poke '200:unit[1].health+=-1'`,
		Flags: []cli.Flag{
			outputFlag("record the client's own replay to `FILE`"),
			&cli.Uint64Flag{Name: "ticks", Usage: "leave after running `N` ticks", DefaultText: "at the end"},
			switchFlag("spectate", "take no seat"),
			&cli.IntFlag{Name: "seat", Usage: "play side `N` and no other", DefaultText: "the first that is free"},
			&cli.StringFlag{
				Name: "token", DefaultText: "a random one",
				Usage: "take the seat of `TOKEN`, take it back, or get into a private host",
			},
			&cli.StringFlag{Name: "name", Usage: "go by `NAME` in replays and reports"},
			&cli.StringFlag{
				Name: "choose", DefaultText: "that of the match, or the host's first",
				Usage: "open a match of the host's scenario `NAME`",
			},
			trustFlag(),
			switchFlag("bot", "let the bot play, besides --scenario or --stdin"),
			&cli.StringFlag{
				Name: "scenario", TakesFile: true, Usage: "give this side's orders from the scenario `FILE`",
			},
			switchFlag("stdin", "give the orders on standard input, one JSON object a line"),
			&cli.StringFlag{Name: "on-desync", Value: "exit", Usage: "`ACTION` after the report: exit or resync"},
			&cli.StringFlag{
				Name: "dir", DefaultText: "beside -o, or here", TakesFile: true,
				Usage: "keep the evidence of a desync in `DIR`",
			},
			&cli.StringFlag{Name: "capture", Usage: "write every message to `FILE`", TakesFile: true},
			pokeFlag(), jsonFlag(),
		},
		Action: withArgs(1, 1, join),
	}
}

func join(c *cli.Context) error {
	options, err := clientOptions(c)
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancelCause(c.Context)
	defer stop(nil)
	player, err := newPlayer(c, stop)
	if err != nil {
		return err
	}
	options.Play = player.play
	var summary *lockstep.Summary
	var desynced *lockstep.Desync
	err = writeOptional(c, c.String("output"), func(record io.Writer) error {
		return writeOptional(c, c.String("capture"), func(capture io.Writer) (err error) {
			options.Record, options.Capture = record, capture
			player.client = lockstep.NewClient(c.Args().First(), options)
			summary, err = player.client.Run(ctx)
			desynced, _ = err.(*lockstep.Desync) //nolint:errorlint // if wrapped, a file has failed too
			switch {
			case err == nil || summary == nil:
				return err
			case desynced != nil || isInterrupt(c, err):
				return nil //nolint:nilerr // neither spoils the files, and both are reported below
			}
			return failedClient(c, summary, err)
		})
	})
	switch {
	case err != nil && summary != nil && summary.Verdict == replay.Diverged:
		return exitError{exitDiffers, err}
	case err != nil:
		return err
	case desynced != nil:
		return exitError{exitDiffers, desynced}
	}
	return cmp.Or(printSummary(c, summary), exitOfClient(summary))
}

func exitOfClient(s *lockstep.Summary) error {
	switch s.Verdict {
	case replay.Same:
		return nil
	case replay.Diverged:
		return errDiffers
	}
	return errors.New(s.Reason)
}

// isInterrupt reports whether an error says only that the user has stopped a client.
func isInterrupt(c *cli.Context, err error) bool {
	return c.Err() != nil && err == context.Cause(c.Context) //nolint:errorlint // a wrapped cause is a failure
}

// failedClient reports a client that has failed after it began to run. The error does not wrap the
// failure, so that writeRecording keeps the files whatever the cause.
func failedClient(c *cli.Context, s *lockstep.Summary, failure error) error {
	text := fmt.Sprintf("%v; ticks %d to %d were checked", failure, s.First, s.Last)
	if s.Resyncs > 0 {
		text += ", but for those skipped by " + words.Count(s.Resyncs, "resync")
	}
	if s.Desyncs > 0 {
		text += ", with " + words.Count(s.Desyncs, "desync")
	}
	if c.Bool("json") {
		_ = printJSON(c, struct { // run reports a failed write
			*lockstep.Summary
			Error string `json:"error"`
		}{s, failure.Error()})
	}
	return errors.New(text)
}

// writeOptional is writeRecording for a file that is optional. Without a path, write gets a nil writer.
func writeOptional(c *cli.Context, path string, write func(io.Writer) error) error {
	if path == "" {
		return write(nil)
	}
	return writeRecording(c, path, write)
}

func clientOptions(c *cli.Context) (o lockstep.ClientOptions, err error) {
	o.Token = c.String("token")
	o.Spectate = c.Bool("spectate")
	o.Name, o.Scenario = c.String("name"), c.String("choose")
	o.EvidenceDir = cmp.Or(c.String("dir"), filepath.Dir(c.String("output")))
	if c.IsSet("seat") {
		o.Seat = new(c.Int("seat"))
	}
	for _, flag := range []string{"seat", "bot", "scenario", "stdin"} {
		if o.Spectate && c.IsSet(flag) {
			return o, usageError(c, fmt.Sprintf("--%s is for a player, and --spectate takes no seat", flag))
		}
	}
	action := c.String("on-desync")
	if action != "exit" && action != "resync" {
		return o, usageError(c, fmt.Sprintf("--on-desync is exit or resync, not %q", action))
	}
	o.OnError = func(e *wire.Error) { warnf(c, "the host says: %v", e) }
	o.OnDesync = func(d *lockstep.Desync) bool {
		if d.Report != nil {
			_ = printReport(c, d.Report, false) // run reports a failed write
		}
		if action == "resync" {
			warnf(c, "%v; resyncing", d)
		}
		return action == "resync"
	}
	o.Ticks, err = tickValue(c, "ticks")
	if err != nil {
		return o, err
	}
	o.TLS, err = clientTLS(c)
	if err != nil {
		return o, err
	}
	o.Pokes, err = parsePokes(c, sim.Schema())
	return o, err
}

func printSummary(c *cli.Context, s *lockstep.Summary) error {
	if c.Bool("json") {
		return printJSON(c, s)
	}
	parts := []string{fmt.Sprintf("Ran %s, from tick %d to %d", words.Count(s.Ticks, "tick"), s.First, s.Last)}
	if s.Verdict == replay.Same {
		parts[0] += ", in step with the host"
	}
	for i, n := range []int{s.Desyncs, s.Resyncs, s.Reconnects} {
		if n > 0 {
			parts = append(parts, words.Count(n, []string{"desync", "resync", "reconnect"}[i]))
		}
	}
	fmt.Fprintf(c.App.Writer, "%s.%s\n", strings.Join(parts, "; "), matchOutcome(s.Result))
	if s.Result != nil && s.Result.Troubles() != "" {
		fmt.Fprintf(c.App.Writer, "By the host's account, %s.\n", s.Result.Troubles())
	}
	return nil
}

func matchOutcome(r *wire.Result) string {
	switch {
	case r == nil:
		return ""
	case r.Winner == nil:
		return fmt.Sprintf(" The match ended (%s).", r.Reason)
	case *r.Winner < 0:
		return " The match is a draw."
	}
	return fmt.Sprintf(" Team %d won.", *r.Winner)
}
