package main

import (
	"fmt"

	"github.com/urfave/cli/v2"
)

// completionRequest is the last argument with which a shell asks cli for the
// words that may come next.
const completionRequest = "--generate-bash-completion"

// The scripts pass on only the command's name and the flag being typed, so that
// asking for completions can never run a command.
const (
	bashCompletion = `_kbot_replay() {
	local word="${COMP_WORDS[COMP_CWORD]}" ask=()
	case "$COMP_CWORD:${COMP_WORDS[1]}" in
	1:*) ;;
	2:game | 2:cob) ask=("${COMP_WORDS[1]}") ;;
	*:game | *:cob) ask=("${COMP_WORDS[@]:1:2}") ;;
	*) ask=("${COMP_WORDS[1]}") ;;
	esac
	[[ $word == -* ]] && ask+=(-)
	COMPREPLY=($(compgen -W "$(SHELL=bash "${COMP_WORDS[0]}" "${ask[@]}" ` +
		completionRequest + ` 2>/dev/null)" -- "$word"))
}
complete -o default -F _kbot_replay kbot-replay
`
	zshCompletion = "autoload -U +X bashcompinit && bashcompinit\n" + bashCompletion
)

func completionCommand() *cli.Command {
	return &cli.Command{
		Name:      "completion",
		Usage:     "print a script that completes commands and flags in a shell",
		ArgsUsage: "bash|zsh|fish",
		Description: `Example:
   source <(kbot-replay completion bash)`,
		Action: withArgs(1, 1, runCompletion),
	}
}

func runCompletion(c *cli.Context) (err error) {
	var script string
	switch shell := c.Args().First(); shell {
	case "bash":
		script = bashCompletion
	case "zsh":
		script = zshCompletion
	case "fish":
		script, err = c.App.ToFishCompletion()
	default:
		err = usageError(c, fmt.Sprintf("there is no script for %q; want bash, zsh or fish", shell))
	}
	fmt.Fprint(c.App.Writer, script)
	return err
}
