package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/replay/feed"
	"github.com/kbot-replay/kbot-replay/replay/wire"
	"github.com/kbot-replay/kbot-replay/sim"
)

const defaultTopic = "unit:side,x,z,heading,health@100ms"

func watchCommand() *cli.Command {
	return &cli.Command{
		Name:      "watch",
		Usage:     "follow a live match or a playback without running it",
		ArgsUsage: "URL",
		Description: `Shows live tables on a terminal, and prints JSON lines in a pipe. A topic is
clock, hash, end, orders, events or desync, or a table of the state:

   TABLE[:FIELD[/STEP],...][@INTERVAL]    as in  unit:x/1,z/1,health@100ms

In a playback on a terminal, space pauses, . steps, + and - change the rate,
< and > seek by ten seconds, and q quits.

Example:
   kbot-replay watch ws://127.0.0.1:8642/ --topic events --follow 'unit[17]' --radius 500`,
		Flags: []cli.Flag{
			&cli.StringSliceFlag{Name: "topic", Usage: "claim `TOPIC`; repeatable", DefaultText: defaultTopic},
			&cli.StringFlag{Name: "follow", Usage: "follow the unit `ROW` on the fast lane"},
			&cli.StringFlag{
				Name: "radius", Value: "500", Usage: "with its nearest 12 neighbours within `N` world units",
			},
			&cli.Uint64Flag{Name: "ticks", Usage: "stop once `N` ticks have passed", DefaultText: "at the end"},
			&cli.StringFlag{Name: "token", Usage: "see only what the seat of `TOKEN` sees, or get into a private host"},
			trustFlag(),
			&cli.Uint64Flag{Name: "seek", Usage: "take a playback to `TICK`", DefaultText: "where it is"},
			&cli.Float64Flag{Name: "rate", Usage: "run a playback at `X` times real time", DefaultText: "as it runs"},
			jsonFlag(),
		},
		Action: withArgs(1, 1, watch),
	}
}

// errWatchDone ends a watch normally.
var errWatchDone = errors.New("done")

// display is where watch puts updates.
type display interface {
	table(topic string, u feed.Update[feed.Table])
	value(topic string, u feed.Update[json.RawMessage])
	lane(u feed.Update[feed.Lane])
	warn(err error)
}

func watch(c *cli.Context) error {
	tlsConfig, err := clientTLS(c)
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancelCause(c.Context)
	defer stop(nil)
	var out display = jsonLines{c, stop}
	options := feed.ClientOptions{Token: c.String("token"), TLS: tlsConfig}
	options.OnError = func(err error) {
		// A refusal of what a flag asks for ends the watch. A refusal of a key press does not.
		_, interactive := out.(*screen)
		if e, ok := errors.AsType[*wire.Error](err); ok && e.About != "" &&
			(e.About != wire.TypeControl || !interactive) {
			stop(e)
		} else {
			out.warn(err)
		}
	}
	client := feed.NewClient(c.Args().First(), options)
	if isTerminal(os.Stdout) && !c.Bool("json") {
		s := newScreen(c, client, stop)
		defer s.close()
		out = s
	}
	if err := subscribe(c, client, out, stop); err != nil {
		return err
	}
	var reached *uint32
	feed.ClockTopic.Claim(client, func(u feed.Update[feed.Clock]) { reached = &u.Tick })
	switch err := client.Run(ctx); {
	case err == nil || errors.Is(err, errWatchDone) || isInterrupt(c, err):
		return nil
	case reached != nil && errors.Is(ctx.Err(), c.Err()): // the connection failed; no flag was refused
		return fmt.Errorf("%s; the match was followed up to tick %d", err.Error(), *reached)
	default:
		return err
	}
}

