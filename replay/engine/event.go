package engine

import (
	"strings"

	"github.com/kbot-replay/kbot-replay/sim/state"
)

// event is an event of the line protocol, as a [replay.Event].
type event struct{ sent Event }

func (e event) String() string { return e.sent.Text }
func (e event) Phase() string  { return e.sent.Phase }
func (e event) Ends() bool     { return e.sent.Ends }

// Touches goes by the rows that the text names.
func (e event) Touches(table string, id state.ID) bool {
	return strings.Contains(e.sent.Text, state.Path{Table: table, ID: id}.String())
}

func (e event) Rejects() (order int, ok bool) {
	if e.sent.Rejects == nil {
		return 0, false
	}
	return *e.sent.Rejects, true
}
