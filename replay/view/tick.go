package view

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"net/url"
	"slices"
	"strconv"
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

	Sides      []sideView    `json:"sides"`
	Difference *difference   `json:"difference,omitempty"` // nil for one file
	Row        *inspect.Row  `json:"row,omitempty"`        // nil if no state is known, or the path is wrong
	Absence    *absence      `json:"absence,omitempty"`
	Text       *text         `json:"text,omitempty"`    // nil unless it was asked for
	Effects    []tickEffects `json:"effects,omitempty"` // likewise
	Script     *scriptView   `json:"script,omitempty"`  // likewise
	Commands   []command     `json:"commands"`

	selected string         // the path that the user has selected, or ""
	page     int            // of the row or the text, or 0 for the one that matters most
	states   []desync.State // by side
}

// sideView is one side of a [tickView].
type sideView struct {
	Known bool `json:"known"`
	lookup
	Outcome string `json:"outcome,omitempty"` // of a match that is over

	Spots     []inspect.Spot `json:"spots"`
	SameSpots bool           `json:"sameSpots,omitempty"` // Spots is left out, since it equals the first side's
	Plan      *inspect.Plan  `json:"plan,omitempty"`      // of the selected unit
	Scene     []byte         `json:"scene,omitempty"`     // if there is none, the page draws the spots

	Events      []event `json:"events"`
	MoreEvents  int     `json:"moreEvents,omitempty"`
	EventsKnown bool    `json:"eventsKnown"`
}

// tickView answers a query with the parameters "select" (a path), "phase", "page", "text" and "near", and those of
// scenes.go. If the tick has no state, near says whether to go to one "before" or "after" it.
// With "script", it also takes those of [scriptQuery].
func (v *viewer) tickView(ctx context.Context, tick uint32, query url.Values) (*tickView, error) {
	effects, err := v.effects(ctx, tick, query)
	if err != nil {
		return nil, err
	}
	t, err := v.seekTick(ctx, tick, query.Get("near"))
	if err != nil {
		return nil, err
	}
	t.Effects = effects
	t.selected = query.Get("select")
	t.page, _ = strconv.Atoi(query.Get("page")) // any other text asks for no page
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
	v.addScenes(t, query)
	v.addCommands(t)
	if query.Get("script") != "" {
		return t, v.addScript(ctx, t, query)
	}
	if query.Get("text") != "" && v.isText() {
		return t, v.addText(t)
	}
	return t, nil
}

// seekTick chooses the tick to show, and returns a view that has only the states at the end of that tick.
func (v *viewer) seekTick(ctx context.Context, asked uint32, near string) (*tickView, error) {
	first, last := v.bounds()
	t := &tickView{Tick: min(max(asked, first), last)}
	if t.Tick != asked && near == "" {
		t.Problem = fmt.Sprintf("There is no %s %d: the %[1]ss go from %[3]d to %d. This is %[1]s %[5]d.",
			v.noun, asked, first, last, t.Tick)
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

// addRow describes the selected row, unless seekPhase has done so, and says why a selection is missing.
func (v *viewer) addRow(t *tickView, states inspect.States) {
	if len(states.Known()) == 0 {
		return
	}
	if t.Row == nil {
		row, err := states.Row(t.selected, t.page, t.Difference.comparison())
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
		t.Difference.Selected = t.Difference.found.Differs(t.Row.Path)
	}
}

// addSpots fills in the map of each side whose state is known.
func addSpots(t *tickView, states inspect.States) {
	rings := 0
	for i, s := range states {
		if s == nil {
			continue
		}
		side := &t.Sides[i]
		side.Known, side.Spots = true, s.Spots()
		side.Outcome = s.Outcome()
		side.Unknown, side.Remedy, side.Nearest = "", "", nil // the comparison may have found the state
		for j := range side.Spots {
			side.Spots[j].Differs = t.Difference.comparison().Differs(side.Spots[j].Name)
			if side.Spots[j].Differs && i == slices.IndexFunc(states, isKnown) {
				rings++
			}
		}
		if t.Row != nil {
			side.Plan = s.Plan(t.Row.Path)
		}
		if i > 0 && side.Spots != nil && slices.Equal(t.Sides[0].Spots, side.Spots) {
			side.Spots, side.SameSpots = nil, true
		}
	}
	if t.Difference != nil && slices.ContainsFunc(states, isKnown) {
		t.Difference.Rings = t.Difference.describeRings(rings)
	}
}

func isKnown(s inspect.State) bool { return s != nil }

// sentence ends an error's message with a full stop, unless it is a question.
func sentence(err error) string {
	if strings.HasSuffix(err.Error(), "?") {
		return err.Error()
	}
	return err.Error() + "."
}
