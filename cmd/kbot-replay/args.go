package main

import (
	"fmt"
	"math"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/desync"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// flagsFirst moves a command's flags ahead of its arguments, because cli stops
// reading flags at the first argument. Whatever follows "--" is an argument.
func flagsFirst(commands []*cli.Command, args []string) ([]string, error) {
	var command *cli.Command
	path := 1
	for ; path < len(args); path++ {
		i := slices.IndexFunc(commands, func(c *cli.Command) bool { return c.HasName(args[path]) })
		if i < 0 {
			break
		}
		command, commands = commands[i], commands[i].Subcommands
	}
	if command == nil || len(commands) > 0 || args[len(args)-1] == completionRequest && !slices.Contains(args, "--") {
		return args, nil
	}
	flags, plain := slices.Clone(args[:path]), []string{"--"}
	for rest := args[path:]; len(rest) > 0; {
		arg := rest[0]
		name, value, joined := strings.Cut(arg, "=")
		flag := valuedFlag(command, strings.TrimLeft(name, "-"))
		rest = rest[1:]
		switch {
		case arg == "--":
			plain, rest = append(plain, rest...), nil
		case arg == "-h" || arg == "--help":
			return append(args[:path:path], arg), nil
		case len(arg) < 2 || arg[0] != '-':
			plain = append(plain, arg)
		case flag == nil && attachedValue.MatchString(arg) && valuedFlag(command, arg[1:2]) != nil:
			flags = append(flags, arg[:2], decimal(valuedFlag(command, arg[1:2]), arg[2:]))
		case flag == nil:
			flags = append(flags, arg)
		case joined:
			flags = append(flags, name+"="+decimal(flag, value))
		case len(rest) == 0:
			return nil, fmt.Errorf("%s needs a value", arg)
		default:
			flags, rest = append(flags, arg, decimal(flag, rest[0])), rest[1:]
		}
	}
	return append(flags, plain...), nil
}

// attachedValue matches -j4, as make takes it, and -Idir, as C compilers do. Any other
// such word is more likely a misspelt flag.
var attachedValue = regexp.MustCompile(`^-(j\d+$|I.)`)

// valuedFlag returns the named flag if it takes a value, and otherwise nil.
func valuedFlag(command *cli.Command, name string) cli.Flag {
	for _, f := range command.Flags {
		if valued, ok := f.(cli.DocGenerationFlag); ok && valued.TakesValue() && slices.Contains(f.Names(), name) {
			return f
		}
	}
	return nil
}

var leadingZeros = regexp.MustCompile(`^0+(\d)`)

// decimal keeps a padded number, such as --tick 0200, from being read as octal.
func decimal(flag cli.Flag, value string) string {
	switch flag.(type) {
	case *cli.IntFlag, *cli.Int64Flag, *cli.UintFlag, *cli.Uint64Flag:
		return leadingZeros.ReplaceAllString(value, "$1")
	}
	return value
}

// usageError says what is wrong with a command line, and where to read more.
func usageError(c *cli.Context, problem string) error {
	//nolint:staticcheck // the last line is a sentence for the user
	return fmt.Errorf("%s\nSee '%s --help'.", problem, c.Command.HelpName)
}

var badValue = regexp.MustCompile(`^invalid value (".*") for flag -(\S+): parse error$`)

func flagError(c *cli.Context, err error, _ bool) error {
	name, unknown := strings.CutPrefix(err.Error(), "flag provided but not defined: -")
	if !unknown {
		return usageError(c, badValue.ReplaceAllString(err.Error(), "--$2 cannot be $1"))
	}
	var known []string
	for _, f := range c.Command.Flags {
		known = append(known, "--"+f.Names()[0])
	}
	return usageError(c, "there is no flag --"+name+state.Suggest("--"+name, known))
}

// needCommand is the action of the program itself, and of a group of commands.
func needCommand(c *cli.Context) error {
	if c.NArg() == 0 {
		show := cli.ShowSubcommandHelp
		if c.Command.Name == c.App.Name {
			show = cli.ShowAppHelp
		}
		return exitError{exitUnknown, show(c)}
	}
	var known []string
	for _, command := range c.Command.Subcommands {
		known = append(known, command.Name)
	}
	name := c.Args().First()
	return usageError(c, fmt.Sprintf("there is no command %q%s", name, state.Suggest(name, known)))
}

// anyNumber is the most that wantArgs takes when there is no limit.
const anyNumber = math.MaxInt

// wantArgs checks the number of a command's arguments.
func wantArgs(c *cli.Context, least, most int) error {
	switch {
	case c.NArg() < least:
		return usageError(c, fmt.Sprintf("too few arguments; want %s %s", c.Command.HelpName, c.Command.ArgsUsage))
	case c.NArg() > most:
		return usageError(c,
			fmt.Sprintf("unexpected argument %q; want %s %s",
				c.Args().Get(most), c.Command.HelpName, c.Command.ArgsUsage))
	}
	return nil
}

// tickValue reads a cli.Uint64Flag that holds a tick or a number of ticks.
func tickValue(c *cli.Context, flag string) (uint32, error) {
	if n := c.Uint64(flag); n > math.MaxUint32 {
		return 0, usageError(c, fmt.Sprintf("--%s %d is out of range", flag, n))
	}
	return uint32(c.Uint64(flag)), nil
}

func jsonFlag() cli.Flag {
	return &cli.BoolFlag{Name: "json", Usage: "print JSON", DisableDefaultText: true}
}

func jobsFlag(usage string) cli.Flag {
	return &cli.IntFlag{
		Name:        "jobs",
		Aliases:     []string{"j"},
		Value:       runtime.GOMAXPROCS(0),
		DefaultText: "one a core",
		Usage:       usage,
		Action: func(c *cli.Context, jobs int) error {
			if jobs < 1 {
				return usageError(c, "--jobs must be at least 1")
			}
			return nil
		},
	}
}

func outputFlag(usage string) cli.Flag {
	return &cli.StringFlag{Name: "output", Aliases: []string{"o"}, Usage: usage, TakesFile: true}
}

// evidenceFlag is read with replay.ParseEvidence.
func evidenceFlag() cli.Flag {
	return &cli.StringFlag{
		Name:  "evidence",
		Value: string(replay.EvidenceFields),
		Usage: "`LEVEL` of what to store for each tick: hash, fields or full",
	}
}

func pokeFlag() cli.Flag {
	return &cli.StringSliceFlag{
		Name:  "poke",
		Usage: "plant a fault, with a `SPEC` of TICK:PATH=N or TICK:PATH+=N; repeatable",
	}
}

// parsePokes reads a pokeFlag.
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

func gameFlag() cli.Flag {
	return &cli.StringSliceFlag{
		Name:      "game",
		Usage:     "read game data from `DIR`; repeatable, and later folders win",
		TakesFile: true,
		KeepSpace: true,
	}
}

// fieldFlags are read with fieldsOf.
func fieldFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringSliceFlag{Name: "ignore", Usage: "do not compare the fields that `GLOB` matches; repeatable"},
		&cli.StringSliceFlag{Name: "only", Usage: "compare only the fields that `GLOB` matches; repeatable"},
	}
}

