package main

import (
	"regexp"
	"strings"

	"github.com/urfave/cli/v2"
)

// A word is a run of bare and quoted parts. A backslash is plain, as in a Windows path.
var (
	commandWord = regexp.MustCompile(`(?:[^\s'"]|'[^']*'|"[^"]*")+`)
	quotedPart  = regexp.MustCompile(`'([^']*)'|"([^"]*)"`)
)

// commandLine returns the program and the arguments in a flag, or nil if that is not set.
func commandLine(c *cli.Context, flag string) ([]string, error) {
	if !c.IsSet(flag) {
		return nil, nil
	}
	return splitCommand(c, "--"+flag, c.String(flag))
}

// splitCommand takes what a line is called in errors. No shell sees it.
func splitCommand(c *cli.Context, called, line string) (words []string, err error) {
	if strings.TrimSpace(commandWord.ReplaceAllString(line, "")) != "" {
		return nil, usageError(c, called+" has a quote that is not closed")
	}
	for _, word := range commandWord.FindAllString(line, -1) {
		words = append(words, quotedPart.ReplaceAllString(word, "$1$2"))
	}
	if words == nil {
		return nil, usageError(c, called+" is empty; want a command that runs a kbot-replay, or another engine")
	}
	return words, nil
}
