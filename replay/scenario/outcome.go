package scenario

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay/scenario/internal/bot"
	"github.com/kbot-replay/kbot-replay/sim"
)

// Outcome sums up a match.
type Outcome struct {
	Ticks     uint32    `json:"ticks"`
	Hash      uint64    `json:"hash,string"` // of the last tick
	Shots     int       `json:"shots"`
	Losses    int       `json:"losses"`
	Over      bool      `json:"over"`              // the victory rule or an order ended it
	Winner    int       `json:"winner"`            // a team, or -1 for none
	Rejected  []Problem `json:"rejected"`          // orders, by where they came from, their kind and the reason
	Abandoned []Problem `json:"abandoned"`         // orders that units other than bots' gave up, by unit and reason
	Faults    []Problem `json:"faults"`            // of scripts, by unit type and reason
	Stalled   []Problem `json:"stalled,omitempty"` // bots that cannot make progress, by side and cause

	Types []TypeSummary `json:"types,omitempty"` // if [RecordOptions] asks for them

	Expectations int     `json:"expectations,omitempty"` // how many the file has
	Unmet        []Unmet `json:"unmet,omitempty"`
}

// Problem is something that went wrong one or more times.
type Problem struct {
	Message string `json:"message"`
	Tick    uint32 `json:"tick"` // of the first time
	Count   int    `json:"count"`
}

// String gives the message, with when and how often it happened.
func (p Problem) String() string {
	if p.Count == 1 {
		return fmt.Sprintf("%s (tick %d)", p.Message, p.Tick)
	}
	return fmt.Sprintf("%s (%d times, from tick %d)", p.Message, p.Count, p.Tick)
}

// tally builds an Outcome, tick by tick.
type tally struct {
	Outcome
	scenario *Scenario
	index    map[string]int // of each Message, in whichever list holds it
}

func newTally(s *Scenario) *tally {
	return &tally{
		Outcome{Winner: -1, Rejected: []Problem{}, Abandoned: []Problem{}, Faults: []Problem{}}, s, map[string]int{},
	}
}

// add counts the step that w has just taken with those orders.
func (t *tally) add(w *sim.World, orders []Given) {
	t.Ticks++
	t.Shots, t.Losses = 0, 0
	for side := range uint8(w.Sides()) {
		t.Shots += int(w.Side(side).Shots)
		t.Losses += int(w.Side(side).Losses)
	}
	for _, e := range w.Events() {
		switch e.Kind {
		case sim.Ended:
			t.Over, t.Winner = true, int(e.Value)
		case sim.Rejected:
			t.note(&t.Rejected, orders[e.Value].Rejection(e.Reason))
		case sim.Abandoned:
			// A bot expects some of its plans to fall through.
			if u, ok := w.Unit(e.Unit); ok && !slices.Contains(t.scenario.Bots, u.Side) {
				t.note(&t.Abandoned, fmt.Sprintf("unit[%d] (%q) gave up an order: %s", u.ID, u.Type.Name, e.Reason))
			}
		}
	}
}

// addRefusal counts an order for the next step that was left out.
func (t *tally) addRefusal(message string) { t.problem(&t.Rejected, message, t.Ticks+1).Count++ }

// addFaults lists the script faults of a match that has ended, in order of time.
func (t *tally) addFaults(w *sim.World) {
	faults := slices.SortedStableFunc(w.Faults(), func(a, b sim.FaultInfo) int { return cmp.Compare(a.Tick, b.Tick) })
	for _, f := range faults {
		message := fmt.Sprintf("script fault in %q: %s", f.Type.Name, f.Reason)
		t.problem(&t.Faults, message, f.Tick).Count += int(f.Count)
	}
}

// addStalls notes why a bot cannot make progress, once for each cause. The bots are by side.
func (t *tally) addStalls(bots []*bot.Mind) {
	for side, b := range bots {
		if b == nil || b.Trouble() == "" || t.Ticks%sim.TicksPerSecond != 0 {
			continue
		}
		message := fmt.Sprintf("the bot of side %d cannot make progress: %s", side, b.Trouble())
		if _, seen := t.index[message]; !seen {
			t.note(&t.Stalled, message)
		}
	}
}

func (t *tally) note(list *[]Problem, message string) { t.problem(list, message, t.Ticks).Count++ }

// problem returns the entry of a list that has a message, and first adds it if it is new.
func (t *tally) problem(list *[]Problem, message string, tick uint32) *Problem {
	i, seen := t.index[message]
	if !seen {
		i, t.index[message] = len(*list), len(*list)
		*list = append(*list, Problem{Message: message, Tick: tick})
	}
	return &(*list)[i]
}
