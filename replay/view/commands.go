package view

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kbot-replay/kbot-replay/fixed/words"
)

// command is a command line that shows what the page does.
type command struct {
	Name string `json:"name"`
	Line string `json:"line"`
}

// commands returns those for a picture, whose row must have been settled.
func (v *viewer) commands(f *picture, selected string) []command {
	list := []command{}
	add := func(name string, args ...[]string) {
		list = append(list, command{name, "kbot-replay " + words.Command(slices.Concat(args...)...)})
	}
	tick := []string{"--tick", fmt.Sprint(f.Tick)}
	var path []string
	if f.Row != nil && !f.Row.Missing && selected != "" {
		path = []string{selected}
	}
	for i, s := range v.sides {
		if s.Reader == nil || s.Converted || !f.Sides[i].plain {
			continue
		}
		which := ""
		if len(v.sides) == 2 {
			which = " " + s.letter
		}
		engine := engineFlag("--engine", v.options.engine(i))
		add("dump"+which, []string{"dump", words.Argument(s.Name)}, tick, path, engine)
		if strings.ContainsAny(selected, "[.") && path != nil {
			add("trace"+which, []string{"trace", words.Argument(s.Name)}, path, engine)
		}
	}
	if len(v.sides) == 2 {
		a, b := words.Argument(v.sides[0].Name), words.Argument(v.sides[1].Name)
		add("diff", []string{"diff", a, b}, tick, v.diffFlags())
	}
	return list
}

func (v *viewer) diffFlags() []string {
	o := &v.options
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

// engineFlag returns nil for no command. The flag's value is split as a shell would split it.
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
