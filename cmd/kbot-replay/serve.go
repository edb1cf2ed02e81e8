package main

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"slices"
	"strings"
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
		ArgsUsage: "SCENARIO...|FILE",
		Description: `Prints its ws:// URL, and runs until it is interrupted. A match opens when its
first client joins, and starts once its players have loaded; add ?match=ID to the
URL for another. Each is recorded to a replay in --dir. The scenario's bots play
their sides while those seats are free, and --ticks 0 lifts its time limit.
A plain GET of /matches lists the matches.
Given several scenarios, it lets whoever opens a match choose one.

Any token makes it private: whoever has none can see nothing. With --public, anyone
can watch every match and open more. Beyond loopback it needs one or the other.

Given a replay, it plays that to 'watch', which can pause, step, pace and seek.

Example:
   kbot-replay serve skirmish --dir matches --players 2`,
		Flags: slices.Concat([]cli.Flag{
			&cli.StringFlag{
				Name: "listen", Value: "127.0.0.1:8642", Usage: "listen on `ADDR`; port 0 picks a free one",
			},
			&cli.StringSliceFlag{
				Name: "origin", Usage: "let web pages from `HOST:PORT` connect, with * for anything; repeatable",
			},
			&cli.StringFlag{Name: "page", Usage: "serve the files of `DIR` at /, to anyone", TakesFile: true},
			&cli.Float64Flag{Name: "rate", Value: 1, Usage: "run at `X` times real time"},
			switchFlag("public", "let anyone spectate, observe and open matches"),
			switchFlag("private", "refuse to start without a token"),
			&cli.StringSliceFlag{
				Name: "token", Usage: "keep the next seat for `TOKEN`; give one for each side, or none",
			},
			&cli.StringFlag{Name: "spectator-token", Usage: "let `TOKEN` see all of a match"},
			&cli.IntFlag{Name: "matches-per-client", Value: 64, Usage: "let one address have `N` matches open"},
			&cli.StringFlag{Name: "tls-cert", Usage: "serve wss:// with the PEM certificate `FILE`", TakesFile: true},
			&cli.StringFlag{Name: "tls-key", Usage: "and its private key `FILE`", TakesFile: true},
			jsonFlag(),
		}, liveFlags()),
		Action: withArgs(1, anyNumber, serve),
	}
}

// liveFlags are the flags of serve that do not apply to a playback.
func liveFlags() []cli.Flag {
	return append([]cli.Flag{
		&cli.StringFlag{Name: "dir", Value: ".", Usage: "write replays and results to `DIR`", TakesFile: true},
		switchFlag("sandbox", "let players spawn and remove units, and control the clock"),
		switchFlag("no-observers", "refuse watch and other observers"),
		&cli.IntFlag{Name: "players", Usage: "start a match's clock once `N` seats are taken", DefaultText: "at once"},
		&cli.DurationFlag{
			Name: "load-timeout", Value: lockstep.DefaultLoadTimeout, Usage: "wait `TIME` for a player to load",
		},
		&cli.IntFlag{Name: "input-delay", Value: 3, Usage: "hold each order back for `N` ticks"},
		evidenceFlag(),
	}, sceneFlags()...)
}

