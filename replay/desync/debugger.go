package desync

import (
	"fmt"
	"slices"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/replay/engine"
)

// Debugger says how to run an engine up to the bad tick in a debugger.
type Debugger struct {
	Requests []string `json:"requests"` // the arguments of the command that prints the engine's input
	Engine   []string `json:"engine"`   // the command that reads it
}

// NewDebugger takes the requests from the first side whose orders lead to the tick. It returns nil
// if there is none, or no command. A side may be nil.
func NewDebugger(command []string, tick uint32, sides ...*Side) *Debugger {
	for _, s := range sides {
		isReplayFile := s != nil && s.Name != "" && s.Reader != nil && !s.Converted
		if command != nil && isReplayFile && engine.CheckRequests(s.Reader, tick) == nil {
			return &Debugger{
				Requests: []string{"engine", "requests", words.Argument(s.Name), "--to", fmt.Sprint(tick)},
				Engine:   slices.Concat(command, []string{"engine"}),
			}
		}
	}
	return nil
}

// Commands returns two lines for a POSIX shell, or none for a nil Debugger. The second opens gdb, in which
// "run" then plays the match. gdb takes a redirection as one of the arguments, so "run < FILE" would drop them.
func (d *Debugger) Commands() []string {
	const file = "requests.jsonl"
	if d == nil || len(d.Engine) == 0 {
		return nil
	}
	setArgs := "set args " + words.Command(d.Engine[1:]...) + " < " + file
	return []string{
		"kbot-replay " + words.Command(d.Requests...) + " > " + file,
		words.Command("gdb", "-ex", setArgs, words.Argument(d.Engine[0])),
	}
}
