package main

// This file has the flags that several commands share. Each is followed by the function that reads it.

import (
	"cmp"
	"fmt"
	"math"
	"runtime"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/desync"
	"github.com/kbot-replay/kbot-replay/replay/engine"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// switchFlag returns a flag that takes no value, and is off by default.
func switchFlag(name, usage string) cli.Flag {
	return &cli.BoolFlag{Name: name, Usage: usage, DisableDefaultText: true}
}

func jsonFlag() cli.Flag { return switchFlag("json", "print JSON") }
func allFlag() cli.Flag  { return switchFlag("all", "print the whole report, however long") }

func htmlFlag() cli.Flag {
	return &cli.StringFlag{Name: "html", Usage: "also write the report as a web page to `FILE`", TakesFile: true}
}

func jobsFlag(usage string) cli.Flag {
	return &cli.IntFlag{
		Name: "jobs", Aliases: []string{"j"}, Value: runtime.GOMAXPROCS(0), DefaultText: "one a core", Usage: usage,
		Action: func(c *cli.Context, jobs int) error {
			if jobs < 1 {
				return usageError(c, "--jobs must be at least 1")
			}
			return nil
		},
	}
}

func timeoutFlag(byDefault time.Duration) cli.Flag {
	return &cli.DurationFlag{
		Name:  "timeout",
		Value: byDefault,
		Usage: "stop an engine that has not answered after `TIME`, such as 30s; 0 never does",
		Action: func(c *cli.Context, timeout time.Duration) error {
			if timeout < 0 {
				return usageError(c, "--timeout must not be negative")
			}
			return nil
		},
	}
}

const evidenceUsage = "`LEVEL` of what to store for each tick: hash, fields or full"

func evidenceFlag() cli.Flag {
	return &cli.StringFlag{Name: "evidence", Value: string(replay.EvidenceFields), Usage: evidenceUsage}
}

func outputFlag(usage string) cli.Flag {
	return &cli.StringFlag{Name: "output", Aliases: []string{"o"}, Usage: usage, TakesFile: true}
}

// outputPath reads an outputFlag that is required.
func outputPath(c *cli.Context) (string, error) {
	if c.String("output") == "" {
		return "", usageError(c, "say which file to write with -o")
	}
	return c.String("output"), nil
}

const lastTick = math.MaxUint32

// tickValue reads a cli.Uint64Flag that holds a tick or a number of ticks.
func tickValue(c *cli.Context, flag string) (uint32, error) {
	if n := c.Uint64(flag); n > lastTick {
		return 0, usageError(c, fmt.Sprintf("--%s %d is out of range", flag, n))
	}
	return uint32(c.Uint64(flag)), nil
}

// optionalTick is like tickValue, but returns nil for a flag that is not set.
func optionalTick(c *cli.Context, flag string) (*uint32, error) {
	if !c.IsSet(flag) {
		return nil, nil
	}
	tick, err := tickValue(c, flag)
	return &tick, err
}

func rangeFlags() []cli.Flag {
	return []cli.Flag{
		&cli.Uint64Flag{Name: "from", DefaultText: "the first", Usage: "start at tick `N`"},
		&cli.Uint64Flag{Name: "to", Value: lastTick, DefaultText: "the last", Usage: "end with tick `N`"},
	}
}

func rangeOf(c *cli.Context) (from, to uint32, err error) {
	from, fromErr := tickValue(c, "from")
	to, toErr := tickValue(c, "to")
	return from, to, cmp.Or(fromErr, toErr)
}

func pokeFlag() cli.Flag {
	const usage = "plant a fault, with a `SPEC` of TICK:PATH=N or TICK:PATH+=N; repeatable"
	return &cli.StringSliceFlag{Name: "poke", Usage: usage}
}

func parsePokes(c *cli.Context, schema state.Schema) (pokes replay.Pokes, err error) {
	for _, text := range c.StringSlice("poke") {
		poke, err := replay.ParsePoke(schema, text)
		if err != nil {
			return nil, err
		}
		pokes = append(pokes, poke)
	}
	return pokes, nil
}

func fieldFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringSliceFlag{Name: "ignore", Usage: "do not compare the fields that `GLOB` matches; repeatable"},
		&cli.StringSliceFlag{Name: "only", Usage: "compare only the fields that `GLOB` matches; repeatable"},
	}
}

