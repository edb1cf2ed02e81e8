package main

// This file checks all the outputs of a command before it does any work. output.go writes them,
// and replaces no file that has not passed this check.

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/urfave/cli/v2"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/gate"
	"github.com/kbot-replay/kbot-replay/replay/scenario"
)

// outputFlags gives, for each command, the flags that name an output and the kind of that output.
var outputFlags = map[string]map[string]*outputKind{
	"demo":       {"html": htmlKind},
	"record":     {"output": replayKind},
	"rerecord":   {"output": replayKind}, // or a folder; see rerecordOutputs
	"import":     {"output": replayKind},
	"verify":     {"junit": junitKind},
	"diff":       {"html": htmlKind},
	"shrink":     {"output": replayKind},
	"soak":       {"output": folderKind},
	"cob build":  {"output": cobKind},
	"cob cover":  {"lcov": lcovKind},
	"game check": {"lcov": lcovKind},
	"serve":      {"dir": folderKind},
	"join":       {"output": replayKind, "capture": captureKind, "dir": folderKind},
}

// plannedOutput is a path that a command may write to.
type plannedOutput struct {
	path         string
	kind         *outputKind
	inPlace      bool // the user has asked for this input to be replaced
	makesFolders bool // the command creates its missing parent folders
	mustBeNew    bool // unless it is in place, it may replace nothing
}

// withOutputCheck returns an action that checks the outputs of the named command, and then runs it.
func withOutputCheck(command string, action cli.ActionFunc) cli.ActionFunc {
	return func(c *cli.Context) error {
		outputs, err := planOutputs(c, command)
		if err == nil {
			err = checkOutputs(c, outputs, inputsOf(c, command))
		}
		if err != nil {
			return err
		}
		replaceable := new(sync.Map)
		for _, out := range outputs {
			if _, err := os.Stat(out.path); err == nil {
				replaceable.Store(out.path, true)
			}
			if streamAt(out.path) == os.Stdout { // the command's messages would corrupt that output
				c.App.Writer = c.App.ErrWriter
			}
		}
		c.Context = context.WithValue(c.Context, replaceableKey{}, replaceable)
		return action(c)
	}
}

type replaceableKey struct{}

// replaceablePaths returns the set of paths that the command may replace: those that have passed the
// check, and those that it has created.
func replaceablePaths(c *cli.Context) *sync.Map {
	return c.Context.Value(replaceableKey{}).(*sync.Map)
}

func planOutputs(c *cli.Context, command string) (outputs []plannedOutput, err error) {
	for _, f := range c.Command.Flags {
		name := f.Names()[0]
		switch kind := outputFlags[command][name]; {
		case kind == nil || !c.IsSet(name):
		case c.String(name) == "":
			return nil, usageError(c, fmt.Sprintf("say which file to write with --%s", name))
		case c.String(name) == "-":
			return nil, usageError(c, `"-" does not stand for standard output; use /dev/stdout, or ./- for a file`)
		default:
			outputs = append(outputs, plannedOutput{path: c.String(name), kind: kind})
		}
	}
	switch command {
	case "demo":
		return demoOutputs(c, outputs), nil
	case "rerecord":
		return rerecordOutputs(c)
	}
	return outputs, nil
}

// inputsOf lists every path that the command line may have the command read.
func inputsOf(c *cli.Context, command string) (paths []string) {
	for _, arg := range c.Args().Slice() {
		switch {
		case command == "demo": // its argument is an output
		case command == "record" && slices.Contains(scenario.Scenes(), arg):
		case command == "shrink": // its arguments end with a command line
			paths = append(paths, pathsInCommand(arg)...)
		default:
			paths = append(paths, arg)
		}
	}
	for _, f := range c.Command.Flags {
		name := f.Names()[0]
		single, isSingle := f.(*cli.StringFlag)
		repeated, isRepeated := f.(*cli.StringSliceFlag)
		switch {
		case outputFlags[command][name] != nil:
		case isRepeated && repeated.TakesFile:
			paths = append(paths, c.StringSlice(name)...)
		case isSingle && single.TakesFile:
			paths = append(paths, c.String(name))
		case isSingle && strings.HasPrefix(name, "engine"):
			paths = append(paths, pathsInCommand(c.String(name))...)
		}
	}
	return paths
}

