package main

import (
	"cmp"
	"io"
	"os"
	"regexp"

	"github.com/urfave/cli/v2"

	"github.com/kbot-replay/kbot-replay/replay/gate"
)

func onGitHub() bool { return os.Getenv("GITHUB_ACTIONS") == "true" }

// reportToCI writes the file of --junit and, on GitHub Actions, the annotations and the step summary.
func reportToCI(c *cli.Context, results gate.Results) error {
	var junitErr error
	if c.IsSet("junit") {
		junitErr = writeOutput(c, c.String("junit"), results.WriteJUnit)
	}
	if !onGitHub() {
		return junitErr
	}
	log := c.App.Writer
	if c.Bool("json") {
		log = c.App.ErrWriter // the runner reads both
	}
	if guarded, ok := log.(noCommands); ok {
		log = guarded.Writer
	}
	if err := cmp.Or(results.WriteAnnotations(log), appendSummary(results)); err != nil {
		warnf(c, "cannot report to GitHub: %v", err)
	}
	return junitErr
}

func appendSummary(results gate.Results) error {
	path := os.Getenv("GITHUB_STEP_SUMMARY")
	if path == "" {
		return nil
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	return cmp.Or(results.WriteSummary(file), file.Close())
}

// guardLog is the Before of the commands that are run in CI on many files. It keeps the runner of
// GitHub Actions from reading a file's name as a workflow command.
func guardLog(c *cli.Context) error {
	if !onGitHub() {
		return nil
	}
	c.App.ErrWriter = noCommands{c.App.ErrWriter}
	if !c.Bool("json") {
		c.App.Writer = noCommands{c.App.Writer}
	}
	return nil
}

// noCommands puts a space into the marks of a workflow command: "::" at the start of a line,
// and "##[" anywhere.
type noCommands struct{ io.Writer }

var commandMark = regexp.MustCompile(`(?m)(^[\s\pZ]*:)(:)|(##)(\[)`)

func (w noCommands) Write(p []byte) (int, error) {
	_, err := w.Writer.Write(commandMark.ReplaceAll(p, []byte("$1$3 $2$4")))
	return len(p), err
}
