package view

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kbot-replay/kbot-replay/fixed/words"
)

// command is a command line that prints what the page shows.
type command struct {
	Name string `json:"name"`
	Line string `json:"line"`
}

// addCommands offers dump, trace and diff for a view's tick and selection. It must come after addRow.
func (v *viewer) addCommands(t *tickView) {
	t.Commands = []command{}
	add := func(name string, args ...[]string) {
		t.Commands = append(t.Commands, command{name, "kbot-replay " + words.Command(slices.Concat(args...)...)})
	}
	tick := []string{"--tick", fmt.Sprint(t.Tick)}
	var path []string
	if t.Row != nil && !t.Row.Missing && t.selected != "" {
		path = []string{t.selected}
	}
	for i, s := range v.sides {
		if s.Converted || !t.Sides[i].dumpable {
			continue
		}
		which := ""
		if len(v.sides) == 2 {
			which = " " + s.letter
		}
		engine := engineFlag("--engine", v.options.engineCommand(i))
		add("dump"+which, []string{"dump", words.Argument(s.Name)}, tick, path, engine)
		if strings.ContainsAny(t.selected, "[.") && path != nil {
			add("trace"+which, []string{"trace", words.Argument(s.Name)}, path, engine)
		}
	}
	if !v.sides[0].HasTicks() {
		tick = nil
	}
	if len(v.sides) == 2 {
		a, b := words.Argument(v.sides[0].Name), words.Argument(v.sides[1].Name)
		add("diff", []string{"diff", a, b}, tick, v.options.diffFlags())
	}
}

func (o *Options) diffFlags() []string {
	flags := slices.Concat(engineFlag("--engine-a", o.EngineA), engineFlag("--engine-b", o.EngineB))
	add := func(flag string, values ...string) {
		for _, value := range values {
			if value != "" {
				flags = append(flags, flag, value)
			}
		}
	}
	add("--ignore", o.Fields.Ignore...)
	add("--only", o.Fields.Only...)
	add("--tick-key", o.Keys.Tick)
	add("--id-key", o.Keys.ID)
	add("--tick-pattern", o.Logs.TickPattern)
	add("--skip", o.Logs.Skip...)
	add("--mask", o.Logs.Mask...)
	if o.Logs.Pass > 0 {
		add("--pass", strconv.Itoa(o.Logs.Pass))
	}
	if o.Logs.Rollback {
		flags = append(flags, "--rollback")
	}
	return flags
}

// engineFlag returns a flag with a command as its value, or nil for no command. It quotes the command's words,
// since the value is split as a shell would split it.
func engineFlag(flag string, command []string) []string {
	if command == nil {
		return nil
	}
	var line []string
	for _, word := range command {
		if word == "" || strings.ContainsAny(word, " \t\n'\"") {
			word = `"` + strings.ReplaceAll(word, `"`, `"'"'"`) + `"`
		}
		line = append(line, word)
	}
	return []string{flag, strings.Join(line, " ")}
}