func fieldsOf(c *cli.Context) replay.Fields {
	return replay.Fields{Ignore: c.StringSlice("ignore"), Only: c.StringSlice("only")}
}

// keyFlags are read with dumpKeys and logsOf.
func keyFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{
			Name:        "tick-key",
			DefaultText: "one such as tick or frame",
			Usage:       "a dump has its tick in `KEY`",
		},
		&cli.StringFlag{Name: "id-key", DefaultText: "id", Usage: "the rows of a dump have their ids in `KEY`"},
		&cli.StringFlag{
			Name:  "tick-pattern",
			Usage: "find a line's tick with `RE`, whose group tick is decimal, or whose group hex is hexadecimal",
		},
		&cli.StringSliceFlag{Name: "skip", Usage: "leave out a dump's lines that match `RE`", KeepSpace: true},
		&cli.StringSliceFlag{Name: "mask", Usage: "leave out a dump's text that matches `RE`", KeepSpace: true},
		&cli.BoolFlag{Name: "rollback", Usage: "only the last writing of a dump's tick counts",
			DisableDefaultText: true},
		&cli.IntFlag{Name: "pass", DefaultText: "all",
			Usage: "where a dump's ticks go back, read only its run `N`, from 1"},
	}
}

func logsOf(c *cli.Context) desync.Logs {
	return desync.Logs{
		TickPattern: c.String("tick-pattern"), Skip: c.StringSlice("skip"), Mask: c.StringSlice("mask"),
		Rollback: c.Bool("rollback"), Pass: c.Int("pass"),
	}
}

func dumpKeys(c *cli.Context) desync.Keys {
	return desync.Keys{Tick: c.String("tick-key"), ID: c.String("id-key")}
}
