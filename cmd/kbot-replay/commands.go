package main

import (
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"
)

// job is a heading of the help, with the commands under it.
type job struct {
	heading  string
	commands []func() *cli.Command
}

// jobs lists every command, in the order of the help. Each is defined in the file of its name.
func jobs() []job {
	under := func(heading string, commands ...func() *cli.Command) job { return job{heading, commands} }
	return []job{
		under("Start here", demoCommand, diffCommand, verifyCommand, recordCommand, viewCommand),
		under("Find the cause of a desync", whyCommand, traceCommand, auditCommand, shrinkCommand, soakCommand),
		under("Look inside a replay", infoCommand, ordersCommand, dumpCommand),
		under("Bring your own game", importCommand, engineCommand),
		under("Change the rules or the game data", changesCommand, rerecordCommand, gameCommand, cobCommand),
		under("Play and watch live matches", serveCommand, joinCommand, watchCommand),
		under("Set up your shell", completionCommand),
	}
}

func commands() (all []*cli.Command) {
	for _, job := range jobs() {
		for _, newCommand := range job.commands {
			all = append(all, newCommand())
		}
	}
	return all
}

// helpTemplate is cli's own, with the commands listed by job. cli would sort its categories by name.
func helpTemplate() string {
	var list strings.Builder
	for _, job := range jobs() {
		fmt.Fprintf(&list, "\n   %s:\n", job.heading)
		for _, newCommand := range job.commands {
			command := newCommand()
			fmt.Fprintf(&list, "     %-10s  %s\n", command.Name, command.Usage)
		}
	}
	const categories = `{{template "visibleCommandCategoryTemplate" .}}`
	return strings.Replace(cli.AppHelpTemplate, categories, strings.TrimSuffix(list.String(), "\n"), 1)
}
