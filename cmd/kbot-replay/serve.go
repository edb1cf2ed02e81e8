package main

import (
	"cmp"
	"errors"
	"fmt"
	"log"
	"net/http"
	"os"
	"slices"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/lockstep"
	"github.com/kbot-replay/kbot-replay/replay/scenario"
)

func serveCommand() *cli.Command {
	return &cli.Command{
		Name:      "serve",
		Usage:     "host live matches, or play a replay back to observers",
		ArgsUsage: "SCENARIO|FILE",
		Description: `Prints its ws:// URL, and runs until it is interrupted. A match starts when its
first client joins; add ?match=ID to the URL for another. Each is recorded to a
replay in --dir. The scenario's bots play their sides while those seats are free,
and --ticks 0 lifts its time limit. A plain GET of the URL lists the matches.

Given a replay, it plays that to 'watch', which can pause, step, pace and seek.

Example:
   kbot-replay serve skirmish --dir matches --players 2`,
		Flags: slices.Concat([]cli.Flag{
			&cli.StringFlag{
				Name:  "listen",
				Value: "127.0.0.1:8642",
				Usage: "listen on `ADDR`; port 0 picks a free one",
			},
			&cli.StringSliceFlag{
				Name:  "origin",
				Usage: "let web pages from `HOST:PORT` connect, with * for anything; repeatable",
			},
			&cli.Float64Flag{Name: "rate", Value: 1, Usage: "run at `X` times real time"},
			jsonFlag(),
		}, liveFlags()),
		Action: serve,
	}
}

// liveFlags are those of serve that mean nothing for a playback.
func liveFlags() []cli.Flag {
	return append([]cli.Flag{
		&cli.StringFlag{Name: "dir", Value: ".", Usage: "write replays and results to `DIR`", TakesFile: true},
		&cli.BoolFlag{
			Name:               "sandbox",
			Usage:              "let players spawn and remove units, and control the clock",
			DisableDefaultText: true,
		},
		&cli.BoolFlag{Name: "no-observers", Usage: "refuse watch and other observers", DisableDefaultText: true},
		&cli.IntFlag{Name: "players", Usage: "start a match's clock once `N` seats are taken", DefaultText: "at once"},
		&cli.StringSliceFlag{Name: "token", Usage: "keep the next seat for `TOKEN`; give one for each side, or none"},
		&cli.IntFlag{Name: "input-delay", Value: 3, Usage: "hold each order back for `N` ticks"},
		evidenceFlag(),
	}, sceneFlags()...)
}

func serve(c *cli.Context) error {
	if err := wantArgs(c, 1, 1); err != nil {
		return err
	}
	host, release, err := openHost(c, c.Args().First())
	if err != nil {
		return err
	}
	defer release()
	listener, err := listen(c)
	if err != nil {
		return err
	}
	if err := printAddress(c, "ws://"+listener.Addr().String()+"/"); err != nil {
		return err
	}
	server := &http.Server{
		Handler:           host,
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       time.Minute,
		MaxHeaderBytes:    16 << 10,
	}
	stopped := make(chan error, 1)
	go func() { stopped <- server.Serve(listener) }()
	select {
	case <-c.Done():
	case err = <-stopped:
	}
	return cmp.Or(err, host.Close(), server.Close())
}

// openHost returns the host of a scenario or a replay, and what to call after closing it.
func openHost(c *cli.Context, name string) (host *lockstep.Host, release func(), err error) {
	for _, flag := range []string{"rate", "input-delay"} {
		if c.Float64(flag) == 0 {
			return nil, nil, usageError(c, fmt.Sprintf("--%s 0 is out of range", flag))
		}
	}
	options := lockstep.HostOptions{
		Dir: c.String("dir"), Evidence: replay.Evidence(c.String("evidence")),
		Sandbox: c.Bool("sandbox"), NoObservers: c.Bool("no-observers"),
		Players: c.Int("players"), Tokens: c.StringSlice("token"),
		InputDelay: c.Int("input-delay"), Rate: c.Float64("rate"), Origins: c.StringSlice("origin"),
		Log: log.New(c.App.ErrWriter, "", log.Ltime),
	}
	if info, err := os.Stat(name); err == nil && info.Mode().IsRegular() && !slices.Contains(scenario.Scenes(), name) {
		if r, err := openReplay(c, name); err == nil {
			host, err = openPlayback(c, name, r, options)
			return host, func() { r.Close() }, err
		} else if !errors.Is(err, replay.ErrNotReplay) {
			return nil, nil, err
		}
	}
	s, err := openScenario(c, name)
	if err == nil {
		host, err = lockstep.NewHost(s, options)
	}
	return host, func() {}, err
}

func openPlayback(c *cli.Context, path string, r *replay.Reader, options lockstep.HostOptions) (*lockstep.Host, error) {
	for _, flag := range liveFlags() {
		// A playback writes nothing and is always under its observers' control.
		if name := flag.Names()[0]; c.IsSet(name) && name != "dir" && name != "sandbox" {
			return nil, usageError(c, fmt.Sprintf("--%s is for a scenario, and %s is a replay", name, path))
		}
	}
	if damage := r.Damage(); damage != nil {
		fmt.Fprintf(c.App.ErrWriter, "warning: %s: %v; playing that much\n", path, damage)
	}
	host, err := lockstep.NewPlayback(r, options)
	if err != nil {
		return nil, replay.InFile(path, err)
	}
	return host, nil
}
