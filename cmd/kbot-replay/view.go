package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/view"
	"github.com/kbot-replay/kbot-replay/replay/why"
)

func viewCommand() *cli.Command {
	return &cli.Command{
		Name:      "view",
		Usage:     "watch a match, or see where two part, in a browser",
		ArgsUsage: "A [B]",
		Description: `It serves a page with the map, a timeline and every row at every tick, prints its
address and opens it. A and B are replays, dumps or wire captures, as for diff.
With two, it opens at the first tick that differs. Ctrl-C stops it.
Beyond loopback the address holds a secret, without which nothing can be seen.

Example:
   kbot-replay view x86.rep arm.rep --engine-b 'qemu-aarch64 ./kbot-replay-arm64'`,
		Flags: slices.Concat([]cli.Flag{
			&cli.StringFlag{Name: "listen", Value: "127.0.0.1:0", Usage: "listen on `ADDR`; port 0 picks a free one"},
			switchFlag("no-open", "do not open a browser"),
			&cli.StringFlag{Name: "why", Usage: "also show the output of why --json in `FILE`", TakesFile: true},
			&cli.StringFlag{
				Name:        "position",
				DefaultText: "x and z, x and y, pos.x and the like",
				Usage:       "place rows on the map by the fields `EAST,SOUTH`",
			},
			engineFlag(),
			&cli.StringFlag{Name: "engine-a", Usage: "run A on the build that `CMD` starts"},
			&cli.StringFlag{Name: "engine-b", Usage: "run B on the build that `CMD` starts"},
			timeoutFlag(engineTimeout),
		}, fieldFlags(), logFlags(), []cli.Flag{jsonFlag()}),
		Action: withArgs(1, 2, runView),
	}
}

func runView(c *cli.Context) error {
	options, err := viewOptions(c)
	if err != nil {
		return err
	}
	address, err := listenAddress(c)
	if err != nil {
		return err
	}
	listener, err := listen(c, address)
	if err != nil {
		return err
	}
	options.Host, _, _ = net.SplitHostPort(c.String("listen"))
	options.Ready = func(url string) error { return announce(c, url) }
	return view.Serve(c.Context, listener, c.Args().Slice(), options)
}

func viewOptions(c *cli.Context) (o view.Options, err error) {
	engine, engineErr := commandLine(c, "engine")
	o.Options, err = diffOptions(c)
	if err := cmp.Or(engineErr, err); err != nil {
		return o, err
	}
	if o.EngineA == nil {
		o.EngineA = engine
	}
	if o.EngineB == nil {
		o.EngineB = engine
	}
	east, south, _ := strings.Cut(c.String("position"), ",")
	o.Position = [2]string{strings.TrimSpace(east), strings.TrimSpace(south)}
	switch {
	case c.IsSet("position") && slices.Contains(o.Position[:], ""):
		return o, usageError(c, "--position wants two fields, such as pos.x,pos.y")
	case c.NArg() == 1 && slices.ContainsFunc([]string{"engine-b", "ignore", "only"}, c.IsSet):
		return o, usageError(c, "--engine-b, --ignore and --only are for two files")
	case c.IsSet("why"):
		o.Why, err = readWhy(c.String("why"))
	}
	return o, err
}

// readWhy reads what why --json has printed, also in UTF-16, as PowerShell saves it.
func readWhy(path string) (*why.Report, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, replay.InFile(path, err)
	}
	defer file.Close()
	report := new(why.Report)
	err = json.NewDecoder(transform.NewReader(file, unicode.BOMOverride(transform.Nop))).Decode(report)
	if err == nil && report.Trials == nil {
		err = errors.New(`it has no "trials"`)
	}
	if err != nil {
		return nil, fmt.Errorf("%s is not the output of why --json: %w", path, err)
	}
	return report, nil
}

// announce prints the page's address, and opens it.
func announce(c *cli.Context, address string) error {
	if err := printAddress(c, address); err != nil || c.Bool("no-open") {
		return err
	}
	go func() { // some browsers do not return until their window is closed
		if err := browser(address).Run(); err != nil {
			warnf(c, "no browser opened (%v); open that address in one", err)
		}
	}()
	return nil
}

// browser returns the command that opens an address in the user's browser.
func browser(address string) *exec.Cmd {
	switch {
	case os.Getenv("BROWSER") != "":
		return exec.Command(os.Getenv("BROWSER"), address)
	case runtime.GOOS == "darwin":
		return exec.Command("open", address)
	case runtime.GOOS == "windows":
		return exec.Command("rundll32", "url.dll,FileProtocolHandler", address)
	}
	return exec.Command("xdg-open", address)
}