func fieldsOf(c *cli.Context) replay.Fields {
	return replay.Fields{Ignore: c.StringSlice("ignore"), Only: c.StringSlice("only")}
}

// logFlags say how another game's dump is parsed.
func logFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{
			Name: "tick-key", DefaultText: "one such as tick or frame", Usage: "a dump has its tick in `KEY`",
		},
		&cli.StringFlag{Name: "id-key", DefaultText: "id", Usage: "the rows of a dump have their ids in `KEY`"},
		&cli.StringFlag{
			Name:  "tick-pattern",
			Usage: "find a line's tick with `RE`, whose group tick is decimal, or whose group hex is hexadecimal",
		},
		&cli.StringSliceFlag{Name: "skip", Usage: "leave out a dump's lines that match `RE`", KeepSpace: true},
		&cli.StringSliceFlag{Name: "mask", Usage: "leave out a dump's text that matches `RE`", KeepSpace: true},
		switchFlag("rollback", "only the last writing of a dump's tick counts"),
		&cli.IntFlag{
			Name: "pass", DefaultText: "all", Usage: "where a dump's ticks go back, read only its run `N`, from 1",
		},
	}
}

func logsOf(c *cli.Context) (desync.Keys, desync.Logs) {
	return desync.Keys{Tick: c.String("tick-key"), ID: c.String("id-key")}, desync.Logs{
		TickPattern: c.String("tick-pattern"), Skip: c.StringSlice("skip"), Mask: c.StringSlice("mask"),
		Rollback: c.Bool("rollback"), Pass: c.Int("pass"),
	}
}

// diffOptions reads the fieldFlags, the logFlags, --engine-a, --engine-b and --timeout.
func diffOptions(c *cli.Context) (desync.Options, error) {
	engineA, errA := commandLine(c, "engine-a")
	engineB, errB := commandLine(c, "engine-b")
	keys, logs := logsOf(c)
	return desync.Options{
		Driver: kbot.Driver{}, EngineA: engineA, EngineB: engineB, Timeout: c.Duration("timeout"),
		Fields: fieldsOf(c), Keys: keys, Logs: logs,
	}, cmp.Or(errA, errB)
}

// engineTimeout is how long an engine in another process has for each answer, by default.
const engineTimeout = time.Minute

func engineFlag() cli.Flag {
	return &cli.StringFlag{Name: "engine", Usage: "run the engine that `CMD` starts, in place of the built-in one"}
}

// engineOf reads --timeout, and a flag that holds an engine's command line. It returns nil if that is not set.
func engineOf(c *cli.Context, flag string) (*engine.Program, error) {
	command, err := commandLine(c, flag)
	if command == nil {
		return nil, err
	}
	program := &engine.Program{Command: command, Timeout: c.Duration("timeout")}
	if program.Timeout == 0 && !c.IsSet("timeout") { // the --timeout of shrink has no default
		program.Timeout = engineTimeout
	}
	return program, nil
}

// withDriver calls use with the driver of --engine, or else with the built-in one.
func withDriver[T any](c *cli.Context, builtIn replay.Driver, use func(replay.Driver) (T, error)) (T, error) {
	var result T
	program, err := engineOf(c, "engine")
	switch {
	case err != nil:
		return result, err
	case program == nil:
		return use(builtIn)
	}
	err = program.Use(c.Context, func(d replay.Driver) (err error) {
		result, err = use(d)
		return err
	})
	return result, err
}