// pathsInCommand lists the parts of a command line that may be paths: the whole, each word, the
// value in --flag=value, and the same within a quoted word, which may be a script for a shell.
func pathsInCommand(line string) []string {
	paths := []string{line}
	for _, word := range commandWord.FindAllString(line, -1) {
		if plain := quotedPart.ReplaceAllString(word, "$1$2"); plain != line {
			paths = append(paths, pathsInCommand(plain)...)
		}
	}
	if _, value, found := strings.Cut(line, "="); found {
		paths = append(paths, value)
	}
	return paths
}

func checkOutputs(c *cli.Context, outputs []plannedOutput, inputs []string) error {
	places := map[string]string{} // the outputs so far, by their resolved paths
	for _, out := range outputs {
		if out.inPlace {
			continue // it is replaced only if it can be read as a replay
		}
		if err := refuseInputs(c, out.path, inputs); err != nil {
			return err
		}
		if err := out.check(); err != nil {
			return replay.InFile(out.path, err)
		}
		if info, err := os.Stat(out.path); err == nil && info.Mode()&fs.ModeCharDevice != 0 {
			continue // such as /dev/null, which outputs may share
		}
		place := resolve(out.path)
		if other, taken := places[place]; taken {
			return usageError(c, fmt.Sprintf("the outputs %s and %s name the same file", other, out.path))
		}
		places[place] = out.path
	}
	return nil
}

// refuseInputs keeps an output from replacing an input, or the file on standard input.
func refuseInputs(c *cli.Context, output string, inputs []string) error {
	info, err := os.Stat(output)
	if err != nil || !info.Mode().IsRegular() {
		return nil //nolint:nilerr // there is no file to destroy
	}
	for _, input := range inputs {
		if isSameFile(input, output) {
			return usageError(c, fmt.Sprintf("writing %s would destroy the input %s", output, input))
		}
	}
	if stdin, err := os.Stdin.Stat(); err == nil && os.SameFile(stdin, info) {
		return usageError(c, fmt.Sprintf("writing %s would destroy the file on standard input", output))
	}
	return nil
}

// check says why the output must not, or cannot, be written.
func (out plannedOutput) check() error {
	info, err := os.Stat(out.path)
	target, linkErr := os.Readlink(out.path)
	switch {
	case out.kind.isReport && gate.IsTestName(resolve(out.path)):
		return fmt.Errorf("it is the name of a replay or a scenario; give %s another name", out.kind.name)
	case err != nil && linkErr == nil:
		return fmt.Errorf("it is a link to %s, which does not exist", target)
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return err
	case err != nil && (out.makesFolders || out.kind == folderKind || isFolder(parentOf(out.path))):
		return nil
	case err != nil:
		return errors.New("its folder does not exist")
	case out.kind == folderKind && !info.IsDir():
		return errors.New("it is not a folder")
	case out.kind != folderKind && info.IsDir():
		return errors.New("it is a folder; name a file")
	case !info.Mode().IsRegular() || streamAt(out.path) != nil:
		return nil
	case isReadOnly(info):
		return errReadOnly
	case info.Size() == 0:
		return nil
	case !out.kind.matches(out.path):
		return fmt.Errorf("it is not %s, so it is left alone; write to another path, or remove it first", out.kind.name)
	case out.mustBeNew:
		return errors.New("it exists already; give -o a new path, or replace the originals with --in-place")
	}
	return nil
}

func isSameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// parentOf is [filepath.Dir] without its cleaning, which would be wrong for "link/..".
func parentOf(path string) string {
	parent, _ := filepath.Split(path)
	return parent + "."
}

// resolve returns the absolute path without links, also of a file that does not exist yet.
func resolve(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	} else if parent, name := filepath.Split(strings.TrimRight(path, "/")); name != "" && name != "." {
		return filepath.Join(resolve(parent), name)
	}
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	here, _ := os.Getwd() // without one, relative paths still compare with each other
	here, _ = filepath.EvalSymlinks(here)
	return filepath.Join(here, path)
}
