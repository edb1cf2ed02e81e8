package view

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/replay/desync"
	"github.com/kbot-replay/kbot-replay/replay/view/internal/cursor"
	"github.com/kbot-replay/kbot-replay/replay/view/internal/game"
	"github.com/kbot-replay/kbot-replay/replay/view/internal/inspect"
)

// picture is all that the page shows of one moment. It comes in one piece, so that no two parts of
// the page can be of different ticks.
type picture struct {
	Tick  uint32  `json:"tick"`
	Clock string  `json:"clock"`
	Next  *uint32 `json:"next,omitempty"` // the next tick that has a state

	Phase  string  `json:"phase"` // at whose end it is; "" for the end of the tick
	Phases []phase `json:"phases,omitempty"`

	// Problem says why it is not quite what was asked for, or is "".
	Problem string `json:"problem,omitempty"`

	Sides      []*sidePicture `json:"sides"`
	Difference *difference    `json:"difference,omitempty"` // nil for one file
	Row        *inspect.Row   `json:"row,omitempty"`        // nil if no state is known, or the path is wrong
	Absence    *absence       `json:"absence,omitempty"`
	Commands   []command      `json:"commands"`
}

// sidePicture is one side of a picture.
type sidePicture struct {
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

	plain bool // the command dump can reach its state
}

// absence says why a selection is not there.
type absence struct {
	Text string  `json:"text"`
	Last *uint32 `json:"last,omitempty"` // the last tick that had it, if that is known
}

// picture takes a tick, a selected path, a phase, and in "near" the way to go if the tick has no state.
func (v *viewer) picture(ctx context.Context, tick uint32, q query) (*picture, error) {
	f := v.newPicture(tick, q.Get("near"))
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

// newPicture settles the tick.
func (v *viewer) newPicture(asked uint32, near string) *picture {
	first, last := v.span()
	f := &picture{Tick: min(max(asked, first), last)}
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
		f.Sides = append(f.Sides, new(sidePicture))
	}
	return f
}

// look returns the states at the end of a picture's tick.
func (v *viewer) look(ctx context.Context, f *picture) ([]desync.State, error) {
	states := make([]desync.State, len(v.sides))
	err := v.pictures.each(func(side int, c *cursor.Cursor) error {
		c.Progress = v.pictures.advance
		m, err := c.At(ctx, f.Tick)
		states[side] = m.State
		f.Sides[side] = &sidePicture{Unknown: m.Unknown, Remedy: m.Remedy, Nearest: m.Nearest, plain: m.Plain}
		return err
	})
	return states, err
}

// inspect puts each state into words.
func (v *viewer) inspect(states []desync.State) (sides inspect.Sides) {
	for i, s := range states {
		sides = append(sides, v.sides[i].words.Of(s))
	}
	return sides
}

// describe fills in the selected row and each side.
func (v *viewer) describe(f *picture, states []desync.State, selected string) {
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

// describeRow keeps a row that the picture has from its phases.
func (v *viewer) describeRow(f *picture, sides inspect.Sides, selected string) {
	if f.Row == nil {
		row, err := sides.Row(selected, v.runs.Chosen)
		if err != nil {
			f.Absence = &absence{Text: sentence(err.Error())}
			return
		}
		f.Row = row
	}
	if f.Row.Missing {
		f.Absence = v.absence(f, sides, selected)
	}
	if f.Difference != nil {
		f.Difference.Selected = f.Difference.owners[f.Row.Path]
	}
}

func (v *viewer) absence(f *picture, sides inspect.Sides, selected string) *absence {
	where := ""
	if known := slices.IndexFunc(sides, func(s inspect.State) bool { return s != nil }); slices.Contains(sides, nil) {
		where = " in " + v.sides[known].letter
	}
	if len(f.Row.Groups) > 0 {
		return &absence{Text: fmt.Sprintf("There is no %s at tick %d%s.", selected, f.Tick, where)}
	}
	for i, s := range v.sides {
		between, found := s.survey.death(f.Row.Path)
		if sides[i] == nil || !found || between.To > f.Tick {
			continue
		}
		went := "died at"
		if s.words.Game() == nil || between.To > between.From+1 {
			went = "is gone since"
		}
		if len(sides) == 2 {
			where = " in " + s.letter
		}
		return &absence{fmt.Sprintf("%s %s tick %d%s.", f.Row.Path, went, between.To, where), &between.From}
	}
	return &absence{Text: fmt.Sprintf("There is no %s at tick %d%s.", f.Row.Path, f.Tick, where)}
}

// sentence ends an error's text with a stop, unless it asks something.
func sentence(text string) string {
	if strings.HasSuffix(text, "?") {
		return text
	}
	return text + "."
}

// search takes a tick and some text.
func (v *viewer) search(ctx context.Context, tick uint32, q query) ([]inspect.Entry, error) {
	f := v.newPicture(tick, "")
	states, err := v.look(ctx, f)
	if err != nil {
		return nil, err
	}
	if len(states) == 2 {
		v.compare(f, states)
	}
	return v.inspect(states).Search(strings.TrimSpace(q.Get("text"))), nil
}
