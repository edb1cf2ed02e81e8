package view

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"net/url"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/replay/desync"
	"github.com/kbot-replay/kbot-replay/replay/view/internal/inspect"
)

// tickView is all that the page shows of one tick. It is a single reply, so that no two parts of
// the page can be of different ticks.
type tickView struct {
	Tick  uint32  `json:"tick"`
	Clock string  `json:"clock"`
	Next  *uint32 `json:"next,omitempty"` // the next tick that has a state

	Phase  string  `json:"phase"` // whose end is shown; "" for the end of the tick
	Phases []phase `json:"phases,omitempty"`

	// Problem says why the view is not of the tick or the phase that was asked for, or is "".
	Problem string `json:"problem,omitempty"`

	Sides      []sideView   `json:"sides"`
	Difference *difference  `json:"difference,omitempty"` // nil for one file
	Row        *inspect.Row `json:"row,omitempty"`        // nil if no state is known, or the path is wrong
	Absence    *absence     `json:"absence,omitempty"`
	Commands   []command    `json:"commands"`

	selected string         // the path that the user has selected, or ""
	states   []desync.State // by side
}

// sideView is one side of a [tickView].
type sideView struct {
	Known bool `json:"known"`
	lookup

	Spots     []inspect.Spot `json:"spots"`
	SameSpots bool           `json:"sameSpots,omitempty"` // Spots is left out, since it equals the first side's
	Plan      *inspect.Plan  `json:"plan,omitempty"`      // of the selected unit

	Events      []event `json:"events"`
	MoreEvents  int     `json:"moreEvents,omitempty"`
	EventsKnown bool    `json:"eventsKnown"`
}

// absence says why the selected path does not exist.
type absence struct {
	Text string  `json:"text"`
	Last *uint32 `json:"last,omitempty"` // the last tick that had it, if that is known
}

// tickView answers a query with the parameters "select" (a path), "phase" and "near". If the tick has no state,
// near says whether to go to one "before" or "after" it.
func (v *viewer) tickView(ctx context.Context, tick uint32, query url.Values) (*tickView, error) {
	t, err := v.seekTick(ctx, tick, query.Get("near"))
	if err != nil {
		return nil, err
	}
	t.selected = query.Get("select")
	v.addEvents(t)
	if name := query.Get("phase"); name != "" {
		if err := v.seekPhase(ctx, t, name); err != nil {
			return nil, err
		}
	}
	if t.Difference == nil {
		t.Difference = v.compare(t.Tick, t.states)
	}
	states := v.inspect(t.states)
	v.addRow(t, states)
	addSpots(t, states)
	v.addCommands(t)
	return t, nil
}

// search answers a query with the parameter "text".
func (v *viewer) search(ctx context.Context, tick uint32, query url.Values) ([]inspect.Entry, error) {
	t, err := v.seekTick(ctx, tick, "")
	if err != nil {
		return nil, err
	}
	v.compare(t.Tick, t.states) // for the states that it fills in
	return v.inspect(t.states).Search(strings.TrimSpace(query.Get("text"))), nil
}

// seekTick chooses the tick to show, and returns a view that has only the states at the end of that tick.
func (v *viewer) seekTick(ctx context.Context, asked uint32, near string) (*tickView, error) {
	first, last := v.bounds()
	t := &tickView{Tick: min(max(asked, first), last)}
	if t.Tick != asked && near == "" {
		t.Problem = fmt.Sprintf("There is no tick %d: the ticks go from %d to %d. This is tick %d.",
			asked, first, last, t.Tick)
	}
	next, hasNext := v.after(t.Tick)
	previous, hasPrevious := v.before(t.Tick)
	switch {
	case near == "after" && hasNext:
		t.Tick = next
	case near != "" && hasPrevious:
		t.Tick = previous
	}
	if next, found := v.after(t.Tick + 1); found && t.Tick < math.MaxUint32 {
		t.Next = &next
	}
	for _, s := range v.sides {
		t.Clock = cmp.Or(t.Clock, s.Header.Clock(t.Tick))
	}
	t.Sides, t.states = make([]sideView, len(v.sides)), make([]desync.State, len(v.sides))
	return t, v.tickCursors.each(func(side int, c *cursor) error {
		found, err := c.at(ctx, t.Tick)
		t.Sides[side].lookup, t.states[side] = found, found.state
		return err
	})
}

func (v *viewer) inspect(states []desync.State) (inspected inspect.States) {
	for i, s := range states {
		inspected = append(inspected, v.sides[i].inspector.Inspect(s))
	}
	return inspected
}

// addRow describes the selected row, unless seekPhase has done so, and says why a selection is missing.
func (v *viewer) addRow(t *tickView, states inspect.States) {
	if len(states.Known()) == 0 {
		return
	}
	if t.Row == nil {
		row, err := states.Row(t.selected, v.files.Chosen)
		if err != nil {
			t.Absence = &absence{Text: sentence(err)}
			return
		}
		t.Row = row
	}
	if t.Row.Missing {
		t.Absence = v.absence(t, states)
	}
	if t.Difference != nil {
		t.Difference.Selected = t.Difference.owners[t.Row.Path]
	}
}

// addSpots fills in the map of each side whose state is known.
func addSpots(t *tickView, states inspect.States) {
	for i, s := range states {
		if s == nil {
			continue
		}
		side := &t.Sides[i]
		side.Known, side.Spots = true, s.Spots()
		side.Unknown, side.Remedy, side.Nearest = "", "", nil // the comparison may have found the state
		for j := range side.Spots {
			side.Spots[j].Differs = t.Difference != nil && t.Difference.owners[side.Spots[j].Name]
		}
		if t.Row != nil {
			side.Plan = s.Plan(t.Row.Path)
		}
		if i > 0 && side.Spots != nil && slices.Equal(t.Sides[0].Spots, side.Spots) {
			side.Spots, side.SameSpots = nil, true
		}
	}
}

func (v *viewer) absence(t *tickView, states inspect.States) *absence {
	where := ""
	if unknown := slices.Index(states, nil); unknown >= 0 {
		where = " in " + v.sides[1-unknown].letter
	}
	if len(t.Row.Groups) > 0 {
		return &absence{Text: fmt.Sprintf("There is no %s at tick %d%s.", t.selected, t.Tick, where)}
	}
	for i, s := range v.sides {
		between, found := s.scan.deathOf(t.Row.Path)
		if states[i] == nil || !found || between.To > t.Tick {
			continue
		}
		went := "died at"
		if s.inspector.Game == nil || between.To > between.From+1 {
			went = "is gone since"
		}
		if len(states) == 2 {
			where = " in " + s.letter
		}
		return &absence{fmt.Sprintf("%s %s tick %d%s.", t.Row.Path, went, between.To, where), &between.From}
	}
	return &absence{Text: fmt.Sprintf("There is no %s at tick %d%s.", t.Row.Path, t.Tick, where)}
}

// sentence ends an error's message with a full stop, unless it is a question.
func sentence(err error) string {
	if strings.HasSuffix(err.Error(), "?") {
		return err.Error()
	}
	return err.Error() + "."
}