func serve(c *cli.Context) error {
	tlsConfig, err := serverTLS(c)
	if err != nil {
		return err
	}
	options, err := hostOptions(c)
	if err != nil {
		return err
	}
	address, err := listenAddress(c)
	if err != nil {
		return err
	}
	if !options.MayListenOn(address) {
		return usageError(c, fmt.Sprintf("--listen %s is beyond loopback; keep strangers out with --token or "+
			"--spectator-token, or let anyone in with --public", c.String("listen")))
	}
	if c.IsSet("page") {
		page, err := openPage(c)
		if err != nil {
			return err
		}
		defer page.Close()
		options.Page = page.FS()
	}
	host, release, err := openHost(c, options)
	if err != nil {
		return err
	}
	defer release()
	listener, err := listen(c, address)
	if err != nil {
		return err
	}
	scheme := "ws://"
	if tlsConfig != nil {
		scheme, listener = "wss://", tls.NewListener(listener, tlsConfig)
	}
	if err := printAddress(c, scheme+listener.Addr().String()+"/"); err != nil {
		return err
	}
	if c.IsSet("page") {
		pageScheme := strings.Replace(scheme, "ws", "http", 1)
		fmt.Fprintf(c.App.ErrWriter, "the page is at %s%s/\n", pageScheme, listener.Addr())
	}
	warnOfClearTokens(c, address)
	server := &http.Server{
		Handler:           host,
		ErrorLog:          log.New(c.App.ErrWriter, "", log.Ltime),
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

func hasTokens(c *cli.Context) bool { return c.IsSet("token") || c.IsSet("spectator-token") }

func warnOfClearTokens(c *cli.Context, address *net.TCPAddr) {
	if !address.IP.IsLoopback() && hasTokens(c) && !c.IsSet("tls-cert") {
		warnf(c, "tokens cross the network in the clear; use --tls-cert and --tls-key")
	}
}

func hostOptions(c *cli.Context) (none lockstep.HostOptions, err error) {
	for _, flag := range []string{"rate", "input-delay", "matches-per-client"} {
		if c.Float64(flag) == 0 {
			return none, usageError(c, fmt.Sprintf("--%s 0 is out of range", flag))
		}
	}
	switch {
	case c.Duration("load-timeout") == 0:
		return none, usageError(c, "--load-timeout 0 is out of range")
	case c.IsSet("spectator-token") && c.String("spectator-token") == "":
		return none, usageError(c, "--spectator-token is empty")
	case c.Bool("private") && c.Bool("public"):
		return none, usageError(c, "--private does not go with --public")
	case c.Bool("private") && !hasTokens(c):
		return none, usageError(c, "a private host needs tokens; give --token or --spectator-token")
	}
	return lockstep.HostOptions{
		Public: c.Bool("public"), SpectatorToken: c.String("spectator-token"),
		MatchesPerClient: c.Int("matches-per-client"),
		Dir:              c.String("dir"), Evidence: replay.Evidence(c.String("evidence")),
		Sandbox: c.Bool("sandbox"), NoObservers: c.Bool("no-observers"),
		Players: c.Int("players"), Tokens: c.StringSlice("token"), LoadTimeout: c.Duration("load-timeout"),
		InputDelay: c.Int("input-delay"), Rate: c.Float64("rate"), Origins: c.StringSlice("origin"),
		Log: log.New(c.App.ErrWriter, "", log.Ltime),
	}, nil
}

// openHost returns the host of the scenarios or the replay that the arguments name, and a function to
// call after closing the host.
func openHost(c *cli.Context, options lockstep.HostOptions) (*lockstep.Host, func(), error) {
	name := c.Args().First()
	if info, err := os.Stat(name); err == nil && info.Mode().IsRegular() && !slices.Contains(scenario.Scenes(), name) {
		if r, err := openReplay(c, name); err == nil {
			host, err := openPlayback(c, name, r, options)
			return host, func() { r.Close() }, err
		} else if !errors.Is(err, replay.ErrNotReplay) {
			return nil, nil, err
		}
	}
	var offered []*scenario.Scenario
	for _, name := range c.Args().Slice() {
		s, err := openScenario(c, name)
		if err != nil {
			return nil, nil, err
		}
		offered = append(offered, s)
	}
	options.Others = offered[1:]
	host, err := lockstep.NewHost(offered[0], options)
	return host, func() {}, err
}

func openPlayback(c *cli.Context, path string, r *replay.Reader, options lockstep.HostOptions) (*lockstep.Host, error) {
	if c.NArg() > 1 {
		return nil, usageError(c, path+" is a replay, and a host that plays one back offers nothing else")
	}
	for _, flag := range liveFlags() {
		// A playback writes nothing and is always under its observers' control.
		if name := flag.Names()[0]; c.IsSet(name) && name != "dir" && name != "sandbox" {
			return nil, usageError(c, fmt.Sprintf("--%s is for a scenario, and %s is a replay", name, path))
		}
	}
	if damage := r.Damage(); damage != nil {
		warnf(c, "%s: %v; playing that much", path, damage)
	}
	host, err := lockstep.NewPlayback(r, options)
	if err != nil {
		return nil, replay.InFile(path, err)
	}
	return host, nil
}