// subscribe makes the claims and gives the controls that the flags ask for.
func subscribe(c *cli.Context, client *feed.Client, out display, stop context.CancelCauseFunc) error {
	topics := c.StringSlice("topic")
	if len(topics) == 0 && !c.IsSet("follow") {
		topics = []string{defaultTopic}
	}
	schema := sim.Schema()
	for i, topic := range topics {
		switch name := topic[:strings.IndexAny(topic+":", ":@")]; {
		case slices.Contains(topics[:i], topic):
		case schema.Index(name) >= 0:
			client.ClaimTable(topic, func(u feed.Update[feed.Table]) { out.table(topic, u) })
		case topic != feed.LaneTopic.Name:
			feed.Topic[json.RawMessage]{Name: topic}.Claim(client, func(u feed.Update[json.RawMessage]) {
				out.value(topic, u)
			})
		case !c.IsSet("follow"):
			return usageError(c, "the topic lane needs a unit; use --follow")
		}
	}
	if err := applyTimeFlags(c, client, stop); err != nil {
		return err
	}
	// A user at a keyboard may seek back from the end of a playback, so watch stays open then.
	if s, ok := out.(*screen); !ok || !s.keyboard {
		feed.EndTopic.Claim(client, func(u feed.Update[feed.End]) {
			if u.Value.Over {
				stop(errWatchDone)
			}
		})
	}
	return followUnit(c, client, out)
}

// applyTimeFlags acts on --seek, --rate and --ticks.
func applyTimeFlags(c *cli.Context, client *feed.Client, stop context.CancelCauseFunc) error {
	ticks, ticksErr := tickValue(c, "ticks")
	start, err := tickValue(c, "seek")
	err = errors.Join(err, ticksErr)
	if err == nil && c.IsSet("seek") {
		err = client.Control(wire.Control{Action: wire.Seek, Tick: start})
	}
	if err == nil && c.IsSet("rate") {
		err = client.Control(wire.Control{Action: wire.Pace, Rate: c.Float64("rate")})
	}
	if c.IsSet("ticks") {
		// Every tick has a hash, and it comes after that tick's tables.
		counting := false
		feed.HashTopic.Claim(client, func(u feed.Update[wire.Hash]) {
			if !counting && (u.Tick == start || !c.IsSet("seek")) {
				counting, start = true, u.Tick
			}
			if counting && int64(u.Tick)-int64(start) >= int64(ticks) {
				stop(errWatchDone)
			}
		})
	}
	return err
}

// followUnit acts on --follow and --radius.
func followUnit(c *cli.Context, client *feed.Client, out display) error {
	if !c.IsSet("follow") {
		if c.IsSet("radius") {
			return usageError(c, "--radius needs --follow")
		}
		return nil
	}
	row, err := sim.Schema().ParsePath(c.String("follow"))
	if err != nil {
		return usageError(c, fmt.Sprintf("--follow: %v", err))
	}
	if row.Table != "unit" || row.Field != "" || row.ID.Root() == 0 {
		return usageError(c, fmt.Sprintf("--follow takes a unit, such as 'unit[17]', not %s", row))
	}
	radius, err := fixed.ParseWide(c.String("radius"))
	if err != nil || radius < 0 {
		return usageError(c, fmt.Sprintf("--radius %q is not a distance", c.String("radius")))
	}
	feed.LaneTopic.Claim(client, out.lane)
	return feed.FocusTopic.Send(client, feed.Focus{Unit: row.ID.Root(), Radius: radius.Narrow()})
}

// jsonLines is the display in a pipe.
type jsonLines struct {
	c    *cli.Context
	stop context.CancelCauseFunc
}

func (l jsonLines) table(topic string, u feed.Update[feed.Table])      { printUpdate(l, topic, u) }
func (l jsonLines) value(topic string, u feed.Update[json.RawMessage]) { printUpdate(l, topic, u) }
func (l jsonLines) lane(u feed.Update[feed.Lane])                      { printUpdate(l, feed.LaneTopic.Name, u) }
func (l jsonLines) warn(err error)                                     { warnf(l.c, "%v", err) }

func printUpdate[T any](l jsonLines, topic string, u feed.Update[T]) {
	line := struct {
		Topic string `json:"topic"`
		Tick  uint32 `json:"tick"`
		Sent  int64  `json:"sent,omitempty"`
		Value T      `json:"value"`
	}{topic, u.Tick, max(u.Sent.UnixMilli(), 0), u.Value}
	if err := printJSON(l.c, line); err != nil {
		l.stop(err)
	}
}
