package main

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/kbot-replay/kbot-replay/fixed/words"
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

// decimal strips the leading zeros of a number flag. That keeps a padded number, such as
// --tick 0200, from being read as octal.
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

// flagError rewords an error of package flag.
func flagError(c *cli.Context, err error, _ bool) error {
	name, unknown := strings.CutPrefix(err.Error(), "flag provided but not defined: -")
	if !unknown {
		return usageError(c, badValue.ReplaceAllString(err.Error(), "--$2 cannot be $1"))
	}
	var known []string
	for _, f := range c.Command.Flags {
		known = append(known, "--"+f.Names()[0])
	}
	return usageError(c, "there is no flag --"+name+words.Suggest("--"+name, known))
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
	return usageError(c, fmt.Sprintf("there is no command %q%s", name, words.Suggest(name, known)))
}

// anyNumber stands for no upper limit on the number of arguments.
const anyNumber = math.MaxInt

// wantArgs checks the number of a command's arguments.
func wantArgs(c *cli.Context, least, most int) error {
	switch usage := c.Command.HelpName + " " + c.Command.ArgsUsage; {
	case c.NArg() < least:
		return usageError(c, "too few arguments; want "+usage)
	case c.NArg() > most:
		return usageError(c, fmt.Sprintf("unexpected argument %q; want %s", c.Args().Get(most), usage))
	}
	return nil
}

// withArgs returns an action that checks the number of arguments first.
func withArgs(least, most int, action cli.ActionFunc) cli.ActionFunc {
	return func(c *cli.Context) error {
		if err := wantArgs(c, least, most); err != nil {
			return err
		}
		return action(c)
	}
}

// A word of a command line is a run of bare and quoted parts. A backslash escapes nothing, so that
// Windows paths work.
var (
	commandWord = regexp.MustCompile(`(?:[^\s'"]|'[^']*'|"[^"]*")+`)
	quotedPart  = regexp.MustCompile(`'([^']*)'|"([^"]*)"`)
)

// commandLine returns the program and the arguments that a flag holds, or nil if it is not set.
func commandLine(c *cli.Context, flag string) ([]string, error) {
	if !c.IsSet(flag) {
		return nil, nil
	}
	return splitCommand(c, "--"+flag, c.String(flag))
}

// splitCommand splits a line into arguments as a shell would. Errors call the line by name.
func splitCommand(c *cli.Context, name, line string) (command []string, err error) {
	if strings.TrimSpace(commandWord.ReplaceAllString(line, "")) != "" {
		return nil, usageError(c, name+" has a quote that is not closed")
	}
	for _, word := range commandWord.FindAllString(line, -1) {
		command = append(command, quotedPart.ReplaceAllString(word, "$1$2"))
	}
	if command == nil {
		return nil, usageError(c, name+" is empty; want a command that runs a kbot-replay, or another engine")
	}
	return command, nil
}
