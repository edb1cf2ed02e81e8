package view

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/replay/desync/internal/runs"
	"github.com/kbot-replay/kbot-replay/replay/desync/view/internal/cursor"
	"github.com/kbot-replay/kbot-replay/replay/desync/view/internal/game"
	"github.com/kbot-replay/kbot-replay/replay/desync/view/internal/inspect"
)

// frame is all that the page shows of one moment. It comes in one piece, so that no two parts of
// the page can be of different ticks.
type frame struct {
	Tick  uint32  `json:"tick"`
	Clock string  `json:"clock"`
	Next  *uint32 `json:"next,omitempty"` // the next tick that has a state

	Phase  string  `json:"phase"` // at whose end it is; "" for the end of the tick
	Phases []phase `json:"phases,omitempty"`

	// Problem says why it is not quite what was asked for, or is "".
	Problem string `json:"problem,omitempty"`

	Sides      []*picture   `json:"sides"`
	Difference *difference  `json:"difference,omitempty"` // nil for one file
	Row        *inspect.Row `json:"row,omitempty"`        // nil if no state is known, or the path is wrong
	Absence    *absence     `json:"absence,omitempty"`
	Commands   []command    `json:"commands"`
}

// picture is one side of a frame.
type picture struct {
	Known   bool     `json:"known"`
	Unknown string   `json:"unknown,omitempty"` // why it is not
	Remedy  string   `json:"remedy,omitempty"`
	Nearest []uint32 `json:"nearest,omitempty"` // the ticks near by whose state the file holds

	Spots []game.Spot `json:"spots"`
	Twin  bool        `json:"twin,omitempty"` // its spots are left out, since they are the first side's
	Plan  *game.Plan  `json:"plan,omitempty"` // of the selected unit

	Events      []event `json:"events"`
	MoreEvents  int     `json:"moreEvents,omitempty"`
	EventsKnown bool    `json:"eventsKnown"`
}

// absence says why a selection is not there.
type absence struct {
	Text string  `json:"text"`
	Last *uint32 `json:"last,omitempty"` // the last tick that had it, if that is known
}

// frame takes a tick, a selected path, a phase, and in "near" the way to go if the tick has no state.
func (v *viewer) frame(ctx context.Context, q query) (*frame, error) {
	tick, err := q.tick()
	if err != nil {
		return nil, err
	}
	release, err := v.frames.take(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	f := v.newFrame(tick, q.Get("near"))
	states, err := v.look(ctx, f)
	if err != nil {
		return nil, err
	}
	selected := q.Get("select")
	v.tell(f, selected)
	if q.Get("phase") != "" {
		states, err = v.lookWithin(ctx, f, q.Get("phase"), selected, states)
		if err != nil {
			return nil, err
		}
	}
	if f.Difference == nil && len(states) == 2 {
		f.Difference = v.compare(f, states)
	}
	v.describe(f, states, selected)
	f.Commands = v.commands(f, selected)
	return f, nil
}

// newFrame settles the tick.
func (v *viewer) newFrame(asked uint32, near string) *frame {
	first, last := v.span()
	f := &frame{Tick: min(max(asked, first), last)}
	if f.Tick != asked && near == "" {
		f.Problem = fmt.Sprintf("There is no tick %d: the ticks go from %d to %d. This is tick %d.",
			asked, first, last, f.Tick)
	}
	next, hasNext := v.after(f.Tick)
	previous, hasPrevious := v.before(f.Tick)
	switch {
	case near == "after" && hasNext:
		f.Tick = next
	case near != "" && hasPrevious:
		f.Tick = previous
	}
	if next, found := v.after(f.Tick + 1); found && f.Tick < math.MaxUint32 {
		f.Next = &next
	}
	for _, s := range v.sides {
		f.Clock = cmp.Or(f.Clock, s.Header.Clock(f.Tick))
		f.Sides = append(f.Sides, new(picture))
	}
	return f
}

// look returns the states at the end of a frame's tick.
func (v *viewer) look(ctx context.Context, f *frame) ([]runs.State, error) {
	states := make([]runs.State, len(v.sides))
	err := v.frames.each(func(side int, c *cursor.Cursor) error {
		c.Progress = v.frames.advance
		m, err := c.At(ctx, f.Tick)
		states[side] = m.State
		f.Sides[side] = &picture{Unknown: m.Unknown, Remedy: m.Remedy, Nearest: m.Nearest}
		return err
	})
	return states, err
}

// inspect puts each state into words.
func (v *viewer) inspect(states []runs.State) (sides inspect.Sides) {
	for i, s := range states {
		sides = append(sides, v.sides[i].words.Of(s))
	}
	return sides
}

// describe fills in the selected row and each side's picture.
func (v *viewer) describe(f *frame, states []runs.State, selected string) {
	sides := v.inspect(states)
	if len(sides.Known()) > 0 {
		v.describeRow(f, sides, selected)
	}
	for i, p := range f.Sides {
		p.Known = sides[i] != nil
		if !p.Known {
			continue
		}
		p.Unknown, p.Remedy, p.Nearest = "", "", nil
		p.Spots = sides[i].Spots()
		f.Difference.mark(p.Spots)
		if g := v.sides[i].words.Game(); g != nil && f.Row != nil {
			p.Plan = g.Plan(states[i].Tables, f.Row.Path)
		}
		if i > 0 && p.Spots != nil && slices.Equal(f.Sides[0].Spots, p.Spots) {
			p.Spots, p.Twin = nil, true
		}
	}
}

// describeRow keeps a row that the frame has from its phases.
func (v *viewer) describeRow(f *frame, sides inspect.Sides, selected string) {
	if f.Row == nil {
		row, err := sides.Row(selected, v.runs.Chosen)
		if err != nil {
			f.Absence = &absence{Text: sentence(err.Error())}
			return
		}
		f.Row = row
	}
	if f.Row.Missing {
		f.Absence = v.absence(f, selected)
	}
	if f.Difference != nil {
		f.Difference.Selected = f.Difference.owners[f.Row.Path]
	}
}

func (v *viewer) absence(f *frame, selected string) *absence {
	if len(f.Row.Groups) > 0 {
		return &absence{Text: fmt.Sprintf("There is no %s at tick %d.", selected, f.Tick)}
	}
	for _, s := range v.sides {
		between, found := s.survey.death(f.Row.Path)
		if !found || between.To > f.Tick {
			continue
		}
		text := fmt.Sprintf("%s died at tick %d", f.Row.Path, between.To)
		if s.words.Game() == nil || between.To > between.From+1 {
			text = fmt.Sprintf("%s is gone since tick %d", f.Row.Path, between.To)
		}
		if len(v.sides) == 2 {
			text += " in " + s.letter
		}
		return &absence{text + ".", &between.From}
	}
	return &absence{Text: fmt.Sprintf("There is no %s at tick %d.", f.Row.Path, f.Tick)}
}

// sentence ends an error's text with a stop, unless it asks something.
func sentence(text string) string {
	if strings.HasSuffix(text, "?") {
		return text
	}
	return text + "."
}

// search takes a tick and some text.
func (v *viewer) search(ctx context.Context, q query) ([]inspect.Entry, error) {
	tick, err := q.tick()
	if err != nil {
		return nil, err
	}
	release, err := v.frames.take(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	f := v.newFrame(tick, "")
	states, err := v.look(ctx, f)
	if err != nil {
		return nil, err
	}
	if len(states) == 2 {
		v.compare(f, states)
	}
	return v.inspect(states).Search(strings.TrimSpace(q.Get("text"))), nil
}
