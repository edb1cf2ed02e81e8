package main

import (
	"regexp"
	"strings"
	"testing"
)

// The transcript usage.txtar has the order of the jobs.
func TestHelpListsEveryCommandOnce(t *testing.T) {
	var help strings.Builder
	app := newApp()
	app.Writer = &help
	if err := app.Run([]string{"kbot-replay", "--help"}); err != nil {
		t.Fatal(err)
	}
	_, list, _ := strings.Cut(help.String(), "COMMANDS:")
	var got, want []string
	for _, line := range regexp.MustCompile(`(?m)^     (\S+) +(.*)`).FindAllStringSubmatch(list, -1) {
		got = append(got, line[1]+": "+line[2])
	}
	for _, command := range commands() {
		want = append(want, command.Name+": "+command.Usage)
	}
	wantEqual(t, "the commands", got, want)
}
